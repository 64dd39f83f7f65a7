-- Functions at the edges of their arguments.

-- A date compares with a timestamp even if it is beyond them all.
CREATE TABLE far (id int, d date, t timestamp);
INSERT INTO far VALUES (1, '5874897-12-31', '2024-01-01'), (2, '300000-01-01', 'infinity'), (3, '2024-01-01', '2024-01-01'), (4, 'infinity', '200000-01-01'), (5, '4714-11-24 BC', '4714-11-24 BC');
SELECT id, d < t, d = t, t >= d, d IS DISTINCT FROM t, t > ANY (ARRAY[d]) FROM far;
> 1 | f | f | f | t | f
> 2 | t | f | t | t | t
> 3 | f | t | t | f | f
> 4 | f | f | f | t | f
> 5 | f | t | t | f | f
SELECT id FROM far WHERE d > timestamp '2024-01-01 12:00';
> 1
> 2
> 4
SELECT id FROM far WHERE t < date '300000-01-01';
> 1
> 3
> 4
> 5
SELECT id FROM far WHERE d IN (timestamp '2024-01-01', timestamp 'infinity');
> 3
> 4
SELECT a.id, b.id FROM far a JOIN far b ON a.d = b.t;
> 3 | 1
> 3 | 3
> 4 | 2
> 5 | 5
SET TimeZone = 'Asia/Tokyo';
SELECT id, d > timestamptz '2024-01-01 00:00Z', d > timestamptz '-infinity', t < timestamptz 'epoch' FROM far;
> 1 | t | t | f
> 2 | t | t | f
> 3 | f | t | f
> 4 | t | t | f
> 5 | f | t | t
RESET TimeZone;
SELECT d::timestamp FROM far WHERE id = 1;
! 22008 date out of range for timestamp

-- An infinity needs no zone, and a time of day no months or days.
SELECT timezone(interval '1 day', timestamp 'infinity'), timezone('Mars/Olympus', timestamptz '-infinity'), date_trunc('year', timestamptz 'infinity', '');
> infinity | -infinity | infinity
SELECT time '01:02' - interval '-2147483648 days', timetz '01:02-05' - interval '-2147483648 months 2 hours';
> 01:02:00 | 23:02:00-05
SELECT time '01:02' - interval 'infinity';
! 22008 cannot subtract infinite interval from time
-- @shoal
SELECT timetz '12:00Z' AT TIME ZONE interval '20 hours';
! 0A000 a time that is 16 hours or more from UTC is not supported

-- Arrays are as large as memory allows.
SELECT cardinality(array_fill(0, ARRAY[5000000]));
> 5000000
SELECT array_fill(0, ARRAY[20000, 20000]);
! 54000 array size exceeds the maximum allowed (134217727)
SELECT array_fill(repeat('x', 1000), ARRAY[2000000]);
! 54000 array size exceeds the maximum allowed (1073741823)
SELECT array_fill(1, '{{1},{NULL}}');
! 2202E wrong number of array subscripts
SELECT array_position('{}'::int[], 1, NULL), array_position('{1}'::int[], NULL, NULL);
> NULL | NULL
SELECT array_position('{1}'::int[], 2, NULL);
! 22004 initial position must not be null

-- There are no arrays of arrays, and json has no order.
SELECT percentile_disc('{0.25,0.5}'::float8[]) WITHIN GROUP (ORDER BY ARRAY[t]) FROM far;
! 42704 could not find array type for data type timestamp without time zone[]
SELECT array_append('{}', ARRAY[1]);
! 42704 could not find array type for data type integer[]
SELECT array_agg(ARRAY[id] ORDER BY id), '{1}' || ARRAY[2] FROM far;
> {{1},{2},{3},{4},{5}} | {1,2}
SELECT ARRAY[1.0] IN (ARRAY[1], ARRAY[2]);
! 42883 operator does not exist: numeric[] = integer[]
SELECT max('1'::json);
! 42883 function max(json) does not exist
SELECT array_remove(ARRAY['1'::json], '1');
! 42883 could not identify an equality operator for type json
SELECT ARRAY['1'::json] @> ARRAY['1'::json];
! 42883 could not identify an equality operator for type json
SELECT width_bucket('1'::json, ARRAY['1'::json]);
! 42883 could not identify a comparison function for type json
SELECT enum_first(id) FROM far WHERE false;
! 42883 function enum_first(integer) does not exist
SELECT max('b'::"char"), pg_typeof(min('b'::"char"));
> b | text
SELECT 'a' || 'b'::"char";
! 42725 operator is not unique: unknown || "char"

-- What Shoal adds.
-- @shoal
SELECT min(id > 1), max('\x01'::bytea), max('[1]'::jsonb), jsonb_delete('{"a": 1, "b": 2}', ARRAY['a']) FROM far;
> f | \x01 | [1] | {"b": 2}

-- Sums that come within 2^64 of overflowing 128 bits.
CREATE TABLE vast (id int, n bigint);
INSERT INTO vast VALUES (1, -9223372036854775808), (2, 9223372036854775807), (3, 2147483648), (4, 9223372036854775807), (5, 3037000500), (6, -2147483649), (7, 4294967296);
SELECT id, var_samp(n) OVER (ORDER BY id), sum(n::numeric * n) OVER (ORDER BY id) FROM vast;
> 1 | NULL | 85070591730234615865843651857942052864
> 2 | 170141183460469231713240559642174554113 | 170141183460469231713240559642174554113
> 3 | 85070591730234615858157508494612234240 | 170141183460469231717852245660601942017
> 4 | 77981375749413891097525216271850449579 | 255211775190703847565249153444834443266
> 5 | 59549414206382388489208673696459269211 | 255211775190703847574472525481834693266
> 6 | 48206668645265523289318351075306094593 | 255211775190703847579084211504557048467
> 7 | 40509805582605747234022934166365517938 | 255211775190703847597530955578266600083
SELECT avg('-0'::float8), avg(x) FROM (VALUES ('5e-324'::float8), (0), (0)) v(x);
> 0 | 0
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY n) FROM vast WHERE id < 0;
! 22003 percentile value 1.5 is not between 0 and 1

SELECT sin(1.7976931348623157e308), cos(9223372036854775808::float8), tan(-1e22::float8), sin('-0'::float8);
> 0.004961954789184062 | 0.011800076512800236 | 1.6287782256068988 | -0
SELECT pg_size_pretty(n) FROM unnest('{0.25, -10239.9, 10240.5, -20971000, 1e30, NaN, -Infinity}'::numeric[]) n;
> -10239.9 bytes
> -20 MB
> -Infinity PB
> 0.25 bytes
> 10 kB
> 888178419700125 PB
> NaN PB
SELECT pg_size_pretty(n) FROM vast;
> -2048 MB
> -8192 PB
> 2048 MB
> 2896 MB
> 4096 MB
> 8192 PB
> 8192 PB
SELECT * FROM pg_options_to_table('{a=1,NULL}');
! 22004 null array element not allowed in this context
SELECT '32768x'::int2;
! 22P02 invalid input syntax for type smallint: "32768x"
SELECT '32770x'::int2;
! 22003 value "32770x" is out of range for type smallint
SELECT '0b1'::oid;
! 22P02 invalid input syntax for type oid: "0b1"
SELECT '2'::text::interval hour, '2'::interval hour, '0xb1'::oid;
> 00:00:00 | 02:00:00 | 177
SELECT 'dst 1999'::timetz;
! 22008 date/time field value out of range: "dst 1999"
SELECT '10:00 30:15'::time;
! 22007 invalid input syntax for type time: "10:00 30:15"
-- @shoal
SELECT '[1]' @@ '$[0] > 0';
! 0A000 text search is not supported
SELECT to_char(interval '-1 day', 'IYYY IYY IY I'), to_char(interval '-1 year -1 mon', 'IYYY IYY YYYY YY Y'), to_char(interval '-100 years', 'YY');
> -001 -01 -1 -1 | -0002 -002 -0001 -01 -1 | 000

-- JSON
SELECT jsonb_delete('{"a": 1, "b": 2, "c": 3}', 'a', NULL, 'c'), jsonb_delete('{"a": 1, "b": 2}', VARIADIC ARRAY['b']), jsonb_delete('{"a": 1}', NULL::text);
> {"b": 2} | {"a": 1} | NULL
SELECT '{"a": 1}'::jsonb - '{{a},{b}}'::text[];
! 2202E wrong number of array subscripts
SELECT row_to_json(ROW('a,"b\', ' [ 1 , 2 ] '::json, ARRAY[1, 2]), true);
> "{\"f1\":\"a,\\\"b\\\\\",\n \"f2\": [ 1 , 2 ] ,\n \"f3\":[1,2]}"
SELECT json_object_agg_unique_strict(k, v) FROM (VALUES ('a', 1), ('a', NULL)) p(k, v);
! 22030 duplicate JSON object key value: "a"
SELECT json_object_agg_unique_strict(k, v ORDER BY k), jsonb_object_agg_strict(ARRAY[k], NULL::int) FROM (VALUES ('a', NULL), ('b', 1), ('c', NULL), ('d', 2)) p(k, v);
> { "b" : 1, "d" : 2 } | {}
SELECT * FROM json_to_record('{"a": [{"b": 1}, [1, 2]], "b": ["x", ["y"]], "c": [[1], [2]]}') AS r(a jsonb[], b text[], c int[]);
> {"{\"b\": 1}","[1, 2]"} | {x,"[\"y\"]"} | {{1},{2}}
SELECT * FROM json_to_record('{"a": [[1], 2]}') AS r(a int[]);
! 22P02 expected JSON array
SELECT * FROM json_to_record('{"a": "\u00e9", "b": ["\u00e9"], "c": {"d": "\u00e9"}}') AS r(a json, b json[], c json);
> "\"é\"" | {"\"é\""} | {"d": "\u00e9"}
SELECT n[-1], n[1], n[2], n[63], n[64], n[2147483647] FROM (VALUES ('éa'::name)) v(n);
> NULL | \251 | a | "" | NULL | NULL
SELECT '0x32768z'::int2;
! 22003 value "0x32768z" is out of range for type smallint
SELECT '3_276_800z'::int2;
! 22003 value "3_276_800z" is out of range for type smallint
SELECT log(exp(100.00)), ln(22026.46579480672), ln(0.00004539992976248);
> 43.429448190325183 | 10.0000000000000002 | -10.00000000000010686
SELECT 'CEST 1999-01-08'::date;
! 22007 invalid input syntax for type date: "CEST 1999-01-08"
SELECT '04:05 CEST dst'::timetz;
! 22007 invalid input syntax for type time with time zone: "04:05 CEST dst"
SELECT 'dst 04:05 CET'::timetz, '04:05 CET dst'::timetz;
> 04:05:00+01 | 04:05:00+02
SELECT '1e1729787631662.2'::numeric;
! 22003 value overflows numeric format
SELECT '2024-01-05 00:00 e03.0002'::timestamptz AT TIME ZONE 'UTC', '2024-07-05 00:00 e03.0002'::timestamptz AT TIME ZONE 'UTC';
> 2024-01-05 03:00:00 | 2024-07-05 02:00:00
SELECT '5e999x'::float8;
! 22003 "5e999" is out of range for type double precision
SELECT jsonb_object_agg_strict(k, v ORDER BY n), json_object_agg_strict(k, v ORDER BY n), jsonb_agg_strict(v ORDER BY n)
  FROM (VALUES (1, 'a', '[null]'::jsonb), (2, 'b', 'null'), (3, 'c', NULL)) p(n, k, v);
> {"a": [null]} | { "a" : [null], "b" : null } | [[null], null]
SELECT get_bit('0101', 1);
> 1
SELECT to_date('2023 12 366', 'YYYY MM DDD');
> 2023-12-01
SELECT to_date('2023 366', 'YYYY DDD');
! 22008 date/time field value out of range: "2023 366"
