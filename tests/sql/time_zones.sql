SELECT z, timestamptz '2026-12-01 12:00+00' AT TIME ZONE z FROM unnest(ARRAY['Africa/Casablanca', 'America/Edmonton', 'America/Vancouver']) z;
> Africa/Casablanca | 2026-12-01 12:00:00
> America/Edmonton | 2026-12-01 06:00:00
> America/Vancouver | 2026-12-01 05:00:00
SELECT * FROM pg_timezone_names WHERE name IN ('Asia/Kolkata', 'Etc/GMT+5', 'UTC');
> Asia/Kolkata | IST | 05:30:00 | f
> Etc/GMT+5 | -05 | -05:00:00 | f
> UTC | UTC | 00:00:00 | f
SELECT * FROM pg_timezone_abbrevs WHERE abbrev IN ('CEST', 'EST', 'LHDT', 'MSK', 'NPT', 'Z');
> CEST | 02:00:00 | t
> EST | -05:00:00 | f
> LHDT | 11:00:00 | t
> MSK | 03:00:00 | f
> NPT | 05:45:00 | f
> Z | 00:00:00 | f
SELECT count(*) FROM pg_timezone_abbrevs JOIN pg_timezone_abbrevs() f USING (abbrev, utc_offset, is_dst);
> 195
-- What is listed is what is accepted.
SELECT count(*) FROM pg_timezone_abbrevs WHERE (now() AT TIME ZONE abbrev) - (now() AT TIME ZONE 'UTC') <> utc_offset;
> 0
SELECT count(now() AT TIME ZONE name) > 590 FROM pg_timezone_names WHERE name ~ '^[A-Z]';
> t
-- In a POSIX rule, what follows the offset names the daylight zone, whose own offset has the same limit.
SELECT '1999-01-08 UTC04:05:06.789'::date;
! 22023 time zone "utc04:05:06.789" not recognized
SELECT timezone('AAA4BBB168', timestamp '1999-07-08');
! 22023 time zone "AAA4BBB168" not recognized
SELECT timezone('AAA4BBB167', timestamp '1999-01-08') AT TIME ZONE 'UTC', timezone('AAA4:5:6:7', timestamp '1999-07-08') AT TIME ZONE 'UTC';
> 1999-01-08 04:00:00 | 1999-07-08 07:00:00
SELECT timezone('AAA4:70', timestamp '1999-01-08');
! 22023 time zone "AAA4:70" not recognized
