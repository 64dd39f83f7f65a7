package rig

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/shoaldb/shoal/server"
)

const (
	nodeMemory = 1 << 30
	// settleTimeout is how long nodes may take to meet, or to tidy up after a query.
	settleTimeout = 30 * time.Second
)

// Main runs a package's tests, and fails if a goroutine outlives them. Only memberlist's
// last probe may, since there is no way to wait for it.
func Main(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreCurrent(), // without cgo, the parser warming up
		goleak.IgnoreAnyFunction("github.com/hashicorp/memberlist.(*Memberlist).probeNode"),
		goleak.Cleanup(func(status int) {
			_ = os.RemoveAll(buildDir)
			os.Exit(status)
		}))
}

// Clusters has a cluster of each size that some variants need.
type Clusters map[int][]*server.Node

// Start starts the clusters. When the test ends it checks that they hold nothing, and stops them.
func Start(t testing.TB, variants []Variant) Clusters {
	clusters := Clusters{}
	for _, variant := range variants {
		if clusters[variant.Nodes] == nil {
			clusters[variant.Nodes] = startCluster(t, variant.Nodes)
		}
	}
	return clusters
}

func startCluster(t testing.TB, size int) []*server.Node {
	store, nodes := t.TempDir(), make([]*server.Node, size)
	for i := range nodes {
		node, err := server.Start(server.Config{
			Store: store, NodeName: fmt.Sprint("node", i+1), TempDir: t.TempDir(), MemoryLimit: nodeMemory, Workers: 3,
		})
		if err != nil {
			t.Fatal(err)
		}
		nodes[i] = node
		t.Cleanup(func() {
			if err := node.Close(); err != nil {
				t.Error(err)
			}
		})
	}
	ctx, cancel := context.WithTimeout(t.Context(), settleTimeout)
	defer cancel()
	for _, node := range nodes {
		if err := node.AwaitCluster(ctx, size); err != nil {
			t.Fatal(err)
		}
	}
	observer := connect(t, nodes[0].URL(), &Variant{Name: "observer"})
	t.Cleanup(func() { checkIdle(t, observer) })
	return nodes
}

func checkIdle(t testing.TB, observer *Session) {
	for deadline := time.Now().Add(settleTimeout); ; time.Sleep(20 * time.Millisecond) {
		held := observer.Must(t, holders)
		if len(held.Rows) == 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("idle nodes hold memory or spill files:\n%v", held)
		}
	}
}

// Connect opens a session under a variant, until the test ends. Variants take turns at the nodes.
func (c Clusters) Connect(t testing.TB, variant Variant) *Session {
	turn := slices.IndexFunc(Matrix, func(v Variant) bool { return v.Name == variant.Name })
	return connect(t, c[variant.Nodes][max(turn, 0)%variant.Nodes].URL(), &variant)
}
