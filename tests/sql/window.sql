-- Window functions and their frames.
CREATE TABLE score (id int, team text, points int, day date);
INSERT INTO score VALUES (1, 'a', 10, '2024-01-01'), (2, 'a', 10, '2024-01-02'), (3, 'a', 30, '2024-01-05'), (4, 'a', NULL, '2024-01-06'),
  (5, 'b', 5, '2024-01-01'), (6, 'b', 7, NULL), (7, NULL, 7, '2024-01-03');

SELECT id, row_number() OVER (ORDER BY points, id), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w FROM score WINDOW w AS (PARTITION BY team ORDER BY points DESC);
> 1 | 4 | 3 | 3 | 0.6666666666666666 | 1
> 2 | 5 | 3 | 3 | 0.6666666666666666 | 1
> 3 | 6 | 2 | 2 | 0.3333333333333333 | 0.5
> 4 | 7 | 1 | 1 | 0 | 0.25
> 5 | 1 | 2 | 2 | 1 | 1
> 6 | 2 | 1 | 1 | 0 | 0.5
> 7 | 3 | 1 | 1 | 0 | 1
SELECT id, ntile(3) OVER w, lag(points) OVER w, lead(points, 2, -1) OVER w, lag(team, -1) OVER w FROM score WINDOW w AS (ORDER BY id);
> 1 | 1 | NULL | 30 | a
> 2 | 1 | 10 | NULL | a
> 3 | 1 | 10 | 5 | a
> 4 | 2 | 30 | 7 | b
> 5 | 2 | NULL | 7 | b
> 6 | 3 | 5 | -1 | NULL
> 7 | 3 | 7 | -1 | NULL
SELECT id, sum(points) OVER (), count(*) OVER (PARTITION BY team), sum(points) OVER (PARTITION BY team ORDER BY points), avg(points) OVER (PARTITION BY team) FROM score;
> 1 | 69 | 4 | 20 | 16.6666666666666667
> 2 | 69 | 4 | 20 | 16.6666666666666667
> 3 | 69 | 4 | 50 | 16.6666666666666667
> 4 | 69 | 4 | 50 | 16.6666666666666667
> 5 | 69 | 2 | 5 | 6.0000000000000000
> 6 | 69 | 2 | 12 | 6.0000000000000000
> 7 | 69 | 1 | 7 | 7.0000000000000000
SELECT id, first_value(points) OVER w, last_value(points) OVER w, nth_value(points, 3) OVER w FROM score WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING);
> 1 | 10 | 10 | NULL
> 2 | 10 | 30 | 30
> 3 | 10 | NULL | NULL
> 4 | 30 | 5 | 5
> 5 | NULL | 7 | 7
> 6 | 5 | 7 | 7
> 7 | 7 | 7 | NULL
SELECT id, min(points) OVER (w ROWS 2 PRECEDING), sum(points) OVER (w ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING), count(*) OVER (w ROWS BETWEEN 1 PRECEDING AND 2 PRECEDING) FROM score WINDOW w AS (ORDER BY id);
> 1 | 10 | 49 | 0
> 2 | 10 | 19 | 0
> 3 | 10 | 19 | 0
> 4 | 10 | 14 | 0
> 5 | 5 | 7 | 0
> 6 | 5 | NULL | 0
> 7 | 5 | NULL | 0
SELECT id, count(*) OVER (ORDER BY points RANGE BETWEEN 3 PRECEDING AND 2 FOLLOWING), count(*) OVER (ORDER BY points DESC RANGE 3 PRECEDING), sum(id) OVER (ORDER BY day RANGE interval '2 days' PRECEDING) FROM score;
> 1 | 4 | 2 | 6
> 2 | 4 | 2 | 8
> 3 | 1 | 1 | 10
> 4 | 1 | 1 | 7
> 5 | 3 | 3 | 6
> 6 | 3 | 4 | 6
> 7 | 3 | 4 | 15
SELECT id, sum(id) OVER (w GROUPS 1 PRECEDING), sum(id) OVER (w GROUPS 1 PRECEDING EXCLUDE CURRENT ROW), sum(id) OVER (w GROUPS 1 PRECEDING EXCLUDE GROUP), sum(id) OVER (w GROUPS 1 PRECEDING EXCLUDE TIES) FROM score WINDOW w AS (ORDER BY points);
> 1 | 16 | 15 | 13 | 14
> 2 | 16 | 14 | 13 | 15
> 3 | 6 | 3 | 3 | 6
> 4 | 7 | 3 | 3 | 7
> 5 | 5 | NULL | NULL | 5
> 6 | 18 | 12 | 5 | 11
> 7 | 18 | 11 | 5 | 12
SELECT id, count(*) FILTER (WHERE points > 6) OVER (ORDER BY id), string_agg(team, '') OVER (ORDER BY id ROWS 2 PRECEDING) FROM score;
> 1 | 1 | a
> 2 | 2 | aa
> 3 | 3 | aaa
> 4 | 3 | aaa
> 5 | 3 | aab
> 6 | 4 | abb
> 7 | 5 | bb

SELECT team, sum(points), sum(sum(points)) OVER (ORDER BY team), rank() OVER (ORDER BY count(*) DESC) FROM score GROUP BY team;
> NULL | 7 | 69 | 3
> a | 50 | 50 | 1
> b | 12 | 62 | 2
SELECT DISTINCT team, max(points) OVER (PARTITION BY team) FROM score;
> NULL | 7
> a | 30
> b | 7
SELECT id FROM score ORDER BY row_number() OVER (PARTITION BY team ORDER BY id), id DESC LIMIT 4;
> 7
> 5
> 1
> 6
SELECT count(*) OVER () FROM score WHERE false;

-- A filter outside does not change what the window sees.
SELECT id, r FROM (SELECT *, rank() OVER (PARTITION BY team ORDER BY points) AS r FROM score) s WHERE r <= 1;
> 1 | 1
> 2 | 1
> 5 | 1
> 7 | 1
SELECT id, r FROM (SELECT *, row_number() OVER (PARTITION BY team ORDER BY id) AS r FROM score) s WHERE team = 'a' AND id > 2;
> 3 | 3
> 4 | 4

-- Partitions longer than a batch.
SELECT sum(r), sum(running), sum(moving), sum(previous) FROM (
  SELECT rank() OVER (PARTITION BY n % 2 ORDER BY n / 10) AS r, sum(n) OVER w AS running, max(n % 97) OVER (w ROWS 40 PRECEDING) AS moving, lag(n, 2500) OVER w AS previous
  FROM generate_series(1, 9000) n WINDOW w AS (PARTITION BY n % 2 ORDER BY n)) s;
> 20236504 | 60780378750 | 843385 | 8002000

SELECT rank() FROM score;
! 42809 window function rank requires an OVER clause
SELECT id FROM score WHERE rank() OVER () = 1;
! 42P20 window functions are not allowed in WHERE
SELECT sum(id) OVER missing FROM score;
! 42704 window "missing" does not exist
SELECT sum(id) OVER (ORDER BY id ROWS -1 PRECEDING) FROM score;
! 22013 frame starting offset must not be negative
SELECT sum(id) OVER (ORDER BY id, points RANGE 1 PRECEDING) FROM score;
! 42P20 RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column
SELECT ntile(0) OVER () FROM score;
! 22014 argument of ntile must be greater than zero
