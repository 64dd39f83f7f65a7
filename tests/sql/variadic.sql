CREATE TABLE v (id int, a text[], n int[]);
INSERT INTO v VALUES (1, '{a,b}', '{1,NULL}'), (2, '{}', '{}'), (3, NULL, NULL), (4, '{a,NULL}', '{{1,2},{3,4}}');
SELECT id, concat(VARIADIC a), concat_ws('-', VARIADIC n), num_nulls(VARIADIC n), num_nonnulls(VARIADIC a) FROM v;
> 1 | ab | 1 | 1 | 2
> 2 | "" | "" | 0 | 0
> 3 | NULL | NULL | NULL | NULL
> 4 | a | 1-2-3-4 | 0 | 1
SELECT id, json_build_array(VARIADIC n), jsonb_build_object(VARIADIC a), jsonb_extract_path('{"a":{"b":1}}', VARIADIC a) FROM v;
> 1 | [1, null] | {"a": "b"} | 1
> 2 | [] | {} | {"a": {"b": 1}}
> 3 | NULL | NULL | NULL
> 4 | [1, 2, 3, 4] | {"a": null} | NULL
SELECT format('%s/%L', VARIADIC a), format('x', VARIADIC NULL::text[]), json_extract_path_text('{"a":{"b":1}}', VARIADIC '{a,b}') FROM v WHERE id IN (1, 4);
> a/'b' | x | 1
> a/NULL | x | 1
SELECT format('%s', VARIADIC a) FROM v WHERE id = 2;
! 22023 too few arguments for format()
SELECT concat(VARIADIC id) FROM v;
! 42804 VARIADIC argument must be an array
