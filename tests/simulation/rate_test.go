package simulation_test

import (
	"cmp"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

// The clock is simulated and computing takes none of it, so these rates count round trips, and do not depend on the machine.

// insertFor has clients on each node insert single rows back to back. It returns each node's commits, and their latencies in order.
func insertFor(w *world, clients int, period time.Duration) (commits []int, latencies []time.Duration) {
	commits = make([]int, len(w.nodes))
	var running sync.WaitGroup
	end := time.Now().Add(period)
	for client := range clients * len(w.nodes) {
		running.Go(func() {
			n := w.node(client % len(w.nodes))
			for time.Sleep(w.upTo(w.trip)); time.Now().Before(end); {
				start := time.Now()
				Check(Commit(n.Manager, Insert("t", int64(client))))
				w.change(func() {
					commits[n.place]++
					latencies = append(latencies, time.Since(start))
				})
			}
		})
	}
	running.Wait()
	slices.Sort(latencies)
	return commits, latencies
}

func onS3(t *testing.T, size int, test func(t *testing.T, w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(*firstSeed, size, weather{trip: 30 * time.Millisecond, jitter: time.Millisecond})
		defer w.close()
		Check(Commit(w.node(0).Manager, createLarge("t")))
		test(t, w)
	})
}

func TestTheLeaderGathersEveryNodesCommits(t *testing.T) {
	onS3(t, cmp.Or(*nodes, 3), func(t *testing.T, w *world) {
		const seconds = 3
		term := w.node(0).Head().Term
		commits, latencies := insertFor(w, 64, seconds*time.Second)
		rate, p99 := len(latencies)/seconds, latencies[len(latencies)*99/100]
		t.Logf("%d commits a second, with a p99 of %v; from %d to %d on a node", rate, p99, slices.Min(commits), slices.Max(commits))
		if rate < 1500 || p99 > 300*time.Millisecond || slices.Min(commits) < slices.Max(commits)*3/4 || w.node(0).Head().Term != term {
			t.Fail()
		}
	})
}

func TestANodeThatCannotReachABusyLeaderIsNotStarved(t *testing.T) {
	onS3(t, 3, func(t *testing.T, w *world) {
		w.change(func() { w.sides = 1 << 2 })
		commits, latencies := insertFor(w, 8, 20*time.Second)
		worst := latencies[len(latencies)-1]
		t.Logf("the nodes made %v commits, and the slowest took %v", commits, worst)
		if worst > 10*time.Second || commits[2] < commits[0]/10 {
			t.Fail()
		}
	})
}
