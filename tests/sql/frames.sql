CREATE TABLE points (id int, i int8, n numeric, f float8, d date, t time, z timetz, s interval);
INSERT INTO points VALUES
  (1, -9223372036854775808, '-Infinity', '-Infinity', '-infinity', '00:00', '00:00+10', '-infinity'),
  (2, 1, 1.5, 1.5, '2024-01-31', '01:00', '01:00+00', '1 day'),
  (3, 2, 2, 2, '2024-02-29', '02:30', '02:00+01', '24 hours'),
  (4, 5, 4.25, 1.7e308, '2024-03-30', '23:00', '23:00-05', '1 month'),
  (5, 9223372036854775807, 'Infinity', 'Infinity', 'infinity', '24:00', '12:00+00', 'infinity'),
  (6, NULL, 'NaN', 'NaN', NULL, NULL, NULL, NULL),
  (7, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

-- RANGE offsets neither overflow nor wrap.
SELECT id, string_agg(id::text, '') OVER (ORDER BY i, id ROWS 1 PRECEDING),
  sum(id) OVER (ORDER BY i RANGE BETWEEN 3 PRECEDING AND 9223372036854775807 FOLLOWING),
  sum(id) OVER (ORDER BY n DESC RANGE BETWEEN 2.25 PRECEDING AND 0.5 FOLLOWING),
  sum(id) OVER (ORDER BY f NULLS FIRST RANGE BETWEEN 1 PRECEDING AND 1e308 FOLLOWING),
  sum(id) OVER (ORDER BY d RANGE BETWEEN '1 month' PRECEDING AND '1 month' FOLLOWING),
  sum(id) OVER (ORDER BY t RANGE BETWEEN '90 minutes' PRECEDING AND '2 hours' FOLLOWING),
  sum(id) OVER (ORDER BY z RANGE BETWEEN '0' PRECEDING AND '11 hours' FOLLOWING),
  sum(id) OVER (ORDER BY s RANGE BETWEEN '29 days' PRECEDING AND '1 hour' PRECEDING)
FROM points ORDER BY id;
> 1 | 1 | 1 | 1 | 1 | 1 | 3 | 1 | 1
> 2 | 12 | 14 | 5 | 5 | 5 | 6 | 7 | NULL
> 3 | 23 | 14 | 9 | 5 | 5 | 5 | 5 | NULL
> 4 | 34 | 12 | 4 | 9 | 7 | 9 | 4 | 5
> 5 | 45 | 5 | 5 | 5 | 5 | 9 | 5 | 5
> 6 | 56 | 13 | 6 | 6 | 13 | 13 | 13 | 13
> 7 | 67 | 13 | 7 | 7 | 13 | 13 | 13 | 13
SELECT id, sum(id) OVER (ORDER BY n RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' PRECEDING),
  sum(id) OVER (ORDER BY f DESC RANGE BETWEEN 'Infinity' FOLLOWING AND 'Infinity' FOLLOWING),
  sum(id) OVER (ORDER BY d RANGE BETWEEN 'infinity' PRECEDING AND 'infinity' FOLLOWING)
FROM points ORDER BY id;
> 1 | 1 | 1 | 15
> 2 | 1 | 1 | 15
> 3 | 1 | 1 | 15
> 4 | 1 | 1 | 15
> 5 | 15 | 15 | 15
> 6 | 6 | 6 | 13
> 7 | 7 | 7 | 13
SELECT sum(id) OVER (ORDER BY f RANGE 'NaN' PRECEDING) FROM points;
! 22013 invalid preceding or following size in window function
SELECT sum(id) OVER (ORDER BY t RANGE '-1 hour' PRECEDING) FROM points;
! 22013 invalid preceding or following size in window function
SELECT sum(id) OVER (ROWS -1 PRECEDING) FROM points;
! 22013 frame starting offset must not be negative
SELECT sum(id) OVER (ROWS NULL PRECEDING) FROM points;
! 22004 frame starting offset must not be null
SELECT ntile(0) OVER () FROM points;
! 22014 argument of ntile must be greater than zero
SELECT nth_value(id, 0) OVER () FROM points;
! 22016 argument of nth_value must be greater than zero

-- Partitions and frames that span many pages.
SELECT sum(a * k), sum(b * k), sum(c * k), sum(d * k), sum(e * k), sum(f * k), sum(g * k), sum(h * k), sum(i * k), sum(j * k), sum(length(l))
FROM (
  SELECT k, dense_rank() OVER peers a, ntile(7) OVER w b, lag(k, 2500, -1) OVER w c, lead(k, k % 5) OVER w d,
    sum(k * 0.5) OVER w e, count(*) OVER (PARTITION BY k / 6000) f,
    max(k * 37 % 1001) OVER (w ROWS BETWEEN 60 PRECEDING AND 3 PRECEDING) g,
    avg(k) FILTER (WHERE k % 3 = 0) OVER (peers GROUPS BETWEEN 400 PRECEDING AND 400 FOLLOWING) h,
    nth_value(k, 3000) OVER (w ROWS BETWEEN 2500 PRECEDING AND 2500 FOLLOWING EXCLUDE CURRENT ROW) i,
    sum(k) OVER (peers RANGE BETWEEN 9 PRECEDING AND 2 FOLLOWING EXCLUDE TIES) j,
    string_agg(k::text, ',') OVER (w ROWS 2 PRECEDING) l
  FROM generate_series(1, 7000) k
  WINDOW w AS (PARTITION BY k / 6000 ORDER BY k), peers AS (PARTITION BY k / 6000 ORDER BY k / 7)
) results;
> 10774764000 | 119151144 | 29584034500 | 114236828510 | 91585227271125.0 | 114477009500 | 24086781737 | 106151472651.0000000000000000 | 65235751500 | 8777622077910 | 94649
