-- Ranges of several columns, with a level of lists and a level of hashes beneath.
CREATE TABLE t (a int, b int, c text, d int) PARTITION BY RANGE (a, b);
CREATE TABLE t_low PARTITION OF t FOR VALUES FROM (MINVALUE, MINVALUE) TO (1, MAXVALUE);
CREATE TABLE t_mid PARTITION OF t (d DEFAULT 7, c NOT NULL, CHECK (d < 100)) FOR VALUES FROM (2, 0) TO (2, 10) PARTITION BY LIST (lower(c));
CREATE TABLE t_mid_x PARTITION OF t_mid FOR VALUES IN ('x');
CREATE TABLE t_mid_rest PARTITION OF t_mid DEFAULT PARTITION BY HASH (d);
CREATE TABLE t_even PARTITION OF t_mid_rest FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE t_one PARTITION OF t_mid_rest FOR VALUES WITH (MODULUS 4, REMAINDER 1);
CREATE TABLE t_three PARTITION OF t_mid_rest FOR VALUES WITH (MODULUS 4, REMAINDER 3);
CREATE TABLE t_high PARTITION OF t FOR VALUES FROM (2, 10) TO (9, MINVALUE) PARTITION BY LIST (mod(100, d));
CREATE TABLE t_high_all PARTITION OF t_high DEFAULT;
CREATE TABLE no PARTITION OF t FOR VALUES FROM (2, 5) TO (3, 0);
! 42P17 partition "no" would overlap partition "t_mid"
CREATE TABLE no PARTITION OF t FOR VALUES FROM (MAXVALUE, 1) TO (MAXVALUE, MAXVALUE);
! 42804 every bound following MAXVALUE must also be MAXVALUE
CREATE TABLE no PARTITION OF t_mid_rest FOR VALUES WITH (MODULUS 3, REMAINDER 1);
! 42P17 every hash partition modulus must be a factor of the next larger modulus
CREATE TABLE no PARTITION OF t_mid_rest FOR VALUES WITH (MODULUS 8, REMAINDER 5);
! 42P17 partition "no" would overlap partition "t_one"
CREATE TABLE no PARTITION OF t_mid_rest DEFAULT;
! 42P16 a hash-partitioned table may not have a default partition
CREATE TABLE no (a int) PARTITION BY LIST ((a + random()));
! 42P17 functions in partition key expression must be marked IMMUTABLE
CREATE TABLE no (a int) PARTITION BY LIST ((1));
! 42P17 cannot use constant expression as partition key
SELECT relid::text, parentrelid::text, isleaf, level, pg_partition_root(relid)::text FROM pg_partition_tree('t');
> t | NULL | f | 0 | t
> t_even | t_mid_rest | t | 3 | t
> t_high | t | f | 1 | t
> t_high_all | t_high | t | 2 | t
> t_low | t | t | 1 | t
> t_mid | t | f | 1 | t
> t_mid_rest | t_mid | f | 2 | t
> t_mid_x | t_mid | t | 2 | t
> t_one | t_mid_rest | t | 3 | t
> t_three | t_mid_rest | t | 3 | t
SELECT relname, pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid) FROM pg_class WHERE oid IN (SELECT relid FROM pg_partition_tree('t'));
> t | RANGE (a, b) | NULL
> t_even | NULL | FOR VALUES WITH (modulus 2, remainder 0)
> t_high | LIST (mod(100, d)) | FOR VALUES FROM (2, 10) TO (9, MINVALUE)
> t_high_all | NULL | DEFAULT
> t_low | NULL | FOR VALUES FROM (MINVALUE, MINVALUE) TO (1, MAXVALUE)
> t_mid | LIST (lower(c)) | FOR VALUES FROM (2, 0) TO (2, 10)
> t_mid_rest | HASH (d) | DEFAULT
> t_mid_x | NULL | FOR VALUES IN ('x')
> t_one | NULL | FOR VALUES WITH (modulus 4, remainder 1)
> t_three | NULL | FOR VALUES WITH (modulus 4, remainder 3)
SELECT relid::text FROM pg_partition_ancestors('t_one');
> t
> t_mid
> t_mid_rest
> t_one
SELECT pg_get_partition_constraintdef('t_mid'::regclass) IS NOT NULL, pg_get_partition_constraintdef('t'::regclass);
> t | NULL
-- A key is computed only for the rows that come to its level.
INSERT INTO t VALUES (1, 99, NULL, 0), (2, 0, 'X', 0), (2, 9, 'y', 1), (2, 9, 'y', 2), (2, 9, 'y', 3), (2, 9, 'y', NULL), (8, 1, 'z', 5) RETURNING tableoid::regclass::text, d;
> t_even | 1
> t_even | 2
> t_even | NULL
> t_high_all | 5
> t_low | 0
> t_mid_x | 0
> t_one | 3
INSERT INTO t VALUES (8, 1, 'z', 0);
! 22012 division by zero
INSERT INTO t VALUES (2, -1, 'x', 1);
! 23514 no partition of relation "t" found for row
INSERT INTO t VALUES (1, NULL, 'x', 1);
! 23514 no partition of relation "t" found for row
INSERT INTO t VALUES (2, 1, NULL, 1);
! 23502 null value in column "c" of relation "t_even" violates not-null constraint
INSERT INTO t VALUES (2, 1, 'x', 100);
! 23514 new row for relation "t_mid_x" violates check constraint "t_mid_d_check"
INSERT INTO t_mid_rest VALUES (2, 1, 'x', 1);
! 23514 new row for relation "t_mid_rest" violates partition constraint
INSERT INTO t_mid_x VALUES (3, 1, 'x', 1);
! 23514 new row for relation "t_mid_x" violates partition constraint
INSERT INTO t_mid_x (a, b, c) VALUES (2, 1, 'x') RETURNING d;
> 7
SELECT a, b, d FROM t WHERE a = 2 AND b < 10 AND lower(c) = 'x';
> 2 | 0 | 0
> 2 | 1 | 7
SELECT d FROM t WHERE d IN (1, 3) OR d IS NULL;
> 1
> 3
> NULL
SELECT d FROM t WHERE a = 1 AND b > 50 OR a = 8 AND b = 1;
> 0
> 5
SELECT count(*) FROM t_mid_rest;
> 4
SELECT n, tableoid::regclass::text FROM generate_series(7, 8) n LEFT JOIN (SELECT tableoid, a FROM t) x ON a = n;
> 7 | NULL
> 8 | t_high_all
SELECT n, t.tableoid::regclass::text FROM generate_series(7, 8) n LEFT JOIN t ON a = n;
> 7 | NULL
> 8 | t_high_all
UPDATE t SET c = 'w' WHERE d = 7 RETURNING tableoid::regclass::text;
> t_three
UPDATE t_mid SET a = 20;
! 23514 new row for relation "t_mid" violates partition constraint
CREATE TABLE no PARTITION OF t_mid FOR VALUES IN ('y');
! 23514 updated partition constraint for default partition "t_mid_rest" would be violated by some row
ALTER TABLE t DROP COLUMN c;
! 42P16 cannot drop column "c" because it is part of the partition key of relation "t_mid"
ALTER TABLE t ALTER d TYPE bigint;
! 42P16 cannot alter column "d" because it is part of the partition key of relation "t_high"
ALTER TABLE t RENAME c TO kind;
ALTER TABLE t ADD e int DEFAULT 1;
SELECT pg_get_partkeydef('t_mid'::regclass);
> LIST (lower(kind))
VACUUM t;
SELECT tableoid::regclass::text, count(*), sum(e) FROM t GROUP BY 1;
> t_even | 3 | 3
> t_high_all | 1 | 1
> t_low | 1 | 1
> t_mid_x | 1 | 1
> t_one | 1 | 1
> t_three | 1 | 1
-- A subtree leaves with its rows, and comes back.
ALTER TABLE t DETACH PARTITION t_mid_x;
! 42P01 relation "t_mid_x" is not a partition of relation "t"
ALTER TABLE t DETACH PARTITION t_mid;
SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM t_mid), (SELECT count(*) FROM t_mid_rest);
> 2 | 6 | 5
ALTER TABLE t ATTACH PARTITION t_mid FOR VALUES FROM (2, 0) TO (2, 9);
! 23514 partition constraint of relation "t_even" is violated by some row
ALTER TABLE t ATTACH PARTITION t_mid FOR VALUES FROM (2, 0) TO (2, 10);
ALTER TABLE t_mid ATTACH PARTITION t FOR VALUES IN ('q');
! 42P07 circular inheritance not allowed
-- So does one whose columns are in another order.
CREATE TABLE u (e int, gone int, d int, kind text, b int, a int) PARTITION BY RANGE ((d + e));
ALTER TABLE u DROP gone;
CREATE TABLE u_small PARTITION OF u (CHECK (e > 0)) FOR VALUES FROM (0) TO (10) PARTITION BY LIST (e);
CREATE TABLE u_small_1 PARTITION OF u_small FOR VALUES IN (1, -1);
INSERT INTO u VALUES (1, 2, 'q', 3, 2), (1, 2, 'q', 3, 4);
ALTER TABLE t_mid ATTACH PARTITION u FOR VALUES IN ('q');
! 42804 column "kind" in child table must be marked NOT NULL
ALTER TABLE u ALTER kind SET NOT NULL, ADD CONSTRAINT t_mid_d_check CHECK (d < 100);
ALTER TABLE t_mid ATTACH PARTITION u FOR VALUES IN ('q');
! 23514 partition constraint of relation "u_small_1" is violated by some row
DELETE FROM u WHERE a = 4;
ALTER TABLE t_mid ATTACH PARTITION u FOR VALUES IN ('q');
INSERT INTO t VALUES (2, 4, 'Q', 5, 1);
INSERT INTO t VALUES (2, 4, 'Q', 5, -1);
! 23514 new row for relation "u_small_1" violates check constraint "u_small_e_check"
INSERT INTO t VALUES (2, 4, 'Q', 50, 1);
! 23514 no partition of relation "u" found for row
SELECT * FROM u_small_1;
> 1 | 2 | q | 3 | 2
> 1 | 5 | Q | 4 | 2
TRUNCATE t_mid_rest;
SELECT count(*) FROM t;
> 5
DROP TABLE t_mid;
SELECT tableoid::regclass::text, d FROM t;
> t_high_all | 5
> t_low | 0
-- Each type hashes as in PostgreSQL, whose dumps copy rows straight into their partitions.
CREATE TABLE h (i int8, s text, c char(4), n numeric, f float8, d date, z timestamptz, v interval, u uuid, b bool, l int[]) PARTITION BY HASH (i, s, c, n, f, d, z, v, u, b, l);
CREATE TABLE h0 PARTITION OF h FOR VALUES WITH (MODULUS 3, REMAINDER 0);
CREATE TABLE h1 PARTITION OF h FOR VALUES WITH (MODULUS 3, REMAINDER 1);
CREATE TABLE h2 PARTITION OF h FOR VALUES WITH (MODULUS 3, REMAINDER 2);
INSERT INTO h (i) SELECT k * 3000000000 FROM generate_series(-6, 6) k;
INSERT INTO h (s, c) SELECT repeat('é', k % 2) || repeat('x', k), k FROM generate_series(0, 26) k;
INSERT INTO h (n) SELECT unnest('{0,1,1.00,-1,10000,12345.678,0.00001,0.5,1e20,NaN,99990000.0001}'::numeric[]);
INSERT INTO h (f) SELECT unnest('{0,1,-1.5,1e300,NaN,Infinity}'::float8[]);
INSERT INTO h (d, z) SELECT date '1999-12-28' + k, timestamptz '2024-01-01 UTC' + k * interval '1 hour' FROM generate_series(0, 8) k;
INSERT INTO h (d, z) VALUES ('infinity', '-infinity');
INSERT INTO h (v, u, b, l) SELECT k * interval '1 month 1 hour', md5(k::text)::uuid, k > 4, ARRAY[k, NULL] FROM generate_series(0, 8) k;
SELECT tableoid::regclass::text, count(*), sum(i), sum(length(s)), sum(n) FILTER (WHERE n <> 'NaN'), count(f), min(d), count(d), sum(v) FROM h GROUP BY 1;
> h0 | 27 | -3000000000 | 180 | 0.00001 | 2 | 2000-01-02 | 1 | 1 year 1 mon 13:00:00
> h1 | 23 | 3000000000 | 86 | 100000000000000000001.00 | 4 | 1999-12-28 | 6 | 10 mons 10:00:00
> h2 | 26 | 0 | 98 | 100012346.1781 | 0 | 1999-12-30 | 3 | 1 year 1 mon 13:00:00
SELECT count(*) FROM h1 WHERE satisfies_hash_partition('h'::regclass, 3, 1, i, s, c, n, f, d, z, v, u, b, l);
> 23
CREATE TABLE k (id int, note text) PARTITION BY HASH (id);
CREATE TABLE k0 PARTITION OF k FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE k1 AS SELECT id, 'x' AS note FROM generate_series(1, 9) id;
ALTER TABLE k ATTACH PARTITION k1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
! 23514 partition constraint of relation "k1" is violated by some row
DELETE FROM k1 WHERE NOT satisfies_hash_partition('k'::regclass, 2, 1, id);
ALTER TABLE k ATTACH PARTITION k1 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO k SELECT generate_series(-5, 0);
SELECT id FROM k WHERE id IN (-4, 0, 3, 4, 5000000000);
> -4
> 0
> 3
> 4
-- Temporary tables have partitions too, which keep their files when they part.
CREATE TEMP TABLE brief (n int) PARTITION BY LIST ((n % 2));
CREATE TEMP TABLE brief_odd PARTITION OF brief FOR VALUES IN (1);
CREATE TABLE no PARTITION OF brief FOR VALUES IN (0);
! 42809 cannot create a permanent relation as partition of temporary relation "brief"
INSERT INTO brief SELECT generate_series(1, 9999, 2);
ALTER TABLE brief DETACH PARTITION brief_odd;
DROP TABLE brief;
SELECT sum(n) FROM brief_odd;
> 25000000
-- A key that one partition gets holds for the next write to its table.
INSERT INTO k VALUES (0, 'twice');
DELETE FROM k WHERE note = 'twice';
CREATE UNIQUE INDEX ON k0 (id);
CREATE UNIQUE INDEX ON k1 (id);
INSERT INTO k VALUES (0, 'twice');
! 23505 duplicate key value violates unique constraint
