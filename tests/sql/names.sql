-- What names refer to: scopes, aliases, merged join columns, labels and views.
CREATE TABLE a (id int, x int, tag varchar(5));
CREATE TABLE b (id bigint, y int, tag text);
INSERT INTO a VALUES (1, 10, 'p'), (2, 20, 'q'), (3, NULL, NULL), (NULL, NULL, NULL);
INSERT INTO b VALUES (2, 200, 'q'), (3, 300, 'r'), (4, 400, NULL);

SELECT id FROM a, b;
! 42702 column reference "id" is ambiguous
SELECT a.id FROM a AS z;
! 42P01 invalid reference to FROM-clause entry for table "a"
SELECT nobody.id FROM a;
! 42P01 missing FROM-clause entry for table "nobody"
SELECT a.nothing FROM a;
! 42703 column a.nothing does not exist
SELECT 1 FROM a, a;
! 42712 table name "a" specified more than once
SELECT * FROM a z (p, q, r, s);
! 42P10 table "z" has 3 columns available but 4 columns specified
SELECT * FROM a, (SELECT a.x) s;
! 42P01 invalid reference to FROM-clause entry for table "a"
SELECT * FROM a, b JOIN a c ON a.id = b.id;
! 42P01 invalid reference to FROM-clause entry for table "a"
SELECT * FROM a RIGHT JOIN LATERAL (SELECT a.x) s ON true;
! 42P10 invalid reference to FROM-clause entry for table "a"
SELECT * FROM a FULL JOIN b USING (id);
> 1 | 10 | p | NULL | NULL
> 2 | 20 | q | 200 | q
> 3 | NULL | NULL | 300 | r
> 4 | NULL | NULL | 400 | NULL
> NULL | NULL | NULL | NULL | NULL
SELECT id, a.id, b.id FROM a RIGHT JOIN b USING (id);
> 2 | 2 | 2
> 3 | 3 | 3
> 4 | NULL | 4
SELECT * FROM a NATURAL JOIN b;
> 2 | q | 20 | 200
SELECT j.id, j.y FROM (a JOIN b USING (id)) j;
> 2 | 200
> 3 | 300
SELECT a.x FROM (a JOIN b USING (id)) j;
! 42P01 invalid reference to FROM-clause entry for table "a"
SELECT u.*, a.x FROM a LEFT JOIN b USING (id) AS u;
> 1 | 10
> 2 | 20
> 3 | NULL
> NULL | NULL
SELECT id, count(*) FROM a FULL JOIN b USING (id) FULL JOIN a c USING (id) GROUP BY id;
> 1 | 1
> 2 | 1
> 3 | 1
> 4 | 1
> NULL | 2
SELECT * FROM a JOIN b USING (x);
! 42703 column "x" specified in USING clause does not exist in right table

-- ORDER BY prefers a label, and GROUP BY a column.
SELECT -id AS id FROM a ORDER BY id;
> -3
> -2
> -1
> NULL
SELECT -id AS id FROM a ORDER BY id + 0;
> -1
> -2
> -3
> NULL
SELECT id / 2 AS id, count(*) FROM a GROUP BY id;
> 0 | 1
> 1 | 1
> 1 | 1
> NULL | 1
SELECT id AS k, x AS k FROM a ORDER BY k;
! 42702 ORDER BY "k" is ambiguous
SELECT id FROM a ORDER BY 2;
! 42P10 ORDER BY position 2 is not in select list
SELECT id FROM a ORDER BY 'id';
! 42601 non-integer constant in ORDER BY
SELECT DISTINCT id FROM a ORDER BY x;
! 42P10 for SELECT DISTINCT, ORDER BY expressions must appear in select list
SELECT DISTINCT ON (x) id FROM a ORDER BY id;
! 42P10 SELECT DISTINCT ON expressions must match initial ORDER BY expressions
SELECT id FROM a UNION SELECT id FROM b ORDER BY id + 1;
! 0A000 invalid UNION/INTERSECT/EXCEPT ORDER BY clause
SELECT id FROM a LIMIT x;
! 42P10 argument of LIMIT must not contain variables
VALUES (2, 'b'), (1, 'a') ORDER BY -column1;
> 2 | b
> 1 | a

-- An aggregate belongs to the innermost query whose columns it reads.
SELECT (SELECT max(a.x)) FROM a;
> 20
SELECT (SELECT max(a.x + b.y) FROM b) FROM a;
> 410
> 420
> NULL
> NULL
SELECT tag FROM a GROUP BY tag HAVING EXISTS (SELECT FROM b WHERE b.y = 10 * sum(a.x));
> q
SELECT id, (SELECT max(a.x)) FROM a;
! 42803 column "a.id" must appear in the GROUP BY clause or be used in an aggregate function
SELECT (SELECT a.x) FROM a GROUP BY id;
! 42803 subquery uses ungrouped column "a.x" from outer query
SELECT id FROM a WHERE (SELECT max(a.x)) > 0;
! 42803 aggregate functions are not allowed in WHERE
SELECT sum(max(x)) FROM a;
! 42803 aggregate function calls cannot be nested
SELECT count(*) FROM a GROUP BY 1;
! 42803 aggregate functions are not allowed in GROUP BY
SELECT (SELECT max(y) FROM b WHERE b.id < a.id), count(*) FROM a GROUP BY (SELECT max(y) FROM b WHERE b.id < a.id);
> 200 | 1
> NULL | 3
SELECT tag, (SELECT grouping(a.tag) || ':' || count(*) FROM b WHERE b.tag = a.tag) FROM a GROUP BY ROLLUP (tag);
> NULL | 0:0
> NULL | 1:0
> p | 0:0
> q | 0:1
SELECT id AS p, id AS q FROM b GROUP BY p, ROLLUP (q);
> 2 | 2
> 2 | NULL
> 3 | 3
> 3 | NULL
> 4 | 4
> 4 | NULL
SELECT sum(sum(x)) OVER (ORDER BY (SELECT a.id)) FROM a GROUP BY id;
> 10
> 30
> 30
> 30

-- Subqueries in the places that have no rows of their own, and in outer joins.
SELECT id FROM a ORDER BY id DESC LIMIT (SELECT min(id) FROM b) OFFSET (SELECT 1);
> 3
> 2
VALUES ((SELECT max(y) FROM b), 1), (0, (SELECT count(*) FROM a));
> 0 | 4
> 400 | 1
SELECT a.id, b.id FROM a LEFT JOIN b ON b.id = (SELECT min(c.id) FROM b c WHERE c.id > a.id);
> 1 | 2
> 2 | 3
> 3 | 4
> NULL | NULL
SELECT a.id, b.id FROM a LEFT JOIN b ON EXISTS (SELECT FROM b c WHERE c.id = a.id + b.id);
> 1 | 2
> 1 | 3
> 2 | 2
> 3 | NULL
> NULL | NULL
SELECT a.id, b.id FROM a RIGHT JOIN b ON a.id IN (SELECT c.id FROM a c WHERE c.id > b.id - 1);
> 2 | 2
> 3 | 2
> 3 | 3
> NULL | 4
SELECT a.id, b.id FROM a FULL JOIN b ON a.id = b.id AND b.y > (SELECT min(y) FROM b);
> 1 | NULL
> 2 | NULL
> 3 | 3
> NULL | 2
> NULL | 4
> NULL | NULL
SELECT id FROM a WHERE (id, tag) = (SELECT id, tag FROM b ORDER BY id LIMIT 1);
> 2
SELECT id, (id, tag) < ALL (SELECT id, tag FROM b) FROM a;
> 1 | t
> 2 | f
> 3 | f
> NULL | NULL
SELECT a.id, n FROM a, generate_series(1, (SELECT a.id - 1)) n;
> 2 | 1
> 3 | 1
> 3 | 2
SELECT a.id, n FROM a LEFT JOIN generate_series(2, a.id) n ON n < 3;
> 1 | NULL
> 2 | 2
> 3 | 2
> NULL | NULL
SELECT * FROM ROWS FROM (generate_series(1, 3), upper('x'), unnest(ARRAY[7, 8])) WITH ORDINALITY;
> 1 | X | 7 | 1
> 2 | NULL | 8 | 2
> 3 | NULL | NULL | 3
SELECT id, generate_series(1, 2) FROM b ORDER BY id DESC LIMIT 3;
> 4 | 1
> 4 | 2
> 3 | 1
SELECT generate_series(1, generate_series(1, 2)), generate_series(5, 6);
> 1 | 5
> 1 | 6
> 2 | 6
SELECT id FROM a WHERE generate_series(1, 2) = id;
! 0A000 set-returning functions are not allowed in WHERE

-- A volatile operand is evaluated once.
SELECT count(*) FROM generate_series(1, 200) WHERE (random() < 0.5) IN (true, false, random() < 2);
> 200
SELECT count(CASE random() < 0.5 WHEN true THEN 1 WHEN false THEN 2 END) FROM generate_series(1, 200);
> 200
SELECT count(*) FROM generate_series(1, 200) WHERE nullif(floor(random() * 2), 1) = 1;
> 0

-- A view keeps its meaning when a view beneath it grows.
CREATE VIEW narrow AS SELECT id FROM b;
CREATE VIEW above (k) AS SELECT * FROM narrow /* the star */ JOIN (SELECT n.* FROM narrow n) s USING (id) ORDER BY 1 DESC;
CREATE OR REPLACE VIEW narrow AS SELECT id, y FROM b;
SELECT * FROM above;
> 2
> 3
> 4
CREATE OR REPLACE VIEW narrow AS SELECT id FROM b;
! 42P16 cannot drop columns from view
CREATE OR REPLACE VIEW narrow AS SELECT id, y, 1 AS z FROM above, b;
SELECT * FROM narrow;
! 42P17 infinite recursion detected in rules for relation "narrow"
CREATE RECURSIVE VIEW countdown (n) AS SELECT 3 UNION ALL SELECT n - 1 FROM countdown WHERE n > 1;
SELECT * FROM countdown;
> 1
> 2
> 3
