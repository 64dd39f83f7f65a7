package workload

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/shoaldb/shoal/sql/function"
)

// pollInterval is how often the queue is reviewed, since nothing announces that memory has been freed or a query has paused.
const pollInterval = 20 * time.Millisecond

// waiter is a query in the queue.
type waiter struct {
	*Query
	// decided is given nil on admission, or else the refusal.
	decided chan error
}

// Admit returns a query once there is memory for it, calling queued first if that means waiting. It fails with 53200
// if the user's own paused queries are what is in the way. The caller must close the query.
func (m *Manager) Admit(ctx context.Context, facts *function.Facts, demand Demand, queued func()) (*Query, error) {
	w := m.enqueue(facts, demand)
	if len(w.decided) == 0 {
		queued()
	}
	select {
	case err := <-w.decided:
		if err != nil {
			return nil, err
		}
		return w.Query, nil
	case <-ctx.Done():
		m.mu.Lock()
		m.queue = slices.DeleteFunc(m.queue, func(other *waiter) bool { return other == w })
		m.mu.Unlock()
		w.Close() // it may have been admitted meanwhile
		return nil, context.Cause(ctx)
	}
}

func (m *Manager) enqueue(facts *function.Facts, demand Demand) *waiter {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := &waiter{m.newQuery(facts, demand), make(chan error, 1)}
	if demand.Streams && m.streamsTooMany(w.Query) {
		w.Narrow, w.demand = true, Demand{Memory: min(w.demand.Memory, perScanner), Nested: demand.Nested}
	}
	// With half of the memory to spare whatever the others go on to take, no rule could hold it back.
	idle, _ := m.node.Cached()
	committed := m.node.Budget.Used() - idle + m.needed + w.demand.Memory
	if len(m.queue) == 0 && w.group.maxMemory == 0 && committed <= m.node.Budget.Limit()/2 {
		m.start(w.Query)
		w.decided <- nil
		return w
	}
	m.queue = append(m.queue, w)
	m.review()
	return w
}

// streamsTooMany reports whether the user's streaming queries have an eighth of the memory. Clients leave such queries paused, so the rest are kept small.
func (m *Manager) streamsTooMany(q *Query) bool {
	var taken int64
	count := func(other *Query) {
		if other.user == q.user && other.demand.Streams {
			taken += other.demand.Memory + other.demand.Buffers
		}
	}
	for other := range m.queries {
		count(other)
	}
	for _, w := range m.queue {
		count(w.Query)
	}
	return taken > m.limitOf(q.group)/8
}

// review admits or refuses whom it can, in order of arrival.
func (m *Manager) review() {
	if len(m.queue) == 0 {
		return
	}
	c := m.takeCensus()
	m.queue = slices.DeleteFunc(m.queue, func(w *waiter) bool {
		admitted, refusal := c.judge(w.Query)
		if admitted {
			m.start(w.Query)
			c.count(w.Query, working, 0, w.reserved(working, 0))
		} else if refusal == nil {
			return false
		}
		w.decided <- refusal
		return true
	})
	if len(m.queue) > 0 && !m.polling {
		m.polling = true
		time.AfterFunc(pollInterval, m.poll)
	}
}

func (m *Manager) poll() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.polling = false
	m.review()
}

// activity says whether a query can be expected to end and give its memory back.
type activity uint8

const (
	working activity = iota
	paused
	stalled
)

const (
	// A query in Pause is paused at once, and stalled after this long.
	stalledAfter = time.Second
	// Any other that does not compute may be waiting for a peer or the store, and is given longer.
	pausedUnexplainedAfter, stalledUnexplainedAfter = 2 * time.Second, 10 * time.Second
	// After so much CPU time a query has taken the memory that it wants, and its estimate no longer counts.
	measuredAfter = 500 * time.Millisecond
)

func (q *Query) activity() activity {
	since, isIdle := q.Pool.IdleSince()
	switch idle, pausing := time.Since(since), q.pauses.Load() > 0; {
	case !isIdle, !pausing && idle < pausedUnexplainedAfter:
		return working
	case pausing && idle >= stalledAfter, idle >= stalledUnexplainedAfter:
		return stalled
	}
	return paused
}

// reserved returns what the query is taken to need beyond what it uses.
func (q *Query) reserved(state activity, used int64) int64 {
	switch {
	// When it pauses its peers may keep more than this node does, and only this node can hold its user back.
	case q.demand.LargeResult && q.demand.Buffers > 0:
		return max(q.demand.Memory+q.demand.Buffers-used, 0)
	case state == working && q.Pool.Times().CPU < measuredAfter:
		return max(q.demand.Memory-used, 0)
	}
	return 0
}

// census is who has a node's memory at one moment.
type census struct {
	*Manager
	// free is what would be left without the cache's idle entries.
	free    int64
	all     tally
	byUser  map[userID]*tally
	byGroup map[*group]*tally
}

// tally describes some queries.
type tally struct {
	working int
	// reserved is what they are still expected to take.
	reserved int64
	// paused includes the stalled, and pausing adds those with large results that are still at work.
	pausing, paused, stalled pile
	// mostAdmissible is a quarter of the need of one that waits. Only so small a query may overtake it.
	mostAdmissible int64
}

// pile is the memory of some queries.
type pile struct{ total, largest int64 }

func (p *pile) add(bytes int64) { p.total, p.largest = p.total+bytes, max(p.largest, bytes) }

// rest leaves out the largest, so that one large export does not stop its user's other work.
func (p pile) rest() int64 { return p.total - p.largest }

func tallyOf[K comparable](tallies map[K]*tally, key K) *tally {
	if tallies[key] == nil {
		tallies[key] = &tally{mostAdmissible: math.MaxInt64}
	}
	return tallies[key]
}

func (m *Manager) takeCensus() *census {
	idle, pinned := m.node.Cached()
	c := &census{Manager: m, free: m.node.Budget.Limit() - m.node.Budget.Used() + idle, byUser: map[userID]*tally{}, byGroup: map[*group]*tally{}}
	for q := range m.queries {
		state, used := q.activity(), q.Memory.Used()
		// Queries share what they pin, so each is taken to hold an equal part.
		c.count(q, state, perQuery+used+pinned/int64(len(m.queries)), q.reserved(state, used))
	}
	return c
}

func (c *census) count(q *Query, state activity, held, reserved int64) {
	for _, t := range [...]*tally{&c.all, tallyOf(c.byUser, q.user), tallyOf(c.byGroup, q.group)} {
		if state != working || q.demand.LargeResult {
			t.pausing.add(held + reserved)
		}
		t.reserved += reserved
		if state == working {
			t.working++
			continue
		}
		t.paused.add(held + reserved)
		if state == stalled {
			t.stalled.add(held + reserved)
		}
	}
}

// judge holds a query to the node's limit as one of its user's, and to its group's as one of those.
func (c *census) judge(q *Query) (admitted bool, refusal error) {
	admitted, refusal = byRules(q, tallyOf(c.byUser, q.user), c.node.Budget.Limit(), c.free-c.all.reserved, c.all.working == 0)
	if limit := q.group.maxMemory; admitted && limit > 0 {
		own := tallyOf(c.byGroup, q.group)
		return byRules(q, own, limit, limit-q.group.memory.Used()-own.reserved, own.working == 0)
	}
	return admitted, refusal
}

// byRules decides on a query whose like are own, where so much of a limit is free. quiet says that no working query has any of the rest.
func byRules(q *Query, own *tally, limit, free int64, quiet bool) (admitted bool, refusal error) {
	need, allowance := q.demand.Memory, max(free, limit/8)
	switch {
	case own.stalled.rest() > allowance:
		return false, errPaused(own.stalled.total)
	case own.paused.rest() > allowance, q.demand.LargeResult && !q.demand.Nested && own.pausing.rest() > allowance:
		return false, nil
	case q.demand.Nested, own.working == 0 && (free > 0 || quiet):
		return true, nil
	// What is left over is for other users, and for smaller queries.
	case need <= own.mostAdmissible && free-need >= min(4*need, limit/4):
		return true, nil
	}
	own.mostAdmissible = min(own.mostAdmissible, need/4)
	return false, nil
}
