// Package faults_test checks with real processes that a cluster stays right when its parts
// fail. Flags make the runs longer: see docs/testing.md.
package faults_test

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

var timed = flag.Bool("timed", false, "fail on a missed time limit, which takes a quiet machine; otherwise times are only logged")

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // the default, since these tests mostly wait
	rig.Main(m)
}

// wantWithin reports the times that something took, against the product's promise.
func wantWithin(t *testing.T, what string, limit time.Duration, took ...time.Duration) {
	t.Helper()
	if len(took) == 0 {
		return
	}
	slices.Sort(took)
	report, worst := t.Logf, took[len(took)-1]
	if *timed && worst > limit {
		report = t.Errorf
	}
	report("%s: median %v, worst %v of %d; the limit is %v", what, took[len(took)/2].Round(time.Millisecond), worst.Round(time.Millisecond), len(took), limit)
}

// eventually returns once holds is true.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(rig.Patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

const (
	// createNumbers makes the table of 1 to 6000, in six blocks.
	createNumbers = "CREATE TABLE numbers WITH (rows_per_block = 1000, auto_compact = false) AS SELECT n FROM generate_series(1, 6000) n"
	// endless keeps every node computing, with memory reserved, until it is stopped.
	endless = "SELECT max(a.n + b.n * c.n) FROM numbers a, numbers b, numbers c"
)

// node is a process and a client of it.
type node struct {
	*rig.Process
	*rig.Client
}

// startNodes starts n0, n1 and n2 on a store that has the table of numbers.
func startNodes(t *testing.T, flags ...string) []node {
	t.Helper()
	return startCluster(t, 3, flags...)
}

func startCluster(t *testing.T, size int, flags ...string) []node {
	t.Helper()
	t.Parallel()
	return launchCluster(t, size, rig.Launch{Flags: flags})
}

func launchCluster(t *testing.T, size int, launch rig.Launch) (nodes []node) {
	t.Helper()
	for _, process := range rig.StartProcesses(t, size, launch) {
		nodes = append(nodes, node{process, rig.Dial(t, process.URL())})
	}
	nodes[0].Run(createNumbers)
	return nodes
}

// restart starts the node again, with a new client.
func (n *node) restart(t *testing.T) {
	t.Helper()
	n.Restart()
	n.Client = rig.Dial(t, n.URL())
}

// awaitWhole returns once each of the nodes sees exactly so many alive.
func awaitWhole(nodes []node) {
	for _, n := range nodes {
		n.AwaitAlive(len(nodes))
	}
}

// busy reports whether the node is computing, or holds anything for a statement.
func (n node) busy() bool {
	m := n.Metrics()
	return m["shoal_queries_running"]+m["shoal_workers_busy"]+m["shoal_memory_reserved_bytes"]+m["shoal_temp_bytes"] > 0
}

// total adds a metric up over the nodes.
func total(nodes []node, metric string) (sum float64) {
	for _, n := range nodes {
		sum += n.Metrics()[metric]
	}
	return sum
}
