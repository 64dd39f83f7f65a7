-- Every value is a function of the row's number, so each run makes the same tables.
CREATE TEMP MACRO chance(i, salt) AS (hash(xor(hash(i), hash(salt))) % 1000000007) / 1000000007::double;
-- A rank below n, of which the kth is about k ^ -exponent times as likely as the first.
CREATE TEMP MACRO zipf_rank(i, salt, n, exponent) AS floor(n * pow(chance(i, salt), 1 / (1 - exponent)))::bigint;
-- The same as an id, with the common ones scattered among the rest.
CREATE TEMP MACRO zipf(i, salt, n, exponent) AS (zipf_rank(i, salt, n, exponent) * 7919 % n)::integer;

-- A member's city decides the country, and that mostly decides the language.
CREATE TABLE members AS
WITH drawn AS (SELECT i, zipf_rank(i, 'city', 2000, 0.7) AS city FROM range($members) numbers (i))
SELECT i::integer AS id, 'member ' || i AS name, city::integer AS city, 'country ' || city % 40 AS country,
    'language ' || if(chance(i, 'abroad') < 0.05, i, city) % 20 AS language,
    date '2015-01-01' + (i * 3000 // $members)::integer AS joined,
    if(chance(i, 'invited') < 0.85, NULL, zipf(i, 'inviter', $members, 0.7)) AS invited_by
FROM drawn ORDER BY i;

-- Half of all posts are on one board. A board decides the section, and mostly the kind.
CREATE TABLE posts AS
WITH drawn AS (SELECT i, zipf_rank(i, 'board', 200, 0.87) AS board FROM range(5 * $members) numbers (i))
SELECT i::integer AS id, zipf(i, 'author', $members, 0.6) AS author, board::integer AS board, 'section ' || board % 12 AS section,
    ['question', 'link', 'poll', 'story'][1 + if(chance(i, 'odd') < 0.1, i, board) % 4] AS kind,
    timestamp '2023-01-01' + to_seconds(i * 730 * 86400 // (5 * $members)) AS posted,
    zipf_rank(i, 'words', 3000, 0.6)::integer AS words,
    if(chance(i, 'copied') < 0.95, NULL, zipf(i, 'original', 5 * $members, 0.6)) AS duplicate_of
FROM drawn ORDER BY i;

CREATE TABLE replies AS
SELECT i::integer AS id, zipf(i, 'post', 5 * $members, 0.55) AS post, zipf(i, 'replier', $members, 0.6) AS author,
    if(chance(i, 'nested') < 0.7, NULL, zipf(i, 'parent', 15 * $members, 0.5)) AS parent,
    timestamp '2023-01-01' + to_seconds(i * 730 * 86400 // (15 * $members)) AS posted,
    zipf_rank(i, 'length', 800, 0.5)::integer AS words
FROM range(15 * $members) numbers (i) ORDER BY i;

-- Most votes are anonymous.
CREATE TABLE votes AS
SELECT zipf(i, 'voted', 5 * $members, 0.55) AS post, if(chance(i, 'anonymous') < 0.6, NULL, zipf(i, 'voter', $members, 0.6)) AS voter,
    if(chance(i, 'down') < 0.15, -1, 1)::smallint AS points, date '2023-01-01' + (i * 730 // (30 * $members))::integer AS cast_on
FROM range(30 * $members) numbers (i) ORDER BY i;

CREATE TABLE tags AS SELECT i::integer AS id, 'tag ' || i AS name, 'topic ' || i % 30 AS topic FROM range(3000) numbers (i) ORDER BY i;

CREATE TABLE post_tags AS
SELECT DISTINCT (i * 5 // 12)::integer AS post, zipf(i, 'tag', 3000, 0.75) AS tag FROM range(12 * $members) numbers (i) ORDER BY ALL;

CREATE TABLE follows AS
SELECT DISTINCT zipf(i, 'follower', $members, 0.4) AS follower, zipf(i, 'followed', $members, 0.6) AS followed
FROM range(10 * $members) numbers (i) ORDER BY hash(follower, followed);
