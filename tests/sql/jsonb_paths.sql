-- Paths of stored jsonb, which scans read by themselves. tests/random has the operators; these are the plans and the guards.
CREATE TABLE ev (id int, tenant text, doc jsonb) /*shoal WITH (rows_per_block = 50, distributed_by = 'id', buckets = 1) */;
INSERT INTO ev SELECT g, CASE WHEN g % 10 = 0 THEN 'b' ELSE 'a' END, jsonb_build_object(
  'n', g, 'kind', 'k' || g / 51, 'price', round(g / 4.0, g % 3), 'at', '2024-01-01 00:00', 'user', jsonb_build_object('id', g % 7),
  'mixed', CASE WHEN g % 10 = 0 THEN '"secret"' ELSE to_jsonb(g) END, 'items', ('[{"q": 1}, {"q": "' || g % 2 || '"}, {}]')::jsonb)
  FROM generate_series(1, 200) g;
SELECT doc FROM ev WHERE (doc->>'n')::int IN (6, 10);
> {"n": 10, "at": "2024-01-01 00:00", "kind": "k0", "user": {"id": 3}, "items": [{"q": 1}, {"q": "0"}, {}], "mixed": "secret", "price": 2.5}
> {"n": 6, "at": "2024-01-01 00:00", "kind": "k0", "user": {"id": 6}, "items": [{"q": 1}, {"q": "0"}, {}], "mixed": 6, "price": 2}
SELECT doc->>'kind', count(*), sum((doc->>'price')::numeric) FROM ev GROUP BY 1;
> k0 | 50 | 321.20
> k1 | 51 | 971.65
> k2 | 51 | 1622.20
> k3 | 48 | 2120.40

-- A cast fails for a row that reaches it, and for no other.
SELECT sum((doc->>'mixed')::int) FROM ev;
! 22P02 invalid input syntax for type integer: "secret"
SELECT sum((doc->'mixed')::int) FROM ev;
! 22023 cannot cast jsonb string to type integer
SELECT sum((doc->>'price')::int) FROM ev;
! 22P02 invalid input syntax for type integer: "0.3"
SELECT sum((doc->'price')::int) FROM ev;
> 5050
SELECT sum((doc->>'mixed')::int) FROM ev WHERE tenant = 'a';
> 18000
SELECT count(*) FROM ev WHERE (doc->>'mixed')::int > 100 AND doc->>'mixed' ~ '^\d+$';
> 90
SELECT sum((doc->>'mixed')::int) FROM ev JOIN (VALUES (1), (2)) v(id) USING (id);
> 3
SELECT count(*) FROM ev WHERE (doc->>'mixed')::int > 1000;
! 22P02 invalid input syntax for type integer: "secret"
SELECT count(*) FROM ev, jsonb_array_elements(doc->'user');
! 22023 cannot extract elements from an object
SELECT i->>'q', count(*), sum((i->>'q')::int) FROM ev, jsonb_array_elements(doc->'items') i GROUP BY 1;
> 0 | 100 | 0
> 1 | 300 | 300
> NULL | 200 | NULL

-- What is cached for one time zone or one transaction does not serve another.
SELECT DISTINCT extract(epoch FROM (doc->>'at')::timestamptz) FROM ev;
> 1704067200.000000
SET TimeZone = 'Asia/Tokyo';
SELECT DISTINCT extract(epoch FROM (doc->>'at')::timestamptz) FROM ev;
> 1704034800.000000
RESET TimeZone;
CREATE TABLE clock (doc jsonb) /*shoal WITH (rows_per_block = 20) */;
INSERT INTO clock SELECT '{"at": "now"}' FROM generate_series(1, 20);
SELECT count(*) FROM clock WHERE (doc->>'at')::timestamptz = now();
> 20
SELECT count(*) FROM clock WHERE (doc->>'at')::timestamptz = now();
> 20

-- Documents that are equal but print differently do not share a subquery's result.
CREATE TABLE alike (doc jsonb);
INSERT INTO alike VALUES ('{"a": 1.0}'), ('{"a": 1.00}');
SELECT (SELECT max(x::text || doc::text) FROM generate_series(1, 2) x WHERE x < length(doc::text)) FROM alike;
> 2{"a": 1.00}
> 2{"a": 1.0}

-- A column that was added later has its default's paths.
ALTER TABLE clock ADD more jsonb DEFAULT '{"a": [5]}';
SELECT sum((more->'a'->>0)::int), count(more->'b') FROM clock;
> 100 | 0

-- What is known of a path's numbers ends with the first row that is not described.
CREATE TABLE counted (id int, doc jsonb) /*shoal WITH (rows_per_block = 20, distributed_by = 'id', buckets = 1) */;
INSERT INTO counted SELECT g, jsonb_build_object('n', g * 1000) FROM generate_series(1, 40) g;
-- @shoal
EXPLAIN SELECT id FROM counted WHERE (doc->>'n')::int > 39000;
~ filter: (doc->>'n')::integer > 39000
SELECT sum((doc->>'n')::smallint) FROM counted WHERE id < 9;
> 36000
SELECT sum((doc->>'n')::int) FROM counted;
> 820000
INSERT INTO counted VALUES (41, '{"n": "x"}');
SELECT sum((doc->>'n')::int) FROM counted WHERE id::text <> '41';
> 820000
SELECT sum((doc->>'n')::int) FROM counted;
! 22P02 invalid input syntax for type integer: "x"

CREATE VIEW users AS SELECT id, doc->'user' AS who FROM ev;
-- @shoal
EXPLAIN WITH u AS MATERIALIZED (SELECT * FROM users) SELECT (a.who->>'id')::int FROM u a JOIN u b USING (id);
~ paths: (doc->'user'->>'id')::integer
-- @shoal
EXPLAIN SELECT id FROM ev WHERE doc @> '{"kind": "k1", "user": {"id": 3}}';
~ jsonb_string(doc->'kind') = 'k1'
~ jsonb_number(doc->'user'->'id') = 3
-- @shoal
EXPLAIN SELECT id FROM ev WHERE doc->>'kind' = 'k1';
~ rows=50

-- The expression of a partition key is still found.
CREATE TABLE by_kind (doc jsonb) PARTITION BY LIST ((doc->>'kind'));
CREATE TABLE k0 PARTITION OF by_kind FOR VALUES IN ('k0');
CREATE TABLE k1 PARTITION OF by_kind FOR VALUES IN ('k1', 'k2', 'k3');
INSERT INTO by_kind SELECT doc FROM ev;
SELECT count(*) FROM by_kind WHERE doc->>'kind' = 'k2';
> 51

-- A path that a scan gives does not pass an aggregate or its grouping sets.
SELECT count(doc->>'kind') FROM (SELECT DISTINCT doc FROM ev WHERE doc->>'kind' = 'k1') d;
> 51
SELECT count(doc->>'kind'), count(*) FROM (SELECT doc FROM ev WHERE doc->>'kind' = 'k1' GROUP BY ROLLUP (doc)) d;
> 51 | 52

-- A path takes its column's privilege, and a policy guards its casts.
CREATE ROLE paths_reader;
DO $$ BEGIN EXECUTE format('GRANT USAGE ON SCHEMA %I TO paths_reader', current_schema); END $$;
GRANT SELECT (id, tenant) ON ev TO paths_reader;
SET ROLE paths_reader;
SELECT count(*) FROM ev WHERE doc->>'kind' = 'k1';
! 42501 permission denied for table ev
RESET ROLE;
GRANT SELECT (doc) ON ev TO paths_reader;
ALTER TABLE ev ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON ev USING (lower(tenant) = 'a' AND doc ? 'n');
SET ROLE paths_reader;
SELECT count(*) FROM ev WHERE (doc->>'mixed')::int > 100;
> 90
SELECT count(*) FROM ev WHERE doc->>'mixed' = 'secret';
> 0
RESET ROLE;
DROP OWNED BY paths_reader;
DROP ROLE paths_reader;
