-- Joins that search their right rows: by inequalities, for each row's first matches, and by the branches of an OR.
-- Keys are hot, so that their rows are sorted. Times repeat, and some are null.
CREATE TABLE rates (id int, currency int, at int, rate numeric(6, 2), label text) /*shoal WITH (rows_per_block = 50) */;
INSERT INTO rates SELECT i, nullif(i % 2, i % 29 + 1), nullif(i / 2 * 3, 30), i * 0.25, CASE WHEN i % 9 = 0 THEN 'none' ELSE i::text END FROM generate_series(1, 130) i;
CREATE TABLE events (id int, currency int, at int);
INSERT INTO events SELECT i, nullif(i % 3, 2), nullif(i * 11 - 20, 35) FROM generate_series(1, 22) i;

-- The latest row at or before a time, in the ways that it is written.
SELECT count(*), count(r.id), sum(e.id * r.id) FROM events e LEFT JOIN LATERAL (SELECT id FROM rates WHERE at <= e.at ORDER BY at DESC, id LIMIT 1) r ON true;
> 22 | 20 | 23550
SELECT count(*), sum(e.id * r.id) FROM events e, LATERAL (SELECT id FROM rates WHERE currency = e.currency AND at > e.at ORDER BY at, id DESC LIMIT 2 OFFSET 1) r;
> 24 | 18874
SELECT count(*), sum(e.id * r.id) FROM events e, LATERAL (SELECT id FROM rates WHERE at < e.at ORDER BY at DESC FETCH FIRST ROW WITH TIES) r;
> 36 | 38814
SELECT sum(id * (SELECT rate * e.id FROM rates WHERE at <= e.at AND id % 5 = 0 ORDER BY at DESC LIMIT 1)) FROM events e;
> 99883.75
SELECT sum(id * (SELECT id FROM rates WHERE id <= e.at ORDER BY at DESC, id LIMIT 1)) FROM events e;
> 4880
SELECT sum(id * (SELECT id FROM rates WHERE (at, id) < (e.at, e.id) ORDER BY at DESC, id DESC LIMIT 1)) FROM events e;
> 23594
SELECT count(*), sum(e.id * r.id) FROM events e JOIN rates r ON r.at = (SELECT max(at) FROM rates WHERE at <= e.at);
> 36 | 39090
SELECT count(*), sum(e.id * r.id) FROM rates r, events e WHERE r.currency = e.currency AND r.id = (SELECT id FROM rates WHERE currency = e.currency AND at <= e.at ORDER BY at DESC, id LIMIT 1);
> 14 | 16815
SELECT sum(id * (SELECT min(at) FROM rates WHERE currency = e.currency AND at >= e.at)) FROM events e;
> 16956
SELECT count(*), sum(event * rate) FROM (SELECT DISTINCT ON (e.id) e.id AS event, rate FROM events e LEFT JOIN rates r ON r.at <= e.at ORDER BY e.id, r.at DESC, r.id) s;
> 22 | 5887.50
SELECT count(*), sum(event * rate) FROM (SELECT e.id AS event, rate, rank() OVER (PARTITION BY e.id ORDER BY r.at) AS place FROM rates r RIGHT JOIN events e ON r.at > e.at) s WHERE place < 4;
> 74 | 15385.25
-- @shoal
EXPLAIN SELECT (SELECT rate FROM rates WHERE at <= e.at ORDER BY at DESC LIMIT 1) FROM events e;
~ top matches: 1 by

-- The leading rows of partitions, from more than a batch.
SELECT count(*), sum(i) FROM (SELECT i, rank() OVER (PARTITION BY nullif(i % 3, 0) ORDER BY nullif(i % 700, 5) DESC) AS place FROM generate_series(1, 5000) i) s WHERE place <= 4;
> 15 | 39233
SELECT count(*), sum(i) FROM (SELECT i, row_number() OVER (PARTITION BY i % 50 / 49 ORDER BY i * 37 % 1000, i) AS place FROM generate_series(1, 5000) i) s WHERE place <= 70;
> 140 | 373760

-- Only the row that is chosen can fail, as in PostgreSQL when it has an index.
-- @shoal
SELECT sum((SELECT label::int FROM rates WHERE id <= e.id * 9 + 1 ORDER BY id DESC LIMIT 1)) FROM events e;
> 1999
SELECT sum((SELECT label::int FROM rates WHERE id <= e.id ORDER BY id DESC LIMIT 1)) FROM events e;
! 22P02 invalid input syntax for type integer: "none"
SELECT count(*) FROM events e JOIN rates r ON r.currency = e.currency AND CASE WHEN label <> 'none' THEN label::int END < e.at;
> 577

-- A value in a table of ranges, of which one has no end and one covers many.
CREATE TABLE zones AS SELECT i AS id, i * 8 AS low, CASE i WHEN 2 THEN 150 WHEN 20 THEN NULL ELSE i * 8 + i % 3 * 4 END AS high FROM generate_series(0, 24) i;
SELECT count(*), sum(e.id * z.id) FROM events e LEFT JOIN zones z ON e.at BETWEEN low AND high;
> 28 | 1788
SELECT count(*), sum(e.id * z.id) FROM events e FULL JOIN zones z ON e.id % 1 = z.id % 1 AND e.at >= low AND (e.at < high OR high IS NULL);
> 45 | 3812
SELECT count(*), sum(e.id * z.id) FROM events e JOIN zones z ON e.at < high OR high IS NULL;
> 255 | 33191
SELECT sum(id * (SELECT id FROM zones WHERE e.at BETWEEN low AND high ORDER BY low DESC LIMIT 1)) FROM events e;
> 1694
SELECT (SELECT id FROM zones WHERE e.at BETWEEN low AND high) FROM events e;
! 21000 more than one row returned by a subquery used as an expression
SELECT count(*), sum(e.id * z.id) FROM events e JOIN zones z ON int4range(low, high) @> e.at;
> 24 | 3812
SELECT count(*), sum(a.id * b.id) FROM zones a JOIN zones b ON int4range(a.low, a.high) @> int4range(b.low, b.high);
> 253 | 36574
SELECT count(*), sum(e.id * z.id) FROM events e JOIN zones z ON int4range(e.at, e.at + 9) && int4multirange(int4range(low, high));
> 51 | 6550
SELECT count(*), sum(e.id * z.id) FROM events e JOIN zones z ON '10.0.0.0/30'::inet + e.at <<= set_masklen('10.0.0.0'::inet + low, 25 + z.id % 6);
> 94 | 14655

-- EXISTS with an inequality, whichever side is built.
SELECT id FROM rates a WHERE currency IS NOT NULL AND NOT EXISTS (SELECT FROM rates b WHERE b.currency = a.currency AND b.at > a.at);
> 129
> 130
> 20
> 21
SELECT count(*), sum(id) FROM rates a WHERE EXISTS (SELECT FROM rates b, generate_series(1, 9) WHERE b.currency = a.currency AND b.at < a.at - 100);
> 61 | 6082
SELECT count(*), sum(id) FROM rates a WHERE NOT EXISTS (SELECT FROM rates b WHERE b.currency = a.currency AND b.currency * b.at <> a.currency);
> 67 | 4406
SELECT at > ALL (SELECT at FROM rates), count(*) FROM events GROUP BY 1;
> NULL | 4
> f | 18

-- An OR of equalities gives a pair once, however many branches it satisfies.
SELECT count(*), sum(e.id * r.id) FROM events e JOIN rates r ON e.at = r.at OR e.currency = r.currency;
> 965 | 744442
SELECT count(*), count(r.id), sum(e.id * r.id) FROM events e LEFT JOIN rates r ON e.at IN (r.at, r.id) AND r.id > e.id;
> 32 | 22 | 19196
SELECT count(*), count(e.id), sum(e.id * r.id) FROM events e RIGHT JOIN rates r ON e.id = r.id AND e.currency = 1 OR e.at IS NOT DISTINCT FROM r.at;
> 131 | 22 | 13818
SELECT count(*), sum(e.id * r.id) FROM events e JOIN rates r ON e.currency = r.currency AND (e.at = r.at OR e.id = r.id OR r.at IS NULL);
> 28 | 10819
SELECT count(*), sum(id) FROM events e WHERE NOT EXISTS (SELECT FROM rates r WHERE e.at = r.at OR e.at = r.id);
> 9 | 133
SELECT count(*) FROM events e JOIN rates r ON e.id = r.id OR CASE WHEN label <> 'none' THEN label::int END = e.at;
> 31
