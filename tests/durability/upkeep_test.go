package durability_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/tests/rig"
)

// startNodes returns a new store, and a client of each of some nodes on it that run in this process.
func startNodes(t *testing.T, size int, memory int64) (store object.Store, clients []*rig.Client) {
	t.Parallel()
	root := t.TempDir()
	for i := range size {
		node := must[*server.Node](t)(server.Start(server.Config{Store: root, NodeName: fmt.Sprint("n", i), TempDir: t.TempDir(), MemoryLimit: memory}))
		t.Cleanup(func() { _ = node.Close() })
		clients = append(clients, rig.Dial(t, node.URL()))
	}
	return must[object.Store](t)(object.OpenDir(root)), clients
}

func wantCode(t *testing.T, c *rig.Client, sql, want string) {
	t.Helper()
	if _, err := c.Try(sql); rig.Code(err) != want {
		t.Errorf("%s: the error is %v, want %s", sql, err, want)
	}
}

func TestTablesAreKeptInShapeUnasked(t *testing.T) {
	store, clients := startNodes(t, 2, 1<<30)
	c := clients[1]
	c.Run("ALTER SYSTEM SET history_retention = 0")
	clients[0].Run("SELECT 1") // an idle node would take a while to hear of it
	c.Run("CREATE TABLE small (n int); CREATE TABLE worn AS SELECT generate_series(1, 20000) n; CREATE TABLE wide (s text)")
	c.Run("CREATE TABLE manual (n int) WITH (auto_compact = false)")
	c.Run(strings.Repeat("INSERT INTO small SELECT generate_series(1, 10000); INSERT INTO manual SELECT generate_series(1, 10000);", 8))
	c.Run("DELETE FROM worn WHERE n % 10 > 0")
	c.Run(strings.Repeat("INSERT INTO wide VALUES (repeat('x', 20000));", 14))
	c.Await("SELECT table_name, count(*), count(path), sum(row_count), sum(deleted_row_count) FROM system.blocks GROUP BY 1 ORDER BY 1",
		"manual|8|8|80000|0; small|1|1|80000|0; wide|1|1|14|0; worn|1|1|2000|0")
	awaitTidy(t, store, c)
	c.Want("SELECT sum(n) FROM small UNION ALL SELECT sum(n) FROM worn ORDER BY 1", "20010000; 400040000")
	wantCode(t, c, "SET snapshot_at = 3; SELECT 1", "72000")
}

func TestCleanUpSparesWhatOtherNodesUse(t *testing.T) {
	store, clients := startNodes(t, 2, 1<<30)
	c, other := clients[0], clients[1]
	c.Run("ALTER SYSTEM SET history_retention = 0")
	c.Run("CREATE TABLE earlier AS SELECT generate_series(1, 10000) n; CREATE TABLE t AS TABLE earlier; CREATE TABLE loaded (n int)")
	other.Run("SET enable_block_cache = off; CREATE TEMP TABLE scratch AS TABLE t")
	earlier := c.Run("SELECT path FROM system.blocks WHERE table_name = 'earlier'")
	c.Run("DROP TABLE earlier")
	other.Run("BEGIN; DECLARE rest CURSOR FOR SELECT sum(n) FROM t; INSERT INTO loaded TABLE t")
	c.Run("DROP TABLE t")
	eventually(t, "clean-up has run", func() bool { return !strings.Contains(fmt.Sprint(list(t, store, "data/")), earlier) })
	other.Want("FETCH rest", "50005000")
	other.Run("COMMIT")
	awaitTidy(t, store, c)
	other.Want("SELECT sum(n) FROM loaded UNION ALL SELECT sum(n) FROM scratch", "50005000; 50005000")
}

func TestOptimizeSortsMoreThanFitsInMemory(t *testing.T) {
	_, clients := startNodes(t, 1, 48<<20)
	c := clients[0]
	c.Run("CREATE TABLE t (k int, s text) WITH (sort_by = 'k', auto_compact = false)")
	for i := range 4 {
		c.Run(fmt.Sprintf("INSERT INTO t SELECT i * 4 + %d, repeat('x', 500) || i FROM generate_series(1, 30000) i", i))
	}
	c.Run("OPTIMIZE TABLE t")
	c.Want("SELECT right(s, 6) FROM t WHERE k = 60001", "x15000")
	c.Want(rig.ByNode("blocks_read"), "1")
	c.Want("SELECT count(*), count(DISTINCT k) FROM t", "120000|120000")
}

func TestAWriteBoundBeforeACompactionFindsItsRows(t *testing.T) {
	_, clients := startNodes(t, 2, 1<<30)
	c, other := clients[0], clients[1]
	c.Run("CREATE TABLE t AS SELECT generate_series(1, 10) n")
	c.Run("BEGIN")
	exchange := func(messages ...pgproto3.FrontendMessage) {
		for _, message := range append(messages, &pgproto3.Sync{}) {
			c.Frontend().Send(message)
		}
		for err, ready := c.Frontend().Flush(), false; !ready; {
			reply := must[pgproto3.BackendMessage](t)(c.ReceiveMessage(t.Context()))
			if _, failed := reply.(*pgproto3.ErrorResponse); failed || err != nil {
				t.Fatal(reply, err)
			}
			_, ready = reply.(*pgproto3.ReadyForQuery)
		}
	}
	exchange(&pgproto3.Parse{Name: "s", Query: "UPDATE t SET n = -n WHERE n > 8"}, &pgproto3.Bind{DestinationPortal: "p", PreparedStatement: "s"})
	other.Run("OPTIMIZE TABLE t")
	c.Want("SELECT count(*) FROM t", "10")
	exchange(&pgproto3.Execute{Portal: "p"})
	c.Run("COMMIT")
	other.Want("SELECT count(*), sum(n) FROM t", "10|17")
}

// Each writer has rows of its own, so any error at all is compaction's fault.
func TestCompactionFailsNoWriter(t *testing.T) {
	const writers, rounds = 2, 25
	_, clients := startNodes(t, writers+1, 1<<30)
	c := clients[writers]
	c.Run(`CREATE TABLE t (id int, region int, n int) PARTITION BY LIST (region) DISTRIBUTED BY (id) BUCKETS 2
			WITH (auto_partition = true, rows_per_block = 16, blocks_per_segment = 3, sort_by = 'n');
		INSERT INTO t SELECT i, i % 3, 0 FROM generate_series(0, 299) i`)
	var writing sync.WaitGroup
	var finished atomic.Int32
	for i, writer := range clients[:writers] {
		writing.Go(func() {
			defer finished.Add(1)
			for round := range rounds {
				for _, statement := range []string{
					"BEGIN ISOLATION LEVEL " + []string{"READ COMMITTED", "REPEATABLE READ"}[round%2],
					fmt.Sprintf("UPDATE t SET n = n + 1 WHERE id %% 2 = %d AND id %% 25 = %d", i, round),
					fmt.Sprintf("UPDATE t SET n = n + 1, region = (region + 1) %% 3 WHERE id %% 2 = %d AND id %% 5 = %d", i, round%5),
					"SELECT pg_sleep(0.01)", "COMMIT",
				} {
					if _, err := writer.Try(statement); err != nil {
						t.Errorf("%s: %v", statement, err)
						return
					}
				}
			}
		})
	}
	defer writing.Wait()
	for finished.Load() < writers {
		c.Run("OPTIMIZE TABLE t")
	}
	c.Want("SELECT count(*), count(DISTINCT id), min(n), max(n), count(*) FILTER (WHERE region = (id + 5) % 3) FROM t", "300|300|6|6|300")
}
