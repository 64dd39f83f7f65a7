-- Several writes in one statement read one snapshot.
CREATE TABLE t (id int PRIMARY KEY, n int) /*shoal DISTRIBUTED BY (id) BUCKETS 3 */;
CREATE TABLE log (id serial, what text);
INSERT INTO t SELECT i, 10 * i FROM generate_series(1, 6) i;
WITH gone AS (DELETE FROM t WHERE id <= 2 RETURNING *) INSERT INTO t SELECT id + 10, n FROM gone RETURNING *;
> 11 | 10
> 12 | 20
SELECT * FROM t;
> 11 | 10
> 12 | 20
> 3 | 30
> 4 | 40
> 5 | 50
> 6 | 60
WITH added AS (INSERT INTO t VALUES (20, 0) RETURNING id) SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM added);
> 6 | 1
WITH low AS (UPDATE t SET n = -1 WHERE id < 5 RETURNING id), high AS (UPDATE t SET n = -2 WHERE id > 11 RETURNING id)
SELECT * FROM low UNION ALL SELECT * FROM high;
> 12
> 20
> 3
> 4
SELECT * FROM t;
> 11 | 10
> 12 | -2
> 20 | -2
> 3 | -1
> 4 | -1
> 5 | 50
> 6 | 60
-- A row is changed once: by the statement's own write, or by one whose rows that reads.
WITH once AS (UPDATE t SET n = 1) UPDATE t SET n = 2 WHERE id < 6 RETURNING id;
> 3
> 4
> 5
SELECT * FROM t;
> 11 | 1
> 12 | 1
> 20 | 1
> 3 | 2
> 4 | 2
> 5 | 2
> 6 | 1
WITH first AS (UPDATE t SET n = 3 WHERE id < 5 RETURNING id) UPDATE t SET n = 4 WHERE id < 7 AND (SELECT count(*) FROM first) > 0 RETURNING id;
> 5
> 6
WITH gone AS (DELETE FROM t WHERE id = 20 RETURNING id) DELETE FROM t WHERE id IN (SELECT id FROM gone) OR id = 12 RETURNING id;
> 12
SELECT * FROM t;
> 11 | 1
> 3 | 3
> 4 | 3
> 5 | 4
> 6 | 4
WITH gone AS (DELETE FROM t WHERE id = 3 RETURNING id) INSERT INTO t SELECT id, 33 FROM gone ON CONFLICT (id) DO UPDATE SET n = 0 RETURNING *;
> 3 | 33
WITH changed AS (UPDATE t SET n = 5 WHERE id = 4 RETURNING id) INSERT INTO t SELECT id, 44 FROM changed ON CONFLICT (id) DO UPDATE SET n = 0;
! 21000 ON CONFLICT DO UPDATE command cannot affect row a second time
WITH added AS (INSERT INTO t VALUES (30, 1) RETURNING id) INSERT INTO t SELECT id, 2 FROM added ON CONFLICT DO NOTHING RETURNING id;
WITH changed AS (UPDATE t SET n = 6 WHERE id = 5 RETURNING id) MERGE INTO t USING changed c ON t.id = c.id WHEN MATCHED THEN DELETE;
! 21000 MERGE command cannot affect row a second time
SELECT * FROM t;
> 11 | 1
> 3 | 33
> 30 | 1
> 4 | 3
> 5 | 4
> 6 | 4

-- A write runs whole, however little of it is read.
WITH noted AS (INSERT INTO log (what) SELECT 'row ' || i FROM generate_series(1, 5000) i RETURNING id) SELECT 1 FROM noted LIMIT 1;
> 1
WITH noted AS (INSERT INTO log (what) VALUES ('unread') RETURNING id) SELECT 1 WHERE false;
WITH noted AS (INSERT INTO log (what) VALUES ('no room') RETURNING id) SELECT * FROM noted LIMIT 0;
WITH noted AS (INSERT INTO log (what) VALUES ('no match') RETURNING id) SELECT * FROM t JOIN noted ON false;
SELECT count(*), count(DISTINCT id) FROM log;
> 5003 | 5003
WITH gone AS (DELETE FROM log WHERE what LIKE 'row%' RETURNING *) SELECT count(*), min(a.what), max(b.what) FROM gone a JOIN gone b USING (id);
> 5000 | row 1 | row 999
-- An error anywhere undoes all of them.
WITH gone AS (DELETE FROM log RETURNING id) SELECT 1 / (count(*) - 3) FROM gone;
! 22012 division by zero
SELECT what FROM log;
> no match
> no room
> unread
WITH gone AS (DELETE FROM log) SELECT * FROM gone;
! 0A000 WITH query "gone" does not have a RETURNING clause
WITH RECURSIVE gone AS (DELETE FROM log WHERE what = 'unread' RETURNING 2 AS n), up(n) AS (SELECT n FROM gone UNION ALL SELECT n + 1 FROM up WHERE n < 4)
SELECT * FROM up;
> 2
> 3
> 4
CREATE TABLE kept AS WITH gone AS (DELETE FROM log WHERE what = 'no room' RETURNING what) SELECT * FROM gone;
SELECT kept.what, log.what FROM kept, log;
> no room | no match
CREATE VIEW never AS WITH gone AS (DELETE FROM log RETURNING id) SELECT * FROM gone;
! 0A000 views must not contain data-modifying statements in WITH
CREATE MATERIALIZED VIEW never AS WITH gone AS (DELETE FROM log RETURNING id) SELECT * FROM gone;
! 0A000 materialized views must not use data-modifying statements in WITH
BEGIN;
DECLARE never CURSOR FOR WITH gone AS (DELETE FROM log RETURNING id) SELECT * FROM gone;
! 0A000 DECLARE CURSOR must not contain data-modifying statements in WITH
ROLLBACK;

-- merge_action()
MERGE INTO t USING (VALUES (3, 0), (4, 1), (40, 1)) s(id, keep) ON t.id = s.id
WHEN MATCHED AND keep = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET n = 99 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 7)
RETURNING merge_action(), (SELECT lower(merge_action())), t.*, s.keep;
> DELETE | delete | 3 | 33 | 0
> INSERT | insert | 40 | 7 | 1
> UPDATE | update | 4 | 99 | 1
WITH done AS (MERGE INTO t USING (VALUES (40)) s(id) ON t.id = s.id WHEN MATCHED THEN DELETE RETURNING merge_action() AS action, t.n) SELECT * FROM done;
> DELETE | 7
SELECT merge_action();
! 42601 MERGE_ACTION() can only be used in the RETURNING list of a MERGE command
UPDATE t SET n = 0 RETURNING merge_action();
! 42601 MERGE_ACTION() can only be used in the RETURNING list of a MERGE command

-- COPY and EXPLAIN take a write.
COPY (UPDATE t SET n = n + 1 WHERE id = 4 RETURNING id, n) TO STDOUT;
> "4\t100"
COPY (WITH gone AS (DELETE FROM t WHERE id = 30 RETURNING id) SELECT id * 2 FROM gone) TO STDOUT (FORMAT csv);
> 60
COPY (DELETE FROM t) TO STDOUT;
! 0A000 COPY query must have a RETURNING clause
COPY (INSERT INTO t VALUES (50, 0) RETURNING 1 / n) TO STDOUT;
! 22012 division by zero
-- @shoal
EXPLAIN WITH gone AS (DELETE FROM t RETURNING id) SELECT count(*) FROM gone;
~ FinishFirst
~ TableSink t
-- @shoal
EXPLAIN ANALYZE UPDATE t SET n = n WHERE id = 4 RETURNING n;
~ returning: n
SELECT * FROM t;
> 11 | 1
> 4 | 100
> 5 | 4
> 6 | 4

-- Rows are returned in the order in which they were given, and draw from sequences in it.
CREATE TABLE sorted (id int GENERATED ALWAYS AS IDENTITY, twin int, k int UNIQUE) /*shoal WITH (sort_by = 'k') */;
ALTER TABLE sorted ALTER twin SET DEFAULT 1000 + nextval('sorted_id_seq');
WITH added AS (INSERT INTO sorted (k) VALUES (3), (1), (2) RETURNING *) SELECT * FROM added ORDER BY id;
> 1 | 1002 | 3
> 3 | 1004 | 1
> 5 | 1006 | 2
INSERT INTO sorted (k) SELECT i FROM generate_series(4, 20000) i;
SELECT count(*) FROM sorted WHERE k > 3 AND (id <> 2 * k - 1 OR twin <> 1001 + id);
> 0
SELECT currval('sorted_id_seq');
> 40000
