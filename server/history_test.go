package server_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

func TestHistoryCoversTheClusterAndOutlastsIt(t *testing.T) {
	store := t.TempDir()
	a, b := startPair(t, store)
	first, second := connect(t, a.URL()), connect(t, b.URL())
	first.expect("CREATE TABLE t AS SELECT n FROM generate_series(1, 100) n", "")
	commits := first.ask("SELECT count(*) FROM system.commits")
	first.expect("SELECT pg_sleep(0.15), count(*) FROM t AS x WHERE n % 10 = 0", "|10")
	slow := first.ask("SELECT last_query_id()")
	first.expect(strings.Repeat("SELECT 1;", 1100), "1")
	second.expect("BEGIN; SELECT 1 / (n - 100) FROM t", "22012")
	second.expect("ROLLBACK", "")
	check := func(c client) {
		t.Helper()
		c.expect("SELECT node, count(*) FROM system.query_history WHERE query = 'SELECT 1' AND started_at > now() - interval '1h' GROUP BY 1", "a|1100")
		c.expect("SELECT node, error_code, error_message FROM system.query_history WHERE state = 'failed'", "b|22012|division by zero")
		c.expect("SELECT duration_ms >= 150, cpu_ms > 0, wait_ms >= 0, workload_group, rows_read, row_count FROM system.query_history WHERE query_id = '"+slow+"'", "t|t|t|default|100|1")
		c.expect("SELECT alias, properties, rows_out FROM system.query_history_plan WHERE operator = 'Scan' AND query_id = '"+slow+"'", "x|filter: n % 10 = 0|10")
		c.expect("SELECT sum(value) FROM system.query_history_profile WHERE metric = 'rows_read' AND query_id = '"+slow+"'", "100")
		c.expect("SELECT count(*) FROM system.commits", commits)
	}
	check(second)
	if err := errors.Join(a.Close(), b.Close()); err != nil {
		t.Fatal(err)
	}
	node := start(t, server.Config{Store: store})
	later := connect(t, node.URL())
	check(later)
	if _, page := visit(t, node, "", "", "/statements/"+slow); !strings.Contains(page, "filter: n % 10 = 0") {
		t.Errorf("after a restart its page is\n%s", page)
	}
	later.expect("SELECT count(*) FROM system.query_history WHERE ended_at > now() + interval '2h'", "0")
	later.expect("SELECT sum(value) FROM system.query_profile WHERE query_id = last_query_id() AND metric = 'blocks_read'", "0")
	later.expect("SET query_history_retention = 0", "55P02")
	later.expect("ALTER SYSTEM SET query_history_retention = 0", "")
	later.expect("SELECT count(*) FROM system.query_history", "0")
}

func TestPlansShowNoParameterOrPassword(t *testing.T) {
	admin := connect(t, start(t, server.Config{}).URL())
	admin.expect("CREATE TABLE account AS SELECT 'a' AS pin, 'b' AS password; CREATE VIEW v AS SELECT pin FROM account WHERE password = 'b'", "")
	const filter = "SELECT properties FROM system.query_plan WHERE query_id = last_query_id() AND operator = 'Scan'"
	must(admin.Exec(t.Context(), "SELECT * FROM account WHERE pin = $1", "a"))
	admin.expect(filter, "filter: pin = ?")
	admin.expect("SELECT * FROM v; "+filter, "filter: password = ?")
	admin.expect("SELECT * FROM account WHERE pin < repeat('x', 100000); "+filter, "filter: pin < …")
}

func TestStatStatements(t *testing.T) {
	admin, reader := startWithReader(t)
	reader.expect("SELECT * FROM pg_stat_statements", "42P01")
	admin.expect("GRANT CREATE ON DATABASE shoal TO bi; GRANT CREATE ON SCHEMA public TO bi", "")
	reader.expect("CREATE EXTENSION pg_stat_statements", "42501")
	admin.expect("CREATE EXTENSION pg_stat_statements", "")
	for _, c := range []client{admin, reader} {
		c.expect("SELECT n FROM t WHERE n > 4; select N from T where n>2 ; SELECT n FROM t WHERE n > 9", "")
		c.expect("SELECT n FROM t WHERE n > 'x'", "22P02")
	}
	const totals = `SELECT userid::regrole, query, calls, rows, min_exec_time <= mean_exec_time AND mean_exec_time <= max_exec_time
		FROM pg_stat_statements WHERE query LIKE 'SELECT n FROM t%' ORDER BY userid DESC`
	const own = "bi|SELECT n FROM t WHERE n > $1|3|4|t"
	admin.expect(totals, own+"; shoal|SELECT n FROM t WHERE n > $1|3|4|t")
	reader.expect(totals, own)
	reader.expect("SELECT DISTINCT query, queryid, calls FROM pg_stat_statements WHERE userid = 10", "<insufficient privilege>||")
	reader.expect("SELECT count(*) FROM system.query_history JOIN pg_stat_statements s USING (queryid) WHERE s.query LIKE 'SELECT n FROM t%'", "4")

	reader.expect("SELECT pg_stat_statements_reset()", "42501")
	admin.expect("SELECT pg_stat_statements_reset(10) IS NULL", "f")
	admin.expect(totals, own)
	admin.expect("SELECT pg_stat_statements_reset() IS NULL", "f")
	reader.expect("SELECT n FROM t WHERE n > 4", "5")
	admin.expect(totals, "bi|SELECT n FROM t WHERE n > $1|1|1|t")
	admin.expect("SELECT dealloc, stats_reset > now() - interval '1h' FROM pg_stat_statements_info", "0|t")

	admin.expect(`DROP EXTENSION pg_stat_statements; CREATE SCHEMA old; CREATE EXTENSION pg_stat_statements SCHEMA old;
		CREATE VIEW top AS SELECT calls FROM old.pg_stat_statements; ALTER SCHEMA old RENAME TO stats`, "")
	admin.expect("SELECT count(*) > 0, pg_get_viewdef('top') LIKE '%FROM stats.pg_stat_statements%' FROM top", "t|t")
	admin.expect("DROP EXTENSION pg_stat_statements", "2BP01")
}

func TestRolesForMonitoring(t *testing.T) {
	admin, reader := startWithReader(t)
	admin.expect("CREATE USER ops PASSWORD 'pw'", "")
	ops := connect(t, strings.Replace(admin.Config().ConnString(), "shoal@", "ops:pw@", 1))
	reader.expect("SELECT ('secret ' || n)::int FROM t WHERE n = 3", "22P02")
	id := reader.ask("SELECT last_query_id()")
	seen := map[string]string{
		"SELECT user_name, error_code, error_message FROM system.query_history WHERE query_id = '" + id + "'":      "bi|22P02|",
		"SELECT user_name, error_code, error_message FROM system.query_log WHERE query_id = '" + id + "'":          "bi|22P02|",
		"SELECT properties FROM system.query_history_plan WHERE operator = 'Scan' AND query_id = '" + id + "'":     "filter: n = ?",
		"SELECT properties FROM system.query_plan WHERE operator = 'Scan' AND query_id = '" + id + "'":             "filter: n = ?",
		"SELECT query FROM system.sessions WHERE user_name = 'bi'":                                                 "SELECT last_query_id()",
		"SELECT state FROM pg_stat_activity WHERE usename = 'shoal' AND query NOT LIKE '<insufficient privilege>'": "idle",
	}
	for sql := range seen {
		ops.expect(sql, "")
	}
	admin.expect("GRANT pg_monitor TO ops", "")
	for sql, want := range seen {
		ops.await(sql, want)
	}
	admin.expect("SELECT properties FROM system.query_plan WHERE operator = 'Scan' AND query_id = '"+id+"'", "filter: n = 3")

	cancel := func(c client) string { return fmt.Sprintf("SELECT pg_cancel_backend(%d)", c.PgConn().PID()) }
	ops.expect(cancel(reader), "42501")
	admin.expect("REVOKE pg_monitor FROM ops; GRANT pg_signal_backend TO ops", "")
	ops.expect(cancel(reader), "t")
	ops.expect(cancel(admin), "42501")
	ops.expect("SELECT DISTINCT user_name FROM system.query_history", "ops")
}
