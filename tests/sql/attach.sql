-- An attached table keeps the order of its columns.
CREATE TABLE ledger (day date, debit int, credit int, note text) PARTITION BY RANGE (day) /*shoal DISTRIBUTED BY (day) BUCKETS 3 WITH (sort_by = 'debit') */;
CREATE TABLE may (note text, credit int, gone int, day date, debit int);
ALTER TABLE may DROP gone;
CREATE UNIQUE INDEX may_credit ON may (credit);
CREATE VIEW by_place AS SELECT * FROM may m(a, b, c, d);
INSERT INTO may VALUES ('a', 100, '2025-05-01', 1);
ALTER TABLE ledger ATTACH PARTITION may FOR VALUES FROM ('2025-05-01') TO ('2025-06-01');
CREATE TABLE other PARTITION OF ledger DEFAULT;
INSERT INTO may VALUES ('b', 200, '2025-05-02', 2) RETURNING *;
> b | 200 | 2025-05-02 | 2
COPY may FROM STDIN CSV;
< c,300,2025-05-03,3
INSERT INTO ledger VALUES ('2025-05-04', 4, 400, 'd'), ('2025-07-01', 5, 500, 'e');
INSERT INTO may VALUES ('x', 1, '2025-06-01', 1);
! 23514 new row for relation "may" violates partition constraint
UPDATE may SET debit = debit + 10 WHERE credit = 200 RETURNING may;
> (b,200,2025-05-02,12)
INSERT INTO may VALUES ('f', 300, '2025-05-09', 9) ON CONFLICT (credit) DO UPDATE SET note = excluded.note RETURNING *;
> f | 300 | 2025-05-03 | 3
MERGE INTO may USING (VALUES (100), (600)) v(n) ON credit = n WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES ('g', n, '2025-05-06', 6);
SELECT * FROM ledger;
> 2025-05-02 | 12 | 200 | b
> 2025-05-03 | 3 | 300 | f
> 2025-05-04 | 4 | 400 | d
> 2025-05-06 | 6 | 600 | g
> 2025-07-01 | 5 | 500 | e
SELECT * FROM may WHERE day = '2025-05-02';
> b | 200 | 2025-05-02 | 12
COPY may TO STDOUT CSV;
> b,200,2025-05-02,12
> d,400,2025-05-04,4
> f,300,2025-05-03,3
> g,600,2025-05-06,6
SELECT pg_get_expr(relpartbound, oid), pg_get_indexdef('may_credit'::regclass, 1, true) FROM pg_class WHERE oid = 'may'::regclass;
> FOR VALUES FROM ('2025-05-01') TO ('2025-06-01') | credit
ALTER TABLE ledger ADD extra int DEFAULT 7, ALTER debit TYPE bigint USING debit * 2;
! 0A000 cannot alter type of a column used by a view or rule
ALTER TABLE ledger ADD extra int DEFAULT 7;
ALTER TABLE ledger RENAME credit TO paid;
SELECT * FROM by_place;
> b | 200 | 2025-05-02 | 12
> d | 400 | 2025-05-04 | 4
> f | 300 | 2025-05-03 | 3
> g | 600 | 2025-05-06 | 6
DROP VIEW by_place;
ALTER TABLE ledger DROP note, ALTER debit TYPE bigint USING debit * 2;
SELECT column_name FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'may' ORDER BY ordinal_position;
> paid
> day
> debit
> extra
CREATE TABLE alike (LIKE may);
INSERT INTO alike TABLE may;
ALTER TABLE ledger DETACH PARTITION may;
INSERT INTO may VALUES (700, '2030-01-01', 7);
SELECT * FROM may EXCEPT TABLE alike;
> 700 | 2030-01-01 | 7 | 7
SELECT count(*) FROM alike;
> 4

-- Its defaults are its own.
CREATE TABLE sale (k int, n int DEFAULT 1, s text CONSTRAINT short CHECK (length(s) < 4)) PARTITION BY LIST (k);
CREATE TABLE one PARTITION OF sale FOR VALUES IN (1);
CREATE TABLE two (k int, n int, s text DEFAULT 'two' CONSTRAINT short CHECK (length(s)<4));
ALTER TABLE sale ATTACH PARTITION two FOR VALUES IN (2, NULL);
CREATE TABLE rest PARTITION OF sale DEFAULT;
CREATE SEQUENCE counter START 50;
ALTER TABLE one ALTER n SET DEFAULT nextval('counter');
ALTER SEQUENCE counter RENAME TO tally;
INSERT INTO one (k) VALUES (1) RETURNING *;
> 1 | 50 | NULL
INSERT INTO two (k) VALUES (2) RETURNING *;
> 2 | NULL | two
INSERT INTO sale (k) VALUES (1), (2) RETURNING *;
> 1 | 1 | NULL
> 2 | 1 | NULL
DROP SEQUENCE tally;
! 2BP01 cannot drop sequence tally because other objects depend on it
DROP SEQUENCE tally CASCADE;
INSERT INTO one (k) VALUES (1) RETURNING *;
> 1 | NULL | NULL
ALTER TABLE ONLY sale ALTER n SET DEFAULT 3;
INSERT INTO rest (k) VALUES (3) RETURNING *;
> 3 | 1 | NULL
ALTER TABLE sale ALTER n SET DEFAULT 4;
SELECT adrelid::regclass, adnum FROM pg_attrdef JOIN pg_inherits ON inhrelid = adrelid WHERE inhparent = 'sale'::regclass;
> one | 2
> rest | 2
> two | 2
> two | 3
INSERT INTO two (k) VALUES (2) RETURNING *;
> 2 | 4 | two

-- So are further checks and NOT NULLs, which also hold for the rows that come through its table.
ALTER TABLE two ADD CONSTRAINT small CHECK (n < 2);
! 23514 check constraint "small" of relation "two" is violated by some row
ALTER TABLE two ADD CONSTRAINT small CHECK (n < 10);
ALTER TABLE one ALTER n SET NOT NULL;
! 23502 column "n" of relation "one" contains null values
ALTER TABLE rest ALTER n SET NOT NULL;
ALTER TABLE sale RENAME n TO m;
INSERT INTO sale VALUES (NULL, 10);
! 23514 new row for relation "two" violates check constraint "small"
INSERT INTO two VALUES (2, 10);
! 23514 new row for relation "two" violates check constraint "small"
INSERT INTO sale VALUES (9, NULL);
! 23502 null value in column "m" of relation "rest" violates not-null constraint
INSERT INTO sale VALUES (1, 10), (NULL, NULL), (9, 10);
UPDATE sale SET k = 2 WHERE k = 9;
! 23514 new row for relation "two" violates check constraint "small"
ALTER TABLE sale ALTER m TYPE bigint USING m + 8;
! 23514 check constraint "small" of relation "two" is violated by some row
SELECT conname, conislocal FROM pg_constraint WHERE conrelid = 'two'::regclass;
> short | f
> small | t
ALTER TABLE sale ADD CONSTRAINT small CHECK (m < 100);
! 42710 constraint "small" for relation "two" already exists
ALTER TABLE sale ALTER m DROP NOT NULL;
ALTER TABLE two DROP CONSTRAINT small;
INSERT INTO sale VALUES (2, 10), (9, NULL);

-- What it inherits changes only with its table, and the reverse.
ALTER TABLE two ADD x int;
! 42809 cannot add column to a partition
ALTER TABLE two DROP s;
! 42P16 cannot drop inherited column "s"
ALTER TABLE two ALTER s TYPE varchar;
! 42P16 cannot alter inherited column "s"
ALTER TABLE two RENAME s TO t;
! 42P16 cannot rename inherited column "s"
ALTER TABLE two DROP CONSTRAINT short;
! 42P16 cannot drop inherited constraint "short" of relation "two"
ALTER TABLE two RENAME CONSTRAINT short TO brief;
! 42P16 cannot rename inherited constraint "short"
ALTER TABLE ONLY sale ADD x int;
! 42P16 column must be added to child tables too
ALTER TABLE ONLY sale DROP s;
! 42P16 cannot drop column from only the partitioned table when partitions exist
ALTER TABLE ONLY sale ADD CHECK (m > 0);
! 42P16 constraint must be added to child tables too
ALTER TABLE ONLY sale RENAME s TO t;
! 42P16 inherited column "s" must be renamed in child tables too

-- An identity stays with the table.
CREATE TABLE event (k int, id int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (k * 2) STORED) PARTITION BY LIST (k);
CREATE TABLE staged (LIKE event);
ALTER TABLE event ATTACH PARTITION staged DEFAULT;
! 42804 column "twice" in child table must be a generated column
CREATE TABLE whole (LIKE event INCLUDING ALL);
ALTER TABLE event ATTACH PARTITION whole DEFAULT;
! 55000 table "whole" being attached contains an identity column "id"
ALTER TABLE whole ALTER id DROP IDENTITY;
ALTER TABLE event ATTACH PARTITION whole DEFAULT;
INSERT INTO whole VALUES (4) RETURNING *;
> 4 | 1 | 8
ALTER TABLE event DETACH PARTITION whole;
INSERT INTO whole VALUES (4);
! 23502 null value in column "id" of relation "whole" violates not-null constraint
INSERT INTO whole VALUES (5, 9) RETURNING *;
> 5 | 9 | 10

-- A table that starts empty meets a NOT VALID check, and a list holds each value once.
CREATE TABLE log (k int) PARTITION BY LIST (k);
CREATE TABLE before PARTITION OF log FOR VALUES IN (1, 2, 1);
ALTER TABLE log ADD CONSTRAINT low CHECK (k < 9) NOT VALID;
CREATE TABLE later PARTITION OF log FOR VALUES IN (3);
CREATE TABLE copied (LIKE log INCLUDING CONSTRAINTS);
ALTER TABLE log RENAME CONSTRAINT low TO modest;
SELECT relname, convalidated, pg_get_expr(relpartbound, conrelid) FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
  WHERE conname IN ('low', 'modest') AND relnamespace = current_schema::regnamespace;
> before | f | FOR VALUES IN (1, 2)
> copied | t | NULL
> later | t | FOR VALUES IN (3)
> log | f | NULL
ALTER TABLE before VALIDATE CONSTRAINT modest;
SELECT convalidated FROM pg_constraint WHERE conrelid = 'before'::regclass;
> t
CREATE TABLE bare (k int NOT NULL) PARTITION BY LIST (k);
ALTER TABLE ONLY bare ALTER k ADD GENERATED ALWAYS AS IDENTITY;
! 42P16 cannot add identity to a column of only the partitioned table
ALTER TABLE later ADD CONSTRAINT high CHECK (k > 0);
ALTER TABLE log ADD CONSTRAINT high CHECK (k > 0) NOT VALID;
SELECT conrelid::regclass, convalidated FROM pg_constraint WHERE conname = 'high' AND connamespace = current_schema::regnamespace;
> before | f
> later | t
> log | f
