CREATE TYPE size AS ENUM ('s', 'l');
CREATE TABLE item (id serial PRIMARY KEY, name text, size size DEFAULT 's', sizes size[], loud text GENERATED ALWAYS AS (upper(name)) STORED);
CREATE UNIQUE INDEX by_name ON item (lower(name) DESC) WHERE size <> 'l';
INSERT INTO item (name, sizes) VALUES ('Nut', '{s,l}') ON CONFLICT DO NOTHING;
CREATE MATERIALIZED VIEW counts AS SELECT size, count(*) FROM item GROUP BY 1;
-- checkpoint
ALTER TYPE size ADD VALUE 'm' BEFORE 'l';
INSERT INTO item (name, size) SELECT 'bolt ' || n, 'm' FROM generate_series(1, 3000) n;
INSERT INTO item (name, size) VALUES ('Beam', 'l') ON CONFLICT DO NOTHING;
CREATE TABLE ticket (n smallint GENERATED ALWAYS AS IDENTITY (START -1 INCREMENT -2), CONSTRAINT low CHECK (n < 0));
ALTER TABLE ticket ADD CONSTRAINT odd CHECK (n % 2 <> 0) NOT VALID;
CREATE MATERIALIZED VIEW unfilled AS TABLE ticket WITH NO DATA;
CREATE DATABASE other;
