-- ALTER TABLE and ALTER VIEW, and the views and checks that must follow them.
CREATE TABLE part (id int PRIMARY KEY, spare int, price int CONSTRAINT priced CHECK (part.price > 0), label text);
CREATE TABLE stock (id int REFERENCES part, qty int);
INSERT INTO part VALUES (1, 0, 10, 'nut'), (2, 0, 20, 'bolt');
INSERT INTO stock VALUES (1, 5), (2, 6);
CREATE VIEW worth AS SELECT id, price * qty AS total, label FROM part NATURAL JOIN stock;
CREATE VIEW aliased AS SELECT p.k, p.price FROM ONLY part AS p (k) WHERE EXISTS (SELECT FROM stock WHERE qty > 5 AND id = k AND price > 0);
CREATE VIEW whole AS TABLE stock;
CREATE VIEW above AS SELECT total FROM worth;
SELECT label, count(*) FROM part JOIN stock USING (id) GROUP BY part.id;
> bolt | 1
> nut | 1

ALTER TABLE part RENAME TO item;
ALTER TABLE item RENAME price TO cost;
ALTER TABLE item RENAME id TO "Item Id";
ALTER TABLE item DROP COLUMN spare, ADD COLUMN qty int NOT NULL DEFAULT 3;
ALTER TABLE stock ADD COLUMN price int, ADD COLUMN IF NOT EXISTS qty int;
ALTER VIEW worth RENAME COLUMN total TO value;
ALTER VIEW worth RENAME TO valued;
SELECT "Item Id", cost, label, qty FROM item;
> 1 | 10 | nut | 3
> 2 | 20 | bolt | 3
SELECT id, value, label FROM valued;
> 1 | 50 | nut
> 2 | 120 | bolt
SELECT * FROM aliased;
> 2 | 20
SELECT * FROM whole;
> 1 | 5
> 2 | 6
SELECT total FROM above;
> 120
> 50
INSERT INTO item VALUES (3, 0, 'free');
! 23514 new row for relation "item" violates check constraint "priced"
ALTER TABLE item RENAME TO stock;
! 42P07 relation "stock" already exists
ALTER TABLE item RENAME cost TO label;
! 42701 column "label" of relation "item" already exists
ALTER TABLE IF EXISTS part RENAME TO other;

ALTER TABLE item DROP COLUMN label;
! 2BP01 cannot drop column label of table item because other objects depend on it
ALTER TABLE item ALTER cost TYPE numeric;
! 0A000 cannot alter type of a column used by a view or rule
ALTER TABLE item DROP COLUMN label CASCADE;
SELECT * FROM above;
! 42P01 relation "above" does not exist
SELECT * FROM aliased;
> 2 | 20

ALTER TABLE item ADD CONSTRAINT cheap CHECK (cost < 15);
! 23514 check constraint "cheap" of relation "item" is violated by some row
ALTER TABLE item ADD CHECK (cost < 25), DROP CONSTRAINT priced, ALTER qty SET DEFAULT (2 + 2) * 2, ALTER qty DROP NOT NULL;
INSERT INTO item VALUES (3, 0), (4, 30);
! 23514 new row for relation "item" violates check constraint "item_cost_check"
INSERT INTO item VALUES (3, 0, DEFAULT), (4, 1, NULL);
ALTER TABLE item ALTER qty SET NOT NULL;
! 23502 column "qty" of relation "item" contains null values
ALTER TABLE item ADD COLUMN needed int NOT NULL;
! 23502 column "needed" of relation "item" contains null values
ALTER TABLE item ALTER qty TYPE date;
! 42804 column "qty" cannot be cast automatically to type date
ALTER TABLE item ALTER qty TYPE numeric(3,1) USING qty / 2.0, ADD COLUMN luck float8 DEFAULT random();
SELECT "Item Id", cost, qty FROM item;
> 1 | 10 | 1.5
> 2 | 20 | 1.5
> 3 | 0 | 4.0
> 4 | 1 | NULL
SELECT count(DISTINCT luck) FROM item;
> 4
CREATE TABLE twin (note text, LIKE item INCLUDING ALL);
INSERT INTO twin VALUES ('dear', 1, 99);
! 23514 new row for relation "twin" violates check constraint "item_cost_check"

-- Stored text keeps the dates and times that it was given, whatever the session that reads it.
SET TIME ZONE 'Asia/Tokyo';
SET DateStyle = 'ISO, DMY';
CREATE TABLE visit (at timestamptz DEFAULT '01/02/2024 09:00' CHECK (at <= '2024-02-01 09:00'));
CREATE VIEW early AS SELECT count(*), date '03/04/2024' AS day FROM visit WHERE at = ANY ('{"2024-02-01 09:00"}');
RESET DateStyle;
SET TIME ZONE 'UTC';
INSERT INTO visit DEFAULT VALUES;
INSERT INTO visit VALUES ('2024-02-01 00:01');
! 23514 new row for relation "visit" violates check constraint "visit_at_check"
SELECT * FROM visit, early;
> 2024-02-01 00:00:00+00 | 1 | 2024-04-03
