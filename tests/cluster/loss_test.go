//go:build unix

package cluster_test

import (
	"fmt"
	"syscall"
	"testing"
)

const (
	attempts = "SELECT attempts FROM system.query_log WHERE query_id = last_query_id()"
	// untilOneIsLost is endless while three nodes answer, and otherwise gives 1 to 6000.
	untilOneIsLost = `WITH few AS (
			SELECT n FROM numbers WHERE n = 1 OR (SELECT count(memory_reserved_bytes) FROM system.nodes) = 3)
		SELECT a.n FROM numbers a, few b, few c WHERE a.n + b.n * c.n = a.n * b.n + 1`
	busyNodes = "SELECT count(*) FROM system.nodes WHERE memory_reserved_bytes > 0"
)

func TestWritesAreSeenAtOnceAndSurviveAKill(t *testing.T) {
	store, nodes := startProcesses(t)
	for i := 1; i <= 9; i++ {
		nodes[i%3].run("INSERT INTO numbers VALUES (0)")
		nodes[(i+1)%3].want("SELECT count(*) FROM numbers", fmt.Sprint(6000+i))
	}
	nodes[0].run("INSERT INTO numbers SELECT -n FROM numbers")
	nodes[1].run("BEGIN; INSERT INTO numbers SELECT 1 FROM numbers")
	for _, node := range nodes {
		node.kill()
	}
	restarted := startProcess(t, store, "n0")
	restarted.want("SELECT count(*), sum(n) FROM numbers", "12018|0")
	restarted.want("SELECT name, state FROM system.nodes ORDER BY name", "n0|alive; n1|unreachable; n2|unreachable")
}

func TestAKilledWorkerCostsARetry(t *testing.T) {
	_, nodes := startProcesses(t)
	wait := nodes[0].start("INSERT INTO numbers " + untilOneIsLost)
	nodes[1].await(busyNodes, "3")
	nodes[2].kill()
	if _, err := wait(); err != nil {
		t.Fatal(err)
	}
	nodes[0].want(attempts, "2")
	nodes[0].want("SELECT count(*), count(DISTINCT n) FROM numbers", "12000|6000")
	nodes[0].want("SELECT count(DISTINCT node) FROM system.query_profile WHERE query_id = last_query_id()", "2")
	nodes[1].awaitIdle()
}

func TestAKilledWorkerFailsAQueryWithoutRetries(t *testing.T) {
	_, nodes := startProcesses(t)
	nodes[0].run("SET query_retries = 0")
	wait := nodes[0].start(endless)
	nodes[1].await(busyNodes, "3")
	nodes[2].kill()
	if _, err := wait(); code(err) != "58000" {
		t.Errorf("got %v", err)
	}
	nodes[1].awaitIdle()
}

func TestNothingIsRetriedOnceRowsAreSent(t *testing.T) {
	_, nodes := startProcesses(t)
	results := nodes[0].Exec(t.Context(), "SELECT a.n, b.n FROM numbers a, numbers b")
	if !results.NextResult() || !results.ResultReader().NextRow() {
		t.Fatal(results.Close())
	}
	nodes[2].kill()
	if err := results.Close(); code(err) != "58000" {
		t.Errorf("got %v", err)
	}
	nodes[1].awaitIdle()
}

func TestAKilledCoordinatorFreesItsWorkers(t *testing.T) {
	_, nodes := startProcesses(t)
	wait := nodes[0].start(endless)
	nodes[1].await(busyNodes, "3")
	nodes[0].kill()
	if _, err := wait(); err == nil {
		t.Error("the query outlived its node")
	}
	nodes[1].awaitIdle()
}

func TestAFrozenWorkerIsLeftOutUntilItThaws(t *testing.T) {
	_, nodes := startProcesses(t)
	nodes[0].want("SELECT count(*) FROM numbers", "6000")
	signal := func(s syscall.Signal) {
		if err := nodes[2].command.Process.Signal(s); err != nil {
			t.Fatal(err)
		}
	}
	signal(syscall.SIGSTOP)
	nodes[0].want("SELECT count(*) FROM numbers", "6000")
	nodes[0].want(attempts, "2")
	signal(syscall.SIGCONT)
	awaitNodes([]*client{nodes[0].client, nodes[1].client, nodes[2].client})
	nodes[0].want("SELECT count(*) FROM numbers", "6000")
	nodes[0].want(byNode("blocks_assigned"), "2; 2; 2")
	nodes[2].awaitIdle()
}
