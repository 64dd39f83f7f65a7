-- A prepared query's dates and times mean what they did when it was prepared.
CREATE TABLE ping (id int, at timestamptz);
INSERT INTO ping VALUES (1, '2025-01-01 20:00+00');
PREPARE fixed AS SELECT extract(epoch FROM timestamptz '2025-01-02 00:00'), date '1/2/2025' - date '2025-01-01';
PREPARE early AS SELECT count(*) FROM ping WHERE at < '2025-01-02';
PREPARE put AS INSERT INTO ping VALUES (2, '2025-03-01') RETURNING extract(epoch FROM at);
PREPARE given (timestamptz) AS SELECT extract(epoch FROM $1), extract(epoch FROM '2025-01-02'::text::timestamptz);
PREPARE moment AS SELECT 'now'::timestamptz < now();
PREPARE star AS SELECT * FROM ping WHERE false;
SET TimeZone = 'Asia/Tokyo';
SET DateStyle = 'ISO, DMY';
EXECUTE fixed;
> 1735776000.000000 | 1
EXECUTE early;
> 1
EXECUTE put;
> 1740787200.000000
EXECUTE given ('2025-01-02');
> 1735743600.000000 | 1735743600.000000
EXECUTE moment;
> t

-- They are read again when one of its tables changes.
ALTER TABLE ping RENAME id TO number;
EXECUTE early;
> 0
EXECUTE fixed;
> 1735776000.000000 | 1
EXECUTE star;
! 0A000 cached plan must not change result type
