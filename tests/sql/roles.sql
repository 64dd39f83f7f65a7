-- Roles belong to the whole store, so these have a prefix and are dropped at the end.
CREATE ROLE access_group;
CREATE USER access_ann CONNECTION LIMIT 3 VALID UNTIL '2100-01-01 00:00+00' IN ROLE access_group;
CREATE ROLE access_boss CREATEROLE NOINHERIT ROLE access_ann;
CREATE ROLE access_super SUPERUSER;
CREATE ROLE access_group;
! 42710 role "access_group" already exists
CREATE ROLE pg_mine;
! 42939 role name "pg_mine" is reserved
CREATE ROLE public;
! 42939 role name "public" is reserved
CREATE ROLE access_bad LOGIN NOLOGIN;
! 42601 conflicting or redundant options
CREATE ROLE access_bad CONNECTION LIMIT -2;
! 22023 invalid connection limit: -2
CREATE ROLE access_bad VALID UNTIL 'soon';
! 22007 invalid input syntax for type timestamp with time zone: "soon"
CREATE ROLE access_bad IN ROLE access_none;
! 42704 role "access_none" does not exist
SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolconnlimit, rolpassword, rolvaliduntil
  FROM pg_roles WHERE rolname ~ '^access_(group|ann|boss|super|bad)$';
> access_ann | f | t | f | f | t | 3 | ******** | 2100-01-01 00:00:00+00
> access_boss | f | f | t | f | f | -1 | ******** | NULL
> access_group | f | t | f | f | f | -1 | ******** | NULL
> access_super | t | t | f | f | f | -1 | ******** | NULL
SELECT usename, valuntil FROM pg_user WHERE usename = 'access_ann';
> access_ann | 2100-01-01 00:00:00+00
SELECT groname, grolist::regrole[] FROM pg_group WHERE groname = 'access_group';
> access_group | {access_ann}
ALTER ROLE access_ann CONNECTION LIMIT -1 VALID UNTIL 'infinity' CREATEDB;
ALTER ROLE access_ann SET statement_timeout = '5min';
ALTER ROLE access_ann SET search_path = one, "Two";
ALTER ROLE access_ann SET app.tenant = 'x';
ALTER ROLE access_ann RESET app.tenant;
ALTER ROLE access_ann SET nothing = 1;
! 42704 unrecognized configuration parameter "nothing"
ALTER ROLE access_ann SET statement_timeout = 'long';
! 22023 invalid value for parameter "statement_timeout": "long"
SELECT rolconnlimit, rolvaliduntil, rolcreatedb, rolconfig FROM pg_roles WHERE rolname = 'access_ann';
> -1 | infinity | t | {statement_timeout=5min,"search_path=one, \"Two\""}
SELECT setdatabase, setconfig FROM pg_db_role_setting WHERE setrole = 'access_ann'::regrole;
> 0 | {statement_timeout=5min,"search_path=one, \"Two\""}
ALTER ROLE access_ann RESET ALL;
SELECT rolconfig FROM pg_roles WHERE rolname = 'access_ann';
> NULL
COMMENT ON ROLE access_ann IS 'analyst';
SELECT shobj_description('access_ann'::regrole, 'pg_authid'), to_regrole('access_none');
> analyst | NULL
ALTER ROLE pg_read_all_data LOGIN;
! 42939 role name "pg_read_all_data" is reserved
DROP ROLE pg_read_all_data;
! 2BP01 cannot drop role pg_read_all_data because it is required by the database system

-- Membership.
GRANT access_ann TO access_group;
! 0LP01 role "access_ann" is a member of role "access_group"
GRANT access_ann TO access_ann;
! 0LP01 role "access_ann" is a member of role "access_ann"
GRANT access_ann TO PUBLIC;
! 42704 role "public" does not exist
GRANT access_group TO access_boss;
GRANT access_super TO access_boss WITH SET FALSE, ADMIN OPTION;
GRANT access_super TO access_boss WITH COLOUR TRUE;
! 42601 unrecognized role option "colour"
SELECT roleid::regrole, member::regrole, grantor, admin_option, inherit_option, set_option
  FROM pg_auth_members WHERE member IN ('access_ann'::regrole, 'access_boss'::regrole);
> access_boss | access_ann | 10 | f | t | t
> access_group | access_ann | 10 | f | t | t
> access_group | access_boss | 10 | f | f | t
> access_super | access_boss | 10 | t | f | f
SELECT u, r, pg_has_role(u, r, 'member'), pg_has_role(u, r, 'usage'), pg_has_role(u, r, 'set'), pg_has_role(u, r, 'member with admin option')
  FROM unnest('{access_ann,access_boss,access_super}'::name[]) u, unnest('{access_group,access_boss,access_super}'::name[]) r;
> access_ann | access_boss | t | t | t | f
> access_ann | access_group | t | t | t | f
> access_ann | access_super | t | f | f | t
> access_boss | access_boss | t | t | t | f
> access_boss | access_group | t | f | t | f
> access_boss | access_super | t | f | f | t
> access_super | access_boss | t | t | t | t
> access_super | access_group | t | t | t | t
> access_super | access_super | t | t | t | t
SELECT pg_has_role('access_ann', 'access_group', 'select');
! 22023 unrecognized privilege type: "select"

-- Becoming another role.
SET SESSION AUTHORIZATION access_ann;
SELECT session_user, current_user, current_setting('role'), current_setting('is_superuser');
> access_ann | access_ann | none | off
SELECT role_name FROM information_schema.enabled_roles;
> access_ann
> access_boss
> access_group
SET ROLE access_super;
! 42501 permission denied to set role "access_super"
SET ROLE access_none;
! 22023 role "access_none" does not exist
SELECT set_config('role', 'access_super', false);
! 42501 permission denied to set role "access_super"
SET ROLE access_group;
SELECT session_user, current_user, current_setting('role');
> access_ann | access_group | access_group
RESET ALL;
SELECT current_user;
> access_group
BEGIN;
SET LOCAL ROLE access_boss;
SELECT current_user;
> access_boss
COMMIT;
SELECT current_user;
> access_group
BEGIN;
SET ROLE NONE;
SELECT current_user;
> access_ann
ROLLBACK;
SELECT current_user;
> access_group
RESET ROLE;
SELECT set_config('role', 'access_boss', false);
> access_boss
SELECT current_user;
> access_boss
RESET ROLE;

-- What an ordinary user may do to roles. Attributes are not inherited.
CREATE ROLE access_made;
! 42501 permission denied to create role
ALTER ROLE access_ann PASSWORD 'mine';
ALTER ROLE CURRENT_USER SET statement_timeout = 0;
ALTER ROLE access_ann PASSWORD 'mine' VALID UNTIL 'infinity';
! 42501 permission denied to alter role
ALTER ROLE access_ann CONNECTION LIMIT 9;
! 42501 permission denied to alter role
ALTER ROLE access_ann SUPERUSER;
! 42501 permission denied to alter role
ALTER ROLE access_group PASSWORD 'theirs';
! 42501 permission denied to alter role
ALTER ROLE access_group SET statement_timeout = 0;
! 42501 permission denied to alter role
ALTER ROLE ALL SET statement_timeout = 0;
! 42501 permission denied to alter setting
GRANT access_group TO access_super;
! 42501 permission denied to grant role "access_group"
REVOKE access_group FROM access_boss;
! 42501 permission denied to revoke role "access_group"
DROP ROLE access_group;
! 42501 permission denied to drop role

-- CREATEROLE reaches only the roles on which it has the ADMIN option.
SET SESSION AUTHORIZATION access_boss;
CREATE ROLE access_made LOGIN CREATEROLE;
CREATE ROLE access_bad SUPERUSER;
! 42501 permission denied to create role
CREATE ROLE access_bad CREATEDB;
! 42501 permission denied to create role
CREATE ROLE access_bad IN ROLE access_group;
! 42501 permission denied to grant role "access_group"
CREATE ROLE access_bad IN ROLE pg_read_all_data;
! 42501 permission denied to grant role "pg_read_all_data"
SELECT grantor, admin_option, inherit_option, set_option FROM pg_auth_members WHERE roleid = 'access_made'::regrole;
> 10 | t | f | f
SET ROLE access_made;
! 42501 permission denied to set role "access_made"
ALTER ROLE access_made PASSWORD 'new' CONNECTION LIMIT 1;
ALTER ROLE access_made NOSUPERUSER;
! 42501 permission denied to alter role
ALTER ROLE access_made RENAME TO access_renamed;
ALTER ROLE access_renamed RENAME TO access_ann;
! 42710 role "access_ann" already exists
ALTER ROLE access_renamed RENAME TO access_made;
ALTER ROLE access_boss RENAME TO access_other;
! 0A000 session user cannot be renamed
ALTER ROLE access_ann PASSWORD 'taken';
! 42501 permission denied to alter role
ALTER ROLE access_super PASSWORD 'taken';
! 42501 permission denied to alter role
GRANT access_super TO access_made;
! 42501 permission denied to grant role "access_super"
DROP ROLE access_super;
! 42501 permission denied to drop role
DROP ROLE access_ann;
! 42501 permission denied to drop role
DROP ROLE access_boss;
! 55006 current user cannot be dropped
GRANT access_made TO access_group WITH ADMIN OPTION;

-- Grants that rest on an ADMIN option.
SET SESSION AUTHORIZATION access_group;
GRANT access_made TO access_ann;
GRANT access_made TO access_boss WITH ADMIN OPTION;
! 0LP01 ADMIN option cannot be granted back to your own grantor
SET SESSION AUTHORIZATION access_boss;
SELECT member::regrole, grantor::regrole, admin_option FROM pg_auth_members WHERE roleid = 'access_made'::regrole AND grantor <> 10;
> access_ann | access_group | f
> access_group | access_boss | t
REVOKE ADMIN OPTION FOR access_made FROM access_group;
! 2BP01 dependent privileges exist
RESET SESSION AUTHORIZATION;
DROP ROLE access_group;
! 2BP01 role "access_group" cannot be dropped because some objects depend on it
REVOKE ADMIN OPTION FOR access_made FROM access_group GRANTED BY access_boss CASCADE;
SELECT member::regrole, grantor::regrole, admin_option FROM pg_auth_members WHERE roleid = 'access_made'::regrole AND grantor <> 10;
> access_group | access_boss | f
ALTER GROUP access_made ADD USER access_ann;
SELECT pg_has_role('access_ann', 'access_made', 'usage');
> t
ALTER GROUP access_made DROP USER access_ann;

-- Roles are transactional.
BEGIN;
CREATE ROLE access_bad PASSWORD 'x';
DROP ROLE access_made;
ROLLBACK;
SELECT rolname FROM pg_roles WHERE rolname IN ('access_bad', 'access_made');
> access_made
GRANT pg_monitor TO access_made;
SELECT pg_has_role('access_made', 'pg_read_all_stats', 'USAGE'), pg_has_role('access_made', 'pg_signal_backend', 'MEMBER'),
  'pg_monitor'::regrole::oid, 'pg_read_all_stats'::regrole::oid, 'pg_signal_backend'::regrole::oid;
> t | f | 3373 | 3375 | 4200
DROP ROLE access_none;
! 42704 role "access_none" does not exist
DROP ROLE CURRENT_USER;
! 22023 cannot use special role specifier in DROP ROLE
DROP ROLE IF EXISTS access_none, access_made, access_group, access_ann, access_boss, access_super;
SELECT count(*) FROM pg_auth_members m WHERE NOT EXISTS (SELECT FROM pg_roles WHERE oid = m.roleid);
> 0
