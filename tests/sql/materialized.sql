CREATE TABLE t (k int, n int);
INSERT INTO t VALUES (1, 1), (1, 2), (2, 5);
CREATE MATERIALIZED VIEW m (key) /*shoal DISTRIBUTED BY (key) BUCKETS 3 */ AS SELECT k, sum(n) AS total FROM t GROUP BY k;
CREATE MATERIALIZED VIEW later AS SELECT * FROM m WITH NO DATA;
CREATE VIEW v AS SELECT * FROM later;
CREATE UNIQUE INDEX ON m (key);
INSERT INTO t VALUES (3, 3);
SELECT * FROM m;
> 1 | 3
> 2 | 5
SELECT * FROM v;
! 55000 materialized view "later" has not been populated
SELECT matviewname, hasindexes, ispopulated FROM pg_matviews WHERE schemaname = current_schema;
> later | f | f
> m | t | t
ALTER TABLE t RENAME n TO amount;
ALTER TABLE t RENAME TO source;
ALTER MATERIALIZED VIEW m RENAME COLUMN total TO sum;
ALTER MATERIALIZED VIEW m RENAME TO sums;
REFRESH MATERIALIZED VIEW CONCURRENTLY sums;
REFRESH MATERIALIZED VIEW later;
SELECT * FROM v;
> 1 | 3
> 2 | 5
> 3 | 3
SELECT key, sum FROM sums;
> 1 | 3
> 2 | 5
> 3 | 3
BEGIN;
REFRESH MATERIALIZED VIEW later WITH NO DATA;
SELECT * FROM later;
! 55000 materialized view "later" has not been populated
ROLLBACK;
SELECT count(*) FROM later;
> 3
INSERT INTO sums VALUES (1, 1);
! 42809 cannot change materialized view "sums"
DELETE FROM sums;
! 42809 cannot change materialized view "sums"
TRUNCATE sums;
! 42809 "sums" is not a table
ALTER TABLE sums ADD COLUMN c int;
! 42809 ALTER action ADD COLUMN cannot be performed on relation "sums"
REFRESH MATERIALIZED VIEW source;
! 0A000 "source" is not a materialized view
ALTER TABLE source DROP COLUMN amount;
! 2BP01 cannot drop column amount of table source because other objects depend on it
DROP TABLE sums;
! 42809 "sums" is not a table
DROP MATERIALIZED VIEW sums;
! 2BP01 cannot drop materialized view sums because other objects depend on it
DROP TABLE source CASCADE;
SELECT count(*) FROM pg_class WHERE relnamespace = current_schema::regnamespace;
> 0

-- All that names a schema follows it.
CREATE SCHEMA materialized_old;
CREATE TYPE materialized_old.size AS ENUM ('s', 'l');
CREATE TABLE materialized_old.item (id serial, size materialized_old.size DEFAULT 's'::materialized_old.size) PARTITION BY LIST (size);
CREATE TABLE materialized_old.small PARTITION OF materialized_old.item FOR VALUES IN ('s');
CREATE VIEW materialized_old.inside AS SELECT materialized_old.item.id FROM materialized_old.item;
CREATE MATERIALIZED VIEW outside AS SELECT id, 'l'::materialized_old.size FROM materialized_old.inside;
ALTER SCHEMA materialized_old RENAME TO materialized_new;
ALTER SCHEMA materialized_old RENAME TO other;
! 3F000 schema "materialized_old" does not exist
ALTER SCHEMA materialized_new RENAME TO pg_other;
! 42939 unacceptable schema name "pg_other"
INSERT INTO materialized_new.item DEFAULT VALUES;
REFRESH MATERIALIZED VIEW outside;
SELECT * FROM outside;
> 1 | l
CREATE TABLE moving (id serial);
CREATE INDEX ON moving (id);
ALTER TABLE moving SET SCHEMA materialized_new;
INSERT INTO materialized_new.moving DEFAULT VALUES RETURNING id, pg_get_serial_sequence('materialized_new.moving', 'id'), 'materialized_new.moving_id_idx'::regclass;
> 1 | materialized_new.moving_id_seq | materialized_new.moving_id_idx
DROP SCHEMA materialized_new CASCADE;
SELECT * FROM outside;
! 42P01 relation "outside" does not exist
