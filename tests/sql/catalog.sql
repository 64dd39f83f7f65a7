-- pg_catalog and information_schema.
CREATE TABLE described (id int NOT NULL, region varchar(20) DEFAULT 'north', amount numeric(12,2), at timestamp(3), tags text[], code char(2));
CREATE VIEW summary AS SELECT region, sum(amount) AS total FROM described GROUP BY region;
SELECT relname, relkind, relnatts, relhasrules, pg_table_is_visible(c.oid) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = current_schema ORDER BY 1;
SELECT attnum, attname, format_type(atttypid, atttypmod), atttypid::regtype, attlen, attbyval, attalign, attstorage, attnotnull, attndims, pg_get_expr(adbin, adrelid)
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = 'described'::regclass AND attnum > 0 ORDER BY 1;
SELECT column_name, data_type, udt_name, is_nullable, column_default, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision
  FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'described' ORDER BY ordinal_position;
SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = current_schema ORDER BY 1;
SELECT DISTINCT ev_class::regclass, refobjid::regclass FROM pg_rewrite r JOIN pg_depend d ON classid = 'pg_rewrite'::regclass AND objid = r.oid WHERE ev_class = 'summary'::regclass AND refobjid <> ev_class;
SELECT t.oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typarray, typalign, typstorage, typcollation, typinput::text, typreceive::text
  FROM pg_type t WHERE typname IN ('bool', 'int2', 'int8', 'float8', 'numeric', 'text', 'bpchar', 'name', 'date', 'timestamptz', 'interval', 'uuid', 'jsonb', '_int4', '_float8', 'regclass', 'bytea') ORDER BY 1;
SELECT 'pg_class'::regclass::oid, 'PG_CATALOG."pg_type"'::regclass, 'int'::regtype, 'varchar(3)[]'::regtype, 'trigger'::regtype::oid, 'abs(int)'::regprocedure, 0::regclass;
SELECT to_regclass('absent'), to_regclass('nowhere.absent'), to_regtype('absent'), format_type(1, NULL), format_type(1042, -1), format_type(1042, NULL);
SELECT 'absent'::regclass;
SELECT 'a b'::regclass;
SELECT 'abs'::regproc;
SELECT has_table_privilege('described', 'select, insert'), has_column_privilege('described', 'id', 'update'), has_table_privilege(1::oid, 'select'), has_schema_privilege('pg_catalog', 'usage');
SELECT has_table_privilege('described', 'fly');
SELECT has_column_privilege('described', 'absent', 'select');
SELECT n, pg_size_pretty(n) FROM unnest(ARRAY[0, 10239, 10240, -10240, 10485247, 10485248, 10736893952, 9223372036854775807]) n ORDER BY 1;
SELECT pg_get_function_arguments(oid), pg_get_function_result(oid), prokind, provolatile FROM pg_proc WHERE proname = 'date_bin' ORDER BY 1;
SELECT word, catcode FROM pg_get_keywords() WHERE word IN ('select', 'abort', 'bigint', 'left') ORDER BY 1;
SELECT (information_schema._pg_expandarray(ARRAY['a', 'b'])).n, * FROM pg_options_to_table(ARRAY['k=v']) ORDER BY 1;
CREATE TABLE pg_catalog.mine (a int);
CREATE TABLE days (day date, n int) PARTITION BY RANGE (day);
CREATE TABLE january PARTITION OF days FOR VALUES FROM (MINVALUE) TO ('2024-02-01');
CREATE TABLE others PARTITION OF days DEFAULT;
SELECT inhparent::regclass, pg_get_partkeydef(inhparent), relname, relispartition, pg_get_expr(relpartbound, oid) FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhparent = 'days'::regclass ORDER BY 3;
