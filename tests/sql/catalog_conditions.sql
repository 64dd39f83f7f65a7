-- Conditions that are pushed into the catalog's relations leave out no row that they should keep.
CREATE TABLE maker (id int PRIMARY KEY, code text UNIQUE DEFAULT 'none', CHECK (id > 0));
CREATE TABLE part (id serial PRIMARY KEY, maker int REFERENCES maker, grams int DEFAULT 5 CHECK (grams > 0));
CREATE INDEX part_grams ON part ((grams + 1));
CREATE TABLE sale (day int CHECK (day >= 0)) PARTITION BY RANGE (day);
CREATE TABLE early PARTITION OF sale FOR VALUES FROM (0) TO (10);
CREATE VIEW heavy AS SELECT id FROM part WHERE grams > 100;
SELECT relname, relkind, relhasindex FROM pg_class WHERE relname ~ '^part' AND relnamespace = current_schema::regnamespace ORDER BY 1;
> part | r | t
> part_grams | i | f
> part_id_seq | S | f
> part_pkey | i | f
SELECT attname FROM pg_attribute WHERE attrelid = 'part'::regclass AND attnum > 0 ORDER BY attnum;
> id
> maker
> grams
SELECT indexrelid::regclass::text FROM pg_index WHERE indrelid = 'maker'::regclass OR indexrelid = 'part_grams'::regclass ORDER BY 1;
> maker_code_key
> maker_pkey
> part_grams
SELECT conname, conindid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'part'::regclass AND contype <> 'c' ORDER BY 1;
> part_maker_fkey | maker_pkey | FOREIGN KEY (maker) REFERENCES maker(id)
> part_pkey | part_pkey | PRIMARY KEY (id)
SELECT inhrelid::regclass::text FROM pg_inherits WHERE inhparent = 'sale'::regclass;
> early
SELECT c.relname, i.indisprimary FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid WHERE i.indrelid = 'part'::regclass ORDER BY 1;
> part_grams | f
> part_pkey | t
SELECT column_name, column_default FROM information_schema.columns WHERE table_schema = current_schema AND table_name IN ('part', 'heavy') ORDER BY table_name, ordinal_position;
> id | NULL
> id | nextval('part_id_seq'::regclass)
> maker | NULL
> grams | 5
SELECT constraint_name, column_name FROM information_schema.key_column_usage WHERE table_schema = current_schema AND table_name = 'part' ORDER BY 1;
> part_maker_fkey | maker
> part_pkey | id
SELECT indexname FROM pg_indexes WHERE schemaname = current_schema AND tablename = 'maker' ORDER BY 1;
> maker_code_key
> maker_pkey
-- An OID is the same whichever rows are asked for.
WITH whole AS MATERIALIZED (SELECT * FROM pg_attrdef) SELECT count(*) FROM whole w JOIN pg_attrdef d USING (oid, adrelid, adnum) WHERE d.adrelid = 'part'::regclass;
> 2
WITH whole AS MATERIALIZED (SELECT * FROM pg_constraint) SELECT count(*) FROM whole w JOIN pg_constraint c USING (oid, conname) WHERE c.conrelid = 'part'::regclass;
> 3
-- The cast would fail on names that have no row in this relation.
CREATE SEQUENCE "7";
SELECT sequencename FROM pg_sequences WHERE CASE WHEN sequencename = 'part_id_seq' OR schemaname <> current_schema THEN false ELSE sequencename::text::int = 7 END;
> 7
-- Each change shows at once, committed or not.
ALTER TABLE maker DROP CONSTRAINT maker_code_key;
SELECT relname FROM pg_class WHERE relname LIKE 'maker%' AND relnamespace = current_schema::regnamespace ORDER BY 1;
> maker
> maker_pkey
BEGIN;
ALTER TABLE maker ADD UNIQUE (code, id);
SELECT relname FROM pg_class WHERE relname LIKE 'maker%' AND relnamespace = current_schema::regnamespace ORDER BY 1;
> maker
> maker_code_id_key
> maker_pkey
ROLLBACK;
SELECT relname FROM pg_class WHERE relname LIKE 'maker%' AND relnamespace = current_schema::regnamespace ORDER BY 1;
> maker
> maker_pkey
CREATE TEMP TABLE passing_through (n int PRIMARY KEY);
SELECT relname FROM pg_class WHERE relname LIKE 'passing_through%' AND relnamespace = pg_my_temp_schema() ORDER BY 1;
> passing_through
> passing_through_pkey
DROP TABLE passing_through;
SELECT count(*) FROM pg_class WHERE relname LIKE 'passing_through%' AND relnamespace = pg_my_temp_schema();
> 0
