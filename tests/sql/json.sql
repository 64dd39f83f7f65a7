-- json, jsonb and jsonpath.
CREATE TABLE docs (id int, j json, b jsonb);
INSERT INTO docs SELECT id, doc::json, doc::jsonb FROM (VALUES (1, '{"tags": ["a","b"], "n" : 1.0, "n": 2e0}'), (2, '[1, {"n": null}, "\u00e9"]'),
  (3, '1.0'), (4, '1'), (5, NULL), (6, '[]')) v(id, doc);
SELECT id, j -> 'tags', b ->> 'n', j ->> -1, b #> '{1,n}', jsonb_typeof(b), json_strip_nulls(j) FROM docs ORDER BY b, id;
> 6 | NULL | NULL | NULL | NULL | array | []
> 3 | NULL | NULL | NULL | NULL | number | 1.0
> 4 | NULL | NULL | NULL | NULL | number | 1
> 2 | NULL | NULL | é | null | array | [1,{},"é"]
> 1 | ["a","b"] | 2 | NULL | NULL | object | {"tags":["a","b"],"n":1.0,"n":2e0}
> 5 | NULL | NULL | NULL | NULL | NULL | NULL
SELECT count(DISTINCT b) FROM docs;
> 4
SELECT id, b @> '{"tags": ["b"]}', b @> '1', b ? 'é', b ?& '{n,tags}', b || '{"z": 0}' FROM docs ORDER BY id;
> 1 | t | f | f | t | {"n": 2, "z": 0, "tags": ["a", "b"]}
> 2 | f | t | t | f | [1, {"n": null}, "é", {"z": 0}]
> 3 | f | t | f | f | [1.0, {"z": 0}]
> 4 | f | t | f | f | [1, {"z": 0}]
> 5 | NULL | NULL | NULL | NULL | NULL
> 6 | f | f | f | f | [{"z": 0}]
SELECT b - 'n', b #- '{tags,0}', jsonb_set(b, '{tags,9}', 'true'), jsonb_insert(b, '{tags,0}', '0', true), jsonb_pretty(b), (b -> 'n')::int FROM docs WHERE id = 1;
> {"tags": ["a", "b"]} | {"n": 2, "tags": ["b"]} | {"n": 2, "tags": ["a", "b", true]} | {"n": 2, "tags": ["a", 0, "b"]} | "{\n    \"n\": 2,\n    \"tags\": [\n        \"a\",\n        \"b\"\n    ]\n}" | 2
SELECT b - 'n' FROM docs WHERE id = 3;
! 22023 cannot delete from scalar
SELECT key, value FROM docs, json_each_text(j) WHERE id = 1 ORDER BY 1, 2;
> n | 1.0
> n | 2e0
> tags | ["a","b"]
SELECT value FROM docs, jsonb_array_elements(b) WHERE id = 2 ORDER BY 1;
> "\"é\""
> 1
> {"n": null}
SELECT json_agg(id ORDER BY id), jsonb_object_agg(id, b), json_object_agg(id, id ORDER BY id) FROM docs;
> [1, 2, 3, 4, 5, 6] | {"1": {"n": 2, "tags": ["a", "b"]}, "2": [1, {"n": null}, "é"], "3": 1.0, "4": 1, "5": null, "6": []} | { "1" : 1, "2" : 2, "3" : 3, "4" : 4, "5" : 5, "6" : 6 }
SELECT json_build_object('at', timestamptz '2024-01-01', 1, ARRAY[1.5, 'NaN']), to_jsonb(d), jsonb_object('{a,1}') FROM docs d WHERE id = 4;
> {"at" : "2024-01-01T00:00:00+00:00", "1" : [1.5,"NaN"]} | {"b": 1, "j": 1, "id": 4} | {"a": "1"}
SELECT * FROM json_to_record('{"a": 1, "b": [1, 2]}') AS r(a int, b int[], c text);
> 1 | {1,2} | NULL
SELECT j = j FROM docs;
! 42883 operator does not exist: json = json
SELECT '{"a": 1,}'::jsonb;
! 22P02 invalid input syntax for type json
SELECT id, b @? '$.tags[*] ? (@ starts with "b")', b @@ '$.n == 2', jsonb_path_query_array(b, '$.** ? (@ >= $min).type()', '{"min": 1}') FROM docs ORDER BY id;
> 1 | t | t | ["number"]
> 2 | f | f | ["number", "number"]
> 3 | f | f | ["number"]
> 4 | f | f | ["number"]
> 5 | NULL | NULL | NULL
> 6 | f | f | []
SELECT jsonb_path_query('[1.5, "2", 3]', '$[0, last - 1].double().ceiling()'), jsonb_path_query_first('{"a": 7}', '$.a % 4 * -2');
> 2 | -6
> 2 | -6
SELECT jsonb_path_query('{}', 'strict $.a');
! 2203A JSON object does not contain key "a"
SELECT jsonb_path_query_array('["2024-01-01", "2023-12-31 23:00:00.5", "10:00:00"]', '$[*].datetime() ? (@ < "2024-01-01".date())');
> ["2023-12-31T23:00:00.5"]
SELECT jsonb_path_match_tz('"2024-01-01 01:00:00+02"', '$.datetime() < "2024-01-01".date()');
> t
SELECT jsonb_path_match('"2024-01-01 01:00:00+02"', '$.datetime() < "2024-01-01".date()');
! 0A000 cannot convert value from date to timestamptz without time zone usage

-- Assigning to a subscript makes what the path lacks.
CREATE TABLE notes (id int, d jsonb);
INSERT INTO notes VALUES (1, NULL), (2, '{"a": {"b": 1}, "l": [1]}');
INSERT INTO notes (id, d['x'][1]) VALUES (3, 'true');
UPDATE notes SET d['a']['c'] = '2', d['l'][3]['k'] = NULL RETURNING *;
> 1 | {"a": {"c": 2}, "l": [null, null, null, {"k": null}]}
> 2 | {"a": {"b": 1, "c": 2}, "l": [1, null, null, {"k": null}]}
> 3 | {"a": {"c": 2}, "l": [null, null, null, {"k": null}], "x": [null, true]}
UPDATE notes SET d['l'][-1] = '"last"', d['a'] = d['a']['c'] RETURNING *;
> 1 | {"a": 2, "l": [null, null, null, "last"]}
> 2 | {"a": 2, "l": [1, null, null, "last"]}
> 3 | {"a": 2, "l": [null, null, null, "last"], "x": [null, true]}
UPDATE notes SET d['l'][-9] = '0';
! 22023 path element at position 2 is out of range: -9
UPDATE notes SET d['l']['key'] = '0';
! 22P02 path element at position 2 is not an integer: "key"
UPDATE notes SET d['a']['deeper'] = '0';
! 22023 cannot replace existing key
UPDATE notes SET d[NULL] = '0';
! 22004 jsonb subscript in assignment must not be null
UPDATE notes SET d['a'] = 1;
! 42804 subscripted assignment to "d" requires type jsonb but expression is of type integer
INSERT INTO notes (id, d[1]) VALUES (4, '1') RETURNING d;
> [null, 1]
INSERT INTO notes (id, d['1']) VALUES (5, '1') RETURNING d;
> {"1": 1}
