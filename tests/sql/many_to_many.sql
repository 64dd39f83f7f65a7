-- Aggregates above joins that multiply rows, which count the pairs without making them.
CREATE TABLE posts (id int, author int, board text, price numeric) /*shoal WITH (rows_per_block = 25) */;
INSERT INTO posts SELECT i, nullif(i % 4, 3), chr(97 + i % 2), CASE WHEN i % 8 = 0 THEN 1.00 ELSE 1.0 END FROM generate_series(1, 60) i;
CREATE TABLE votes (voter int, points smallint, weight float8, note text) /*shoal WITH (rows_per_block = 25) */;
INSERT INTO votes SELECT nullif(i % 5 * 2, 8), nullif(i % 3, 2), i % 4 * 0.5, CASE WHEN i % 5 = 2 THEN 'none' ELSE '7' END FROM generate_series(1, 70) i;
CREATE TABLE follows (follower int, followed int) /*shoal WITH (rows_per_block = 25) */;
INSERT INTO follows SELECT i % 3, i % 5 FROM generate_series(1, 50) i;

SELECT count(*), count(points), sum(points), sum(id), avg(id), max(board), sum(weight), sum(2), sum(price) FROM posts JOIN votes ON voter = author;
> 420 | 285 | 150 | 13020 | 31.0000000000000000 | a | 315 | 840 | 420.00
SELECT board, count(*) FILTER (WHERE points > 0), sum(id) FILTER (WHERE points = 0), sum(points * id), min(points) FROM posts JOIN votes ON voter = author GROUP BY 1;
> a | 150 | 4170 | 4650 | 0
SELECT author, count(*), count(points), count(coalesce(points, 0)), sum(coalesce(voter, 9)), sum(id::bigint) FROM posts LEFT JOIN votes ON voter = author GROUP BY 1;
> 0 | 210 | 135 | 210 | 0 | 6720
> 1 | 15 | 0 | 15 | 135 | 435
> 2 | 210 | 150 | 210 | 420 | 6300
> NULL | 15 | 0 | 15 | 135 | 465
SELECT price::text, count(*) FROM posts JOIN votes ON voter = author GROUP BY 1;
> 1.0 | 322
> 1.00 | 98
SELECT count(*), sum(id) FROM posts JOIN votes ON voter = author WHERE points + id < 0;
> 0 | NULL
SELECT a.follower, count(*), sum(points) FROM follows a JOIN follows b ON b.follower = a.followed JOIN votes ON voter = b.followed GROUP BY ROLLUP (1);
> 0 | 1260 | 450
> 1 | 1400 | 500
> 2 | 1540 | 550
> NULL | 4200 | 1500
SELECT count(*) FROM follows a JOIN follows b ON b.follower = a.followed JOIN follows c ON c.follower = b.followed AND c.followed = a.follower;
> 1001
SELECT board, count(DISTINCT voter), count(DISTINCT followed), count(*) FROM posts LEFT JOIN votes ON voter = author LEFT JOIN follows ON follower = author GROUP BY 1;
> a | 2 | 5 | 6930
> b | 0 | 5 | 270
SELECT count(*) FROM posts JOIN votes ON voter = author WHERE NOT EXISTS (SELECT FROM follows WHERE follower = voter AND followed > points + 3);
> 285
SELECT DISTINCT board FROM posts LEFT JOIN votes ON voter = author;
> a
> b

-- The join drops the rows that would fail.
SELECT sum(note::int) FROM posts JOIN votes ON voter = author;
> 2940
SELECT sum(note::int) FROM posts JOIN votes ON voter = author * 2;
! 22P02 invalid input syntax for type integer: "none"

-- No server could make these pairs, and there are more of the next than a bigint holds.
CREATE TABLE hot (k int) /*shoal WITH (rows_per_block = 1000) */;
INSERT INTO hot SELECT 1 FROM generate_series(1, 2000);
-- @shoal
SELECT count(*) FROM hot a JOIN hot b USING (k) JOIN hot c USING (k) JOIN hot d USING (k);
> 16000000000000
-- @shoal
SELECT count(*) FROM hot a JOIN hot b USING (k) JOIN hot c USING (k) JOIN hot d USING (k) JOIN hot e USING (k) JOIN hot f USING (k);
! 22003 bigint out of range

-- This table is large enough to be sampled. A row that would fail is in any sample of it, though it has been deleted.
CREATE TABLE sampled (k int, v text) /*shoal WITH (rows_per_block = 5000) */;
INSERT INTO sampled SELECT i, CASE WHEN i % 50 = 0 THEN 'none' ELSE '1' END FROM generate_series(1, 10000) i;
DELETE FROM sampled WHERE v = 'none';
SELECT count(*) FROM sampled JOIN posts ON id = k WHERE v::int = 1 AND k > 3;
> 56
