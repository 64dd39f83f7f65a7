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
