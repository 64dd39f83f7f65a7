// Package memory is one node's budget, and the slabs that are charged to it.
//
// Accounts form a tree: the node, its queries and caches, their operators.
// Allocating never fails; it charges the account. Holders ask Fits before a large
// allocation and between batches, and answer a no by spilling or failing. That
// keeps error paths out of kernels, and bounds the overshoot by one batch. Only a
// slice that would take the process past its limit is refused, by a panic with the error 53200.
//
// Go's heap is measured instead, and borrows from the budget: see GovernHeap. Whoever may take much of it asks
// first, by RequireHeap, ClaimHeap, a Meter or Reserve. What a session keeps there is in its Holding.
//
// Large slices live outside the Go heap, where the collector neither scans them
// nor doubles them. They must hold no pointers, and must not be touched once they
// are freed or their account is closed. Everything is safe for concurrent use.
package memory

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/shoaldb/shoal/sql/invariants"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Budget is the root account of a node.
type Budget struct {
	Account
	pool    pool
	cache   atomic.Pointer[Account]
	reclaim atomic.Pointer[func(bytes int64) (freed int64)]
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget {
	b := &Budget{}
	b.budget, b.name = b, "the node"
	b.SetLimit(limit)
	return b
}

// OnPressure registers the cache and its account. It is asked to free bytes before any query is refused them.
func (b *Budget) OnPressure(cache *Account, reclaim func(bytes int64) (freed int64)) {
	b.cache.Store(cache)
	b.reclaim.Store(&reclaim)
}

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit.Load() }

// Trim returns idle slabs to the operating system.
func (b *Budget) Trim() { b.pool.trim(0) }

// YieldToHeap returns how much of the budget is in the Go heap, as small slices are, and
// unmaps the idle slabs that those have displaced.
func (b *Budget) YieldToHeap() int64 {
	b.pool.trim(b.limit.Load() - b.Used())
	if slabsAreOnHeap {
		return b.limit.Load()
	}
	return max(0, b.Used()-b.pool.lentBytes.Load())
}

// Account is the memory held by one consumer and those beneath it. A nil
// Account allocates from the Go heap and counts nothing.
type Account struct {
	budget *Budget
	parent *Account
	name   string
	limit  atomic.Int64 // 0 leaves it to the parent
	used   atomic.Int64
	peak   atomic.Int64

	mu       sync.Mutex
	slabs    map[unsafe.Pointer][]byte
	children map[*Account]struct{}
	// small holds the other slices, in an invariants build.
	small map[unsafe.Pointer][]byte
}

// Child opens an account beneath a, with a limit of its own unless that is 0.
func (a *Account) Child(name string, limit int64) *Account {
	if a == nil {
		return nil
	}
	child := &Account{budget: a.budget, parent: a, name: name}
	child.SetLimit(limit)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.children == nil {
		a.children = map[*Account]struct{}{}
	}
	a.children[child] = struct{}{}
	return child
}

// SetLimit changes the limit. What is held beyond it stays held.
func (a *Account) SetLimit(limit int64) { a.limit.Store(limit) }

// Charge counts bytes that are held elsewhere, or with a negative number lets them go.
func (a *Account) Charge(bytes int64) {
	for ; a != nil; a = a.parent {
		used := a.used.Add(bytes)
		for peak := a.peak.Load(); used > peak && !a.peak.CompareAndSwap(peak, used); {
			peak = a.peak.Load()
		}
	}
}

// Used returns the bytes now charged.
func (a *Account) Used() int64 {
	if a == nil {
		return 0
	}
	return a.used.Load()
}

// Peak returns the most that was ever charged.
func (a *Account) Peak() int64 { return a.peak.Load() }

// Room returns how many more bytes would fit if the cache gave up all of its own.
func (a *Account) Room() int64 {
	room := a.budget.limit.Load() - a.budget.Used() + a.budget.cache.Load().Used()
	for ; a.parent != nil; a = a.parent {
		if a.limit.Load() > 0 {
			room = min(room, a.limit.Load()-a.Used())
		}
	}
	return room
}

// Fits reports whether bytes more would stay within every limit, after
// shrinking the cache if that helps.
func (a *Account) Fits(bytes int64) bool { return a.exceeded(bytes) == nil }

// Require is Fits for a holder that cannot spill: it fails with 53200.
func (a *Account) Require(bytes int64) error {
	full := a.exceeded(bytes)
	if full != nil && full.parent == nil {
		a.budget.recallLoan()
		full = a.exceeded(bytes)
	}
	if full == nil {
		return nil
	}
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory").
		WithDetail("%s holds %d bytes and needs %d more; %s is limited to %d.", a.name, a.Used(), bytes, full.name, full.limit.Load())
}

func (a *Account) exceeded(bytes int64) *Account {
	for ; a != nil; a = a.parent {
		// Others may take what the cache gives up, so it is asked until it has nothing left.
		for a.limit.Load() > 0 {
			excess := a.used.Load() + bytes - a.limit.Load()
			if excess <= 0 {
				break
			}
			if reclaim := a.budget.reclaim.Load(); a.parent != nil || reclaim == nil || (*reclaim)(excess) == 0 {
				return a
			}
		}
	}
	return nil
}

// Close frees all that a and its children still hold, so that no error path has
// to. Closing twice is harmless.
func (a *Account) Close() {
	if a == nil {
		return
	}
	a.mu.Lock()
	slabs, children := a.slabs, a.children
	a.slabs, a.children = nil, nil
	a.mu.Unlock()
	for child := range children {
		child.Close()
	}
	if invariants.Enabled {
		a.freeAllSmall()
	}
	a.Charge(-a.used.Load())
	for _, slab := range slabs {
		a.budget.pool.put(slab)
	}
	if a.parent != nil {
		a.parent.mu.Lock()
		delete(a.parent.children, a)
		a.parent.mu.Unlock()
	}
}
