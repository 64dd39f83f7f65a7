package server_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/shoaldb/shoal/server"
)

// memberURL is that of the user member, whom addMember creates.
func memberURL(node *server.Node) string {
	return strings.Replace(node.URL(), "shoal@", "member:secret@", 1)
}

func addMember(admin client, options string) {
	admin.t.Helper()
	admin.expect("CREATE WORKLOAD GROUP g WITH ("+options+"); CREATE USER member PASSWORD 'secret'; ALTER ROLE member SET workload_group = 'g'", "")
}

func TestWorkloadGroupsAreDefinedAndStored(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	node := start(t, server.Config{Store: store})
	c := connect(t, node.URL())
	const all = "SELECT name, cpu_weight, max_memory, max_temp, max_running, max_queued, statement_timeout, node_group FROM system.workload_groups"
	c.expect(all, "compaction|25||||||; default|100||||||")
	for _, step := range [][2]string{
		{"CREATE WORKLOAD GROUP Etl WITH (cpu_weight = 300, max_memory = '1MB', max_temp = 2048, max_running = 2, max_queued = 0, statement_timeout = '2s', node_group = loading)", ""},
		{`CREATE WORKLOAD GROUP "B i"; CREATE WORKLOAD GROUP IF NOT EXISTS etl; DROP WORKLOAD GROUP IF EXISTS absent`, ""},
		{"ALTER WORKLOAD GROUP etl WITH (max_running = 0, max_queued = -1); ALTER WORKLOAD GROUP default SET (cpu_weight = 7)", ""},
		{"BEGIN; DROP WORKLOAD GROUP etl; CREATE WORKLOAD GROUP undone; SET workload_group = undone; ROLLBACK; SHOW workload_group", "default"},
		{"CREATE WORKLOAD GROUP etl", "42710"},
		{"CREATE WORKLOAD GROUP compaction", "42710"},
		{"ALTER WORKLOAD GROUP absent WITH (cpu_weight = 1)", "42704"},
		{"DROP WORKLOAD GROUP absent", "42704"},
		{"SET workload_group = absent", "42704"},
		{"ALTER ROLE shoal SET workload_group = absent", "42704"},
		{"DROP WORKLOAD GROUP default", "2BP01"},
		{"CREATE ROLE r; ALTER ROLE r SET workload_group = etl; DROP WORKLOAD GROUP etl", "2BP01"},
		{"CREATE WORKLOAD GROUP bad WITH (cpu_weight = 0)", "22023"},
		{"CREATE WORKLOAD GROUP bad WITH (max_memory = 'lots')", "22023"},
		{"CREATE WORKLOAD GROUP bad WITH (colour = 1)", "22023"},
		{"CREATE WORKLOAD GROUP bad WITH (max_temp = 1, max_temp = 2)", "22023"},
		{"ALTER WORKLOAD GROUP compaction WITH (max_running = 1)", "22023"},
		{"ALTER WORKLOAD GROUP etl", "42601"},
		{"CREATE WORKLOAD GROUP a.b", "42601"},
		{"CREATE WORKLOAD GROUP bad WITH (", "42601"},
		{"DROP WORKLOAD GROUP", "42601"},
		{`SET workload_group = "B i"; SELECT name, running FROM system.workload_groups WHERE running > 0`, "B i|1"},
		{`DROP WORKLOAD GROUP "B i"`, ""},
		{"SELECT name FROM system.workload_groups WHERE running > 0", "default"},
	} {
		c.expect(step[0], step[1])
	}
	const want = "compaction|25||||||; default|7||||||; etl|300|1048576|2048|||2000|loading"
	c.expect(all, want)
	if err := node.Close(); err != nil {
		t.Fatal(err)
	}
	connect(t, start(t, server.Config{Store: store}).URL()).expect(all, want)
}

func TestMembersCannotLeaveTheirGroup(t *testing.T) {
	t.Parallel()
	node := start(t, server.Config{})
	admin := connect(t, node.URL())
	addMember(admin, "cpu_weight = 10")
	admin.expect("CREATE ROLE free; GRANT free TO member; ALTER ROLE free SET workload_group = 'default'; ALTER DATABASE shoal OWNER TO member", "")
	member := connect(t, memberURL(node))
	for _, refused := range []string{
		"SET workload_group = 'default'", `SET LOCAL "Workload_Group" = 'default'`, "RESET workload_group", "SET workload_group TO DEFAULT",
		"SELECT set_config('WORKLOAD_GROUP', 'default', false)", "SELECT set_config('workload_group', NULL, true)",
		"DO $$ BEGIN SET workload_group = 'default'; END $$", "SET ROLE free; SET workload_group = 'default'",
		"ALTER ROLE member SET workload_group = 'default'", "ALTER ROLE member RESET workload_group",
		"ALTER ROLE member IN DATABASE shoal SET workload_group = 'default'", "ALTER DATABASE shoal SET workload_group = 'default'",
		"ALTER WORKLOAD GROUP g WITH (cpu_weight = 100)", "DROP WORKLOAD GROUP g", "CREATE WORKLOAD GROUP mine",
	} {
		member.expect(refused, "42501")
	}
	member.expect("CREATE FUNCTION f() RETURNS int SET workload_group = 'default' RETURN 1", "0A000")
	for _, harmless := range []string{"RESET ALL", "DISCARD ALL", "ALTER ROLE member RESET ALL", "ALTER ROLE member SET role = 'free'", "SET ROLE free"} {
		member.expect(harmless, "")
		member.expect("SHOW workload_group", "g")
		connect(t, memberURL(node)).expect("SHOW workload_group", "g")
	}
	for _, option := range []string{"?workload_group=default", "?options=-c%20workload_group%3Ddefault"} {
		if _, err := pgx.Connect(t.Context(), memberURL(node)+option); err == nil || sqlState(err) != "42501" {
			t.Errorf("logging in with %s gave %v", option, err)
		}
	}
	admin.expect("ALTER ROLE member RESET ALL", "")
	connect(t, memberURL(node)).expect("SHOW workload_group", "default")
}

func TestMembersCannotLiftTheirLimits(t *testing.T) {
	t.Parallel()
	node := start(t, server.Config{Workers: 2})
	admin := connect(t, node.URL())
	addMember(admin, "max_memory = '8MB'")
	member := connect(t, memberURL(node))
	const sorts = "SELECT n FROM (SELECT n, repeat('x', 100) || n AS s FROM generate_series(1, 150000) n ORDER BY n DESC OFFSET 149999) last WHERE s LIKE 'x%'"
	member.expect("SET query_memory_limit = '1GB'; "+sorts, "1")
	member.expect("SET enable_spill = off; "+sorts, "53200")
	admin.expect("ALTER WORKLOAD GROUP g WITH (max_temp = '64kB')", "")
	member.expect(sorts, "53100")
	member.expect("DECLARE c CURSOR WITH HOLD FOR SELECT generate_series(1, 2000000)", "53100")
	admin.expect("SET enable_spill = off; "+sorts, "1")

	member.expect("SET statement_timeout = '1h'", "")
	admin.expect("ALTER WORKLOAD GROUP g WITH (statement_timeout = 100)", "")
	member.expect("SELECT pg_sleep(1000)", "57014")
	member.expect("SET statement_timeout = 0; DO $$ BEGIN LOOP END LOOP; END $$", "57014")
	admin.await("SELECT running, memory_bytes, temp_bytes FROM system.workload_groups WHERE name = 'g'", "0|0|0")
}

func TestAGroupsStatementsQueueAcrossNodes(t *testing.T) {
	t.Parallel()
	a, b := startPair(t, t.TempDir())
	admin := connect(t, a.URL())
	addMember(admin, "max_running = 1, max_queued = 1")
	first, second, third := connect(t, memberURL(a)), connect(t, memberURL(b)), connect(t, memberURL(a))
	const counts = "SELECT running, queued FROM system.workload_groups WHERE name = 'g'"

	first.expect("BEGIN; DECLARE c CURSOR FOR SELECT generate_series(1, 100000); FETCH c; SELECT 2", "2")
	second.await("SET statement_timeout = 50; SELECT 1", "57014")
	answer := second.later("SELECT 'patient'")
	admin.await(counts, "1|1")
	admin.expect("SELECT state FROM system.query_log WHERE query = 'SELECT ''patient'''", "queued")
	third.await("SET statement_timeout = 1000; SELECT 3", "53400")
	first.expect("COMMIT", "")
	if got := <-answer; got != "patient" {
		t.Errorf("the queued statement got %s", got)
	}

	// The holder of a lock must get a place although the only one was taken by whoever waits for it.
	first.expect("SELECT pg_advisory_lock(1)", "")
	answer = second.later("SELECT 'locked', pg_advisory_lock(1)")
	admin.await("SELECT count(*) FROM pg_locks WHERE NOT granted", "1")
	first.expect("SELECT pg_advisory_unlock(1)", "t")
	if got := <-answer; got != "locked|" {
		t.Errorf("the lock's waiter got %s", got)
	}
	admin.await(counts, "0|0")
}

func TestThoseWhoWaitQueueNobody(t *testing.T) {
	t.Parallel()
	url := start(t, server.Config{Workers: 2, MemoryLimit: 48 << 20}).URL()
	c := connect(t, url)
	c.expect("CREATE TABLE t AS SELECT generate_series(1, 3000) AS n; SELECT pg_advisory_lock(1)", "")
	const waiters = 12
	for i := range waiters {
		waits := [...]string{"SELECT pg_sleep(n + 1000) FROM t", "SELECT pg_advisory_lock(n) FROM t", "BEGIN; DECLARE c CURSOR FOR TABLE t; FETCH c"}
		connect(t, url).PgConn().Exec(t.Context(), waits[i%len(waits)])
	}
	c.await("SELECT count(*) FROM system.query_log WHERE state = 'running' AND query LIKE '% t'", "12")
	c.expect("SELECT count(DISTINCT n) FROM t", "3000")
}

func TestEndlessJoinsLeaveWorkersForOthers(t *testing.T) {
	t.Parallel()
	store := t.TempDir()
	a, b := start(t, server.Config{Store: store, Workers: 1}), start(t, server.Config{Store: store, Workers: 1})
	c := connect(t, a.URL())
	c.await("SELECT count(*) FROM system.nodes WHERE state = 'alive'", "2")
	c.expect("CREATE TABLE t WITH (rows_per_block = 2000) AS SELECT generate_series(1, 8000) AS n", "")
	// One join gives rows without end, and the other finds none.
	for _, join := range []string{"SELECT sum(x.n::bigint * y.n * z.n) FROM t x, t y, t z", "SELECT FROM t x, t y, t z WHERE x.n + y.n + z.n < 0"} {
		connect(t, b.URL()).PgConn().Exec(t.Context(), join)
	}
	c.await("SELECT count(*) FROM system.query_log WHERE state = 'running' AND query LIKE '%t z%' AND query NOT LIKE '%query_log%'", "2")
	c.expect("SET statement_timeout = '30s'; SELECT count(DISTINCT n) FROM t", "8000")
}

func TestARoutineThatComputesTakesItsTurn(t *testing.T) {
	t.Parallel()
	node := start(t, server.Config{Workers: 1})
	c, pool := connect(t, node.URL()), node.Engine().Node.Pool
	c.expect("CREATE TABLE t AS SELECT generate_series(1, 3000) AS n", "")
	connect(t, node.URL()).PgConn().Exec(t.Context(), "DO $$ BEGIN LOOP END LOOP; END $$")
	for pool.Busy() == 0 {
		c.expect("SELECT 1", "1")
	}
	c.expect("DO $$ DECLARE r record; BEGIN FOR r IN SELECT n FROM t LIMIT 3 LOOP FOR i IN 1..500 LOOP END LOOP; PERFORM count(*) FROM t; END LOOP; END $$", "")
	c.expect("SELECT sum(n) FROM t", "4501500")
}

func TestNodeGroups(t *testing.T) {
	t.Parallel()
	store, urls := t.TempDir(), map[string]string{}
	var nodes []*server.Node
	for name, group := range map[string]string{"a": "", "b": "default", "load1": "load", "load2": "load", "solo": "solo"} {
		node := start(t, server.Config{Store: store, NodeName: name, NodeGroup: group})
		nodes, urls[name] = append(nodes, node), node.URL()
	}
	for _, node := range nodes {
		if err := node.AwaitCluster(t.Context(), len(nodes)); err != nil {
			t.Fatal(err)
		}
	}
	c := connect(t, urls["a"])
	c.expect("SELECT string_agg(node_group, ' ' ORDER BY name) FROM system.nodes", "default default load load solo")
	c.expect("CREATE TABLE t WITH (rows_per_block = 100, auto_compact = false) AS SELECT generate_series(1, 1000) AS n", "")
	scansOn := func(c client, want string) {
		t.Helper()
		c.expect("SELECT sum(x.n) FROM (TABLE t UNION ALL VALUES (1)) x JOIN t y USING (n)", "500501")
		c.expect("SELECT DISTINCT node FROM system.query_profile WHERE query_id = last_query_id() AND metric = 'blocks_assigned' ORDER BY 1", want)
	}
	scansOn(c, "a; b")
	scansOn(connect(t, urls["load2"]), "load1; load2")

	c.expect("CREATE WORKLOAD GROUP g WITH (node_group = 'load'); SET workload_group = g", "")
	scansOn(c, "load1; load2")
	c.expect("ALTER WORKLOAD GROUP g WITH (node_group = 'solo')", "")
	scansOn(c, "solo")
	c.expect("CREATE TABLE u (n int PRIMARY KEY); INSERT INTO u TABLE t; DELETE FROM u WHERE n > 3; SELECT sum(n) FROM u", "6")
	c.expect("INSERT INTO u VALUES (1)", "23505")
	c.expect("ALTER WORKLOAD GROUP g WITH (node_group = 'nowhere')", "")
	c.expect("SELECT count(*) FROM t WHERE n > 5", "53000")
	c.expect("SELECT count(*) FROM system.nodes", "5")
}
