-- Rows that a dynamic filter must not lose, or invent.
CREATE TABLE facts (id int, wide bigint, f float8, n numeric, s text, padded char(4));
INSERT INTO facts SELECT i, i, i - 2, (i / 2.0)::numeric(6,2), 'k' || i % 7, 'c' || i % 3 FROM generate_series(1, 40) i;
INSERT INTO facts VALUES (NULL, NULL, NULL, NULL, NULL, NULL), (41, 5000000000, 'NaN', 'NaN', '', 'c1  '), (42, -1, '-0', 1.5, NULL, NULL);
CREATE TABLE keys (id int, small smallint, f float8, n numeric, s varchar(5), padded char(2));
INSERT INTO keys VALUES (3, 3, 0, 1.500, 'k3', 'c1'), (38, -1, 'NaN', 'NaN', '', NULL), (NULL, NULL, NULL, NULL, NULL, NULL);
-- Keys compare as the join compares them.
SELECT a.id FROM facts a JOIN keys k ON a.wide = k.small;
> 3
> 42
SELECT a.id FROM facts a JOIN keys k USING (f);
> 2
> 41
> 42
SELECT a.id FROM facts a JOIN keys k USING (n);
> 3
> 41
> 42
SELECT count(*), sum(a.id) FROM facts a JOIN keys k USING (s, padded);
> 2 | 41
SELECT count(*) FROM facts a JOIN keys k ON a.id = k.id WHERE k.id > 1000;
> 0
-- Nulls that match.
SELECT a.id FROM facts a JOIN keys k ON a.id IS NOT DISTINCT FROM k.id;
> 3
> 38
> NULL
SELECT id FROM facts INTERSECT SELECT id FROM keys;
> 3
> 38
> NULL
SELECT id FROM keys EXCEPT SELECT id FROM facts WHERE id < 10;
> 38
> NULL
-- Sides that are kept without a match.
SELECT count(*), count(k.id) FROM facts a LEFT JOIN keys k USING (id);
> 43 | 2
SELECT count(*), count(a.id) FROM facts a FULL JOIN keys k ON a.id = k.id;
> 44 | 42
SELECT count(*) FROM facts WHERE NOT EXISTS (SELECT FROM keys WHERE keys.id = facts.id);
> 41
SELECT count(*) FROM facts WHERE id NOT IN (SELECT id FROM keys);
> 0
SELECT count(*) FROM facts WHERE id NOT IN (SELECT id FROM keys WHERE id IS NOT NULL);
> 40
-- Dropping b's rows would turn matches into nulls, and those into 3.
SELECT count(*) FROM facts a LEFT JOIN facts b ON a.id = b.id + 1 JOIN keys k ON coalesce(b.id, 3) = k.id;
> 4
SELECT count(*) FROM facts a LEFT JOIN facts b ON a.id = b.id + 1 JOIN keys k ON b.id IS NOT DISTINCT FROM k.id;
> 4
-- What a filter may not cross.
SELECT id FROM (SELECT id FROM facts ORDER BY id LIMIT 5) a JOIN keys USING (id);
> 3
SELECT id, place FROM (SELECT id, row_number() OVER (PARTITION BY s ORDER BY id) place FROM facts) a JOIN keys USING (id);
> 3 | 1
> 38 | 6
SELECT s, max(size) FROM (SELECT s, count(*) OVER (PARTITION BY s) size FROM facts) a JOIN keys USING (s) GROUP BY s;
> "" | 1
> k3 | 6
SELECT a.id, total FROM (SELECT id, count(*) total FROM facts GROUP BY ROLLUP (id)) a JOIN keys k ON a.id IS NOT DISTINCT FROM k.id;
> 3 | 1
> 38 | 1
> NULL | 1
> NULL | 43
WITH shared AS MATERIALIZED (SELECT id FROM facts) SELECT (SELECT count(*) FROM shared JOIN keys USING (id)), (SELECT count(*) FROM shared);
> 2 | 43
-- A key that fails on rows which never reach the join.
SELECT count(*) FROM facts a JOIN keys k ON 6 / (a.id - 1) = k.id WHERE a.s LIKE '%3';
> 1
-- Top-N keeps ties and nulls, once it has seen enough rows to have a cutoff.
CREATE TABLE scores (id int, score int) /*shoal WITH (rows_per_block = 1000) */;
INSERT INTO scores SELECT i, CASE WHEN i <> 19000 THEN i * 7 % 1000 END FROM generate_series(1, 20000) i;
SELECT id, score FROM scores ORDER BY score, id DESC LIMIT 3;
> 20000 | 0
> 18000 | 0
> 17000 | 0
SELECT id, score FROM scores ORDER BY score DESC, id LIMIT 3;
> 19000 | NULL
> 857 | 999
> 1857 | 999
SELECT id, score FROM scores ORDER BY score NULLS FIRST, id LIMIT 2 OFFSET 19;
> 20000 | 0
> 143 | 1
SELECT count(*) FROM (SELECT score FROM scores ORDER BY score DESC NULLS LAST FETCH FIRST 2 ROWS WITH TIES) t;
> 20
