-- Every table of the database that is not an extension's, and what bears on putting it in the publication $1.
SELECT c.oid::int8, n.nspname AS schema, format('%I.%I', n.nspname, c.relname) AS name, greatest(c.reltuples, 0)::int8 AS rows,
    (SELECT inhparent::int8 FROM pg_inherits WHERE inhrelid = c.oid AND c.relispartition) AS parent,
    c.relkind = 'p' AS partitioned, c.relkind = 'f' AS "foreign", c.relpersistence = 'u' AS unlogged,
    c.relkind = 'r' AND c.relhassubclass AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) AS inherited,
    EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND indimmediate AND indisvalid) AS keyed,
    c.relreplident = 'f' OR EXISTS (
        SELECT FROM pg_index i
        WHERE i.indrelid = c.oid AND i.indisvalid AND i.indimmediate AND (c.relreplident = 'd' AND i.indisprimary OR c.relreplident = 'i' AND i.indisreplident)
            AND NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attnum = ANY (i.indkey) AND attgenerated <> '')
    ) AS identified,
    quote_ident(current_user) AS "user", c.relowner::regrole::text AS owner, pg_has_role(c.relowner, 'USAGE') AS owned,
    has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE') AS readable, row_security_active(c.oid) AS policed,
    EXISTS (SELECT FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid WHERE r.prrelid = c.oid AND p.pubname = $1::name) AS published
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f') AND c.relpersistence <> 't' AND c.oid >= 16384
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
ORDER BY 3
