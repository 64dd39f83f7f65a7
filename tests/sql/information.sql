CREATE TYPE mood AS ENUM ('low');
CREATE TABLE t (id int PRIMARY KEY, name varchar(9) DEFAULT 'x', tags text[], m mood, twice int GENERATED ALWAYS AS (id * 2) STORED);
CREATE TABLE u (t_id int REFERENCES t);
CREATE INDEX by_name ON t (name DESC, m) INCLUDE (id);
CREATE INDEX by_hash ON t USING hash (id);
CREATE VIEW v AS SELECT name FROM t WHERE id > 0;
SELECT relname FROM pg_stat_user_tables JOIN pg_statio_user_tables USING (relid, schemaname, relname) WHERE schemaname = current_schema;
> t
> u
SELECT relname, indexrelname FROM pg_stat_user_indexes WHERE schemaname = current_schema;
> t | by_hash
> t | by_name
> t | t_pkey
SELECT numbackends > 0 FROM pg_stat_database WHERE datname = current_database();
> t
SELECT (SELECT count(*) FROM pg_stat_replication), (SELECT count(*) FROM information_schema.foreign_tables);
> 0 | 0
SELECT table_name, column_name FROM information_schema.view_column_usage WHERE view_schema = current_schema;
> t | id
> t | name
SELECT column_name, dependent_column FROM information_schema.column_column_usage WHERE table_schema = current_schema;
> id | twice
SELECT constraint_name, table_name FROM information_schema.constraint_table_usage WHERE table_schema = current_schema;
> t_pkey | t
> u_t_id_fkey | t
SELECT collection_type_identifier, data_type FROM information_schema.element_types WHERE object_schema = current_schema;
> 3 | text
SELECT pad_attribute FROM information_schema.collations WHERE collation_name = 'C';
> NO PAD
SELECT opcname FROM pg_index JOIN pg_opclass c ON c.oid = ANY (indclass) WHERE indexrelid = 'by_name'::regclass;
> enum_ops
> text_ops
SELECT p, pg_index_has_property('by_hash', p), pg_index_column_has_property('by_name', 1, p), pg_index_column_has_property('by_name', 3, p),
    pg_indexam_has_property(405, p) FROM unnest('{desc,nulls_last,orderable,returnable,clusterable,bitmap_scan,can_unique,can_exclude,odd}'::text[]) p;
> bitmap_scan | t | NULL | NULL | NULL
> can_exclude | NULL | NULL | NULL | t
> can_unique | NULL | NULL | NULL | f
> clusterable | f | NULL | NULL | NULL
> desc | NULL | t | NULL | NULL
> nulls_last | NULL | f | NULL | NULL
> odd | NULL | NULL | NULL | NULL
> orderable | NULL | t | f | NULL
> returnable | NULL | t | t | NULL
SELECT pg_describe_object('pg_class'::regclass, 't'::regclass, 2), pg_describe_object('pg_type'::regclass, 'mood'::regtype, 0),
    pg_describe_object('pg_class'::regclass, 1, 0);
> column name of table t | type mood | NULL
SELECT pg_describe_object(tableoid, oid, 0) FROM pg_constraint WHERE conrelid = 'u'::regclass;
> constraint u_t_id_fkey on table u
SELECT type, name, identity = current_schema || '.v' FROM pg_identify_object('pg_class'::regclass, 'v'::regclass, 0);
> view | v | t
SELECT pg_size_bytes('1.5 kB'), pg_size_bytes('-2gb'), pg_size_bytes('1e3'), to_regtypemod('varchar(9)'), to_regtypemod('nothing');
> 1536 | -2147483648 | 1000 | 13 | NULL
SELECT pg_size_bytes('1 mile');
! 22023 invalid size: "1 mile"
SELECT information_schema._pg_char_max_length(atttypid, atttypmod), information_schema._pg_numeric_precision(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum IN (1, 2);
> 9 | NULL
> NULL | 32
SELECT has_tablespace_privilege('pg_default', 'CREATE'), has_server_privilege(1, 'USAGE') IS NOT FALSE, pg_trigger_depth(), current_query() LIKE '%pg_trigger_depth%';
> t | t | 0 | t
SELECT inet_client_addr() = inet_server_addr(), pg_postmaster_start_time() < now(), getdatabaseencoding();
> t | t | UTF8
BEGIN;
SELECT txid_current_if_assigned();
> NULL
CREATE TABLE ids AS SELECT txid_current() AS id;
SELECT id = txid_current(), id::text = pg_current_xact_id()::text FROM ids;
> t | t
COMMIT;
SELECT id < txid_current() FROM ids;
> t
SET enable_seqscan = off;
SET random_page_cost = 1.10;
SET effective_cache_size = '1024MB';
SELECT current_setting('enable_seqscan'), current_setting('random_page_cost'), current_setting('effective_cache_size');
> off | 1.1 | 1GB
SET cursor_tuple_fraction = 2;
! 22023 2 is outside the valid range for parameter "cursor_tuple_fraction" (0 .. 1)
ALTER TABLE u ADD CHECK (t_id > 0);
SELECT pg_get_constraintdef(oid), pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid = 'u'::regclass AND contype = 'c';
> CHECK ((t_id > 0)) | CHECK (t_id > 0)
SELECT system_user, COLLATION FOR ('a'), COLLATION FOR ('a'::text), COLLATION FOR ('a'::text COLLATE "C"), COLLATION FOR ('a'::name);
> NULL | NULL | "\"default\"" | "\"C\"" | "\"C\""
SELECT COLLATION FOR (1);
! 42804 collations are not supported by type integer
CREATE UNLOGGED TABLE pg_temp.unlogged (a int);
! 42P16 only temporary relations may be created in temporary schemas
