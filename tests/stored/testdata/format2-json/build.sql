CREATE TABLE events (id int, doc jsonb) WITH (rows_per_block = 20);
INSERT INTO events SELECT g, CASE WHEN g = 5 THEN NULL WHEN g > 40 THEN to_jsonb(g)
  WHEN g > 20 THEN jsonb_build_object('n', 'n' || g % 2, 'u' || g, true)
  ELSE jsonb_build_object('n', g, 'price', round(g / 4.0, g % 3), 'tags', jsonb_build_array('a', jsonb_build_object('b', g % 2 = 0))) END
  FROM generate_series(1, 43) g;
-- checkpoint
DELETE FROM events WHERE id = 7;
