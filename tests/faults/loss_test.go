package faults_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

const (
	// untilOneIsLost is endless while three nodes answer, and otherwise gives 1 to 6000.
	untilOneIsLost = `WITH few AS (
			SELECT n FROM numbers WHERE n = 1 OR (SELECT count(memory_reserved_bytes) FROM system.nodes) = 3)
		SELECT a.n FROM numbers a, few b, few c WHERE a.n + b.n * c.n = a.n * b.n + 1`
	busyNodes = "SELECT count(*) FROM system.nodes WHERE memory_reserved_bytes > 0"
)

func TestWritesAreSeenAtOnceAndSurviveAKill(t *testing.T) {
	nodes := startNodes(t)
	for i := 1; i <= 9; i++ {
		nodes[i%3].Run("INSERT INTO numbers VALUES (0)")
		nodes[(i+1)%3].Want("SELECT count(*) FROM numbers", fmt.Sprint(6000+i))
	}
	nodes[0].Run("INSERT INTO numbers SELECT -n FROM numbers")
	nodes[1].Run("BEGIN; INSERT INTO numbers SELECT 1 FROM numbers")
	for _, node := range nodes {
		node.Kill()
	}
	nodes[0].restart(t)
	nodes[0].Want("SELECT count(*), sum(n) FROM numbers", "12018|0")
	nodes[0].Want("SELECT name, state FROM system.nodes ORDER BY name", "n0|alive; n1|unreachable; n2|unreachable")
}

func TestAKilledWorkerCostsARetry(t *testing.T) {
	nodes := startNodes(t)
	nodes[0].Run("SET query_retries = 1") // the last try, too, is on all the nodes that are left
	wait := nodes[0].Start("INSERT INTO numbers " + untilOneIsLost)
	nodes[1].Await(busyNodes, "3")
	nodes[2].Kill()
	if _, err := wait(); err != nil {
		t.Fatal(err)
	}
	id, attempts, _ := strings.Cut(nodes[0].Run("SELECT query_id, attempts FROM system.query_log WHERE query_id = last_query_id()"), "|")
	if attempts != "2" || !strings.Contains(nodes[0].Log(), `msg="retrying a query" node=n0 query_id=`+id+" ") {
		t.Errorf("%s took %s attempts, and the second should be logged", id, attempts)
	}
	nodes[0].Want("SELECT count(*), count(DISTINCT n) FROM numbers", "12000|6000")
	nodes[0].Want("SELECT count(DISTINCT node) FROM system.query_profile WHERE query_id = last_query_id()", "2")
	nodes[1].AwaitIdle()
}

func TestAKilledWorkerFailsAQueryWithoutRetries(t *testing.T) {
	nodes := startNodes(t)
	nodes[0].Run("SET query_retries = 0")
	wait := nodes[0].Start(endless)
	nodes[1].Await(busyNodes, "3")
	nodes[2].Kill()
	if _, err := wait(); rig.Code(err) != "58000" {
		t.Errorf("got %v", err)
	}
	nodes[1].AwaitIdle()
}

func TestNothingIsRetriedOnceRowsAreSent(t *testing.T) {
	nodes := startNodes(t)
	results := nodes[0].Exec(t.Context(), "SELECT a.n, b.n FROM numbers a, numbers b")
	if !results.NextResult() || !results.ResultReader().NextRow() {
		t.Fatal(results.Close())
	}
	nodes[2].Kill()
	if err := results.Close(); rig.Code(err) != "58000" {
		t.Errorf("got %v", err)
	}
	nodes[1].AwaitIdle()
}

func TestALostCoordinatorFreesItsWorkers(t *testing.T) {
	t.Parallel()
	for name, lose := range map[string]func(*rig.Process){"killed": (*rig.Process).Kill, "frozen": (*rig.Process).Freeze} {
		t.Run(name, func(t *testing.T) {
			nodes := startNodes(t)
			nodes[0].Run(`SET spill_mode = force; BEGIN;
				DECLARE paused CURSOR FOR SELECT a.n, b.n, repeat('x', b.n) FROM numbers a JOIN numbers b ON a.n % 10 = b.n % 10; FETCH 1 paused`)
			nodes[1].Await("SELECT count(*) FROM system.nodes WHERE memory_reserved_bytes > 0 AND temp_bytes > 0", "3")
			lose(nodes[0].Process)
			lost := time.Now()
			eventually(t, "the workers are idle", func() bool { return !nodes[1].busy() && !nodes[2].busy() })
			wantWithin(t, "freeing the workers", frozenLimit, time.Since(lost))

			nodes[0].Kill()
			for _, n := range nodes {
				left, err := os.ReadDir(n.TempDir())
				// A node may have been stopped between making a file and unlinking it.
				left = slices.DeleteFunc(left, func(file os.DirEntry) bool {
					info, err := file.Info()
					return err != nil || info.Size() == 0
				})
				if err != nil || len(left) > 0 {
					t.Errorf("%s has left %v, %v", n.Name, left, err)
				}
			}
		})
	}
}
