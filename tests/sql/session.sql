-- Settings and the search path.
SET application_name = 'first';
BEGIN;
SET application_name = 'second';
ROLLBACK;
BEGIN;
SET LOCAL application_name = 'third';
SHOW application_name;
> third
COMMIT;
SHOW application_name;
> first
SET statement_timeout = 120000;
SHOW statement_timeout;
> 2min
SET statement_timeout = '20ms'; SELECT pg_sleep(30);
! 57014 canceling statement due to statement timeout
RESET statement_timeout;
SHOW statement_timeout;
> 0
SET no_such_setting = 1;
! 42704 unrecognized configuration parameter "no_such_setting"
SET statement_timeout = 'soon';
! 22023 invalid value for parameter "statement_timeout": "soon"

-- The schema is never committed, since variants share a store.
CREATE TABLE t AS SELECT 'home' AS place;
CREATE VIEW v AS SELECT * FROM t;
BEGIN;
CREATE SCHEMA elsewhere;
CREATE TABLE elsewhere.t AS SELECT 'away' AS place;
SELECT * FROM t, elsewhere.t other;
> home | away
SELECT set_config('search_path', 'missing, elsewhere, ' || current_schema(), true) IS NULL;
> f
SELECT current_schema(), * FROM t, v;
> elsewhere | away | home
DROP SCHEMA elsewhere;
! 2BP01 cannot drop schema elsewhere because other objects depend on it
ROLLBACK;
SELECT * FROM t;
> home
DROP SCHEMA elsewhere;
! 3F000 schema "elsewhere" does not exist

PREPARE listed(int, text) AS SELECT $1 + 1, $2;
SELECT name, statement, parameter_types, result_types, from_sql FROM pg_prepared_statements WHERE name = 'listed';
> listed | PREPARE listed(int, text) AS SELECT $1 + 1, $2; | {integer,text} | {integer,text} | t
BEGIN;
DECLARE shown BINARY NO SCROLL CURSOR WITH HOLD FOR SELECT 1;
SELECT name, statement, is_holdable, is_binary, is_scrollable FROM pg_cursors WHERE name = 'shown';
> shown | DECLARE shown BINARY NO SCROLL CURSOR WITH HOLD FOR SELECT 1; | t | t | f
ROLLBACK;
SELECT count(*) FROM pg_cursors WHERE name = 'shown';
> 0
