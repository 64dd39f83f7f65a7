-- A proposed row must be valid even if it conflicts.
CREATE TABLE tank (id int PRIMARY KEY, lo int NOT NULL, hi int, span int GENERATED ALWAYS AS (hi - lo) STORED CHECK (span < 100), CHECK (lo <= hi));
INSERT INTO tank VALUES (1, 1, 10);
INSERT INTO tank VALUES (1, 9, 2) ON CONFLICT (id) DO UPDATE SET hi = 20;
! 23514 new row for relation "tank" violates check constraint "tank_check"
INSERT INTO tank VALUES (1, 0, 500) ON CONFLICT (id) DO UPDATE SET hi = 20 WHERE false RETURNING id;
! 23514 new row for relation "tank" violates check constraint "tank_span_check"
INSERT INTO tank VALUES (1, NULL, 2) ON CONFLICT DO NOTHING;
! 23502 null value in column "lo" of relation "tank" violates not-null constraint
INSERT INTO tank SELECT 2, 1, 3 - n FROM generate_series(1, 3) n ON CONFLICT DO NOTHING;
! 23514 new row for relation "tank" violates check constraint "tank_check"
INSERT INTO tank VALUES (1, 2, NULL), (3, 2, 3) ON CONFLICT DO NOTHING;
SELECT * FROM tank;
> 1 | 1 | 10 | 9
> 3 | 2 | 3 | 1

-- Old rows need not meet a check that is NOT VALID, even when they are written anew.
CREATE TABLE old (id int, n int);
INSERT INTO old VALUES (1, -1);
ALTER TABLE old ADD CONSTRAINT positive CHECK (n > 0) NOT VALID;
ALTER TABLE old ALTER n TYPE bigint;
ALTER TABLE old ADD twice int GENERATED ALWAYS AS (id * 2) STORED;
ALTER TABLE old ALTER n TYPE text;
! 42883 operator does not exist: text > integer
ALTER TABLE old ALTER n TYPE int, VALIDATE CONSTRAINT positive;
! 23514 check constraint "positive" of relation "old" is violated by some row
UPDATE old SET id = 2;
! 23514 new row for relation "old" violates check constraint "positive"
SELECT * FROM old;
> 1 | -1 | 2

-- The actions of one ALTER TABLE go in PostgreSQL's order: drops first, and constraints last.
ALTER TABLE old ADD CHECK (extra > 0), ADD extra int DEFAULT 5, ADD n text DEFAULT 'new', DROP n;
SELECT * FROM old;
> 1 | 2 | 5 | new

-- A column that the table is distributed by may change its type.
CREATE TABLE account (no int, name text) /*shoal DISTRIBUTED BY (no) BUCKETS 4 */;
INSERT INTO account SELECT n, 'a' || n FROM generate_series(1, 20) n;
ALTER TABLE account ALTER no TYPE text USING no + 1;
SELECT name FROM account WHERE no IN ('2', '9', '21');
> a1
> a20
> a8

-- A label cannot be used before it is committed, unless its type is as new.
CREATE TYPE size AS ENUM ('s', 'l');
BEGIN;
ALTER TYPE size ADD VALUE 'xl';
SELECT enum_first(NULL::size), enum_range(NULL, 'l'::size);
> s | {s,l}
CREATE TYPE fresh AS ENUM ('a');
ALTER TYPE fresh ADD VALUE 'b';
SELECT 'b'::fresh;
> b
SAVEPOINT added;
SELECT 'xl'::size;
! 55P04 unsafe use of new value "xl" of enum type size
ROLLBACK TO added;
SELECT enum_range(NULL::size);
! 55P04 unsafe use of new value "xl" of enum type size
ROLLBACK TO added;
SELECT s::size FROM unnest('{s,xl}'::text[]) s;
! 55P04 unsafe use of new value "xl" of enum type size
ROLLBACK TO added;
COMMIT;
SELECT 'xl'::size;
> xl
ALTER TYPE size ADD VALUE 'm' BEFORE 'l';
ALTER TYPE size ADD VALUE 'xs' BEFORE 's';
ALTER TYPE size ADD VALUE 'ml' AFTER 'm';
ALTER TYPE size ADD VALUE 'xxs' BEFORE 'xs';
ALTER TYPE size ADD VALUE 'sm' AFTER 's';
ALTER TYPE size ADD VALUE 'xss' AFTER 'xs';
ALTER TYPE size ADD VALUE 'xxl';
SELECT enumlabel, enumsortorder FROM pg_enum WHERE enumtypid = 'size'::regtype ORDER BY 2;
> xxs | -1
> xs | 0
> xss | 0.5
> s | 1
> sm | 1.25
> m | 1.5
> ml | 1.75
> l | 2
> xl | 3
> xxl | 4
CREATE SEQUENCE size;
! 42710 type "size" already exists
CREATE VIEW size AS SELECT 1;
! 42710 type "size" already exists
CREATE TABLE IF NOT EXISTS size ();
! 42710 type "size" already exists
-- @shoal
CREATE INDEX IF NOT EXISTS size ON old (id);
! 0A000 giving a type the same name, "size", as a sequence or an index is not supported

-- What PostgreSQL's catalog has, and Shoal's lacks, is unsupported.
-- @shoal
SELECT xmin FROM old;
! 0A000 the system column xmin is not supported
-- @shoal
SELECT * FROM pg_statistic;
SELECT * FROM pg_stat_statements;
! 42P01 relation "pg_stat_statements" does not exist

SET statement_timeout = '2min';
SET work_mem = '8MB';
SELECT name, setting, unit, min_val, max_val, enumvals, boot_val FROM pg_settings WHERE name IN ('statement_timeout', 'work_mem', 'extra_float_digits');
> extra_float_digits | 1 | NULL | -15 | 3 | NULL | 1
> statement_timeout | 120000 | ms | 0 | 2147483647 | NULL | 0
> work_mem | 8192 | kB | 64 | 2147483647 | NULL | 4096

-- A default that is too long fails when it is used, and a literal keeps its type when its column's changes.
CREATE TABLE lax (id int, code char(2) DEFAULT 'abc', flag bool DEFAULT 't', n numeric DEFAULT '1.5', m int CHECK (m > '5'), s text DEFAULT '1');
ALTER TABLE lax RENAME code TO tag;
INSERT INTO lax (id) VALUES (1);
! 22001 value too long for type character(2)
ALTER TABLE lax ALTER flag TYPE text, ALTER n TYPE int, ALTER tag TYPE varchar(3);
INSERT INTO lax (id) VALUES (1) RETURNING *;
> 1 | abc | true | 2 | NULL | 1
ALTER TABLE lax ALTER m TYPE text;
! 42883 operator does not exist: text > integer
ALTER TABLE lax ALTER s TYPE int USING s::int;
! 42804 default for column "s" cannot be cast automatically to type integer
CREATE TABLE coded (code varchar(4) CHECK (code < '5'::varchar), n int CHECK (n * 1.5 > 1 AND CAST(n AS text) <> '9'));
ALTER TABLE coded ALTER code TYPE int USING code::int, ALTER n TYPE text;
INSERT INTO coded VALUES (10, '2') RETURNING *;
> 10 | 2
INSERT INTO coded VALUES (6, '2');
! 23514 new row for relation "coded" violates check constraint "coded_code_check"
INSERT INTO coded VALUES (1, '0');
! 23514 new row for relation "coded" violates check constraint "coded_n_check"
CREATE TABLE rounded (n int, note text, tenths numeric(4,1) GENERATED ALWAYS AS (n) STORED);
INSERT INTO rounded VALUES (3);
ALTER TABLE rounded ALTER tenths TYPE text;
INSERT INTO rounded VALUES (4);
UPDATE rounded SET note = 'kept';
SELECT * FROM rounded ORDER BY n;
> 3 | kept | 3.0
> 4 | kept | 4
UPDATE rounded SET n = n + 2 WHERE n = 3 RETURNING *;
> 5 | kept | 5
CREATE TABLE cramped (n int, code char(2) GENERATED ALWAYS AS ('ab' || 'z') STORED);
UPDATE cramped SET code = DEFAULT;
INSERT INTO cramped VALUES (1);
! 22001 value too long for type character(2)

-- A generated column is computed only for the rows that are written.
CREATE TABLE made (n int, inverse int GENERATED ALWAYS AS (100 / n) STORED);
INSERT INTO made VALUES (5);
UPDATE made SET n = 0 WHERE n = 6;
INSERT INTO made SELECT 0 FROM made WHERE n = 6;
MERGE INTO made USING (VALUES (5)) v(m) ON m = n WHEN MATCHED THEN UPDATE SET n = 4 WHEN NOT MATCHED THEN INSERT VALUES (0) RETURNING made.*;
> 4 | 25
UPDATE made SET n = 0;
! 22012 division by zero
ALTER TABLE made ALTER inverse TYPE bigint USING 1;
! 42611 cannot specify USING when altering type of generated column

CREATE TABLE hollow ();
INSERT INTO hollow DEFAULT VALUES RETURNING *;
! 42601 RETURNING must have at least one column

-- A serial column takes with it the defaults that draw from its sequence.
CREATE TABLE ticket (n int, id serial);
CREATE TABLE stub (LIKE ticket INCLUDING DEFAULTS);
ALTER TABLE ticket DROP id;
! 2BP01 cannot drop column id of table ticket because other objects depend on it
ALTER TABLE ticket DROP id CASCADE;
INSERT INTO stub (n) VALUES (1);
! 23502 null value in column "id" of relation "stub" violates not-null constraint
-- A view that one action has dropped does not hold back the next, and IF EXISTS excuses no missing column.
CREATE TABLE trimmed (c int, a int, b int);
CREATE VIEW trimmed_all AS SELECT * FROM trimmed;
ALTER TABLE trimmed DROP a CASCADE, DROP b;
ALTER TABLE trimmed ALTER a DROP EXPRESSION IF EXISTS;
! 42703 column "a" of relation "trimmed" does not exist
ALTER TABLE trimmed ALTER a DROP IDENTITY IF EXISTS;
! 42703 column "a" of relation "trimmed" does not exist

-- The check of a column that had a domain goes on computing in the domain's base type.
CREATE DOMAIN few AS int[];
CREATE TABLE listed (items few CHECK (items <> '{1}'::few), n int);
PREPARE listing AS SELECT n FROM listed;
ALTER TABLE listed ALTER items TYPE int USING n;
! 42846 cannot cast type integer to integer[]
ALTER TABLE listed ALTER items TYPE text;
INSERT INTO listed VALUES ('{ 1 }');
! 23514 new row for relation "listed" violates check constraint "listed_items_check"
INSERT INTO listed VALUES ('{ 2 }') RETURNING items;
> { 2 }
CREATE DOMAIN amount AS int;
ALTER TABLE listed ALTER n TYPE amount;
EXECUTE listing;
! 0A000 cached plan must not change result type
