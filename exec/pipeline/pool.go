package pipeline

import "runtime"

// Pool bounds how many goroutines compute at once on a node. Slots are handed
// out first come, first served, so that a short query is not starved by long ones.
type Pool struct{ slots chan struct{} }

// NewPool returns a pool of size slots.
func NewPool(size int) *Pool { return &Pool{slots: make(chan struct{}, size)} }

// Size returns the number of slots.
func (p *Pool) Size() int { return cap(p.slots) }

// Busy returns how many slots are taken.
func (p *Pool) Busy() int { return len(p.slots) }

// Do runs work in a slot.
func (p *Pool) Do(work func() error) error {
	p.slots <- struct{}{}
	defer p.release()
	return work()
}

// Block gives up the caller's slot while it runs wait.
func (p *Pool) Block(wait func() error) error {
	p.release()
	defer func() { p.slots <- struct{}{} }()
	return wait()
}

// Yield lets those who are waiting for a slot go first, and the goroutines that need
// none: with every core busy, each hop of a request to a peer would wait out a time slice.
func (p *Pool) Yield() {
	p.release()
	runtime.Gosched()
	p.slots <- struct{}{}
}

// acquire waits for a slot, unless it turns out not to be needed.
func (p *Pool) acquire(unneeded <-chan struct{}) bool {
	select {
	case p.slots <- struct{}{}:
		return true
	case <-unneeded:
		return false
	}
}

func (p *Pool) release() { <-p.slots }
