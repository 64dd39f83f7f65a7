-- The SQL/JSON functions that are keywords.
CREATE TABLE orders (id int, doc jsonb);
INSERT INTO orders VALUES (1, '{"who": "ann", "paid": true, "at": "2024-03-01 10:00:00+02", "lines": [{"sku": "a", "n": 2, "tags": ["x", "y"]}, {"sku": "b", "n": "many"}], "notes": ["late"]}'),
  (2, '{"who": null, "lines": []}'), (3, '[1, 2]'), (4, NULL);

SELECT id, json_value(doc, '$.who'), json_value(doc, '$.paid'), json_value(doc, '$.paid' RETURNING boolean), json_value(doc, '$.who' RETURNING jsonb) FROM orders;
> 1 | ann | t | t | "\"ann\""
> 2 | NULL | NULL | NULL | NULL
> 3 | NULL | NULL | NULL | NULL
> 4 | NULL | NULL | NULL | NULL
SELECT id, json_value(doc, '$.lines[1].n' RETURNING int DEFAULT -1 ON EMPTY DEFAULT -2 ON ERROR), json_value(doc, 'strict $.who' DEFAULT 'none' ON ERROR) FROM orders WHERE id < 4;
> 1 | -2 | ann
> 2 | -1 | NULL
> 3 | -1 | none
SELECT json_value(doc, '$.who' DEFAULT 'none' ON EMPTY DEFAULT 'none' ON ERROR) FROM orders WHERE id = 4;
> NULL
SELECT id, json_value(doc, '$.at.datetime()' RETURNING timestamptz), json_value(doc, '$.at.datetime("YYYY-MM-DD HH24:MI:SSTZH")') FROM orders;
> 1 | 2024-03-01 08:00:00+00 | 2024-03-01 08:00:00+00
> 2 | NULL | NULL
> 3 | NULL | NULL
> 4 | NULL | NULL
SELECT json_value(doc, '$.lines' ERROR ON ERROR) FROM orders WHERE id = 1;
! 2203F JSON path expression in JSON_VALUE must return single scalar item
SELECT json_value(doc, '$[*]' ERROR ON ERROR) FROM orders WHERE id = 3;
! 22034 JSON path expression in JSON_VALUE must return single scalar item
SELECT json_value(doc, '$.who' ERROR ON EMPTY NULL ON ERROR) FROM orders WHERE id = 3;
! 22035 no SQL/JSON item found for specified path
SELECT json_value(doc, '$.who' RETURNING int ERROR ON ERROR) FROM orders WHERE id = 1;
! 22P02 invalid input syntax for type integer: "ann"
SELECT json_value(doc, '$.who' RETURNING varchar(2)) FROM orders WHERE id = 1;
> NULL
SELECT json_value(doc, '$nobody') FROM orders;
! 42704 could not find jsonpath variable "nobody"
SELECT json_value(doc, '$' DEFAULT id ON EMPTY) FROM orders;
! 42804 can only specify a constant, non-aggregate function, or operator expression for DEFAULT
SELECT json_value(doc, '$' EMPTY ARRAY ON ERROR) FROM orders;
! 42601 invalid ON ERROR behavior
SELECT json_value(doc ->> 'who', '$') FROM orders;
! 22P02 invalid input syntax for type json

SELECT id, json_query(doc, '$.lines[*].sku'), json_query(doc, '$.lines[*].sku' WITH WRAPPER), json_query(doc, '$.notes' WITH CONDITIONAL WRAPPER EMPTY OBJECT ON EMPTY) FROM orders WHERE id < 4;
> 1 | NULL | ["a", "b"] | ["late"]
> 2 | NULL | NULL | {}
> 3 | NULL | NULL | {}
SELECT id, json_query(doc, '$.who' RETURNING text), json_query(doc, '$.who' RETURNING text OMIT QUOTES), json_query(doc, '$' RETURNING int[]) FROM orders;
> 1 | "\"ann\"" | ann | NULL
> 2 | null | null | NULL
> 3 | NULL | NULL | {1,2}
> 4 | NULL | NULL | NULL
SELECT json_query(doc, '$' WITH WRAPPER OMIT QUOTES) FROM orders;
! 42601 SQL/JSON QUOTES behavior must not be specified when WITH WRAPPER is used
SELECT json_query(doc, '$.who' RETURNING int EMPTY ARRAY ON ERROR) FROM orders;
! 42804 could not coerce ON ERROR expression (EMPTY ARRAY) to the RETURNING type
SELECT id, json_exists(doc, '$.lines[*] ? (@.n > $least)' PASSING id AS least), json_exists(doc, 'strict $.paid' UNKNOWN ON ERROR) FROM orders;
> 1 | t | t
> 2 | f | NULL
> 3 | f | NULL
> 4 | NULL | NULL
SELECT json_exists('"2024-01-02"', '$.datetime() ? (@ > $day)' PASSING date '2024-01-01' AS day), json_query('1', '$v' PASSING '{"a": 1}' FORMAT JSON AS v);
> t | {"a": 1}

SELECT id, t.* FROM orders, json_table(doc, '$' COLUMNS (who text, paid boolean EXISTS,
  NESTED '$.lines[*]' COLUMNS (line FOR ORDINALITY, n int DEFAULT 0 ON ERROR, NESTED '$.tags[*]' COLUMNS (tag text PATH '$'), whole jsonb PATH '$'),
  NESTED '$.notes[*]' COLUMNS (note text PATH '$'))) t;
> 1 | ann | t | 1 | 2 | {"n": 2, "sku": "a", "tags": ["x", "y"]} | x | NULL
> 1 | ann | t | 1 | 2 | {"n": 2, "sku": "a", "tags": ["x", "y"]} | y | NULL
> 1 | ann | t | 2 | 0 | {"n": "many", "sku": "b"} | NULL | NULL
> 1 | ann | t | NULL | NULL | NULL | NULL | late
> 2 | NULL | f | NULL | NULL | NULL | NULL | NULL
> 3 | NULL | f | NULL | NULL | NULL | NULL | NULL
SELECT id, sku FROM orders LEFT JOIN json_table(doc, '$.lines[*] ? (@.sku <> $but)' PASSING 'a' AS but COLUMNS (sku text)) ON true;
> 1 | b
> 2 | NULL
> 3 | NULL
> 4 | NULL
SELECT count(*) FROM orders, json_table(doc, 'strict $.lines[*]' COLUMNS (n int));
> 2
SELECT count(*) FROM orders, json_table(doc, 'strict $.lines[*]' COLUMNS (n int) ERROR ON ERROR);
! 2203A jsonpath member accessor can only be applied to an object
SELECT * FROM json_table('1', '$' AS p COLUMNS (p int));
! 42712 duplicate JSON_TABLE column or path name: p
CREATE VIEW lines AS SELECT id, sku, json_value(doc, '$.who') AS who FROM orders, json_table(doc, '$.lines[*]' COLUMNS (sku text)) l;
ALTER TABLE orders RENAME doc TO body;
TABLE lines;
> 1 | a | ann
> 1 | b | ann

SELECT json_object('id': id, 'who': body ->> 'who' ABSENT ON NULL), json_array(id, NULL, body -> 'who'), json_array(id, NULL NULL ON NULL RETURNING bytea) FROM orders;
> {"id" : 1, "who" : "ann"} | [1, "ann"] | \x5b312c206e756c6c5d
> {"id" : 2} | [2, null] | \x5b322c206e756c6c5d
> {"id" : 3} | [3] | \x5b332c206e756c6c5d
> {"id" : 4} | [4] | \x5b342c206e756c6c5d
SELECT json_object('a': '[1]' FORMAT JSON, 'b': '[1]' RETURNING text), json_array(SELECT id FROM orders ORDER BY id), json_array(SELECT 1 WHERE false);
> {"a" : [1], "b" : "[1]"} | [1, 2, 3, 4] | NULL
SELECT json_object(1: 1, '1': NULL ABSENT ON NULL WITH UNIQUE);
! 22030 duplicate JSON object key value: "1"
SELECT json_arrayagg(body ->> 'who' ORDER BY id), json_arrayagg(id ORDER BY id DESC RETURNING jsonb) FILTER (WHERE id > 1), json_objectagg(id: body -> 'paid' ABSENT ON NULL) FROM orders;
> ["ann"] | [4, 3, 2] | {"1": true}
SELECT json_objectagg(id % 2: id WITH UNIQUE) FROM orders;
! 22030 duplicate JSON object key value: "1"
SELECT json(' [1] '), json_scalar(date '2024-01-01'), json_scalar(NULL), json_serialize('{"a" : 1}' RETURNING bytea);
> " [1] " | "\"2024-01-01\"" | NULL | \x7b226122203a20317d
SELECT json('[{"a": 1, "\u0061": 2}]' WITH UNIQUE KEYS);
! 22030 duplicate JSON object key value
SELECT s, s IS JSON, s IS JSON SCALAR, s IS NOT JSON ARRAY, s IS JSON OBJECT WITH UNIQUE KEYS FROM unnest(ARRAY['', ' 1 ', '[]', '{"a": {"b": 1, "b": 2}}', '{}', NULL]) s;
> " 1 " | t | t | t | f
> "" | f | f | t | f
> NULL | NULL | NULL | NULL | NULL
> [] | t | f | f | f
> {"a": {"b": 1, "b": 2}} | t | f | t | f
> {} | t | f | t | t
SELECT 1 IS JSON;
! 42804 cannot use type integer in IS JSON predicate

-- A template must fit its text exactly.
SELECT s, jsonb_path_query_first(to_jsonb(s), '$.datetime("DD/MM/YYYY HH24:MI")', '{}', true) FROM unnest(ARRAY['01/02/2024 10:30', '01-02-2024 10:30', '01/02/2024', '01/02/2024 10:30 x']) s;
> 01-02-2024 10:30 | NULL
> 01/02/2024 10:30 x | NULL
> 01/02/2024 10:30 | "\"2024-02-01T10:30:00\""
> 01/02/2024 | NULL
SELECT jsonb_path_query('"10:30:01.256 -05:30"', '$.datetime("HH24:MI:SS.FF2 TZH:TZM")'), jsonb_path_query('"2024T10"', '$.datetime("YYYY\"T\"MM").type()');
> "\"10:30:01.26-05:30\"" | "\"date\""
SELECT jsonb_path_query('"2024T10"', '$.datetime("YYYYTMM")', '{}', true);
! 22007 invalid datetime format separator: "M"

-- A path is shown as PostgreSQL shows it, and keeps its meaning.
SELECT p, jsonb_path_query_first('{"a": 2}', p) FROM (VALUES ('(-$.a).abs() > 1'::jsonpath), ('($.a + 1).type()'), ('$ ? ((@.a * 2).abs() == 4)'), ('(exists($.a)).type()'), ('(1).type()')) v(p);
> $?(@."a" * 2.abs() == 4) | {"a": 2}
> ($."a" + 1).type() | "\"number\""
> (-$."a".abs() > 1) | true
> (1).type() | "\"number\""
> exists ($."a").type() | "\"boolean\""

-- Only a path that no setting can sway may generate a column.
CREATE TABLE events (doc jsonb, kind text GENERATED ALWAYS AS (json_value(doc, '$.kind')) STORED);
INSERT INTO events VALUES ('{"kind": "click"}') RETURNING kind;
> click
ALTER TABLE events ADD early boolean GENERATED ALWAYS AS (json_exists(doc, '$.at.datetime() ? (@ < "2024-01-01".datetime())')) STORED;
! 42P17 generation expression is not immutable

-- A result that breaks its domain is an error like any other, but one that ON EMPTY or ON ERROR gives cannot be coerced.
CREATE DOMAIN small_count AS int NOT NULL CHECK (VALUE < 10);
SELECT json_value(d, '$.n' RETURNING small_count DEFAULT 1 ON EMPTY DEFAULT 2 ON ERROR) FROM (VALUES (jsonb '{"n": 7}'), ('{"n": 70}'), ('{}'), ('{"n": "x"}')) v(d);
> 1
> 2
> 2
> 7
SELECT json_value('{"n": 70}', '$.n' RETURNING small_count);
! 42804 could not coerce ON ERROR expression (NULL) to the RETURNING type
SELECT json_value('{}', '$.n' RETURNING small_count DEFAULT 2 ON ERROR);
! 42804 could not coerce ON EMPTY expression (NULL) to the RETURNING type
SELECT json_value('{}', '$.n' RETURNING small_count DEFAULT 50::small_count ON EMPTY DEFAULT 2 ON ERROR);
! 42804 could not coerce ON EMPTY expression (DEFAULT) to the RETURNING type
SELECT json_value('{"n": 7}', '$.n' RETURNING small_count DEFAULT 50::small_count ON EMPTY);
> 7
SELECT json_value('{"n": 70}', '$.n' RETURNING small_count ERROR ON ERROR);
! 23514 value for domain small_count violates check constraint "small_count_check"
SELECT json_query('{"n": 7}', '$' RETURNING jsonpath), json_value('"$.a"', '$' RETURNING jsonpath);
> NULL | $."a"
SELECT json_query('{"n": 7}', '$' RETURNING jsonpath ERROR ON ERROR);
! 42601 syntax error at or near "{" of jsonpath input
SELECT json_array(RETURNING bytea FORMAT JSON ENCODING ebcdic);
! 22023 unrecognized JSON encoding: ebcdic

-- The pairs that keyvalue makes are numbered after the variables.
SELECT json_query('{"a": {"b": 1}}', '$.keyvalue().value.keyvalue().id');
> 10000000048
SELECT * FROM json_table('{"a": {"b": 1}}', '$.keyvalue().value.keyvalue()' PASSING 1 AS x, 2 AS y, 3 AS z COLUMNS (id bigint));
> 40000000048
