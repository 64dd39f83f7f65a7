package server_test

import (
	"testing"

	"github.com/shoaldb/shoal/server"
)

func TestPausedQueriesHoldNoWorker(t *testing.T) {
	url := start(t, server.Config{Workers: 1}).URL()
	const endless = "SELECT i FROM generate_series(1, 1000000000000) AS g(i)"
	connect(t, url).expect("BEGIN; DECLARE c CURSOR FOR "+endless+"; FETCH 2 c", "1; 2")
	unread := must(connect(t, url).Query(t.Context(), endless))
	if !unread.Next() {
		t.Fatal(unread.Err())
	}
	copying := connect(t, url)
	copying.expect("CREATE TABLE t (n int)", "")
	copying.PgConn().Exec(t.Context(), "COPY t FROM STDIN")
	connect(t, url).PgConn().Exec(t.Context(), "SELECT pg_sleep(1000)")
	connect(t, url).await("SELECT count(*) FROM system.query_log WHERE state = 'running'", "5")
}

func TestHeldCursorLargerThanMemory(t *testing.T) {
	c := connect(t, start(t, server.Config{MemoryLimit: 16 << 20}).URL())
	c.expect("DECLARE c CURSOR WITH HOLD FOR SELECT i, repeat('x', 100) FROM generate_series(1, 300000) AS g(i)", "")
	c.expect("SELECT temp_bytes > 0, memory_reserved_bytes < 8000000 FROM system.nodes", "t|t")
	if got := c.ask("MOVE 299998 c; FETCH c"); len(got) != 107 || got[:8] != "299999|x" {
		t.Errorf("got %s, want row 299999", got)
	}
	c.expect("CLOSE c; SELECT temp_bytes, memory_reserved_bytes FROM system.nodes", "0|0")
}
