-- Every table of the database, and what the publications $1 say of it.
WITH publications AS (
    SELECT oid, pubname, puballtables, xmin::text AS version FROM pg_publication WHERE pubname = ANY ($1::name[])
), sent AS (
    SELECT t.relid, max(r.prattrs::text) AS listed,
        CASE WHEN bool_and(t.qual IS NOT NULL) THEN string_agg('(' || pg_get_expr(t.qual, t.relid) || ')', ' OR ' ORDER BY p.oid) END AS filter
    FROM publications p
    CROSS JOIN LATERAL pg_get_publication_tables(p.pubname::text) t
    LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = t.relid
    GROUP BY t.relid
)
SELECT c.oid::int8, c.relkind = 'p' AS partitioned, i.inhparent::int8 AS parent, i.xmin::text AS attached, c.relfilenode::int8 AS file,
    s.relid IS NOT NULL AS sent, s.filter, string_to_array(s.listed, ' ')::int[] AS listed,
    EXISTS (SELECT FROM pg_publication_rel WHERE prrelid = c.oid) AS named,
    (SELECT string_agg(concat_ws('.', p.version, r.oid, n.oid), ' ' ORDER BY p.oid)
        FROM publications p
        LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = c.oid
        LEFT JOIN pg_publication_namespace n ON n.pnpubid = p.oid AND n.pnnspid = c.relnamespace
        WHERE p.puballtables OR r.oid IS NOT NULL OR n.oid IS NOT NULL) AS entries
FROM pg_class c
LEFT JOIN pg_inherits i ON i.inhrelid = c.oid AND c.relispartition
LEFT JOIN sent s ON s.relid = c.oid
WHERE c.relkind IN ('r', 'p', 'f') AND c.relpersistence <> 't' AND c.oid >= 16384
    AND pg_table_is_visible(c.oid) IS NOT NULL -- it has not been dropped since the snapshot
ORDER BY c.oid
