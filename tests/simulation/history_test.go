package simulation_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/storage/backup"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 9, "how many seeds to run")
	nodes     = flag.Int("nodes", 0, "how many nodes; by default the seed chooses from 3 to 5")
	period    = flag.Duration("period", 12*time.Second, "the simulated time for which faults strike")
)

// workload is a kind of use, and what must hold of it.
type workload interface {
	// schema returns the statements that prepare it.
	schema() string
	// act runs one transaction, and notes how that went.
	act(*client)
	// audit runs on each node when all faults and clients have ended.
	audit(*client)
}

func TestHistoriesLoseAndDoubleNothing(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { simulate(t, seed) })
		})
	}
}

func simulate(t *testing.T, seed uint64) {
	w := newWorld(t, seed, cmp.Or(*nodes, 3+int(seed/3%3)), weather{trip: 20 * time.Millisecond, jitter: 10 * time.Millisecond}, &objecttest.Memory{})
	defer w.close()
	books, values := newLedger(), &registers{}
	workloads := []workload{books, values, newCounter(), families{}, turns{}}
	w.visit(0, func(c *client) {
		c.must("ALTER SYSTEM SET history_retention = '2s'")
		for _, each := range workloads {
			c.must("%s", each.schema())
		}
	})

	w.update(func() { w.mishaps = []float64{0, 0.005, 0.03}[seed%3] })
	s := &storm{world: w, end: time.Now().Add(*period)}
	s.repeat(3*time.Second, w.strike)
	for place := range w.hosts {
		s.employ(&client{world: w, place: place}, workloads)
		s.employ(&client{world: w, place: place, settings: "local_execution_max_blocks=0"}, workloads)
	}
	s.running.Go(func() {
		time.Sleep(w.upTo(*period))
		w.backUp(books)
	})
	s.wait()

	w.awaitCluster()
	w.kill(w.host(0)) // so that one node reads the store afresh
	for place := range w.hosts {
		w.visit(place, func(c *client) {
			for _, each := range workloads {
				each.audit(c)
			}
		})
	}
	values.checkLinearizable(t)
	t.Log(books.summary())
}

func (w *world) visit(place int, work func(*client)) {
	c := &client{world: w, place: place}
	defer c.hangUp()
	work(c)
}

// storm is a time during which clients work and faults strike.
type storm struct {
	*world
	end     time.Time
	running sync.WaitGroup
}

func (s *storm) loop(pause time.Duration, once func()) {
	for time.Sleep(s.upTo(pause)); time.Now().Before(s.end) && !s.t.Failed(); time.Sleep(s.upTo(pause)) {
		once()
	}
}

func (s *storm) repeat(pause time.Duration, once func()) {
	s.running.Go(func() { s.loop(pause, once) })
}

func (s *storm) employ(c *client, workloads []workload) {
	s.running.Go(func() {
		defer c.hangUp()
		s.loop(200*time.Millisecond, func() {
			c.expected = nil
			workloads[s.intN(len(workloads))].act(c)
		})
	})
}

// wait ends the faults on time, and returns when the clients have.
func (s *storm) wait() {
	time.Sleep(time.Until(s.end))
	s.heal()
	s.running.Wait()
	if late := time.Since(s.end); late > 30*time.Second {
		s.t.Errorf("the last client returned %v after the faults ended", late)
	}
}

// backUp copies the store while it is in use, and checks the ledger on a node of the copy's own.
func (w *world) backUp(books *ledger) {
	required, copied := books.seenSoFar(), &objecttest.Memory{}
	_, err := backup.Copy(context.Background(), objecttest.Distant(w.store, w.trip), copied, func(_, _ int64) {})
	if err != nil {
		w.t.Errorf("backup: %v", err)
		return
	}
	restored := newWorld(w.t, 0, 1, weather{}, copied)
	restored.visit(0, func(c *client) { books.check(c, c.must(readLedger), required) })
	w.stragglers.Go(restored.close)
}
