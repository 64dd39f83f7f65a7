package cluster_test

import (
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

func TestLargeDeleteBitmapsLeaveEveryNodesMemory(t *testing.T) {
	nodes, clients := startServers(t, 2)
	c := clients[0]
	c.Run("CREATE TABLE t AS SELECT g FROM generate_series(1, 700000) g; DELETE FROM t WHERE g % 9 = 0")
	const live, want = "SELECT count(*), sum(g) FROM t WHERE g % 9 < 2", "77778|27222105555"
	for _, node := range nodes {
		for deadline := time.Now().Add(rig.Patience); node.Engine().Transactions.Resident() > 32<<10; time.Sleep(50 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s still holds %d bytes", node.Name(), node.Engine().Transactions.Resident())
			}
			c.Want(live, want)
		}
	}
	c.Want(live, want)
	c.Run("OPTIMIZE TABLE t")
	c.Want(live, want)
}
