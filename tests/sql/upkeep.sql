-- OPTIMIZE and VACUUM. PostgreSQL has only the second.
CREATE TABLE t (id int NOT NULL, note text, gone int) /*shoal DISTRIBUTED RANDOMLY WITH (rows_per_block = 10, auto_compact = false) */;
INSERT INTO t SELECT i, 'n' || i, 0 FROM generate_series(1, 12) i;
INSERT INTO t VALUES (13, NULL, 0);
INSERT INTO t VALUES (14, 'n14', 0), (15, 'n15', 0);
DELETE FROM t WHERE id IN (2, 14);
UPDATE t SET note = 'changed' WHERE id = 11;
ALTER TABLE t DROP COLUMN gone;
ALTER TABLE t ADD COLUMN added numeric DEFAULT 1.50;
VACUUM t;
SELECT * FROM t WHERE id > 9 OR id < 4 ORDER BY id;
> 1 | n1 | 1.50
> 3 | n3 | 1.50
> 10 | n10 | 1.50
> 11 | changed | 1.50
> 12 | n12 | 1.50
> 13 | NULL | 1.50
> 15 | n15 | 1.50
-- @shoal
CREATE VIEW blocks AS SELECT * FROM system.blocks WHERE table_schema = current_schema;
-- @shoal
SELECT row_count, deleted_row_count, path IS NOT NULL FROM blocks WHERE table_name = 't' ORDER BY block;
> 10 | 0 | t
> 3 | 0 | t

-- What is in shape already is left alone, until a column's name is no longer that in the files.
-- @shoal
CREATE TABLE before AS SELECT DISTINCT path FROM blocks WHERE table_name = 't';
-- @shoal
OPTIMIZE TABLE t, before;
-- @shoal
SELECT count(*) FROM blocks WHERE table_name = 't' AND path IN (TABLE before);
> 2
ALTER TABLE t RENAME note TO remark;
VACUUM (FULL, ANALYZE) t (id);
-- @shoal
SELECT count(*) FROM blocks WHERE table_name = 't' AND path IN (TABLE before);
> 0
DELETE FROM t;
VACUUM t;
SELECT count(*) FROM t;
> 0

-- Rows come out in the order of sort_by, so that one block has each value.
CREATE TABLE s (k int, v text) /*shoal DISTRIBUTED RANDOMLY WITH (rows_per_block = 10, blocks_per_segment = 2, sort_by = 'k', auto_compact = false) */;
INSERT INTO s SELECT i * 3, 'a' FROM generate_series(1, 10) i;
INSERT INTO s SELECT i * 3 + 1, 'b' FROM generate_series(1, 10) i;
INSERT INTO s SELECT i * 3 + 2, 'c' FROM generate_series(1, 10) i;
VACUUM s;
SELECT v FROM s WHERE k = 17;
> c
-- @shoal
SELECT sum(value) = CASE current_setting('enable_block_pruning') WHEN 'on' THEN 1 ELSE 3 END
FROM system.query_profile WHERE query_id = last_query_id() AND metric = 'blocks_read';
> t

-- Each tablet is compacted by itself, and a partition without the others.
CREATE TABLE p (k int, region text) PARTITION BY LIST (region) /*shoal DISTRIBUTED BY (k) BUCKETS 2 WITH (rows_per_block = 100, auto_compact = false) */;
CREATE TABLE north PARTITION OF p FOR VALUES IN ('n');
CREATE TABLE other PARTITION OF p DEFAULT;
INSERT INTO p SELECT i, (ARRAY['n', 's'])[1 + i % 2] FROM generate_series(1, 40) i;
INSERT INTO p SELECT i, (ARRAY['n', NULL])[1 + i % 2] FROM generate_series(41, 80) i;
VACUUM north;
-- @shoal
SELECT partition_name, count(DISTINCT bucket), count(*) = 2, sum(row_count) FROM blocks WHERE table_name = 'p' GROUP BY 1 ORDER BY 1;
> north | 2 | t | 40
> other | 2 | f | 40
VACUUM p;
-- @shoal
SELECT count(*), count(path) FROM blocks WHERE table_name = 'p';
> 4 | 4
SELECT region, count(*), sum(k) FROM p GROUP BY 1 ORDER BY 1;
> n | 40 | 1640
> s | 20 | 400
> NULL | 20 | 1200
SELECT * FROM p WHERE k = 42;
> 42 | n

CREATE TEMP TABLE scratch AS SELECT 1 AS n;
VACUUM scratch;
TABLE scratch;
> 1
CREATE VIEW v AS TABLE s;
VACUUM v;
VACUUM missing;
! 42P01 relation "missing" does not exist
BEGIN;
VACUUM s;
! 25001 VACUUM cannot run inside a transaction block
ROLLBACK;
-- @shoal
OPTIMIZE TABLE v;
! 42809
-- @shoal
OPTIMIZE TABLE;
! 42601
-- @shoal
OPTIMIZE TABLE s (k);
! 42601
-- @shoal
RESTORE TABLE s;
! 42601
-- @shoal
RESTORE TABLE s TO 'soon';
! 22023
-- @shoal
RESTORE TABLE s TO 1;
! 42P01
-- @shoal
RESTORE TABLE scratch TO '1';
! 0A000
