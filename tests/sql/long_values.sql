-- Values that are long enough to be guarded, or to take another path through a function.
CREATE TABLE long (n int, s text, j jsonb, a int[]);
INSERT INTO long SELECT n, repeat('aé', 150000 * n) || n, ('[' || repeat('{"b": 1, "a": [2]},', 5000 * n) || n || ']')::jsonb, array_fill(n, ARRAY[20000]) FROM generate_series(1, 2) n UNION ALL SELECT 3, NULL, NULL, NULL;
SELECT n, md5(upper(s)), length(s || s), md5(translate(s, repeat('ü', 70) || 'éaé', 'xy')), btrim(s, repeat('ü', 70) || 'aé'), length(rtrim(s, repeat('12', 70))) FROM long;
> 1 | 080627e3207b4b6bbe6e73d560a8945a | 600002 | c4ca4238a0b923820dcc509a6f75849b | 1 | 300000
> 2 | fe1e98b17f3422a69cfc43ee9fcae156 | 1200002 | c81e728d9d4c2f636f067f89cc14862c | 2 | 600000
> 3 | NULL | NULL | NULL | NULL | NULL
SELECT n, s LIKE '%' || repeat('aé', 30) || '2%', s ILIKE '%' || repeat('Aé', 30) || '_%', md5(regexp_replace(s, 'é(\d)', '\1\&')), cardinality(string_to_array(s, 'é')) FROM long;
> 1 | f | t | c8599f3e6ce46a7e7028ed8cc8563446 | 150001
> 2 | t | t | 9ab28fc5ab830982d88e8640af9e9261 | 300001
> 3 | NULL | NULL | NULL | NULL
SELECT n, j @> '[2]', md5(jsonb_pretty(j)), md5((j - 0)::text), md5(jsonb_strip_nulls(j)::text), j = (SELECT j FROM long WHERE n = 2), j < '[1]' FROM long;
> 1 | f | 3ad860e4b9eb9ff93f7b27d334b0753b | a62f4f9bcc7c8c95726ef66e2955461d | ed5fd4d5a0537f5c44401b980070019b | f | f
> 2 | t | aca28789d866a40d5bd7379eb0bf5812 | c4f3dcfd871288d905aa49f0f7c84f88 | dc7dc8a6c52860bb80601c8b9db6bb30 | t | f
> 3 | NULL | NULL | NULL | NULL | NULL | NULL
SELECT n, count(*), count(DISTINCT e) FROM long, jsonb_array_elements(j) e GROUP BY n;
> 1 | 5001 | 2
> 2 | 10001 | 2
SELECT n, 2 = ANY (a), a && ARRAY[1], a IS NOT DISTINCT FROM array_fill(2, ARRAY[20000]), md5(array_replace(a, 1, 7)::text) FROM long;
> 1 | f | t | f | 43276cb920d9421269bbc1ca456cd89a
> 2 | t | f | t | 0cb36ed90e5ca80af5dd93570ac62250
> 3 | NULL | NULL | f | NULL
SELECT array_dims(array_agg(a)), md5(array_agg(a ORDER BY n)::text) FROM long WHERE n < 3;
> [1:2][1:20000] | ec16f67973b11ccdd8d9e47fb28536e6
SELECT array_agg(a) FROM (VALUES ('[0:1]={1,2}'::int[]), ('{1,2}')) v(a);
! 2202E cannot accumulate arrays of different dimensionality
SELECT j FROM (VALUES ('[[1, "]"], {"a": 2}]'::jsonb), ('[[1, "]"], {"a": 1.5}]'), ('[[1, 2, 3], null]'), ('[[], true]'), ('{"a": {}, "b": ","}'), ('[]'), ('3'), ('null')) v(j) ORDER BY j;
> []
> null
> 3
> [[], true]
> [[1, "]"], {"a": 1.5}]
> [[1, "]"], {"a": 2}]
> [[1, 2, 3], null]
> {"a": {}, "b": ","}
SELECT max(length(s)), sum(n) FROM (SELECT repeat('x', 300000) AS s, n FROM generate_series(1, 40) n ORDER BY -n OFFSET 1) wide;
> 300000 | 780
SELECT '"lo""ng"'::regclass;
! 42P01 relation "lo"ng" does not exist
SELECT '"long"'::regclass, lpad('x', 6, 'éa'), rpad('x', 6, 'éa'), repeat('', 5), repeat('ab', -1), md5(repeat('abc', 100001));
> long | éaéaéx | xéaéaé | "" | "" | 4cdff22c8d414cc6ddb02917851c6dc2
