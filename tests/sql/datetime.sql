-- Dates, times, intervals and their settings.
CREATE TABLE events (id int, day date, at timestamptz, span interval);
INSERT INTO events VALUES (1, '2024-01-31', '2023-03-11 07:30+00', '1 mon 1 day 01:00'), (2, '0044-03-15 BC', '2023-11-05 05:30:00.25+00', '-1.5 days'),
  (3, 'infinity', '-infinity', '0'), (4, NULL, NULL, NULL);
SELECT id, day + 1, day + span, at - span, span * 1.5, justify_interval(span * 40) FROM events ORDER BY id;
> 1 | 2024-02-01 | 2024-03-01 01:00:00 | 2023-02-10 06:30:00+00 | 1 mon 16 days 13:30:00 | 3 years 5 mons 11 days 16:00:00
> 2 | 0044-03-16 BC | 0044-03-13 12:00:00 BC | 2023-11-06 17:30:00.25+00 | -1 days -30:00:00 | -2 mons
> 3 | infinity | infinity | -infinity | 00:00:00 | 00:00:00
> 4 | NULL | NULL | NULL | NULL | NULL
SELECT id, extract(year FROM day), extract(dow FROM day), extract(second FROM at), extract(epoch FROM span), date_part('week', at) FROM events ORDER BY id;
> 1 | 2024 | 3 | 0.000000 | 2682000.000000 | 10
> 2 | -44 | 5 | 0.250000 | -129600.000000 | 44
> 3 | Infinity | NULL | NULL | 0.000000 | NULL
> 4 | NULL | NULL | NULL | NULL | NULL
SELECT extract(century FROM day), extract(epoch FROM at), date_part('month', day) FROM events WHERE id < 3 ORDER BY id;
> 21 | 1678519800.000000 | 1
> -1 | 1699162200.250000 | 3
SELECT unit, date_trunc(unit, timestamp '2024-08-15 13:14:15.678'), date_part(unit, date '2024-08-15') FROM unnest('{second,week,quarter,century}'::text[]) unit ORDER BY 1;
> century | 2001-01-01 00:00:00 | 21
> quarter | 2024-07-01 00:00:00 | 3
> second | 2024-08-15 13:14:15 | 0
> week | 2024-08-12 00:00:00 | 33
SELECT extract(hour FROM date '2024-01-01');
! 0A000 unit "hour" not supported for type date
SELECT date_trunc('fortnight', timestamp '2024-01-01');
! 22023 unit "fortnight" not recognized for type timestamp without time zone
SELECT date_bin('15 min', timestamp '1999-12-31 23:59', '2001-01-01 00:02'), age(timestamp '2024-03-01', timestamp '2023-01-31 12:00');
> 1999-12-31 23:47:00 | 1 year 1 mon 12:00:00
SELECT make_date(-44, 3, 15), make_timestamptz(2024, 7, 1, 12, 0, 0.5, 'Asia/Tokyo'), make_interval(weeks => 2), to_timestamp(1e9);
> 0044-03-15 BC | 2024-07-01 03:00:00.5+00 | 14 days | 2001-09-09 01:46:40+00
SELECT (date '2024-01-01', interval '2 days') OVERLAPS (date '2024-01-02', date '2024-02-01'), time '23:00' + interval '2 hours', timetz '12:00+02' AT TIME ZONE 'UTC';
> t | 01:00:00 | 10:00:00+00
SELECT date '5874897-12-31' + 1;
! 22008 date out of range
SELECT interval 'infinity' - interval 'infinity';
! 22008 interval out of range
SELECT id, to_char(at, 'FMDay, FMDDth Mon YYYY HH12:MI:SS.MS am'), to_char(span, 'MM DD HH24') FROM events ORDER BY id;
> 1 | Saturday, 11th Mar 2023 07:30:00.000 am | 01 01 01
> 2 | Sunday, 5th Nov 2023 05:30:00.250 am | 00 -1 -12
> 3 | NULL | 00 00 00
> 4 | NULL | NULL
SELECT to_date('05 Dec 2000', 'DD Mon YYYY'), to_date('2006-42-4', 'IYYY-IW-ID'), to_timestamp('20240229 1:02 PM -05', 'YYYYMMDD HH:MI AM TZH');
> 2000-12-05 | 2006-10-19 | 2024-02-29 18:02:00+00
SELECT to_date('2023-02-29', 'YYYY-MM-DD');
! 22008 date/time field value out of range: "2023-02-29"
SELECT * FROM pg_timezone_names() WHERE name = 'Asia/Kolkata';
> Asia/Kolkata | IST | 05:30:00 | f
SET TimeZone = 'America/New_York';
SELECT id, at, at + interval '1 day', at + interval '24 hours', date_trunc('day', at), at::date, at AT TIME ZONE 'Asia/Kolkata' FROM events ORDER BY id;
> 1 | 2023-03-11 02:30:00-05 | 2023-03-12 03:30:00-04 | 2023-03-12 03:30:00-04 | 2023-03-11 00:00:00-05 | 2023-03-11 | 2023-03-11 13:00:00
> 2 | 2023-11-05 01:30:00.25-04 | 2023-11-06 01:30:00.25-05 | 2023-11-06 00:30:00.25-05 | 2023-11-05 00:00:00-04 | 2023-11-05 | 2023-11-05 11:00:00.25
> 3 | -infinity | -infinity | -infinity | -infinity | -infinity | -infinity
> 4 | NULL | NULL | NULL | NULL | NULL | NULL
SELECT * FROM generate_series(timestamptz '2023-03-11', '2023-03-13', '1 day');
> 2023-03-11 00:00:00-05
> 2023-03-12 00:00:00-05
> 2023-03-13 00:00:00-04
SET DateStyle = 'SQL, DMY';
SET IntervalStyle = sql_standard;
SELECT id, day, at, span, date '01/02/03' FROM events ORDER BY id;
> 1 | 31/01/2024 | 11/03/2023 02:30:00 EST | +0-1 +1 +1:00:00 | 01/02/2003
> 2 | 15/03/0044 BC | 05/11/2023 01:30:00.25 EDT | -1 12:00:00 | 01/02/2003
> 3 | infinity | -infinity | 0 | 01/02/2003
> 4 | NULL | NULL | NULL | 01/02/2003
SET DateStyle = Postgres;
SET IntervalStyle = iso_8601;
SELECT id, day, at, span FROM events ORDER BY id;
> 1 | 31-01-2024 | Sat 11 Mar 02:30:00 2023 EST | P1M1DT1H
> 2 | 15-03-0044 BC | Sun 05 Nov 01:30:00.25 2023 EDT | P-1DT-12H
> 3 | infinity | -infinity | PT0S
> 4 | NULL | NULL | NULL
SET DateStyle = German;
SET IntervalStyle = postgres_verbose;
SELECT id, day, at, span FROM events ORDER BY id;
> 1 | 31.01.2024 | 11.03.2023 02:30:00 EST | @ 1 mon 1 day 1 hour
> 2 | 15.03.0044 BC | 05.11.2023 01:30:00.25 EDT | @ 1 day 12 hours ago
> 3 | infinity | -infinity | @ 0
> 4 | NULL | NULL | NULL
-- Timestamps end thirty years before PostgreSQL's do.
-- @shoal
SELECT timestamp '294247-01-11';
! 22008
