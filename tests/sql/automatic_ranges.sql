-- @shoal
CREATE TABLE daily (at timestamptz, n int) PARTITION BY RANGE (at) WITH (auto_partition, partition_interval = '1 day');
-- A period gives way to the partitions that are there.
-- @shoal
CREATE TABLE noon PARTITION OF daily FOR VALUES FROM ('2026-01-02 11:00 UTC') TO ('2026-01-02 13:00 UTC');
-- @shoal
INSERT INTO daily SELECT timestamptz '2026-01-01 UTC' + n * interval '1 hour', n FROM generate_series(-1, 47) n;
-- @shoal
SELECT tableoid::regclass::text, min(n), max(n) FROM daily GROUP BY 1;
> daily_2025_12_31 | -1 | -1
> daily_2026_01_01 | 0 | 23
> daily_2026_01_02 | 24 | 34
> daily_2026_01_02_13_00_00 | 37 | 47
> noon | 35 | 36
-- @shoal
INSERT INTO daily VALUES (NULL, 1);
! 23514 no partition of relation "daily" found for row
-- @shoal
INSERT INTO daily VALUES ('infinity', 1);
! 23514 no partition of relation "daily" found for row
-- @shoal
CREATE TABLE dated (day date) PARTITION BY RANGE (day) WITH (auto_partition, partition_interval = '3 months');
-- @shoal
INSERT INTO dated VALUES ('2026-05-31'), ('2026-04-01'), ('1969-12-31');
-- @shoal
ALTER TABLE dated SET (partition_interval = '1 week');
-- @shoal
INSERT INTO dated VALUES ('2026-07-02'), ('2026-07-12');
-- @shoal
CREATE TABLE counted (n smallint) PARTITION BY RANGE (n) WITH (auto_partition, partition_interval = 1000);
-- @shoal
INSERT INTO counted VALUES (-32768), (-1), (32767);
-- @shoal
SELECT pg_get_expr(relpartbound, oid) FROM pg_class WHERE relispartition AND pg_partition_root(oid) IN ('dated'::regclass, 'counted'::regclass);
> FOR VALUES FROM ('-1000') TO ('0')
> FOR VALUES FROM ('1969-10-01') TO ('1970-01-01')
> FOR VALUES FROM ('2026-04-01') TO ('2026-07-01')
> FOR VALUES FROM ('2026-07-01') TO ('2026-07-06')
> FOR VALUES FROM ('2026-07-06') TO ('2026-07-13')
> FOR VALUES FROM ('32000') TO (MAXVALUE)
> FOR VALUES FROM (MINVALUE) TO ('-32000')
-- @shoal
SELECT 'partition_interval=7 days' = ANY (reloptions) FROM pg_class WHERE oid = 'dated'::regclass;
> t
-- @shoal
ALTER TABLE dated SET (partition_interval = '1 hour');
! 22023 invalid value for parameter "partition_interval": 1 hour
-- @shoal
ALTER TABLE dated SET (partition_retention = 90);
! 22023 invalid value for parameter "partition_retention": 90
-- @shoal
ALTER TABLE counted SET (partition_retention = '1 day');
! 42P16 partition_retention needs PARTITION BY RANGE of one date or timestamp
-- @shoal
ALTER TABLE dated RESET (auto_partition);
! 42P16 partition_interval needs auto_partition
-- @shoal
ALTER TABLE dated RESET (auto_partition, partition_interval);
-- @shoal
INSERT INTO dated VALUES ('2030-01-01');
! 23514 no partition of relation "dated" found for row
