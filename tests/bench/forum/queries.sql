SELECT count(*) FROM replies r JOIN votes v ON v.post = r.post;

SELECT p.section, count(*), sum(v.points), sum(r.words)
FROM posts p JOIN replies r ON r.post = p.id JOIN votes v ON v.post = p.id GROUP BY 1 ORDER BY 1;

SELECT m.country, count(*) AS paths
FROM members m JOIN follows a ON a.follower = m.id JOIN follows b ON b.follower = a.followed GROUP BY 1 ORDER BY 1;

SELECT count(*) FROM members m JOIN follows a ON a.follower = m.id JOIN follows b ON b.follower = a.followed JOIN follows c ON c.follower = b.followed
WHERE m.city = 3;

SELECT t.topic, count(*), avg(r.words)
FROM tags t JOIN post_tags pt ON pt.tag = t.id JOIN replies r ON r.post = pt.post JOIN members m ON m.id = r.author
WHERE m.country = 'country 0' AND m.language = 'language 0' GROUP BY 1 ORDER BY 1;

SELECT f.follower, count(*) AS unread, max(p.posted)
FROM follows f JOIN posts p ON p.author = f.followed WHERE p.posted >= '2024-07-01' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;

SELECT a.tag, b.tag, count(*) AS together FROM post_tags a JOIN post_tags b ON a.post = b.post AND a.tag < b.tag
GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 20;

SELECT count(*) FROM follows a JOIN follows b ON b.follower = a.followed JOIN follows c ON c.follower = b.followed AND c.followed = a.follower;

SELECT p.section, count(*)
FROM posts p JOIN replies r ON r.post = p.id JOIN follows f ON f.follower = r.author AND f.followed = p.author GROUP BY 1 ORDER BY 1;

SELECT count(*) FROM follows a JOIN follows b ON a.follower = b.followed AND a.followed = b.follower;

SELECT m.country, count(DISTINCT p.id) AS posts, count(DISTINCT f.follower) AS followers
FROM members m LEFT JOIN posts p ON p.author = m.id AND p.kind = 'poll' LEFT JOIN follows f ON f.followed = m.id GROUP BY 1 ORDER BY 1;

SELECT p.board, count(DISTINCT r.author) AS repliers, count(DISTINCT v.voter) AS voters, count(DISTINCT pt.tag) AS tags
FROM posts p LEFT JOIN replies r ON r.post = p.id LEFT JOIN votes v ON v.post = p.id LEFT JOIN post_tags pt ON pt.post = p.id
WHERE p.posted >= '2024-10-01' GROUP BY 1 ORDER BY 1;

SELECT p.kind, count(DISTINCT p.author), count(DISTINCT r.author), count(DISTINCT r.parent), count(*)
FROM posts p LEFT JOIN replies r ON r.post = p.id GROUP BY 1 ORDER BY 1;

SELECT m.language, count(*), count(m.id), sum(v.points) FROM votes v LEFT JOIN members m ON m.id = v.voter GROUP BY 1 ORDER BY 1;

SELECT parent.author, count(*) AS answers FROM replies child JOIN replies parent ON parent.id = child.parent GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;

SELECT m.country, count(*) FROM members m WHERE NOT EXISTS (SELECT 1 FROM votes v WHERE v.voter = m.id AND v.points < 0) GROUP BY 1 ORDER BY 1;

SELECT count(*), count(p.id), count(d.id) FROM posts p FULL JOIN posts d ON d.duplicate_of = p.id;

SELECT board, id, words FROM (SELECT board, id, words, row_number() OVER (PARTITION BY board ORDER BY words DESC, id) AS place FROM posts) ranked
WHERE place <= 3 ORDER BY board, words DESC, id;

SELECT board, max(gap), count(*) FROM (SELECT board, id - lag(id) OVER (PARTITION BY board ORDER BY posted, id) AS gap FROM posts) gaps GROUP BY 1 ORDER BY 1;

SELECT cast_on, max(running) FROM (SELECT cast_on, sum(points) OVER (PARTITION BY voter ORDER BY cast_on) AS running FROM votes) totals
GROUP BY 1 ORDER BY 1;

SELECT count(*), sum(words) FROM replies a WHERE NOT EXISTS (SELECT 1 FROM replies b WHERE b.post = a.post AND b.id > a.id);

SELECT m.country, count(*), sum(v.points)
FROM posts p JOIN votes v ON v.post = p.id JOIN members m ON m.id = p.author
WHERE p.board = 0 AND p.section = 'section 0' AND p.kind = 'question' GROUP BY 1 ORDER BY 1;

SELECT p.section, count(*), sum(r.words)
FROM members m JOIN replies r ON r.author = m.id JOIN posts p ON p.id = r.post
WHERE m.city = 0 AND m.country = 'country 0' AND m.language = 'language 0' AND p.board = 0 AND p.kind = 'question' GROUP BY 1 ORDER BY 1;

WITH scores AS MATERIALIZED (SELECT post, sum(points) AS score FROM votes GROUP BY 1)
SELECT p.section, count(*), sum(original.score - copy.score)
FROM posts p JOIN scores copy ON copy.post = p.id JOIN scores original ON original.post = p.duplicate_of WHERE p.kind = 'link' GROUP BY 1 ORDER BY 1;

SELECT m.id, count(*) AS mentions FROM replies r JOIN posts p ON p.id = r.post JOIN members m ON m.id = r.author OR m.id = p.author
WHERE m.city = 700 AND r.posted >= '2024-01-01' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
