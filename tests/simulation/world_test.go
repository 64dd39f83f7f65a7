// Package simulation_test runs many transaction managers in one process, over a store and a network in memory,
// under the simulated clock of testing/synctest. A seed chooses the faults; Go's scheduler still varies the rest.
package simulation_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	. "github.com/shoaldb/shoal/storage/txn/txntest"
)

var errLost = errors.New("the connection was lost")

// weather is how a world's store and network behave, apart from the faults that strike one node.
type weather struct {
	// trip is the time that the store takes to answer. Each half of it varies by up to jitter.
	trip, jitter time.Duration
	// mishaps is the share of requests and calls that fail, lose their reply, or take seconds.
	mishaps float64
	// silent is the percentage of lost calls of which the caller hears nothing at all.
	silent int
}

// world is a store, and the nodes on it.
type world struct {
	weather
	store objecttest.Memory
	// stragglers are requests that nobody waits for any more, and killed nodes that have yet to close.
	stragglers sync.WaitGroup

	mu   sync.Mutex
	luck *rand.Rand
	// nodes has the current run of each, and runs has every run there has been, by name.
	nodes []*node
	runs  map[string]*node
	// Nodes can call each other if their bits in sides are equal.
	sides uint64
	calm  bool
}

// node is one run of a process.
type node struct {
	*txn.Manager
	world *world
	place int
	name  string

	// The world's lock guards these.
	killed                  bool
	frozenUntil, storeUntil time.Time
	lease                   string
	// doubtful is set once it has had cause for a 08007: the store has been away from it, or its lease has expired.
	doubtful, expired bool
}

func newWorld(seed uint64, size int, w weather) *world {
	world := &world{weather: w, luck: rand.New(rand.NewPCG(seed, 0)), nodes: make([]*node, size), runs: map[string]*node{}}
	var starting sync.WaitGroup
	for place := range size {
		starting.Go(func() { world.start(place) })
	}
	starting.Wait()
	return world
}

// locked returns what a function does under the world's lock.
func locked[T any](w *world, f func() T) T {
	w.mu.Lock()
	defer w.mu.Unlock()
	return f()
}

func (w *world) change(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) intN(n int) int { return locked(w, func() int { return w.luck.IntN(n) }) }

func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.intN(int(d) + 1)) }

func (w *world) node(place int) *node { return locked(w, func() *node { return w.nodes[place] }) }

func (w *world) start(place int) {
	n := &node{world: w, place: place}
	for n.Manager == nil {
		n.Manager, _ = txn.Open(Ctx, nodeStore{Faulty: objecttest.Faulty{Store: &w.store, Decide: n.request, Reply: n.travel}, node: n})
	}
	w.change(func() {
		n.name = fmt.Sprintf("n%d.%d", place, len(w.runs))
		w.runs[n.name] = n
	})
	n.KeepLease(Ctx, n.name, slog.New(slog.DiscardHandler))
	n.Join(n)
	w.change(func() { w.nodes[place] = n })
}

// kill cuts a node off from everything, for good, and starts another in its place.
func (w *world) kill(n *node) {
	w.change(func() { n.killed = true })
	w.stragglers.Go(n.Close)
	w.expire(n)
	w.start(n.place)
}

// expire does at once what clean-up does to a lease after minutes.
func (w *world) expire(n *node) {
	w.change(func() {
		n.doubtful, n.expired = true, true
		Check(w.store.Delete(Ctx, n.lease))
	})
}

func (w *world) close() {
	for _, n := range w.nodes {
		n.Close()
	}
	w.stragglers.Wait()
}

// mishap is what befalls one request or call.
type mishap int

const (
	none         mishap = iota
	fails               // without effect
	isUnanswered        // it has its effect, and fails
	isSlow              // it takes seconds to arrive
	isSlowToAnswer
	kindsOfMishap
)

func (w *world) mishap() mishap {
	return locked(w, func() mishap {
		if w.calm || w.luck.Float64() >= w.mishaps {
			return none
		}
		return mishap(1 + w.luck.IntN(int(kindsOfMishap)-1))
	})
}

// thaw returns once the node is not frozen. All that a node sends or receives passes through here.
func (n *node) thaw() {
	for {
		left := locked(n.world, func() time.Duration { return time.Until(n.frozenUntil) })
		if left <= 0 {
			return
		}
		time.Sleep(left)
	}
}

func (n *node) isKilled() bool { return locked(n.world, func() bool { return n.killed }) }

func (n *node) travel() {
	time.Sleep(n.world.trip/2 + n.world.upTo(n.world.jitter))
	n.thaw()
}

func (n *node) request(verb objecttest.Verb, name string) objecttest.Fault {
	w := n.world
	if verb == objecttest.Create || verb == objecttest.Write {
		return objecttest.None // a small file is sent when it is committed
	}
	n.travel()
	cutOff := locked(w, func() bool {
		if verb == objecttest.Put && strings.HasPrefix(name, "leases/") {
			n.lease = name
		}
		return n.killed || time.Now().Before(n.storeUntil)
	})
	switch what := w.mishap(); {
	case cutOff || what == fails:
		return objecttest.Fail
	case what == isUnanswered:
		return objecttest.LoseReply
	case what == isSlow:
		time.Sleep(w.upTo(time.Second))
	}
	return objecttest.None
}

// nodeStore is the store as one node reaches it.
type nodeStore struct {
	objecttest.Faulty
	node *node
}

// PutIfAbsent may also fail, and then happen after all.
func (s nodeStore) PutIfAbsent(ctx context.Context, name string, data []byte) error {
	w := s.node.world
	if s.node.isKilled() || w.mishap() != isSlowToAnswer {
		return s.Faulty.PutIfAbsent(ctx, name, data)
	}
	w.stragglers.Go(func() {
		time.Sleep(w.upTo(4 * w.trip))
		_ = w.store.PutIfAbsent(ctx, name, data) // nobody hears
	})
	return objecttest.ErrInjected
}

func (n *node) Self() string { return n.name }

// hop carries a message, and reports whether it arrives.
func hop(from, to *node) bool {
	w := from.world
	from.thaw()
	time.Sleep(250*time.Microsecond + w.upTo(w.jitter/8))
	to.thaw()
	return locked(w, func() bool {
		return !from.killed && !to.killed && w.sides>>(from.place%64)&1 == w.sides>>(to.place%64)&1
	})
}

// Forward delivers a call even if its caller has given up by then.
func (n *node) Forward(ctx context.Context, name string, commit txn.Forwarded) (txn.Outcome, error) {
	w := n.world
	leader, what := locked(w, func() *node { return w.runs[name] }), w.mishap()
	answers := make(chan *txn.Outcome, 1)
	w.stragglers.Go(func() {
		if what == isSlow {
			// The caller may hear at once that the connection broke.
			if w.intN(2) == 0 {
				answers <- nil
			}
			time.Sleep(w.upTo(5 * time.Second))
		}
		var answer *txn.Outcome
		if what != fails && hop(n, leader) {
			answer = new(leader.Relay(Ctx, commit))
		}
		if what == isSlowToAnswer {
			time.Sleep(w.upTo(5 * time.Second))
		}
		if what == isUnanswered || !hop(leader, n) {
			answer = nil
		}
		if len(answers) == 0 && (answer != nil || w.intN(100) >= w.silent) {
			answers <- answer
		}
	})
	defer n.thaw()
	select {
	case answer := <-answers:
		if answer == nil {
			return txn.Outcome{}, errLost
		}
		return *answer, nil
	case <-ctx.Done():
		return txn.Outcome{}, ctx.Err()
	}
}

// strike inflicts one fault, more often than not on the leader.
func (w *world) strike() {
	n := w.node(w.intN(len(w.nodes)))
	if leader := locked(w, func() *node { return w.runs[n.Head().Term.Node] }); leader != nil && !leader.isKilled() && w.intN(3) > 0 {
		n = leader
	}
	until := time.Now().Add(w.upTo(6 * time.Second))
	switch w.intN(9) {
	case 0, 1:
		w.kill(n)
	case 2, 3:
		w.change(func() { n.frozenUntil = until })
	case 4:
		w.change(func() { n.frozenUntil = until })
		w.expire(n)
	case 5:
		w.change(func() { n.storeUntil, n.doubtful = until, true })
	case 6:
		w.change(func() { w.sides = 1 << (n.place % 64) })
	case 7:
		w.change(func() { w.sides = w.luck.Uint64() })
	default:
		w.change(func() { w.sides = 0 })
	}
}

// heal ends all faults.
func (w *world) heal() {
	w.change(func() {
		w.calm, w.sides = true, 0
		for _, n := range w.runs {
			n.frozenUntil, n.storeUntil = time.Time{}, time.Time{}
		}
	})
}
