package faults_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/cluster/member"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/tests/rig"
)

// sharers runs a query, and names the nodes that scanned for it.
const sharers = `SELECT sum(n) FROM numbers;
	SELECT node FROM system.query_profile WHERE query_id = last_query_id() AND metric = 'blocks_read' AND value > 0 ORDER BY 1`

func TestANewNodeTakesWork(t *testing.T) {
	nodes := startNodes(t)
	began := time.Now()
	rig.StartProcess(t, rig.Launch{Store: nodes[0].Store, Name: "n3"})
	for _, n := range nodes {
		n.Await(sharers, "n0; n1; n2; n3")
	}
	wantWithin(t, "from starting a process to its working for every other", 2*time.Second, time.Since(began))
}

func TestAnUnreachableNodeIsLoggedAndShown(t *testing.T) {
	nodes := startNodes(t)
	nodes[2].Kill()
	nodes[0].Await("SELECT state, memory_reserved_bytes FROM system.nodes WHERE name = 'n2'", "unreachable|")
	eventually(t, "it is logged", func() bool {
		return strings.Contains(nodes[0].Log(), `level=WARN msg="could not reach a node" node=n0 peer=n2 `)
	})
	if m := nodes[0].Metrics(); m["shoal_cluster_known_nodes"]-m["shoal_cluster_live_nodes"] != 1 {
		t.Errorf("%v nodes are known and %v live", m["shoal_cluster_known_nodes"], m["shoal_cluster_live_nodes"])
	}
}

func TestAnotherVersionSharesNoQuery(t *testing.T) {
	nodes := startNodes(t)
	store, err := object.Open(t.Context(), nodes[0].Store, object.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// It gossips, and drops every call: a query that was sent to it would take a second attempt.
	other, err := member.Start(t.Context(), member.Config{Store: store, Name: "other", Version: "99.0.0", Cores: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer other.Close()
	go func() {
		for conn, err := other.Listener().Accept(); err == nil; conn, err = other.Listener().Accept() {
			_ = conn.Close()
		}
	}()
	nodes[0].Await("SELECT state, version FROM system.nodes WHERE name = 'other'", "alive|99.0.0")
	nodes[0].Run("SET query_retries = 0")
	nodes[0].Want(sharers, "n0; n1; n2")
}

func TestACopyOfTheStoreCannotJoin(t *testing.T) {
	nodes := startNodes(t)
	// The copy has the cluster's keys, and the addresses of its nodes.
	copied := t.TempDir()
	for _, n := range nodes {
		n.Freeze()
	}
	err := os.CopyFS(copied, os.DirFS(nodes[0].Store))
	for _, n := range nodes {
		n.Thaw()
	}
	if err != nil {
		t.Fatal(err)
	}
	stranger := rig.StartProcess(t, rig.Launch{Store: copied, Name: "stranger"})
	eventually(t, "every node has refused", func() bool { return strings.Count(stranger.Log(), "another copy of the store") >= len(nodes) })

	c := rig.Dial(t, stranger.URL())
	c.Want("SELECT name FROM system.nodes WHERE state = 'alive'", "stranger")
	c.Run("DELETE FROM numbers WHERE n > 1")
	c.Want(sharers, "stranger")
	for _, n := range nodes {
		n.Want("SELECT name FROM system.nodes ORDER BY 1", "n0; n1; n2")
		n.Want("SELECT count(*) FROM numbers", "6000")
	}
}
