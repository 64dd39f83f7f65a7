CREATE TABLE inline_values (id int NOT NULL, b bool, i2 smallint, i8 bigint, f4 real, f8 float8, n numeric, n2 numeric(12,2), n30 numeric(30,5),
  t text, v varchar(5), c char(3), y bytea, d date, tm time(3), tz timetz, ts timestamp, tstz timestamptz, iv interval,
  u uuid, j json, jb jsonb, a int[], ta text[], o oid);
INSERT INTO inline_values VALUES
  (1, true, -32768, 9223372036854775807, 1.5, '-0', 1.0, -9999999999.99, 1234567890123456789012345.12345,
   'é', 'five5', 'a', '\x00ff', '0044-03-15 BC', '23:59:59.999', '12:00:00+05:30', '1969-12-31 23:59:59.999999', '2026-01-31 09:00+01', '-1 year 2 days -00:00:00.000001',
   'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1,  "a": 2}', '{"b": [1.0, null], "a": "x"}', '{{1,NULL},{3,4}}', '{"a b",""}', 4294967295),
  (2, false, 7, -1, 'NaN', 'Infinity', 1.25, 0, -0.00001, '', '', 'abc', '', 'infinity', '00:00', '00:00-12', '-infinity', 'infinity', '0',
   '00000000-0000-0000-0000-000000000000', 'null', '[]', '{}', '[0:0]={z}', 0);
INSERT INTO inline_values (id, n, n2) VALUES (3, 1e50, 'NaN'), (4, NULL, NULL);
CREATE TABLE file_values WITH (rows_per_block = 2) AS SELECT * FROM inline_values ORDER BY id;
CREATE SCHEMA shop;
CREATE TABLE shop.sale (id bigint PRIMARY KEY, day date NOT NULL, kind text DEFAULT 'plain', cents int CONSTRAINT positive CHECK (cents > 0), note text)
  PARTITION BY RANGE (day) DISTRIBUTED BY HASH (id) BUCKETS 2 WITH (rows_per_block = 100, colocate_with = 'sales');
CREATE TABLE shop.early PARTITION OF shop.sale FOR VALUES FROM (MINVALUE) TO ('2026-01-02');
CREATE TABLE shop.second PARTITION OF shop.sale FOR VALUES FROM ('2026-01-02') TO ('2026-01-03');
CREATE TABLE shop.rest PARTITION OF shop.sale DEFAULT;
INSERT INTO shop.sale SELECT i, date '2026-01-01' + i % 3, 'kind ' || i % 4, 1 + i % 5, 'a note on sale number ' || i FROM generate_series(1, 600) i;
DELETE FROM shop.sale WHERE id % 10 = 0;
CREATE TABLE keyed (name text, amount numeric, region text) PARTITION BY LIST (region) DISTRIBUTED BY HASH (name, amount) BUCKETS 7 WITH (auto_partition = true);
INSERT INTO keyed VALUES ('ash', 1.50, 'north'), ('birch', 20, NULL), (NULL, -3.25, 'north'), ('cedar', NULL, 'south');
CREATE VIEW shop.takings AS SELECT day, count(*) AS sales, sum(cents) AS cents FROM shop.sale GROUP BY day;
COMMENT ON TABLE shop.sale IS 'What was sold';
-- checkpoint
UPDATE shop.sale SET cents = 100 WHERE id = 3;
ALTER TABLE shop.sale DETACH PARTITION shop.second;
ALTER TABLE shop.sale ADD COLUMN till int DEFAULT 9;
ALTER TABLE shop.sale DROP COLUMN note;
CREATE TABLE gone (n int);
DROP TABLE gone;
TRUNCATE keyed_south;
CREATE TABLE compacted (id int, body text) WITH (rows_per_block = 4, sort_by = 'id');
INSERT INTO compacted SELECT i, repeat('a', i) FROM generate_series(1, 9) i;
INSERT INTO compacted VALUES (0, 'b');
DELETE FROM compacted WHERE id = 2;
OPTIMIZE TABLE compacted;
DELETE FROM compacted WHERE id = 7;
