-- An error counts only on a row, or in a branch, that matters.
CREATE TABLE attr (id int, kind text, val text, parts int);
CREATE TABLE kinds (kind text, is_number boolean, least_value int);
CREATE TABLE wanted (n int);
CREATE TABLE nothing (n int, kind text);
INSERT INTO kinds VALUES ('size', true, 4), ('colour', false, NULL), ('weight', true, 1);
INSERT INTO attr SELECT i, CASE i % 2 WHEN 0 THEN 'size' ELSE 'colour' END, CASE i % 2 WHEN 0 THEN (i % 10)::text ELSE 'teal' END, (i + 1) % 2 FROM generate_series(1, 40) i;
INSERT INTO wanted VALUES (2), (4), (5);
CREATE VIEW numbers AS SELECT id, kind, val::int AS n, id / parts AS share FROM attr;
-- A view's columns are computed for the rows and branches that read them.
SELECT sum(n), sum(share) FROM numbers JOIN kinds USING (kind) WHERE is_number;
> 80 | 420
SELECT kind, count(n) FROM kinds LEFT JOIN numbers USING (kind) WHERE is_number GROUP BY 1;
> size | 20
> weight | 0
SELECT sum(n) FILTER (WHERE kind = 'size'), max(n) FILTER (WHERE kind = 'size') FROM numbers;
> 80 | 8
SELECT id, CASE kind WHEN 'size' THEN n * n END FROM numbers WHERE id < 5;
> 1 | NULL
> 2 | 4
> 3 | NULL
> 4 | 16
SELECT id, CASE WHEN is_number THEN n END FROM numbers JOIN kinds USING (kind) WHERE id < 5;
> 1 | NULL
> 2 | 2
> 3 | NULL
> 4 | 4
SELECT id, sum(n) FILTER (WHERE kind = 'size') OVER (ORDER BY id) FROM numbers WHERE id < 5;
> 1 | NULL
> 2 | 2
> 3 | 2
> 4 | 6
SELECT sum(n) FROM numbers WHERE kind IN (SELECT kind FROM kinds WHERE is_number);
> 80
SELECT sum(n) FROM numbers WHERE NOT EXISTS (SELECT FROM kinds k WHERE k.kind = numbers.kind AND NOT is_number);
> 80
SELECT count(*) FROM attr JOIN kinds USING (kind) WHERE val::int > least_value AND is_number;
> 8
SELECT sum(val::int + 0 * random()) FILTER (WHERE kind = 'size') FROM attr;
> 80
-- Conditions behind a subquery, a fence or a correlation.
SELECT count(*) FROM attr WHERE kind = (SELECT kind FROM kinds WHERE least_value = 4) AND val::int > 5;
> 8
SELECT count(*) FROM (SELECT val FROM attr JOIN kinds USING (kind) WHERE is_number OFFSET 0) s WHERE val::int > 5;
> 8
SELECT kind, (SELECT count(*) FROM attr a WHERE a.kind = k.kind AND val::int > 5) FROM kinds k WHERE is_number;
> size | 8
> weight | 0
SELECT kind, (SELECT id FROM attr a WHERE a.kind = k.kind AND val::int > 5 ORDER BY id LIMIT 1) FROM kinds k WHERE is_number;
> size | 6
> weight | NULL
SELECT kind, (SELECT sum(n) FROM numbers a WHERE a.kind = k.kind) FROM kinds k WHERE is_number;
> size | 80
> weight | NULL
SELECT kind, CASE WHEN is_number THEN (SELECT count(*) FROM attr a WHERE a.kind = k.kind AND val::int > 5) END FROM kinds k;
> colour | NULL
> size | 8
> weight | 0
SELECT kind, CASE WHEN is_number THEN EXISTS (SELECT FROM attr a WHERE a.kind = k.kind AND val::int > 5 OFFSET 0) END FROM kinds k;
> colour | NULL
> size | t
> weight | f
SELECT kind, CASE WHEN is_number AND least_value > 1 THEN (SELECT 100 / count(*) FROM attr a WHERE a.kind = k.kind) END FROM kinds k;
> colour | NULL
> size | 5
> weight | NULL
SELECT kind, 4 IN (SELECT val::int FROM attr a WHERE a.kind = k.kind) FROM kinds k WHERE is_number;
> size | t
> weight | f
SELECT 10 / (g - 5) FROM generate_series(1, 9) g LIMIT 3;
> -2
> -3
> -5
SELECT g FROM generate_series(1, 9) g WHERE 10 / (g - 5) < 0 LIMIT 2 OFFSET 1;
> 2
> 3
-- Set-returning calls on values that are of the wrong shape only in the rows that are dropped.
CREATE TABLE docs AS SELECT id, kind, CASE kind WHEN 'size' THEN '[1, 2]' ELSE '"teal"' END::jsonb AS doc, val FROM attr;
SELECT count(*), sum(e::int) FROM docs, jsonb_array_elements(doc) e WHERE kind IN (SELECT kind FROM kinds WHERE is_number AND least_value > 1);
> 40 | 60
SELECT sum((SELECT count(*) FROM jsonb_array_elements(doc))) FILTER (WHERE kind = 'size') FROM docs;
> 40
SELECT count(*) FROM docs CROSS JOIN jsonb_array_elements(doc) WITH ORDINALITY e JOIN kinds USING (kind) WHERE ordinality > 2;
! 22023 cannot extract elements from a scalar
SELECT count(*) FROM docs CROSS JOIN generate_series(1, val::int) g JOIN kinds USING (kind);
! 22P02 invalid input syntax for type integer: "teal"
-- @shoal
SELECT count(*), sum(ordinality) FROM docs CROSS JOIN jsonb_array_elements(doc) WITH ORDINALITY e JOIN kinds USING (kind) WHERE is_number;
> 40 | 60
-- @shoal
SELECT count(*) FROM docs CROSS JOIN generate_series(1, val::int) g JOIN kinds USING (kind) WHERE is_number;
> 80
-- A subquery that reads no outer row fails only if its value is read.
SELECT CASE WHEN (SELECT count(*) FROM nothing) = 0 THEN 0 ELSE (SELECT 100 / count(*) FROM nothing) END;
> 0
SELECT CASE WHEN random() < 2 THEN 0 ELSE (SELECT sum(val::int) FROM attr) END;
> 0
SELECT n, CASE WHEN n > 9 THEN (SELECT max(val::int) FROM attr) END FROM wanted;
> 2 | NULL
> 4 | NULL
> 5 | NULL
SELECT n, CASE WHEN n > 9 THEN (SELECT id FROM attr ORDER BY val::int LIMIT 1) END FROM wanted;
> 2 | NULL
> 4 | NULL
> 5 | NULL
SELECT n, CASE WHEN n > 9 THEN n IN (SELECT val::int FROM attr) END FROM wanted;
> 2 | NULL
> 4 | NULL
> 5 | NULL
SELECT n, n < 9 OR EXISTS (SELECT FROM attr WHERE val::int > 99) FROM wanted;
> 2 | t
> 4 | t
> 5 | t
SELECT n, coalesce(ARRAY[n], ARRAY(SELECT val::int FROM attr)) FROM wanted;
> 2 | {2}
> 4 | {4}
> 5 | {5}
WITH c AS MATERIALIZED (SELECT val::int AS v FROM attr) SELECT n, CASE WHEN n > 9 THEN (SELECT max(v) FROM c) END FROM wanted;
> 2 | NULL
> 4 | NULL
> 5 | NULL
SELECT n, CASE WHEN n > 9 THEN (SELECT count(*) FROM attr LIMIT -1) END FROM wanted;
> 2 | NULL
> 4 | NULL
> 5 | NULL
SELECT n, CASE WHEN n > 9 THEN (n, n) IN (SELECT val::int, id FROM attr) END FROM wanted;
> 2 | NULL
> 4 | NULL
> 5 | NULL
SELECT (SELECT sum(val::int) FROM attr) FROM nothing;
SELECT (SELECT sum(val::int) FROM attr) FROM wanted JOIN attr ON id = n + 100;
SELECT n FROM wanted WHERE n > 9 AND n = (SELECT n FROM wanted);
SELECT n FROM wanted WHERE n > 9 AND n > (SELECT sum(val::int) FROM attr);
SELECT n FROM wanted WHERE n > 9 AND n NOT IN (SELECT val::int FROM attr);
SELECT EXISTS (SELECT FROM (SELECT val FROM attr ORDER BY kind DESC OFFSET 0) s WHERE val::int >= 0);
> t
-- A row that matters still fails, wherever its error had to wait.
SELECT sum(n) FROM numbers JOIN kinds USING (kind);
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM attr JOIN kinds USING (kind) WHERE val::int > 5;
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM kinds k LEFT JOIN attr a ON a.kind = k.kind AND val::int > 5 WHERE a.id IS NULL;
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM kinds k WHERE EXISTS (SELECT FROM attr a WHERE a.kind = k.kind AND val::int > 99);
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM kinds k WHERE NOT EXISTS (SELECT FROM attr a WHERE a.kind = k.kind AND val::int > 99);
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM attr a WHERE EXISTS (SELECT FROM kinds k WHERE a.kind = k.kind AND val::int > coalesce(least_value, 0));
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM attr JOIN wanted ON val::int = n;
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM wanted WHERE n IN (SELECT val::int FROM attr);
! 22P02 invalid input syntax for type integer: "teal"
SELECT n, CASE WHEN n > 4 THEN (SELECT max(val::int) FROM attr) END FROM wanted;
! 22P02 invalid input syntax for type integer: "teal"
SELECT n, CASE WHEN n > 4 THEN n IN (SELECT val::int FROM attr) END FROM wanted;
! 22P02 invalid input syntax for type integer: "teal"
SELECT n FROM wanted WHERE n = (SELECT n FROM wanted);
! 21000 more than one row returned by a subquery used as an expression
SELECT count(*) FROM attr JOIN wanted ON id = n WHERE parts = (SELECT n FROM wanted);
! 21000 more than one row returned by a subquery used as an expression
SELECT id FROM attr WHERE val::int > 5 ORDER BY id LIMIT 1;
! 22P02 invalid input syntax for type integer: "teal"
SELECT id FROM attr WHERE val::int >= 0 ORDER BY id LIMIT 1 OFFSET 1;
! 22P02 invalid input syntax for type integer: "teal"
SELECT kind FROM attr GROUP BY kind HAVING sum(val::int) > 0;
! 22P02 invalid input syntax for type integer: "teal"
SELECT total FROM (SELECT kind, sum(val::int) AS total FROM attr GROUP BY 1) s JOIN kinds USING (kind) WHERE is_number;
! 22P02 invalid input syntax for type integer: "teal"
SELECT count(*) FROM attr JOIN wanted ON id = n WHERE id * 1000000000 > 0;
! 22003 integer out of range
-- Where PostgreSQL's outcome depends on its plan, a row that a join drops raises nothing.
-- @shoal
SELECT count(*) FROM attr JOIN kinds USING (kind) WHERE is_number AND val::int > 5;
> 8
-- @shoal
SELECT count(*) FROM attr JOIN wanted ON val::int = n JOIN kinds USING (kind) WHERE is_number;
> 8
-- @shoal
SELECT count(*) FROM numbers JOIN wanted USING (n) JOIN kinds USING (kind) WHERE is_number;
> 8
-- @shoal
SELECT count(*) FROM attr a JOIN kinds k ON a.kind = k.kind AND val::int = least_value WHERE is_number;
> 4
-- @shoal
SELECT kind FROM kinds k WHERE is_number AND EXISTS (SELECT FROM attr a WHERE a.kind = k.kind AND val::int > 5);
> size
-- @shoal
SELECT n FROM wanted WHERE n < 5 AND EXISTS (SELECT FROM attr WHERE id <= n AND val::int = 2);
> 2
> 4
-- @shoal
SELECT count(*) FROM attr JOIN nothing ON val::int = n;
> 0
-- @shoal
SELECT n FROM numbers ORDER BY id DESC LIMIT 1;
> 0

-- A cast that depends on settings is computed only for a row.
SELECT CASE WHEN n > 1 THEN date '2024-12-31'::text::int END FROM generate_series(1, 1) n;
> NULL
SELECT CASE WHEN n > 1 THEN 'x'::text::date END FROM generate_series(1, 1) n;
> NULL
