package faults_test

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/tests/rig"
)

var (
	rounds      = flag.Int("rounds", 2, "how many times a worker is killed or frozen, by turns")
	clusterSize = flag.Int("nodes", 3, "the size of the cluster in those rounds")
)

// frozenLimit is the most that a node which stops answering may cost.
const frozenLimit = 10 * time.Second

// others returns the nodes but one, starting after it.
func others(nodes []node, but int) []node { return slices.Concat(nodes[but+1:], nodes[:but]) }

// threeClients returns the clients of the first two nodes, and a new one.
func threeClients(t *testing.T, nodes []node) []*rig.Client {
	return []*rig.Client{nodes[0].Client, nodes[1].Client, rig.Dial(t, nodes[0].URL())}
}

func TestWorkersAreKilledAndFrozenUnderLoad(t *testing.T) {
	playRounds(t, startCluster(t, *clusterSize), *rounds)
}

// It cannot be parallel, since the bucket sets variables; so by default it has only the quick round, a kill.
func TestTheSameHoldsOnABucket(t *testing.T) {
	bucket := objecttest.NewBucket(t, nil)
	playRounds(t, launchCluster(t, *clusterSize, rig.Launch{Store: bucket.Location, Flags: []string{"--s3-endpoint", bucket.Endpoint}}), *rounds/2)
}

func playRounds(t *testing.T, nodes []node, rounds int) {
	load := newWorkload(t, nodes[0].Client)
	load.mayCutShort = true
	var killCosts, freezeCosts []time.Duration
	var retried float64
	for round := 0; round < rounds && !t.Failed(); round++ {
		chosen := rand.N(len(nodes))
		victim, survivors := &nodes[chosen], others(nodes, chosen)
		retried -= total(survivors, "shoal_query_retries_total")
		clients := threeClients(t, survivors)
		stop := load.start(clients...)
		time.Sleep(rand.N(100 * time.Millisecond))
		if round%2 == 0 {
			victim.Kill()
			killCosts = append(killCosts, stop())
			victim.restart(t)
		} else {
			victim.Freeze()
			freezeCosts = append(freezeCosts, stop())
			// It wakes with fragments of attempts that are over, while new ones run.
			stop = load.start(clients...)
			victim.Thaw()
			victim.AwaitAlive(len(nodes))
			stop()
		}
		clients[2].HangUp()
		retried += total(survivors, "shoal_query_retries_total")
		awaitWhole(nodes)
		load.audit(victim.Client)
		victim.AwaitIdle()
	}
	t.Logf("%d statements, %.0f retries, %d results cut short after their first rows", load.statements.Load(), retried, load.cutShort.Load())
	if retried == 0 && rounds > 1 { // a kill may fall between statements, and a freeze cannot
		t.Error("no statement met a fault")
	}
	wantWithin(t, "the slowest statement beside a killed node", frozenLimit, killCosts...)
	wantWithin(t, "the slowest statement beside a frozen node", frozenLimit, freezeCosts...)
}

var restarts = flag.Int("restarts", 3, "how many nodes are drained and restarted, in turn")

func TestARollingRestartFailsNothing(t *testing.T) {
	nodes := startNodes(t)
	load := newWorkload(t, nodes[0].Client)
	var drains []time.Duration
	for turn := 0; turn < *restarts && !t.Failed(); turn++ {
		leaving := &nodes[turn%len(nodes)]
		clients := threeClients(t, others(nodes, turn%len(nodes)))
		stop := load.start(clients...)
		time.Sleep(rand.N(100 * time.Millisecond))
		began := time.Now()
		leaving.Drain()
		if leaving.Wait() != nil {
			t.Fatalf("%s ended with %v", leaving.Name, leaving.Wait())
		}
		drains = append(drains, time.Since(began))
		leaving.restart(t)
		leaving.AwaitAlive(len(nodes))
		stop()
		clients[2].HangUp()
		load.audit(leaving.Client)
	}
	nodes[0].Await("SELECT name, state FROM system.nodes ORDER BY name", "n0|alive; n1|alive; n2|alive")
	t.Logf("%d statements", load.statements.Load())
	wantWithin(t, "draining", frozenLimit, drains...)
}

func TestDrainingEndsAtItsDeadline(t *testing.T) {
	nodes := startNodes(t, "--drain-timeout", "2s")
	nodes[2].Run("BEGIN; INSERT INTO numbers VALUES (0)")
	wait := nodes[2].Start("SELECT pg_sleep(600)")
	nodes[0].Await("SELECT count(*) FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(600)'", "1")
	if status, body := nodes[2].Get("/readyz"); status != http.StatusOK {
		t.Fatal(status, body)
	}
	nodes[2].Drain()
	eventually(t, "the node is not ready", func() bool {
		status, _ := nodes[2].Get("/readyz")
		return status != http.StatusOK
	})
	if _, err := wait(); rig.Code(err) != "57P01" {
		t.Errorf("the statement ended with %v", err)
	}
	if err := nodes[2].Wait(); err != nil {
		t.Error(err)
	}
	nodes[0].Await("SELECT name FROM system.nodes ORDER BY name", "n0; n1")
	nodes[0].Want("SELECT count(*) FROM numbers", "6000")
}
