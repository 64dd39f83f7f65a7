-- UPDATE, DELETE and MERGE.
CREATE TABLE account (id int NOT NULL, owner text DEFAULT 'nobody', balance numeric(8,2) CHECK (balance >= 0), tags int[]) /*shoal DISTRIBUTED BY (id) BUCKETS 3 */;
INSERT INTO account SELECT n, 'o' || n % 3, n * 10, ARRAY[n] FROM generate_series(1, 8) n;
CREATE TABLE payment (id int, amount int);
INSERT INTO payment VALUES (1, 5), (1, 5), (2, 7), (NULL, 1), (99, 1);

UPDATE account SET balance = balance + 0.005, owner = DEFAULT WHERE id > 6;
UPDATE account a SET (id, tags[3]) = (a.id + 100, 0) WHERE id = 3;
UPDATE account SET (owner, balance) = (SELECT 'paid', sum(amount) FROM payment p WHERE p.id = account.id) WHERE id IN (2, 4);
UPDATE account SET balance = balance - amount FROM payment WHERE payment.id = account.id;
SELECT * FROM account;
> 1 | o1 | 5.00 | {1}
> 103 | o0 | 30.00 | {3,NULL,0}
> 2 | paid | 0.00 | {2}
> 4 | paid | NULL | {4}
> 5 | o2 | 50.00 | {5}
> 6 | o0 | 60.00 | {6}
> 7 | nobody | 70.01 | {7}
> 8 | nobody | 80.01 | {8}
UPDATE account SET balance = balance - 60;
! 23514 new row for relation "account" violates check constraint "account_balance_check"
UPDATE account SET id = NULL WHERE id = 5;
! 23502 null value in column "id" of relation "account" violates not-null constraint
UPDATE account SET id = 1, id = 2;
! 42601 multiple assignments to same column "id"
UPDATE account SET nothing = 1;
! 42703 column "nothing" of relation "account" does not exist
UPDATE account SET balance = sum(balance);
! 42803 aggregate functions are not allowed in UPDATE
UPDATE account SET balance = 1 / (id - 8) + 1;
! 22012 division by zero
SELECT count(*), sum(balance) FROM account;
> 8 | 295.02

DELETE FROM account USING payment p WHERE p.id = account.id;
WITH rich AS (SELECT max(balance) AS most FROM account) DELETE FROM account WHERE balance = (SELECT most FROM rich);
DELETE FROM account WHERE NOT EXISTS (SELECT FROM account other WHERE other.id < account.id);
DELETE FROM account WHERE false;
SELECT id FROM account;
> 103
> 5
> 6
> 7
BEGIN;
INSERT INTO account (id) VALUES (50);
UPDATE account SET id = id + 1;
UPDATE account SET id = id + 1;
DELETE FROM account WHERE id = 7;
SELECT id FROM account;
> 105
> 52
> 8
> 9
ROLLBACK;
SELECT id FROM account;
> 103
> 5
> 6
> 7
DELETE FROM account;
SELECT count(*) FROM account;
> 0

-- MERGE.
CREATE TABLE shelf (item text, qty int DEFAULT 1 CHECK (qty < 100));
INSERT INTO shelf VALUES ('cup', 1), ('pan', 2), ('pot', 3), (NULL, 4);
CREATE TABLE delivery (item text, qty int);
INSERT INTO delivery VALUES ('cup', 10), ('pan', 0), ('lid', 7), ('jar', NULL);
MERGE INTO shelf s USING delivery d ON s.item = d.item
  WHEN MATCHED AND d.qty = 0 THEN DO NOTHING
  WHEN MATCHED THEN UPDATE SET qty = s.qty + d.qty
  WHEN NOT MATCHED AND qty IS NULL THEN INSERT (item) VALUES (d.item)
  WHEN NOT MATCHED THEN INSERT VALUES (item, qty)
  WHEN NOT MATCHED BY SOURCE THEN UPDATE SET qty = -qty;
SELECT * FROM shelf;
> NULL | -4
> cup | 11
> jar | 1
> lid | 7
> pan | 2
> pot | -3
MERGE INTO shelf USING (VALUES ('cup'), ('cup')) v (name) ON item = name WHEN MATCHED THEN UPDATE SET qty = 0;
! 21000 MERGE command cannot affect row a second time
MERGE INTO shelf USING (VALUES ('new'), ('new')) v (name) ON item = name WHEN MATCHED THEN UPDATE SET qty = 0 WHEN NOT MATCHED THEN INSERT VALUES (name, 100);
! 23514 new row for relation "shelf" violates check constraint "shelf_qty_check"
MERGE INTO shelf s USING delivery d ON s.item = d.item WHEN NOT MATCHED THEN INSERT VALUES (s.item);
! 42P01 invalid reference to FROM-clause entry for table "s"
MERGE INTO shelf s USING delivery d ON s.item = d.item WHEN MATCHED THEN DELETE WHEN MATCHED THEN DO NOTHING;
! 42601 unreachable WHEN clause specified after unconditional WHEN clause
MERGE INTO shelf s USING delivery d ON s.item = d.item WHEN NOT MATCHED BY SOURCE THEN DELETE;
SELECT * FROM shelf;
> cup | 11
> jar | 1
> lid | 7
> pan | 2
MERGE INTO shelf s USING (VALUES ('cup', 0), ('lid', 9), ('mug', 2)) d (item, qty) ON s.item = d.item
  WHEN MATCHED AND d.qty = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET qty = d.qty WHEN NOT MATCHED THEN INSERT VALUES (d.item, d.qty)
  RETURNING *;
> cup | 0 | cup | 11
> lid | 9 | lid | 9
> mug | 2 | mug | 2
SELECT * FROM shelf;
> jar | 1
> lid | 9
> mug | 2
> pan | 2

-- RETURNING shows rows as they were stored, or as they were before being deleted.
WITH more AS (SELECT 'tin' AS item) INSERT INTO shelf AS s (item) SELECT item FROM more RETURNING s.*, qty + (SELECT count(*) FROM more), 'x';
> tin | 1 | 2 | x
INSERT INTO shelf SELECT 'bad', 98 + n FROM generate_series(1, 2) n RETURNING qty;
! 23514 new row for relation "shelf" violates check constraint "shelf_qty_check"
UPDATE shelf s SET qty = s.qty + d.qty FROM delivery d WHERE d.item = s.item RETURNING *;
> jar | NULL | jar | NULL
> lid | 16 | lid | 7
> pan | 2 | pan | 0
UPDATE shelf SET qty = 0 WHERE false RETURNING item;
DELETE FROM shelf WHERE qty < 5 RETURNING shelf, upper(item);
> (mug,2) | MUG
> (pan,2) | PAN
> (tin,1) | TIN
DELETE FROM shelf RETURNING count(*);
! 42803 aggregate functions are not allowed in RETURNING
SELECT * FROM shelf;
> jar | NULL
> lid | 16
