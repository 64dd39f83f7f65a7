-- Roles belong to the whole store, so these have a prefix and are dropped at the end.
CREATE ROLE column_owner;
CREATE ROLE column_one;
CREATE ROLE column_two;
CREATE SCHEMA AUTHORIZATION column_owner;
SET search_path = column_owner;
SET ROLE column_owner;
GRANT USAGE ON SCHEMA column_owner TO PUBLIC;
CREATE TABLE staff (id int PRIMARY KEY, name text, salary int DEFAULT 1);
INSERT INTO staff VALUES (1, 'ann', 100);
CREATE VIEW payroll AS SELECT id, salary FROM staff;
GRANT SELECT (id, name), INSERT (id, name), UPDATE (name) ON staff TO column_one;
GRANT SELECT (id) ON payroll TO column_one WITH GRANT OPTION;
GRANT DELETE (id) ON staff TO column_one;
! 0LP01 invalid privilege type DELETE for column
GRANT SELECT (nothing) ON staff TO column_one;
! 42703 column "nothing" of relation "staff" does not exist
ALTER DEFAULT PRIVILEGES GRANT SELECT (id) ON TABLES TO column_one;
! 0LP01 default privileges cannot be set for columns
SELECT attname, attacl FROM pg_attribute WHERE attrelid = 'staff'::regclass AND attnum > 0;
> id | {column_one=ar/column_owner}
> name | {column_one=arw/column_owner}
> salary | NULL

SET ROLE column_one;
SELECT id, name FROM staff;
> 1 | ann
SELECT count(*) FROM staff;
> 1
SELECT * FROM staff;
! 42501 permission denied for table staff
SELECT staff FROM staff;
! 42501 permission denied for table staff
SELECT tableoid FROM staff;
! 42501 permission denied for table staff
SELECT id FROM staff ORDER BY salary;
! 42501 permission denied for table staff
SELECT id FROM staff JOIN (SELECT 100 AS salary) s USING (salary);
! 42501 permission denied for table staff
SELECT c FROM (staff CROSS JOIN (SELECT) s) j (a, b, c);
! 42501 permission denied for table staff
SELECT id FROM staff s WHERE EXISTS (SELECT WHERE s.salary > 0);
! 42501 permission denied for table staff
SELECT id FROM payroll;
> 1
SELECT salary FROM payroll;
! 42501 permission denied for view payroll
COPY staff (name) TO STDOUT;
> ann
COPY staff TO STDOUT;
! 42501 permission denied for table staff
INSERT INTO staff VALUES (2, 'bob') RETURNING name;
> bob
INSERT INTO staff VALUES (3, 'cy', DEFAULT);
! 42501 permission denied for table staff
INSERT INTO staff VALUES (3, 'cy') RETURNING salary;
! 42501 permission denied for table staff
COPY staff (id) FROM STDIN;
< 3
COPY staff FROM STDIN;
! 42501 permission denied for table staff
UPDATE staff SET name = 'cy' WHERE id = 3;
UPDATE staff SET name = salary;
! 42501 permission denied for table staff
UPDATE staff SET salary = 0;
! 42501 permission denied for table staff
INSERT INTO staff VALUES (3, 'di') ON CONFLICT (id) DO UPDATE SET name = excluded.name;
INSERT INTO staff VALUES (3, 'di') ON CONFLICT (id) DO UPDATE SET name = excluded.salary;
! 42501 permission denied for table staff
INSERT INTO staff VALUES (3, 'di') ON CONFLICT (id) DO UPDATE SET salary = 0;
! 42501 permission denied for table staff
MERGE INTO staff USING (VALUES (3), (4)) s (n) ON id = n WHEN MATCHED THEN UPDATE SET name = 'ed' WHEN NOT MATCHED THEN INSERT (id) VALUES (n);
MERGE INTO staff USING (VALUES (5)) s (n) ON id = n WHEN NOT MATCHED THEN INSERT (id, salary) VALUES (n, n);
! 42501 permission denied for table staff
DELETE FROM staff;
! 42501 permission denied for table staff
SELECT has_table_privilege('staff', 'select'), has_any_column_privilege('staff', 'update'),
  has_column_privilege('staff', 'name', 'update'), has_column_privilege('staff', 3::int2, 'select');
> f | t | t | f
SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'column_owner';
> payroll | id
> staff | id
> staff | name
SELECT table_name, column_name, privilege_type, is_grantable FROM information_schema.column_privileges WHERE table_schema = 'column_owner';
> payroll | id | SELECT | YES
> staff | id | INSERT | NO
> staff | id | SELECT | NO
> staff | name | INSERT | NO
> staff | name | SELECT | NO
> staff | name | UPDATE | NO

-- Passing on, and taking back.
GRANT SELECT (id) ON payroll TO column_two;
GRANT SELECT (salary) ON payroll TO column_two;
! 42501 permission denied for column "salary" of relation "payroll"
SET ROLE column_owner;
REVOKE SELECT (id) ON payroll FROM column_one;
! 2BP01 dependent privileges exist
REVOKE SELECT (id) ON payroll FROM column_one CASCADE;
GRANT ALL (salary) ON staff TO column_two;
REVOKE SELECT ON staff FROM column_one;
RESET ROLE;
ALTER TABLE staff OWNER TO CURRENT_USER;
ALTER TABLE staff OWNER TO column_owner;
SELECT attrelid::regclass, attname, attacl FROM pg_attribute WHERE attrelid IN ('staff'::regclass, 'payroll'::regclass) AND attacl IS NOT NULL;
> staff | id | {column_one=a/column_owner}
> staff | name | {column_one=aw/column_owner}
> staff | salary | {column_two=arwx/column_owner}
REVOKE USAGE ON SCHEMA column_owner FROM PUBLIC;
DROP ROLE column_two;
! 2BP01 role "column_two" cannot be dropped because some objects depend on it
ALTER TABLE staff DROP salary CASCADE;
DROP ROLE column_two;
SELECT * FROM staff;
> 1 | ann
> 2 | bob
> 3 | ed
> 4 | NULL
DROP OWNED BY column_one;
DROP ROLE column_one;
DROP OWNED BY column_owner;
DROP ROLE column_owner;
