-- UNION, INTERSECT and EXCEPT, in which nulls are equal.
CREATE TABLE a (n int, s text);
CREATE TABLE b (n bigint, s varchar(3));
INSERT INTO a VALUES (1, 'x'), (1, 'x'), (1, 'x'), (2, 'y'), (NULL, NULL), (NULL, NULL), (3, NULL);
INSERT INTO b VALUES (1, 'x'), (1, 'x'), (2, 'z'), (NULL, NULL), (4, ''), (4, '');

SELECT * FROM a UNION SELECT * FROM b;
> 1 | x
> 2 | y
> 2 | z
> 3 | NULL
> 4 | ""
> NULL | NULL
SELECT count(*), sum(n) FROM (SELECT * FROM a UNION ALL SELECT * FROM b) u;
> 13 | 20
SELECT * FROM a INTERSECT SELECT * FROM b;
> 1 | x
> NULL | NULL
SELECT * FROM a INTERSECT ALL SELECT * FROM b;
> 1 | x
> 1 | x
> NULL | NULL
SELECT * FROM a EXCEPT SELECT * FROM b;
> 2 | y
> 3 | NULL
SELECT * FROM a EXCEPT ALL SELECT * FROM b;
> 1 | x
> 2 | y
> 3 | NULL
> NULL | NULL
SELECT n FROM b EXCEPT SELECT n FROM a WHERE false;
> 1
> 2
> 4
> NULL
SELECT n FROM a WHERE false INTERSECT SELECT n FROM b;

SELECT 4 UNION SELECT n FROM a INTERSECT SELECT 2;
> 2
> 4
SELECT n FROM a EXCEPT SELECT n FROM b UNION ALL SELECT 3;
> 3
> 3
SELECT n AS m FROM a UNION SELECT n FROM b ORDER BY m DESC LIMIT 3;
> NULL
> 4
> 3
(SELECT n FROM a ORDER BY n LIMIT 1) UNION ALL (SELECT n FROM b ORDER BY n DESC LIMIT 2);
> 1
> 4
> NULL
SELECT s FROM (SELECT * FROM a EXCEPT SELECT * FROM b) e WHERE n = 2;
> y
SELECT tag, count(*) FROM (SELECT 'a' AS tag, n FROM a UNION ALL SELECT 'b', n FROM b) u JOIN a USING (n) GROUP BY tag;
> a | 11
> b | 7
SELECT n FROM a WHERE n = 2 UNION ALL SELECT 2.50 UNION ALL SELECT NULL;
> 2
> 2.50
> NULL
SELECT count(*) FROM (SELECT 1.0 UNION SELECT 1.00 UNION SELECT 1) u;
> 1
SELECT FROM a UNION SELECT FROM b;
>
SELECT count(*), sum(n) FROM (SELECT n % 3000 AS n FROM generate_series(1, 9000) n EXCEPT ALL SELECT n / 2 FROM generate_series(1, 5000) n) e;
> 4000 | 7245500

SELECT n FROM a UNION SELECT n, s FROM b;
! 42601 each UNION query must have the same number of columns
SELECT n FROM a UNION SELECT s FROM b;
! 42804 UNION types integer and character varying cannot be matched
