ALTER SYSTEM SET history_retention = '36500d';
CREATE TYPE size AS ENUM ('small', 'large');
CREATE TABLE job (id serial PRIMARY KEY, size size, took interval, tenant uuid) WITH (rows_per_block = 50, sort_by = 'size');
ALTER TYPE size ADD VALUE 'medium' BEFORE 'large';
INSERT INTO job (size, took, tenant) SELECT (enum_range(NULL::size))[1 + i % 3], i * interval '1 day 1.5 seconds', md5((i % 2)::text)::uuid FROM generate_series(1, 120) i;
INSERT INTO job (id, size) VALUES (1, 'medium'), (500, 'small') ON CONFLICT (id) DO UPDATE SET size = excluded.size;
CREATE INDEX job_tenant ON job (tenant);
CREATE MATERIALIZED VIEW sizes AS SELECT size, count(*) FROM job GROUP BY 1;
CREATE TABLE dropped AS SELECT generate_series(1, 10000) n;
DROP TABLE dropped;
OPTIMIZE TABLE job;
-- checkpoint
-- clean up
DELETE FROM job WHERE id % 10 = 0;
INSERT INTO job (id) VALUES (600) ON CONFLICT (id) DO NOTHING;
CREATE DATABASE other;
