CREATE TABLE item (id int PRIMARY KEY, name text DEFAULT 'unnamed', price int, tax int GENERATED ALWAYS AS (price / 10) STORED, secret text DEFAULT 's');
CREATE TABLE cap AS SELECT 100 AS most;
CREATE VIEW cheap AS SELECT price AS cost, id, upper(name) AS loud, name, tax, id AS again FROM item WHERE price < (SELECT most FROM cap);
CREATE VIEW odd AS SELECT id, cost, loud, name FROM cheap WHERE id % 2 = 1 WITH LOCAL CHECK OPTION;
CREATE VIEW sure AS SELECT * FROM odd WITH CASCADED CHECK OPTION;
INSERT INTO cheap VALUES (10, 1), (500, 2) RETURNING *;
> 10 | 1 | UNNAMED | unnamed | 1 | 1
> 500 | 2 | UNNAMED | unnamed | 50 | 2
INSERT INTO cheap VALUES (10, 3, 'x');
! 0A000 cannot insert into column "loud" of view "cheap"
INSERT INTO cheap (id, again) VALUES (3, 3);
! 42601 multiple assignments to same column "id"
INSERT INTO cheap (id, tax) VALUES (3, 3);
! 428C9 cannot insert a non-DEFAULT value into column "tax"
INSERT INTO odd (id, cost) VALUES (4, 1);
! 44000 new row violates check option for view "odd"
INSERT INTO odd (id, cost) VALUES (3, 900);
INSERT INTO sure (id, cost) VALUES (5, 900);
! 44000 new row violates check option for view "cheap"
INSERT INTO sure (id, cost) VALUES (5, NULL);
! 44000 new row violates check option for view "cheap"
ALTER VIEW cheap ALTER name SET DEFAULT 'bargain';
INSERT INTO sure (id, cost) SELECT 5, 50 RETURNING sure.loud;
> BARGAIN
-- Only the rows that a view shows are changed.
UPDATE cheap c SET cost = cost + 1, name = loud WHERE c.id <> 5 RETURNING *;
> 11 | 1 | UNNAMED | UNNAMED | 1 | 1
UPDATE sure SET cost = most FROM cap WHERE id = 5;
! 44000 new row violates check option for view "cheap"
UPDATE odd SET name = DEFAULT WHERE id = 5 RETURNING name;
> NULL
UPDATE cheap SET name = DEFAULT WHERE id = 5 RETURNING name;
> bargain
UPDATE odd SET loud = 'x';
! 0A000 cannot update column "loud" of view "cheap"
INSERT INTO cheap AS c (id, name) VALUES (2, 'new'), (6, 'six') ON CONFLICT (again) DO UPDATE SET name = c.loud || excluded.loud RETURNING id, loud;
> 2 | UNNAMEDNEW
> 6 | SIX
INSERT INTO odd (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 8;
! 44000 new row violates check option for view "odd"
INSERT INTO cheap (id) VALUES (1) ON CONFLICT (loud) DO NOTHING;
! 42P10 there is no unique or exclusion constraint matching the ON CONFLICT specification
MERGE INTO sure USING (VALUES (1), (5), (7)) s (n) ON id = n WHEN MATCHED AND id = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET cost = cost + 1
    WHEN NOT MATCHED THEN INSERT (id, cost) VALUES (n, n) RETURNING merge_action(), sure.*;
> DELETE | 1 | 11 | UNNAMED | UNNAMED
> INSERT | 7 | 7 | BARGAIN | bargain
> UPDATE | 5 | 51 | BARGAIN | bargain
MERGE INTO sure USING (VALUES (9)) s (n) ON id = n WHEN NOT MATCHED THEN INSERT (id, cost) VALUES (n, 999);
! 44000 new row violates check option for view "cheap"
WITH gone AS (DELETE FROM odd WHERE cost < 10 RETURNING loud) SELECT * FROM gone;
> BARGAIN
SELECT * FROM item;
> 2 | UNNAMEDNEW | 500 | 50 | s
> 3 | unnamed | 900 | 90 | s
> 5 | bargain | 51 | 5 | s
> 6 | six | NULL | NULL | s
-- Other views refuse, and the catalog says so.
CREATE VIEW totals AS SELECT count(*) FROM item;
CREATE VIEW ones AS SELECT 1 AS one FROM item WHERE id = 6;
CREATE VIEW both_ AS SELECT id FROM item, cap;
DELETE FROM totals;
! 55000 cannot delete from view "totals"
UPDATE both_ SET id = 1;
! 55000 cannot update view "both_"
INSERT INTO ones DEFAULT VALUES;
! 55000 cannot insert into view "ones"
DELETE FROM ones RETURNING *;
> 1
CREATE VIEW no AS SELECT DISTINCT id FROM item WITH CHECK OPTION;
! 0A000 WITH CHECK OPTION is supported only on automatically updatable views
SELECT table_name, check_option, is_updatable, is_insertable_into, pg_relation_is_updatable(table_name::regclass, false) FROM information_schema.views WHERE table_schema = current_schema;
> both_ | NONE | NO | NO | 0
> cheap | NONE | YES | YES | 28
> odd | LOCAL | YES | YES | 28
> ones | NONE | NO | NO | 16
> sure | CASCADED | YES | YES | 28
> totals | NONE | NO | NO | 0
SELECT column_name, is_updatable FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'odd';
> cost | YES
> id | YES
> loud | NO
> name | YES
