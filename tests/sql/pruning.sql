-- Passing over runs of partitions, and over whole segments, never changes an answer.
CREATE TABLE r (k int, n int) PARTITION BY RANGE (k);
CREATE TABLE r0 PARTITION OF r FOR VALUES FROM (30) TO (40);
CREATE TABLE r1 PARTITION OF r FOR VALUES FROM (MINVALUE) TO (0);
CREATE TABLE r2 PARTITION OF r FOR VALUES FROM (10) TO (20);
CREATE TABLE r3 PARTITION OF r FOR VALUES FROM (50) TO (MAXVALUE);
CREATE TABLE r4 PARTITION OF r FOR VALUES FROM (0) TO (10);
CREATE TABLE r5 PARTITION OF r FOR VALUES FROM (42) TO (45);
CREATE TABLE r_rest PARTITION OF r DEFAULT;
INSERT INTO r SELECT nullif(i, 7), i FROM generate_series(-5, 60) i;
SELECT count(*), sum(n) FROM r WHERE k = 10;
> 1 | 10
SELECT count(*), sum(n) FROM r WHERE k < 10;
> 14 | 23
SELECT count(*), sum(n) FROM r WHERE k <= 10;
> 15 | 33
SELECT count(*), sum(n) FROM r WHERE k >= 40 AND k < 50;
> 10 | 445
SELECT count(*), sum(n) FROM r WHERE k IN (-3, 25, 44, 59);
> 4 | 125
SELECT count(*), sum(n) FROM r WHERE k IS NULL;
> 1 | 7
SELECT count(*), sum(n) FROM r WHERE k <> 10;
> 64 | 1798
SELECT count(*), sum(n) FROM r WHERE k < -2 OR k > 58;
> 5 | 107
SELECT count(*), sum(n) FROM r WHERE k = 9 OR n = 31;
> 2 | 40
DROP TABLE r2;
CREATE TABLE r2 PARTITION OF r FOR VALUES FROM (12) TO (15);
INSERT INTO r VALUES (11, 100), (12, 200);
SELECT n FROM r2;
> 200
SELECT count(*), sum(n) FROM r WHERE k BETWEEN 9 AND 12;
> 3 | 309

CREATE TABLE l (k text, n int) PARTITION BY LIST (k);
CREATE TABLE l0 PARTITION OF l FOR VALUES IN ('m', 'a');
CREATE TABLE l1 PARTITION OF l FOR VALUES IN ('z', NULL);
CREATE TABLE l2 PARTITION OF l FOR VALUES IN ('b');
CREATE TABLE l3 PARTITION OF l FOR VALUES IN ('y', 'c', 'n');
CREATE TABLE l4 PARTITION OF l FOR VALUES IN ('');
INSERT INTO l SELECT k, 1 << n::int FROM unnest(ARRAY['m', 'a', 'z', NULL, 'b', 'y', 'c', 'n', '']) WITH ORDINALITY AS u(k, n);
SELECT count(*), sum(n) FROM l WHERE k = 'a';
> 1 | 4
SELECT count(*), sum(n) FROM l WHERE k = '';
> 1 | 512
SELECT count(*), sum(n) FROM l WHERE k = 'd';
> 0 | NULL
SELECT count(*), sum(n) FROM l WHERE k IS NULL;
> 1 | 16
SELECT count(*), sum(n) FROM l WHERE k IS NOT NULL;
> 8 | 1006
SELECT count(*), sum(n) FROM l WHERE k < 'c';
> 3 | 548
SELECT count(*), sum(n) FROM l WHERE k > 'm';
> 3 | 328
SELECT count(*), sum(n) FROM l WHERE k <> 'b';
> 7 | 974
SELECT count(*), sum(n) FROM l WHERE k IN ('z', 'b') OR k IS NULL;
> 3 | 56

CREATE TABLE s (n int, f float8, d numeric, c char(4), t text) /*shoal WITH (rows_per_block = 2, blocks_per_segment = 2) */;
INSERT INTO s VALUES (1, 1, 1.5, 'a', 'a'), (2, 'NaN', 2, 'b ', repeat('b', 100)), (3, NULL, 1e200, NULL, NULL), (4, NULL, 3, NULL, NULL),
  (5, '-Infinity', -1e200, 'c', repeat(chr(1114111), 30)), (6, 0, 'NaN', 'c', 'c'), (7, '-0', 0, 'd', 'd'), (8, 2, 0.25, 'd', 'd');
SELECT n FROM s WHERE f > 100;
> 2
SELECT n FROM s WHERE f = 0;
> 6
> 7
SELECT n FROM s WHERE f IS NULL;
> 3
> 4
SELECT n FROM s WHERE d > 10;
> 3
> 6
SELECT n FROM s WHERE d < -10;
> 5
SELECT n FROM s WHERE d = 0.250;
> 8
SELECT n FROM s WHERE c = 'b';
> 2
SELECT n FROM s WHERE c > 'c ';
> 7
> 8
SELECT n FROM s WHERE t = repeat('b', 100);
> 2
SELECT n FROM s WHERE t > 'e';
> 5
ALTER TABLE s ADD COLUMN e int DEFAULT 7;
SELECT count(*) FROM s WHERE e = 7;
> 8
ALTER TABLE s ALTER COLUMN n TYPE int USING n + 100;
SELECT n FROM s WHERE n > 106;
> 107
> 108
