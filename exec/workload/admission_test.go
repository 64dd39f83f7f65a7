package workload

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

const (
	mb       = 1 << 20
	ann, bob = 1, 2
)

// node has 128 MB, and a simulated clock.
type node struct {
	*Manager
	t     *testing.T
	group settings.WorkloadGroup
}

func simulate(t *testing.T, test func(n *node)) {
	synctest.Test(t, func(t *testing.T) {
		test(&node{t: t, group: settings.NewWorkloadGroup("g"), Manager: New(Resources{
			Pool: pipeline.NewPool(1000), Budget: memory.NewBudget(128 * mb), Disk: temp.NewDisk(t.TempDir(), 4000),
			Cached: func() (idle, pinned int64) { return 0, 0 },
		})})
	})
}

func (n *node) facts(user userID) *function.Facts {
	return &function.Facts{Group: n.group, Settings: settings.Values{Identity: settings.Identity{SessionUser: user}}}
}

// request is a query that has been sent.
type request struct {
	*Query
	err    error
	cancel context.CancelFunc
}

// send has a query that is admitted take some memory, and then do something until the test ends.
func (n *node) send(user userID, demand Demand, takes int64, does func(q *Query, wait func() error) error) *request {
	ctx, cancel := context.WithCancel(n.t.Context())
	r, facts := &request{cancel: cancel}, n.facts(user)
	go func() {
		r.Query, r.err = n.Admit(ctx, facts, demand, func() {})
		if r.err == nil {
			defer r.Close()
			r.Memory.Charge(takes)
			_ = does(r.Query, func() error { <-ctx.Done(); return nil })
		}
	}()
	synctest.Wait()
	return r
}

func computes(q *Query, wait func() error) error { return q.Pool.Do(wait) }
func pauses(q *Query, wait func() error) error   { return q.Pause(wait) }

// want checks what has become of some requests: + for admitted, ? for queued and ! for refused.
func (n *node) want(states string, requests ...*request) {
	n.t.Helper()
	synctest.Wait()
	got := ""
	for _, r := range requests {
		switch {
		case r.Query != nil:
			got += "+"
		case r.err == nil:
			got += "?"
		case sqlerr.Is(r.err, sqlerr.OutOfMemory):
			got += "!"
		default:
			got += r.err.Error()
		}
	}
	if got != states {
		n.t.Errorf("got %s, want %s", got, states)
	}
}

func TestManySmallQueriesRunAtOnce(t *testing.T) {
	simulate(t, func(n *node) {
		for range 400 {
			n.want("+", n.send(ann, Demand{Memory: perQuery}, perQuery, computes))
		}
	})
}

func TestLargeQueriesQueueAndOthersPass(t *testing.T) {
	simulate(t, func(n *node) {
		large := func(user userID) *request { return n.send(user, Demand{Memory: 30 * mb}, 30*mb, computes) }
		a, b, c, d, e, f := large(ann), large(ann), large(ann), large(ann), large(ann), large(ann)
		time.Sleep(time.Minute)
		n.want("+++???", a, b, c, d, e, f)
		small, nested := n.send(ann, Demand{Memory: mb}, 0, computes), n.send(ann, Demand{Memory: 30 * mb, Nested: true}, 0, pauses)
		others := large(bob)
		n.want("+++", small, nested, others)

		d.cancel()
		synctest.Wait()
		if !errors.Is(d.err, context.Canceled) || n.Usage()["g"].Queued != 2 {
			t.Errorf("canceling gave %v and left %v", d.err, n.Usage())
		}
		others.cancel()
		a.cancel()
		n.want("+?", e, f)
	})
}

func TestAnEstimateLapses(t *testing.T) {
	simulate(t, func(n *node) {
		modest := func(does func(*Query, func() error) error) *request {
			return n.send(ann, Demand{Memory: 30 * mb}, mb, does)
		}
		for range 20 {
			n.want("+", modest(pauses))
		}
		a, b, c := modest(computes), modest(computes), modest(computes)
		n.want("++?", a, b, c)
		time.Sleep(measuredAfter + pollInterval)
		n.want("+", c)
	})
}

func TestAUsersPausedQueriesAreBounded(t *testing.T) {
	simulate(t, func(n *node) {
		cursor := func(user userID) *request {
			return n.send(user, Demand{Memory: 10 * mb, Buffers: 2 * mb}, 8*mb, pauses)
		}
		var open []*request
		for range 8 {
			open = append(open, cursor(ann))
		}
		n.want("+++++++?", open...)
		time.Sleep(stalledAfter + pollInterval)
		n.want("!!+", open[7], cursor(ann), cursor(bob))
		open[0].cancel()
		open[1].cancel()
		synctest.Wait()
		n.want("+", cursor(ann))
	})
}

func TestQueriesThatAreLikelyToPauseLeaveHalfFree(t *testing.T) {
	simulate(t, func(n *node) {
		var sent []*request
		for range 9 {
			sent = append(sent, n.send(ann, Demand{Memory: 6 * mb, Buffers: 4 * mb, LargeResult: true}, 6*mb, computes))
		}
		n.want("+++++++??", sent...)
		n.want("+", n.send(ann, Demand{Memory: 6 * mb}, 0, computes))
	})
}

func TestOneLargePausedQueryStopsNothing(t *testing.T) {
	simulate(t, func(n *node) {
		n.send(ann, Demand{Memory: 30 * mb}, 100*mb, pauses)
		time.Sleep(time.Hour)
		n.want("+", n.send(ann, Demand{Memory: 30 * mb}, mb, computes))
	})
}

func TestLaterStreamsAreNarrow(t *testing.T) {
	simulate(t, func(n *node) {
		for i, user := range []userID{ann, ann, ann, ann, bob} {
			if got := n.send(user, Demand{Memory: 10 * mb, Streams: true}, 0, pauses).Narrow; got != (i == 2 || i == 3) {
				t.Errorf("stream %d: narrow is %v", i, got)
			}
		}
	})
}

func TestAGroupsMemoryHoldsAllItsUsers(t *testing.T) {
	simulate(t, func(n *node) {
		n.group.MaxMemory = 16 * mb
		a, b := n.send(ann, Demand{Memory: 30 * mb}, 10*mb, computes), n.send(bob, Demand{Memory: 30 * mb}, 10*mb, computes)
		n.want("+?", a, b)
		if !a.Memory.Fits(6*mb) || a.Memory.Fits(7*mb) {
			t.Errorf("there is room for %d bytes", a.Memory.Room())
		}
		a.cancel()
		n.want("+", b)
	})
}

func TestNoUserOrGroupFillsTheDisk(t *testing.T) {
	simulate(t, func(n *node) {
		spill := func(user userID, bytes int, fits bool) *temp.File {
			t.Helper()
			file := n.Hold(n.group, &n.facts(user).Settings).Disk.NewFile()
			n.t.Cleanup(file.Close)
			if _, err := file.Append(make([]byte, bytes)); (err == nil) != fits || err != nil && !sqlerr.Is(err, sqlerr.DiskFull) {
				t.Errorf("user %d spilling %d bytes got %v", user, bytes, err)
			}
			return file
		}
		first := spill(ann, 3000, true)
		spill(ann, 1, false)
		spill(bob, 1000, true)
		first.Close()
		n.group.MaxTemp = 1500
		spill(ann, 500, true)
		spill(ann, 1, false)
	})
}
