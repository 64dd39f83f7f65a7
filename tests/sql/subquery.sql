-- Scalar, EXISTS, IN and quantified subqueries, correlated in every position.
CREATE TABLE dept (id int, name text, budget int);
CREATE TABLE emp (id int, dept int, pay int);
INSERT INTO dept VALUES (1, 'sales', 100), (2, 'ops', 50), (3, 'empty', 0), (NULL, 'limbo', 10), (4, 'unpaid', NULL);
INSERT INTO emp VALUES (1, 1, 40), (2, 1, 40), (3, 1, 70), (4, 2, 30), (5, 2, NULL), (6, NULL, 10), (7, 4, NULL);

SELECT (SELECT max(pay) FROM emp), (SELECT pay FROM emp WHERE false);
> 70 | NULL
SELECT (SELECT pay FROM emp);
! 21000 more than one row returned by a subquery used as an expression
SELECT (SELECT id, pay FROM emp);
! 42601 subquery must return only one column
SELECT name, (SELECT pay FROM emp WHERE dept = d.id) FROM dept d;
! 21000 more than one row returned by a subquery used as an expression
SELECT name, (SELECT pay FROM emp WHERE dept = d.id) FROM dept d WHERE id > 2;
> empty | NULL
> unpaid | NULL
SELECT name, CASE WHEN id > 2 THEN (SELECT id FROM emp WHERE dept = d.id) END FROM dept d;
> empty | NULL
> limbo | NULL
> ops | NULL
> sales | NULL
> unpaid | 7

-- An aggregate over no rows still gives a row.
SELECT name, (SELECT count(*) FROM emp WHERE dept = d.id), (SELECT coalesce(sum(pay), -1) FROM emp WHERE dept = d.id) FROM dept d;
> empty | 0 | -1
> limbo | 0 | -1
> ops | 2 | 30
> sales | 3 | 150
> unpaid | 1 | -1
SELECT name FROM dept d WHERE budget = (SELECT count(*) FROM emp WHERE dept = d.id);
> empty
SELECT name, (SELECT count(*) FROM emp WHERE dept = d.id GROUP BY dept), (SELECT count(*) FROM emp WHERE dept = d.id HAVING count(*) < 2) FROM dept d;
> empty | NULL | 0
> limbo | NULL | 0
> ops | 2 | NULL
> sales | 3 | NULL
> unpaid | 1 | 1
SELECT id FROM emp e WHERE pay > (SELECT avg(pay) FROM emp WHERE dept = e.dept);
> 3
SELECT name FROM dept d WHERE EXISTS (SELECT max(pay) FROM emp WHERE dept = d.id AND false);
> empty
> limbo
> ops
> sales
> unpaid

SELECT name FROM dept d WHERE EXISTS (SELECT FROM emp WHERE dept = d.id AND pay < d.budget);
> ops
> sales
SELECT name FROM dept d WHERE NOT EXISTS (SELECT FROM emp WHERE dept = d.id);
> empty
> limbo
SELECT name FROM dept d WHERE budget = 0 OR EXISTS (SELECT FROM emp WHERE pay > d.budget + 10);
> empty
> limbo
> ops
SELECT name FROM dept d WHERE EXISTS (SELECT FROM emp WHERE dept = d.id OFFSET 2);
> sales

-- IN is null, not false, when a null might have matched.
SELECT name, id IN (SELECT dept FROM emp), id IN (SELECT dept FROM emp WHERE dept > 0), id IN (SELECT dept FROM emp WHERE false) FROM dept;
> empty | NULL | f | f
> limbo | NULL | NULL | f
> ops | t | t | f
> sales | t | t | f
> unpaid | t | t | f
SELECT name FROM dept WHERE id NOT IN (SELECT dept FROM emp);
SELECT name FROM dept WHERE id NOT IN (SELECT dept FROM emp WHERE id < 6);
> empty
> unpaid
SELECT name FROM dept WHERE id NOT IN (SELECT dept FROM emp WHERE id < 0);
> empty
> limbo
> ops
> sales
> unpaid
SELECT name, 40 NOT IN (SELECT pay FROM emp WHERE dept = d.id) FROM dept d;
> empty | t
> limbo | t
> ops | NULL
> sales | f
> unpaid | NULL
SELECT name, (id, budget - 20) IN (SELECT dept, pay FROM emp WHERE id < 6) FROM dept;
> empty | f
> limbo | NULL
> ops | t
> sales | f
> unpaid | f
SELECT name, budget > ALL (SELECT pay FROM emp WHERE dept = d.id), budget < ANY (SELECT pay FROM emp) FROM dept d;
> empty | t | t
> limbo | t | t
> ops | NULL | t
> sales | t | NULL
> unpaid | NULL | NULL

SELECT name, (SELECT id FROM emp WHERE dept = d.id ORDER BY pay DESC, id LIMIT 1) FROM dept d;
> empty | NULL
> limbo | NULL
> ops | 5
> sales | 3
> unpaid | 7
SELECT name, ARRAY(SELECT pay FROM emp WHERE dept = d.id ORDER BY id DESC) FROM dept d;
> empty | {}
> limbo | {}
> ops | {NULL,30}
> sales | {70,40,40}
> unpaid | {NULL}
SELECT name, (SELECT count(*) FROM (SELECT pay FROM emp WHERE dept = d.id UNION SELECT d.budget) u) FROM dept d;
> empty | 1
> limbo | 1
> ops | 3
> sales | 3
> unpaid | 1
SELECT name, (SELECT max(r) FROM (SELECT rank() OVER (ORDER BY pay) AS r FROM emp WHERE dept IS NOT DISTINCT FROM d.id) w) FROM dept d;
> empty | NULL
> limbo | 1
> ops | 2
> sales | 3
> unpaid | 1
SELECT name, (SELECT count(b.id) FROM emp a LEFT JOIN emp b ON a.pay = b.pay AND b.dept = d.id) FROM dept d;
> empty | 0
> limbo | 0
> ops | 1
> sales | 5
> unpaid | 0
SELECT name FROM dept d WHERE EXISTS (SELECT FROM emp a WHERE dept = d.id AND pay = (SELECT max(pay) FROM emp WHERE id <> a.id AND pay < d.budget - 40));
> sales
SELECT d.name, e.id FROM dept d LEFT JOIN emp e ON e.dept = d.id AND e.pay = (SELECT min(pay) FROM emp WHERE dept = d.id);
> empty | NULL
> limbo | NULL
> ops | 4
> sales | 1
> sales | 2
> unpaid | NULL
SELECT dept, (SELECT name FROM dept WHERE id = e.dept) FROM emp e GROUP BY dept HAVING sum(pay) <= (SELECT budget FROM dept WHERE id = e.dept);
> 2 | ops
SELECT dept, (SELECT count(*) FROM dept WHERE budget < max(e.pay)) FROM emp e GROUP BY dept;
> 1 | 3
> 2 | 2
> 4 | 0
> NULL | 1
SELECT sum((SELECT budget FROM dept WHERE id = e.dept)) FROM emp e;
> 400
SELECT name FROM dept d ORDER BY (SELECT sum(pay) FROM emp WHERE dept = d.id), name;
> ops
> sales
> empty
> limbo
> unpaid
SELECT (SELECT e.pay) FROM emp e GROUP BY dept;
! 42803 subquery uses ungrouped column "e.pay" from outer query

-- An aggregate of no rows is null, whatever would have kept nulls out of them.
SELECT n FROM generate_series(1, 2) n WHERE 1 NOT IN (SELECT min(g) FROM generate_series(1, 2) g WHERE false);
SELECT n, m FROM generate_series(1, 1) n LEFT JOIN (SELECT min(g) m FROM generate_series(1, 2) g WHERE false) s ON true WHERE m IS NULL;
> 1 | NULL
