-- The tables $1 with the types that they need, and the types, routines and views of the schemas $2.
WITH RECURSIVE schemas AS (
    SELECT oid FROM pg_namespace
    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND (nspname = ANY ($2::name[]) OR '*' = ANY ($2::name[]))
), parts AS (
    SELECT classid, objid FROM pg_depend WHERE deptype IN ('e', 'i') AND objid >= 16384 AND objsubid = 0
), lacking AS (
    SELECT unnest(ARRAY[oid, typarray]) AS oid FROM pg_type WHERE typtype = 'b' AND oid >= 16384 AND typarray <> 0 AND typname <> 'citext'
), types (oid) AS (
    SELECT atttypid FROM pg_attribute WHERE attrelid = ANY ($1::oid[]) AND attnum > 0
    UNION SELECT oid FROM pg_type WHERE typnamespace IN (TABLE schemas) AND ('pg_type'::regclass, oid) NOT IN (TABLE parts)
    UNION SELECT beneath.oid FROM types JOIN pg_type t USING (oid), LATERAL (
        VALUES (t.typelem), (t.typbasetype)
        UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
        UNION ALL SELECT unnest(ARRAY[rngtypid, rngsubtype]) FROM pg_range WHERE t.oid IN (rngtypid, rngmultitypid)
    ) beneath (oid)
), composites AS (
    SELECT oid FROM pg_class WHERE relkind = 'c' AND reltype IN (TABLE types)
), columns AS (
    SELECT a.attrelid, json_agg(json_build_object(
        'number', a.attnum, 'name', a.attname, 'type_oid', a.atttypid::int8, 'modifier', a.atttypmod, 'not_null', a.attnotnull,
        'type', CASE WHEN a.atttypid IN (TABLE lacking) THEN 'text' ELSE format_type(a.atttypid, a.atttypmod) END,
        'lacking', CASE WHEN a.atttypid IN (TABLE lacking) THEN format_type(a.atttypid, a.atttypmod) END,
        'collation', (SELECT collname FROM pg_collation WHERE oid = a.attcollation),
        'missing', CASE WHEN a.atthasmissing THEN array_to_string(a.attmissingval, '') END,
        'expression', pg_get_expr(d.adbin, d.adrelid), 'expression_oid', d.oid::int8, 'version', a.xmin::text
    ) ORDER BY a.attnum) AS list
    FROM pg_attribute a
    LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum AND a.attgenerated <> ''
    WHERE a.attrelid IN (SELECT unnest($1::oid[]) UNION ALL TABLE composites) AND a.attnum > 0 AND NOT a.attisdropped
    GROUP BY a.attrelid
), objects (rank, size, oid, namespace, name, rest) AS (
    SELECT 1, 0, oid, extnamespace, extname, jsonb_build_object('kind', 'extension',
        'definition', format('EXTENSION IF NOT EXISTS %I SCHEMA %s', extname, extnamespace::regnamespace))
    FROM pg_extension WHERE extname = ANY ($3::name[])
UNION ALL
    SELECT 2, 0, t.oid, t.typnamespace, t.typname, CASE t.typtype
        WHEN 'e' THEN jsonb_build_object('kind', 'enum', 'labels',
            (SELECT json_agg(json_build_object('oid', oid::int8, 'name', enumlabel) ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
        WHEN 'd' THEN jsonb_build_object('kind', 'domain', 'definition', format('DOMAIN %s AS %s', t.oid::regtype,
            CASE WHEN t.typbasetype IN (TABLE lacking) THEN 'text' ELSE format_type(t.typbasetype, t.typtypmod) END))
        WHEN 'r' THEN jsonb_build_object('kind', 'range', 'definition',
            (SELECT format('TYPE %s AS RANGE (subtype = %s, multirange_type_name = %s)', t.oid::regtype, rngsubtype::regtype, rngmultitypid::regtype)
                FROM pg_range WHERE rngtypid = t.oid))
        ELSE jsonb_build_object('kind', 'composite', 'columns', (SELECT list FROM columns WHERE attrelid = t.typrelid)) END
    FROM pg_type t
    WHERE t.oid IN (TABLE types) AND t.oid >= 16384 AND (t.typtype IN ('e', 'd', 'r') OR t.typrelid IN (TABLE composites))
UNION ALL
    SELECT 3, 0, p.oid, p.pronamespace, p.proname, jsonb_build_object(
        'kind', CASE p.prokind WHEN 'a' THEN 'aggregate' WHEN 'p' THEN 'procedure' ELSE 'function' END,
        'arguments', pg_get_function_identity_arguments(p.oid),
        'obstacle', CASE WHEN p.prosecdef THEN 'it is SECURITY DEFINER, and would run here as a superuser' END,
        'definition', CASE WHEN p.prokind <> 'a' THEN substr(pg_get_functiondef(p.oid), length('CREATE OR REPLACE ') + 1) ELSE (
            SELECT format('AGGREGATE %s.%I(%s) (%s)', p.pronamespace::regnamespace, p.proname, pg_get_function_arguments(p.oid), concat_ws(', ',
                'SFUNC = ' || aggtransfn::text, 'STYPE = ' || aggtranstype::regtype::text, 'FINALFUNC = ' || nullif(aggfinalfn::text, '-'),
                CASE WHEN aggfinalextra THEN 'FINALFUNC_EXTRA' END, 'INITCOND = ' || quote_literal(agginitval)))
            FROM pg_aggregate WHERE aggfnoid = p.oid) END)
    FROM pg_proc p
    WHERE p.pronamespace IN (TABLE schemas) AND ('pg_proc'::regclass, p.oid) NOT IN (TABLE parts)
        AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
UNION ALL
    SELECT 4, c.relpages, c.oid, c.relnamespace, c.relname, jsonb_build_object(
        'kind', 'table', 'columns', columns.list, 'last_column', c.relnatts, 'file', c.relfilenode::int8,
        'bound', pg_get_expr(c.relpartbound, c.oid), 'partition_key', pg_get_partkeydef(c.oid),
        'obstacle', CASE
            WHEN c.relkind = 'r' AND c.relhassubclass AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) THEN 'other tables inherit from it'
            WHEN $4::bool AND EXISTS (SELECT FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = ANY (i.indkey)
                WHERE i.indrelid = c.oid AND a.attgenerated <> '' AND (c.relreplident = 'd' AND i.indisprimary OR c.relreplident = 'i' AND i.indisreplident))
                THEN 'its replica identity has a generated column' END,
        -- A key that is not checked here is one that rows may break between two changes of a transaction.
        'keys', (SELECT json_agg(json_build_object('oid', k.oid::int8, 'name', k.conname, 'definition',
                regexp_replace(pg_get_constraintdef(k.oid), ' NOT VALID$', '') || CASE WHEN k.contype = 'f' OR k.condeferrable THEN ' NOT ENFORCED' ELSE '' END
            ) ORDER BY k.oid)
            FROM pg_constraint k LEFT JOIN pg_constraint above ON above.oid = k.conparentid
            WHERE k.conrelid = c.oid AND k.contype IN ('p', 'u', 'f') AND (above.oid IS NULL OR above.conrelid <> ALL ($1::oid[]))))
    FROM pg_class c LEFT JOIN columns ON columns.attrelid = c.oid
    WHERE c.oid = ANY ($1::oid[])
UNION ALL
    SELECT 5, 0, c.oid, c.relnamespace, c.relname, CASE c.relkind
        WHEN 'v' THEN jsonb_build_object('kind', 'view', 'definition',
            format('VIEW %s %s AS %s', c.oid::regclass, 'WITH (' || array_to_string(c.reloptions, ', ') || ')', rtrim(pg_get_viewdef(c.oid), ';')))
        ELSE jsonb_build_object('kind', 'materialized view', 'definition',
            format('MATERIALIZED VIEW %s AS %s WITH NO DATA', c.oid::regclass, rtrim(pg_get_viewdef(c.oid), ';'))) END
    FROM pg_class c
    WHERE c.relkind IN ('v', 'm') AND c.relnamespace IN (TABLE schemas) AND ('pg_class'::regclass, c.oid) NOT IN (TABLE parts)
)
SELECT o.rest || jsonb_build_object('oid', o.oid::int8, 'schema', n.nspname, 'name', o.name) AS object
FROM objects o JOIN pg_namespace n ON n.oid = o.namespace
ORDER BY o.rank, o.size DESC, o.oid
