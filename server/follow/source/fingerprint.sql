-- A text that changes with any definition that is not temporary, and the end of the WAL. It takes no lock on a user's table.
WITH lasting AS (SELECT oid, xmin FROM pg_class WHERE oid >= 16384 AND relpersistence <> 't')
SELECT count(*) || '.' || sum(hashint8extended(id::int8, version::text::int8)) AS fingerprint,
    CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END - '0/0' AS position
FROM (
    TABLE lasting
    UNION ALL SELECT attrelid, xmin FROM pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND attrelid IN (SELECT oid FROM lasting)
    UNION ALL SELECT oid, xmin FROM pg_constraint WHERE conrelid >= 16384 AND conrelid IN (SELECT oid FROM lasting)
    UNION ALL SELECT indexrelid, xmin FROM pg_index WHERE indrelid >= 16384 AND indrelid IN (SELECT oid FROM lasting)
    UNION ALL SELECT oid, xmin FROM pg_rewrite WHERE ev_class >= 16384 AND ev_class IN (SELECT oid FROM lasting)
    UNION ALL SELECT oid, xmin FROM pg_type WHERE oid >= 16384 AND typtype IN ('e', 'd', 'r')
    UNION ALL SELECT oid, xmin FROM pg_enum
    UNION ALL SELECT oid, xmin FROM pg_proc WHERE oid >= 16384
    UNION ALL SELECT oid, xmin FROM pg_namespace
    UNION ALL SELECT oid, xmin FROM pg_publication
    UNION ALL SELECT oid, xmin FROM pg_publication_rel
    UNION ALL SELECT oid, xmin FROM pg_publication_namespace
) definitions (id, version)
