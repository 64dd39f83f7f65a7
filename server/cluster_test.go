package server_test

import (
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/server"
)

func TestSystemTablesCoverTheCluster(t *testing.T) {
	nodeA, nodeB := startPair(t, t.TempDir())
	a, b := connect(t, nodeA.URL()+"?application_name=loader"), connect(t, nodeB.URL())
	b.expect("SELECT name, state, temp_bytes FROM system.nodes ORDER BY 1", "a|alive|0; b|alive|0")

	a.expect("CREATE TABLE t WITH (rows_per_block = 1000) AS SELECT i FROM generate_series(1, 8000) AS g(i)", "")
	b.expect("SELECT count(*), sum(row_count) FROM system.blocks WHERE table_name = 't'", "8|8000")
	a.expect("SELECT 1 / (i - 8000) FROM t", "22012")
	a.expect("ALTER ROLE nobody PASSWORD 'hunter2'", "42704")
	b.expect("SELECT node, state, left(query, 8), error_code FROM system.query_log WHERE application_name = 'loader' ORDER BY started_at",
		"a|finished|CREATE T|; a|failed|SELECT 1|22012; a|failed|ALTER RO|42704")
	b.expect("SELECT count(*) FROM system.query_log WHERE node = 'a' AND query LIKE '%hunter2%'", "0")

	b.expect("SELECT sum(i) FROM t", "32004000")
	id := b.ask("SELECT last_query_id()")
	a.expect("SELECT count(DISTINCT node), sum(value) FROM system.query_profile WHERE metric = 'blocks_read' AND query_id = '"+id+"'", "2|8")
	b.expect("SET pipeline_dop = 3; SELECT value, default_value FROM system.settings WHERE name = 'pipeline_dop'", "3|0")
	b.expect("CREATE TABLE system.mine (n int)", "42501")
}

func TestCancelThroughAnotherNode(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	sleeper, watcher := connect(t, a.URL()), connect(t, b.URL())
	answer := sleeper.later("SELECT pg_sleep(1000)")
	const state = "SELECT state FROM system.query_log WHERE node = 'a'"
	cancel := func(secret []byte) {
		socket := must(net.Dial("tcp", b.SQLAddress()))
		defer socket.Close()
		must(socket.Write(must((&pgproto3.CancelRequest{ProcessID: sleeper.PgConn().PID(), SecretKey: secret}).Encode(nil))))
		must(io.ReadAll(socket))
	}
	watcher.await(state, "running")
	secret := sleeper.PgConn().SecretKey()
	cancel(binary.BigEndian.AppendUint32(nil, binary.BigEndian.Uint32(secret)+1))
	watcher.expect(state, "running")
	cancel(secret)
	if got := <-answer; got != "57014" {
		t.Fatalf("got %s, want 57014", got)
	}
	watcher.expect(state, "canceled")
	sleeper.expect("SELECT 1", "1")
}

func TestSessionsAcrossTheCluster(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	target, admin := connect(t, a.URL()), connect(t, b.URL())
	const state = "SELECT state, query, transaction_started_at <= now() FROM system.sessions WHERE node = 'a'"
	admin.await(state, "idle||")
	target.expect("BEGIN", "")
	admin.await(state, "idle in transaction|BEGIN|t")
	answer := target.later("SELECT pg_sleep(1000)")
	admin.await(state, "active|SELECT pg_sleep(1000)|t")
	admin.expect("SELECT pg_cancel_backend(pid), pg_cancel_backend(0) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND client_addr = '127.0.0.1'", "t|f")
	if got := <-answer; got != "57014" {
		t.Fatalf("got %s, want 57014", got)
	}
	admin.await(state, "idle in transaction (aborted)|SELECT pg_sleep(1000)|t")
	admin.expect("SELECT pg_terminate_backend(pid) FROM system.sessions WHERE node = 'a'", "t")
	if _, err := target.PgConn().ReceiveMessage(t.Context()); sqlState(err) != "57P01" {
		t.Errorf("got %v, want 57P01", err)
	}
	admin.await(state, "")
}

func get(node *server.Node, path string) (status int, body string) {
	transport := &http.Transport{DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport}).Get("http://" + node.HTTPAddress() + path)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestDrainLetsATransactionFinish(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	working, idle, other := connect(t, a.URL()), connect(t, a.URL()), connect(t, b.URL())
	working.expect("BEGIN; CREATE TABLE t AS SELECT 1 AS n", "")
	stopped := make(chan error)
	go func() { stopped <- a.Shutdown(t.Context()) }()

	if _, err := idle.PgConn().ReceiveMessage(t.Context()); sqlState(err) != "57P01" {
		t.Errorf("an idle connection got %v, want 57P01", err)
	}
	other.await("SELECT state FROM system.nodes WHERE name = 'a'", "draining")
	if status, _ := get(a, "/readyz"); status != http.StatusServiceUnavailable {
		t.Errorf("/readyz gave %d while draining", status)
	}
	working.expect("INSERT INTO t VALUES (2); COMMIT", "")
	if err := <-stopped; err != nil {
		t.Fatal(err)
	}
	other.expect("SELECT sum(n) FROM t", "3")
	other.await("SELECT name FROM system.nodes", "b")
}

func TestRoutes(t *testing.T) {
	node := start(t, server.Config{})
	c := connect(t, node.URL())
	c.expect("SELECT 1", "1")
	c.expect("SELECT nonesuch", "42703")
	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/debug/pprof/": 404} {
		if status, body := get(node, path); status != want {
			t.Errorf("%s gave %d %s, want %d", path, status, body, want)
		}
	}
	_, metrics := get(node, "/metrics")
	for _, line := range []string{
		`shoal_queries_total{outcome="finished"} 1`, `shoal_queries_total{outcome="failed"} 1`, "shoal_connections 1", "shoal_cluster_live_nodes 1",
		`shoal_query_errors_total{code="42703"} 1`, `shoal_store_failures_total{operation="read"} 0`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("/metrics lacks %s", line)
		}
	}
}

func TestReadingThePast(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	c.expect("CREATE TABLE t AS SELECT 7 AS n", "")
	before := c.ask("SELECT max(number) FROM system.commits")
	c.expect("DROP TABLE t", "")
	c.expect("SET snapshot_at = "+before+"; SELECT n FROM t", "7")
	c.expect("INSERT INTO t VALUES (8)", "25006")
	c.expect("RESET snapshot_at; SELECT n FROM t", "42P01")
}

func TestANodeWithoutItsStoreIsNotReady(t *testing.T) {
	store := filepath.Join(t.TempDir(), "store")
	node := start(t, server.Config{Store: store})
	connect(t, node.URL()).expect("SELECT 1", "1")
	marker := filepath.Join(store, "shoal-store")
	if err := os.Rename(marker, marker+"~"); err != nil {
		t.Fatal(err)
	}
	ready, _ := get(node, "/readyz")
	healthy, _ := get(node, "/healthz")
	if ready != http.StatusServiceUnavailable || healthy != http.StatusOK {
		t.Errorf("/readyz gave %d, and /healthz %d", ready, healthy)
	}
}
