-- Partitions and buckets never change an answer, least of all where layouts nearly match.
CREATE TABLE a (x int, y int, day int) /*shoal DISTRIBUTED BY (x, y) BUCKETS 4 */;
CREATE TABLE b (x bigint, y bigint, day int) /*shoal DISTRIBUTED BY (x, y) BUCKETS 4 */;
CREATE TABLE by_x (x int, y int, day int) /*shoal DISTRIBUTED BY (x) BUCKETS 4 */;
CREATE TABLE sparse (x numeric, y int) /*shoal DISTRIBUTED BY (x) BUCKETS 4 */;
CREATE TABLE daily (x int, y int, day int) PARTITION BY LIST (day) /*shoal DISTRIBUTED BY (x) BUCKETS 4 */;
CREATE TABLE day0 PARTITION OF daily FOR VALUES IN (0, NULL);
CREATE TABLE day1 PARTITION OF daily FOR VALUES IN (1) /*shoal WITH (buckets = 7) */;
CREATE TABLE later PARTITION OF daily FOR VALUES IN (2, 3);
INSERT INTO a SELECT nullif(n % 7, 6), nullif(n % 5, 4), nullif(n % 4, 3) FROM generate_series(1, 60) n;
INSERT INTO b SELECT * FROM a WHERE day > 0;
INSERT INTO by_x SELECT * FROM a;
INSERT INTO daily SELECT * FROM a;
INSERT INTO sparse VALUES (2.00, 1), (9, 1);

-- Matching, crossed and partial keys.
SELECT count(*) FROM a JOIN b USING (x, y);
> 39
SELECT count(*) FROM a JOIN b ON a.x = b.y AND a.y = b.x;
> 25
SELECT count(*) FROM a JOIN b USING (x);
> 226
SELECT count(*) FROM a JOIN by_x USING (x, y);
> 75
SELECT count(*) FROM by_x l JOIN by_x r ON l.x = r.y;
> 420
SELECT count(*) FROM (SELECT x, y FROM a INTERSECT SELECT y, x FROM b) s;
> 17
SELECT count(*), sum(total) FROM (SELECT sum(y) OVER (PARTITION BY x ORDER BY y) AS total FROM a) s;
> 60 | 335

-- Nulls that an outer join or a rollup makes lie in every bucket.
SELECT s.x, count(*) FROM by_x l LEFT JOIN sparse s USING (x) GROUP BY s.x;
> 2.00 | 9
> NULL | 51
SELECT count(*) FROM (SELECT DISTINCT l.x FROM by_x l FULL JOIN by_x r ON l.x = r.x AND l.x < 2) s;
> 7
SELECT x, count(*) FROM by_x GROUP BY ROLLUP (x) HAVING x IS NULL;
> NULL | 60
> NULL | 8

-- Unmatched rows whose bucket on the other side is empty or pruned.
SELECT count(*), count(s.y) FROM sparse s RIGHT JOIN a ON s.x = a.y;
> 60 | 12
SELECT count(*), count(r.x) FROM a LEFT JOIN (SELECT * FROM by_x WHERE x = 3) r ON r.x = a.y;
> 156 | 108
SELECT count(*) FROM a WHERE NOT EXISTS (SELECT FROM sparse s WHERE s.x = a.x);
> 51
SELECT y FROM sparse WHERE x = 2;
> 1

-- One group spans partitions, whose bucket counts differ.
SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM daily GROUP BY x) s;
> 7 | 9
SELECT count(*) FROM daily JOIN by_x USING (x);
> 452
SELECT count(*) FROM daily d JOIN by_x USING (x) WHERE d.day = 1;
> 113
SELECT count(*) FROM daily d JOIN by_x USING (x) WHERE d.day IS NULL OR d.day = 2;
> 226
SELECT day, count(*) FROM daily WHERE x = 5 GROUP BY day;
> 0 | 2
> 1 | 2
> 2 | 2
> NULL | 2
INSERT INTO daily SELECT x, y, day * 2 FROM a;
! 23514 no partition of relation "daily" found for row
SELECT count(*), (SELECT count(*) FROM day0) FROM daily;
> 60 | 30
