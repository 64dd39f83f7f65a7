package pipeline

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/sql/function"
)

// batchTime is how long a simulated worker computes between two chances to yield.
const batchTime = 100 * time.Microsecond

// node runs queries under a simulated clock, on which to sleep in a slot is to compute.
type node struct {
	*Pool
	ctx     context.Context
	running sync.WaitGroup
}

func simulate(t *testing.T, slots int, test func(t *testing.T, n *node)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		n := &node{Pool: NewPool(slots), ctx: ctx}
		test(t, n)
		stop()
		n.running.Wait()
		if n.Busy() != 0 || len(n.active) != 0 {
			t.Errorf("%d slots and %d queries are left", n.Busy(), len(n.active))
		}
	})
}

func weighing(weight int) *Group {
	g := NewGroup()
	g.SetWeight(weight)
	return g
}

// compute has each of some workers run for so long, in one morsel.
func (n *node) compute(pool *Pool, workers int, each time.Duration) {
	task := &Task{Env: function.NewEnv(n.ctx), Pool: pool.Until(n.ctx.Done()), Stats: &Stats{}}
	_ = runEach(task, workers, workers, func(int) (err error) { // it fails when the test ends
		for done := time.Duration(0); done < each && err == nil; done += batchTime {
			time.Sleep(batchTime)
			err = task.Yield()
		}
		return err
	})
}

func (n *node) endless(group *Group, workers int) *Pool {
	pool := n.ForQuery(group)
	n.running.Go(func() { n.compute(pool, workers, time.Hour) })
	return pool
}

// elapsed returns how long a query takes that would take so long alone.
func (n *node) elapsed(group *Group, alone time.Duration) time.Duration {
	start := time.Now()
	n.compute(n.ForQuery(group), n.Size(), alone)
	return time.Since(start)
}

func TestAShortQueryPassesLongOnes(t *testing.T) {
	for _, long := range []int{0, 1, 26} {
		simulate(t, 2, func(t *testing.T, n *node) {
			group := NewGroup()
			for range long {
				n.endless(group, 2)
			}
			time.Sleep(time.Second)
			if took := n.elapsed(group, 20*time.Millisecond); took < 20*time.Millisecond || took > 31*time.Millisecond {
				t.Errorf("20 ms of work took %v beside %d long queries", took, long)
			}
		})
	}
}

func TestALongQueryIsNotStarvedByShortOnes(t *testing.T) {
	simulate(t, 1, func(t *testing.T, n *node) {
		group := NewGroup()
		long := n.endless(group, 1)
		time.Sleep(100 * time.Millisecond)
		for range 4 {
			n.running.Go(func() {
				for n.ctx.Err() == nil {
					n.elapsed(group, time.Millisecond)
				}
			})
		}
		time.Sleep(time.Second)
		times := long.Times()
		if got := times.CPU - 100*time.Millisecond; got < 100*time.Millisecond || got > 250*time.Millisecond {
			t.Errorf("it got %v of a second", got)
		}
		if total := times.CPU + times.Wait; total != 1100*time.Millisecond {
			t.Errorf("its running and waiting add up to %v", total)
		}
	})
}

func TestGroupsShareByWeight(t *testing.T) {
	simulate(t, 2, func(t *testing.T, n *node) {
		// Neither having more queries nor having been there alone changes a group's share.
		light, heavy := weighing(100), weighing(300)
		crowd := []*Pool{n.endless(light, 2), n.endless(light, 2), n.endless(light, 2)}
		time.Sleep(time.Second)
		one := n.endless(heavy, 2)
		time.Sleep(200 * time.Millisecond)
		sample := func() (ofLight, ofHeavy time.Duration) {
			for _, pool := range crowd {
				ofLight += pool.Times().CPU
			}
			return ofLight, one.Times().CPU
		}
		lightBefore, heavyBefore := sample()
		time.Sleep(500 * time.Millisecond)
		lightAfter, heavyAfter := sample()
		if ratio := float64(heavyAfter-heavyBefore) / float64(lightAfter-lightBefore); ratio < 2.85 || ratio > 3.15 {
			t.Errorf("weights of 300 and 100 gave %.2f to 1", ratio)
		}
	})
}

// stick holds every slot without ever yielding.
func (n *node) stick(group *Group) {
	pool := n.ForQuery(group)
	for range n.Size() {
		n.running.Go(func() { _ = pool.Do(func() error { <-n.ctx.Done(); return nil }) })
	}
	synctest.Wait()
}

func TestWorkersThatNeverYieldStarveNobody(t *testing.T) {
	simulate(t, 2, func(t *testing.T, n *node) {
		group := NewGroup()
		n.stick(group)
		time.Sleep(time.Second)
		if took := n.elapsed(group, 10*time.Millisecond); took > 10*time.Millisecond+2*quantum {
			t.Errorf("10 ms of work took %v", took)
		}
	})
}

func TestATinyQueryWaitsForNobodyToYield(t *testing.T) {
	simulate(t, 2, func(t *testing.T, n *node) {
		group := NewGroup()
		n.endless(group, 2)
		n.endless(group, 2)
		for range 200 {
			time.Sleep(quantum + batchTime/3)
			start := time.Now()
			if err := n.ForQuery(group).Do(func() error { return nil }); err != nil || time.Since(start) > 0 {
				t.Fatalf("it waited %v: %v", time.Since(start), err)
			}
		}
	})
}

func TestStoppingEndsTheWaitForASlot(t *testing.T) {
	simulate(t, 1, func(t *testing.T, n *node) {
		ctx, cancel := context.WithTimeout(n.ctx, time.Second)
		defer cancel()
		pool := n.Until(ctx.Done())
		// A query's own workers never pass each other.
		err := pool.Do(func() error { return pool.Do(ctx.Err) })
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
