-- Every kind of join, with null keys, repeated keys and empty sides.
CREATE TABLE l (id int, k int, s text);
CREATE TABLE r (id int, k bigint, s text);
CREATE TABLE nothing (id int, k int);
INSERT INTO l VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 2, NULL), (4, NULL, 'd'), (5, 5, 'e'), (6, 6, '');
INSERT INTO r VALUES (11, 1, 'a'), (12, 2, 'b'), (13, 2, 'x'), (14, NULL, NULL), (15, 7, ''), (16, 4294967301, 'e');

SELECT l.id, r.id FROM l JOIN r ON l.k = r.k;
> 1 | 11
> 2 | 12
> 2 | 13
> 3 | 12
> 3 | 13
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k AND l.s = r.s;
> 1 | 11
> 2 | 12
> 3 | NULL
> 4 | NULL
> 5 | NULL
> 6 | NULL
SELECT l.id, r.id FROM l RIGHT JOIN r ON l.k = r.k AND l.id + 10 < r.id;
> 2 | 13
> NULL | 11
> NULL | 12
> NULL | 14
> NULL | 15
> NULL | 16
SELECT l.id, r.id FROM l FULL JOIN r ON l.s = r.s;
> 1 | 11
> 2 | 12
> 3 | NULL
> 4 | NULL
> 5 | 16
> 6 | 15
> NULL | 13
> NULL | 14
SELECT l.id, r.id FROM l FULL JOIN r ON l.k = r.k AND l.id = 3 AND r.id = 13;
> 1 | NULL
> 2 | NULL
> 3 | 13
> 4 | NULL
> 5 | NULL
> 6 | NULL
> NULL | 11
> NULL | 12
> NULL | 14
> NULL | 15
> NULL | 16
SELECT l.id, r.id FROM l JOIN r ON l.s IS NOT DISTINCT FROM r.s;
> 1 | 11
> 2 | 12
> 3 | 14
> 5 | 16
> 6 | 15
SELECT l.id, r.id FROM l, r WHERE l.k + 5 = r.k;
> 2 | 15
> 3 | 15
SELECT count(*) FROM l CROSS JOIN r;
> 36
SELECT k, l.id, r.id FROM l FULL JOIN r USING (k) WHERE k > 2 OR k IS NULL;
> 4294967301 | NULL | 16
> 5 | 5 | NULL
> 6 | 6 | NULL
> 7 | NULL | 15
> NULL | 4 | NULL
> NULL | NULL | 14
SELECT * FROM l JOIN r USING (s, k);
> a | 1 | 1 | 11
> b | 2 | 2 | 12
SELECT * FROM l NATURAL JOIN (SELECT k, id AS other FROM r) x WHERE id = 2;
> 2 | 2 | b | 12
> 2 | 2 | b | 13
SELECT j.k FROM l JOIN r USING (k) AS j WHERE l.id = 1;
> 1

-- Without an equality.
SELECT l.id, r.id FROM l JOIN r ON l.k > r.k AND l.id < 6;
> 2 | 11
> 3 | 11
> 5 | 11
> 5 | 12
> 5 | 13
SELECT l.id, count(r.id) FROM l LEFT JOIN r ON r.k BETWEEN l.k - 1 AND l.k GROUP BY 1;
> 1 | 1
> 2 | 3
> 3 | 3
> 4 | 0
> 5 | 0
> 6 | 0
SELECT r.id, count(l.id) FROM l RIGHT JOIN r ON l.k = r.k OR l.s = r.s GROUP BY 1;
> 11 | 1
> 12 | 2
> 13 | 2
> 14 | 0
> 15 | 1
> 16 | 1
SELECT count(*), count(l.id), count(r.id) FROM l FULL JOIN r ON false;
> 12 | 6 | 6
SELECT l.id, r.id FROM l, r WHERE (l.k = r.k AND l.id = 1) OR (l.k = r.k AND r.s = 'x');
> 1 | 11
> 2 | 13
> 3 | 13

-- A condition means one thing in ON and another in WHERE.
SELECT count(*), count(r.id) FROM l LEFT JOIN r ON l.k = r.k AND l.id = 1;
> 6 | 1
SELECT l.id, r.id FROM l LEFT JOIN r ON l.k = r.k WHERE r.s <> 'b';
> 1 | 11
> 2 | 13
> 3 | 13
SELECT l.id FROM l LEFT JOIN r ON l.k = r.k WHERE r.id IS NULL;
> 4
> 5
> 6
SELECT l.id FROM l LEFT JOIN r ON l.k = r.k WHERE coalesce(r.k, 0) = 0;
> 4
> 5
> 6
SELECT l.id, x.one, x.filled FROM l LEFT JOIN (SELECT k, 1 AS one, coalesce(s, '?') AS filled FROM r) x ON l.k = x.k WHERE l.id IN (1, 5);
> 1 | 1 | a
> 5 | NULL | NULL
SELECT r.k, count(*) FROM l LEFT JOIN r ON l.k = r.k GROUP BY r.k;
> 1 | 1
> 2 | 4
> NULL | 3

SELECT count(*) FROM l JOIN nothing n ON l.k = n.k;
> 0
SELECT count(*), count(n.id) FROM l LEFT JOIN nothing n ON l.k = n.k;
> 6 | 0
SELECT count(*), count(n.id) FROM nothing n FULL JOIN l ON l.k = n.k;
> 6 | 0
SELECT count(*) FROM nothing n LEFT JOIN l ON true;
> 0

-- Outer joins do not associate.
SELECT count(*), count(b.id), count(c.id) FROM l a LEFT JOIN r b ON a.k = b.k LEFT JOIN l c ON coalesce(b.k, 5) = c.k;
> 12 | 9 | 12
SELECT count(*), count(b.id), count(c.id) FROM l a LEFT JOIN (r b LEFT JOIN l c ON coalesce(b.k, 5) = c.k) ON a.k = b.k;
> 12 | 9 | 9
SELECT count(*), count(a.id), count(c.id) FROM l a FULL JOIN r b USING (k) FULL JOIN l c USING (k);
> 16 | 12 | 12
SELECT a.id, c.id FROM l a LEFT JOIN (r b JOIN l c ON b.s = c.s) ON a.k = b.k;
> 1 | 1
> 2 | 2
> 3 | 2
> 4 | NULL
> 5 | NULL
> 6 | NULL

SELECT l.id, x.id FROM l, LATERAL (SELECT id FROM r WHERE r.k >= l.k ORDER BY id DESC LIMIT 1 OFFSET 2) x;
> 1 | 13
> 2 | 13
> 3 | 13
SELECT l.id, x.n FROM l LEFT JOIN LATERAL (SELECT count(*) AS n FROM r WHERE r.k = l.k) x ON x.n < 2;
> 1 | 1
> 2 | NULL
> 3 | NULL
> 4 | 0
> 5 | 0
> 6 | 0
SELECT l.id, n FROM l, generate_series(5, l.k) n;
> 5 | 5
> 6 | 5
> 6 | 6

-- Equal keys meet whatever their type or spelling.
CREATE TABLE keys (n numeric, f float8, c char(3), i interval);
INSERT INTO keys VALUES (1.0, 0, 'a', '1 mon'), (1.000, '-0', 'a  ', '30 days'), (2.5, 'NaN', 'b', '720 hours'), ('NaN', 'NaN', NULL, '1 day'), (2, 2, 'e', NULL);
SELECT count(*) FROM keys a JOIN keys b USING (n);
> 7
SELECT count(*) FROM keys a JOIN keys b USING (f);
> 9
SELECT count(*) FROM keys a JOIN keys b USING (c);
> 6
SELECT count(*) FROM keys a JOIN keys b USING (i);
> 10
SELECT l.id, n FROM l JOIN keys ON k = n;
> 1 | 1.0
> 1 | 1.000
> 2 | 2
> 3 | 2
SELECT l.id, c FROM l JOIN keys ON s = c;
> 1 | "a  "
> 1 | "a  "
> 2 | "b  "
> 5 | "e  "

-- More matches than a batch holds.
CREATE TABLE many /*shoal WITH (rows_per_block = 700) */ AS SELECT n, n % 3 AS low, 'v' || n % 1000 AS s FROM generate_series(1, 7000) n;
SELECT l.id, count(n), sum(n) FROM l LEFT JOIN many ON low = k GROUP BY 1;
> 1 | 2334 | 8170167
> 2 | 2333 | 8165500
> 3 | 2333 | 8165500
> 4 | 0 | NULL
> 5 | 0 | NULL
> 6 | 0 | NULL
SELECT count(*), sum(a.n - 2 * b.n) FROM many a JOIN many b USING (s);
> 49000 | -171524500
SELECT count(*), count(a.n), count(b.n) FROM many a FULL JOIN many b ON a.n = b.n * 2 AND a.low <> 1;
> 11667 | 7000 | 7000

SELECT * FROM l JOIN r USING (nope);
! 42703 column "nope" specified in USING clause does not exist in left table
SELECT * FROM l JOIN r ON l.s = r.k;
! 42883 operator does not exist: text = bigint
SELECT * FROM l, l;
! 42712 table name "l" specified more than once
SELECT * FROM l, (SELECT l.k) x;
! 42P01 invalid reference to FROM-clause entry for table "l"

-- Ranges, with enough rows on both sides to be sorted.
CREATE TABLE bands AS SELECT i, nullif(i * 37 % 100, 11) AS low, i * 37 % 100 + nullif(i % 9, 4) * 2.5 AS high FROM generate_series(1, 60) i;
SELECT count(*), count(a.i), count(b.i), sum(a.i * b.i) FROM bands a FULL JOIN bands b ON a.i = b.i + 30 AND a.low < b.high;
> 107 | 60 | 60 | 10665
SELECT count(*), count(b.i), sum(a.i * b.i) FROM bands a LEFT JOIN bands b ON a.i BETWEEN b.low AND b.high;
> 265 | 264 | 285865
SELECT count(*), sum(a.i - b.i) FROM bands a JOIN bands b ON a.low < b.high AND b.low < a.high AND a.i <> b.i;
> 448 | 0
SELECT count(*) FROM bands a WHERE NOT EXISTS (SELECT FROM bands b WHERE b.low > a.low AND b.low < a.low + 2);
> 28
SELECT count(b.i) FROM bands a LEFT JOIN bands b ON a.i <> 5 AND 100 / (a.i - 5) > b.low;
> 206
