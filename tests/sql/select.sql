-- Projection, filters, three-valued logic, DISTINCT, ORDER BY and LIMIT.
CREATE TABLE item (id int NOT NULL, kind text, price numeric(8,2), stock smallint, fragile bool);
INSERT INTO item VALUES (1, 'cup', 4.50, 10, true), (2, 'cup', 3.25, NULL, true), (3, 'pan', 21, 0, false),
  (4, NULL, NULL, 7, NULL), (5, 'Pot', 21, 7, false), (6, '', 0, -1, NULL), (7, 'pan', 19.99, 3, false),
  (8, 'été', 100, 3, true), (9, NULL, 4.5, NULL, false);

SELECT 1, 'a', NULL, true, 1.50, 2e3;
> 1 | a | NULL | t | 1.50 | 2000
SELECT;
>
SELECT FROM item WHERE id < 3;
>
>
SELECT 1 WHERE false;
SELECT * FROM item WHERE id = 4;
> 4 | NULL | NULL | 7 | NULL
SELECT i.*, i.id + 1 FROM item i WHERE i.id = 1;
> 1 | cup | 4.50 | 10 | t | 2
SELECT a, b FROM item AS i (a, b) WHERE a = 3;
> 3 | pan
TABLE item ORDER BY id LIMIT 1;
> 1 | cup | 4.50 | 10 | t
VALUES (1, 'a'), (2.5, NULL) ORDER BY 1 DESC;
> 2.5 | NULL
> 1 | a

-- A null condition drops the row, and so does its negation.
SELECT id FROM item WHERE fragile;
> 1
> 2
> 8
SELECT id FROM item WHERE NOT fragile AND stock > 0;
> 5
> 7
SELECT id FROM item WHERE fragile IS NOT FALSE AND (stock IS NULL OR kind IS NULL);
> 2
> 4
SELECT id FROM item WHERE NOT (fragile OR stock > 5);
> 3
> 7
SELECT id FROM item WHERE stock IN (0, 3, NULL);
> 3
> 7
> 8
SELECT id FROM item WHERE stock NOT IN (0, 3, NULL);
SELECT id FROM item WHERE stock NOT IN (0, 3, 7);
> 1
> 6
SELECT id FROM item WHERE stock IS NOT DISTINCT FROM NULL;
> 2
> 9
SELECT id FROM item WHERE price BETWEEN SYMMETRIC 20 AND 4.5;
> 1
> 7
> 9
SELECT id FROM item WHERE (kind, stock) > ('pan', 0);
> 7
> 8
SELECT id FROM item WHERE (kind, stock) IN (('pan', 3), ('cup', 10));
> 1
> 7
SELECT id FROM item WHERE id = ANY (ARRAY[1, 9, NULL]) AND id <> ALL ('{9,10}');
> 1
SELECT a AND b, a OR b, NOT a, a IS UNKNOWN FROM (VALUES (true), (false), (NULL)) x (a), (VALUES (NULL::bool)) y (b);
> NULL | NULL | NULL | t
> NULL | t | f | f
> f | NULL | t | f

-- Only the rows that reach a branch evaluate it.
SELECT id, CASE WHEN stock = 0 THEN -1 ELSE 21 / stock END FROM item WHERE id BETWEEN 2 AND 5;
> 2 | NULL
> 3 | -1
> 4 | 3
> 5 | 3
SELECT id, coalesce(price, 10 / stock) FROM item WHERE id IN (3, 4);
> 3 | 21.00
> 4 | 1
SELECT CASE kind WHEN 'cup' THEN price WHEN 'pan' THEN 0 END FROM item WHERE id < 5;
> 0
> 3.25
> 4.50
> NULL
SELECT CASE WHEN false THEN 1 / 0 ELSE 2 END;
> 2
SELECT 21 / stock FROM item;
! 22012 division by zero
SELECT nullif(stock, 7), greatest(stock, id), least(stock, NULL, id) FROM item WHERE id IN (2, 4, 6);
> -1 | 6 | -1
> NULL | 2 | 2
> NULL | 7 | 4

SELECT DISTINCT kind FROM item;
> ""
> NULL
> Pot
> cup
> pan
> été
SELECT DISTINCT price FROM item WHERE price > 4 ORDER BY price DESC;
> 100.00
> 21.00
> 19.99
> 4.50
SELECT DISTINCT ON (kind) kind, id FROM item ORDER BY kind, price DESC;
> "" | 6
> Pot | 5
> cup | 1
> pan | 3
> été | 8
> NULL | 4
SELECT DISTINCT kind FROM item ORDER BY id;
! 42P10 for SELECT DISTINCT, ORDER BY expressions must appear in select list
SELECT DISTINCT ON (kind) id FROM item ORDER BY id;
! 42P10 SELECT DISTINCT ON expressions must match initial ORDER BY expressions

SELECT kind FROM item WHERE id > 2 ORDER BY kind;
> ""
> Pot
> pan
> pan
> été
> NULL
> NULL
SELECT id FROM item ORDER BY stock DESC, id LIMIT 4;
> 2
> 9
> 1
> 4
SELECT id FROM item ORDER BY stock DESC NULLS LAST, price NULLS FIRST, id DESC LIMIT 3 OFFSET 1;
> 4
> 5
> 7
SELECT -id AS id FROM item ORDER BY id LIMIT 2;
> -9
> -8
SELECT -id AS id FROM item ORDER BY id + 0 LIMIT 2;
> -1
> -2
SELECT id FROM item ORDER BY id LIMIT 0;
SELECT id FROM item ORDER BY id LIMIT NULL OFFSET 7;
> 8
> 9
SELECT id FROM item ORDER BY id OFFSET 20;
SELECT price FROM item WHERE price < 50 ORDER BY price DESC FETCH FIRST 1 ROW WITH TIES;
> 21.00
> 21.00
SELECT id FROM (SELECT id FROM item ORDER BY id DESC LIMIT 6 OFFSET 1) s WHERE id % 2 = 0 ORDER BY id OFFSET 1;
> 6
> 8
SELECT count(*) FROM (SELECT * FROM item LIMIT 5 OFFSET 6) s;
> 3
SELECT id FROM item ORDER BY id LIMIT (SELECT min(id) + 1 FROM item);
> 1
> 2
SELECT id FROM item LIMIT -1;
! 2201W LIMIT must not be negative
SELECT id FROM item OFFSET -1;
! 2201X OFFSET must not be negative
SELECT id FROM item ORDER BY 2;
! 42P10 ORDER BY position 2 is not in select list

SELECT * FROM generate_series(5, 1, -2);
> 1
> 3
> 5
SELECT count(*), sum(n) FROM generate_series(1, 10000) n;
> 10000 | 50005000
SELECT * FROM generate_series(2147483646, 2147483647);
> 2147483646
> 2147483647
SELECT * FROM generate_series(0.5, 1.2, 0.25) WITH ORDINALITY;
> 0.5 | 1
> 0.75 | 2
> 1.00 | 3
SELECT * FROM generate_series(timestamp '2024-01-31', '2024-04-01', '1 month');
> 2024-01-31 00:00:00
> 2024-02-29 00:00:00
> 2024-03-29 00:00:00
SELECT id, generate_series(1, stock) FROM item WHERE id IN (2, 3, 7);
> 7 | 1
> 7 | 2
> 7 | 3
SELECT * FROM generate_series(1, 2, 0);
! 22023 step size cannot equal zero

SELECT nothing FROM item;
! 42703 column "nothing" does not exist
SELECT * FROM nowhere;
! 42P01 relation "nowhere" does not exist
SELECT item.id FROM item i;
! 42P01 invalid reference to FROM-clause entry for table "item"
SELECT id FROM item, item other;
! 42702 column reference "id" is ambiguous
SELECT id FROM item WHERE id;
! 42804 argument of WHERE must be type boolean, not type integer
SELECT kind + 1 FROM item;
! 42883 operator does not exist: text + integer
SELECT id FROM item WHERE id = 'one';
! 22P02 invalid input syntax for type integer: "one"
SELECT FROM WHERE;
! 42601 syntax error at or near "WHERE"

CREATE TABLE sampled AS SELECT g AS n FROM generate_series(1, 200) g;
SELECT count(*) BETWEEN 60 AND 140, sum(n) = (SELECT sum(n) FROM sampled TABLESAMPLE BERNOULLI (50) REPEATABLE (7)),
  array_agg(n ORDER BY n) = (SELECT array_agg(n ORDER BY n) FROM sampled TABLESAMPLE BERNOULLI (50) REPEATABLE (8))
  FROM sampled TABLESAMPLE BERNOULLI (50) REPEATABLE (7);
> t | t | f
SELECT * FROM sampled TABLESAMPLE SYSTEM (50) REPEATABLE (NULL);
! 2202G TABLESAMPLE REPEATABLE parameter cannot be null
