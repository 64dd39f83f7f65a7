package memory

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

const (
	// largeRequest divides requests in two. The large are refused sooner, so that they cannot crowd out the small.
	largeRequest = 16 << 20
	tick         = 50 * time.Millisecond
	// leastLoanTime is how long a loan stands before the heap is collected to see whether it is still needed.
	leastLoanTime = 5 * tick
)

// governor keeps Go's heap and the budget together within the process's limit.
//
// Nobody says when memory of the heap is let go, so the heap is measured and not counted. Beyond its
// share it borrows from the budget, which shrinks the cache and makes operators spill.
type governor struct {
	budget *Budget
	share  int64
	loan   *Account
	// held is the sum of all Holdings.
	held atomic.Int64
	// unchecked adds up the claims that were too small to be checked one by one.
	unchecked atomic.Int64

	mu      sync.Mutex
	gauge   gauge
	goLimit int64
	// review is when to see next whether the loan can be repaid.
	review time.Time
	// claims were granted in the last tick and in this one, and have not been allocated yet.
	claims [2]int64
	// reserved is the sum of the reservations, and expected the size of the heap once all are used.
	reserved, expected int64
	// released is closed, and replaced, when a reservation ends.
	released chan struct{}
}

// governing is nil in a process that has no limit, where every request is granted.
var governing atomic.Pointer[governor]

// GovernHeap holds the process's heap to its share, and to what it can borrow from a budget, until stop is called.
func GovernHeap(budget *Budget, share int64) (stop func()) {
	g := &governor{budget: budget, share: share, loan: budget.Child("the heap", 0), released: make(chan struct{})}
	before := debug.SetMemoryLimit(share)
	governing.Store(g)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for ticks := time.Tick(tick); ; {
			select {
			case <-stopping:
				return
			case <-ticks:
				g.follow()
			}
		}
	}()
	return func() {
		governing.Store(nil)
		close(stopping)
		<-stopped
		g.loan.Close()
		debug.SetMemoryLimit(before)
	}
}

// HeapUse returns what the heap has borrowed from the budget, and what running calls have reserved of the heap.
func HeapUse() (borrowed, reserved int64) {
	g := governing.Load()
	if g == nil {
		return 0, 0
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.loan.Used(), g.reserved
}

// gauge reads the runtime's figures, which takes about a microsecond.
type gauge struct {
	samples []metrics.Sample
	// used includes garbage. live leaves out that, and whatever is newer than the last collection.
	used, live int64
	// free is not used, but is still resident.
	free int64
	// allocated only grows.
	allocated int64
}

func (g *gauge) read() {
	if g.samples == nil {
		g.samples = []metrics.Sample{
			{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}, {Name: "/memory/classes/heap/free:bytes"},
			{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"},
		}
	}
	metrics.Read(g.samples)
	value := func(i int) int64 { return int64(g.samples[i].Value.Uint64()) }
	total, released, free, objects, marked := value(0), value(1), value(2), value(3), value(4)
	g.used, g.free = total-released-free, free
	g.live, g.allocated = g.used-objects+min(marked, objects), value(5)
}

// projected returns the size that the heap will have once all that was granted has been allocated.
func (g *governor) projected() int64 {
	before := g.gauge.allocated
	g.gauge.read()
	since := g.gauge.allocated - before
	for i, claimed := range g.claims {
		g.claims[i], since = max(claimed-since, 0), max(since-claimed, 0)
	}
	return max(g.gauge.used, g.expected) + g.claims[0] + g.claims[1]
}

// allowance is the heap's share, the small buffers that the budget keeps there, and the loan.
func (g *governor) allowance() int64 { return g.share + g.budget.YieldToHeap() }

// mostLent is the largest loan that a request of some size may lead to.
func (g *governor) mostLent(request int64) int64 {
	if request > largeRequest {
		return g.budget.Limit() / 8 * 5
	}
	return g.budget.Limit() / 4 * 3
}

// loanFor returns the loan under which a heap of some size leaves the collector room to work.
func (g *governor) loanFor(size int64) int64 {
	return min(max(g.loan.Used()+size+size/8-g.allowance(), 0), g.mostLent(0))
}

func (g *governor) lend(loan int64) {
	if more := loan - g.loan.Used(); more > 0 {
		g.budget.Fits(more) // for the cache to shrink
		g.review = time.Now().Add(leastLoanTime)
	}
	g.loan.Charge(loan - g.loan.Used())
	// Setting the limit stops the world, so it moves in steps.
	step := g.share / 8
	if limit := (g.allowance() + step/2) / step * step; limit != g.goLimit {
		g.goLimit = limit
		debug.SetMemoryLimit(limit)
	}
}

// follow borrows for a heap that has grown without asking, and repays what is no longer needed.
func (g *governor) follow() {
	g.mu.Lock()
	g.projected()
	g.claims = [2]int64{g.claims[1]}
	g.lend(max(g.loan.Used(), g.loanFor(g.gauge.live)))
	due := g.loan.Used() > 0 && time.Now().After(g.review)
	g.mu.Unlock()
	if due {
		g.repay()
	}
}

// recallLoan comes before a refusal, since a loan may stand for nothing but garbage.
func (b *Budget) recallLoan() {
	if g := governing.Load(); g != nil && g.budget == b && g.loan.Used() > 0 {
		g.repay()
	}
}

// repay collects the heap, and gives back what of the loan is then not needed.
func (g *governor) repay() {
	g.mu.Lock()
	began, review := time.Now(), g.review
	g.mu.Unlock()
	debug.FreeOSMemory() // before the cache may take its place
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.review.Equal(review) { // or the loan has grown meanwhile
		const restsPerCollection = 20
		g.lend(min(g.loan.Used(), g.loanFor(g.projected())))
		g.review = time.Now().Add(max(leastLoanTime, restsPerCollection*time.Since(began)))
	}
}

// purpose is what a request leaves behind if it is granted.
type purpose uint8

const (
	probing purpose = iota
	claiming
	reserving
)

// admit finds room for a request: as the heap is, or without its garbage and by borrowing, or else a moment later.
func (g *governor) admit(bytes int64, p purpose) error {
	const attempts = 3
	for attempt := range attempts {
		granted, hopeless := g.grant(bytes, p, attempt > 0)
		if granted {
			return nil
		} else if hopeless || attempt == attempts-1 {
			break
		}
		if attempt > 0 { // whoever has filled the heap may have been refused, and be letting go
			time.Sleep(2 * tick)
		}
		debug.FreeOSMemory()
	}
	return errNoHeap(bytes)
}

// grant also reports whether no collection could make room.
func (g *governor) grant(bytes int64, p purpose, mayBorrow bool) (granted, hopeless bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	size, allowed := g.projected()+bytes, g.allowance()
	if bytes > largeRequest && !mayBorrow { // it may fit in none of the gaps
		size += g.gauge.free
	}
	most := allowed - g.loan.Used() + g.mostLent(bytes)
	short := size - allowed
	// A small request may overdraw the budget, as an operator's last batch may.
	if size > most || short > 0 && (!mayBorrow || bytes > largeRequest && !g.budget.Fits(short)) {
		return false, g.expected+bytes > most
	}
	if short > 0 {
		g.lend(g.loanFor(size))
	}
	// A large value may be copied once or twice without asking, and the cache and idle slabs should not be in the way then.
	spare := min(3*bytes, g.budget.Limit()/4)
	g.budget.Fits(spare)
	g.budget.pool.trim(g.budget.Limit() - g.budget.Used() - spare)
	switch p {
	case claiming:
		g.claims[1] += bytes
	case reserving:
		g.reserved, g.expected = g.reserved+bytes, max(g.expected, g.gauge.live)+bytes
	case probing:
	}
	return true, false
}

func (g *governor) release(bytes int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.reserved, g.expected = g.reserved-bytes, g.expected-bytes
	if g.reserved == 0 {
		g.expected = 0
	}
	close(g.released)
	g.released = make(chan struct{})
}

// nextRelease returns nil if there are no reservations.
func (g *governor) nextRelease() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.reserved == 0 {
		return nil
	}
	return g.released
}

func errNoHeap(bytes int64) error {
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
		WithDetail("%d bytes are needed at once, which is more than this node has left.", bytes).
		WithHint("Work on smaller values, or raise --memory-limit.")
}
