-- WITH: inlined, shared, nested and shadowing.
CREATE TABLE sale (shop int, amount int);
INSERT INTO sale SELECT n % 4, n FROM generate_series(1, 20) n;

WITH total (shop, amount) AS (SELECT shop, sum(amount) FROM sale GROUP BY 1) SELECT * FROM total WHERE amount = (SELECT max(amount) FROM total);
> 0 | 60
WITH a AS (SELECT * FROM sale WHERE amount > 15), b AS (SELECT shop FROM a WHERE amount < 18) SELECT * FROM a JOIN b USING (shop);
> 0 | 16
> 0 | 20
> 1 | 17
WITH sale AS (SELECT amount + 100 AS amount FROM sale) SELECT min(amount) FROM sale;
> 101
WITH a AS (SELECT 1 AS n) SELECT * FROM a, (WITH a AS (SELECT n + 1 AS m FROM a) SELECT * FROM a) inside;
> 1 | 2
WITH unused AS (SELECT 1 / (amount - 1) FROM sale) SELECT 1;
> 1

-- Each reader has its own filter and its own pace.
WITH s AS MATERIALIZED (SELECT * FROM sale) SELECT (SELECT count(*) FROM s WHERE shop = 1), (SELECT sum(amount) FROM s WHERE shop > 1), EXISTS (SELECT FROM s);
> 5 | 105 | t
WITH s AS NOT MATERIALIZED (SELECT * FROM sale) SELECT count(*) FROM s a JOIN s b ON a.amount = b.shop;
> 15
WITH s AS MATERIALIZED (SELECT n FROM generate_series(1, 30000) n) SELECT count(*), sum(a.n) FROM s a JOIN s b ON a.n = b.n + 1 WHERE a.n NOT IN (SELECT n * 2 FROM s);
> 14999 | 224999999
WITH s AS (SELECT amount FROM sale ORDER BY amount DESC LIMIT 2) SELECT * FROM s UNION ALL SELECT -amount FROM s;
> -19
> -20
> 19
> 20
SELECT DISTINCT shop, (WITH mine AS (SELECT amount FROM sale WHERE shop = o.shop) SELECT count(*) FROM mine a, mine b WHERE a.amount + b.amount > 20) FROM sale o;
> 0 | 15
> 1 | 10
> 2 | 10
> 3 | 15

-- A volatile expression is evaluated once.
WITH r AS (SELECT amount, random() AS x FROM sale) SELECT count(*) FROM r a JOIN r b USING (amount, x);
> 20
SELECT count(*) FROM (SELECT random() AS x FROM sale) r WHERE x = x;
> 20

WITH a AS (SELECT 1), a AS (SELECT 2) SELECT * FROM a;
! 42712 WITH query name "a" specified more than once
WITH a (x, y) AS (SELECT 1) SELECT * FROM a;
! 42P10 WITH query "a" has 1 columns available but 2 columns specified
WITH a AS (SELECT * FROM b), b AS (SELECT 1) SELECT * FROM a;
! 42P01 relation "b" does not exist
