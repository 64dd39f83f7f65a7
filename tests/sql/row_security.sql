-- Roles belong to the whole store, so these have a prefix and are dropped at the end.
CREATE ROLE rls_owner;
CREATE ROLE rls_team;
CREATE ROLE rls_ann IN ROLE rls_team;
CREATE ROLE rls_bob;
CREATE ROLE rls_audit BYPASSRLS;
CREATE SCHEMA AUTHORIZATION rls_owner;
SET search_path = rls_owner;
SET ROLE rls_owner;
GRANT USAGE, CREATE ON SCHEMA rls_owner TO PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC;
CREATE TABLE member (who name, tenant text);
INSERT INTO member VALUES ('rls_ann', 'a'), ('rls_bob', 'b');
CREATE TABLE doc (id int PRIMARY KEY, tenant text NOT NULL, body text, level int DEFAULT 0);
INSERT INTO doc VALUES (1, 'a', '10', 0), (2, 'a', '20', 5), (3, 'b', 'secret', 0), (4, 'c', 'other', 0);

-- Without a policy nothing is admitted, but for the owner.
ALTER TABLE doc ENABLE ROW LEVEL SECURITY;
SELECT count(*), row_security_active('doc') FROM doc;
> 4 | f
SET ROLE rls_ann;
SELECT count(*), row_security_active('doc') FROM doc;
> 0 | t
INSERT INTO doc VALUES (5, 'a');
! 42501 new row violates row-level security policy for table "doc"
CREATE POLICY mine ON doc USING (true);
! 42501 must be owner of table doc
SET ROLE rls_owner;
CREATE POLICY mine ON doc USING (EXISTS (SELECT FROM member m WHERE m.tenant = doc.tenant AND who = current_user));
CREATE POLICY mine ON doc USING (true);
! 42710 policy "mine" for table "doc" already exists
CREATE POLICY wrong ON doc FOR SELECT WITH CHECK (true);
! 42601 WITH CHECK cannot be applied to SELECT or DELETE
CREATE POLICY wrong ON doc FOR INSERT USING (true);
! 42601 only WITH CHECK expression allowed for INSERT
CREATE POLICY wrong ON doc USING (id);
! 42804 argument of POLICY must be type boolean, not type integer
CREATE POLICY wrong ON doc USING (max(id) > 0);
! 42803 aggregate functions are not allowed in policy expressions
DROP POLICY wrong ON doc;
! 42704 policy "wrong" for table "doc" does not exist
DROP POLICY IF EXISTS wrong ON nothing;
CREATE POLICY low ON doc AS RESTRICTIVE FOR UPDATE TO rls_team USING (level < 5) WITH CHECK (level < 9);
COMMENT ON POLICY low ON doc IS 'Juniors';
SELECT policyname, permissive, roles, cmd, with_check FROM pg_policies WHERE schemaname = 'rls_owner';
> low | RESTRICTIVE | {rls_team} | UPDATE | (level < 9)
> mine | PERMISSIVE | {public} | ALL | NULL
SELECT polname, polcmd, polroles::regrole[], obj_description(oid, 'pg_policy') FROM pg_policy WHERE polrelid = 'doc'::regclass;
> low | w | {rls_team} | Juniors
> mine | * | {-} | NULL

-- Reading, by every path. A cast meets no hidden row.
SET ROLE rls_ann;
SELECT id FROM doc WHERE body::int > 0;
> 1
> 2
SELECT id FROM doc WHERE id = 3 AND body::int > 0;
SELECT d.id FROM doc d JOIN generate_series(1, 20) n ON d.body::int = n;
> 1
> 2
SELECT n, (SELECT body::int FROM doc WHERE id = n) FROM generate_series(1, 4) n;
> 1 | 10
> 2 | 20
> 3 | NULL
> 4 | NULL
SELECT count(*) FROM doc TABLESAMPLE BERNOULLI (100) REPEATABLE (1);
> 2
COPY doc (id) TO STDOUT;
> 1
> 2
PREPARE ids AS SELECT id FROM doc;
EXECUTE ids;
> 1
> 2
SET ROLE rls_bob;
EXECUTE ids;
> 3
BEGIN;
DECLARE c CURSOR FOR SELECT id FROM doc;
FETCH ALL c;
> 3
COMMIT;
SET row_security = off;
SELECT id FROM doc;
! 42501 query would be affected by row-level security policy for table "doc"
SET ROLE rls_audit;
SELECT id FROM doc;
> 1
> 2
> 3
> 4
RESET row_security;

-- Writing.
SET ROLE rls_ann;
INSERT INTO doc VALUES (5, 'a', '50') RETURNING id;
> 5
INSERT INTO doc VALUES (6, 'a', '60'), (7, 'b', '70');
! 42501 new row violates row-level security policy for table "doc"
INSERT INTO doc VALUES (6, NULL);
! 42501 new row violates row-level security policy for table "doc"
UPDATE doc SET level = body::int / 10 RETURNING id, level;
> 1 | 1
> 5 | 5
UPDATE doc SET level = 9;
! 42501 new row violates row-level security policy "low" for table "doc"
UPDATE doc SET tenant = 'b' WHERE id = 1;
! 42501 new row violates row-level security policy for table "doc"
DELETE FROM doc WHERE id IN (3, 5) RETURNING id;
> 5
WITH gone AS (DELETE FROM doc WHERE id > 2 RETURNING id) SELECT count(*) FROM gone;
> 0
INSERT INTO doc VALUES (1, 'a', '11'), (6, 'a', '60') ON CONFLICT (id) DO UPDATE SET body = excluded.body RETURNING id, body;
> 1 | 11
> 6 | 60
INSERT INTO doc VALUES (3, 'a') ON CONFLICT (id) DO UPDATE SET tenant = 'a';
! 42501 new row violates row-level security policy (USING expression) for table "doc"
INSERT INTO doc VALUES (2, 'a') ON CONFLICT (id) DO UPDATE SET level = 0;
! 42501 new row violates row-level security policy "low" (USING expression) for table "doc"
INSERT INTO doc VALUES (1, 'a') ON CONFLICT (id) DO UPDATE SET tenant = 'b';
! 42501 new row violates row-level security policy for table "doc"
INSERT INTO doc VALUES (1, 'b') ON CONFLICT DO NOTHING;
! 42501 new row violates row-level security policy for table "doc"
INSERT INTO doc VALUES (3, 'a') ON CONFLICT DO NOTHING;
MERGE INTO doc USING (VALUES (1), (6), (8)) s (n) ON id = n WHEN MATCHED AND n = 6 THEN DELETE
  WHEN MATCHED THEN UPDATE SET level = 2 WHEN NOT MATCHED THEN INSERT VALUES (n, 'a', '80') RETURNING merge_action(), id;
> DELETE | 6
> INSERT | 8
> UPDATE | 1
MERGE INTO doc USING (VALUES (2)) s (n) ON id = n WHEN MATCHED THEN UPDATE SET level = 0;
! 42501 target row violates row-level security policy "low" (USING expression) for table "doc"
MERGE INTO doc USING (VALUES (9)) s (n) ON id = n WHEN NOT MATCHED THEN INSERT VALUES (n, 'b');
! 42501 new row violates row-level security policy for table "doc"
MERGE INTO doc USING (VALUES (1), (2)) s (n) ON id = n WHEN NOT MATCHED BY SOURCE THEN DELETE;
-- PostgreSQL would try the condition on the hidden row, and refuses COPY FROM.
-- @shoal
INSERT INTO doc VALUES (3, 'a') ON CONFLICT (id) DO UPDATE SET level = 1 WHERE doc.body::int > 0;
! 42501 new row violates row-level security policy (USING expression) for table "doc"
-- @shoal
COPY doc (id, tenant) FROM STDIN CSV;
< 20,a
< 21,b
! 42501 new row violates row-level security policy for table "doc"
SET ROLE rls_owner;
SELECT * FROM doc;
> 1 | a | 11 | 2
> 2 | a | 20 | 5
> 3 | b | secret | 0
> 4 | c | other | 0

-- A write that reads nothing needs no policy for SELECT.
CREATE TABLE inbox (n int);
ALTER TABLE inbox ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY post ON inbox FOR INSERT WITH CHECK (inbox IS NOT NULL);
CREATE POLICY bump ON inbox FOR UPDATE USING (n > 0);
INSERT INTO inbox VALUES (0), (1);
INSERT INTO inbox VALUES (NULL);
! 42501 new row violates row-level security policy for table "inbox"
INSERT INTO inbox VALUES (2) RETURNING n;
! 42501 new row violates row-level security policy for table "inbox"
UPDATE inbox SET n = n + 1;
UPDATE inbox SET n = 7;
SELECT n FROM inbox;
ALTER TABLE inbox NO FORCE ROW LEVEL SECURITY;
SELECT n FROM inbox;
> 0
> 7

-- The policies of the relation that is named count.
CREATE TABLE whole (k int, tenant text) PARTITION BY LIST (k);
CREATE TABLE part (tenant text, k int);
INSERT INTO part VALUES ('a', 1), ('b', 1);
ALTER TABLE part ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON part USING (tenant = 'b');
ALTER TABLE whole ATTACH PARTITION part FOR VALUES IN (1);
ALTER TABLE whole ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON whole USING (tenant = 'a');
SET ROLE rls_ann;
SELECT 'whole', tenant FROM whole UNION ALL SELECT 'part', tenant FROM part;
> part | b
> whole | a

-- A view has its owner's policies, or with security_invoker its reader's.
CREATE VIEW of_ann AS SELECT tenant FROM whole;
GRANT SELECT ON of_ann TO PUBLIC;
SET ROLE rls_owner;
CREATE VIEW everything AS SELECT id FROM doc;
CREATE VIEW invoked WITH (security_invoker) AS SELECT id FROM doc;
CREATE VIEW nested AS SELECT id FROM invoked;
CREATE VIEW barred WITH (security_barrier = true) AS SELECT id, body FROM doc WHERE tenant IN (SELECT tenant FROM member WHERE who = current_user);
SELECT tenant FROM of_ann;
> a
SET ROLE rls_ann;
SELECT (SELECT count(*) FROM everything), (SELECT count(*) FROM invoked), (SELECT count(*) FROM nested);
> 4 | 2 | 2
SELECT id FROM barred WHERE id > 0 AND body::int > 0;
> 1
> 2
SET ROLE rls_owner;
ALTER VIEW invoked RESET (security_invoker);
ALTER VIEW everything SET (security_invoker = maybe);
! 22023 invalid value for boolean option "security_invoker": maybe
SELECT relname, reloptions FROM pg_class WHERE relnamespace = 'rls_owner'::regnamespace AND relkind = 'v';
> barred | {security_barrier=true}
> everything | NULL
> invoked | NULL
> nested | NULL
> of_ann | NULL

-- What a policy depends on.
ALTER TABLE member RENAME tenant TO team;
ALTER TABLE doc RENAME tenant TO who;
ALTER POLICY mine ON doc RENAME TO ours;
SET ROLE rls_bob;
SELECT id FROM doc;
> 3
SET ROLE rls_owner;
-- @shoal
SELECT qual FROM pg_policies WHERE policyname = 'ours';
> (EXISTS (SELECT FROM rls_owner.member m WHERE m.team = doc.who AND m.who = current_user))
ALTER TABLE doc ALTER level TYPE bigint;
! 0A000 cannot alter type of a column used in a policy definition
ALTER TABLE doc DROP level;
! 2BP01 cannot drop column level of table doc because other objects depend on it
ALTER TABLE member DROP team;
! 2BP01 cannot drop column team of table member because other objects depend on it
DROP VIEW barred;
DROP TABLE member;
! 2BP01 cannot drop table member because other objects depend on it
ALTER TABLE member ENABLE ROW LEVEL SECURITY;
CREATE POLICY loop ON member USING (team IN (SELECT who FROM doc));
SET ROLE rls_bob;
SELECT id FROM doc;
! 42P17 infinite recursion detected in policy for relation "doc"
SET ROLE rls_owner;
DROP TABLE member CASCADE;
RESET ROLE;
DROP ROLE rls_team;
! 2BP01 role "rls_team" cannot be dropped because some objects depend on it
ALTER POLICY bump ON inbox TO rls_bob, rls_audit;
ALTER POLICY post ON inbox TO rls_bob;
DROP OWNED BY rls_bob;
ALTER TABLE doc DROP level CASCADE;
SELECT tablename, policyname, roles FROM pg_policies WHERE schemaname = 'rls_owner';
> inbox | bump | {rls_audit}
> part | own | {public}
> whole | own | {public}
DROP OWNED BY rls_owner, rls_ann, rls_audit CASCADE;
DROP ROLE rls_owner, rls_team, rls_ann, rls_bob, rls_audit;
