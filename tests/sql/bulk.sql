-- Functions and aggregates that take a short way through whole batches, on enough odd values to leave it now and then.
CREATE TABLE mixed (id int, part int, small int, big bigint, price numeric(12,2), loose numeric, word text, day date);
INSERT INTO mixed
SELECT i, i % 3, nullif(h % 41 - 20, 7), CASE WHEN i % 3 = 2 THEN (h - 500000) * 18000000000000 WHEN i % 700 > 150 THEN h END,
    CASE WHEN i % 900 > 130 THEN (h - 90000) / 100.0 END,
    CASE WHEN i = 2999 THEN 'NaN' WHEN i % 11 > 0 THEN round((h - 90000) / 997.0, i % 4) END,
    (ARRAY['air', 'rail, road', '', 'Ärger,öl,,€', ',a,', 'MiXed ,, Case', NULL])[1 + h % 7], date '2020-01-01' + nullif(h % 500, 3)::int
FROM (SELECT i, i::bigint * i * 7919 % 1000003 AS h FROM generate_series(1, 4500) i) seeds;

-- Sums and counts over frames that overlap.
SELECT md5(string_agg(concat_ws('|', a, b, c, d, e, f, g), ',' ORDER BY id)) FROM (
    SELECT id, sum(small) OVER w a, sum(big) OVER w b, avg(price) OVER w c, sum(loose) OVER w d, count(price) OVER w e,
        count(*) FILTER (WHERE small > 15) OVER w f, stddev(price) OVER w g
    FROM mixed WINDOW w AS (ORDER BY id ROWS BETWEEN 100 PRECEDING AND 3 PRECEDING)) slid;
> c0dfb91f87074ea084f7b2923b3d569b
SELECT md5(string_agg(concat_ws('|', a, b, c, d), ',' ORDER BY id)) FROM (
    SELECT id, sum(price) FILTER (WHERE small > 17) OVER w a, sum(big) OVER w b, count(big) OVER w c, regr_count(small, price) OVER w d
    FROM mixed WINDOW w AS (PARTITION BY part ORDER BY day GROUPS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE TIES)) slid;
> 9194cb872d72f60c828decb555b3f5b4
SELECT md5(string_agg(concat_ws('|', a, b, c), ',' ORDER BY id)) FROM (
    SELECT id, sum(price) OVER w a, sum(big) OVER w b, sum(CASE WHEN id > 2048 THEN 1.50 ELSE 2 END) OVER w c FROM mixed WINDOW w AS (ORDER BY id)) running;
> 68dfa7eb49992739e1ede8c8c95c25dd

-- Percentiles.
SELECT part, percentile_disc(0.5) WITHIN GROUP (ORDER BY price), percentile_cont(0.31) WITHIN GROUP (ORDER BY big DESC),
    percentile_disc(ARRAY[1, NULL, 0, 0.4, 0.4]) WITHIN GROUP (ORDER BY word DESC NULLS LAST),
    percentile_disc(1) WITHIN GROUP (ORDER BY loose) FILTER (WHERE small <> 3), percentile_cont(nullif(part, 1) / 4.0) WITHIN GROUP (ORDER BY small),
    percentile_cont(0.77) WITHIN GROUP (ORDER BY small * interval '1 hour')
FROM mixed GROUP BY part ORDER BY part;
> 0 | 4142.01 | 680137.7 | {"",NULL,"Ärger,öl,,€",air,air} | 911 | -20 | 11:00:00
> 1 | 3938.58 | 684442.23 | {"",NULL,"Ärger,öl,,€",air,air} | 913 | NULL | 11:58:12
> 2 | 4235.57 | 3.54326976e+18 | {"",NULL,"Ärger,öl,,€",air,air} | NaN | 0 | 12:00:00
SELECT md5(string_agg(concat_ws('|', a, b), ',' ORDER BY day)) FROM (
    SELECT day, percentile_cont(ARRAY[0.1, 0.9]) WITHIN GROUP (ORDER BY price) a, percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FILTER (WHERE small > 12) b
    FROM mixed GROUP BY day) days;
> 0b7f48a221d082d69b769e343c84aeb1
SELECT f, percentile_disc(f) WITHIN GROUP (ORDER BY f) FROM (SELECT part / 2::float8 AS f FROM mixed) halves GROUP BY f;
> 0 | 0
> 0.5 | 0.5
> 1 | 1

-- Quotients, and what is computed from them.
SELECT md5(string_agg(concat_ws('|', q, floor(q), ceil(q), round(q, 3), q * price, q - loose, q::float8, q::real, q::numeric(20,4), q / (price / 7 + 0.001),
    price % small, price::int, price / 1000), ',' ORDER BY id)) FROM (SELECT *, price / small AS q FROM mixed WHERE small <> 0) quotients;
> 683f33bf7cb381a1c394fadcfb286830
SELECT md5(string_agg(concat_ws('|', ln(price), log(price), log(3.5, price), exp(price / 1000), exp(-price / 2000), sqrt(price / 30000), power(price, 0.37),
    ln(1 + price / 1000000)), ',' ORDER BY id)) FROM mixed WHERE price > 0;
> f288b129d2b6f31a96d2ef58bd451138
SELECT big::numeric(18,0) FROM mixed WHERE big > 4700000000000000000;
! 22003 numeric field overflow

SELECT md5(string_agg(concat_ws('|', greatest(small, part), least(small, NULL, id % 9), greatest(price, 100.00), least(price, loose), greatest(big, -big),
    least(day, date '2020-06-01')), ',' ORDER BY id)) FROM mixed;
> 302a182b4f2828a8094e6ab5e39539a5

-- Strings.
SELECT CASE WHEN small < -10 THEN 'few' WHEN small < 10 THEN word WHEN small < 15 THEN NULL ELSE 'air' END, count(*) FROM mixed GROUP BY 1;
> "" | 285
> ,a, | 324
> MiXed ,, Case | 288
> NULL | 829
> air | 1037
> few | 1157
> rail, road | 289
> Ärger,öl,,€ | 291
SELECT md5(string_agg(concat_ws('|', upper(s), lower(s), reverse(s), translate(s, 'a€1ö,', 'ßb'), translate(s, word, 'xy'), string_to_array(s, ','),
    string_to_array(word, ',', ''), string_to_array(s, NULL, 'a'), string_to_array(s, ''), string_to_array(s, ',,'), (string_to_array(s, ',', 'a'))[part + 1],
    cardinality(string_to_array(word, ','))), ',' ORDER BY id)) FROM (SELECT *, word || id AS s FROM mixed) words;
> 36af176110e372f5244e3cb903114511
SELECT field, count(*), sum(place) FROM mixed, unnest(string_to_array(word, ',', 'a')) WITH ORDINALITY fields(field, place) GROUP BY 1;
> " Case" | 669 | 2007
> " road" | 656 | 1312
> "" | 2631 | 5890
> "MiXed " | 669 | 669
> NULL | 667 | 1334
> air | 603 | 603
> rail | 656 | 656
> Ärger | 628 | 628
> öl | 628 | 1256
> € | 628 | 2512
SELECT field, count(*) FROM mixed, string_to_table(word, NULL, ',') field GROUP BY 1;
> " " | 1994
> C | 669
> M | 669
> NULL | 5212
> X | 669
> a | 3251
> d | 1325
> e | 1966
> g | 628
> i | 1928
> l | 1284
> o | 656
> r | 3171
> s | 669
> Ä | 628
> ö | 628
> € | 628
SELECT sum(element), count(element), count(*) FROM unnest((SELECT array_agg(ARRAY[price, id]) FROM mixed)) element;
> 25957195.25 | 8345 | 9000

-- One array against many rows.
SELECT md5(string_agg(concat_ws('|', small = ANY(a), small <> ALL(a), small < ANY(a), small >= ALL(a), small > ANY(a), small <= ALL(a), small <> ANY(a), small = ALL(a),
    loose = ANY(a::numeric[]), word > ALL(a::text[])), ',' ORDER BY id))
FROM (SELECT *, CASE id / 40 WHEN 0 THEN '{9,-3,4,4,0,12,-11,2,8,5}' WHEN 1 THEN '{9,NULL,4,4,0,12,-11,NULL,8,5}' WHEN 2 THEN '{}' WHEN 3 THEN NULL
    WHEN 4 THEN array_fill(NULL::int, ARRAY[12]) WHEN 5 THEN array_fill(4, ARRAY[3, 4]) ELSE array_fill(id / 40 - 9, ARRAY[9]) || id / 80 END AS a
    FROM mixed WHERE id < 700 ORDER BY id) arrays;
> daecae8b6325e7ad66b22a4dcccad7a3

SELECT md5(string_agg(concat_ws('|', width_bucket(price, -500, 8000.5, 17), width_bucket(big, 9e18, -9e18, 2000000000), width_bucket(loose, price, -1000, 5),
    div(price, 0.7), power(1.05, small), power(price / 1000 + 1, small / 2.0 + 0.00)), ',' ORDER BY id)) FROM mixed WHERE id < 900;
> f46bbabe1903deb17aeb04549f2261f8
SELECT part, sum(price / 7), sum(big * 10000000000000000000), min(loose::float8), max(loose::float8), max((small * 0)::float8), min(-price::real) FROM mixed GROUP BY part;
> 0 | 748358.59285714285714257143 | 5731519170000000000000000000 | -87.2 | 911 | 0 | -9086.08
> 1 | 741245.4385714285714270 | 5741163280000000000000000000 | -90 | 913 | 0 | -9075.23
> 2 | 771816.71857142857142852857 | 2892416940000000000000000000000000000000 | -89.9 | NaN | 0 | -9095.5
SELECT md5(string_agg(concat_ws('|', to_char(price / 1000, 'S90.9'), to_char(price, 'FM9,999.000'), to_char(-price * 0.00001, '0.99'), to_char(small, '999V99'),
    to_char(big, '9999999999999999999.9'), to_char(loose, '999'), to_char(price::float8 * 'Infinity', '999.9')), ',' ORDER BY id)) FROM mixed WHERE id < 900;
> aa34d9f4aaf70456d816b63ea4b95b54
SELECT md5(string_agg(concat_ws('|', format('%s:%2$s%s%%s %4s', word, price, small, id), array_to_string(ARRAY[price, NULL, loose], '/', word),
    to_char(day - 737500 + id * interval '61.001 s', 'YYYY-MM-DD HH24:MI:SS.US FMDDD CC Y J'), to_char(small * interval '-1 mon 3 days 1:07:09.02', 'YYYY MM DD DDD HH24 MI MS'),
    regexp_replace(word || id, '[aeiouÄ€]+|1*', '_', 'g'), substring(word || id FROM '([a-zö]+),+(.*[12])$'), regexp_split_to_array(word || id, '\s*,\s*')),
    ',' ORDER BY id)) FROM mixed WHERE id < 900;
> d87725396cd698ee2b8ff3e467f471d6
