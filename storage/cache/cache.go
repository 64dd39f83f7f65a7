// Package cache keeps what a node has read and decoded, in the memory that its
// queries are not using: a cache of pinned entries, with one load for concurrent misses.
//
// What is cached never changes, so there is no invalidation. An entry is pinned
// while it is in use. The others are evicted, in an order after LIRS (Jiang and Zhang, 2002), when
// the cache needs room or the budget asks for it. Everything is safe for concurrent use.
package cache

import (
	"context"
	"hash/maphash"
	"sync"

	"github.com/shoaldb/shoal/sql/value/memory"
)

const (
	// entryBytes is about what an entry's bookkeeping takes.
	entryBytes = 640
	// headroom is the fraction of the budget that the cache leaves free, so that
	// queries need not evict for each batch.
	headroom = 8
)

// Cache is one node's cache. Its entries are reached through Maps.
type Cache struct {
	budget  *memory.Budget
	account *memory.Account

	mu           sync.Mutex
	idle         *order
	hits, misses int64
}

type entry struct {
	cache   *Cache
	account *memory.Account
	pins    int
	standing
	// forget takes the entry out of its Map. It is nil if the entry is in none.
	forget func()
}

// New returns an empty cache that shrinks when the budget is short.
func New(budget *memory.Budget) *Cache {
	c := &Cache{budget: budget, account: budget.Child("the block cache", 0), idle: newOrder(budget.Limit())}
	budget.OnPressure(c.account, c.evict)
	return c
}

// Limit returns the most bytes that the cache could hold.
func (c *Cache) Limit() int64 { return c.budget.Limit() }

// Stats is what a cache holds and has done.
type Stats struct{ Bytes, Hits, Misses int64 }

// Stats returns the figures so far.
func (c *Cache) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return Stats{c.account.Used(), c.hits, c.misses}
}

// Held returns the bytes of the entries that could be evicted, and of those that are pinned.
func (c *Cache) Held() (idle, pinned int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.idle.bytes(), c.account.Used() - c.idle.bytes()
}

// Close frees every entry. None may be pinned.
func (c *Cache) Close() { c.evict(c.account.Used()) }

func (c *Cache) evict(bytes int64) (freed int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for victim := c.idle.victim(); freed < bytes && victim != nil; victim = c.idle.victim() {
		freed += victim.account.Used()
		c.idle.remember(victim)
		victim.evict()
	}
	return freed
}

// makeRoom reports whether the cache was full.
func (c *Cache) makeRoom() bool {
	limit := c.budget.Limit()
	excess := c.budget.Used() - (limit - limit/headroom)
	if excess > 0 {
		c.evict(excess)
	}
	return excess > 0
}

func (c *Cache) newEntry() *entry {
	e := &entry{cache: c, account: c.account.Child("a cached block", 0), pins: 1}
	e.account.Charge(entryBytes)
	return e
}

// evict frees an entry that is idle.
func (e *entry) evict() {
	e.cache.idle.remove(e)
	e.forget()
	e.account.Close()
}

// Pin keeps an entry's memory from being freed. The zero Pin holds nothing.
type Pin struct{ entry *entry }

// Release unpins the entry. Releasing the same Pin again does nothing.
func (p *Pin) Release() {
	e := p.entry
	if e == nil {
		return
	}
	p.entry = nil
	c := e.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	e.pins--
	switch {
	case e.pins > 0:
	case e.forget == nil:
		e.account.Close()
	default:
		c.idle.add(e, e.account.Used())
	}
}

// Loader makes a value. It takes the value's memory from account, which is closed on eviction.
type Loader[V any] func(account *memory.Account) (V, error)

// Map is the entries of one kind.
type Map[K comparable, V any] struct {
	cache *Cache
	slots map[K]*slot[V]
	seed  maphash.Seed
}

type slot[V any] struct {
	*entry
	value V
	// loading is closed, and set to nil, when the load has ended.
	loading chan struct{}
}

// NewMap returns an empty map whose entries compete with the others of c.
func NewMap[K comparable, V any](c *Cache) *Map[K, V] {
	return &Map[K, V]{cache: c, slots: map[K]*slot[V]{}, seed: maphash.MakeSeed()}
}

// Has reports whether key has a value, or is being given one.
func (m *Map[K, V]) Has(key K) bool {
	m.cache.mu.Lock()
	defer m.cache.mu.Unlock()
	return m.slots[key] != nil
}

// Forget evicts the value of key, unless it is in use.
func (m *Map[K, V]) Forget(key K) {
	m.cache.mu.Lock()
	defer m.cache.mu.Unlock()
	if s := m.slots[key]; s != nil && s.pins == 0 {
		s.evict()
	}
}

// Get returns the value of key, pinned. Of the callers that miss together, one loads
// and the others wait. A failure is not shared: it may be that caller's cancellation.
func (m *Map[K, V]) Get(ctx context.Context, key K, load Loader[V]) (V, Pin, error) {
	c := m.cache
	for {
		c.mu.Lock()
		s := m.slots[key]
		if s == nil {
			s = &slot[V]{entry: c.newEntry(), loading: make(chan struct{})}
			m.slots[key] = s
			c.idle.recall(s.entry, maphash.Comparable(m.seed, key))
			c.misses++
			c.mu.Unlock()
			return m.fill(key, s, load)
		}
		loading := s.loading
		if loading == nil {
			s.pins++
			if s.pins == 1 {
				c.idle.remove(s.entry)
			}
			c.hits++
			c.mu.Unlock()
			return s.value, Pin{s.entry}, nil
		}
		c.mu.Unlock()
		select {
		case <-loading:
		case <-ctx.Done():
			var none V
			return none, Pin{}, context.Cause(ctx)
		}
	}
}

func (m *Map[K, V]) fill(key K, s *slot[V], load Loader[V]) (value V, pin Pin, err error) {
	// This is deferred so that a loader's panic does not strand those who wait.
	defer func() {
		m.cache.mu.Lock()
		defer m.cache.mu.Unlock()
		if pin.entry == nil {
			delete(m.slots, key)
		} else {
			s.value, s.forget = value, func() { delete(m.slots, key) }
		}
		close(s.loading)
		s.loading = nil
	}()
	return run(s.entry, load)
}

// Bypass loads a value that is shared with nobody, and freed when it is released.
func Bypass[V any](c *Cache, load Loader[V]) (V, Pin, error) { return run(c.newEntry(), load) }

func run[V any](e *entry, load Loader[V]) (value V, pin Pin, err error) {
	defer func() {
		if pin.entry == nil {
			e.account.Close()
		}
	}()
	if value, err = load(e.account); err != nil {
		return value, Pin{}, err
	}
	e.crowded = e.cache.makeRoom()
	return value, Pin{e}, nil
}
