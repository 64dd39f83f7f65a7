-- Whether a value or a row is in a set that is an array, a list or a subquery, with nulls on either side.
CREATE TABLE t (id int, a int, b text, c bigint);
INSERT INTO t VALUES (1, 1, 'x', 1), (2, 1, NULL, 2), (3, NULL, 'x', 3), (4, NULL, NULL, 4), (5, 2, 'y', NULL), (6, 3, 'q', 0), (7, 99, NULL, 7), (8, NULL, 'none', 8), (9, 2, 'z', 9);
CREATE TABLE s (id int, a int, b text, c int, list int[]);
INSERT INTO s VALUES (1, 1, 'x', 1, '{{1,2},{3,4}}'), (2, 2, NULL, 5, NULL), (3, NULL, 'w', NULL, '{}'), (4, 4, 'y', 9, '{3,NULL}');

SELECT id, (a, b) IN (SELECT a, b FROM s), (a, b, c) NOT IN (SELECT a, b, c FROM s), (a, b) IN (SELECT a, b FROM s WHERE id > 9) FROM t;
> 1 | t | f | f
> 2 | NULL | NULL | f
> 3 | NULL | t | f
> 4 | NULL | NULL | f
> 5 | NULL | NULL | f
> 6 | f | t | f
> 7 | NULL | NULL | f
> 8 | NULL | t | f
> 9 | NULL | t | f
SELECT id FROM t WHERE (a, b) NOT IN (SELECT a, b FROM s);
> 6
SELECT id FROM t WHERE (a, b) <> ALL (SELECT a, b FROM s WHERE s.id = t.id % 4);
> 2
> 3
> 4
> 5
> 6
> 8
> 9
SELECT id, (id / 10, id / 20, id / 30, a, b, c) IN (SELECT 0, 0, 0, a, b, c FROM s) FROM t;
> 1 | t
> 2 | NULL
> 3 | f
> 4 | NULL
> 5 | NULL
> 6 | f
> 7 | NULL
> 8 | f
> 9 | f

SELECT id, a = ANY (ARRAY(SELECT a FROM s)), c <> ALL (ARRAY(SELECT id FROM s ORDER BY id LIMIT 3)), a = ANY (ARRAY(SELECT a FROM s WHERE id > 9)) FROM t;
> 1 | t | f | f
> 2 | t | f | f
> 3 | NULL | f | f
> 4 | NULL | t | f
> 5 | t | NULL | f
> 6 | NULL | t | f
> 7 | NULL | t | f
> 8 | NULL | t | f
> 9 | t | t | f
SELECT id FROM t WHERE b = ANY (ARRAY(SELECT b FROM s WHERE s.a = t.a));
> 1
SELECT id FROM t WHERE c > ALL (ARRAY(SELECT a FROM s WHERE a > 0));
> 7
> 8
> 9
SELECT id, a = ANY ((SELECT array_agg(a) FROM s WHERE id > 9)::int[]), a <> ALL ((SELECT array_agg(id) FROM s)::bigint[]) FROM t;
> 1 | NULL | f
> 2 | NULL | f
> 3 | NULL | NULL
> 4 | NULL | NULL
> 5 | NULL | f
> 6 | NULL | f
> 7 | NULL | t
> 8 | NULL | NULL
> 9 | NULL | f
SELECT id, a = ANY ((SELECT list FROM s WHERE id = 1)::int[]), a = ANY ((SELECT list FROM s WHERE id = 3)::int[]), a = ANY ((SELECT list FROM s WHERE id = 9 LIMIT 1)::int[]) FROM t;
> 1 | t | f | NULL
> 2 | t | f | NULL
> 3 | NULL | f | NULL
> 4 | NULL | f | NULL
> 5 | t | f | NULL
> 6 | t | f | NULL
> 7 | f | f | NULL
> 8 | NULL | f | NULL
> 9 | t | f | NULL
SELECT id, ids FROM t, (SELECT array_agg(a ORDER BY a) AS ids FROM s) x WHERE c = ANY (ids);
> 1 | {1,2,4,NULL}
> 2 | {1,2,4,NULL}
> 4 | {1,2,4,NULL}
SELECT id FROM t WHERE a = ANY ((SELECT list FROM s)::int[]);
! 21000 more than one row returned by a subquery used as an expression
SELECT id, CASE WHEN c <> 0 THEN 4 / c = ANY (ARRAY(SELECT id FROM s)) END, CASE WHEN id > 9 THEN a = ANY (ARRAY(SELECT b::int FROM s)) END FROM t;
> 1 | t | NULL
> 2 | t | NULL
> 3 | t | NULL
> 4 | t | NULL
> 5 | NULL | NULL
> 6 | NULL | NULL
> 7 | f | NULL
> 8 | f | NULL
> 9 | f | NULL
-- @shoal
EXPLAIN SELECT id FROM t WHERE a = ANY (ARRAY(SELECT a FROM s));
~ semi

CREATE VIEW listed AS SELECT id, (a, b) IN ((1, 'x'), (2, 'y'), (3, 'a'), (3, 'b'), (3, 'c'), (3, 'd'), (3, 'e'), (3, 'f'), (4, 'a'), (4, 'b'), (4, 'c'), (4, 'd'), (4, 'e'), (4, 'f'), (5, 'a'), (1, 'x'), (2, NULL)) AS found,
    (a, c) NOT IN ((1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6), (7, 7), (8, 8), (1, 2), (2, 3), (3, 4), (4, 5), (5, 6), (6, 7), (7, 8), (5000000000, 1), (8, 10)) AS absent FROM t;
SELECT * FROM listed;
> 1 | t | f
> 2 | NULL | f
> 3 | NULL | NULL
> 4 | NULL | NULL
> 5 | t | NULL
> 6 | f | t
> 7 | f | t
> 8 | NULL | NULL
> 9 | NULL | t
SELECT id FROM listed WHERE found OR absent;
> 1
> 5
> 6
> 7
> 9
SELECT t.id, s.id FROM s LEFT JOIN t ON s.a = t.a AND (t.a, t.c) IN ((1, 1), (2, 9), (3, 3), (4, 4), (5, 5), (6, 6), (7, 7), (8, 8), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (6, 7), (7, 8), (8, 9));
> 1 | 1
> 9 | 2
> NULL | 3
> NULL | 4
DELETE FROM t WHERE (a, id) IN ((1, 1), (2, 9), (3, 3), (4, 4), (5, 5), (6, 6), (7, 7), (8, 8), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (6, 7), (7, 8), (8, 9)) RETURNING id;
> 1
> 9

-- A shared CTE need make only the rows that some reader's join could match.
CREATE TABLE sales (item int, amount int) /*shoal WITH (rows_per_block = 100) */;
INSERT INTO sales SELECT nullif(i % 100, 50), i FROM generate_series(1, 400) i;
WITH totals AS (SELECT item, sum(amount) AS total FROM sales GROUP BY 1)
SELECT s.id, total FROM totals JOIN s ON item = s.a UNION ALL SELECT -t.id, total FROM totals RIGHT JOIN t ON item = t.a;
> -2 | 604
> -3 | NULL
> -4 | NULL
> -5 | 608
> -6 | 612
> -7 | 996
> -8 | NULL
> 1 | 604
> 2 | 608
> 4 | 616
WITH totals AS (SELECT item, sum(amount) AS total FROM sales GROUP BY 1)
SELECT count(*), sum(total) FROM totals JOIN s ON item = s.a UNION ALL SELECT count(*), sum(total) FROM totals JOIN s ON item IS NOT DISTINCT FROM s.c;
> 3 | 1828
> 4 | 2660
