package server_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// now returns the statement that goes back to the last commit.
func (c client) now() string {
	return "SET snapshot_at = " + c.ask("SELECT max(number) FROM system.commits")
}

func TestAGrantDoesNotReachIntoThePast(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect(`CREATE TABLE staff AS SELECT 1 AS id, 500 AS salary, 'x' AS phone; CREATE ROLE team; GRANT SELECT ON staff TO team;
		CREATE SCHEMA closed; CREATE TABLE closed.open AS SELECT 1 AS id; GRANT SELECT ON closed.open TO PUBLIC`, "")
	ungranted := admin.now()
	early := connect(t, reader.Config().ConnString())
	early.expect("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t", "5")
	admin.expect("ALTER TABLE staff DROP salary; GRANT SELECT (id) ON staff TO bi", "")
	byColumn := admin.now()
	admin.expect("UPDATE staff SET phone = 'masked'; GRANT team TO bi; GRANT USAGE ON SCHEMA closed TO bi", "")

	early.expect("SELECT salary FROM staff", "42501")
	reader.expect("SELECT * FROM staff", "1|masked")
	reader.expect(ungranted, "")
	for _, sql := range []string{"SELECT salary FROM staff", "SELECT count(*) FROM staff", "COPY staff TO STDOUT", "SELECT id FROM closed.open"} {
		reader.expect(sql, "42501")
	}
	reader.expect("SELECT DISTINCT table_name FROM system.blocks", "t")
	reader.expect(byColumn+"; SELECT id FROM staff", "1")
	reader.expect("SELECT phone FROM staff", "42501")
	admin.expect("ALTER TABLE staff OWNER TO bi", "")
	reader.expect(ungranted+"; SELECT salary FROM staff", "500")
}

func TestThePastIsReadUnderThePoliciesOfBothTimes(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect(`CREATE TABLE allowed AS SELECT n FROM generate_series(1, 3) n; GRANT SELECT ON allowed TO bi;
		ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (n IN (SELECT n FROM allowed))`, "")
	past := admin.now()
	admin.expect("UPDATE allowed SET n = n + 1", "")
	reader.expect("SELECT n FROM t ORDER BY n", "2; 3; 4")
	reader.expect(past+"; SELECT n FROM t ORDER BY n", "2; 3")
	admin.expect("ALTER TABLE t DISABLE ROW LEVEL SECURITY", "")
	reader.expect("SELECT n FROM t ORDER BY n", "1; 2; 3")
	admin.expect("ALTER TABLE t ADD tenant text DEFAULT 'bi', ENABLE ROW LEVEL SECURITY; ALTER POLICY p ON t USING (tenant = current_user)", "")
	reader.expect("SELECT count(*) FROM t", "0")
	admin.expect("RESTORE TABLE t TO "+strings.TrimPrefix(past, "SET snapshot_at = "), "2BP01")
}

func TestRoutinesOpenNoWayIntoThePast(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect(`CREATE TABLE secret AS SELECT 'old' AS word; CREATE TABLE allowed AS SELECT 1 AS n; GRANT SELECT ON allowed TO bi;
		ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (n IN (SELECT n FROM allowed));
		CREATE FUNCTION helper() RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT word FROM secret); END';
		CREATE FUNCTION tell() RETURNS text LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN RETURN helper(); END'; REVOKE ALL ON FUNCTION tell FROM PUBLIC;
		CREATE FUNCTION rows_of_t() RETURNS bigint LANGUAGE plpgsql STABLE AS 'BEGIN RETURN (SELECT count(*) FROM t); END';
		CREATE FUNCTION admits(int) RETURNS bool LANGUAGE plpgsql STABLE AS 'BEGIN RETURN $1 IN (SELECT n FROM allowed); END'`, "")
	past := admin.now()
	moment := strings.TrimPrefix(past, "SET snapshot_at = ")
	admin.expect(`UPDATE secret SET word = 'new'; DELETE FROM allowed; GRANT EXECUTE ON FUNCTION tell TO bi;
		CREATE FUNCTION wrapped() RETURNS text LANGUAGE plpgsql STABLE SET snapshot_at = `+moment+` AS 'BEGIN RETURN tell(); END'`, "")

	reader.expect("SELECT wrapped()", "new")
	reader.expect("SELECT set_config('snapshot_at', '"+moment+"', false), tell()", moment+"|new")
	reader.expect("SELECT tell()", "42501")
	reader.expect("SELECT set_config('snapshot_at', '', false), rows_of_t()", "|0")
	admin.expect("ALTER POLICY p ON t USING (admits(n))", "")
	reader.expect(past+"; SELECT n FROM t", "42501")
}

func TestARestoredTableKeepsItsPolicies(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (n = 2); ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO bi", "")
	moment := admin.ask("SELECT max(number) FROM system.commits")
	admin.expect("DROP TABLE t", "")
	admin.expect("RESTORE TABLE t TO "+moment, "")
	reader.expect("SELECT n FROM t", "2")
}

func TestFiguresOfHiddenRowsAreWithheld(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect(`CREATE TABLE events WITH (rows_per_block = 100, sort_by = 'tenant') AS SELECT n, 't' || n / 1000 AS tenant FROM generate_series(0, 9999) n;
		ALTER TABLE events ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON events USING (tenant = current_setting('app.tenant'));
		CREATE VIEW few AS SELECT n FROM events WHERE n < 1000; GRANT SELECT ON events, few TO bi`, "")
	reader.expect("SET app.tenant = 't3'", "")
	for _, relation := range []string{"events", "few"} {
		plan := reader.ask("EXPLAIN (ANALYZE, BUFFERS, MEMORY, SUMMARY OFF) SELECT count(*) FROM " + relation + " WHERE n + 1 > 0")
		if strings.Count(plan, "rows=") != 1 || !strings.Contains(plan, "actual rows=1)") || strings.Contains(plan, "bytes") || strings.Contains(plan, "blocks") {
			t.Errorf("the plan of %s shows too much: %s", relation, plan)
		}
	}
	id := reader.ask("SELECT count(*) FROM events WHERE n < 3200; SELECT last_query_id()")
	reader.expect("SELECT count(*) FROM system.query_profile WHERE query_id = '"+id+"'", "0")
	reader.expect("SELECT row_count, peak_memory_bytes FROM system.query_log WHERE query_id = '"+id+"'", "1|")
	reader.expect("SELECT count(*) FROM system.blocks WHERE table_name = 'events'", "0")
	reader.expect("SELECT 1 / (count(*) - 1000) FROM events WHERE n >= 0", "22012")
	const failed = "SELECT rows_read, cpu_ms IS NULL, EXISTS (SELECT FROM system.query_history_plan WHERE detail = 'events') FROM system.query_history WHERE state = 'failed'"
	admin.expect(failed, "1000|f|t")
	reader.expect(failed, "|t|f")
	reader.expect("SELECT reltuples, pg_table_size(oid) FROM pg_class WHERE relname = 'events'", "-1|")
	// Both the policy and the user's condition prune.
	admin.expect("SELECT sum(value) FROM system.query_profile WHERE query_id = '"+id+"' AND metric = 'blocks_read'", "2")
}

func TestErrorsShowNoRowUnderAPolicy(t *testing.T) {
	admin, writer := startWithReader(t)
	admin.expect(`CREATE TABLE pay (n int NOT NULL, salary int); INSERT INTO pay VALUES (1, 98765); GRANT ALL ON pay TO bi;
		ALTER TABLE pay ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON pay FOR UPDATE USING (true)`, "")
	_, err := writer.Exec(t.Context(), "UPDATE pay SET n = NULL")
	if failure, _ := errors.AsType[*pgconn.PgError](err); failure == nil || failure.Code != "23502" || failure.Detail != "" {
		t.Errorf("got %#v", err)
	}
}

func TestADroppedDatabaseIsRestored(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect("CREATE DATABASE shop", "")
	inShop := func(c client) string { return strings.TrimSuffix(c.Config().ConnString(), "shoal") + "shop" }
	connect(t, inShop(admin)).expect(`CREATE ROLE gone; CREATE SCHEMA z; CREATE TYPE z.size AS ENUM ('s', 'm');
		CREATE TABLE item (id serial PRIMARY KEY, size z.size, parent int REFERENCES item); CREATE INDEX ON item (size);
		INSERT INTO item (size) VALUES ('s'), ('m'); CREATE VIEW a_view AS SELECT id FROM item; CREATE MATERIALIZED VIEW counted AS SELECT count(*) FROM a_view;
		CREATE TABLE sale (item int REFERENCES item, day int) PARTITION BY LIST (day) WITH (auto_partition = true);
		INSERT INTO sale SELECT 1, n % 3 FROM generate_series(1, 30000) n; DELETE FROM sale WHERE day = 2;
		GRANT SELECT ON item, sale TO bi, gone; ALTER TABLE item ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON item TO bi, gone USING (id IN (SELECT item FROM sale));
		ALTER DATABASE shop SET query_retries = 7`, "")
	restore := "RESTORE DATABASE shop TO '" + admin.ask("SELECT now()") + "'"
	admin.expect(restore, "55000")
	admin.expect("DROP DATABASE shop (FORCE)", "")
	admin.expect("DROP ROLE gone", "")
	reader.expect(restore, "42501")
	admin.expect(strings.Replace(restore, "shop", "never", 1), "3D000")
	admin.expect(restore, "")

	if got := logIn(t, inShop(reader)); got != "42501" {
		t.Errorf("a user who has not been let in again got %s", got)
	}
	owner := connect(t, inShop(admin))
	owner.expect("SELECT (SELECT count(*) FROM sale_1), (SELECT count(*) FROM sale), *, current_setting('query_retries') FROM counted", "10000|20000|2|7")
	owner.expect("INSERT INTO item (size) VALUES ('m') RETURNING id > 2", "t")
	owner.expect("DROP TABLE sale", "2BP01")
	owner.expect("GRANT CONNECT ON DATABASE shop TO bi; SELECT count(*) FROM a_view", "3")
	connect(t, inShop(reader)).expect("SELECT id, size FROM item", "1|s")
}

func TestVerifiersAreForSuperusers(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect("CREATE USER hashed PASSWORD '"+pencil+"'; CREATE ROLE team; GRANT pg_read_all_data TO bi", "")
	admin.expect("SELECT usename, passwd FROM pg_shadow WHERE usename IN ('hashed', 'team')", "hashed|"+pencil)
	admin.expect("SELECT rolpassword FROM pg_authid WHERE rolname IN ('hashed', 'team') ORDER BY rolname", pencil+"; ")
	reader.expect("SELECT rolname FROM pg_authid", "42501")
	reader.expect("SELECT usename FROM pg_shadow", "42501")
	admin.expect(`CREATE FUNCTION user_lookup(wanted text, OUT uname text, OUT phash text) LANGUAGE plpgsql SECURITY DEFINER
		AS 'BEGIN SELECT usename, passwd FROM pg_catalog.pg_shadow WHERE usename = wanted INTO uname, phash; END'`, "")
	reader.expect("SELECT * FROM user_lookup('hashed')", "hashed|"+pencil)
}
