CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n < 100));
CREATE TABLE archive (id int, n int);
INSERT INTO t SELECT g, g FROM generate_series(1, 9) g;
WITH moved AS (DELETE FROM t WHERE id > 7 RETURNING *) INSERT INTO archive SELECT * FROM moved;
-- No part sees what another has done, and one that is not read still runs.
WITH up(k) AS (UPDATE t SET n = n + 10 WHERE id < 3 RETURNING id, n), unread AS (INSERT INTO archive VALUES (0, 0))
  SELECT k, up.n, t.n, (SELECT count(*) FROM archive) FROM up JOIN t ON k = id;
> 1 | 11 | 1 | 2
> 2 | 12 | 2 | 2
WITH RECURSIVE wanted(id) AS (VALUES (6) UNION ALL SELECT id + 1 FROM wanted WHERE id < 8),
  up AS (UPDATE t SET n = 0 FROM wanted WHERE t.id = wanted.id RETURNING t.id),
  missing AS (SELECT id FROM wanted EXCEPT SELECT id FROM up)
  INSERT INTO t SELECT id, -1 FROM missing RETURNING *;
> 8 | -1
WITH added AS (INSERT INTO t VALUES (1, 1), (20, 20) ON CONFLICT DO NOTHING RETURNING id) SELECT * FROM added a, added b;
> 20 | 20
WITH gone AS (DELETE FROM archive RETURNING *) UPDATE t SET n = 100 FROM gone WHERE t.id = gone.id;
! 23514 new row for relation "t" violates check constraint "t_n_check"
WITH gone AS (DELETE FROM archive RETURNING id) SELECT 1 / id FROM gone;
! 22012 division by zero
SELECT * FROM t;
> 1 | 11
> 2 | 12
> 20 | 20
> 3 | 3
> 4 | 4
> 5 | 5
> 6 | 0
> 7 | 0
> 8 | -1
SELECT * FROM archive;
> 0 | 0
> 8 | 8
> 9 | 9
WITH gone AS (DELETE FROM t) SELECT * FROM gone;
! 0A000 WITH query "gone" does not have a RETURNING clause
WITH a AS (DELETE FROM t), a AS (SELECT) SELECT;
! 42712 WITH query name "a" specified more than once
SELECT * FROM (WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone) s;
! 0A000 WITH clause containing a data-modifying statement must be at the top level
BEGIN READ ONLY;
WITH gone AS (DELETE FROM t) SELECT 1;
! 25006 cannot execute SELECT in a read-only transaction
ROLLBACK;
-- A read-only transaction may change the rows of a temporary table, and nothing else.
CREATE TEMP TABLE scratch (n int) WITH (oids = false);
BEGIN READ ONLY;
INSERT INTO scratch VALUES (1), (2);
UPDATE scratch SET n = n + 1 WHERE n = 2 RETURNING n;
> 3
DELETE FROM scratch WHERE n = 1;
COMMIT;
SELECT * FROM scratch;
> 3
BEGIN READ ONLY;
TRUNCATE scratch;
! 25006 cannot execute TRUNCATE TABLE in a read-only transaction
ROLLBACK;
-- @shoal
SELECT to_tsvector('a');
! 0A000 function to_tsvector is not supported
