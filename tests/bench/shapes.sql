-- Shapes that TPC-H lacks, on its tables: go -C tests/bench run . -file shapes.sql
SELECT max(place) FROM (SELECT row_number() OVER (ORDER BY o_totalprice, o_orderkey) AS place FROM orders) ranked;

SELECT sum(place) FROM (SELECT rank() OVER (PARTITION BY l_suppkey ORDER BY l_extendedprice DESC) AS place FROM lineitem) ranked;

SELECT max(running), count(previous) FROM (
    SELECT sum(o_totalprice) OVER history AS running, lag(o_orderdate) OVER history AS previous
    FROM orders WINDOW history AS (PARTITION BY o_custkey ORDER BY o_orderdate, o_orderkey)) spending;

SELECT max(moving) FROM (SELECT avg(o_totalprice) OVER (ORDER BY o_orderkey ROWS 100 PRECEDING) AS moving FROM orders) smoothed;

SELECT sum(l_quantity) FROM (
    SELECT l_quantity, row_number() OVER (PARTITION BY l_partkey ORDER BY l_shipdate DESC, l_orderkey, l_linenumber) AS age FROM lineitem) latest
WHERE age = 1;

SELECT max(share) FROM (SELECT l_quantity / sum(l_quantity) OVER (PARTITION BY l_orderkey) AS share FROM lineitem) shares;

SELECT * FROM (SELECT o_orderkey, o_comment FROM orders ORDER BY o_comment, o_orderkey OFFSET 1400000 LIMIT 3) page;

SELECT * FROM (SELECT l_orderkey, l_linenumber FROM lineitem ORDER BY l_shipdate, l_partkey, l_orderkey, l_linenumber OFFSET 5000000 LIMIT 3) page;

SELECT count(*), sum(o_totalprice) FROM (SELECT DISTINCT ON (o_custkey) o_totalprice FROM orders ORDER BY o_custkey, o_orderdate DESC, o_orderkey) last;

SELECT l_shipmode, percentile_disc(0.5) WITHIN GROUP (ORDER BY l_extendedprice) FROM lineitem GROUP BY 1;

SELECT max(length(clerks)) FROM (SELECT string_agg(o_clerk, ',' ORDER BY o_orderkey) AS clerks FROM orders GROUP BY o_custkey) served;

SELECT l_returnflag, stddev(l_extendedprice), variance(l_quantity), corr(l_quantity, l_extendedprice) > 0.5 FROM lineitem GROUP BY 1;

SELECT max(spread) FROM (SELECT stddev(l_quantity) AS spread FROM lineitem GROUP BY l_partkey) parts;

SELECT count(*) FROM (SELECT DISTINCT l_partkey, l_suppkey, l_shipmode FROM lineitem) kinds;

SELECT count(*) FROM (SELECT l_partkey, l_suppkey FROM lineitem INTERSECT SELECT ps_partkey, ps_suppkey FROM partsupp WHERE ps_availqty > 5000) stocked;

SELECT count(*), max(total) FROM (SELECT sum(l_quantity) AS total FROM lineitem GROUP BY CUBE (l_shipmode, l_returnflag, l_shipdate)) cells;

SELECT count(*) FROM lineitem a JOIN lineitem b ON a.l_orderkey = b.l_orderkey AND a.l_shipdate < b.l_shipdate;

SELECT count(*), count(c_custkey), count(o_orderkey) FROM customer FULL JOIN orders ON c_custkey = o_custkey AND o_totalprice > 200000;

SELECT count(*) FROM orders a JOIN orders b ON a.o_comment = b.o_comment AND a.o_orderkey < b.o_orderkey;

SELECT count(*) FROM supplier JOIN part ON p_retailprice BETWEEN s_acctbal - 1 AND s_acctbal + 1;

SELECT n_name, count(*) FROM orders JOIN nation ON o_totalprice >= n_nationkey * 20000 AND o_totalprice < (n_nationkey + 1) * 20000 GROUP BY 1;

SELECT count(*) FROM lineitem WHERE l_shipmode = 'AIR' OR l_partkey IN (SELECT p_partkey FROM part WHERE p_size = 1);

SELECT sum(largest) FROM customer, LATERAL (SELECT o_totalprice AS largest FROM orders WHERE o_custkey = c_custkey ORDER BY 1 DESC LIMIT 2) top;

SELECT max(upper(l_comment)), max(l_shipmode || '/' || l_comment), sum(length(replace(l_comment, 'the', ''))) FROM lineitem;

SELECT split_part(o_comment, ' ', 2), count(*) FROM orders GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;

SELECT substr(l_comment, 3, 4), count(*) FROM lineitem WHERE strpos(trim(l_comment), 'ly') > 5 GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5;

SELECT max(md5(o_comment)), max(o_orderkey::text), max(o_orderdate::text), max(o_totalprice::text) FROM orders;

SELECT extract(dow FROM l_shipdate), extract(week FROM l_commitdate), avg(l_receiptdate - l_shipdate) FROM lineitem GROUP BY 1, 2;

SELECT date_trunc('month', l_shipdate::timestamp + interval '1 month 3 days') AS month, count(*) FROM lineitem GROUP BY 1;

SELECT sum(round(l_extendedprice * l_tax, 1)), avg(l_extendedprice / l_quantity), max(sqrt(l_extendedprice::float8) + ln(l_quantity::float8)) FROM lineitem;

SELECT CASE WHEN l_quantity < 10 THEN 'few' WHEN l_quantity < 40 THEN l_shipmode ELSE 'many' END, sum(coalesce(nullif(l_tax, 0), 1)) FROM lineitem GROUP BY 1;

SELECT floor(l_extendedprice / 1000), count(*) FROM lineitem GROUP BY 1;

SELECT word, count(*) FROM (SELECT unnest(string_to_array(p_name, ' ')) AS word FROM part) words GROUP BY 1;

WITH RECURSIVE tree(id, depth) AS (SELECT 1::bigint, 0 UNION ALL SELECT p_partkey, depth + 1 FROM tree JOIN part ON p_partkey / 2 = id)
SELECT depth, count(*) FROM tree GROUP BY 1;

SELECT o_orderkey, o_orderdate, o_totalprice, o_comment FROM orders WHERE o_orderkey % 8 = 1;

SELECT max(variation) FROM (SELECT stddev(ps_availqty) / avg(ps_availqty) AS variation FROM partsupp GROUP BY ps_partkey) parts;

SELECT max(round(o_totalprice / 3 * 1.19, 2)), sum(o_totalprice % 10), max(o_totalprice::bigint), max((o_totalprice / 3)::float8) FROM orders;

SELECT max(sqrt(o_totalprice)), max(ln(o_totalprice)) FROM orders;

SELECT sum(greatest(l_tax, l_discount)), max(least(l_shipdate, l_commitdate)) FROM lineitem;

SELECT max(lower(o_comment)), max(reverse(o_comment)), max(translate(o_comment, 'abc', 'xyz')), max(lpad(o_orderkey::text, 10, '0')) FROM orders;

SELECT max(regexp_replace(o_comment, '[aeiou]+', '_', 'g')) FROM orders WHERE o_orderkey < 1000000;
