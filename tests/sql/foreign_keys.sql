CREATE TABLE port (id bigint PRIMARY KEY, land text, code int, UNIQUE (land, code));
INSERT INTO port SELECT n, 'l' || n % 2, n FROM generate_series(0, 99) n;
CREATE TABLE ship (id int PRIMARY KEY, home int REFERENCES port ON DELETE CASCADE ON UPDATE CASCADE) /*shoal DISTRIBUTED BY (id) BUCKETS 3 */;
CREATE TABLE crew (ship int DEFAULT 0 REFERENCES ship ON DELETE SET DEFAULT ON UPDATE SET NULL, twice int GENERATED ALWAYS AS (ship * 2) STORED);
CREATE TABLE visit (land text, code int, FOREIGN KEY (code, land) REFERENCES port (code, land) MATCH FULL ON UPDATE RESTRICT);
INSERT INTO ship SELECT n, n FROM generate_series(0, 100) n;
! 23503 insert or update on table "ship" violates foreign key constraint "ship_home_fkey"
INSERT INTO ship SELECT n, n FROM generate_series(0, 99) n;
INSERT INTO ship VALUES (100, 100);
! 23503 insert or update on table "ship" violates foreign key constraint "ship_home_fkey"
INSERT INTO ship VALUES (100, NULL);
INSERT INTO crew SELECT generate_series(1, 100);
INSERT INTO visit VALUES ('l1', 2);
! 23503 insert or update on table "visit" violates foreign key constraint "visit_code_land_fkey"
INSERT INTO visit VALUES ('l1', NULL);
! 23503 insert or update on table "visit" violates foreign key constraint "visit_code_land_fkey"
INSERT INTO visit VALUES ('l1', 1), (NULL, NULL);
UPDATE visit SET code = 4 WHERE code = 1;
! 23503 insert or update on table "visit" violates foreign key constraint "visit_code_land_fkey"
DELETE FROM port WHERE id = 1;
! 23503 update or delete on table "port" violates foreign key constraint "visit_code_land_fkey" on table "visit"
UPDATE port SET code = -code WHERE id < 3;
! 23503 update or delete on table "port" violates foreign key constraint "visit_code_land_fkey" on table "visit"
UPDATE port SET id = id + 1000 WHERE id >= 50;
UPDATE port SET id = 1e10 WHERE id = 2;
! 22003 integer out of range
DELETE FROM port WHERE id = 3 OR id > 1055;
UPDATE ship SET id = -id WHERE id = 4;
MERGE INTO port USING (VALUES (5), (6)) v (id) ON port.id = v.id WHEN MATCHED AND v.id = 5 THEN DELETE WHEN MATCHED THEN UPDATE SET id = -6;
INSERT INTO port VALUES (7, 'x', 0) ON CONFLICT (id) DO UPDATE SET id = -7;
SELECT count(*), sum(home) FROM ship;
> 55 | 7506
SELECT count(ship), sum(ship), sum(twice), count(*) FILTER (WHERE ship = 0) FROM crew;
> 99 | 1628 | 3256 | 46
-- The default is itself the key that goes.
DELETE FROM ship WHERE id = 0;
! 23503 update or delete on table "ship" violates foreign key constraint "crew_ship_fkey" on table "crew"
-- What a foreign key depends on.
DROP TABLE port;
! 2BP01 cannot drop table port because other objects depend on it
ALTER TABLE port DROP CONSTRAINT port_pkey;
! 2BP01 cannot drop constraint port_pkey on table port because other objects depend on it
ALTER TABLE port DROP COLUMN land;
! 2BP01 cannot drop column land of table port because other objects depend on it
ALTER TABLE port ALTER id TYPE text;
! 42804 foreign key constraint "ship_home_fkey" cannot be implemented
ALTER TABLE port ALTER id TYPE int USING id + 1;
! 23503 insert or update on table "ship" violates foreign key constraint "ship_home_fkey"
ALTER TABLE port ALTER id TYPE int;
TRUNCATE port, ship, visit;
! 0A000 cannot truncate a table referenced in a foreign key constraint
CREATE TABLE wrong (land text REFERENCES port (land));
! 42830 there is no unique constraint matching given keys for referenced table "port"
CREATE TABLE wrong (id numeric REFERENCES port);
! 42804 foreign key constraint "wrong_id_fkey" cannot be implemented
-- NOT VALID binds only new values.
CREATE TABLE log (port int, note text);
INSERT INTO log VALUES (404, 'old');
ALTER TABLE log ADD FOREIGN KEY (port) REFERENCES port;
! 23503 insert or update on table "log" violates foreign key constraint "log_port_fkey"
ALTER TABLE log ADD FOREIGN KEY (port) REFERENCES port ON DELETE SET NULL (port) DEFERRABLE NOT VALID;
UPDATE log SET port = port + 0, note = 'kept';
INSERT INTO log VALUES (404, 'new');
! 23503 insert or update on table "log" violates foreign key constraint "log_port_fkey"
ALTER TABLE log VALIDATE CONSTRAINT log_port_fkey;
! 23503 insert or update on table "log" violates foreign key constraint "log_port_fkey"
SELECT conname, convalidated, condeferrable, confupdtype, confdeltype, confmatchtype, pg_get_constraintdef(oid) FROM pg_constraint WHERE confrelid = 'port'::regclass;
> log_port_fkey | f | t | a | n | s | FOREIGN KEY (port) REFERENCES port(id) ON DELETE SET NULL (port) DEFERRABLE NOT VALID
> ship_home_fkey | t | f | c | c | s | FOREIGN KEY (home) REFERENCES port(id) ON UPDATE CASCADE ON DELETE CASCADE
> visit_code_land_fkey | t | f | r | a | f | FOREIGN KEY (code, land) REFERENCES port(code, land) MATCH FULL ON UPDATE RESTRICT
DELETE FROM log;
ALTER TABLE log VALIDATE CONSTRAINT log_port_fkey;
BEGIN;
SET CONSTRAINTS log_port_fkey DEFERRED;
INSERT INTO log VALUES (404, 'early'), (405, 'withdrawn');
INSERT INTO port VALUES (404);
DELETE FROM log WHERE port = 405;
COMMIT;
BEGIN;
SET CONSTRAINTS ALL DEFERRED;
UPDATE port SET id = 406 WHERE id = 404;
COMMIT;
! 23503 update or delete on table "port" violates foreign key constraint "log_port_fkey" on table "log"
TRUNCATE port CASCADE;
SELECT count(*) FROM crew;
> 0
DROP TABLE port CASCADE;
INSERT INTO ship VALUES (1, 1);
-- A table that refers to itself.
CREATE TABLE part (whole int REFERENCES part ON DELETE CASCADE ON UPDATE CASCADE, id int PRIMARY KEY);
INSERT INTO part SELECT nullif(n / 2, 0), n FROM generate_series(15, 1, -1) n;
UPDATE part SET id = 30 WHERE id = 3;
DELETE FROM part WHERE id = 2;
SELECT * FROM part;
> 1 | 30
> 30 | 6
> 30 | 7
> 6 | 12
> 6 | 13
> 7 | 14
> 7 | 15
> NULL | 1
-- Partitions at either end.
CREATE TABLE zone (id int PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE zone_1 PARTITION OF zone FOR VALUES FROM (0) TO (10);
CREATE TABLE zone_2 PARTITION OF zone FOR VALUES FROM (10) TO (20);
CREATE TABLE buoy (zone int REFERENCES zone ON UPDATE CASCADE, kind int) PARTITION BY LIST (kind);
CREATE TABLE buoy_1 PARTITION OF buoy FOR VALUES IN (1);
CREATE TABLE buoy_2 (zone int, kind int);
CREATE TABLE inner_buoy (zone int REFERENCES zone_1 ON DELETE CASCADE);
INSERT INTO zone VALUES (1), (2), (11);
INSERT INTO buoy_1 VALUES (3, 1);
! 23503 insert or update on table "buoy_1" violates foreign key constraint "buoy_zone_fkey"
INSERT INTO buoy VALUES (1, 1);
INSERT INTO buoy_2 VALUES (3, 2);
INSERT INTO inner_buoy VALUES (11);
! 23503 insert or update on table "inner_buoy" violates foreign key constraint "inner_buoy_zone_fkey"
INSERT INTO inner_buoy VALUES (2);
ALTER TABLE buoy ATTACH PARTITION buoy_2 FOR VALUES IN (2);
! 23503 insert or update on table "buoy_2" violates foreign key constraint "buoy_zone_fkey"
UPDATE zone SET id = 12 WHERE id = 1;
DELETE FROM zone WHERE id = 2;
SELECT zone FROM buoy UNION ALL SELECT zone FROM inner_buoy;
> 12
DELETE FROM zone_2;
! 23503 update or delete on table "zone_2" violates foreign key constraint "buoy_zone_fkey2" on table "buoy"
ALTER TABLE zone DETACH PARTITION zone_2;
! 23503 removing partition "zone_2" violates foreign key constraint "buoy_zone_fkey2"
DROP TABLE zone_2;
! 2BP01 cannot drop table zone_2 because other objects depend on it
TRUNCATE zone_2;
! 0A000 cannot truncate a table referenced in a foreign key constraint

-- A row that leaves the one partition that a key refers to is deleted from it, and one that stays is updated.
CREATE TABLE shelf (n int PRIMARY KEY) PARTITION BY RANGE (n);
CREATE TABLE low_shelf PARTITION OF shelf FOR VALUES FROM (0) TO (10);
CREATE TABLE high_shelf PARTITION OF shelf DEFAULT;
CREATE TABLE jar (name text, n int REFERENCES low_shelf ON UPDATE CASCADE ON DELETE SET NULL);
INSERT INTO shelf VALUES (1), (8), (12);
INSERT INTO jar VALUES ('stays', 1), ('leaves', 8);
UPDATE shelf SET n = n + 5;
SELECT * FROM jar;
> leaves | NULL
> stays | 6
MERGE INTO shelf USING (VALUES (6), (13)) v(old) ON n = old WHEN MATCHED AND old = 6 THEN UPDATE SET n = 60 WHEN MATCHED THEN UPDATE SET n = 3;
SELECT * FROM jar;
> leaves | NULL
> stays | NULL
