-- Schemas, tables, views, INSERT and transactions.
CREATE TABLE t (id int NOT NULL, label varchar(5) DEFAULT 'none', amount numeric(5,1) DEFAULT 1 + 1);
CREATE TABLE t (id int);
! 42P07 relation "t" already exists
CREATE TABLE IF NOT EXISTS t (other int);
CREATE TABLE twice (a int, a int);
! 42701 column "a" specified more than once
CREATE TABLE untyped (a nonsense);
! 42704 type "nonsense" does not exist
CREATE TABLE nowhere.t (a int);
! 3F000 schema "nowhere" does not exist

INSERT INTO t VALUES (1);
INSERT INTO t (amount, id) VALUES (2.26, 2.5), (DEFAULT, '4');
INSERT INTO t SELECT id + 10, id, NULL FROM t;
SELECT * FROM t;
> 1 | none | 2.0
> 11 | 1 | NULL
> 13 | 3 | NULL
> 14 | 4 | NULL
> 3 | none | 2.3
> 4 | none | 2.0

-- A statement that fails leaves nothing.
INSERT INTO t DEFAULT VALUES;
! 23502 null value in column "id" of relation "t" violates not-null constraint
INSERT INTO t SELECT nullif(n, 30) FROM generate_series(1, 30) n;
! 23502 null value in column "id" of relation "t" violates not-null constraint
INSERT INTO t VALUES (20, 'fits'), (21, 'too long');
! 22001 value too long for type character varying(5)
INSERT INTO t VALUES (20, '', 10000);
! 22003 numeric field overflow
INSERT INTO t VALUES (true);
! 42804 column "id" is of type integer but expression is of type boolean
INSERT INTO t VALUES (1, 'a', 1, 1);
! 42601 INSERT has more expressions than target columns
INSERT INTO t (id, id) VALUES (1, 1);
! 42701 column "id" specified more than once
SELECT count(*) FROM t;
> 6

CREATE TABLE summary (label, total) AS SELECT label, sum(amount) FROM t GROUP BY 1;
SELECT * FROM summary WHERE total IS NOT NULL;
> none | 6.3
CREATE TABLE shell AS SELECT * FROM t WITH NO DATA;
SELECT count(*) FROM shell;
> 0
CREATE TABLE broken AS SELECT 1 / (id - 14) AS x FROM t;
! 22012 division by zero
SELECT * FROM broken;
! 42P01 relation "broken" does not exist
CREATE TABLE "Mixed Case" ("select" int, "A" int, a int);
INSERT INTO "Mixed Case" VALUES (1, 2, 3);
SELECT "select", "A", A FROM "Mixed Case";
> 1 | 2 | 3

CREATE VIEW big (n) AS SELECT id FROM t WHERE id > 11;
CREATE VIEW total AS SELECT sum(n) FROM big;
INSERT INTO t VALUES (100);
SELECT * FROM total;
> 127
CREATE OR REPLACE VIEW big (n, label) AS SELECT id, label FROM t WHERE id < 4;
SELECT * FROM total, big;
> 4 | 1 | none
> 4 | 3 | none
CREATE OR REPLACE VIEW big AS SELECT label FROM t;
! 42P16 cannot drop columns from view
DROP TABLE t;
! 2BP01 cannot drop table t because other objects depend on it
DROP TABLE big;
! 42809 "big" is not a table
DROP VIEW t;
! 42809 "t" is not a view
DROP TABLE t CASCADE;
SELECT * FROM total;
! 42P01 relation "total" does not exist
DROP TABLE t;
! 42P01 table "t" does not exist
DROP TABLE IF EXISTS t, shell;

BEGIN;
CREATE TABLE t (s text);
INSERT INTO t VALUES ('mine');
SELECT * FROM t;
> mine
ROLLBACK;
SELECT * FROM t;
! 42P01 relation "t" does not exist
CREATE TABLE t (n int);
BEGIN;
INSERT INTO t VALUES (1);
SELECT 1 / (n - 1) FROM t;
! 22012 division by zero
SELECT 1;
! 25P02 current transaction is aborted, commands ignored until end of transaction block
COMMIT;
INSERT INTO t VALUES (2); SELECT 1 / 0;
! 22012 division by zero
BEGIN;
INSERT INTO t VALUES (3);
INSERT INTO t SELECT n + 1 FROM t;
COMMIT;
SELECT * FROM t;
> 3
> 4
