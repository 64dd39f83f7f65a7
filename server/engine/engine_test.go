package engine_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/server/engine"
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/object"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

func startEngine(t *testing.T, config server.Config) *engine.Engine {
	config.Store, config.TempDir = cmp.Or(config.Store, t.TempDir()), t.TempDir()
	node := Must(server.Start(config))
	t.Cleanup(func() { Check(node.Close()) })
	return node.Engine()
}

// worker runs SQL as the system, with no client.
type worker struct {
	*engine.Backend
	t *testing.T
}

func connect(t *testing.T, e *engine.Engine) worker {
	backend := Must(e.Connect(t.Context(), engine.Login{Role: access.System.ID, User: "shoal", Database: "shoal"}, engine.NoClient{}))
	t.Cleanup(backend.Close)
	return worker{backend, t}
}

func request(sql string) engine.Request {
	return engine.Request{Prepared: &engine.Prepared{Statement: Must(parse.Split(sql))[0]}}
}

// run returns a statement's rows, and then its tag or the code of its error.
func run(tx *engine.Transaction, r engine.Request, place engine.Place) string {
	var lines []string
	tag, err := tx.Run(r, place, func(batch *vector.Batch) error {
		for row := range batch.Len {
			lines = append(lines, codec.DescribeRow(function.NewEnv(Ctx), batch.Columns, row))
		}
		return nil
	})
	if err != nil {
		tag = string(sqlerr.From(err).Code)
	}
	return strings.Join(append(lines, tag), "; ")
}

// alone runs a statement as a transaction of its own.
func (w worker) alone(r engine.Request) string {
	tx := w.Begin()
	defer tx.Rollback() // a write has committed itself
	return run(tx, r, engine.Alone)
}

func (w worker) want(sql, want string) {
	w.t.Helper()
	if got := w.alone(request(sql)); got != want {
		w.t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
	}
}

func TestSQLRunsWithoutAClient(t *testing.T) {
	w := connect(t, startEngine(t, server.Config{}))
	w.want("CREATE TABLE t (id serial, n int CHECK (n > 0))", "CREATE TABLE")
	w.want("INSERT INTO t (n) VALUES (5), (6) RETURNING *", "1, 5; 2, 6; INSERT 0 2")
	w.want("INSERT INTO t (n) VALUES (7), (0) RETURNING *", "23514")
	w.want("SELECT sum(n) FROM t", "11; SELECT 1")
	for _, sql := range []string{"BEGIN", "SET search_path = ''", "COPY t FROM STDIN", "COPY t TO STDOUT", "EXECUTE p"} {
		w.want(sql, "0A000")
	}
	w.want("SELECT state, row_count FROM system.query_log WHERE query LIKE 'INSERT%' ORDER BY 1", "failed, 0; finished, 2; SELECT 2")

	doubled := request("SELECT 2 * $1")
	doubled.Parameters = []types.Type{types.Int4}
	doubled.Arguments = func(*function.Env, []types.Type) ([]types.Value, error) { return []types.Value{{Int: 21}}, nil }
	if got := w.alone(doubled); got != "42; SELECT 1" {
		t.Errorf("a statement with an argument gave %s", got)
	}
}

func TestARequestRunsForItsRole(t *testing.T) {
	w := connect(t, startEngine(t, server.Config{}))
	w.want("CREATE ROLE clerk", "CREATE ROLE")
	w.want("CREATE TABLE t (n int)", "CREATE TABLE")
	w.want("GRANT INSERT ON t TO clerk", "GRANT")
	oid, _, _ := strings.Cut(w.alone(request("SELECT oid::int8 FROM pg_roles WHERE rolname = 'clerk'")), ";")
	for sql, want := range map[string]string{
		"SELECT current_user": "clerk; SELECT 1", "INSERT INTO t VALUES (1)": "INSERT 0 1",
		"TABLE t": "42501", "DROP TABLE t": "42501", "CREATE ROLE other": "42501", "SELECT set_config('role', 'shoal', false)": "42501",
	} {
		r := request(sql)
		r.Role = catalog.ID(Must(strconv.Atoi(oid)))
		if got := w.alone(r); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}

func TestAStatementMayRunAnother(t *testing.T) {
	w := connect(t, startEngine(t, server.Config{}))
	w.want("CREATE TABLE t AS SELECT generate_series(1, 3) AS n", "SELECT 3")
	tx := w.Begin()
	tag, err := tx.Run(request("TABLE t"), engine.InBlock, func(batch *vector.Batch) error {
		for _, n := range vector.Values[int32](batch.Columns[0]) {
			if got := run(tx, request(fmt.Sprintf("INSERT INTO t SELECT n * 10 FROM t WHERE n = %d", n)), engine.InBlock); got != "INSERT 0 1" {
				t.Errorf("the inner statement gave %s", got)
			}
		}
		return nil
	})
	if tag != "SELECT 3" || err != nil {
		t.Errorf("the outer statement gave %s, %v", tag, err)
	}
	Check(tx.Commit())
	w.want("SELECT sum(n) FROM t", "66; SELECT 1")
}

func TestAWriteThatLosesIsRunAgain(t *testing.T) {
	e := startEngine(t, server.Config{})
	w, rival := connect(t, e), connect(t, e)
	w.want("CREATE TABLE t AS SELECT 0 AS n", "SELECT 1")
	for _, place := range []engine.Place{engine.Alone, engine.Implicit} {
		tx := w.Begin()
		x := Must(tx.Start(request("UPDATE t SET n = n + 1")))
		rival.want("UPDATE t SET n = n + 10", "UPDATE 1")
		Check(x.Run(place, engine.Discard))
		x.Log(nil)
		x.Close()
		Check(tx.Commit())
	}
	w.want("TABLE t", "22; SELECT 1")
}

func TestReturnedRowsSpill(t *testing.T) {
	w := connect(t, startEngine(t, server.Config{MemoryLimit: 64 << 20}))
	w.want("CREATE TABLE t AS SELECT i, repeat('x', 200) || i AS wide FROM generate_series(1, 500000) i", "SELECT 500000")
	tx := w.Begin()
	tag, err := tx.Run(request("DELETE FROM t RETURNING *"), engine.InBlock, engine.Discard)
	tx.Rollback()
	if tag != "DELETE 500000" || err != nil {
		t.Errorf("returning 100 MB gave %s, %v", tag, err)
	}
	w.want("WITH d AS (DELETE FROM t RETURNING *) SELECT count(*), sum(length(wide)) FROM d", "500000, 102888895; SELECT 1")
}

func TestAStoreOfFormat1GetsNamesInItsSQL(t *testing.T) {
	root := t.TempDir()
	store := InFormat1(Must(object.OpenDir(root)))
	LeaseOfRelease1(store, "leases/OLD", "north")
	e := startEngine(t, server.Config{Store: root})
	w := connect(t, e)
	w.want("CREATE TABLE t (id serial, a int CHECK (a > 0), b int GENERATED ALWAYS AS (a + 1) STORED)", "CREATE TABLE")
	w.want("CREATE VIEW v AS SELECT * FROM t", "CREATE VIEW")
	w.want("ALTER TABLE t RENAME a TO z", "ALTER TABLE")
	w.want("ALTER SEQUENCE t_id_seq RENAME TO s", "ALTER SEQUENCE")
	w.want("INSERT INTO t (z) VALUES (1)", "INSERT 0 1")
	w.want("SELECT id, a, b FROM v", "1, 1, 2; SELECT 1")
	w.want(`CREATE TABLE u (word text COLLATE "C")`, "55000")
	w.want(`CREATE TABLE u (hosts inet[])`, "55000")
	w.want(`CREATE TYPE floatrange AS RANGE (subtype = float8)`, "55000")
	w.want(`CREATE EXTENSION unaccent`, "55000")
	w.want(`CREATE WORKLOAD GROUP g`, "55000")
	w.want(`ALTER ROLE shoal SET workload_group = 'default'`, "55000")
	w.want(`CREATE DATABASE english LOCALE 'en_US.UTF-8'`, "55000")
	tx := Begin(e.Transactions)
	defer tx.Rollback()
	table, view := tx.Relation(Public("t")).(*catalog.Table), tx.Relation(Public("v")).(*catalog.View)
	got := []string{table.Columns[0].Default, table.Constraints[0].Condition, table.Columns[2].Default, view.Query}
	if want := []string{"nextval('public.s'::regclass)", "z > 0", "z + 1", "SELECT t.id, t.z AS a, t.b FROM public.t"}; !slices.Equal(got, want) {
		t.Errorf("the store has %q, want %q", got, want)
	}
}
