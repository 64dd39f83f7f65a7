-- Arrays and records.
CREATE TABLE lists (id int, a int[], t text[]);
INSERT INTO lists VALUES (1, '{3,1,NULL}', '{a,"b c"}'), (2, '[0:1]={1,2}', '{}'), (3, '{{1,2},{3,4}}', NULL), (4, '{}', '{NULL}'), (5, '{1,2}', '{a}');
SELECT id, a[1], a[2][1], a[:1], array_dims(a), cardinality(a), a::numeric(3,1)[], array_to_string(t, '+', '?') FROM lists ORDER BY lists.a;
> 4 | NULL | NULL | {} | NULL | 0 | {} | ?
> 2 | 2 | NULL | {1,2} | [0:1] | 2 | [0:1]={1.0,2.0} | ""
> 5 | 1 | NULL | {1} | [1:2] | 2 | {1.0,2.0} | a
> 3 | NULL | 3 | {{1,2}} | [1:2][1:2] | 4 | {{1.0,2.0},{3.0,4.0}} | NULL
> 1 | 3 | NULL | {3} | [1:3] | 3 | {3.0,1.0,NULL} | a+b c
SELECT id, 2 = ANY(a), 0 < ALL(a), a @> '{1}', a && '{4}', 'b c' LIKE ANY(t) FROM lists ORDER BY id;
> 1 | NULL | NULL | t | f | t
> 2 | t | t | t | f | f
> 3 | t | t | t | t | NULL
> 4 | f | t | f | f | NULL
> 5 | t | t | t | f | f
SELECT id, a || 9, 0 || a, array_remove(a, 1), array_position(a, NULL), t || '{z}' FROM lists WHERE id <> 3 ORDER BY id;
> 1 | {3,1,NULL,9} | {0,3,1,NULL} | {3,NULL} | 3 | {a,"b c",z}
> 2 | [0:2]={1,2,9} | [0:2]={0,1,2} | [0:0]={2} | NULL | {z}
> 4 | {9} | {0} | {} | NULL | {NULL,z}
> 5 | {1,2,9} | {0,1,2} | {2} | NULL | {a,z}
SELECT a || 9 FROM lists WHERE id = 3;
! 22000 argument must be empty or one-dimensional array
SELECT n, array_agg(id ORDER BY id) FROM lists, unnest(a) n GROUP BY n ORDER BY n;
> 1 | {1,2,3,5}
> 2 | {2,3,5}
> 3 | {1,3}
> 4 | {3}
> NULL | {1}
SELECT array_agg(ARRAY[id, id * 2] ORDER BY id) FROM lists;
> {{1,2},{2,4},{3,6},{4,8},{5,10}}
SELECT array_agg(a) FROM lists;
! 2202E cannot accumulate arrays of different dimensionality
SELECT ARRAY[[1,2],[3]];
! 2202E multidimensional arrays must have array expressions with matching dimensions
SELECT ARRAY[1.0] = ARRAY[1.00], array_fill(7, '{2}', '{3}'), string_to_array('a,,b', ',', ''), width_bucket(5, '{1,4,9}'::int[]);
> t | [3:4]={7,7} | {a,NULL,b} | 2
SELECT ROW(id, t, NULL, 'x y') FROM lists ORDER BY id;
> (1,"{a,""b c""}",,"x y")
> (2,{},,"x y")
> (3,,,"x y")
> (4,{NULL},,"x y")
> (5,{a},,"x y")
SELECT * FROM generate_series(9223372036854775805, 9223372036854775807, 2), generate_series(0.5, -0.6, -1) n ORDER BY 1, 2;
> 9223372036854775805 | -0.5
> 9223372036854775805 | 0.5
> 9223372036854775807 | -0.5
> 9223372036854775807 | 0.5
SELECT count(*), sum(n) FROM generate_series(5000, -2147, -3) n;
> 2383 | 3400541
