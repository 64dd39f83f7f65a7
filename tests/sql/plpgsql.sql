-- Control.
CREATE FUNCTION collatz(n bigint) RETURNS int IMMUTABLE STRICT LANGUAGE plpgsql AS $$
DECLARE steps int := 0; BEGIN WHILE n <> 1 LOOP
n := CASE WHEN n % 2 = 0 THEN n / 2 ELSE 3 * n + 1 END; steps = steps + 1; END LOOP; RETURN steps; END $$;
CREATE TABLE t (n int, s text);
INSERT INTO t VALUES (1, 'a'), (6, 'b'), (27, NULL), (NULL, 'd');
SELECT n, collatz(n) FROM t;
> 1 | 0
> 27 | 111
> 6 | 8
> NULL | NULL
CREATE FUNCTION fib(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN IF n < 2 THEN RETURN n; ELSIF n = 2 THEN RETURN 1; END IF; RETURN fib(n - 1) + fib(n - 2); END $$;
SELECT fib(n % 15) FROM t WHERE n > 0;
> 1
> 144
> 8
CREATE FUNCTION loops() RETURNS text LANGUAGE plpgsql AS $$ <<top>> DECLARE r text := ''; i int := 100; x int[]; BEGIN
<<rows>> FOR i IN REVERSE 9..1 BY 2 LOOP FOR j IN 1..3 LOOP CONTINUE rows WHEN j = 3; EXIT rows WHEN i < 5; r := r || i || j || top.i || ' '; END LOOP; END LOOP rows; FOREACH x
SLICE 1 IN ARRAY ARRAY[[1, 2], [3, 4]] LOOP r := r || x::text; END LOOP; CASE length(r) WHEN 1, 2 THEN r := 'short'; ELSE r := r || found; END CASE; RETURN r; END $$;
SELECT loops();
> 91100 92100 71100 72100 51100 52100 {1,2}{3,4}true
DO $$ BEGIN CASE 1 WHEN 2 THEN NULL; END CASE; END $$;
! 20000 case not found
CREATE FUNCTION deep(n int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN deep(n + 1); END $$;
SELECT deep(1);
! 54001 stack depth limit exceeded
CREATE FUNCTION forgetful() RETURNS int LANGUAGE plpgsql AS $$ BEGIN END $$;
SELECT forgetful();
! 2F005 control reached end of function without RETURN
SET statement_timeout = 50;
DO $$ BEGIN LOOP BEGIN NULL; EXCEPTION WHEN OTHERS THEN NULL; END; END LOOP; END $$;
! 57014 canceling statement due to statement timeout
RESET statement_timeout;

-- What is refused at once.
DO $$ BEGIN x := 1; END $$;
! 42601 "x" is not a known variable
DO $$ DECLARE x CONSTANT int := 1; BEGIN x := 2; END $$;
! 22005 variable "x" is declared CONSTANT
DO $$ DECLARE x absent; BEGIN END $$;
! 42704 type "absent" does not exist
DO $$ BEGIN EXIT; END $$;
! 42601 EXIT cannot be used outside a loop, unless it has a label
DO $$ BEGIN IF true THEN END; END $$;
! 42601 syntax error at or near ";"
DO $$ BEGIN RAISE NOTICE '% %', 1; END $$;
! 42601 too few parameters specified for RAISE
DO $$ BEGIN NULL; EXCEPTION WHEN nonsense THEN NULL; END $$;
! 42704 unrecognized exception condition "nonsense"

-- Variables.
CREATE FUNCTION parts() RETURNS text LANGUAGE plpgsql AS $$ DECLARE a int[]; r t%ROWTYPE; c t.s%TYPE := 5; d numeric(4,1) := '2.25'; j jsonb := '{}'; rs t[]; BEGIN
FOR i IN 1..4 LOOP a[i] := i * i; a := a || -i; END LOOP; a[8] := a[2] + cardinality(a); a[1:2] := '{0,0}'; r.s := c; r.n := d; j['k'] := '1'; rs[1] := r; rs[1].n := 9; RETURN
concat_ws(' ', a, r, d, j, rs, array_upper(a, 1), r.n + 1); END $$;
SELECT parts();
> {0,0,9,16,-4,NULL,NULL,9} (2,5) 2.3 {"k": 1} {"(9,5)"} 8 3
DO $$ DECLARE x int NOT NULL := 1; BEGIN x := NULL; END $$;
! 22004 null value cannot be assigned to variable "x" declared NOT NULL
DO $$ DECLARE x int := 2147483647; BEGIN x := x + 1; END $$;
! 22003 integer out of range
DO $$ DECLARE x varchar(2); BEGIN x := 'abc'; END $$;
! 22001 value too long for type character varying(2)
DO $$ DECLARE r record; BEGIN PERFORM r.n; END $$;
! 55000 record "r" is not assigned yet
DO $$ DECLARE n int; BEGIN PERFORM n FROM t; END $$;
! 42702 column reference "n" is ambiguous
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE FUNCTION less(p positive) RETURNS positive LANGUAGE plpgsql AS $$ BEGIN RETURN p - 1; END $$;
SELECT less(2);
> 1
SELECT less(1);
! 23514 value for domain positive violates check constraint "positive_check"
CREATE FUNCTION twice(x anyelement, OUT one anyelement, OUT two anyarray) LANGUAGE plpgsql AS $$ DECLARE y x%TYPE := $1; BEGIN one := y; two := ARRAY[y, y]; END $$;
SELECT * FROM twice(1.5), twice('a'::text) b;
> 1.5 | {1.5,1.5} | a | {a,a}

-- Queries.
CREATE FUNCTION one(wanted int) RETURNS text LANGUAGE plpgsql AS $$ DECLARE r record; BEGIN SELECT * INTO STRICT r FROM t WHERE n >= wanted; RETURN r.n || to_json(r)::text; EXCEPTION
WHEN no_data_found THEN RETURN 'none'; WHEN too_many_rows THEN RETURN sqlstate; END $$;
SELECT one(1), one(27), one(28);
> P0003 | 27{"n":27,"s":null} | none
CREATE FUNCTION listed(least_n int) RETURNS SETOF t LANGUAGE plpgsql AS $$ DECLARE r record; BEGIN FOR r IN SELECT * FROM t WHERE n >= least_n LOOP r.s := upper(r.s); RETURN
NEXT r; END LOOP; RETURN QUERY EXECUTE 'SELECT $1, $2' USING -least_n, 'x'; END $$;
SELECT * FROM listed(6);
> -6 | x
> 27 | NULL
> 6 | B
CREATE FUNCTION many(upto int) RETURNS TABLE (i int, s text) LANGUAGE plpgsql AS $$ BEGIN FOR i, s IN SELECT g, repeat('x', 100) FROM generate_series(1, upto) g LOOP RETURN NEXT; END LOOP; END $$;
SELECT count(*), sum(i), sum(length(s)) FROM many(12000);
> 12000 | 72006000 | 1200000
CREATE FUNCTION mistyped() RETURNS SETOF t LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY SELECT 1, 2; END $$;
SELECT * FROM mistyped();
! 42804 structure of query does not match function result type
DO $$ BEGIN SELECT 1; END $$;
! 42601 query has no destination for result data
DO $$ DECLARE x int; BEGIN x := n FROM t; END $$;
! 21000 query returned more than one row
CREATE FUNCTION scratch() RETURNS text LANGUAGE plpgsql AS $$ DECLARE changed int; total int; BEGIN CREATE TEMP TABLE work AS SELECT n FROM t; UPDATE work SET n = n + 1 WHERE n < 10; GET
DIAGNOSTICS changed = ROW_COUNT; EXECUTE format('SELECT sum(n) FROM %I', 'work') INTO total; DROP TABLE work; RETURN changed || ' ' || total || found; END $$;
SELECT scratch(), scratch();
> 2 36true | 2 36true

-- Exceptions undo the block's writes, and keep its variables.
CREATE TABLE log (n int PRIMARY KEY);
CREATE FUNCTION attempt(x int) RETURNS text LANGUAGE plpgsql AS $$ DECLARE v int := 0; c text; d text; BEGIN BEGIN INSERT INTO log VALUES (x); v := 1; INSERT INTO log VALUES (10 / x); IF x = 5 THEN
RAISE 'five is %, 100%%', x USING ERRCODE = '22023', DETAIL = 'odd'; END IF; RETURN 'kept'; EXCEPTION WHEN unique_violation OR data_exception THEN
GET STACKED DIAGNOSTICS c = CONSTRAINT_NAME, d = PG_EXCEPTION_DETAIL; RETURN concat_ws('|', v, sqlstate, sqlerrm, c, d); END; END $$;
SELECT attempt(0), attempt(1), attempt(5), attempt(10);
> "1|22012|division by zero||" | kept | "1|22023|five is 5, 100%||odd" | "0|23505|duplicate key value violates unique constraint \"log_pkey\"|log_pkey|Key (n)=(10) already exists."
SELECT * FROM log;
> 1
> 10
DO $$ BEGIN RAISE division_by_zero; EXCEPTION WHEN OTHERS THEN RAISE; END $$;
! 22012 division_by_zero
DO $$ BEGIN ASSERT 1 > 2, 'no'; EXCEPTION WHEN OTHERS THEN NULL; END $$;
! P0004 no
DO $$ BEGIN RAISE 'plain'; END $$;
! P0001 plain

-- Cursors.
CREATE FUNCTION walk() RETURNS text LANGUAGE plpgsql AS $$ DECLARE c CURSOR (low int) FOR SELECT n FROM t WHERE n >= low ORDER BY n; x int; r text := ''; BEGIN OPEN c(low := 1); MOVE c; LOOP
FETCH c INTO x; EXIT WHEN NOT found; r := r || x || ','; END LOOP; CLOSE c; FOR e IN c(7) LOOP r := r || e.n; END LOOP; RETURN r; END $$;
SELECT walk();
> 6,27,27
CREATE FUNCTION opened(c refcursor) RETURNS refcursor LANGUAGE plpgsql AS $$ BEGIN OPEN c FOR SELECT n, one(n) FROM t WHERE n > 1 ORDER BY n; RETURN c; END $$;
BEGIN;
SELECT opened('mine');
> mine
FETCH mine;
> 6 | P0003
FETCH ALL mine;
> 27 | 27{"n":27,"s":null}
COMMIT;
FETCH mine;
! 34000 cursor "mine" does not exist

-- Procedures end transactions.
CREATE PROCEDURE batches(INOUT done int) LANGUAGE plpgsql AS $$ BEGIN FOR i IN 101..104 LOOP INSERT INTO log VALUES (i); IF i % 2 = 0 THEN COMMIT; done := done + 1; ELSE ROLLBACK; END IF; END LOOP; END $$;
CALL batches(0);
> 2
DELETE FROM log RETURNING *;
> 1
> 10
> 102
> 104
DO $$ DECLARE k int := 5; BEGIN CALL batches(k); INSERT INTO log VALUES (k); COMMIT; INSERT INTO log VALUES (0); PERFORM 1 / 0; END $$;
! 22012 division by zero
DELETE FROM log RETURNING *;
> 102
> 104
> 7
BEGIN;
CALL batches(0);
! 2D000 invalid transaction termination
ROLLBACK;
DO $$ BEGIN COMMIT; EXCEPTION WHEN division_by_zero THEN NULL; END $$;
! 2D000 cannot commit while a subtransaction is active
CREATE FUNCTION commits() RETURNS void LANGUAGE plpgsql AS $$ BEGIN COMMIT; END $$;
SELECT commits();
! 2D000 invalid transaction termination

-- Settings last as long as the call.
CREATE FUNCTION in_tokyo(m timestamptz) RETURNS text SET timezone = 'Asia/Tokyo' LANGUAGE plpgsql AS $$ BEGIN RETURN m; END $$;
SELECT in_tokyo('2020-01-01 00:00Z'), current_setting('timezone') <> 'Asia/Tokyo';
> 2020-01-01 09:00:00+09 | t
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.n = 1; RETURN NEW; END $$;
SELECT stamp();
! 0A000 trigger functions can only be called as triggers

-- Variables are held to the memory limit.
-- @shoal
SET query_memory_limit = '16MB';
-- @shoal
DO $$ DECLARE a text[]; BEGIN LOOP a := a || repeat('x', 100000); END LOOP; END $$;
! 53200
-- @shoal
RESET query_memory_limit;

-- A definer's rights end with the call, and it cannot take on another role.
BEGIN;
CREATE ROLE plpgsql_caller;
CREATE FUNCTION whose() RETURNS boolean SECURITY DEFINER LANGUAGE plpgsql AS $$ BEGIN RETURN current_user = session_user AND EXISTS (SELECT FROM t); END $$;
CREATE FUNCTION escapes(how text) RETURNS text SECURITY DEFINER LANGUAGE plpgsql AS $$ BEGIN EXECUTE how; RETURN 'done'; EXCEPTION WHEN OTHERS THEN RETURN sqlstate; END $$;
DO $$ BEGIN EXECUTE format('GRANT USAGE ON SCHEMA %I TO plpgsql_caller', current_schema); END $$;
SET LOCAL ROLE plpgsql_caller;
SELECT whose(), current_user, escapes('RESET ROLE'), escapes($$SELECT set_config('role', 'none', false)$$), escapes('SET LOCAL lock_timeout = 5');
> t | plpgsql_caller | 42501 | 42501 | done
SELECT one(1);
! 42501 permission denied for table t
ROLLBACK;
