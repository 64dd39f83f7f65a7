-- Queries whose answers a careless rewrite would change.
CREATE TABLE l (a int, b int);

CREATE TABLE r (a int, b int NOT NULL);

CREATE TABLE setting (key int, value text);

INSERT INTO l VALUES (1, 10), (1, 11), (2, 0), (3, NULL), (NULL, 5);

INSERT INTO r VALUES (1, 1), (1, 2), (2, 2), (4, 0), (NULL, 3);

INSERT INTO setting VALUES (1, '7'), (2, '8'), (9, 'none');

-- An aggregate of no rows still has a row.
SELECT a, b, (SELECT count(*) FROM r WHERE r.a = l.a), (SELECT count(*) + sum(b) FROM r WHERE r.a < l.a) FROM l ORDER BY 1, 2;
> 1 | 10 | 2 | NULL
> 1 | 11 | 2 | NULL
> 2 | 0 | 1 | 5
> 3 | NULL | 0 | 8
> NULL | 5 | 0 | NULL

SELECT a, b FROM l WHERE (SELECT count(*) FROM r WHERE r.a = l.a) = 0 ORDER BY 1, 2;
> 3 | NULL
> NULL | 5

SELECT l.b, s.* FROM l, LATERAL (SELECT b, count(*) FROM r WHERE r.a = l.a GROUP BY ROLLUP (b)) s ORDER BY 1, 2, 3;
> 0 | 2 | 1
> 0 | NULL | 1
> 5 | NULL | 0
> 10 | 1 | 1
> 10 | 2 | 1
> 10 | NULL | 2
> 11 | 1 | 1
> 11 | 2 | 1
> 11 | NULL | 2
> NULL | NULL | 0

SELECT b, (SELECT count(*) FROM r WHERE r.a = l.a HAVING count(*) < 2) FROM l ORDER BY 1;
> 0 | 1
> 5 | 0
> 10 | NULL
> 11 | NULL
> NULL | 0

-- A subquery computes nothing on rows that no outer row selects.
SELECT b, (SELECT value::int FROM setting WHERE key = l.a), (SELECT sum(value::int) FROM setting WHERE key = l.a) FROM l ORDER BY 1;
> 0 | 8 | 8
> 5 | NULL | NULL
> 10 | 7 | 7
> 11 | 7 | 7
> NULL | NULL | NULL

SELECT b, (SELECT b FROM r WHERE r.a = l.a) FROM l WHERE a > 1 ORDER BY 1;
> 0 | 2
> NULL | NULL

-- Equal outer values that print differently get their own results.
SELECT x, (SELECT max(x::text || b) FROM r) FROM (VALUES (1.0), (1.00)) v (x) ORDER BY 2;
> 1.00 | 1.003
> 1.0 | 1.03

-- A volatile subquery runs for each outer row.
SELECT count(DISTINCT (SELECT max(random() + l.a * r.b) FROM r)) FROM l WHERE a = 1;
> 2

-- Correlation through each kind of node.
SELECT l.b, s.b FROM l LEFT JOIN LATERAL (SELECT b FROM r WHERE r.b >= l.a ORDER BY b DESC LIMIT 2 OFFSET 1) s ON true ORDER BY 1, 2;
> 0 | 2
> 0 | 2
> 5 | NULL
> 10 | 2
> 10 | 2
> 11 | 2
> 11 | 2
> NULL | NULL

SELECT b, ARRAY(SELECT b FROM r WHERE r.b > l.a ORDER BY b DESC LIMIT 3) FROM l ORDER BY 1;
> 0 | {3}
> 5 | {}
> 10 | {3,2,2}
> 11 | {3,2,2}
> NULL | {}

SELECT l.b, s.* FROM l, LATERAL (SELECT b, rank() OVER (ORDER BY b) FROM r WHERE r.b > l.a) s ORDER BY 1, 2;
> 0 | 3 | 1
> 10 | 2 | 1
> 10 | 2 | 1
> 10 | 3 | 3
> 11 | 2 | 1
> 11 | 2 | 1
> 11 | 3 | 3

SELECT b, (SELECT count(*) FROM (SELECT a FROM r WHERE a < l.a UNION SELECT l.b) u) FROM l ORDER BY 1;
> 0 | 2
> 5 | 1
> 10 | 1
> 11 | 1
> NULL | 3

SELECT b, (SELECT count(*) FROM (SELECT a FROM r WHERE b = l.a) x FULL JOIN r USING (a)) FROM l ORDER BY 1;
> 0 | 5
> 5 | 5
> 10 | 5
> 11 | 5
> NULL | 6

SELECT b, (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < l.a) SELECT sum(i) FROM n) FROM l ORDER BY 1;
> 0 | 3
> 5 | 1
> 10 | 1
> 11 | 1
> NULL | 6

SELECT b FROM l WHERE EXISTS (SELECT FROM r WHERE r.a = l.a AND NOT EXISTS (SELECT FROM r q WHERE q.b = l.b AND q.a > r.a)) ORDER BY 1;
> 10
> 11

-- NOT IN is null, and not true, beside a null.
SELECT b FROM l WHERE a NOT IN (SELECT a FROM r) ORDER BY 1;

SELECT b FROM l WHERE a NOT IN (SELECT b FROM r WHERE r.a = l.a) ORDER BY 1;
> 5
> NULL

-- Conditions around outer joins.
SELECT l.b, r.b FROM l LEFT JOIN r ON l.a = r.a AND l.b > 10 WHERE coalesce(r.b, 2) = 2 ORDER BY 1, 2;
> 0 | NULL
> 5 | NULL
> 10 | NULL
> 11 | 2
> NULL | NULL

SELECT l.b, r.b FROM l LEFT JOIN r ON l.b > r.b AND r.b = 3 WHERE r.a IS NULL ORDER BY 1, 2;
> 0 | NULL
> 5 | 3
> 10 | 3
> 11 | 3
> NULL | NULL

SELECT l.b, r.b FROM l FULL JOIN r ON l.a = r.a AND l.a = 2 WHERE r.b > 1 ORDER BY 1, 2;
> 0 | 2
> NULL | 2
> NULL | 3

SELECT l.b, s.b FROM l LEFT JOIN r ON l.a = r.a JOIN r s ON coalesce(r.a, 4) = s.a AND s.b = 0 ORDER BY 1, 2;
> 5 | 0
> NULL | 0

-- A guard runs first, and a total outlives its rows.
SELECT b FROM l WHERE 100 / b > 9 AND b <> 0 ORDER BY 1;
> 5
> 10

SELECT a, count(*) FROM l GROUP BY ROLLUP (a) HAVING a IS NULL ORDER BY 2;
> NULL | 1
> NULL | 5

SELECT a, count(*), count(DISTINCT b) FROM l WHERE b > 99 GROUP BY ROLLUP (a);
> NULL | 0 | 0

-- Constants that the column's type lacks.
SELECT count(*) FILTER (WHERE a < 1.5), count(*) FILTER (WHERE a >= 1.5), count(*) FILTER (WHERE a <= 2.4),
  count(*) FILTER (WHERE a > 2.4), count(*) FILTER (WHERE a = 1.5), count(*) FILTER (WHERE a < 5000000000) FROM l;
> 2 | 2 | 3 | 1 | 0 | 4

-- DISTINCT calls beside others.
SELECT count(DISTINCT a), sum(DISTINCT b) FILTER (WHERE a < 3), count(*), avg(b), array_agg(DISTINCT a) FROM r;
> 3 | 3 | 5 | 1.6000000000000000 | {1,2,4,NULL}

SELECT count(DISTINCT a), count(DISTINCT b), count(*) FROM r WHERE b > 99;
> 0 | 0 | 0

SELECT string_agg(b::text, ',') FROM (SELECT b FROM r ORDER BY a DESC, b) s;
> 3,0,2,1,2

-- Aggregating before a join keeps its duplicates and its unmatched rows.
CREATE TABLE many AS SELECT i % 3 AS a, i AS v FROM generate_series(1, 60000) i;

SELECT l.a, count(v), sum(v) FROM l LEFT JOIN many USING (a) GROUP BY 1 ORDER BY 1;
> 1 | 40000 | 1199980000
> 2 | 20000 | 600010000
> 3 | 0 | NULL
> NULL | 0 | NULL

SELECT l.a, count(*), sum(coalesce(v, 1)) FROM l LEFT JOIN many USING (a) GROUP BY 1 ORDER BY 1;
> 1 | 40000 | 1199980000
> 2 | 20000 | 600010000
> 3 | 1 | 1
> NULL | 1 | 1

SELECT r.b, count(*), min(v) FROM r JOIN many USING (a) GROUP BY 1 ORDER BY 1;
> 1 | 20000 | 1
> 2 | 40000 | 1

SELECT b, EXISTS (SELECT FROM many WHERE v = l.b AND many.a <> l.a) FROM l ORDER BY 1;
> 0 | f
> 5 | f
> 10 | f
> 11 | t
> NULL | f

SELECT sum(CASE WHEN r.b = 2 THEN v END), count(CASE WHEN r.b = 9 THEN v END) FROM r JOIN many USING (a);
> 1200000000 | 0

SELECT a, a + 1, 'x', count(*) FROM l GROUP BY 1, 2, 3 ORDER BY 1;
> 1 | 2 | x | 2
> 2 | 3 | x | 1
> 3 | 4 | x | 1
> NULL | NULL | x | 1

SELECT a, b, grouping(a, b), count(*), sum(b) FROM r GROUP BY CUBE (a, b), ROLLUP (a) ORDER BY 3, 1, 2;
> 1 | 1 | 0 | 1 | 1
> 1 | 1 | 0 | 1 | 1
> 1 | 1 | 0 | 1 | 1
> 1 | 2 | 0 | 1 | 2
> 1 | 2 | 0 | 1 | 2
> 1 | 2 | 0 | 1 | 2
> 2 | 2 | 0 | 1 | 2
> 2 | 2 | 0 | 1 | 2
> 2 | 2 | 0 | 1 | 2
> 4 | 0 | 0 | 1 | 0
> 4 | 0 | 0 | 1 | 0
> 4 | 0 | 0 | 1 | 0
> NULL | 3 | 0 | 1 | 3
> NULL | 3 | 0 | 1 | 3
> NULL | 3 | 0 | 1 | 3
> 1 | NULL | 1 | 2 | 3
> 1 | NULL | 1 | 2 | 3
> 1 | NULL | 1 | 2 | 3
> 2 | NULL | 1 | 1 | 2
> 2 | NULL | 1 | 1 | 2
> 2 | NULL | 1 | 1 | 2
> 4 | NULL | 1 | 1 | 0
> 4 | NULL | 1 | 1 | 0
> 4 | NULL | 1 | 1 | 0
> NULL | NULL | 1 | 1 | 3
> NULL | NULL | 1 | 1 | 3
> NULL | NULL | 1 | 1 | 3
> NULL | 0 | 2 | 1 | 0
> NULL | 1 | 2 | 1 | 1
> NULL | 2 | 2 | 2 | 4
> NULL | 3 | 2 | 1 | 3
> NULL | NULL | 3 | 5 | 8

-- A subquery does not fail on a row that does not reach it.
SELECT b, CASE WHEN b <> 0 THEN (SELECT sum(10 / l.b + r.b) FROM r) END, coalesce(nullif(b, 5), (SELECT max(r.b / l.b) FROM r)) FROM l ORDER BY 1;
> 0 | NULL | 0
> 5 | 18 | 0
> 10 | 13 | 10
> 11 | 8 | 11
> NULL | NULL | NULL

SELECT key FROM setting WHERE key = 9 OR value::int - 6 IN (SELECT b FROM r) ORDER BY 1;
> 1
> 2
> 9

SELECT string_agg(x::text, ',') FROM (SELECT (SELECT count(*) FROM r WHERE r.b < s.b) x FROM (SELECT b FROM l ORDER BY b DESC) s LIMIT 2) z;
> 0,5

-- Rules can be disabled by name. What execution needs is not a rule.
-- @shoal
SET disabled_optimizer_rules = Top_N, fold_constants;
-- @shoal
SHOW disabled_optimizer_rules;
> fold_constants, top_n
-- @shoal
EXPLAIN SELECT 1 + 2 AS n;
~ 1 + 2
-- @shoal
SET disabled_optimizer_rules = 'top_n, decorrelating';
! 22023 invalid value for parameter "disabled_optimizer_rules"
-- @shoal
SET disabled_optimizer_rules = '';
