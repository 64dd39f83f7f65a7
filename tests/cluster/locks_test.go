package cluster_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

// twoOnEach returns two clients of each of three nodes.
func twoOnEach(t *testing.T) []*rig.Client {
	nodes, clients := startServers(t, 3)
	for _, node := range nodes {
		clients = append(clients, rig.Dial(t, node.URL()))
	}
	return clients
}

func TestLargeChangesFinishBesideSmallWriters(t *testing.T) {
	clients := twoOnEach(t)
	large := clients[1]
	large.Run("CREATE TABLE t AS SELECT k, 0 AS n FROM generate_series(1, 50000) k")
	var writers sync.WaitGroup
	var stop atomic.Bool
	var added atomic.Int64
	for _, c := range clients[2:] {
		writers.Go(func() {
			for !stop.Load() {
				if _, err := c.Try("BEGIN; UPDATE t SET n = n + 1 WHERE k = 7; COMMIT"); err != nil {
					t.Error(err)
					return
				}
				added.Add(1)
			}
		})
	}
	large.Await("SELECT max(n) > 3 FROM t", "t")
	for _, sql := range []string{"BEGIN; UPDATE t SET n = n + 1000; COMMIT", "OPTIMIZE TABLE t", "ALTER TABLE t ALTER n TYPE bigint"} {
		if _, err := large.Try(sql); err != nil {
			t.Errorf("%s: %v", sql, err)
		}
	}
	stop.Store(true)
	writers.Wait()
	large.Want("SELECT count(*), sum(n), (SELECT count(*) FROM pg_locks) FROM t", fmt.Sprint("50000|", 50000*1000+added.Load(), "|0"))
}

func TestWorkersTakeEachJobOnce(t *testing.T) {
	clients := twoOnEach(t)
	clients[0].Run("CREATE TABLE jobs AS SELECT generate_series(1, 60) AS id; CREATE TABLE done (id int)")
	everywhere(t, clients, 10, func(int) string {
		return `BEGIN; WITH job AS (DELETE FROM jobs WHERE id = (SELECT id FROM jobs ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id)
			INSERT INTO done TABLE job; COMMIT`
	})
	clients[0].Want("SELECT count(*), count(DISTINCT id) FROM done", "60|60")
}

func TestWaitersLeaveRoomForTheHolder(t *testing.T) {
	const waiters = 40 // more than a node admits at once
	nodes, clients := startServers(t, 1)
	holder := clients[0]
	holder.Run("CREATE TABLE t AS SELECT 1 AS n; SELECT pg_advisory_lock(1)")
	var waits []func() (string, error)
	for range waiters {
		waits = append(waits, rig.Dial(t, nodes[0].URL()).Start("SELECT pg_advisory_xact_lock(n) FROM t"))
	}
	holder.Await("SELECT count(*) FROM pg_locks WHERE NOT granted", fmt.Sprint(waiters))
	holder.Want("SELECT pg_advisory_unlock(n) FROM t", "t")
	for _, wait := range waits {
		if _, err := wait(); err != nil {
			t.Error(err)
		}
	}
}
