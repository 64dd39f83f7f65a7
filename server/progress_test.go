package server_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

const (
	createBig = "CREATE TABLE big WITH (rows_per_block = 5000) AS SELECT n FROM generate_series(1, 200000) n; SET local_execution_max_blocks = 0"
	// endless reads big twice, and then computes for minutes.
	endless = "SELECT sum(a.n::bigint * b.n) FROM big a, big b"
)

func TestARunningStatementHasFiguresAndKeepsThem(t *testing.T) {
	a, b := startPair(t, t.TempDir())
	runner, watcher := connect(t, a.URL()), connect(t, b.URL())
	runner.expect(createBig+"; SET pipeline_dop = 1", "")
	// The nodes have only a moment to report after a cancel, which a busy machine may not give them.
	for tries := 3; ; tries-- {
		answer := runner.later(endless)
		const running = " FROM system.query_progress WHERE node = 'a'"
		watcher.await("SELECT rows_read > 200000, rows_to_read, memory_bytes > 0"+running, "t|400000|t")
		own := " WHERE query_id = '" + watcher.ask("SELECT query_id"+running) + "'"
		working := "SELECT count(DISTINCT node) FROM system.query_profile" + own + " AND operator = 'NestedLoopJoin' AND metric = 'rows_out' AND value > 0"
		watcher.await(working, "2")
		watcher.expect("SELECT alias, rows_to_read FROM system.query_plan"+own+" AND operator = 'Scan' ORDER BY 1", "a|200000; b|200000")

		watcher.expect(fmt.Sprintf("SELECT pg_cancel_backend(%d)", runner.PgConn().PID()), "t")
		if got := <-answer; got != "57014" {
			t.Fatalf("got %s", got)
		}
		if watcher.ask("SELECT unreported_nodes FROM system.query_history"+own) == "" || tries == 0 {
			watcher.expect(working, "2")
			watcher.expect(strings.Replace(working, "query_profile", "query_history_profile", 1), "2")
			return
		}
	}
}

func TestProgressSaysWhatAStatementWaitsFor(t *testing.T) {
	node := start(t, server.Config{})
	holder, waiter, watcher := connect(t, node.URL()), connect(t, node.URL()), connect(t, node.URL())
	waitsFor := func(start, want string) {
		t.Helper()
		watcher.await("SELECT waits_for FROM system.query_progress WHERE query LIKE '"+start+"%'", want)
	}
	holder.expect("CREATE TABLE t AS SELECT 1 AS n", "")
	holder.expect("BEGIN; UPDATE t SET n = 2", "")
	updated := waiter.later("UPDATE t SET n = 3")
	waitsFor("UPDATE", "lock")
	holder.expect("COMMIT", "")
	<-updated

	input, feed := io.Pipe()
	copied := make(chan error)
	go func() {
		_, err := waiter.PgConn().CopyFrom(t.Context(), input, "COPY t FROM STDIN")
		copied <- err
	}()
	waitsFor("COPY", "input")
	if err := errors.Join(feed.Close(), <-copied); err != nil {
		t.Fatal(err)
	}

	waiter.PgConn().Exec(t.Context(), "SELECT generate_series(1, 1000000000)") // whose rows nobody reads
	waitsFor("SELECT generate", "client")
}
