-- What runs for each row, and what stops early.
CREATE TABLE coin (id int, side int);
INSERT INTO coin SELECT i, i % 2 FROM generate_series(1, 30) i;
SELECT count(DISTINCT u) FROM coin, LATERAL (SELECT gen_random_uuid() AS u, side) l;
> 30
SELECT count(DISTINCT u) FROM coin LEFT JOIN LATERAL (SELECT gen_random_uuid() AS u, side) l ON true;
> 30
SELECT count(DISTINCT u) FROM (SELECT (SELECT gen_random_uuid() FROM (SELECT side) s) AS u FROM coin) s;
> 1
SELECT count(DISTINCT u) FROM (SELECT (SELECT gen_random_uuid()) AS u FROM coin) s;
> 1
SELECT count(DISTINCT u) FROM coin, LATERAL (SELECT max(gen_random_uuid()::text) AS u, side FROM generate_series(1, 2)) l;
> 30
CREATE SEQUENCE draws;
SELECT count(nextval('draws')) FILTER (WHERE side = 0) FROM coin;
> 15
SELECT currval('draws');
> 15
SELECT count(CASE WHEN side > 1 THEN (SELECT setval('draws', 100)) END), count(CASE WHEN id > 28 THEN (SELECT nextval('draws') WHERE id > 0) END) FROM coin;
> 0 | 2
SELECT count(DISTINCT CASE WHEN side > 0 THEN (SELECT nextval('draws')) END) FROM coin;
> 1
SELECT CASE WHEN (SELECT count(*) FROM coin) = 0 THEN (SELECT setval('draws', 1)) END;
> NULL
SELECT currval('draws');
> 18
SET statement_timeout = '20s';
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT EXISTS (SELECT FROM r WHERE n = 50);
> t
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM coin WHERE NOT EXISTS (SELECT FROM r WHERE n = 50);
> 0
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT (SELECT n FROM r WHERE n = 7 LIMIT 1), (SELECT n FROM r WHERE n = 9 LIMIT 1);
> 7 | 9
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n * 2 FROM r) SELECT (SELECT n FROM r OFFSET 20 LIMIT 1), (SELECT n FROM r OFFSET 29 LIMIT 1);
> 1048576 | 536870912
WITH RECURSIVE r(n) AS MATERIALIZED (SELECT 1 UNION ALL SELECT n + 1 FROM r), few AS MATERIALIZED (SELECT n FROM r WHERE n < 4) SELECT * FROM few LIMIT 3;
> 1
> 2
> 3
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n, row_number() OVER () FROM r LIMIT 2 OFFSET 1;
> 2 | 2
> 3 | 3
-- A join that has spilled reads both of its sides to the end.
-- @shoal
SET spill_mode = auto;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n, (SELECT side FROM coin WHERE id = 3) FROM r LIMIT 2;
> 1 | 1
> 2 | 1
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n FROM r WHERE n IN (SELECT id FROM coin WHERE id = 12) LIMIT 1;
> 12
-- A correlated EXISTS ends when every outer row has its match. Without OFFSET 0 PostgreSQL may hash the subquery, and never end.
CREATE TABLE sought (x int, y text);
INSERT INTO sought VALUES (3, 'a'), (1, 'b'), (40, 'c'), (3, 'd'), (17, 'e'), (8, 'f'), (-1, 'never'), (NULL, 'never');
CREATE TABLE found AS SELECT * FROM sought WHERE x > 0;
SELECT x FROM found t WHERE EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x OFFSET 0);
> 1
> 17
> 3
> 3
> 40
> 8
SELECT x FROM found t WHERE NOT EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x OFFSET 0);
SELECT x, EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x OFFSET 0) FROM found t;
> 1 | t
> 17 | t
> 3 | t
> 3 | t
> 40 | t
> 8 | t
SELECT y, NOT EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n > t.x AND n % 7 = 0) FROM found t;
> a | f
> b | f
> c | f
> d | f
> e | f
> f | f
SELECT y FROM sought t WHERE x > 0 AND EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x OFFSET 0);
> a
> b
> c
> d
> e
> f
SELECT y, CASE WHEN x > 0 THEN EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x OFFSET 0) END FROM sought t;
> a | t
> b | t
> c | t
> d | t
> e | t
> f | t
> never | NULL
> never | NULL
SELECT y FROM sought t WHERE y = 'never' OR EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x OFFSET 0);
> a
> b
> c
> d
> e
> f
> never
> never
SELECT y FROM found t WHERE EXISTS (WITH RECURSIVE r(n) AS (SELECT t.x UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = 50);
> a
> b
> c
> d
> e
> f
SELECT y FROM found t WHERE EXISTS (WITH RECURSIVE r(n) AS (SELECT 0 UNION SELECT n + t.x FROM r) SELECT FROM r WHERE n > 45 LIMIT 1);
> a
> b
> c
> d
> e
> f
SELECT y FROM found t WHERE EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM (SELECT n + t.x AS m FROM r) s WHERE m = 60);
> a
> b
> c
> d
> e
> f
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT y, EXISTS (SELECT FROM r WHERE n = t.x OFFSET 0), EXISTS (SELECT FROM r WHERE n = 2 * t.x OFFSET 0) FROM found t;
> a | t | t
> b | t | t
> c | t | t
> d | t | t
> e | t | t
> f | t | t
SELECT y FROM found t WHERE x > 100 AND EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x OFFSET 0);
-- @shoal
SELECT count(*) FROM found t WHERE EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x);
> 6
-- The same over a recursion that ends, with outer rows that have no match.
SELECT y, EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 10) SELECT FROM r WHERE n = t.x) FROM sought t;
> a | t
> b | t
> c | f
> d | t
> e | f
> f | t
> never | f
> never | f
SELECT y FROM sought t WHERE NOT EXISTS (WITH RECURSIVE r(n) AS (SELECT t.x UNION ALL SELECT n + 1 FROM r WHERE n < 10) SELECT FROM r WHERE n = 5);
> c
> e
> f
> never
SELECT y FROM sought t WHERE x IN (WITH RECURSIVE r(n) AS (SELECT length(t.y) UNION ALL SELECT n + 1 FROM r WHERE n < 10) SELECT n FROM r);
> a
> b
> d
> f
