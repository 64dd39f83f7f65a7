package simulation_test

import (
	"cmp"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/storage/object/objecttest"
)

// The clock is simulated and computing takes none of it, so these rates count round trips, and do not depend on the machine.

// insertFor has clients on each node insert single rows back to back. It returns each node's commits
// in a period that starts once they are all under way, and their latencies in order.
func insertFor(w *world, clients int, period time.Duration) (commits []int, latencies []time.Duration) {
	commits = make([]int, len(w.hosts))
	var running sync.WaitGroup
	start := time.Now().Add(600 * time.Millisecond)
	for n := range clients * len(w.hosts) {
		running.Go(func() {
			w.visit(n%len(w.hosts), func(c *client) {
				for time.Sleep(w.upTo(4 * w.trip)); time.Since(start) < period; {
					sent := time.Now()
					c.must("INSERT INTO t VALUES (%d)", n)
					w.update(func() {
						if since := time.Since(start); since > 0 && since <= period {
							commits[c.place]++
						}
						if sent.After(start) {
							latencies = append(latencies, time.Since(sent))
						}
					})
				}
			})
		})
	}
	running.Wait()
	slices.Sort(latencies)
	return commits, latencies
}

func onS3(t *testing.T, size int, test func(t *testing.T, w *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, *firstSeed, size, weather{trip: 30 * time.Millisecond, jitter: time.Millisecond}, &objecttest.Memory{})
		defer w.close()
		w.visit(0, func(c *client) { c.must("CREATE TABLE t (n int)") })
		test(t, w)
	})
}

func TestTheLeaderGathersEveryNodesCommits(t *testing.T) {
	onS3(t, cmp.Or(*nodes, 3), func(t *testing.T, w *world) {
		log := w.host(0).Engine().Transactions
		term := log.Head().Term
		commits, latencies := insertFor(w, 64, time.Second)
		rate, p99 := 0, latencies[len(latencies)*99/100]
		for _, n := range commits {
			rate += n
		}
		t.Logf("%d commits a second, with a p99 of %v; from %d to %d on a node", rate, p99, slices.Min(commits), slices.Max(commits))
		if rate < min(500*len(w.hosts), 20000) || p99 > 300*time.Millisecond || slices.Min(commits) < slices.Max(commits)*3/4 || log.Head().Term != term {
			t.Fail()
		}
	})
}

func TestANodeThatCannotReachABusyLeaderIsNotStarved(t *testing.T) {
	onS3(t, 3, func(t *testing.T, w *world) {
		w.change(func() { w.sides = 1 << 2 })
		commits, latencies := insertFor(w, 4, 20*time.Second)
		worst := latencies[len(latencies)-1]
		t.Logf("the nodes made %v commits, and the slowest took %v", commits, worst)
		if worst > 10*time.Second || commits[2] < commits[0]/10 {
			t.Fail()
		}
	})
}
