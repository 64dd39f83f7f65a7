CREATE TABLE t (k int PRIMARY KEY, v text, n int DEFAULT 0 CHECK (n < 100));
INSERT INTO t VALUES (1, 'a'), (2, 'b'), (1, 'again') ON CONFLICT DO NOTHING RETURNING *;
> 1 | a | 0
> 2 | b | 0
INSERT INTO t VALUES (2, 'x'), (3, 'c') ON CONFLICT (k) DO NOTHING RETURNING k;
> 3
INSERT INTO t AS old VALUES (3, 'C'), (4, 'd') ON CONFLICT (k) DO UPDATE SET v = old.v || excluded.v, n = old.n + 1 RETURNING old.*;
> 3 | cC | 1
> 4 | d | 0
INSERT INTO t VALUES (1, 'no'), (2, 'yes'), (5, 'e') ON CONFLICT ON CONSTRAINT t_pkey DO UPDATE SET v = excluded.v WHERE t.k = 2;
WITH w AS (SELECT 9 AS nine) INSERT INTO t SELECT k, v FROM t WHERE k < 3
  ON CONFLICT (k) DO UPDATE SET (v, n) = (SELECT upper(excluded.v), nine FROM w);
INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET n = DEFAULT WHERE (t.*) IS DISTINCT FROM (excluded.*);
SELECT * FROM t;
> 1 | A | 0
> 2 | YES | 9
> 3 | cC | 1
> 4 | d | 0
> 5 | e | 0
INSERT INTO t VALUES (1, 'p'), (1, 'q') ON CONFLICT (k) DO UPDATE SET v = excluded.v;
! 21000 ON CONFLICT DO UPDATE command cannot affect row a second time
INSERT INTO t VALUES (8, 'p'), (8, 'q') ON CONFLICT (k) DO UPDATE SET v = excluded.v;
! 21000 ON CONFLICT DO UPDATE command cannot affect row a second time
INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET n = 100;
! 23514 new row for relation "t" violates check constraint "t_n_check"
INSERT INTO t VALUES (NULL) ON CONFLICT (k) DO NOTHING;
! 23502 null value in column "k" of relation "t" violates not-null constraint
INSERT INTO t VALUES (1) ON CONFLICT (v) DO NOTHING;
! 42P10 there is no unique or exclusion constraint matching the ON CONFLICT specification
INSERT INTO t VALUES (1) ON CONFLICT (nope) DO NOTHING;
! 42703 column "nope" does not exist
INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET n = 1;
! 42601 ON CONFLICT DO UPDATE requires inference specification or constraint name
INSERT INTO t VALUES (1) ON CONFLICT ON CONSTRAINT t_n_check DO NOTHING;
! 42809 constraint in ON CONFLICT clause has no associated index
INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET n = n + 1;
! 42702 column reference "n" is ambiguous
INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET n = 1 RETURNING excluded.n;
! 42P01 invalid reference to FROM-clause entry for table "excluded"
INSERT INTO t SELECT g % 50, g FROM generate_series(1, 300) g ON CONFLICT DO NOTHING;
INSERT INTO t SELECT g FROM generate_series(40, 70) g ON CONFLICT (k) DO UPDATE SET n = t.n + 1;
SELECT count(*), count(DISTINCT k), sum(n), max(v::int) FILTER (WHERE k > 5) FROM t;
> 71 | 71 | 20 | 49
BEGIN;
INSERT INTO t VALUES (-1) ON CONFLICT (k) DO UPDATE SET n = t.n + 1;
INSERT INTO t VALUES (-1) ON CONFLICT (k) DO UPDATE SET n = t.n + 1;
COMMIT;
SELECT * FROM t WHERE k = -1;
> -1 | NULL | 1

-- Unique indexes are keys too.
CREATE TABLE u (id serial, email text, a int, b int, live boolean DEFAULT true, UNIQUE (a, b)) /*shoal DISTRIBUTED RANDOMLY */;
CREATE UNIQUE INDEX ON u (lower(email)) WHERE live;
CREATE INDEX by_b ON u (b DESC, (a + 1)) INCLUDE (id);
INSERT INTO u (email, a, b) VALUES ('Ann', 1, NULL), ('Bob', 1, NULL), ('ANN', 2, 2), ('Cy', 3, 3), ('Di', 3, 3) ON CONFLICT DO NOTHING;
INSERT INTO u (email, a, b) VALUES ('Ed', 3, 3), (NULL, 1, NULL), (NULL, 1, NULL) ON CONFLICT (b, a) DO UPDATE SET email = excluded.email;
INSERT INTO u (email) VALUES ('bob') ON CONFLICT (lower(email)) DO NOTHING;
! 42P10 there is no unique or exclusion constraint matching the ON CONFLICT specification
ALTER TABLE u RENAME email TO mail;
INSERT INTO u (mail, live) VALUES ('bob', true), ('bob', false), ('bob', false) ON CONFLICT (lower(mail)) WHERE live DO UPDATE SET a = 7;
SELECT * FROM u;
> 1 | Ann | 1 | NULL | t
> 10 | bob | NULL | NULL | f
> 11 | bob | NULL | NULL | f
> 2 | Bob | 7 | NULL | t
> 4 | Ed | 3 | 3 | t
> 7 | NULL | 1 | NULL | t
> 8 | NULL | 1 | NULL | t
SELECT indexrelid::regclass, indisunique, indkey, indoption, indnkeyatts, pg_get_indexdef(indexrelid, 1, true) FROM pg_index WHERE indrelid = 'u'::regclass;
> by_b | f | 4 0 1 | 3 0 | 2 | b
> u_a_b_key | t | 3 4 | 0 0 | 2 | a
> u_lower_idx | t | 0 | 0 | 1 | lower(mail)
CREATE INDEX by_b ON u (a);
! 42P07 relation "by_b" already exists
CREATE INDEX IF NOT EXISTS by_b ON u (a);
CREATE INDEX ON u (nope);
! 42703 column "nope" does not exist
CREATE INDEX ON u ((random()));
! 42P17 functions in index expression must be marked IMMUTABLE
ALTER INDEX by_b RENAME TO other;
SELECT * FROM other;
! 42809 cannot open relation "other"
DROP INDEX u;
! 42809 "u" is not an index
DROP INDEX by_b;
! 42704 index "by_b" does not exist
DROP INDEX u_lower_idx;
ALTER TABLE u DROP COLUMN id;
SELECT indexname FROM pg_indexes WHERE schemaname = current_schema;
> t_pkey
> u_a_b_key

CREATE TABLE z (a int, n int, UNIQUE NULLS NOT DISTINCT (a));
INSERT INTO z VALUES (NULL, 1), (NULL, 2) ON CONFLICT DO NOTHING;
INSERT INTO z VALUES (NULL, 5) ON CONFLICT (a) DO UPDATE SET n = z.n + excluded.n RETURNING *;
> NULL | 6
CREATE TABLE p (k int PRIMARY KEY, n int) PARTITION BY RANGE (k);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
CREATE TABLE p2 PARTITION OF p DEFAULT;
INSERT INTO p VALUES (1, 1), (11, 1) ON CONFLICT (k) DO UPDATE SET n = 2;
INSERT INTO p1 VALUES (1, 1), (2, 1) ON CONFLICT (k) DO UPDATE SET n = 2;
SELECT * FROM p;
> 1 | 2
> 11 | 1
> 2 | 1
