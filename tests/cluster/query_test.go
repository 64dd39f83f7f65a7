// Package cluster_test checks what only several nodes can show: who does the work, and what they send.
package cluster_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/tests/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// startNodes starts a cluster in this process, and returns a client of each node.
func startNodes(t *testing.T, size int) []*rig.Client {
	_, clients := startServers(t, size)
	return clients
}

func startServers(t *testing.T, size int) (nodes []*server.Node, clients []*rig.Client) {
	t.Parallel()
	store := t.TempDir()
	for i := range size {
		node, err := server.Start(server.Config{Store: store, TempDir: t.TempDir(), NodeName: fmt.Sprint("n", i), MemoryLimit: 256 << 20, Workers: 2})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = node.Close() })
		nodes, clients = append(nodes, node), append(clients, rig.Dial(t, node.URL()))
	}
	awaitNodes(clients)
	return nodes, clients
}

func awaitNodes(clients []*rig.Client) {
	for _, c := range clients {
		c.AwaitAlive(len(clients))
	}
}

// wantOnlyTotalsSent checks that the last statement sent no rows between nodes but a count from each worker.
func wantOnlyTotalsSent(t *testing.T, c *rig.Client) {
	t.Helper()
	c.Want(`SELECT detail, max(value) <= 2 FROM system.query_profile
		WHERE query_id = last_query_id() AND metric = 'rows_sent' GROUP BY detail`, "Gather|t")
}

// createNumbers makes the table of 1 to 6000, in six blocks.
const createNumbers = "CREATE TABLE numbers WITH (rows_per_block = 1000) AS SELECT n FROM generate_series(1, 6000) n"

func TestBlocksOfEachNode(t *testing.T) {
	clients := startNodes(t, 4)
	for i, c := range []struct {
		segments, blocks   int
		filter             string
		bySegment, byBlock string
	}{
		{3, 100, "true", "100; 100; 100; 0", "75; 75; 75; 75"},
		{10, 100, "true", "300; 300; 200; 200", "250; 250; 250; 250"},
		{3, 1, "true", "1; 1; 1; 0", "1; 1; 1; 0"},
		{2, 16, "fourth = 0", "4; 4; 0; 0", "2; 2; 2; 2"},
		{19, 4, "true", "20; 20; 20; 16", "19; 19; 19; 19"},
		{20, 2, "n < 8", "2; 0; 0; 0", "2; 0; 0; 0"},
	} {
		client := clients[i%len(clients)]
		client.Run(fmt.Sprintf(`CREATE TABLE t%d WITH (rows_per_block = 4, blocks_per_segment = %d) AS
			SELECT n, n / 4 %% 4 AS fourth FROM generate_series(0, %d) n`, i, c.blocks, 4*c.segments*c.blocks-1))
		for threshold, want := range map[int]string{0: c.bySegment, 5: c.byBlock} {
			client.Run(fmt.Sprint("SET auto_block_shuffle_threshold = ", threshold))
			query := fmt.Sprintf("SELECT sum(n) FROM t%d WHERE %s", i, c.filter)
			client.Run(query)
			client.Want("SELECT * FROM ("+rig.ByNode("blocks_assigned")+") counts ORDER BY 1 DESC", want)
			assignment := "assignment: segment"
			if c.segments < 4*threshold {
				assignment = "assignment: block"
			}
			if plan := client.Run("EXPLAIN " + query); !strings.Contains(plan, assignment) {
				t.Errorf("%d segments at threshold %d: no %q in %s", c.segments, threshold, assignment, plan)
			}
		}
	}
}

func TestEveryNodeWorks(t *testing.T) {
	clients := startNodes(t, 3)
	clients[0].Run(createNumbers)
	c := clients[1]
	c.Run("SET broadcast_join_threshold = 0")
	c.Want("SELECT count(*), sum(a.n) FROM numbers a JOIN numbers b ON a.n = b.n + 1", "5999|18002999")
	c.Want(`SELECT operator, count(DISTINCT node) FROM system.query_profile
		WHERE query_id = last_query_id() AND metric = 'rows_out' AND value > 0 AND operator IN ('Scan', 'HashJoin')
		GROUP BY 1 ORDER BY 1`, "HashJoin|3; Scan|3")

	c.Run("SELECT n FROM numbers")
	c.Want(rig.ByNode("rows_sent"), "2000; 0; 2000")

	c.Run("CREATE TABLE doubled AS SELECT 2 * n AS n FROM numbers")
	wantOnlyTotalsSent(t, c)
	clients[2].Want("SELECT count(*), max(n) FROM doubled", "6000|12000")
}

func TestSmallQueriesStayOnOneNode(t *testing.T) {
	c := startNodes(t, 2)[0]
	c.Run(createNumbers + "; SET local_execution_max_blocks = 2")
	c.Want("SELECT count(*) FROM numbers WHERE n <= 2000", "2000")
	c.Want(rig.ByNode("blocks_assigned"), "2")
	c.Want("SELECT count(*) FROM numbers WHERE n <= 4000", "4000")
	c.Want(rig.ByNode("blocks_assigned"), "2; 2")
}

func TestPeersSeeWhatTheCoordinatorDoes(t *testing.T) {
	c := startNodes(t, 3)[0]
	c.Run(createNumbers)
	c.Want("SELECT DISTINCT (n * '-0'::float8)::text FROM numbers", "-0")
	c.Want("SET TimeZone = 'Asia/Tokyo'; SELECT DISTINCT to_timestamp(n / 10000)::text FROM numbers", "1970-01-01 09:00:00+09")
	c.Want("SELECT DISTINCT current_setting(CASE WHEN n > 0 THEN 'TimeZone' END) FROM numbers", "Asia/Tokyo")
	c.Want("BEGIN; INSERT INTO numbers VALUES (0); INSERT INTO numbers SELECT -n FROM numbers; SELECT count(*), sum(n) FROM numbers", "12002|0")
	c.Want("ROLLBACK; SELECT count(*) FROM numbers", "6000")
	c.Want("ALTER TABLE numbers ADD COLUMN zero float8 DEFAULT '-0'; SELECT DISTINCT zero::text FROM numbers", "-0")
}

// endless keeps every node computing, with memory reserved, until it is stopped.
const endless = "SELECT max(a.n + b.n * c.n) FROM numbers a, numbers b, numbers c"

func TestEndingEarlyFreesEveryNode(t *testing.T) {
	clients := startNodes(t, 3)
	c, observer := clients[0], clients[1]
	c.Run(createNumbers)

	// The sixth block is on another node than the coordinator.
	if _, err := c.Try("SELECT n / (n - 6000), count(*) FROM numbers GROUP BY 1"); rig.Code(err) != "22012" {
		t.Errorf("an error on a peer gave %v", err)
	}
	observer.AwaitIdle()

	c.Want("SELECT count(*) FROM (SELECT a.n + b.n * c.n FROM numbers a, numbers b, numbers c LIMIT 10) s", "10")
	observer.AwaitIdle()

	wait := c.Start(endless)
	observer.Await("SELECT count(*) FROM system.nodes WHERE memory_reserved_bytes > 0", "3")
	if err := c.CancelRequest(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, err := wait(); rig.Code(err) != "57014" {
		t.Errorf("a cancel gave %v", err)
	}
	observer.AwaitIdle()
}

func TestADrainingNodeFinishesItsPart(t *testing.T) {
	nodes, clients := startServers(t, 3)
	clients[0].Run(createNumbers)
	results := clients[0].Exec(t.Context(), "SELECT a.n, repeat('x', 1000 + b.n) FROM numbers a, numbers b WHERE b.n <= 5")
	if !results.NextResult() || !results.ResultReader().NextRow() {
		t.Fatal(results.Close())
	}
	drained := make(chan error, 1)
	go func() { drained <- nodes[2].Shutdown(t.Context()) }()
	clients[1].Await("SELECT state FROM system.nodes WHERE name = 'n2'", "draining")
	clients[1].Want("SELECT count(*) FROM numbers", "6000")
	clients[1].Want(rig.ByNode("blocks_assigned"), "3; 3")

	if tag, err := results.ResultReader().Close(); err != nil || tag.RowsAffected() != 30000 {
		t.Errorf("the query ended with %q, %v", tag, err)
	}
	if err := errors.Join(results.Close(), <-drained); err != nil {
		t.Error(err)
	}
}
