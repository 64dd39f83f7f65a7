-- Asked only whether there is an item, a lax sign passes over what is no number.
SELECT jsonb '["1",2,0,3]' @? '-$[*]', jsonb '["1"]' @? '-$[*]', jsonb '["1",2]' @? 'strict -$[*]', jsonb '["1",2]' @? '(-$[*]).abs()', jsonb '["1",2]' @@ 'exists (+$[*])';
> t | f | NULL | NULL | t
SELECT jsonb_path_query('["1",2]', '-$[*]');
! 2203B operand of unary jsonpath operator - is not a numeric value
-- The ids of keyvalue.
SELECT jsonb_path_query_array('[{"a": 1, "b": [1, 2.50]}, "é", 1e400, {"c": {"a": "bbb"}}]', 'strict $.** ? (@.type() == "object").keyvalue().id');
> [20, 20, 96, 112]
SELECT jsonb_path_query_array('{"a": {"x": 1}, "b": {"y": {"z": 2}}}', '$.keyvalue().value.keyvalue()');
> [{"id": 20000000048, "key": "x", "value": 1}, {"id": 40000000048, "key": "y", "value": {"z": 2}}]
SELECT jsonb_path_query_array('{}', '$v.keyvalue().id', '{"u": 0.00001, "v": {"a": 1}}'), jsonb '{"a": {"b": 1}}' @@ '$.keyvalue().keyvalue().id == 10000000000';
> [10000000032] | t
-- What silence forgives.
SELECT jsonb_path_query_array('[1, [2]]', 'strict $.**.abs()', '{}', true), jsonb_path_query_array('[[1]]', '$.**{last to 2}');
> [1] | []
SELECT jsonb '1' @? '$.decimal(0)';
! 22023 NUMERIC precision 0 must be between 1 and 1000
SELECT '$.decimal(1.5)'::jsonpath;
! 42601 syntax error at or near "1.5" of jsonpath input
SELECT '$ like_regex "("'::jsonpath;
! 2201B invalid regular expression: parentheses () not balanced
SELECT jsonb_path_query('" yes"', '$.boolean()');
! 22036 argument " yes" of jsonpath item method .boolean() is invalid for type boolean
SELECT jsonb_path_query_array('[5, 6, 0]', '$[$[2] ? (@ < last)]'), jsonb '"A.b"' @@ '$ like_regex "a." flag "iqs"';
> [5] | t
-- The forms of dates and times.
SELECT s, jsonb_path_query_first(to_jsonb(s), '$.datetime()', '{}', true) FROM unnest(ARRAY[
  ' 2023-8-5 ', '23-08-15', '24:00:00', '12:34:60', '12:34:56 +05', '12:34:56 -04', '2023-08-15T12:34:56EST', '2023-08-15 12:34:56 EST']) s;
> " 2023-8-5 " | "\"2023-08-05\""
> 12:34:56 +05 | "\"12:34:56+05:00\""
> 12:34:56 -04 | NULL
> 12:34:60 | NULL
> 2023-08-15 12:34:56 EST | NULL
> 2023-08-15T12:34:56EST | "\"2023-08-15T12:34:56-05:00\""
> 23-08-15 | "\"0023-08-15\""
> 24:00:00 | NULL
