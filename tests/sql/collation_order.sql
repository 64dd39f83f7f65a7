CREATE TABLE people (id int, plain text, de text COLLATE "de-x-icu", sv varchar(9) COLLATE "sv-SE-x-icu", padded char(6) COLLATE "unicode");
INSERT INTO people SELECT id, name, name, name, name FROM unnest('{Zoe,ärger,apfel,Apfel,Öl,ohr,NULL,apfel}'::text[]) WITH ORDINALITY AS n(name, id);

-- Everything that orders text heeds the collation.
SELECT plain FROM people ORDER BY plain;
> Apfel
> Zoe
> apfel
> apfel
> ohr
> Öl
> ärger
> NULL
SELECT de FROM people ORDER BY de DESC LIMIT 4;
> NULL
> Zoe
> Öl
> ohr
SELECT DISTINCT sv FROM people ORDER BY 1;
> apfel
> Apfel
> ohr
> Zoe
> ärger
> Öl
> NULL
SELECT DISTINCT ON (de) de, id FROM people ORDER BY de, id DESC;
> apfel | 8
> Apfel | 4
> ärger | 2
> ohr | 6
> Öl | 5
> Zoe | 1
> NULL | 7
SELECT id FROM people ORDER BY de COLLATE "C", id;
> 4
> 1
> 3
> 8
> 6
> 5
> 2
> 7
SELECT plain FROM people ORDER BY plain COLLATE "unicode" FETCH FIRST 1 ROW WITH TIES;
> apfel
> apfel
SELECT min(de), max(de), max(sv), min(plain), max(padded) || '|', max(ARRAY[de]), min(plain COLLATE "en-x-icu") FROM people;
> apfel | Zoe | Öl | Apfel | "Zoe|" | {NULL} | apfel
SELECT string_agg(plain, ' ' ORDER BY sv, id), array_agg(DISTINCT de ORDER BY de DESC) FROM people;
> apfel apfel Apfel ohr Zoe ärger Öl | {NULL,Zoe,Öl,ohr,ärger,Apfel,apfel}
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY de), mode() WITHIN GROUP (ORDER BY sv), rank('b') WITHIN GROUP (ORDER BY de) FROM people;
> ärger | apfel | 5
SELECT id, rank() OVER (ORDER BY de), max(sv) OVER (ORDER BY id), greatest(de, 'b'), de BETWEEN 'a' AND 'B', de < ALL ('{b,C}'), (de, id) > ('apfel', 3), de ~<~ 'b'
FROM people ORDER BY id;
> 1 | 7 | Zoe | Zoe | f | f | t | t
> 2 | 4 | ärger | b | t | t | t | f
> 3 | 1 | ärger | b | t | t | f | t
> 4 | 3 | ärger | b | t | t | t | t
> 5 | 6 | Öl | Öl | f | f | t | f
> 6 | 5 | Öl | ohr | f | f | t | f
> 7 | 8 | Öl | b | NULL | NULL | NULL | NULL
> 8 | 1 | Öl | b | t | t | t | t
SELECT max(s), width_bucket('b' COLLATE "unicode", '{a,C}') FROM unnest(ARRAY['b' COLLATE "unicode", 'C']) s;
> C | 1
SELECT count(*) FROM people WHERE de < 'b';
> 4
SELECT 'a' < 'B', 'a' < 'B' COLLATE "unicode", 'a' COLLATE "unicode" = 'A';
> f | t | f

-- It passes through expressions, queries and the relations made from them.
SELECT name FROM (SELECT upper(de) AS name FROM people UNION SELECT 'B') s ORDER BY name;
> APFEL
> ÄRGER
> B
> OHR
> ÖL
> ZOE
> NULL
SELECT plain COLLATE "sv-x-icu" AS name, count(*) FROM people GROUP BY 1 ORDER BY 1;
> apfel | 2
> Apfel | 1
> ohr | 1
> Zoe | 1
> ärger | 1
> Öl | 1
> NULL | 1
SELECT id / 3 FROM people GROUP BY 1 ORDER BY max(de), 1;
> 2
> 1
> 0
CREATE VIEW swedish AS SELECT plain COLLATE "sv-x-icu" AS name FROM people;
CREATE TABLE copied AS TABLE swedish;
SELECT max(name), (SELECT max(name) FROM swedish) FROM copied;
> Öl | Öl
SELECT column_name, collation_name FROM information_schema.columns WHERE table_name IN ('people', 'copied') AND table_schema = current_schema;
> de | de-x-icu
> id | NULL
> name | sv-x-icu
> padded | unicode
> plain | NULL
> sv | sv-SE-x-icu
SELECT collname, collprovider FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = 'people'::regclass;
> de-x-icu | i
> default | d
> sv-SE-x-icu | i
> unicode | i

SELECT de < sv FROM people;
! 42P22 could not determine which collation to use for string comparison
SELECT de COLLATE "C" < sv COLLATE "unicode" FROM people;
! 42P21 collation mismatch between explicit collations "C" and "unicode"
SELECT 'a' COLLATE "nothing";
! 42704 collation "nothing" for encoding "UTF8" does not exist
-- @shoal
SELECT id FROM people ORDER BY ROW(de, id);
! 0A000 ordering records by text that has a linguistic collation is not supported

CREATE DOMAIN word AS text COLLATE "unicode";
CREATE TYPE entry AS (headword text COLLATE "unicode");
SELECT max(plain::word), max((ROW(plain)::entry).headword), max((CASE WHEN id > 0 THEN ROW(plain)::entry END).headword) FROM people;
> Zoe | Zoe | Zoe
