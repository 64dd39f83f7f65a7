CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TYPE point2 AS (x positive, y numeric(4, 1));
CREATE TYPE place AS (name varchar(5), at point2, moods mood[]);
SELECT '(" a,""b",,)'::place, ROW('abcdefg', ROW(1, 2), '{glad}')::place, '{"(1,2)",NULL}'::point2[], pg_typeof(ARRAY[NULL::place]);
> (" a,""b",,) | (abcde,"(1,2.0)",{glad}) | {"(1,2.0)",NULL} | place[]
SELECT '(1)'::point2;
! 22P02 malformed record literal: "(1)"
SELECT '(1,2,3)'::point2;
! 22P02 malformed record literal: "(1,2,3)"
SELECT '(1,"2'::point2;
! 22P02 malformed record literal: "(1,"2"
SELECT '(a,"(0,1)",)'::place;
! 23514 value for domain positive violates check constraint "positive_check"
SELECT ROW(1)::point2;
! 42846 cannot cast type record to point2
SELECT NULL::point2::place;
! 42846 cannot cast type point2 to place
SELECT r::point2 FROM (SELECT ROW(1, 2) r) s;
! 42846 cannot cast type record to point2
SELECT s::point2 FROM (SELECT 1, 2) s;
> (1,2.0)

CREATE TABLE t (id int, p place, route point2[]) /*shoal DISTRIBUTED BY (p) */;
INSERT INTO t VALUES (1, ROW('home', ROW(1, 2), '{sad}'), ARRAY[ROW(1, 1)::point2]), (2, '(home,,)', NULL), (3, NULL, '{}');
INSERT INTO t (id, p.name, p.at.y, route[2].x) VALUES (4, 'work', 7, 8);
INSERT INTO t (id, p) VALUES (5, ROW('too long', NULL, NULL));
! 22001 value too long for type character varying(5)
COPY t (id, p) FROM STDIN;
< 5	(park,"(-3,4)",)
! 23514 value for domain positive violates check constraint "positive_check"
COPY t (id, p) FROM STDIN;
< 5	(park,"(3,4)","{glad,sad}")
UPDATE t SET p.at.x = 0;
! 23514 value for domain positive violates check constraint "positive_check"
UPDATE t SET p.nope = 0;
! 42703 cannot assign to field "nope" of column "p" because there is no such column in data type place
UPDATE t SET p.at.x = id, p.moods[1] = 'glad', route[1].y = 5 WHERE id IN (1, 4);
SELECT id, (p).*, route, (p).at.x, pg_typeof((p).at.x), p IS NULL, p IS NOT NULL FROM t ORDER BY p DESC;
> 3 | NULL | NULL | NULL | {} | NULL | positive | t | f
> 4 | work | (4,7.0) | {glad} | {"(,5.0)","(8,)"} | 4 | positive | f | t
> 5 | park | (3,4.0) | {glad,sad} | NULL | 3 | positive | f | t
> 2 | home | NULL | NULL | NULL | NULL | positive | f | f
> 1 | home | (1,2.0) | {glad} | {"(1,5.0)"} | 1 | positive | f | t
SELECT (p).name, count(*) FROM t WHERE p > '(home,"(1,2)",{glad})'::place GROUP BY 1;
> home | 1
> park | 1
> work | 1
SELECT a.id FROM t a JOIN t b USING (p) WHERE (a.p).at = ROW(1::positive, 2.0);
> 1
SELECT id, r.* FROM t, unnest(route) r;
> 1 | 1 | 5.0
> 4 | 8 | NULL
> 4 | NULL | 5.0
SELECT to_jsonb(p), row_to_json((p).at) FROM t WHERE id = 5;
> {"at": {"x": 3, "y": 4.0}, "name": "park", "moods": ["glad", "sad"]} | {"x":3,"y":4.0}
SELECT * FROM jsonb_populate_record(NULL::t, '{"id": 1, "p": {"at": {"y": 1.25}, "moods": ["sad"]}, "route": [{"x": 1}, "(2,3)"]}');
> 1 | (,"(,1.3)",{sad}) | {"(1,)","(2,3.0)"}
SELECT json_populate_record(p, '{"at": {"y": 9}}') FROM t WHERE id = 5;
> (park,"(3,9.0)","{glad,sad}")
SELECT * FROM json_populate_recordset(NULL::point2, '[{"x": 1}, {"x": 0}]');
! 23514 value for domain positive violates check constraint "positive_check"

-- Altering a type rewrites nothing, and stored SQL follows.
CREATE VIEW v AS SELECT id, (p).name, ((p).at).*, ROW(id, 1)::point2 AS made FROM t;
ALTER TYPE point2 ADD ATTRIBUTE z text;
ALTER TYPE point2 RENAME ATTRIBUTE y TO height;
ALTER TYPE mood RENAME VALUE 'glad' TO 'happy';
INSERT INTO t VALUES (6, '(home,"(1,2,)",{happy})');
SELECT p, count(*) FROM t GROUP BY p;
> (home,"(1,2.0,)",{happy}) | 2
> (home,,) | 1
> (park,"(3,4.0,)","{happy,sad}") | 1
> (work,"(4,7.0,)",{happy}) | 1
> NULL | 1
SELECT * FROM v;
> 1 | home | 1 | 2.0 | (1,1.0,)
> 2 | home | NULL | NULL | (2,1.0,)
> 3 | NULL | NULL | NULL | (3,1.0,)
> 4 | work | 4 | 7.0 | (4,1.0,)
> 5 | park | 3 | 4.0 | (5,1.0,)
> 6 | home | 1 | 2.0 | (6,1.0,)
ALTER TYPE point2 ALTER ATTRIBUTE z TYPE int;
! 0A000 cannot alter type "point2" because column "t.route" uses it
ALTER TYPE point2 DROP ATTRIBUTE height;
! 2BP01 cannot drop column height of composite type point2 because other objects depend on it
ALTER TYPE point2 ADD ATTRIBUTE within place[];
! 42P16 composite type point2 cannot be made a member of itself
DROP VIEW v;
CREATE TABLE loose /*shoal WITH (auto_compact = false) */ AS SELECT id, (p).at FROM t;
DROP TABLE t;
ALTER TABLE loose ADD CHECK ((at).height > 0), ADD UNIQUE (at, id);
ALTER TYPE point2 DROP ATTRIBUTE height;
! 2BP01 cannot drop column height of composite type point2 because other objects depend on it
-- @shoal
ALTER TYPE point2 DROP ATTRIBUTE z;
! 0A000 dropping a field of point2, which a key of table loose holds, is not supported
ALTER TABLE loose DROP CONSTRAINT loose_at_id_key;
ALTER TYPE point2 DROP ATTRIBUTE height CASCADE, ADD ATTRIBUTE height date;
INSERT INTO loose VALUES (7, '(7,,)');
SELECT * FROM loose;
> 1 | (1,,)
> 2 | NULL
> 3 | NULL
> 4 | (4,,)
> 5 | (3,,)
> 6 | (1,,)
> 7 | (7,,)
DROP DOMAIN positive CASCADE;
SELECT at, count(*) FROM loose GROUP BY 1;
> (,) | 5
> NULL | 2

-- A table's row is a type too.
CREATE TABLE item (id int, name text);
INSERT INTO item VALUES (1, 'pen');
CREATE TABLE history AS SELECT i AS was, ARRAY[i] AS versions FROM item i;
CREATE VIEW whole AS SELECT item FROM item;
ALTER TABLE item ADD COLUMN price int;
ALTER TABLE item RENAME name TO label;
ALTER TABLE item ADD COLUMN stock int DEFAULT 1;
! 0A000 cannot alter table "item" because column "history.versions" uses its row type
ALTER TABLE item ALTER id TYPE bigint;
! 0A000 cannot alter table "item" because column "history.versions" uses its row type
ALTER TABLE item ADD COLUMN earlier history;
! 42P16 composite type item cannot be made a member of itself
SELECT (was).label, versions, pg_typeof(was), was = item FROM history, whole;
> pen | {"(1,pen,)"} | item | t
DROP TYPE item;
! 2BP01 cannot drop type item because table item requires it
DROP TABLE item;
! 2BP01 cannot drop table item because other objects depend on it

CREATE TYPE person AS (id int, name text);
CREATE TABLE staff OF person (name DEFAULT 'new', PRIMARY KEY (id));
INSERT INTO staff VALUES (1);
ALTER TABLE staff ADD COLUMN age int;
! 42809 cannot add column to typed table
ALTER TYPE person ADD ATTRIBUTE age int;
! 2BP01 cannot alter type "person" because it is the type of a typed table
ALTER TYPE person ADD ATTRIBUTE age int CASCADE, ALTER ATTRIBUTE id TYPE numeric(3, 1) CASCADE;
ALTER TYPE person RENAME ATTRIBUTE name TO called CASCADE;
SELECT id, called, age FROM staff;
> 1.0 | new | NULL
CREATE TABLE guest (LIKE person);
ALTER TABLE guest OF place;
! 42804 table has column "id" where type requires "name"
ALTER TABLE guest OF person;
ALTER TABLE staff NOT OF;
COMMENT ON COLUMN person.age IS 'in years';
SELECT relname, relkind, reltype::regtype, reloftype::regtype, col_description(oid, 3) FROM pg_class WHERE oid IN ('person'::regclass, 'guest'::regclass);
> guest | r | guest | person | NULL
> person | c | person | - | in years
SELECT typname, typtype, typcategory, typrelid::regclass FROM pg_type WHERE oid IN ('person'::regtype, 'person[]'::regtype, 'staff'::regtype);
> _person | b | A | -
> person | c | C | person
> staff | c | C | staff
SELECT typname, typelem::regtype FROM pg_type WHERE typname IN ('_staff', 'guest') AND typnamespace = current_schema::regnamespace;
> _staff | staff
> guest | -
SELECT * FROM person;
! 42809 cannot open relation "person"
DROP TYPE person CASCADE;
SELECT * FROM guest;
! 42P01 relation "guest" does not exist

-- Anonymous records fail only when a comparison reaches fields that cannot be compared.
SELECT r FROM (VALUES (ROW(2, 1)), (ROW(1, 'a'::text))) v(r) ORDER BY r;
> (1,a)
> (2,1)
SELECT r FROM (VALUES (ROW(1, 1)), (ROW(2, 1)), (ROW(1, 'a'::text))) v(r) ORDER BY r;
! 42804 cannot compare dissimilar column types integer and text at record column 2
SELECT count(DISTINCT r) FROM (VALUES (ROW(1, 1)), (ROW(2))) v(r);
> 2
SELECT ROW(1, 1) UNION SELECT ROW(1);
! 42804 cannot compare record types with different numbers of columns
SELECT ROW(n, 'a') FROM generate_series(1, 2) n GROUP BY 1;
> (1,a)
> (2,a)
SELECT ROW(n / 3, 'a') FROM generate_series(1, 2) n GROUP BY 1;
! 42883 could not identify a comparison function for type unknown
SELECT array_position(ARRAY[ROW(1, 1), ROW(2, true)], ROW(1, 1)), greatest(ROW(1, 1), ROW(2, true));
> 1 | (2,t)
SELECT array_position(ARRAY[ROW(1, 1), ROW(2, true)], ROW(2, 1));
! 42804 cannot compare dissimilar column types integer and boolean at record column 2
SELECT (coalesce(ROW(1, 2))).f1;
! 42703 could not identify column "f1" in record data type
SELECT (r).f1 FROM (VALUES (ROW(1, 2))) v(r);
! 42809 record type has not been registered

-- A record that is a field of a whole row keeps its own fields.
SELECT ((outer_row).c).*, ((outer_row).c).y FROM (SELECT r AS c FROM (VALUES (1, 'a')) r (x, y)) outer_row;
> 1 | a | a
