-- Enough rows, of few enough values, that a function runs once for each value in their range.
CREATE VIEW sales AS
SELECT CASE WHEN i % 97 <> 0 THEN date '2024-01-01' + i * 7 % 400 + i / 30000 * 100 END AS day, (i % 50 * 2 - 49)::int2 AS odd,
    (i % 300 / 100.0)::numeric(5, 2) AS rate, i::int8 / 10 AS serial, i
FROM generate_series(1, 40000) i OFFSET 0;
SELECT to_char(day, 'YYYY "Q"Q'), count(*), max(day + interval '1 month'), sum(extract(dow FROM day)) FROM sales GROUP BY 1;
> 2024 Q1 | 6755 | 2024-04-30 00:00:00 | 20261
> 2024 Q2 | 8785 | 2024-07-30 00:00:00 | 26429
> 2024 Q3 | 9103 | 2024-10-30 00:00:00 | 27109
> 2024 Q4 | 9105 | 2025-01-31 00:00:00 | 27214
> 2025 Q1 | 4752 | 2025-04-30 00:00:00 | 14361
> 2025 Q2 | 1088 | 2025-06-14 00:00:00 | 3244
> NULL | 412 | NULL | NULL
SELECT coalesce(day::text, 'never'), count(*) FROM sales GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3;
> never | 412
> 2024-04-14 | 100
> 2024-04-17 | 100
-- Zero lies within the range, and no row has it.
SELECT sum(1000 / odd * i), count(nullif(abs(odd), 7)) FROM sales;
> 19008800 | 38400
SELECT sum(1000 / (odd + 1)) FROM sales;
! 22012 division by zero
SELECT sum(round(rate / 7, 3)), max(rate::text), count(*) FILTER (WHERE sqrt(rate) > 1.5) FROM sales;
> 8528.657 | 2.99 | 9842
SELECT sum(serial % 7), sum(CASE WHEN i % 3 = 0 THEN length(serial::text) END) FROM sales;
> 119943 | 49633
SELECT sum(round(i / 7.0, 2)), sum(floor(-i / 1000.0)), sum(trunc(i / 3.0, 18)), sum(round(i / 3.0, -2)) FROM sales;
> 114288571.43 | -820000 | 266673333.333333333332999999 | 266678300
SELECT odd, percentile_cont(ARRAY[0, 0.37, NULL, 1]) WITHIN GROUP (ORDER BY i DESC) FILTER (WHERE i % 3 > 0),
    mode() WITHIN GROUP (ORDER BY day), length(string_agg(DISTINCT rate::text, '' ORDER BY rate::text))
FROM sales WHERE odd > 44 GROUP BY 1;
> 45 | {39997,25226,NULL,47} | 2024-11-25 | 24
> 47 | {39998,25214,NULL,98} | 2024-12-02 | 24
> 49 | {39949,25207,NULL,49} | 2025-01-28 | 24
