-- Views, defaults and checks keep their meaning through renames and added columns.
CREATE TYPE mood AS ENUM ('sad', 'ok');
CREATE SEQUENCE counter;
CREATE TABLE a (id int PRIMARY KEY, x int CHECK (x > 0), m mood DEFAULT 'ok', n bigint DEFAULT nextval('counter'), twice int GENERATED ALWAYS AS (2 * x) STORED);
CREATE TABLE b (id int, y int);
CREATE UNIQUE INDEX a_half ON a ((x / 2)) WHERE m <> 'sad';
INSERT INTO a (id, x) VALUES (1, 10), (2, 20);
INSERT INTO b VALUES (1, 5), (3, 6);
CREATE VIEW stars AS SELECT *, ROW(b.*)::text AS whole FROM a NATURAL JOIN b;
CREATE VIEW listed AS TABLE b;
CREATE VIEW aliased AS SELECT * FROM b AS other(k) WHERE EXISTS (SELECT FROM a WHERE x > y AND m = 'ok');
CREATE VIEW stacked (p) AS SELECT * FROM listed UNION SELECT id, x FROM a ORDER BY y LIMIT 3;
CREATE VIEW as_json AS SELECT to_jsonb(b) AS doc FROM b;
CREATE MATERIALIZED VIEW frozen AS SELECT * FROM b;
ALTER TABLE b ADD x int DEFAULT 7, ADD m text;
ALTER TABLE a ADD y int DEFAULT 1000;
ALTER TABLE a RENAME x TO z;
ALTER TABLE a RENAME y TO x;
ALTER TABLE b RENAME id TO y2;
ALTER TABLE a RENAME TO was_a;
ALTER TABLE b RENAME TO a;
ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';
ALTER TYPE mood RENAME TO feeling;
ALTER SEQUENCE counter RENAME TO tally;
ALTER VIEW listed RENAME y TO renamed;
SELECT * FROM stars;
> 1 | 10 | fine | 1 | 20 | 5 | (1,5)
SELECT * FROM listed;
> 1 | 5
> 3 | 6
SELECT * FROM aliased;
> 1 | 5
> 3 | 6
SELECT * FROM stacked;
> 1 | 10
> 1 | 5
> 3 | 6
SELECT * FROM as_json;
> {"m": null, "x": 7, "y": 5, "y2": 1}
> {"m": null, "x": 7, "y": 6, "y2": 3}
REFRESH MATERIALIZED VIEW frozen;
SELECT * FROM frozen;
> 1 | 5
> 3 | 6
INSERT INTO was_a (id, z, x) VALUES (3, 30, -1) RETURNING *;
> 3 | 30 | fine | 3 | 60 | -1
INSERT INTO was_a (id, z) VALUES (4, -1);
! 23514 new row for relation "was_a" violates check constraint "a_x_check"
INSERT INTO was_a (id, z) VALUES (5, 31) ON CONFLICT ((z / 2)) WHERE m <> 'sad' DO NOTHING RETURNING id;
SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
WHERE adrelid = 'was_a'::regclass AND attname IN ('m', 'n');
> m | 'fine'::feeling
> n | nextval('tally'::regclass)
CREATE TABLE copied (first text, LIKE was_a INCLUDING ALL);
INSERT INTO copied (id, z) VALUES (1, 4) RETURNING z, twice, m;
> 4 | 8 | fine
INSERT INTO copied (id, z) VALUES (2, 0);
! 23514 new row for relation "copied" violates check constraint "a_x_check"

-- They hold back the DROP of what they rely on, and of nothing else.
ALTER TABLE a DROP x, DROP m;
ALTER TABLE a DROP y;
! 2BP01 cannot drop column y of table a because other objects depend on it
ALTER TABLE a ALTER y TYPE bigint;
! 0A000 cannot alter type of a column used by a view or rule
DROP SEQUENCE tally;
! 2BP01 cannot drop sequence tally because other objects depend on it
DROP TYPE feeling;
! 2BP01 cannot drop type feeling because other objects depend on it
CREATE TABLE named ();
CREATE VIEW naming AS SELECT 'named'::regclass::text AS name;
ALTER TABLE named RENAME TO called;
SELECT * FROM naming;
> called
DROP TABLE called;
! 2BP01 cannot drop table called because other objects depend on it
CREATE TABLE keyed (id int CONSTRAINT the_key PRIMARY KEY, label text);
CREATE VIEW by_key AS SELECT id, label, count(*) FROM keyed GROUP BY id;
CREATE VIEW by_both AS SELECT id, label, count(*) FROM keyed GROUP BY id, label;
ALTER TABLE keyed DROP CONSTRAINT the_key;
! 2BP01 cannot drop constraint the_key on table keyed because other objects depend on it
ALTER TABLE keyed DROP CONSTRAINT the_key CASCADE;
SELECT * FROM by_key;
! 42P01 relation "by_key" does not exist
SELECT * FROM by_both;

-- A table's columns get other ids when it becomes a partition of one that has them in another order.
CREATE TABLE whole (k int, v text) PARTITION BY LIST (k);
CREATE TABLE loose (v text CHECK (v <> ''), k int);
INSERT INTO loose VALUES ('one', 1);
CREATE VIEW of_loose AS SELECT * FROM loose WHERE k = 1;
ALTER TABLE whole ATTACH PARTITION loose FOR VALUES IN (1, 2);
ALTER TABLE whole RENAME v TO w;
ALTER TABLE whole ADD v int;
SELECT * FROM of_loose;
> one | 1
INSERT INTO whole VALUES (2, '');
! 23514 new row for relation "loose" violates check constraint "loose_v_check"

-- Printing a definition keeps its parentheses.
CREATE VIEW grouped AS SELECT (NOT true) IS NULL AS a, (true OR false) IN (false) AS b, -(-2) ^ 2 AS c, (1 = 1) = (2 = 3) AS d, (ARRAY[1] || 2)[2] AS e;
SELECT * FROM grouped;
> f | f | 4 | f | 2
CREATE VIEW with_parameter AS SELECT $1;
! 42P02 there is no parameter $1

-- A column keeps its collation.
CREATE TABLE words (plain text COLLATE "C", other text);
INSERT INTO words VALUES ('é', 'é');
SELECT upper(plain), upper(plain || 'a'), plain ~ '\w' FROM words;
> é | éA | f
CREATE VIEW same_words AS SELECT plain FROM words;
CREATE TABLE more_words AS SELECT plain FROM same_words;
SELECT upper(plain) FROM more_words;
> é
SELECT collname FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = 'more_words'::regclass AND attnum = 1;
> C

-- A table without partitions has no place to evaluate a default.
CREATE TABLE hollow (k int) PARTITION BY LIST (k);
ALTER TABLE hollow ADD broken int DEFAULT 1 / 0;
