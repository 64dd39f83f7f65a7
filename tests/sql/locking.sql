-- What one session can see of locks. tests/isolation has the rest.
CREATE TABLE t (k int, v int);
INSERT INTO t VALUES (1, 10), (2, 20), (3, 30);
CREATE VIEW locked AS SELECT k FROM t WHERE v > 10 FOR UPDATE;
CREATE VIEW sums AS SELECT sum(v) FROM t;
CREATE MATERIALIZED VIEW m AS SELECT 1 AS one;
CREATE SEQUENCE s;
SELECT * FROM locked ORDER BY k;
> 2
> 3
SELECT v FROM t ORDER BY k DESC LIMIT 1 OFFSET 1 FOR NO KEY UPDATE;
> 20
SELECT a.k, b.k FROM t a LEFT JOIN t b ON b.k = a.k + 2 ORDER BY 1 FOR UPDATE OF a NOWAIT FOR SHARE OF a;
> 1 | 3
> 2 | NULL
> 3 | NULL
SELECT k FROM (SELECT k, (SELECT max(v) FROM t) FROM t WHERE k IN (SELECT max(k) FROM t)) s, generate_series(1, 2) FOR KEY SHARE SKIP LOCKED;
> 3
> 3
WITH next AS (SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED) UPDATE t SET v = 0 FROM next WHERE t.k = next.k RETURNING t.k;
> 1
SELECT (SELECT v FROM t WHERE t.k = g FOR SHARE) FROM generate_series(2, 4) g ORDER BY g;
> 20
> 30
> NULL
SELECT 1 FROM pg_namespace WHERE nspname = 'pg_catalog' FOR KEY SHARE;
> 1
SELECT 1 FOR UPDATE;
> 1
SELECT count(*) FROM t FOR UPDATE;
! 0A000 FOR UPDATE is not allowed with aggregate functions
SELECT DISTINCT k FROM t FOR UPDATE;
! 0A000 FOR UPDATE is not allowed with DISTINCT clause
SELECT k FROM t GROUP BY k FOR SHARE;
! 0A000 FOR SHARE is not allowed with GROUP BY clause
SELECT rank() OVER () FROM t FOR UPDATE;
! 0A000 FOR UPDATE is not allowed with window functions
SELECT k FROM t UNION SELECT 1 FOR UPDATE;
! 0A000 FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT
SELECT * FROM sums FOR UPDATE;
! 0A000 FOR UPDATE is not allowed with aggregate functions
SELECT * FROM m FOR UPDATE;
! 42809 cannot lock rows in materialized view "m"
SELECT * FROM t a LEFT JOIN t b USING (k) FOR UPDATE;
! 0A000 FOR UPDATE cannot be applied to the nullable side of an outer join
SELECT * FROM t a FOR UPDATE OF t;
! 42P01 relation "t" in FOR UPDATE clause not found in FROM clause
SELECT * FROM generate_series(1, 2) g FOR UPDATE OF g;
! 0A000 FOR UPDATE cannot be applied to a function
WITH w AS (TABLE t) SELECT * FROM w FOR UPDATE OF w;
! 0A000 FOR UPDATE cannot be applied to a WITH query
LOCK t;
! 25P01 LOCK TABLE can only be used in transaction blocks
BEGIN READ ONLY;
SELECT * FROM t FOR SHARE;
! 25006 cannot execute SELECT FOR SHARE in a read-only transaction
ROLLBACK;
BEGIN;
LOCK s;
! 42809 cannot lock relation "s"
ROLLBACK;

BEGIN;
INSERT INTO t VALUES (4, 40);
SELECT k FROM t WHERE k > 2 ORDER BY k FOR UPDATE;
> 3
> 4
DECLARE c CURSOR FOR SELECT k FROM t ORDER BY k FOR UPDATE;
FETCH 2 FROM c;
> 1
> 2
SAVEPOINT before;
LOCK sums IN SHARE ROW EXCLUSIVE MODE;
SELECT relation::regclass FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'ShareRowExclusiveLock';
> sums
> t
ROLLBACK TO before;
SELECT relation::regclass FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'ShareRowExclusiveLock';
COMMIT;

BEGIN;
SELECT pg_advisory_lock(-7342), pg_advisory_xact_lock(-7342), pg_advisory_xact_lock_shared(-1, 7342);
> "" | "" | ""
SELECT classid, objid, objsubid, mode FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory';
> 4294967295 | 4294959954 | 1 | ExclusiveLock
> 4294967295 | 7342 | 2 | ShareLock
SELECT pg_advisory_unlock_shared(-1, 7342), pg_blocking_pids(pg_backend_pid());
> f | {}
ROLLBACK;
SELECT objsubid FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory';
> 1
SELECT pg_advisory_unlock(-7342), pg_advisory_unlock(-7342);
> t | f
SELECT n, hashtext(left('migrations of é, and more', n)), hashtextextended(left('migrations of é, and more', n), n - 11) FROM unnest('{0,3,9,11,12,25}'::int[]) n;
> 0 | -1477818771 | 2966498420977113747
> 11 | 964907434 | 4415972146489282986
> 12 | 1091518322 | 6549815366764579067
> 25 | -529359080 | -6338403125869532089
> 3 | -831144490 | 294159834657652593
> 9 | -1537331349 | -6120023742129462878
