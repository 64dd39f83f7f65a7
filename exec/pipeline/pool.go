package pipeline

import (
	"slices"
	"sync"
	"time"
)

// Pool bounds how many goroutines compute at once on a node. Slots are handed out first come,
// first served. A morsel can be long, though, so a query that has just arrived at a busy
// node may take one slot more than there are: if it is short, it never waits for the others.
type Pool struct {
	*slots
	// arrived is when the query that uses this Pool did, or zero.
	arrived time.Time
}

// newQueryAge is how long a query counts as having just arrived.
const newQueryAge = 20 * time.Millisecond

type slots struct {
	size int

	mu        sync.Mutex
	used      int
	busySince time.Time
	waiting   []*waiter
}

type waiter struct {
	pool    *Pool
	granted chan struct{}
}

// NewPool returns a pool of size slots.
func NewPool(size int) *Pool { return &Pool{slots: &slots{size: size}} }

// ForQuery returns the same slots, for a query that arrives now.
func (p *Pool) ForQuery() *Pool { return &Pool{p.slots, time.Now()} }

// Size returns the number of slots.
func (p *Pool) Size() int { return p.size }

// Busy returns the number of slots in use.
func (p *Pool) Busy() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used
}

// Do runs work in a slot.
func (p *Pool) Do(work func() error) error {
	p.acquire(nil)
	defer p.release()
	return work()
}

// Block gives up the caller's slot while it runs wait.
func (p *Pool) Block(wait func() error) error {
	p.release()
	defer p.acquire(nil)
	return wait()
}

// Yield lets those who are waiting for a slot go first.
func (p *Pool) Yield() {
	p.release()
	p.acquire(nil)
}

// acquire waits for a slot, unless it turns out not to be needed.
func (p *Pool) acquire(unneeded <-chan struct{}) bool {
	p.mu.Lock()
	if p.used < p.size || p.mayOvertake() {
		p.used++
		if p.used == 1 {
			p.busySince = time.Now()
		}
		p.mu.Unlock()
		return true
	}
	w := &waiter{p, make(chan struct{})}
	p.waiting = append(p.waiting, w)
	p.mu.Unlock()
	select {
	case <-w.granted:
		return true
	case <-unneeded:
		return !p.withdraw(w)
	}
}

func (p *Pool) mayOvertake() bool {
	return p.used == p.size && p.busySince.Before(p.arrived) && time.Since(p.arrived) < newQueryAge
}

// withdraw fails if the waiter has been granted a slot meanwhile.
func (s *slots) withdraw(w *waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.Index(s.waiting, w)
	if at >= 0 {
		s.waiting = slices.Delete(s.waiting, at, at+1)
	}
	return at >= 0
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.used--
	if next := slices.IndexFunc(s.waiting, func(w *waiter) bool { return s.used < s.size || w.pool.mayOvertake() }); next >= 0 {
		close(s.waiting[next].granted)
		s.used, s.waiting = s.used+1, slices.Delete(s.waiting, next, next+1)
	}
}
