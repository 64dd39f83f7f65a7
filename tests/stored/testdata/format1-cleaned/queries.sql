SHOW history_retention;
SELECT size, count(*), sum(took), count(DISTINCT tenant), min(tenant::text) FROM job GROUP BY 1 ORDER BY 1;
SELECT * FROM sizes ORDER BY 1;
SELECT indexname FROM pg_indexes WHERE tablename = 'job' ORDER BY 1;
SELECT datname FROM pg_database WHERE datname = 'other';
SELECT nextval('job_id_seq') > 120;
SELECT summary FROM system.commits ORDER BY number LIMIT 2;
SET snapshot_at = 4;
SELECT count(*) FROM job;
