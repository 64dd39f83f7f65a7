-- pg_catalog and information_schema.
CREATE TABLE described (id int NOT NULL, region varchar(20) DEFAULT 'north', amount numeric(12,2), at timestamp(3), tags text[], code char(2));
CREATE VIEW summary AS SELECT region, sum(amount) AS total FROM described GROUP BY region;
SELECT relname, relkind, relnatts, relhasrules, pg_table_is_visible(c.oid) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = current_schema ORDER BY 1;
> described | r | 6 | f | t
> summary | v | 2 | t | t
SELECT attnum, attname, format_type(atttypid, atttypmod), atttypid::regtype, attlen, attbyval, attalign, attstorage, attnotnull, attndims, pg_get_expr(adbin, adrelid)
  FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum WHERE attrelid = 'described'::regclass AND attnum > 0 ORDER BY 1;
> 1 | id | integer | integer | 4 | t | i | p | t | 0 | NULL
> 2 | region | character varying(20) | character varying | -1 | f | i | x | f | 0 | 'north'::character varying
> 3 | amount | numeric(12,2) | numeric | -1 | f | i | m | f | 0 | NULL
> 4 | at | timestamp(3) without time zone | timestamp without time zone | 8 | t | d | p | f | 0 | NULL
> 5 | tags | text[] | text[] | -1 | f | i | x | f | 1 | NULL
> 6 | code | character(2) | character | -1 | f | i | x | f | 0 | NULL
SELECT column_name, data_type, udt_name, is_nullable, column_default, character_maximum_length, character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision
  FROM information_schema.columns WHERE table_schema = current_schema AND table_name = 'described' ORDER BY ordinal_position;
> id | integer | int4 | NO | NULL | NULL | NULL | 32 | 2 | 0 | NULL
> region | character varying | varchar | YES | 'north'::character varying | 20 | 80 | NULL | NULL | NULL | NULL
> amount | numeric | numeric | YES | NULL | NULL | NULL | 12 | 10 | 2 | NULL
> at | timestamp without time zone | timestamp | YES | NULL | NULL | NULL | NULL | NULL | NULL | 3
> tags | ARRAY | _text | YES | NULL | NULL | NULL | NULL | NULL | NULL | NULL
> code | character | bpchar | YES | NULL | 2 | 8 | NULL | NULL | NULL | NULL
SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = current_schema ORDER BY 1;
> described | BASE TABLE
> summary | VIEW
SELECT DISTINCT ev_class::regclass, refobjid::regclass FROM pg_rewrite r JOIN pg_depend d ON classid = 'pg_rewrite'::regclass AND objid = r.oid WHERE ev_class = 'summary'::regclass AND refobjid <> ev_class;
> summary | described
SELECT t.oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typarray, typalign, typstorage, typcollation, typinput::text, typreceive::text
  FROM pg_type t WHERE typname IN ('bool', 'int2', 'int8', 'float8', 'numeric', 'text', 'bpchar', 'name', 'date', 'timestamptz', 'interval', 'uuid', 'jsonb', '_int4', '_float8', 'regclass', 'bytea') ORDER BY 1;
> 16 | bool | 1 | t | b | B | t | 1000 | c | p | 0 | boolin | boolrecv
> 17 | bytea | -1 | f | b | U | f | 1001 | i | x | 0 | byteain | bytearecv
> 19 | name | 64 | f | b | S | f | 1003 | c | p | 950 | namein | namerecv
> 20 | int8 | 8 | t | b | N | f | 1016 | d | p | 0 | int8in | int8recv
> 21 | int2 | 2 | t | b | N | f | 1005 | s | p | 0 | int2in | int2recv
> 25 | text | -1 | f | b | S | t | 1009 | i | x | 100 | textin | textrecv
> 701 | float8 | 8 | t | b | N | t | 1022 | d | p | 0 | float8in | float8recv
> 1007 | _int4 | -1 | f | b | A | f | 0 | i | x | 0 | array_in | array_recv
> 1022 | _float8 | -1 | f | b | A | f | 0 | d | x | 0 | array_in | array_recv
> 1042 | bpchar | -1 | f | b | S | f | 1014 | i | x | 100 | bpcharin | bpcharrecv
> 1082 | date | 4 | t | b | D | f | 1182 | i | p | 0 | date_in | date_recv
> 1184 | timestamptz | 8 | t | b | D | t | 1185 | d | p | 0 | timestamptz_in | timestamptz_recv
> 1186 | interval | 16 | f | b | T | t | 1187 | d | p | 0 | interval_in | interval_recv
> 1700 | numeric | -1 | f | b | N | f | 1231 | i | m | 0 | numeric_in | numeric_recv
> 2205 | regclass | 4 | t | b | N | f | 2210 | i | p | 0 | regclassin | regclassrecv
> 2950 | uuid | 16 | f | b | U | f | 2951 | c | p | 0 | uuid_in | uuid_recv
> 3802 | jsonb | -1 | f | b | U | f | 3807 | i | x | 0 | jsonb_in | jsonb_recv
SELECT 'pg_class'::regclass::oid, 'PG_CATALOG."pg_type"'::regclass, 'int'::regtype, 'varchar(3)[]'::regtype, 'trigger'::regtype::oid, 'abs(int)'::regprocedure, 0::regclass;
> 1259 | pg_type | integer | character varying[] | 2279 | abs(integer) | -
SELECT to_regclass('absent'), to_regclass('nowhere.absent'), to_regtype('absent'), format_type(1, NULL), format_type(1042, -1), format_type(1042, NULL);
> NULL | NULL | NULL | ??? | bpchar | character
SELECT 'absent'::regclass;
! 42P01 relation "absent" does not exist
SELECT 'a b'::regclass;
! 42602 invalid name syntax
SELECT 'abs'::regproc;
! 42725 more than one function named "abs"
SELECT has_table_privilege('described', 'select, insert'), has_column_privilege('described', 'id', 'update'), has_table_privilege(1::oid, 'select'), has_schema_privilege('pg_catalog', 'usage');
> t | t | NULL | t
SELECT has_table_privilege('described', 'fly');
! 22023 unrecognized privilege type: "fly"
SELECT has_column_privilege('described', 'absent', 'select');
! 42703 column "absent" of relation "described" does not exist
SELECT n, pg_size_pretty(n) FROM unnest(ARRAY[0, 10239, 10240, -10240, 10485247, 10485248, 10736893952, 9223372036854775807]) n ORDER BY 1;
> -10240 | -10 kB
> 0 | 0 bytes
> 10239 | 10239 bytes
> 10240 | 10 kB
> 10485247 | 10239 kB
> 10485248 | 10 MB
> 10736893952 | 10 GB
> 9223372036854775807 | 8192 PB
SELECT pg_get_function_arguments(oid), pg_get_function_result(oid), prokind, provolatile FROM pg_proc WHERE proname = 'date_bin' ORDER BY 1;
> interval, timestamp with time zone, timestamp with time zone | timestamp with time zone | f | i
> interval, timestamp without time zone, timestamp without time zone | timestamp without time zone | f | i
SELECT word, catcode FROM pg_get_keywords() WHERE word IN ('select', 'abort', 'bigint', 'left') ORDER BY 1;
> abort | U
> bigint | C
> left | T
> select | R
SELECT (information_schema._pg_expandarray(ARRAY['a', 'b'])).n, * FROM pg_options_to_table(ARRAY['k=v']) ORDER BY 1;
> 1 | k | v
> 2 | k | v
CREATE TABLE pg_catalog.mine (a int);
! 42501 permission denied to create "pg_catalog.mine"
CREATE TABLE days (day date, n int) PARTITION BY RANGE (day);
CREATE TABLE january PARTITION OF days FOR VALUES FROM (MINVALUE) TO ('2024-02-01');
CREATE TABLE others PARTITION OF days DEFAULT;
SELECT inhparent::regclass, pg_get_partkeydef(inhparent), relname, relispartition, pg_get_expr(relpartbound, oid) FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhparent = 'days'::regclass ORDER BY 3;
> days | RANGE (day) | january | t | FOR VALUES FROM (MINVALUE) TO ('2024-02-01')
> days | RANGE (day) | others | t | DEFAULT

SELECT DISTINCT proname, proleakproof FROM pg_proc WHERE proname IN ('md5', 'sha256', 'starts_with', 'replace', 'lower');
> lower | f
> md5 | t
> replace | f
> sha256 | t
> starts_with | t
