package server_test

import "testing"

func TestASchemaIsCreatedWithWhatIsInsideIt(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect(`CREATE SCHEMA s AUTHORIZATION bi CREATE VIEW v AS SELECT n FROM t CREATE UNIQUE INDEX ON t (n)
		CREATE TABLE t (n int DEFAULT nextval('q')) CREATE SEQUENCE q START 5`, "")
	reader.expect("INSERT INTO s.v DEFAULT VALUES RETURNING n", "5")
	reader.expect("INSERT INTO s.t VALUES (5)", "23505")
	admin.expect("CREATE SCHEMA u CREATE TABLE s.other ()", "42P15")
	admin.expect("CREATE SCHEMA u AUTHORIZATION bi CREATE TABLE fine () CREATE TABLE copied (LIKE hidden)", "42501")
	admin.expect("SELECT to_regnamespace('u') IS NULL", "t")
}
