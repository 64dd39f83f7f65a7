package pipeline

import "time"

// Pool is one query's way to a node's slots, which bound how many goroutines compute at once. See scheduler for who gets one.
type Pool struct {
	*query
	// stopped, once closed, ends every wait for a slot: the worker has only to unwind, and does so in one beyond the pool's size.
	stopped <-chan struct{}
}

// Times is what a query has had of one node's slots.
type Times struct {
	// CPU adds up how long each slot was held. Wait is how long the query wanted a slot and held none.
	CPU, Wait time.Duration
	// Queued counts its workers that want a slot now.
	Queued int
}

// NewPool returns size slots, for a query in a group of its own.
func NewPool(size int) *Pool { return (&scheduler{size: size}).newPool(NewGroup()) }

// ForQuery returns the same slots, for a new query of a group.
func (p *Pool) ForQuery(group *Group) *Pool { return p.newPool(group) }

// Until returns the same query's pool, for work that ends when stopped is closed.
func (p *Pool) Until(stopped <-chan struct{}) *Pool { return &Pool{p.query, stopped} }

// Size returns the number of slots.
func (p *Pool) Size() int { return p.size }

// Busy returns the number of slots in use, by any query.
func (p *Pool) Busy() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used
}

// Times returns the query's so far.
func (p *Pool) Times() Times {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.isActive() {
		p.settle()
	}
	return Times{p.cpu, p.waited, len(p.waiting)}
}

// IdleSince returns when the query last held a slot or wanted one. It reports false if it still does.
func (p *Pool) IdleSince() (since time.Time, idle bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.changed, !p.isActive()
}

// Do runs work in a slot.
func (p *Pool) Do(work func() error) error {
	p.acquire()
	defer p.release()
	return work()
}

// Block gives up the caller's slot while it runs wait.
func (p *Pool) Block(wait func() error) error {
	p.release()
	defer p.acquire()
	return wait()
}

// Yield lets the query's other workers, and any query that is owed more, have the caller's slot first.
func (p *Pool) Yield() {
	if p.waiters.Load() > 0 || p.preempted.Load() {
		p.await(p.request(1))
	}
}

// YieldIfPreempted is Yield only if another query is owed the slot. It is cheap enough for every row.
func (p *Pool) YieldIfPreempted() {
	if p.preempted.Load() {
		p.Yield()
	}
}

func (p *Pool) acquire() { p.await(p.request(0)) }

func (p *Pool) await(granted chan struct{}) {
	if granted == nil {
		return
	}
	select {
	case <-granted:
	case <-p.stopped:
		p.withdraw(granted, 1)
	}
}

// acquireUnless waits for a slot, unless it turns out not to be needed.
func (p *Pool) acquireUnless(unneeded <-chan struct{}) bool {
	granted := p.request(0)
	if granted == nil {
		return true
	}
	select {
	case <-granted:
		return true
	case <-unneeded:
		return !p.withdraw(granted, 0)
	}
}
