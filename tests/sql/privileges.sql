-- Roles belong to the whole store, so these have a prefix and are dropped at the end.
CREATE ROLE access_owner;
CREATE ROLE access_one;
CREATE ROLE access_two;
CREATE ROLE "access_Odd ""name""" IN ROLE access_two;
CREATE SCHEMA AUTHORIZATION access_owner;
SET search_path = access_owner;
SET ROLE access_owner;
CREATE TABLE t (id int NOT NULL, secret text CHECK (secret <> ''));
INSERT INTO t VALUES (1, 'a'), (2, 'b');
CREATE VIEW v AS SELECT id FROM t;
SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relnamespace = 'access_owner'::regnamespace;
> t | access_owner | NULL
> v | access_owner | NULL
SELECT nspowner::regrole, nspacl FROM pg_namespace WHERE nspname = 'access_owner';
> access_owner | NULL

-- A schema that may not be used is left out of the search path.
GRANT SELECT ON v TO access_one;
SET ROLE access_one;
SELECT * FROM v;
! 42P01 relation "v" does not exist
SELECT * FROM access_owner.v;
! 42501 permission denied for schema access_owner
SELECT * FROM access_owner.nothing;
! 42501 permission denied for schema access_owner
SELECT current_schema;
> NULL
SET ROLE access_owner;
GRANT USAGE ON SCHEMA access_owner TO PUBLIC;

-- A view is read with its owner's rights, at each level.
SET ROLE access_one;
SELECT * FROM v;
> 1
> 2
SELECT * FROM t;
! 42501 permission denied for table t
SELECT (SELECT count(*) FROM t) FROM v WHERE false;
! 42501 permission denied for table t
WITH unused AS (SELECT FROM t) SELECT * FROM v, unused;
! 42501 permission denied for table t
CREATE TEMP VIEW mine AS SELECT * FROM t;
SELECT * FROM mine;
! 42501 permission denied for table t
PREPARE later AS SELECT count(*) FROM t;
EXECUTE later;
! 42501 permission denied for table t
SELECT table_name FROM information_schema.tables WHERE table_schema = 'access_owner';
> v
SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'access_owner';
> v | id
SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = 'access_owner';
> v | NULL
SET ROLE access_owner;
GRANT SELECT ON t TO access_one;
SET ROLE access_one;
SELECT * FROM mine;
> 1 | a
> 2 | b
EXECUTE later;
> 2
DROP VIEW mine;
SET ROLE access_owner;
REVOKE SELECT ON t FROM access_owner;
SELECT * FROM t;
! 42501 permission denied for table t
SET ROLE access_one;
SELECT * FROM v;
! 42501 permission denied for table t
SET ROLE access_owner;
GRANT SELECT ON t TO access_owner;

-- What cannot be granted.
GRANT USAGE ON t TO access_one;
! 0LP01 invalid privilege type USAGE for table
GRANT CONNECT ON t TO access_one;
! 0LP01 invalid privilege type CONNECT for relation
GRANT SELECT ON SCHEMA access_owner TO access_one;
! 0LP01 invalid privilege type SELECT for schema
GRANT SELEKT ON t TO access_one;
! 42601 unrecognized privilege type "selekt"
GRANT SELECT ON t TO access_none;
! 42704 role "access_none" does not exist
GRANT SELECT ON nothing TO access_one;
! 42P01 relation "nothing" does not exist
GRANT USAGE ON SCHEMA nothing TO access_one;
! 3F000 schema "nothing" does not exist
GRANT CONNECT ON DATABASE nothing TO access_one;
! 3D000 database "nothing" does not exist
GRANT SELECT ON SEQUENCE t TO access_one;
! 42809 "t" is not a sequence
GRANT SELECT ON t TO PUBLIC WITH GRANT OPTION;
! 0LP01 grant options can only be granted to roles
GRANT SELECT ON t TO access_one GRANTED BY access_two;
! 0A000 grantor must be current user

-- Grant options.
SET ROLE access_two;
GRANT SELECT ON t TO access_two;
! 42501 permission denied for table t
SET ROLE access_one;
GRANT SELECT ON t TO access_two;
SELECT has_table_privilege('access_two', 't', 'select');
> f
SET ROLE access_owner;
GRANT SELECT, UPDATE ON t TO access_one WITH GRANT OPTION;
SET ROLE access_one;
GRANT ALL ON t TO access_two WITH GRANT OPTION;
SET ROLE "access_Odd ""name""";
GRANT SELECT ON t TO access_one WITH GRANT OPTION;
! 0LP01 grant options cannot be granted back to your own grantor
GRANT UPDATE ON t TO CURRENT_USER;
SET ROLE access_owner;
SELECT relacl FROM pg_class WHERE oid = 't'::regclass;
> {access_owner=arwdDxtm/access_owner,access_one=r*w*/access_owner,access_two=r*w*/access_one,"\"access_Odd \"\"name\"\"\"=w/access_two"}
SELECT grantor::regrole, grantee::regrole, privilege_type, is_grantable FROM pg_class, aclexplode(relacl) WHERE oid = 't'::regclass;
> access_one | access_two | SELECT | t
> access_one | access_two | UPDATE | t
> access_owner | access_one | SELECT | t
> access_owner | access_one | UPDATE | t
> access_owner | access_owner | DELETE | f
> access_owner | access_owner | INSERT | f
> access_owner | access_owner | MAINTAIN | f
> access_owner | access_owner | REFERENCES | f
> access_owner | access_owner | SELECT | f
> access_owner | access_owner | TRIGGER | f
> access_owner | access_owner | TRUNCATE | f
> access_owner | access_owner | UPDATE | f
> access_two | "\"access_Odd \"\"name\"\"\"" | UPDATE | f
SELECT grantor, grantee, privilege_type, is_grantable FROM information_schema.table_privileges WHERE table_schema = 'access_owner' AND table_name = 't';
> access_owner | access_one | SELECT | YES
> access_owner | access_one | UPDATE | YES
> access_owner | access_owner | DELETE | YES
> access_owner | access_owner | INSERT | YES
> access_owner | access_owner | REFERENCES | YES
> access_owner | access_owner | SELECT | YES
> access_owner | access_owner | TRIGGER | YES
> access_owner | access_owner | TRUNCATE | YES
> access_owner | access_owner | UPDATE | YES
SELECT grantee, column_name, privilege_type FROM information_schema.column_privileges WHERE table_schema = 'access_owner' AND table_name = 'v';
> access_one | id | SELECT
> access_owner | id | INSERT
> access_owner | id | REFERENCES
> access_owner | id | SELECT
> access_owner | id | UPDATE
SELECT has_table_privilege('access_two', 't', 'insert, update'), has_table_privilege('access_two', 't', 'insert'),
  has_table_privilege('access_two', 't', 'select with grant option'), has_table_privilege('public', 't', 'select'),
  has_column_privilege('access_one', 't', 'id', 'update'), has_any_column_privilege('access_one', 'v', 'insert'),
  has_schema_privilege('public', 'access_owner', 'usage'), has_schema_privilege('access_one', 'access_owner', 'create'),
  has_schema_privilege('access_one', 'pg_catalog', 'usage'), has_table_privilege('access_one', 'pg_class', 'select'),
  has_database_privilege('access_one', current_database(), 'temp'), has_database_privilege('access_one', current_database(), 'create');
> t | f | t | f | t | f | t | f | t | t | t | f
REVOKE UPDATE ON t FROM access_one;
! 2BP01 dependent privileges exist
REVOKE GRANT OPTION FOR UPDATE ON t FROM access_one CASCADE;
SELECT relacl FROM pg_class WHERE oid = 't'::regclass;
> {access_owner=arwdDxtm/access_owner,access_one=r*w/access_owner,access_two=r*/access_one}
REVOKE ALL ON ALL TABLES IN SCHEMA access_owner FROM access_one, access_owner CASCADE;
SELECT relname, relacl FROM pg_class WHERE relnamespace = 'access_owner'::regnamespace;
> t | {}
> v | {}
GRANT ALL ON ALL TABLES IN SCHEMA access_owner TO access_owner;
GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA access_owner TO access_one;

-- Privileges stay with a relation, and are undone with a transaction.
GRANT SELECT ON t, v TO access_one;
ALTER TABLE t RENAME TO u;
ALTER TABLE u ADD extra int;
CREATE OR REPLACE VIEW v AS SELECT id, extra FROM u;
ALTER TABLE u RENAME TO t;
BEGIN;
REVOKE SELECT ON t FROM access_one;
ROLLBACK;
SELECT relname, relacl FROM pg_class WHERE relnamespace = 'access_owner'::regnamespace;
> t | {access_owner=arwdDxtm/access_owner,access_one=r/access_owner}
> v | {access_owner=arwdDxtm/access_owner,access_one=r/access_owner}

-- A partition has privileges of its own, which are not asked for through its table.
CREATE TABLE whole (k int) PARTITION BY LIST (k);
CREATE TABLE part PARTITION OF whole FOR VALUES IN (1);
GRANT SELECT, INSERT ON whole TO access_one;
GRANT SELECT ON part TO access_two;
SET ROLE access_one;
INSERT INTO whole VALUES (1);
SELECT * FROM whole;
> 1
SELECT * FROM part;
! 42501 permission denied for table part
SET ROLE access_two;
SELECT * FROM whole;
! 42501 permission denied for table whole
SELECT * FROM part;
> 1
SET ROLE access_owner;
ALTER TABLE whole DETACH PARTITION part;
SELECT relacl FROM pg_class WHERE oid = 'part'::regclass;
> {access_owner=arwdDxtm/access_owner,access_two=r/access_owner}
DROP TABLE whole, part;

-- Default privileges.
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO access_two;
ALTER DEFAULT PRIVILEGES REVOKE TRUNCATE ON TABLES FROM access_owner;
ALTER DEFAULT PRIVILEGES IN SCHEMA access_owner GRANT INSERT ON TABLES TO access_one WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES IN SCHEMA access_owner REVOKE SELECT ON TABLES FROM access_two;
ALTER DEFAULT PRIVILEGES IN SCHEMA access_owner GRANT USAGE ON SEQUENCES TO access_one;
ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;
ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO access_one;
ALTER DEFAULT PRIVILEGES IN SCHEMA access_owner GRANT USAGE ON SCHEMAS TO access_one;
! 0LP01 cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS
ALTER DEFAULT PRIVILEGES GRANT USAGE ON TABLES TO access_one;
! 0LP01 invalid privilege type USAGE for relation
ALTER DEFAULT PRIVILEGES FOR ROLE access_one GRANT SELECT ON TABLES TO access_two;
! 42501 permission denied to change default privileges
SELECT defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl WHERE defaclrole = 'access_owner'::regrole;
> - | f | {access_owner=X/access_owner}
> - | n | {access_owner=UC/access_owner,access_one=U/access_owner}
> - | r | {access_owner=arwdxtm/access_owner,access_two=r/access_owner}
> access_owner | S | {access_one=U/access_owner}
> access_owner | r | {access_one=a*/access_owner}
CREATE TABLE fresh AS SELECT 1 AS n;
SELECT relacl FROM pg_class WHERE oid = 'fresh'::regclass;
> {access_owner=arwdxtm/access_owner,access_one=a*/access_owner,access_two=r/access_owner}
ALTER DEFAULT PRIVILEGES REVOKE USAGE ON SCHEMAS FROM access_one;
SELECT count(*) FROM pg_default_acl WHERE defaclrole = 'access_owner'::regrole;
> 4

-- Ownership.
ALTER TABLE fresh OWNER TO access_one;
! 42501 must be able to SET ROLE "access_one"
RESET ROLE;
GRANT access_one TO access_owner;
SET ROLE access_owner;
ALTER TABLE fresh OWNER TO access_one;
! 42501 permission denied for schema access_owner
GRANT CREATE ON SCHEMA access_owner TO access_one;
ALTER TABLE fresh ADD m int, OWNER TO access_one;
SELECT relowner::regrole, relacl, relnatts FROM pg_class WHERE oid = 'fresh'::regclass;
> access_one | {access_one=a*rwdxtm/access_one,access_two=r/access_one} | 2
CREATE TABLE numbered (id serial);
CREATE INDEX numbered_idx ON numbered (id);
ALTER SEQUENCE numbered_id_seq OWNER TO access_one;
! 0A000 cannot change owner of sequence "numbered_id_seq"
ALTER TABLE numbered OWNER TO access_one;
GRANT SELECT ON ALL SEQUENCES IN SCHEMA access_owner TO access_two;
GRANT SELECT ON numbered_idx TO access_two;
! 42809 "numbered_idx" is an index
SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relname LIKE 'numbered%' AND relnamespace = 'access_owner'::regnamespace;
> numbered | access_one | {access_one=a*rwdxtm/access_one,access_two=r/access_one}
> numbered_id_seq | access_one | {access_one=rwU/access_one,access_two=r/access_one}
> numbered_idx | access_one | NULL
SELECT grantee, object_name, privilege_type FROM information_schema.usage_privileges WHERE object_schema = 'access_owner';
> access_one | numbered_id_seq | USAGE
CREATE TYPE mood AS ENUM ('fine');
REVOKE USAGE ON TYPE mood FROM PUBLIC;
SELECT typowner::regrole, typacl, has_type_privilege('access_two', oid, 'usage'), has_sequence_privilege('access_two', 'numbered_id_seq', 'select')
  FROM pg_type WHERE oid = 'mood'::regtype;
> access_owner | {access_owner=U/access_owner} | f | t
SELECT tablename, tableowner FROM pg_tables WHERE schemaname = 'access_owner';
> fresh | access_one
> numbered | access_one
> t | access_owner
RESET ROLE;
REVOKE access_one FROM access_owner;
GRANT pg_read_all_data TO "access_Odd ""name""";
SET ROLE "access_Odd ""name""";
SELECT count(*) FROM t;
> 2
DELETE FROM t;
! 42501 permission denied for table t
REASSIGN OWNED BY access_one TO access_two;
! 42501 permission denied to reassign objects
DROP OWNED BY access_one;
! 42501 permission denied to drop objects
RESET ROLE;
DROP ROLE access_one;
! 2BP01 role "access_one" cannot be dropped because some objects depend on it
DROP ROLE access_two;
! 2BP01 role "access_two" cannot be dropped because some objects depend on it
REASSIGN OWNED BY access_one TO access_two;
DROP OWNED BY access_one;
DROP ROLE access_one;
SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relnamespace = 'access_owner'::regnamespace;
> fresh | access_two | {access_two=a*rwdxtm/access_two}
> numbered | access_two | {access_two=a*rwdxtm/access_two}
> numbered_id_seq | access_two | {access_two=rwU/access_two}
> numbered_idx | access_two | NULL
> t | access_owner | {access_owner=arwdDxtm/access_owner}
> v | access_owner | {access_owner=arwdDxtm/access_owner}
SELECT defaclnamespace::regnamespace, defaclobjtype, defaclacl FROM pg_default_acl WHERE defaclrole = 'access_owner'::regrole;
> - | f | {access_owner=X/access_owner}
> - | r | {access_owner=arwdxtm/access_owner,access_two=r/access_owner}
DROP OWNED BY access_owner;
! 2BP01 cannot drop desired object(s) because other objects depend on them
DROP OWNED BY access_owner CASCADE;
DROP ROLE access_owner, access_two, "access_Odd ""name""";
SELECT count(*) FROM pg_namespace WHERE nspname = 'access_owner';
> 0
