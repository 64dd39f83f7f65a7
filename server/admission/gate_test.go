package admission

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func limits(running, queued int) func() settings.WorkloadGroup {
	return func() settings.WorkloadGroup {
		return settings.WorkloadGroup{Name: "g", MaxRunning: running, MaxQueued: queued}
	}
}

// newGates returns those of a cluster in which a call takes a millisecond.
func newGates(nodes int) []*Gate {
	gates := make([]*Gate, nodes)
	for i := range gates {
		gates[i] = NewGate(func(_ context.Context, group string) (total Counts) {
			time.Sleep(time.Millisecond)
			for _, other := range slices.Concat(gates[:i], gates[i+1:]) {
				counts := other.Counts()[group]
				total = Counts{total.Running + counts.Running, total.Queued + counts.Queued}
			}
			return total
		})
	}
	return gates
}

func TestGateKeepsOrderSkipsTheCanceledAndBoundsItsQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates, group := newGates(2), limits(1, 4)
		leave, err := gates[0].Enter(t.Context(), group, func() { t.Error("the first had to wait") })
		if err != nil {
			t.Fatal(err)
		}
		impatient, giveUp := context.WithCancel(t.Context())
		gaveUp := make(chan error)
		var order []int
		var waiters sync.WaitGroup
		for i, ctx := range []context.Context{t.Context(), impatient, t.Context(), t.Context()} {
			queued := make(chan struct{})
			waiters.Go(func() {
				leave, err := gates[0].Enter(ctx, group, func() { close(queued) })
				if err != nil {
					gaveUp <- err
					return
				}
				order = append(order, i)
				leave()
			})
			<-queued
		}
		for _, gate := range gates {
			if _, err := gate.Enter(t.Context(), group, nil); !sqlerr.Is(err, sqlerr.ConfigurationLimitExceeded) {
				t.Errorf("a fifth in the queue got %v", err)
			}
		}
		giveUp()
		if err := <-gaveUp; !errors.Is(err, context.Canceled) || gates[0].Counts()["g"] != (Counts{1, 3}) {
			t.Errorf("canceling gave %v and left %v", err, gates[0].Counts())
		}
		leave()
		waiters.Wait()
		if want := []int{0, 2, 3}; !slices.Equal(order, want) || gates[0].Counts()["g"] != (Counts{}) {
			t.Errorf("admitted %v, want %v; %v are left", order, want, gates[0].Counts())
		}
	})
}

func TestTheLimitHoldsOverAllNodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gates := newGates(3)
		var inside atomic.Int32
		var filled atomic.Bool
		var clients sync.WaitGroup
		for i := range 30 {
			clients.Go(func() {
				leave, err := gates[i%len(gates)].Enter(t.Context(), limits(2, -1), func() {})
				if err != nil {
					t.Error(err)
					return
				}
				defer leave()
				defer inside.Add(-1)
				now := inside.Add(1)
				if now > 2 {
					t.Errorf("%d run at once", now)
				}
				filled.CompareAndSwap(false, now == 2)
				time.Sleep(time.Second)
			})
		}
		clients.Wait()
		if !filled.Load() {
			t.Error("two never ran at once")
		}
	})
}
