SELECT uuid_nil();
! 42883 function uuid_nil() does not exist
CREATE EXTENSION "uuid-ossp";
CREATE EXTENSION "uuid-ossp";
! 42710 extension "uuid-ossp" already exists
CREATE EXTENSION IF NOT EXISTS plpgsql WITH SCHEMA pg_catalog;
CREATE EXTENSION absent;
! 0A000 extension "absent" is not available
CREATE EXTENSION pgcrypto;
CREATE EXTENSION unaccent;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION tablefunc;
SELECT extname, extversion, obj_description(oid, 'pg_extension') FROM pg_extension WHERE extnamespace = current_schema::regnamespace;
> pg_trgm | 1.6 | text similarity measurement and index searching based on trigrams
> pgcrypto | 1.3 | cryptographic functions
> tablefunc | 1.0 | functions that manipulate whole tables, including crosstab
> unaccent | 1.1 | text search dictionary that removes accents
> uuid-ossp | 1.1 | generate universally unique identifiers (UUIDs)

SELECT uuid_generate_v5(uuid_ns_dns(), 'example.com'), uuid_generate_v3(uuid_ns_url(), 'a'), uuid_extract_version(uuid_generate_v1mc()),
	now() - uuid_extract_timestamp(uuid_generate_v1()) < '1 hour';
> cfbff0d1-9375-5685-968c-48ce8b15ae17 | 33838e93-63bc-3732-bf9e-b68d970b79c2 | 1 | t
SELECT digest('a', 'sha1'), hmac('a', 'key', 'MD5'), length(gen_random_bytes(5)), gen_random_uuid() <> gen_random_uuid();
> \x86f7e437faa5a7fce15d1ddcb9eaeaea377667b8 | \x80ea44ccea14cc2263889567cfacccd7 | 5 | t
SELECT digest('a', 'nothing');
! 22023 Cannot use "nothing": No such hash algorithm
SELECT unaccent('Crème brûlée, Straße, Łódź ½ Æ Ж');
> Creme brulee, Strasse, Lodz  1/2 AE Ж
SELECT similarity('word', 'Two words'), 'cat' <-> 'cart', 'colour' % 'color', similarity('', '');
> 0.36363637 | 0.71428573 | t | 0
SET pg_trgm.similarity_threshold = 0.9;
SELECT 'colour' % 'color', 7 % 4;
> f | 3
-- @shoal
SELECT crypt('a', 'b');
! 0A000 function crypt is not supported

-- What uses a function depends on its extension. An extension is no table's namesake.
CREATE TABLE unaccent (id uuid DEFAULT uuid_generate_v4(), name text);
CREATE VIEW plain AS SELECT unaccent(name) FROM unaccent WHERE name % 'été';
INSERT INTO unaccent (name) VALUES ('été'), ('hiver');
SELECT count(DISTINCT id), (TABLE plain) FROM unaccent;
> 2 | ete
DROP EXTENSION "uuid-ossp";
! 2BP01 cannot drop extension uuid-ossp because other objects depend on it
DROP EXTENSION pg_trgm;
! 2BP01 cannot drop extension pg_trgm because other objects depend on it
DROP EXTENSION "uuid-ossp", pg_trgm CASCADE;
INSERT INTO unaccent (name) VALUES ('x') RETURNING id;
> NULL
TABLE plain;
! 42P01 relation "plain" does not exist
DROP EXTENSION IF EXISTS pg_trgm;

CREATE TABLE sales (shop text, month int, amount numeric);
INSERT INTO sales VALUES ('a', 1, 1.5), ('a', 3, 2), ('b', 2, NULL), ('b', 3, 4), ('b', 4, 5), (NULL, 1, 6);
SELECT * FROM crosstab('SELECT * FROM sales ORDER BY 1, 2') AS (shop text, first numeric, second numeric);
> NULL | 6 | NULL
> a | 1.5 | 2
> b | NULL | 4
CREATE VIEW pivoted AS SELECT * FROM crosstab($$SELECT shop, 'x', month, amount FROM sales ORDER BY 1;$$, 'SELECT generate_series(1, 3)')
	AS c(shop text, extra text, jan float8, feb text, mar int);
TABLE pivoted;
> NULL | x | 6 | NULL | NULL
> a | x | 1.5 | NULL | 2
> b | x | NULL | NULL | 4
SELECT * FROM crosstab('SELECT * FROM sales', 'SELECT 1 UNION ALL SELECT 1') AS (shop text, a int, b int);
! 42710 duplicate category name
SELECT * FROM crosstab('SELECT * FROM sales') AS (shop text, a int);
! 42804 invalid crosstab return type

-- Case counts for nothing in a citext, wherever its rows are.
CREATE EXTENSION citext;
CREATE TABLE users (email citext PRIMARY KEY, team citext, n int);
INSERT INTO users SELECT 'U' || n || '@x', (ARRAY['Red', 'RED', 'blue', 'Émile', 'émile'])[1 + n % 5] FROM generate_series(1, 300) n;
INSERT INTO users VALUES ('u7@X');
! 23505 duplicate key value violates unique constraint "users_pkey"
INSERT INTO users VALUES ('u7@X', 'Zed') ON CONFLICT (email) DO UPDATE SET team = excluded.team RETURNING email;
> U7@x
SELECT lower(team), count(*) FROM users GROUP BY team ORDER BY team;
> blue | 59
> red | 120
> zed | 1
> émile | 120
SELECT count(DISTINCT team), lower(min(team)), pg_typeof(max(team)) FROM users;
> 4 | blue | citext
SELECT count(*) FILTER (WHERE team = 'rED'), count(*) FILTER (WHERE team = 'Red'::text), count(*) FILTER (WHERE team IN ('BLUE', 'zed')),
	count(*) FILTER (WHERE team LIKE 'r%'), count(*) FILTER (WHERE team !~ '^R'), count(*) FILTER (WHERE team = ANY ('{red}')) FROM users;
> 120 | 60 | 60 | 120 | 180 | 120
SELECT email FROM users WHERE email = 'u12@X';
> U12@x
SELECT count(*) FROM users WHERE email > 'u95';
> 6
SELECT email FROM users JOIN (VALUES ('u1@X'::citext), ('u250@x')) v(wanted) ON email = wanted;
> U1@x
> U250@x
SELECT strpos(c, 'BC'), replace(c, 'A', '\1'), split_part(c, 'B', 2), translate(c, 'Ab', 'x'), regexp_replace(c, 'C', '-', 'g'), regexp_match(c, 'B', 'c'),
	regexp_split_to_table(c, 'B'), strpos(c, 'BC'::text) FROM CAST('abcABC' AS citext) c;
> 2 | bcBC | cA | xcxC | ab-AB- | {B} | C | 5
> 2 | bcBC | cA | xcxC | ab-AB- | {B} | a | 5
> 2 | bcBC | cA | xcxC | ab-AB- | {B} | cA | 5
DROP TYPE citext;
! 2BP01 cannot drop type citext because extension citext requires it
DROP EXTENSION citext;
! 2BP01 cannot drop extension citext because other objects depend on it
DROP EXTENSION citext CASCADE;
SELECT 'a'::citext;
! 42704 type "citext" does not exist
