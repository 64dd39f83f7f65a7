-- Aggregates, DISTINCT aggregates and grouping sets.
CREATE TABLE sale (region text, item text, qty int, price numeric(6,2), weight float8, day date);
INSERT INTO sale VALUES ('north', 'cup', 1, 2.50, 0.5, '2024-01-01'), ('north', 'cup', 3, 2.50, 1.5, '2024-01-02'),
  ('north', 'pan', NULL, 20, NULL, NULL), ('south', 'cup', 3, NULL, 0.25, '2023-12-31'), ('south', NULL, 2147483647, 0.01, 8, '2024-02-29'),
  (NULL, 'pan', 2147483647, 19.99, -1, '2024-01-01'), (NULL, NULL, NULL, NULL, NULL, NULL);

SELECT count(*), count(qty), sum(qty), avg(qty), min(qty), sum(price), avg(price), sum(weight), avg(weight), min(item), max(day) FROM sale;
> 7 | 5 | 4294967301 | 858993460.20000000 | 1 | 45.00 | 9.0000000000000000 | 9.25 | 1.85 | cup | 2024-02-29
SELECT count(*), count(qty), sum(qty), avg(price), max(item) FROM sale WHERE qty < 0;
> 0 | 0 | NULL | NULL | NULL
SELECT region, count(*) FROM sale WHERE qty < 0 GROUP BY region;
SELECT region, sum(qty), avg(price), bool_and(qty > 1), bool_or(qty > 3) FROM sale GROUP BY region;
> NULL | 2147483647 | 19.9900000000000000 | t | t
> north | 4 | 8.3333333333333333 | f | f
> south | 2147483650 | 0.01000000000000000000 | t | t
SELECT stddev_samp(price), var_pop(qty), round(stddev_pop(weight)::numeric, 8) FROM sale;
> 10.0883621069031815 | 1106804640986599263 | 3.17647603
SELECT sum(n), avg(n) FROM (VALUES (9223372036854775807), (9223372036854775807), (1)) v (n);
> 18446744073709551615 | 6148914691236517205
SELECT sum(n) FROM (VALUES (99999999999999999999999999999999999999), (99999999999999999999999999999999999999), (0.5)) v (n);
> 199999999999999999999999999999999999998.5
SELECT sum(day - timestamp '2024-01-01'), avg(day - timestamp '2024-01-01') FROM sale;
> 59 days | 11 days 19:12:00

SELECT qty % 2 AS odd, count(*) FROM sale GROUP BY odd;
> 1 | 5
> NULL | 2
SELECT upper(item) || '!', count(*) + 1 FROM sale GROUP BY upper(item);
> CUP! | 4
> NULL | 3
> PAN! | 3
SELECT region FROM sale GROUP BY 1 HAVING count(price) > 1 OR region IS NULL ORDER BY sum(price) DESC;
> north
> NULL
SELECT 1 FROM sale HAVING count(*) > 100;
SELECT 1 FROM sale WHERE false HAVING true;
> 1
SELECT DISTINCT count(*) FROM sale GROUP BY item;
> 2
> 3
SELECT count(*) FILTER (WHERE qty > 1), sum(price) FILTER (WHERE region = 'west'), sum(6 / (qty - 1)) FILTER (WHERE qty <> 1) FROM sale;
> 4 | NULL | 6

SELECT count(DISTINCT item), count(DISTINCT qty), sum(DISTINCT price), count(*), max(day) FROM sale;
> 2 | 3 | 42.50 | 7 | 2024-02-29
SELECT region, count(DISTINCT item), avg(DISTINCT price), sum(qty), count(DISTINCT qty) FILTER (WHERE item = 'cup') FROM sale GROUP BY region;
> NULL | 1 | 19.9900000000000000 | 2147483647 | 0
> north | 2 | 11.2500000000000000 | 4 | 2
> south | 1 | 0.01000000000000000000 | 2147483650 | 1
SELECT count(DISTINCT item), count(DISTINCT qty) FROM sale WHERE false;
> 0 | 0
SELECT region, string_agg(item, ',' ORDER BY item DESC), array_agg(qty ORDER BY qty NULLS FIRST), array_agg(DISTINCT item ORDER BY item) FROM sale GROUP BY region;
> NULL | pan | {NULL,2147483647} | {pan,NULL}
> north | pan,cup,cup | {NULL,1,3} | {cup,pan}
> south | cup | {3,2147483647} | {cup,NULL}
SELECT string_agg(item, '') FROM (SELECT item FROM sale ORDER BY price DESC, qty) s;
> cuppanpancupcup

SELECT region, item, grouping(region, item), count(*) FROM sale GROUP BY ROLLUP (region, item);
> NULL | NULL | 0 | 1
> NULL | NULL | 1 | 2
> NULL | NULL | 3 | 7
> NULL | pan | 0 | 1
> north | NULL | 1 | 3
> north | cup | 0 | 2
> north | pan | 0 | 1
> south | NULL | 0 | 1
> south | NULL | 1 | 2
> south | cup | 0 | 1
SELECT region, item, count(DISTINCT qty) FROM sale WHERE qty < 9 GROUP BY CUBE (region, item);
> NULL | NULL | 2
> NULL | cup | 2
> north | NULL | 2
> north | cup | 2
> south | NULL | 1
> south | cup | 1
SELECT region, item, sum(price) FROM sale WHERE region = 'north' GROUP BY GROUPING SETS ((region), (item), (), ());
> NULL | NULL | 25.00
> NULL | NULL | 25.00
> NULL | cup | 5.00
> NULL | pan | 20.00
> north | NULL | 25.00
SELECT region, count(*) FROM sale WHERE false GROUP BY GROUPING SETS ((region), (), ());
> NULL | 0
> NULL | 0
SELECT region, count(region) FROM sale GROUP BY ROLLUP (region) HAVING region IS NULL;
> NULL | 0
> NULL | 5
SELECT region, item, count(*) FROM sale WHERE region = 'south' GROUP BY DISTINCT region, ROLLUP (region, item);
> south | NULL | 1
> south | NULL | 2
> south | cup | 1
SELECT qty + 0, max(qty) FROM sale WHERE qty < 9 GROUP BY ROLLUP (qty + 0) ORDER BY grouping(qty + 0) DESC, 1;
> NULL | 3
> 1 | 1
> 3 | 3

-- More groups than a batch holds.
CREATE TABLE many /*shoal WITH (rows_per_block = 900) */ AS SELECT n, n % 5000 AS k, repeat('x', n % 20) || n % 3000 AS s FROM generate_series(1, 12000) n;
SELECT count(*), sum(c), min(total), max(last) FROM (SELECT count(*) AS c, sum(n) AS total, max(s) AS last FROM many GROUP BY k) g;
> 5000 | 12000 | 9002 | xxxxxxxxxxxxxxxxxxx999
SELECT count(DISTINCT k), count(DISTINCT s), count(DISTINCT s || k) FROM many;
> 5000 | 3000 | 11998
SELECT s, sum(n) FROM many GROUP BY s ORDER BY 2 DESC LIMIT 2;
> 0 | 30000
> xxxxxxxxxxxxxxxxxxx2999 | 29996

SELECT item, count(*) FROM sale GROUP BY region;
! 42803 column "sale.item" must appear in the GROUP BY clause or be used in an aggregate function
SELECT * FROM sale WHERE count(*) > 1;
! 42803 aggregate functions are not allowed in WHERE
SELECT sum(count(*)) FROM sale;
! 42803 aggregate function calls cannot be nested
SELECT grouping(item) FROM sale GROUP BY region;
! 42803 arguments to GROUPING must be grouping expressions of the associated query level
SELECT sum(item) FROM sale;
! 42883 function sum(text) does not exist
