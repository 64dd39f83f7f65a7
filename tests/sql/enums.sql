CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
CREATE TYPE color AS ENUM ('red', 'ok');
CREATE TYPE mood AS ENUM ();
! 42710 type "mood" already exists
SELECT 'ok'::mood < 'happy', 'ok'::mood::text < 'happy', pg_typeof('ok'::mood), pg_typeof(ARRAY['ok'::mood]), 'ok'::text::color;
> t | f | mood | mood[] | ok
SELECT 'glad'::mood;
! 22P02 invalid input value for enum mood: "glad"
SELECT 'ok'::mood = 'ok'::color;
! 42883 operator does not exist: mood = color
SELECT 'ok'::mood = 'ok'::text;
! 42883 operator does not exist: mood = text
SELECT 'ok'::mood::int;
! 42846 cannot cast type mood to integer
SELECT 'ok'::mood UNION SELECT 'ok'::color;
! 42846 UNION could not convert type color to mood
CREATE TABLE t (id int, m mood DEFAULT 'ok' CHECK (m <> 'sad' OR id < 1000), past mood[]);
INSERT INTO t VALUES (1, 'happy', '{sad,ok}'), (2, 'sad', ARRAY['happy'::mood, NULL]), (3, NULL, NULL);
COPY t (id, m) FROM STDIN CSV;
< 4,ok
INSERT INTO t (id, m) SELECT g, (enum_range(NULL::mood))[g % 3 + 1] FROM generate_series(10, 40) g;
SELECT m, count(*) FROM t GROUP BY m ORDER BY m;
> sad | 11
> ok | 12
> happy | 11
> NULL | 1
SELECT min(m), max(m), count(*) FILTER (WHERE m IN ('sad', 'ok')), count(*) FILTER (WHERE m BETWEEN 'ok' AND 'happy') FROM t;
> sad | happy | 23 | 23
SELECT count(*) FROM t a JOIN t b USING (m) WHERE b.id < 3 AND a.m > 'sad';
> 11
SELECT id, t, row_to_json(t), to_jsonb(m), concat(m, '!'), m || '?', coalesce(m, 'ok'), m = ANY (past), past @> '{ok}' FROM t WHERE id < 4;
> 1 | (1,happy,"{sad,ok}") | {"id":1,"m":"happy","past":["sad","ok"]} | "\"happy\"" | happy! | happy? | happy | f | t
> 2 | (2,sad,"{happy,NULL}") | {"id":2,"m":"sad","past":["happy",null]} | "\"sad\"" | sad! | sad? | sad | NULL | f
> 3 | (3,,) | {"id":3,"m":null,"past":null} | NULL | ! | NULL | ok | NULL | NULL
SELECT array_agg(DISTINCT m ORDER BY m DESC), mode() WITHIN GROUP (ORDER BY m) FROM t WHERE id < 12;
> {NULL,happy,ok,sad} | ok
SELECT id, nullif(m, 'sad'), greatest(m, 'ok'), lag(m) OVER (ORDER BY m), m = ANY ('{ok,sad}') FROM t WHERE id < 5;
> 1 | happy | happy | ok | f
> 2 | NULL | ok | NULL | t
> 3 | NULL | ok | happy | NULL
> 4 | ok | ok | sad | t
SELECT enum_first(NULL::mood), enum_last(NULL::mood), enum_range('ok'::mood, NULL), enum_range('happy'::mood, 'sad');
> sad | happy | {ok,happy} | {}
CREATE VIEW glad AS SELECT id, m, 'sad'::mood AS other FROM t WHERE m = 'happy' AND id < 12;
PREPARE pick(mood) AS SELECT id, m FROM t WHERE m = $1 AND id < 10;
EXECUTE pick('ok');
> 4 | ok

-- Stored rows, views, defaults, checks and prepared statements all follow.
ALTER TYPE mood ADD VALUE 'meh' BEFORE 'ok';
ALTER TYPE mood ADD VALUE 'low' BEFORE 'sad';
ALTER TYPE mood ADD VALUE 'fine' AFTER 'ok';
ALTER TYPE mood ADD VALUE '';
ALTER TYPE mood ADD VALUE 'ok';
! 42710 enum label "ok" already exists
ALTER TYPE mood ADD VALUE IF NOT EXISTS 'ok';
ALTER TYPE mood ADD VALUE 'x' AFTER 'nope';
! 22023 "nope" is not an existing enum label
ALTER TYPE mood RENAME VALUE 'happy' TO 'merry';
ALTER TYPE mood RENAME VALUE 'ok' TO 'okay';
ALTER TYPE mood RENAME VALUE 'sad' TO 'blue';
ALTER TYPE mood RENAME TO feeling;
INSERT INTO t VALUES (5, 'meh'), (6, 'low'), (7, DEFAULT);
INSERT INTO t VALUES (1000, 'blue');
! 23514 new row for relation "t" violates check constraint "t_check"
SELECT id, m, past, concat(m) FROM t WHERE id < 10 ORDER BY m, id;
> 6 | low | NULL | low
> 2 | blue | {merry,NULL} | blue
> 5 | meh | NULL | meh
> 4 | okay | NULL | okay
> 7 | okay | NULL | okay
> 1 | merry | {blue,okay} | merry
> 3 | NULL | NULL | ""
SELECT * FROM glad;
> 1 | merry | blue
> 11 | merry | blue
EXECUTE pick('meh');
> 5 | meh
SELECT enumlabel FROM pg_enum WHERE enumtypid = 'feeling'::regtype ORDER BY enumsortorder;
> low
> blue
> meh
> okay
> fine
> merry
> ""
SELECT typname, typtype, typcategory, typelem::regtype, typarray::regtype FROM pg_type WHERE typnamespace = current_schema::regnamespace AND typname LIKE '%feeling';
> _feeling | b | A | feeling | -
> feeling | e | E | - | feeling[]
SELECT column_name, data_type, udt_name, column_default FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 't';
> id | integer | int4 | NULL
> m | USER-DEFINED | feeling | 'okay'::feeling
> past | ARRAY | _feeling | NULL
SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'glad'::regclass;
> feeling
> feeling
> integer

CREATE TABLE p (c color, n int) PARTITION BY LIST (c);
CREATE TABLE p1 PARTITION OF p FOR VALUES IN ('red');
CREATE TABLE p2 PARTITION OF p DEFAULT;
INSERT INTO p VALUES ('red', 1), ('ok', 2);
SELECT *, (SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE oid = 'p1'::regclass) FROM p1;
> red | 1 | FOR VALUES IN ('red')
CREATE TABLE words AS SELECT 'red' AS w;
ALTER TABLE words ALTER w TYPE color USING w::color, ADD COLUMN c color DEFAULT 'ok';
ALTER TABLE words ADD COLUMN d color DEFAULT 'red';
SELECT *, w < c FROM words;
> red | ok | red | t
DROP TYPE feeling;
! 2BP01 cannot drop type feeling because other objects depend on it
DROP TYPE feeling, color CASCADE;
SELECT * FROM t WHERE id = 1;
> 1
SELECT to_regclass('glad'), to_regclass('p'), to_regtype('color');
> NULL | NULL | NULL
DROP TYPE color;
! 42704 type "color" does not exist
DROP TYPE IF EXISTS color;
