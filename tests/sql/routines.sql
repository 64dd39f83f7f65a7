-- Functions in SQL: overloads, defaults, named and variadic arguments.
CREATE TABLE item (id int, name text, price numeric(6,2));
INSERT INTO item VALUES (1, 'bolt', 0.25), (2, 'nut', 0.10), (3, NULL, 12.00);
CREATE FUNCTION f(a int, b int DEFAULT 10, c text DEFAULT 'c') RETURNS text LANGUAGE sql AS $$ SELECT a || '/' || $2 || '/' || f.c $$;
CREATE FUNCTION f(a text) RETURNS text LANGUAGE sql AS $$ SELECT 'text ' || a $$;
SELECT f(1), f(1, 2), f(1, c => 'x'), f(b => 3, a => 4), f('1'), f(name) FROM item WHERE id = 1;
> 1/10/c | 1/2/c | 1/10/x | 4/3/c | text 1 | text bolt
SELECT f(b => 1);
! 42883 function f(b => integer) does not exist
SELECT f(1.5);
! 42883 function f(numeric) does not exist
CREATE FUNCTION f(a int) RETURNS text RETURN 'one';
SELECT f(1);
! 42725 function f(integer) is not unique
DROP FUNCTION f;
! 42725 function name "f" is not unique
DROP FUNCTION f(int);
CREATE FUNCTION f(text) RETURNS text RETURN 'twin';
! 42723 function "f" already exists with same argument types
CREATE OR REPLACE FUNCTION f(a text) RETURNS int RETURN 1;
! 42P13 cannot change return type of existing function
CREATE OR REPLACE FUNCTION f(other text) RETURNS text RETURN 'x';
! 42P13 cannot change name of input parameter "a"
CREATE FUNCTION total(label text, VARIADIC parts numeric[]) RETURNS text LANGUAGE sql AS $$ SELECT label || sum(p) FROM unnest(parts) p $$;
SELECT total('a', 1, 2.5), total('b', VARIADIC ARRAY[4, 5]), total('c', id, price) FROM item;
> a3.5 | b9 | c1.25
> a3.5 | b9 | c15.00
> a3.5 | b9 | c2.10
CREATE FUNCTION lower(int) RETURNS int IMMUTABLE RETURN $1 - 1;
SELECT lower(2), lower('A'), lower(id), lower(name) FROM item;
> 1 | a | 0 | bolt
> 1 | a | 1 | nut
> 1 | a | 2 | NULL

-- Polymorphism, output parameters and rows.
CREATE FUNCTION pair(x anyelement, OUT one anyelement, OUT two anyarray) LANGUAGE sql AS $$ SELECT x, ARRAY[x, x] $$;
SELECT pair(1), (pair('a'::text)).two, p.* FROM pair(date '2020-01-01') p;
> (1,"{1,1}") | {a,a} | 2020-01-01 | {2020-01-01,2020-01-01}
SELECT pair('a');
! 42804 could not determine polymorphic type because input has type unknown
CREATE FUNCTION larger(anycompatible, anycompatible) RETURNS anycompatible LANGUAGE sql AS 'SELECT greatest($1, $2)';
SELECT larger(1, 2.5), pg_typeof(larger(1, 2::int8));
> 2.5 | bigint
CREATE FUNCTION undeducible(int) RETURNS anyelement LANGUAGE sql AS 'SELECT 1';
! 42P13 cannot determine result data type
CREATE FUNCTION doubled(n int, OUT twice int) LANGUAGE sql AS 'SELECT n * 2';
SELECT twice, d FROM doubled(4) d;
> 8 | 8
CREATE FUNCTION label(item) RETURNS text LANGUAGE sql AS $$ SELECT $1.id || ':' || $1.name $$;
SELECT label(i), i.label FROM item i;
> 1:bolt | 1:bolt
> 2:nut | 2:nut
> NULL | NULL
CREATE FUNCTION anything() RETURNS record LANGUAGE sql AS $$ SELECT 1, 'a'::text $$;
SELECT anything(), * FROM anything() AS (n bigint, s text);
> (1,a) | 1 | a
SELECT * FROM anything();
! 42601 a column definition list is required for functions returning "record"

-- Sets.
CREATE FUNCTION cheap(most numeric) RETURNS SETOF item STABLE LANGUAGE sql AS 'SELECT * FROM item WHERE price <= most';
SELECT * FROM cheap(1);
> 1 | bolt | 0.25
> 2 | nut | 0.10
SELECT i.id, c.name, c.ordinality > 0 FROM item i, cheap(i.price) WITH ORDINALITY c;
> 1 | bolt | t
> 1 | nut | t
> 2 | nut | t
> 3 | NULL | t
> 3 | bolt | t
> 3 | nut | t
SELECT cheap(0.1);
> (2,nut,0.10)
CREATE FUNCTION squares(n int) RETURNS TABLE (i int, square bigint) LANGUAGE sql AS 'SELECT g, g * g FROM generate_series(1, n) g';
SELECT count(*), sum(square) FROM squares(30000);
> 30000 | 9000450005000
SELECT id, (squares(id)).square FROM item;
> 1 | 1
> 2 | 1
> 2 | 4
> 3 | 1
> 3 | 4
> 3 | 9

-- Strictness, and inlining.
CREATE FUNCTION or_zero(int) RETURNS int STRICT IMMUTABLE RETURN coalesce($1, 0);
CREATE FUNCTION taxed(numeric) RETURNS numeric IMMUTABLE RETURN $1 * 1.2;
SELECT or_zero(NULL), or_zero(length(name)), taxed(price) FROM item;
> NULL | 3 | 0.120
> NULL | 4 | 0.300
> NULL | NULL | 14.400
-- @shoal
EXPLAIN VERBOSE SELECT taxed(price) FROM item;
~ price::numeric * 1.2
-- @shoal
EXPLAIN SELECT name FROM cheap(1);
~ Scan
CREATE SEQUENCE tick;
CREATE FUNCTION same(bigint) RETURNS boolean RETURN $1 = $1;
SELECT same(nextval('tick')), currval('tick');
> t | 1
CREATE FUNCTION factorial_of(n int) RETURNS numeric IMMUTABLE LANGUAGE sql AS 'SELECT CASE WHEN n < 2 THEN 1 ELSE n * factorial_of(n - 1) END';
SELECT factorial_of(id * 7) FROM item;
> 5040
> 51090942171709440000
> 87178291200
CREATE FUNCTION endless(n int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT endless(n + 1)';
SELECT endless(1);
! 54001 stack depth limit exceeded

-- Bodies are checked.
CREATE FUNCTION wrong() RETURNS int LANGUAGE sql AS 'SELECT 1, 2';
! 42P13 return type mismatch in function declared to return integer
CREATE FUNCTION wrong() RETURNS int LANGUAGE sql AS 'SELECT now()';
! 42P13 return type mismatch in function declared to return integer
CREATE FUNCTION wrong() RETURNS int LANGUAGE sql AS 'SELECT n FROM absent';
! 42P01 relation "absent" does not exist
CREATE FUNCTION wrong() RETURNS int LANGUAGE klingon AS 'x';
! 42704 language "klingon" does not exist
SET check_function_bodies = off;
CREATE FUNCTION late() RETURNS int LANGUAGE sql AS 'SELECT n FROM absent';
RESET check_function_bodies;
SELECT late();
! 42P01 relation "absent" does not exist

-- Writes, and what sees them.
CREATE TABLE log (n int);
CREATE FUNCTION note(int) RETURNS bigint LANGUAGE sql AS 'INSERT INTO log VALUES ($1); SELECT count(*) FROM log';
CREATE FUNCTION noted() RETURNS bigint STABLE LANGUAGE sql AS 'SELECT count(*) FROM log';
SELECT note(id), noted() FROM item ORDER BY id;
> 1 | 0
> 2 | 0
> 3 | 0
SELECT note(id) FROM item ORDER BY id DESC LIMIT 1;
> 4
SELECT note(id), 1 / (id - 3) FROM item;
! 22012 division by zero
UPDATE item SET price = price + note(0) * 0;
SELECT n, count(*) FROM log GROUP BY n;
> 0 | 3
> 1 | 1
> 2 | 1
> 3 | 2
CREATE FUNCTION sneaky() RETURNS void STABLE LANGUAGE sql AS 'DELETE FROM log';
SELECT sneaky();
! 0A000 DELETE is not allowed in a non-volatile function
CREATE PROCEDURE restock(which int, INOUT amount numeric, OUT was numeric) BEGIN ATOMIC INSERT INTO log VALUES (which); SELECT amount + price, price FROM item WHERE id = which; END;
CALL restock(1, 2, NULL);
> 2.25 | 0.25
CREATE PROCEDURE idle() LANGUAGE sql AS '';
SELECT idle();
! 42809 idle() is a procedure
CALL taxed(1);
! 42809 taxed(integer) is not a procedure

-- Stored SQL follows a routine, and keeps it from being dropped.
CREATE VIEW gross AS SELECT id, taxed(price) FROM item;
CREATE TABLE checked (n int DEFAULT lower(8) CHECK (or_zero(n) > 0), m numeric GENERATED ALWAYS AS (taxed(n)) STORED);
ALTER FUNCTION taxed RENAME TO with_tax;
CREATE OR REPLACE FUNCTION with_tax(numeric) RETURNS numeric IMMUTABLE RETURN $1 * 2;
CREATE FUNCTION taxed(numeric) RETURNS numeric RETURN 0;
SELECT id, taxed FROM gross;
> 1 | 0.50
> 2 | 0.20
> 3 | 24.00
INSERT INTO checked DEFAULT VALUES RETURNING *;
> 7 | 14
INSERT INTO checked VALUES (0);
! 23514 new row for relation "checked" violates check constraint "checked_n_check"
SELECT table_name, constraint_name FROM information_schema.view_routine_usage v JOIN information_schema.check_constraint_routine_usage c USING (specific_schema)
WHERE specific_schema = current_schema;
> gross | checked_n_check
DROP FUNCTION with_tax;
! 2BP01 cannot drop function with_tax(numeric) because other objects depend on it
DROP FUNCTION with_tax, or_zero CASCADE;
INSERT INTO checked VALUES (0) RETURNING *;
> 0
SELECT * FROM gross;
! 42P01 relation "gross" does not exist
DROP TABLE log;
! 2BP01 cannot drop table log because other objects depend on it
DROP FUNCTION IF EXISTS absent(int), absent.absent(), label(absent);
CREATE VIEW shouted AS SELECT upper(name::varchar) FROM item;
CREATE FUNCTION upper(varchar) RETURNS text RETURN 'captured';
SELECT * FROM shouted;
> BOLT
> NULL
> NUT

-- Aggregates.
CREATE FUNCTION joined(text, text) RETURNS text IMMUTABLE RETURN concat_ws('+', $1, $2);
CREATE AGGREGATE list(text) (SFUNC = joined, STYPE = text);
CREATE FUNCTION times(numeric, numeric) RETURNS numeric STRICT RETURN $1 * $2;
CREATE AGGREGATE product(numeric) (SFUNC = times, STYPE = numeric);
CREATE FUNCTION middle(anycompatiblearray) RETURNS anycompatible LANGUAGE sql AS 'SELECT v FROM unnest($1) v ORDER BY v OFFSET cardinality($1) / 2 LIMIT 1';
CREATE AGGREGATE median(anycompatible) (SFUNC = array_append, STYPE = anycompatiblearray, INITCOND = '{}', FINALFUNC = middle);
SELECT list(name ORDER BY id DESC), product(length(name)), product(id) FILTER (WHERE id > 5), median(price), median(name) FROM item;
> +nut+bolt | 12 | NULL | 0.25 | nut
SELECT id, list(name) OVER (ORDER BY id), product(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM item;
> 1 | bolt | 1
> 2 | bolt+nut | 2
> 3 | bolt+nut | 6
SELECT g % 3, product(DISTINCT g % 4 + 1), median(g) FROM generate_series(1, 100) g GROUP BY 1;
> 0 | 24 | 51
> 1 | 24 | 52
> 2 | 24 | 50
CREATE AGGREGATE wrong(int) (SFUNC = joined, STYPE = text);
! 42883 function joined(text, integer) does not exist
DROP FUNCTION list(text);
! 42809 "list" is an aggregate function
DROP FUNCTION joined;
! 2BP01 cannot drop function joined(text,text) because other objects depend on it
DROP AGGREGATE list(text);

-- The catalog.
ALTER FUNCTION squares STABLE STRICT ROWS 5 SET search_path = public, "A b";
COMMENT ON FUNCTION pair IS 'two';
SELECT proname, prokind, provolatile, proisstrict, proretset, pronargs, pronargdefaults, prorettype::regtype, proargmodes, proargnames, proconfig,
       pg_get_function_arguments(oid), pg_get_function_result(oid), obj_description(oid, 'pg_proc'), oid::regprocedure
FROM pg_proc WHERE pronamespace = current_schema::regnamespace AND proname IN ('f', 'pair', 'squares', 'total', 'restock', 'product');
> f | f | v | f | f | 1 | 0 | text | NULL | {a} | NULL | a text | text | NULL | f(text)
> f | f | v | f | f | 3 | 2 | text | NULL | {a,b,c} | NULL | a integer, b integer DEFAULT 10, c text DEFAULT 'c'::text | text | NULL | f(integer,integer,text)
> pair | f | v | f | f | 1 | 0 | record | {i,o,o} | {x,one,two} | NULL | x anyelement, OUT one anyelement, OUT two anyarray | record | two | pair(anyelement)
> product | a | i | f | f | 1 | 0 | numeric | NULL | NULL | NULL | numeric | numeric | NULL | product(numeric)
> restock | p | v | f | f | 2 | 0 | record | {i,b,o} | {which,amount,was} | NULL | IN which integer, INOUT amount numeric, OUT was numeric | NULL | NULL | restock(integer,numeric)
> squares | f | s | t | t | 1 | 0 | record | {i,t,t} | {n,i,square} | {"search_path=public, \"A b\""} | n integer | TABLE(i integer, square bigint) | NULL | squares(integer)
> total | f | v | f | f | 2 | 0 | text | {i,v} | {label,parts} | NULL | label text, VARIADIC parts numeric[] | text | NULL | total(text,numeric[])
SELECT replace(pg_get_functiondef('squares'::regproc), current_schema || '.', '');
> "CREATE OR REPLACE FUNCTION squares(n integer)\n RETURNS TABLE(i integer, square bigint)\n LANGUAGE sql\n STABLE STRICT ROWS 5\n SET search_path TO 'public', 'A b'\nAS $function$SELECT g, g * g FROM generate_series(1, n) g$function$\n"
SELECT aggtransfn, aggfinalfn, aggtranstype::regtype, agginitval FROM pg_aggregate WHERE aggfnoid = 'median(anycompatible)'::regprocedure;
> array_append | middle | anycompatiblearray | {}
SELECT routine_name, routine_type, r.data_type, parameter_name, parameter_mode, p.data_type, parameter_default
FROM information_schema.routines r JOIN information_schema.parameters p USING (specific_schema, specific_name)
WHERE routine_schema = current_schema AND routine_name IN ('f', 'restock');
> f | FUNCTION | text | a | IN | integer | NULL
> f | FUNCTION | text | a | IN | text | NULL
> f | FUNCTION | text | b | IN | integer | 10
> f | FUNCTION | text | c | IN | text | 'c'::text
> restock | PROCEDURE | NULL | amount | INOUT | numeric | NULL
> restock | PROCEDURE | NULL | was | OUT | numeric | NULL
> restock | PROCEDURE | NULL | which | IN | integer | NULL

-- A statement's routines cannot change what it is writing.
CREATE TABLE counter (id int, n int);
INSERT INTO counter VALUES (1, 0), (2, 0);
CREATE FUNCTION bump(int) RETURNS int LANGUAGE sql AS 'UPDATE counter SET n = n + 100 WHERE id = $1 RETURNING 1';
UPDATE counter SET n = n + bump(id);
! 27000 tuple to be updated was already modified by an operation triggered by the current command
DELETE FROM counter WHERE bump(id) = 1 AND id = 1;
! 27000 tuple to be deleted was already modified by an operation triggered by the current command
UPDATE counter SET n = n + bump(2) WHERE id = 1;
CREATE FUNCTION emptied() RETURNS int LANGUAGE sql AS 'TRUNCATE counter; SELECT 1';
UPDATE counter SET n = emptied();
! 55006 cannot TRUNCATE "counter" because it is being used by active queries in this session
CREATE FUNCTION retyped() RETURNS int LANGUAGE sql AS 'ALTER TABLE counter ALTER n TYPE text; SELECT 1';
INSERT INTO counter VALUES (3, retyped());
! 55006 cannot ALTER TABLE "counter" because it is being used by active queries in this session
SELECT * FROM counter;
> 1 | 1
> 2 | 100

-- The body has its arguments' collation.
CREATE FUNCTION loud(s text) RETURNS text RETURN upper(s);
CREATE FUNCTION louder(s text) RETURNS text LANGUAGE sql AS 'SELECT upper(s) FROM counter LIMIT 1';
SELECT loud('é'), loud('é' COLLATE "C"), louder('é'), louder('é' COLLATE "C");
> É | É | É | é

-- A set of plain values has its function's name, in a view too.
CREATE FUNCTION evens(n int) RETURNS SETOF int LANGUAGE sql AS 'SELECT generate_series(2, n, 2)';
CREATE VIEW small_evens AS SELECT * FROM evens(4);
SELECT evens FROM small_evens;
> 2
> 4
SELECT evens FROM evens(2);
> 2
