-- Array and record syntax: constructors, subscripts, whole rows, SEARCH and CYCLE.
CREATE TABLE edge (src int, dst int);
INSERT INTO edge VALUES (1, 2), (1, 3), (2, 3), (3, 1), (NULL, NULL);

SELECT ARRAY[src, 2.5], (ARRAY[[src, dst], [0, 0]])[1][2], (ARRAY[0, src, dst])[2:] FROM edge WHERE src = 2;
> {2,2.5} | 3 | {2,3}
SELECT ARRAY[];
! 42P18 cannot determine type of empty array
SELECT ARRAY[]::int[], ARRAY['1', '2']::int[], ARRAY(SELECT dst FROM edge WHERE false);
> {} | {1,2} | {}
SELECT ARRAY(SELECT src FROM edge ORDER BY dst DESC NULLS LAST, src);
> {1,2,1,3,NULL}
SELECT src, ARRAY(SELECT dst FROM edge e WHERE e.src = edge.src ORDER BY dst DESC) FROM edge;
> 1 | {3,2}
> 1 | {3,2}
> 2 | {3}
> 3 | {1}
> NULL | {}
SELECT src, src = ANY ('{1,NULL}'), src <> ALL ('{}'), src < ALL (ARRAY[dst, 3]), src::text LIKE ANY ('{2,3}') FROM edge;
> 1 | t | t | t | f
> 1 | t | t | t | f
> 2 | NULL | t | t | t
> 3 | NULL | t | f | t
> NULL | NULL | t | NULL | NULL

SELECT e, e IS NULL, e IS NOT NULL, (e).dst, row_to_json(e) FROM edge e;
> (,) | t | f | NULL | {"src":null,"dst":null}
> (1,2) | f | t | 2 | {"src":1,"dst":2}
> (1,3) | f | t | 3 | {"src":1,"dst":3}
> (2,3) | f | t | 3 | {"src":2,"dst":3}
> (3,1) | f | t | 1 | {"src":3,"dst":1}
SELECT count(*), count(e) FROM generate_series(1, 5) n LEFT JOIN edge e ON e.src = n OR n = 5 AND e.src IS NULL;
> 6 | 5
SELECT (r).f2, (r).* FROM (SELECT ROW(src, dst::text) AS r FROM edge WHERE src = 2) s;
> 3 | 2 | 3
SELECT (e).nothing FROM edge e;
! 42703 column e.nothing does not exist
SELECT count(DISTINCT (src, dst > 2)) FROM edge;
> 5
SELECT r = ROW(1, 2::bigint) FROM (SELECT ROW(src, dst) AS r FROM edge) s;
! 42804 cannot compare dissimilar column types integer and bigint at record column 2
SELECT * FROM unnest(ARRAY[ROW(1, 'a'::text), ROW(2, 'b'::text)]) AS u (n int, t text);
> 1 | a
> 2 | b
SELECT (json_each('{"a":1,"b":2}')).key;
> a
> b
SELECT * FROM jsonb_to_recordset('[{"a":1},{"a":2,"b":"x"}]') AS j (a int, b text);
> 1 | NULL
> 2 | x
SELECT ('{"a":[5,6]}'::jsonb)['a'][1];
> 6

WITH RECURSIVE walk (node) AS (SELECT 1 UNION ALL SELECT dst FROM edge, walk WHERE src = node)
  SEARCH DEPTH FIRST BY node SET seq CYCLE node SET looped USING path SELECT node, looped, path FROM walk ORDER BY seq;
> 1 | f | {(1)}
> 2 | f | {(1),(2)}
> 3 | f | {(1),(2),(3)}
> 1 | t | {(1),(2),(3),(1)}
> 3 | f | {(1),(3)}
> 1 | t | {(1),(3),(1)}
WITH RECURSIVE walk AS (SELECT * FROM edge WHERE src = 1 UNION ALL SELECT e.* FROM edge e JOIN walk w ON e.src = w.dst AND e.dst > 1)
  SEARCH BREADTH FIRST BY src, dst SET seq SELECT * FROM walk ORDER BY seq;
> 1 | 2 | (0,1,2)
> 1 | 3 | (0,1,3)
> 2 | 3 | (1,2,3)
WITH RECURSIVE w (n) AS (SELECT 1 UNION ALL SELECT n FROM edge LEFT JOIN w ON false) SELECT * FROM w;
! 42P19 recursive reference to query "w" must not appear within an outer join
WITH RECURSIVE w (n) AS (SELECT 1 UNION ALL SELECT n + 0.5 FROM w WHERE n < 2) SELECT * FROM w;
! 42804 recursive query "w" column 1 has type integer in non-recursive term but type numeric overall
WITH RECURSIVE later AS (SELECT n + 1 AS n FROM earlier), earlier AS (SELECT 1 AS n) SELECT * FROM later;
> 2

SELECT (SELECT count(*) FROM edge TABLESAMPLE BERNOULLI (100)), (SELECT count(*) FROM edge TABLESAMPLE SYSTEM (0));
> 5 | 0
SELECT count(*) FROM edge TABLESAMPLE BERNOULLI (101);
! 2202H sample percentage must be between 0 and 100
