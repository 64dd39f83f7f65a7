SELECT size, count(*), max(loud), max(sizes) FROM item GROUP BY 1 ORDER BY 1;
TABLE counts;
TABLE unfilled;
INSERT INTO item (name) VALUES ('NUT'), ('washer') ON CONFLICT DO NOTHING RETURNING id > 3002, size, loud;
INSERT INTO ticket VALUES (DEFAULT), (DEFAULT) RETURNING n;
SELECT pg_get_indexdef('by_name'::regclass), pg_get_serial_sequence('item', 'id');
SELECT conname, convalidated FROM pg_constraint WHERE conrelid = 'ticket'::regclass ORDER BY 1;
SELECT datname FROM pg_database ORDER BY 1;
