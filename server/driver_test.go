package server_test

import (
	"fmt"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

func TestValuesSurviveEveryQueryMode(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	c.expect("CREATE TABLE t (a bool, b int2, c int8, d float8, e numeric(9,2), f text, g bytea, h date, i interval, j int[])", "")
	type row struct {
		A    bool
		B    int16
		C    int64
		D, E float64
		F    string
		G    []byte
		H    time.Time
		I    time.Duration
		J    []int32
	}
	want := row{true, -7, 1 << 40, 0.1, 12.25, "naïve", []byte{0, 255}, time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC), 90 * time.Minute, []int32{1, 2}}
	values := []any{want.A, want.B, want.C, want.D, want.E, want.F, want.G, want.H, want.I, want.J}
	modes := []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol}
	for _, mode := range modes {
		must(c.Exec(t.Context(), "INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", append([]any{mode}, values...)...))
	}
	must(c.CopyFrom(t.Context(), pgx.Identifier{"t"}, []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j"}, pgx.CopyFromRows([][]any{values})))
	for _, mode := range modes {
		rows := must(pgx.CollectRows(must(c.Query(t.Context(), "SELECT * FROM t WHERE b = $1", mode, -7)), pgx.RowToStructByPos[row]))
		if !reflect.DeepEqual(rows, []row{want, want, want, want, want}) {
			t.Errorf("%v: got %v, want five of %v", mode, rows, want)
		}
	}
}

func init() {
	function.Declare("test_panic", types.Int4, function.Unary(func(_ *function.Env, n int32) (int32, error) {
		return []int32{0}[n], nil
	}), types.Int4)
}

func TestPanicFailsOneStatement(t *testing.T) {
	c := connect(t, start(t, server.Config{}).URL())
	c.expect("SELECT test_panic(1)", "XX000")
	c.expect("SELECT sum(test_panic(i / 9000)) FROM generate_series(1, 10000) AS g(i)", "XX000")
	c.expect("BEGIN; DECLARE c CURSOR FOR SELECT test_panic(1); FETCH c", "XX000")
	c.expect("ROLLBACK; SELECT memory_reserved_bytes FROM system.nodes", "0")
}

func TestDroppedConnectionStopsItsQuery(t *testing.T) {
	url := start(t, server.Config{}).URL()
	watcher, leaver := connect(t, url), connect(t, url)
	leaver.PgConn().Exec(t.Context(), "SELECT pg_sleep(1000)")
	const state = "SELECT state, error_code FROM system.query_log WHERE query = 'SELECT pg_sleep(1000)'"
	watcher.await(state, "running|")
	leaver.PgConn().Conn().Close()
	watcher.await(state, "failed|08006")
}

func TestIsolation(t *testing.T) {
	url := start(t, server.Config{}).URL()
	writer, committed, repeatable := connect(t, url), connect(t, url), connect(t, url)
	writer.expect("CREATE TABLE t (n int)", "")
	committed.expect("BEGIN; SELECT count(*) FROM t", "0")
	repeatable.expect("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM t", "0")
	writer.expect("BEGIN; INSERT INTO t VALUES (1); SELECT count(*) FROM t", "1")
	committed.expect("SELECT count(*) FROM t", "0")
	writer.expect("COMMIT", "")
	committed.expect("SELECT count(*) FROM t", "1")
	repeatable.expect("SELECT count(*) FROM t", "0")
	writer.expect("BEGIN ISOLATION LEVEL SERIALIZABLE; INSERT INTO t VALUES (1); COMMIT; SELECT count(*) FROM t", "2")
}

func TestAutocommitRetriesAConflict(t *testing.T) {
	url := start(t, server.Config{}).URL()
	const racers, tables = 4, 10
	var racing sync.WaitGroup
	for range racers {
		c := connect(t, url)
		racing.Go(func() {
			for i := range tables {
				if answer := c.ask(fmt.Sprintf("CREATE TABLE IF NOT EXISTS t%d (n int)", i)) + c.ask(fmt.Sprintf("INSERT INTO t%d VALUES (1)", i)); answer != "" {
					t.Errorf("table %d: %s", i, answer)
				}
			}
		})
	}
	racing.Wait()
	connect(t, url).expect("SELECT sum(row_count) FROM system.blocks", fmt.Sprint(racers*tables))
}

func BenchmarkRoundTrip(b *testing.B) {
	c := connect(b, start(b, server.Config{}).URL())
	for b.Loop() {
		c.expect("SELECT 1", "1")
	}
}

func BenchmarkMillionRows(b *testing.B) {
	c := connect(b, start(b, server.Config{}).URL())
	c.expect(`CREATE TABLE t AS SELECT i, (i / 100.0)::numeric(12,2) AS price, 'row ' || i AS label, date '2000-01-01' + i % 9000 AS day
		FROM generate_series(1, 1000000) AS g(i)`, "")
	for b.Loop() {
		must(c.PgConn().ExecParams(b.Context(), "SELECT * FROM t", nil, nil, nil, nil).Close())
	}
}
