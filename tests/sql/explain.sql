-- EXPLAIN's options.
CREATE TABLE t (n int, s text);
INSERT INTO t SELECT g, repeat('x', 100) FROM generate_series(1, 100) g;

EXPLAIN (TIMING) SELECT 1;
! 22023 EXPLAIN option TIMING requires ANALYZE
EXPLAIN (WAL) SELECT 1;
! 22023 EXPLAIN option WAL requires ANALYZE
EXPLAIN (SERIALIZE) SELECT 1;
! 22023 EXPLAIN option SERIALIZE requires ANALYZE
EXPLAIN (ANALYZE, GENERIC_PLAN) SELECT 1;
! 22023 EXPLAIN options ANALYZE and GENERIC_PLAN cannot be used together
EXPLAIN (ANALYZE, SERIALIZE yaml) SELECT 1;
! 22023 unrecognized value for EXPLAIN option "serialize": "yaml"
EXPLAIN (COSTS 3) SELECT 1;
! 42601 costs requires a Boolean value
EXPLAIN (FORMAT) SELECT 1;
! 42601 format requires a parameter
EXPLAIN (SPEED) SELECT 1;
! 42601 unrecognized EXPLAIN option "speed"

-- @shoal
EXPLAIN (VERBOSE, COSTS off, TIMING off, SERIALIZE none, GENERIC_PLAN) SELECT s FROM t WHERE n > 5;
~ output: t.s
~ filter: t.n > 5
-- @shoal
EXPLAIN (GENERIC_PLAN) SELECT s FROM t WHERE n > $1;
! 0A000 a generic plan of a statement with parameters is not supported
-- @shoal
EXPLAIN (ANALYZE, COSTS off, TIMING off, SERIALIZE) SELECT * FROM t;
~ Scan t (actual rows=100)
~ Serialization: output=11kB  format=text
-- @shoal
EXPLAIN (SUMMARY, SETTINGS) SELECT 1;
~ Planning Time:
~ search_path = 'test_
-- @shoal
EXPLAIN (ANALYZE, BUFFERS, VERBOSE, MEMORY, WAL, FORMAT JSON) INSERT INTO t SELECT * FROM t;
~ Blocks Read
~ Peak Memory Bytes
~ Files Written
~ Execution Time
