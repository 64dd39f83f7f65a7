-- Whole rows: what a source's name stands for, stars among values, row types, and comparing records.
CREATE TABLE t (a int, b text);
CREATE TABLE u (a int, c int);
CREATE VIEW v AS SELECT * FROM t;
INSERT INTO t VALUES (1, 'x'), (NULL, NULL);
INSERT INTO u VALUES (1, 5), (2, 6);

-- The alias of a function that gives one value is that value.
SELECT e, e.value, e ->> 'q', to_jsonb(e.*) FROM jsonb_array_elements('[{"q":1}]') e;
> {"q": 1} | {"q": 1} | 1 | {"q": 1}
SELECT e, upper(e), e.upper FROM json_array_elements_text('["dark red"]') e (colour);
> dark red | DARK RED | DARK RED
SELECT jsonb_array_elements_text FROM jsonb_array_elements_text('["red"]');
> red
SELECT e FROM ROWS FROM (jsonb_array_elements_text('["red"]')) e;
> red
SELECT e FROM jsonb_array_elements_text('["red"]') WITH ORDINALITY e;
> (red,1)
SELECT e FROM jsonb_to_record('{"k":1}') e (k int);
> (1)
SELECT a, e FROM t LEFT JOIN jsonb_array_elements_text('["red"]') e ON a = 1;
> 1 | red
> NULL | NULL
SELECT (e).value FROM jsonb_array_elements('[1]') e;
! 42809 column notation .value applied to type jsonb, which is not a composite type

-- Column aliases do not rename the fields of a table's or a view's row.
SELECT row_to_json(r), (r).x, r.x, x(r) FROM t r (x, y) WHERE x = 1;
> {"a":1,"b":"x"} | 1 | 1 | 1
SELECT row_to_json(r) FROM v r (x) WHERE x = 1;
> {"a":1,"b":"x"}
SELECT row_to_json(r) FROM unnest(ARRAY(SELECT t FROM t)) r (x) WHERE x = 1;
> {"a":1,"b":"x"}
SELECT (q).a FROM (SELECT r AS q FROM t r (x, y)) s;
> 1
> NULL
SELECT (q).x FROM (SELECT r AS q FROM t r (x, y)) s;
! 42703 column "x" not found in data type t
SELECT (r).a FROM t r (x, y);
! 42703 column r.a does not exist
SELECT row_to_json(r) FROM (SELECT * FROM t) r (x) WHERE x = 1;
> {"x":1,"b":"x"}
WITH w AS (SELECT * FROM t) SELECT row_to_json(r) FROM w r (x) WHERE x = 1;
> {"x":1,"b":"x"}
SELECT row_to_json(r) FROM (t JOIN u USING (a)) r (x, y);
> {"x":1,"y":"x","c":5}
SELECT row_to_json(r) FROM jsonb_each('{"k":1}') WITH ORDINALITY r (x);
> {"x":"k","value":1,"ordinality":1}

-- A field and a call of one argument can be written as each other.
SELECT t.row_to_json, (t).to_jsonb, b(t), (b).upper FROM t WHERE a = 1;
> {"a":1,"b":"x"} | {"a": 1, "b": "x"} | x | X
SELECT t.count FROM t;
> 2
SELECT t.text FROM t;
! 42703 column t.text does not exist

SELECT t, t IS NULL, (SELECT to_jsonb(t)) FROM t GROUP BY t;
> (,) | t | {"a": null, "b": null}
> (1,x) | f | {"a": 1, "b": "x"}
SELECT t FROM t GROUP BY a, b;
! 42803 column "t.*" must appear in the GROUP BY clause or be used in an aggregate function
SELECT (SELECT t) FROM t GROUP BY a, b;
! 42803 subquery uses ungrouped column "t.*" from outer query

-- A star among values is spread over the columns.
CREATE TABLE dest (LIKE t);
MERGE INTO dest USING t ON false WHEN NOT MATCHED THEN INSERT VALUES (t.*);
MERGE INTO dest USING u ON false WHEN NOT MATCHED THEN INSERT (b, a) VALUES ((u).*);
INSERT INTO dest VALUES ((ROW(7, 'y'::text)).*), (8, DEFAULT);
SELECT * FROM dest;
> 1 | x
> 5 | 1
> 6 | 2
> 7 | y
> 8 | NULL
> NULL | NULL
INSERT INTO dest VALUES ((ROW(7, 'y'::text)).*), (8);
! 42601 VALUES lists must all be the same length
UPDATE dest SET (b, a) = ROW(u.*) FROM u WHERE u.a = 2 AND dest.a = 8;
UPDATE dest SET b = t.* FROM t WHERE t.a = dest.a;
UPDATE dest SET (a, b) = ROW(u.*, 1) FROM u;
! 42601 number of columns does not match number of values
SELECT * FROM dest;
> 1 | (1,x)
> 5 | 1
> 6 | 2
> 6 | 2
> 7 | y
> NULL | NULL

-- Row types.
CREATE TABLE priced (name varchar(3), price numeric(5, 2), tags text[]);
SELECT * FROM jsonb_populate_record(NULL::priced, '{"price":1.234,"tags":["a"],"other":1}');
> NULL | 1.23 | {a}
SELECT p, p.name FROM json_populate_recordset(NULL::priced, '[{"name":"a"},{}]') p;
> (,,) | NULL
> (a,,) | a
SELECT (jsonb_populate_record(t, '{"b":"new"}')).*, jsonb_populate_record(NULL::t, NULL) FROM t;
> 1 | new | NULL
> NULL | new | NULL
SELECT * FROM jsonb_populate_record(NULL::priced, '{"name":"long"}');
! 22001 value too long for type character varying(3)
SELECT * FROM json_populate_record(NULL::record, '{"k":1}') r (k int);
> 1
SELECT to_json(ROW('long', 1, '{}')::priced), NULL::t IS NULL, (s::t).b FROM (SELECT 1, 2) s;
> {"name":"lon","price":1.00,"tags":[]} | t | 2
SELECT ROW(1)::t;
! 42846 cannot cast type record to t
SELECT u::t FROM u;
! 42846 cannot cast type u to t
SELECT t FROM t UNION ALL SELECT u FROM u;
! 42846 UNION could not convert type u to t
SELECT * FROM unnest(ARRAY[ROW(1, 2)]);
! 42601 a column definition list is required for functions returning "record"
SELECT * FROM unnest(ARRAY[ROW(1, 2)]) r (k int);
! 42804 function return row and query-specified return row do not match
SELECT * FROM unnest(ARRAY(SELECT t FROM t)) r (a int, b text);
! 42601 a column definition list is redundant for a function returning a named composite type
SELECT '(1,2)'::record;
! 0A000 input of anonymous composite types is not implemented
SELECT t = '(1,x)' FROM t;
! 0A000 input of anonymous composite types is not implemented

-- Records are compared up to their first difference, and their fields must agree so far.
SELECT t = u FROM t, u;
! 42804 cannot compare dissimilar column types text and integer at record column 2
SELECT t = u, t < u, t IS DISTINCT FROM u, t = ANY (ARRAY[u]) FROM t, u WHERE u.a = 2;
> f | f | t | f
> f | t | t | f
SELECT t = ANY (ARRAY[u]) FROM t, u;
! 42804 cannot compare dissimilar column types text and integer at record column 2
SELECT ARRAY[ROW(t.*)] = ARRAY[ROW(u.*)] FROM t, u;
! 42804 cannot compare dissimilar column types text and integer at record column 2
SELECT t > ANY (SELECT u FROM u) FROM t;
! 42804 cannot compare dissimilar column types text and integer at record column 2
SELECT r = ROW(1, 5, 0) FROM u r;
! 42804 cannot compare record types with different numbers of columns
SELECT r < ROW(3, 5, 0) FROM u r;
> t
> t
SELECT r = r FROM (SELECT ROW(1, '{}'::json)) s (r);
! 42883 could not identify an equality operator for type json
SELECT ROW(1, 2) UNION SELECT ROW(1, 2::bigint);
! 42804 cannot compare dissimilar column types integer and bigint at record column 2
SELECT r FROM (VALUES (ROW(1, 2)), (ROW(1, 2, 3))) s (r) ORDER BY r;
! 42804 cannot compare record types with different numbers of columns
SELECT count(DISTINCT CASE WHEN a = 1 THEN ROW(ROW(1)) ELSE ROW(ROW('1'::text)) END) FROM u;
! 42804 cannot compare dissimilar column types integer and text at record column 1
SELECT ARRAY[ROW(1)] @> ARRAY[ROW(1::bigint)];
! 42804 cannot compare dissimilar column types bigint and integer at record column 1
SELECT r IS NULL, r IS NOT NULL FROM (VALUES (ROW(1, 2)), (ROW(NULL::text)), (ROW(1, 2, NULL::int)), (NULL)) s (r);
> f | f
> f | t
> t | f
> t | f

-- The direct arguments of an ordered-set aggregate do not choose its query, and may not come from an inner one.
SELECT (SELECT percentile_cont(u.a / 10.0) WITHIN GROUP (ORDER BY t.a) FROM u LIMIT 1) FROM t;
! 42803 outer-level aggregate cannot contain a lower-level variable in its direct arguments
SELECT (SELECT rank(u.a) WITHIN GROUP (ORDER BY t.a) FROM u LIMIT 1) FROM t;
! 42803 outer-level aggregate cannot contain a lower-level variable in its direct arguments
SELECT (SELECT percentile_cont(t.a / 10.0) WITHIN GROUP (ORDER BY t.a)) FROM t;
! 42803 subquery uses ungrouped column "t.a" from outer query
SELECT (SELECT percentile_cont(t.a / 10.0) WITHIN GROUP (ORDER BY t.a)) FROM t GROUP BY a;
> 1
> NULL
SELECT (SELECT percentile_cont(t.a / 10.0) WITHIN GROUP (ORDER BY 3) FROM u) FROM t;
> 3
> NULL

-- A set of records is padded with nulls, and not with rows of them.
SELECT jsonb_each('{"k":1}'), generate_series(1, 2);
> (k,1) | 1
> NULL | 2
SELECT key(jsonb_each('{"k":1}')), (jsonb_each('{"k":1}')).value;
> k | 1
SELECT (jsonb_each('{"k":1}')).key, count(*) FROM t GROUP BY jsonb_each('{"k":1}');
> k | 2
SELECT * FROM key(jsonb_each('{"k":1}'));
! 0A000 set-returning functions must appear at top level of FROM

SELECT * FROM jsonb_to_record('{"k":1}'::json) r (k int);
! 42883 function jsonb_to_record(json) does not exist
SELECT * FROM unnest(ARRAY[ROW(1), ROW('a'::text)]) r (k int);
! 42804 rows returned by function are not all of the same row type
SELECT * FROM unnest(ARRAY[(1, 'x'), NULL]::t[]) WITH ORDINALITY;
> 1 | x | 1
> NULL | NULL | 2
SELECT coalesce(t, ROW(1, 'x'::text)) FROM t;
! 42804 COALESCE types t and record cannot be matched
SELECT (t).tableoid::regclass FROM t WHERE a = 1;
> t
SELECT (SELECT j::text) FROM (t JOIN u USING (a)) j GROUP BY j;
> (1,x,5)
WITH added AS (INSERT INTO dest VALUES (9, 'z') RETURNING dest) SELECT (dest).* FROM added;
> 9 | z
SELECT j FROM (SELECT) one LEFT JOIN (t JOIN u USING (a) AS j) ON false;
> ()
SELECT (1, NULL)::t IN ((1, NULL)::t), (1, NULL)::t = (1, NULL)::t;
> NULL | t
SELECT j IN (j) FROM t FULL JOIN u USING (a) AS j;
> NULL
> t
> t
SELECT (SELECT j::text) FROM t JOIN u USING (a) AS j GROUP BY j;
> (1)
SELECT * FROM (SELECT 1 AS c, 2 AS c) s JOIN (VALUES (c)) v ON true;
! 42702 column reference "c" is ambiguous
SELECT to_date('2024', 'Y,YYY');
! 22007 invalid input string for "Y,YYY"
SELECT n FROM (VALUES (1), (2), (NULL)) o(n), LATERAL (VALUES ((SELECT 1), o.*)) v(a, b) WHERE b > 1;
> 2
SELECT n FROM (VALUES (1), (2), (NULL)) o(n), LATERAL (VALUES ((SELECT 1), o.*), ((SELECT 2), o.*)) v(a, b) WHERE b > 1;
> 2
> 2
