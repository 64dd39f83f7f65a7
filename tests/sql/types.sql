-- Each type's extremes survive storage, comparison, pruning and the network.
CREATE TABLE number (i2 smallint, i4 int, i8 bigint, f4 real, f8 float8, fixed numeric(20,3), free numeric);
INSERT INTO number VALUES (-32768, -2147483648, -9223372036854775808, '-Infinity', '-Infinity', -99999999999999999.999, -1e40),
  (-1, -1, -1, -0.1, -0.1, -0.001, -0.10), (0, 0, 0, 0, 1e-320, 0, 0), (1, 1, 1, 1.5, 1e15, 1, 1.000),
  (32767, 2147483647, 9223372036854775807, 3.4e38, 'Infinity', 99999999999999999.999, 1e-30),
  (2, 2, 2, 'NaN', 'NaN', 'NaN', 'NaN'), (NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT * FROM number ORDER BY i8;
> -32768 | -2147483648 | -9223372036854775808 | -Infinity | -Infinity | -99999999999999999.999 | -10000000000000000000000000000000000000000
> -1 | -1 | -1 | -0.1 | -0.1 | -0.001 | -0.10
> 0 | 0 | 0 | 0 | 1e-320 | 0.000 | 0
> 1 | 1 | 1 | 1.5 | 1e+15 | 1.000 | 1.000
> 2 | 2 | 2 | NaN | NaN | NaN | NaN
> 32767 | 2147483647 | 9223372036854775807 | 3.4e+38 | Infinity | 99999999999999999.999 | 0.000000000000000000000000000001
> NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT min(i8), max(i8), min(f4), max(f8), min(fixed), max(fixed), min(free), max(free) FROM number;
> -9223372036854775808 | 9223372036854775807 | -Infinity | NaN | -99999999999999999.999 | NaN | -10000000000000000000000000000000000000000 | NaN
SELECT i2 FROM number WHERE f8 > 1e300;
> 2
> 32767
SELECT i2 FROM number WHERE free > 0 ORDER BY free;
> 32767
> 1
> 2
SELECT i2 FROM number WHERE i2 < 100000 AND i4 > 0.5 AND fixed <> 1.0004;
> 1
> 2
> 32767
SELECT i2 FROM number WHERE f4 = -0.1;
SELECT i2 + i2 FROM number;
! 22003 smallint out of range
SELECT -i4 FROM number;
! 22003 integer out of range
SELECT i8 / -1 FROM number;
! 22003 bigint out of range
SELECT f4 * f4 FROM number;
! 22003 value out of range: overflow
SELECT fixed * fixed, fixed + free FROM number WHERE i2 IN (-1, 32767);
> 0.000001 | -0.101
> 9999999999999999999800000000000000.000001 | 99999999999999999.999000000000000000000000000001
SELECT 7 / 2, -7 / 2, -7 % 3, 7 / 2.0, 1 / 3.0, 100000 / 3.0, 2 ^ 10, 7::float8 / 2;
> 3 | -3 | -1 | 3.5000000000000000 | 0.33333333333333333333 | 33333.333333333333 | 1024 | 3.5
SELECT 2.5::int, 3.5::float8::int, 2.5::float8::int, round(-2.5), round(1234.567, -2), trunc(1.999, 2), ceil(-0.5), abs(-1.50);
> 3 | 4 | 2 | -3 | 1200 | 1.99 | 0 | 1.50
SELECT ' 12 '::int, '1_000'::int, '0x1F'::int, 'yes'::bool, 1::bool, 1.005::numeric(4,2), '1e2'::numeric;
> 12 | 1000 | 31 | t | t | 1.01 | 100
SELECT '32768'::smallint;
! 22003 value "32768" is out of range for type smallint
SELECT '1.5'::int;
! 22P02 invalid input syntax for type integer: "1.5"

CREATE TABLE word (t text, v varchar(3), c char(3));
INSERT INTO word VALUES ('', '', ''), ('a ', 'a ', 'a '), ('a', 'a', 'a'), ('Z', 'abc   ', 'äöü'), ('日本語', '日本語', '日本'), (NULL, NULL, NULL);
SELECT *, length(t), length(c), octet_length(c), c || '|' FROM word ORDER BY t;
> "" | "" | "   " | 0 | 0 | 3 | "|"
> Z | abc | äöü | 1 | 3 | 6 | "äöü|"
> a | a | "a  " | 1 | 1 | 3 | "a|"
> "a " | "a " | "a  " | 2 | 1 | 3 | "a|"
> 日本語 | 日本語 | "日本 " | 3 | 2 | 7 | "日本|"
> NULL | NULL | NULL | NULL | NULL | NULL | NULL
SELECT count(DISTINCT t), count(DISTINCT v), count(DISTINCT c) FROM word;
> 5 | 5 | 4
SELECT t FROM word WHERE c = 'a     ';
> "a "
> a
SELECT t FROM word WHERE t LIKE '_本%' OR t ILIKE 'z' OR c LIKE 'a';
> Z
> 日本語
SELECT substring('héllo' FROM 2 FOR 3), position('l' IN 'héllo'), upper('é'), trim(both 'x' FROM 'xax'), 'abcd'::varchar(2), concat('a', NULL, 1), 'a' || NULL, 'a%' LIKE 'a\%', 'abc' ~ '^a.c$';
> éll | 3 | É | a | ab | a1 | NULL | t | t

CREATE TABLE moment (d date, ts timestamp, tz timestamptz, span interval);
INSERT INTO moment VALUES ('-infinity', '-infinity', '-infinity', '-1 year -2 days'), ('0044-03-15 BC', '0001-01-01', '1969-12-31 23:59:59.999999+00', '0'),
  ('2024-01-31', '2024-02-29 12:30:00.5', '2024-03-31 00:30+00', '1 mon 1 day 01:00:00.25'), ('9999-12-31', '9999-12-31 23:59:59.999999', '2024-10-27 01:30+00', '800 hours'),
  ('infinity', 'infinity', 'infinity', '-1 day +02:00'), (NULL, NULL, NULL, NULL);
SELECT * FROM moment ORDER BY span;
> -infinity | -infinity | -infinity | -1 years -2 days
> infinity | infinity | infinity | -1 days +02:00:00
> 0044-03-15 BC | 0001-01-01 00:00:00 | 1969-12-31 23:59:59.999999+00 | 00:00:00
> 2024-01-31 | 2024-02-29 12:30:00.5 | 2024-03-31 00:30:00+00 | 1 mon 1 day 01:00:00.25
> 9999-12-31 | 9999-12-31 23:59:59.999999 | 2024-10-27 01:30:00+00 | 800:00:00
> NULL | NULL | NULL | NULL
SELECT d + 30, d + interval '1 month', d - date '2023-01-31', ts - interval '1 year', ts - d, span * 1.5, date_trunc('week', ts), extract(second FROM ts), extract(year FROM d) FROM moment WHERE d = '2024-01-31';
> 2024-03-01 | 2024-02-29 00:00:00 | 365 | 2023-02-28 12:30:00.5 | 29 days 12:30:00.5 | 1 mon 16 days 13:30:00.375 | 2024-02-26 00:00:00 | 0.500000 | 2024
SELECT d FROM moment WHERE d < timestamp '2024-01-31 00:00:01' AND ts >= date '0001-01-01';
> 0044-03-15 BC
> 2024-01-31
SET TimeZone = 'Europe/Paris';
SELECT tz, tz + interval '1 day', tz + interval '24 hours', tz::date, tz AT TIME ZONE 'Asia/Tokyo' FROM moment WHERE isfinite(tz);
> 1970-01-01 00:59:59.999999+01 | 1970-01-02 00:59:59.999999+01 | 1970-01-02 00:59:59.999999+01 | 1970-01-01 | 1970-01-01 08:59:59.999999
> 2024-03-31 01:30:00+01 | 2024-04-01 01:30:00+02 | 2024-04-01 02:30:00+02 | 2024-03-31 | 2024-03-31 09:30:00
> 2024-10-27 02:30:00+01 | 2024-10-28 02:30:00+01 | 2024-10-28 02:30:00+01 | 2024-10-27 | 2024-10-27 10:30:00
SELECT count(*) FROM moment WHERE tz::date = '1970-01-01';
> 1
SELECT date '2023-02-29';
! 22008 date/time field value out of range: "2023-02-29"
SELECT timestamp 'noonish';
! 22007 invalid input syntax for type timestamp: "noonish"
