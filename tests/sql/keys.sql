-- Unique keys hold on every path.
CREATE TABLE boat (id int PRIMARY KEY, name text UNIQUE, berth int, quay int, UNIQUE NULLS NOT DISTINCT (quay, berth)) /*shoal DISTRIBUTED BY (berth) BUCKETS 3 */;
INSERT INTO boat SELECT n, 'b' || n, n, n % 3 FROM generate_series(1, 100) n;
INSERT INTO boat VALUES (7, 'x', 0, 0);
! 23505 duplicate key value violates unique constraint "boat_pkey"
INSERT INTO boat VALUES (101, 'x', 0, 0), (102, 'x', 0, 1);
! 23505 duplicate key value violates unique constraint "boat_name_key"
INSERT INTO boat VALUES (101, NULL, NULL, 0), (102, NULL, NULL, 1);
INSERT INTO boat VALUES (103, NULL, NULL, 1);
! 23505 duplicate key value violates unique constraint "boat_quay_berth_key"
INSERT INTO boat SELECT n, n::text, n, 9 FROM generate_series(102, 140) n;
! 23505 duplicate key value violates unique constraint "boat_pkey"
INSERT INTO boat SELECT 200 + n % 299, n::text, n, 9 FROM generate_series(1, 300) n;
! 23505 duplicate key value violates unique constraint "boat_pkey"
COPY boat FROM STDIN CSV;
< 500,b9,500,0
! 23505 duplicate key value violates unique constraint "boat_name_key"
UPDATE boat SET id = 1 WHERE id = 2;
! 23505 duplicate key value violates unique constraint "boat_pkey"
UPDATE boat SET name = 'same' WHERE id > 40;
! 23505 duplicate key value violates unique constraint "boat_name_key"
UPDATE boat SET id = id + 1000, name = name WHERE id > 50;
MERGE INTO boat USING (VALUES (1, 'b2')) v (id, name) ON boat.id = v.id WHEN MATCHED THEN UPDATE SET name = v.name;
! 23505 duplicate key value violates unique constraint "boat_name_key"
MERGE INTO boat USING (VALUES (1), (600)) v (id) ON boat.id = v.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (v.id, 'b3', 600, 0);
! 23505 duplicate key value violates unique constraint "boat_name_key"
WITH gone AS (DELETE FROM boat WHERE id = 3 RETURNING *) INSERT INTO boat SELECT * FROM gone;
WITH a AS (INSERT INTO boat VALUES (700, 'p', 700, 0)) INSERT INTO boat VALUES (700, 'q', 701, 0);
! 23505 duplicate key value violates unique constraint "boat_pkey"
INSERT INTO boat VALUES (800, 'b4', 800, 0) ON CONFLICT (id) DO UPDATE SET quay = 5;
! 23505 duplicate key value violates unique constraint "boat_name_key"
INSERT INTO boat VALUES (4, 'new', 800, 0) ON CONFLICT (id) DO UPDATE SET id = 5;
! 23505 duplicate key value violates unique constraint "boat_pkey"
INSERT INTO boat VALUES (4, 'four', 4, 1), (801, 'new', 801, 0) ON CONFLICT (id) DO UPDATE SET id = excluded.id, name = excluded.name RETURNING id, xmax = 0;
> 4 | f
> 801 | t
-- A row that is skipped for one key keeps no later row out by another.
INSERT INTO boat VALUES (901, 'u', 901, 0), (902, 'u', 902, 0), (902, 'v', 903, 0), (903, 'v', 904, 0), (903, 'w', 902, 0), (5, 'z', 905, 0), (905, 'z', 906, 0) ON CONFLICT DO NOTHING RETURNING id, name;
> 901 | u
> 902 | v
> 903 | w
> 905 | z
SELECT count(*), sum(id) FROM boat;
> 107 | 61665
-- Partial indexes, and those on expressions.
CREATE TABLE login (mail text, live bool, share int);
INSERT INTO login VALUES ('A', true, 0), ('a', false, 0), ('b', true, 5);
CREATE UNIQUE INDEX ON login (lower(mail));
! 23505 could not create unique index "login_lower_idx"
CREATE UNIQUE INDEX one_live ON login (lower(mail)) WHERE live;
CREATE UNIQUE INDEX ON login ((100 / share)) WHERE share <> 0;
INSERT INTO login VALUES ('B', false, 0), ('c', true, 0);
INSERT INTO login VALUES ('C', true, 0);
! 23505 duplicate key value violates unique constraint "one_live"
UPDATE login SET live = true WHERE mail = 'a';
! 23505 duplicate key value violates unique constraint "one_live"
INSERT INTO login VALUES ('d', true, 5);
! 23505 duplicate key value violates unique constraint "login_expr_idx"
-- DDL that declares a key, or moves rows under one.
ALTER TABLE login ADD UNIQUE (share);
! 23505 could not create unique index "login_share_key"
ALTER TABLE login ADD COLUMN n int DEFAULT 1 UNIQUE;
! 23505 could not create unique index "login_n_key"
ALTER TABLE login ADD COLUMN id serial PRIMARY KEY;
ALTER TABLE login ALTER id TYPE bigint USING id / 2;
! 23505 could not create unique index "login_pkey"
CREATE UNIQUE INDEX by_mail ON login (mail);
ALTER TABLE login ADD UNIQUE USING INDEX by_mail;
DROP INDEX by_mail;
! 2BP01 cannot drop index by_mail because constraint by_mail on table login requires it
ALTER INDEX by_mail RENAME TO one_mail;
SELECT conname, convalidated, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'login'::regclass;
> login_pkey | t | PRIMARY KEY (id)
> one_mail | t | UNIQUE (mail)
CREATE MATERIALIZED VIEW shares AS SELECT share FROM login WHERE share > 0 OR NOT live AND mail = 'a';
CREATE UNIQUE INDEX ON shares (share);
UPDATE login SET share = 0 WHERE share = 5;
REFRESH MATERIALIZED VIEW shares;
INSERT INTO login VALUES ('e', false, 9);
CREATE TABLE tide (day int, port int, code int, PRIMARY KEY (day, port)) PARTITION BY RANGE (day);
CREATE TABLE tide_1 PARTITION OF tide FOR VALUES FROM (0) TO (10);
CREATE TABLE tide_2 (day int NOT NULL, port int NOT NULL, code int UNIQUE);
INSERT INTO tide_2 VALUES (11, 1, 1), (11, 1, 2);
ALTER TABLE tide ATTACH PARTITION tide_2 FOR VALUES FROM (10) TO (20);
! 23505 could not create unique index "tide_2_pkey"
DELETE FROM tide_2 a USING tide_2 b WHERE a.ctid > b.ctid AND a.code <> 1 OR a.ctid < b.ctid AND a.code = 2;
ALTER TABLE tide ATTACH PARTITION tide_2 FOR VALUES FROM (10) TO (20);
INSERT INTO tide VALUES (1, 1, 1), (2, 1, 1);
INSERT INTO tide_1 VALUES (1, 1, 7);
! 23505 duplicate key value violates unique constraint "tide_1_pkey"
INSERT INTO tide VALUES (12, 1, 1);
! 23505 duplicate key value violates unique constraint "tide_2_code_key"
UPDATE tide SET day = 13 WHERE day = 2;
! 23505 duplicate key value violates unique constraint "tide_2_code_key"
-- Deferred keys.
CREATE TABLE seat (n int UNIQUE DEFERRABLE INITIALLY DEFERRED);
BEGIN;
INSERT INTO seat VALUES (1), (1);
SAVEPOINT s;
SET CONSTRAINTS seat_n_key IMMEDIATE;
! 23505 duplicate key value violates unique constraint "seat_n_key"
ROLLBACK TO s;
DELETE FROM seat WHERE ctid = (SELECT min(ctid) FROM seat);
COMMIT;
BEGIN;
INSERT INTO seat VALUES (1);
SAVEPOINT s;
DELETE FROM seat;
SET CONSTRAINTS ALL IMMEDIATE;
ROLLBACK TO s;
COMMIT;
! 23505 duplicate key value violates unique constraint "seat_n_key"
INSERT INTO seat VALUES (1) ON CONFLICT DO NOTHING;
! 55000 ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters
SELECT * FROM seat;
> 1
-- @shoal
CREATE TABLE loose (id int PRIMARY KEY NOT ENFORCED, enforced int CONSTRAINT "To boat" REFERENCES boat NOT ENFORCED, u int UNIQUE ENFORCED);
-- @shoal
INSERT INTO loose VALUES (1, -1, 1), (1, -1, 2);
-- @shoal
SELECT pg_get_constraintdef(oid), convalidated FROM pg_constraint WHERE conrelid = 'loose'::regclass;
> FOREIGN KEY (enforced) REFERENCES boat(id) NOT ENFORCED | f
> PRIMARY KEY (id) NOT ENFORCED | f
> UNIQUE (u) | t
-- @shoal
SELECT count(*) FROM (VALUES (1)) v (id) LEFT JOIN loose USING (id);
> 2
-- @shoal
ALTER TABLE loose ALTER CONSTRAINT "To boat" ENFORCED;
! 23503
-- @shoal
ALTER TABLE loose ALTER CONSTRAINT loose_pkey ENFORCED;
! 23505
-- @shoal
ALTER TABLE loose ALTER CONSTRAINT loose_u_key NOT ENFORCED;
-- @shoal
UPDATE loose SET u = 1;
-- Values that rise are not grouped, unless the table has others among them.
CREATE TABLE rising (a int, b int, PRIMARY KEY (a, b));
INSERT INTO rising SELECT n / 2, n % 2 FROM generate_series(0, 79) n;
INSERT INTO rising SELECT n / 2, n % 2 FROM generate_series(79, 119) n;
! 23505
INSERT INTO rising SELECT n, 2 FROM generate_series(0, 39) n;
INSERT INTO rising SELECT n, 3 FROM generate_series(0, 39) n UNION ALL SELECT n, 3 FROM generate_series(39, 59) n;
! 23505
-- @shoal
ALTER TABLE loose ADD CONSTRAINT dumped UNIQUE (id) WITH (enforced='false');
-- @shoal
SELECT reloptions FROM pg_class WHERE relname = 'dumped' AND relnamespace = current_schema::regnamespace;
> {enforced=false}
