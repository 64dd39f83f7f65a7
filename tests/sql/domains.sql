-- A domain is checked wherever a value comes to have it.
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN even AS positive NOT NULL DEFAULT 2 CONSTRAINT halves CHECK (VALUE % 2 = 0);
CREATE DOMAIN code AS varchar(3) CHECK (VALUE ~ '^[a-z]+$');
CREATE DOMAIN ordered AS int[] CHECK (VALUE[1] < VALUE[2]);
SELECT 4::even, 'abcdef'::code, NULL::positive, ARRAY[1, 2]::ordered, '{1,NULL}'::positive[];
> 4 | abc | NULL | {1,2} | {1,NULL}
SELECT (-2)::even;
! 23514 value for domain even violates check constraint "positive_check"
SELECT 3::even;
! 23514 value for domain even violates check constraint "halves"
SELECT NULL::even;
! 23502 domain even does not allow null values
SELECT '{2,NULL}'::even[];
! 23502 domain even does not allow null values
SELECT n::positive FROM generate_series(3000, 0, -1) n;
! 23514 value for domain positive violates check constraint "positive_check"
SELECT count(CASE WHEN n > 0 THEN n::positive END) FROM generate_series(-3, 3) n;
> 3
SELECT 0::positive FROM generate_series(1, 0);
CREATE TABLE t (id int, p positive, e even, c code, ps positive[], o ordered) /*shoal DISTRIBUTED BY (id) */;
INSERT INTO t (id, p, c, ps, o) VALUES (1, 1, 'ab', '{1,2}', '{1,2}'), (2, NULL, NULL, NULL, NULL);
INSERT INTO t (id, c) VALUES (3, 'abcd');
! 22001 value too long for type character varying(3)
INSERT INTO t (id, ps) SELECT 3, ARRAY[1, id - 2] FROM t;
! 23514 value for domain positive violates check constraint "positive_check"
COPY t (id, p) FROM STDIN;
< 3	0
! 23514 value for domain positive violates check constraint "positive_check"
COPY t (id, ps) FROM STDIN;
< 3	{1,-1}
! 23514 value for domain positive violates check constraint "positive_check"
COPY t (id, e) FROM STDIN;
< 3	\N
! 23502 domain even does not allow null values
COPY t (id, p) FROM STDIN;
< 3	5
COPY t (id, e) FROM STDIN (ON_ERROR ignore);
< 4	3
< 5	4
< 6	\N
UPDATE t SET p = p - 1;
! 23514 value for domain positive violates check constraint "positive_check"
UPDATE t SET ps[2] = 0;
! 23514 value for domain positive violates check constraint "positive_check"
UPDATE t SET o[1] = 5 WHERE id = 1;
! 23514 value for domain ordered violates check constraint "ordered_check"
UPDATE t SET o[1] = 5, o[2] = 6 WHERE id = 1;
MERGE INTO t USING (VALUES (9)) s(id) ON s.id = t.id WHEN NOT MATCHED THEN INSERT (id, e) VALUES (s.id, s.id);
! 23514 value for domain even violates check constraint "halves"
SELECT * FROM t;
> 1 | 1 | 2 | ab | {1,2} | {5,6}
> 2 | NULL | 2 | NULL | NULL | NULL
> 3 | 5 | 2 | NULL | NULL | NULL
> 5 | NULL | 4 | NULL | NULL | NULL
SELECT pg_typeof(p), pg_typeof(p + 1), pg_typeof(coalesce(p, p)), pg_typeof(coalesce(p, 1)), pg_typeof(ARRAY[p]), pg_typeof(ps[1]),
  pg_typeof(o[1]), pg_typeof(e::int), pg_typeof((SELECT e)) FROM t WHERE id = 1;
> positive | integer | positive | integer | positive[] | positive | integer | integer | even
SELECT pg_typeof(max(p)), pg_typeof(array_agg(p)), pg_typeof(any_value(p)) FROM t;
> integer | positive[] | positive
UPDATE t SET p = p WHERE id = 1 RETURNING pg_typeof(p);
> positive
PREPARE half (even) AS SELECT $1 / 2;
EXECUTE half(8);
> 4
EXECUTE half(7);
! 23514 value for domain even violates check constraint "halves"
SELECT JSON_VALUE(jsonb '-1', '$' RETURNING positive), JSON_VALUE(jsonb '-1', '$' RETURNING positive DEFAULT 7 ON ERROR);
> NULL | 7
SELECT * FROM json_to_record('{"a": 0}') AS r(a positive);
! 23514 value for domain positive violates check constraint "positive_check"

-- What is made from a query keeps its domains.
CREATE TABLE copied AS SELECT p, p::int AS plain, (id + 1)::positive AS made FROM t;
CREATE VIEW v AS SELECT id::positive, c, positive(id + 1) FROM t;
SELECT table_name, column_name, data_type, domain_name, character_maximum_length FROM information_schema.columns
  WHERE table_schema = current_schema AND table_name IN ('copied', 'v');
> copied | made | integer | positive | NULL
> copied | p | integer | positive | NULL
> copied | plain | integer | NULL | NULL
> v | c | character varying | code | 3
> v | id | integer | positive | NULL
> v | positive | integer | positive | NULL

-- A new constraint must hold of what is stored.
ALTER DOMAIN positive ADD CONSTRAINT small CHECK (VALUE < 5) NOT VALID;
INSERT INTO copied VALUES (5);
! 23514 value for domain positive violates check constraint "small"
CREATE DOMAIN amount AS numeric(5, 1);
CREATE DOMAIN price AS amount DEFAULT 1.25;
CREATE TABLE prices (id int, p price);
INSERT INTO prices VALUES (1, DEFAULT), (2, NULL), (3, -1);
ALTER DOMAIN amount SET NOT NULL;
! 23502 column "p" of table "prices" contains null values
ALTER DOMAIN amount ADD CHECK (VALUE >= 0);
! 23514 column "p" of table "prices" contains values that violate the new constraint
ALTER DOMAIN amount ADD CHECK (VALUE >= 0) NOT VALID;
ALTER DOMAIN amount VALIDATE CONSTRAINT amount_check;
! 23514 column "p" of table "prices" contains values that violate the new constraint
DELETE FROM prices WHERE id > 1;
ALTER DOMAIN amount VALIDATE CONSTRAINT amount_check;
ALTER DOMAIN amount SET NOT NULL;
ALTER DOMAIN amount RENAME CONSTRAINT amount_check TO unsigned;
ALTER DOMAIN price SET DEFAULT 9;
ALTER TABLE prices ADD COLUMN more amount;
! 23502 domain amount does not allow null values
ALTER TABLE prices ADD COLUMN more price;
ALTER TABLE prices ALTER id TYPE even;
! 23514 value for domain even violates check constraint "halves"
SELECT * FROM prices;
> 1 | 1.3 | 9.0
-- @shoal
ALTER DOMAIN positive VALIDATE CONSTRAINT small;
! 23514 column "p" of table "t" contains values that violate the new constraint
ALTER DOMAIN positive RENAME TO natural_number;
COMMENT ON CONSTRAINT unsigned ON DOMAIN amount IS 'no debts';
SELECT typname, format_type(typbasetype, typtypmod), typnotnull, typdefault, typcategory FROM pg_type
  WHERE typtype = 'd' AND typnamespace = current_schema::regnamespace;
> amount | numeric(5,1) | t | NULL | N
> code | character varying(3) | f | NULL | S
> even | natural_number | t | 2 | N
> natural_number | integer | f | NULL | N
> ordered | integer[] | f | NULL | A
> price | amount | f | 9 | N
SELECT conname, contype, convalidated, obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE connamespace = current_schema::regnamespace;
> amount_not_null | n | t | NULL
> code_check | c | t | NULL
> even_not_null | n | t | NULL
> halves | c | t | NULL
> ordered_check | c | t | NULL
> positive_check | c | t | NULL
> small | c | f | NULL
> unsigned | c | t | no debts
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contypid = 'natural_number'::regtype;
> CHECK ((VALUE < 5)) NOT VALID
> CHECK ((VALUE > 0))
SELECT * FROM v;
! 23514 value for domain natural_number violates check constraint "small"

DROP DOMAIN natural_number;
! 2BP01 cannot drop type natural_number because other objects depend on it
DROP DOMAIN natural_number CASCADE;
SELECT * FROM t;
> 1 | ab | {5,6}
> 2 | NULL | NULL
> 3 | NULL | NULL
> 5 | NULL | NULL
CREATE DOMAIN bad AS record;
! 42804 "record" is not a valid base type for a domain
CREATE DOMAIN bad AS int UNIQUE;
! 42601 unique constraints not possible for domains
CREATE DOMAIN bad AS int NULL NOT NULL;
! 42601 conflicting NULL/NOT NULL constraints
CREATE DOMAIN bad AS int CHECK (other > 0);
! 42703 column "other" does not exist
ALTER DOMAIN t DROP NOT NULL;
! 42809 t is not a domain
ALTER DOMAIN code ADD CHECK (VALUE::code <> '') NOT VALID;
-- @shoal
SELECT 'a'::code;
! 54001 stack depth limit exceeded
