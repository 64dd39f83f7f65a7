package pipeline

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// quantum is how often queries that compete are ranked again, and how long a preempted one has to yield.
	quantum = 2 * time.Millisecond
	// One part in agingShare of a group's time goes to whichever of its queries has waited longest.
	agingShare = 8
	// mostOwed bounds the CPU time that a group can save up by not using its share.
	mostOwed = 100 * time.Millisecond
)

// scheduler deals a node's slots: weighted fair queueing between groups, and least attained service, with aging, within each.
//
// A query that holds a slot which another should have is preempted: a flag is set, which its workers test between batches.
// If they do not, because they are inside a long function or a system call, their slots stop counting against those who rank higher.
type scheduler struct {
	size    int
	waiters atomic.Int32

	mu   sync.Mutex
	used int
	// active has the queries that hold a slot or want one. They have been charged up to now.
	active []*query
	now    time.Time
	// virtual is the Group.served of the groups whose turn it is. It never falls.
	virtual float64
	ticking bool
}

// Group is queries that share a weight. It belongs to one node's pool.
type Group struct {
	weight atomic.Int64
	// served is its CPU time over its weight, and sinceAging its CPU time since a query was last favored.
	served     float64
	sinceAging time.Duration
}

// NewGroup returns a group of weight 1.
func NewGroup() *Group {
	g := &Group{}
	g.SetWeight(1)
	return g
}

// SetWeight sets the group's share of the slots while others want them too.
func (g *Group) SetWeight(weight int) { g.weight.Store(int64(max(weight, 1))) }

func (g *Group) weighted(cpu time.Duration) float64 { return float64(cpu) / float64(g.weight.Load()) }

// query is guarded by its scheduler's lock, but for preempted.
type query struct {
	*scheduler
	group       *Group
	cpu, waited time.Duration
	held        int
	// waiting has a channel for each worker that wants a slot, in order of arrival. Closing it grants one.
	waiting []chan struct{}
	// changed is when it last took a slot, gave one up, or began to want one.
	changed time.Time
	// Until it has had favoredUntil of CPU time, it ranks for one slot as if it had had none.
	favoredUntil time.Duration

	preempted   atomic.Bool
	preemptedAt time.Time
}

func (s *scheduler) newPool(group *Group) *Pool {
	return &Pool{query: &query{scheduler: s, group: group, changed: time.Now()}}
}

func (q *query) isActive() bool { return q.held > 0 || len(q.waiting) > 0 }

// attained is what the query is ranked by for its nth slot.
func (q *query) attained(nth int) time.Duration {
	if q.cpu < q.favoredUntil && nth == 1 {
		return 0
	}
	return q.cpu
}

// outranks reports whether the query should have one more slot, sooner than another has its nth.
func (q *query) outranks(other *query, nth int) bool {
	if q.group != other.group {
		return q.group.served < other.group.served
	}
	return q.attained(q.held+1) < other.attained(nth)
}

// request gives up some slots and asks for one. It returns nil if that is granted at once.
func (q *query) request(yielded int) (granted chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.settle()
	q.update(-yielded, q.waiting)
	if q.used < q.size && q.waiters.Load() == 0 {
		q.update(1, nil)
		return nil
	}
	granted = make(chan struct{})
	q.update(0, append(q.waiting, granted))
	q.dispatch()
	return granted
}

func (q *query) release() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.settle()
	q.update(-1, q.waiting)
	q.dispatch()
}

// withdraw ends a wait, and takes some slots whether or not they are free. It fails if the wait has been granted meanwhile.
func (q *query) withdraw(granted chan struct{}, taken int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.Index(q.waiting, granted)
	if at < 0 {
		return false
	}
	q.settle()
	q.update(taken, slices.Concat(q.waiting[:at], q.waiting[at+1:]))
	return true
}

// update changes how many slots the query holds, and who waits for one.
func (q *query) update(more int, waiting []chan struct{}) {
	wasActive := q.isActive()
	q.waiters.Add(int32(len(waiting) - len(q.waiting)))
	q.held, q.used, q.waiting = q.held+more, q.used+more, waiting
	if more != 0 || !wasActive {
		q.changed = q.now
	}
	if more < 0 {
		q.preempted.Store(false)
	}
	switch {
	case q.isActive() && !wasActive:
		q.active = append(q.active, q)
		q.limitCredit(q.group)
	case wasActive && !q.isActive():
		q.active = slices.DeleteFunc(q.active, func(other *query) bool { return other == q })
	}
}

// settle charges the active queries for the time since the last call.
func (s *scheduler) settle() {
	now := time.Now()
	elapsed := now.Sub(s.now)
	s.now = now
	for _, q := range s.active {
		if q.held <= 0 {
			q.waited += elapsed
			continue
		}
		cpu := elapsed * time.Duration(q.held)
		if left := q.favoredUntil - q.cpu; left > 0 && cpu > left { // the next favor waits until this one has been earned
			q.group.sinceAging -= (cpu - left) * agingShare
		}
		q.cpu += cpu
		q.group.served += q.group.weighted(cpu)
		q.group.sinceAging += cpu
	}
	leastWaiting, most := math.Inf(1), 0.0
	for _, q := range s.active {
		most = max(most, q.group.served)
		if len(q.waiting) > 0 {
			leastWaiting = min(leastWaiting, q.group.served)
		}
	}
	s.virtual = max(s.virtual, min(leastWaiting, most))
	for _, q := range s.active {
		s.limitCredit(q.group)
	}
}

func (s *scheduler) limitCredit(g *Group) { g.served = max(g.served, s.virtual-g.weighted(mostOwed)) }

// dispatch grants what slots it can, and preempts those who hold the ones that it should.
func (s *scheduler) dispatch() {
	for s.waiters.Load() > 0 {
		next := s.neediest()
		if s.used >= s.size && next.grace() == 0 {
			s.preemptFor(next)
		}
		if s.used-s.overdue(next) >= s.size {
			s.preemptFor(next)
			break
		}
		close(next.waiting[0])
		next.update(1, next.waiting[1:])
	}
	if s.waiters.Load() > 0 && len(s.active) > 1 && !s.ticking {
		s.ticking = true
		time.AfterFunc(quantum, s.tick)
	}
}

func (s *scheduler) neediest() (best *query) {
	for _, q := range s.active {
		if len(q.waiting) > 0 && (best == nil || q.outranks(best, best.held+1)) {
			best = q
		}
	}
	return best
}

// grace is how long the query lets others take to yield. It does not wait for its first slot while it has had less time than that.
func (q *query) grace() time.Duration {
	if q.held == 0 && q.attained(1) < quantum {
		return 0
	}
	return quantum
}

// overdue counts the slots that should have been yielded to a query by now.
func (s *scheduler) overdue(to *query) (slots int) {
	for _, q := range s.active {
		if q.preempted.Load() && s.now.Sub(q.preemptedAt) >= to.grace() && to.outranks(q, q.held) {
			slots += q.held
		}
	}
	return slots
}

func (s *scheduler) preemptFor(next *query) {
	for _, q := range s.active {
		if q.held > 0 && next.outranks(q, q.held) && !q.preempted.Load() {
			q.preemptedAt = s.now
			q.preempted.Store(true)
		}
	}
}

func (s *scheduler) tick() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ticking = false
	s.settle()
	s.age()
	s.dispatch()
}

// age favors the query that has waited longest, or a stream of short ones would starve it.
func (s *scheduler) age() {
	const period = agingShare * quantum
	var oldest *query
	for _, q := range s.active {
		if q.held == 0 && q.group.sinceAging >= period && (oldest == nil || q.changed.Before(oldest.changed)) {
			oldest = q
		}
	}
	if oldest != nil {
		earned := min(oldest.group.sinceAging, period*time.Duration(s.size))
		oldest.favoredUntil, oldest.group.sinceAging = oldest.cpu+earned/agingShare, 0
	}
}
