// Package faults_test checks with real processes that a cluster stays right when its parts
// fail. Flags make the runs longer: see docs/testing.md.
package faults_test

import (
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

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
func startNodes(t *testing.T, flags ...string) (nodes []node) {
	t.Helper()
	t.Parallel()
	for _, process := range rig.StartProcesses(t, 3, rig.Launch{Flags: flags}) {
		nodes = append(nodes, node{process, rig.Dial(t, process.URL())})
	}
	nodes[0].Run(createNumbers)
	return nodes
}
