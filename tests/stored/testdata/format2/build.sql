CREATE TYPE mood AS ENUM ('low', 'high');
CREATE SEQUENCE ticket;
CREATE TABLE person (id int PRIMARY KEY DEFAULT nextval('ticket'), name text COLLATE "C", mood mood DEFAULT 'low' CHECK (mood <> 'high' OR name IS NOT NULL),
  loud text GENERATED ALWAYS AS (upper(name)) STORED) WITH (rows_per_block = 50);
INSERT INTO person (name) SELECT 'é' || i FROM generate_series(1, 3000) i;
CREATE VIEW everyone AS SELECT * FROM person WHERE mood = 'low';
CREATE VIEW grouped AS SELECT id, name, count(*) FROM person p GROUP BY id;
CREATE MATERIALIZED VIEW moods AS SELECT mood, count(*) FROM person GROUP BY 1;
CREATE UNIQUE INDEX by_name ON person (lower(name)) WHERE mood = 'low';
CREATE TABLE sale (day int, note text) PARTITION BY RANGE (day);
CREATE TABLE early (note text DEFAULT 'own', day int CHECK (day <> 5));
ALTER TABLE sale ATTACH PARTITION early FOR VALUES FROM (0) TO (10);
INSERT INTO sale VALUES (1, 'first');
CREATE TABLE leavers (id int);
-- checkpoint
ALTER TABLE person RENAME name TO called;
ALTER TABLE person RENAME TO member;
ALTER TABLE member ADD COLUMN added int DEFAULT 7;
ALTER TYPE mood RENAME VALUE 'low' TO 'calm';
ALTER SEQUENCE ticket RENAME TO pass;
INSERT INTO member (id, called) VALUES (1, 'Ann'), (4000, 'Bo') ON CONFLICT (id) DO UPDATE SET called = excluded.called;
WITH gone AS (DELETE FROM member WHERE id % 100 = 50 RETURNING id) INSERT INTO leavers SELECT id FROM gone;
