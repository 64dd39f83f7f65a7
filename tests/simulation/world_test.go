// Package simulation_test runs whole clusters in one process: nodes with their SQL, gossip and gRPC, over a store and a
// network in memory, under the simulated clock of testing/synctest. A seed chooses the faults; Go's scheduler varies the rest.
//
// The clock moves only while every goroutine waits for a channel or a timer. So a test
// that never ends has found a sync.Mutex that is held across a request or a call.
package simulation_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/shoaldb/shoal/server"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

// weather is how a world's store and network behave, apart from the faults that strike one node.
type weather struct {
	// trip is the time that the store takes to answer. Each half of it varies by up to jitter.
	trip, jitter time.Duration
	// mishaps is the share of requests that fail, lose their reply or are late. A tenth as many messages do.
	mishaps float64
}

// world is a store, a network, and the nodes on them.
type world struct {
	t       *testing.T
	store   *objecttest.Memory
	tempDir string
	// stragglers are requests that nobody waits for any more, and killed nodes that have yet to close.
	stragglers sync.WaitGroup
	// outside is the host of the clients, which no fault strikes.
	outside *host

	// mu guards all that follows, and every host and socket.
	mu sync.Mutex
	weather
	luck *rand.Rand
	// hosts has the current run of each node.
	hosts   []*host
	sockets sockets
	// Nodes can reach each other if their bits in sides are equal.
	sides uint64
	// changed is closed and replaced whenever a fault starts or ends.
	changed chan struct{}
	// expired is set once some lease has expired under its node.
	expired bool
}

// host is one run of a node's process.
type host struct {
	*server.Node
	world *world
	place int
	ip    netip.Addr

	// A host that is frozen goes on computing, but nothing reaches it or leaves it. One that is killed is so for good.
	killed, frozen bool
	storeAwayUntil time.Time
	lease          string
	// tries counts its attempts to create each object.
	tries map[string]int
	// doubtful is set once it has had cause for a 08007: the store has been away from it, or its lease has expired.
	doubtful bool
}

const sqlPort = 5432

func newWorld(t *testing.T, seed uint64, size int, w weather, store *objecttest.Memory) *world {
	world := &world{
		t: t, store: store, tempDir: t.TempDir(), weather: w, luck: rand.New(rand.NewPCG(seed, 0)),
		hosts: make([]*host, size), sockets: newSockets(), changed: make(chan struct{}),
	}
	world.outside = &host{world: world, ip: netip.MustParseAddr("127.0.0.1")}
	var starting sync.WaitGroup
	for place := range size {
		starting.Go(func() { world.start(place) })
	}
	starting.Wait()
	world.awaitCluster()
	return world
}

// locked returns what a function does under the world's lock.
func locked[T any](w *world, f func() T) T {
	w.mu.Lock()
	defer w.mu.Unlock()
	return f()
}

func (w *world) update(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) intN(n int) int { return locked(w, func() int { return w.luck.IntN(n) }) }

func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.intN(int(d) + 1)) }

func (w *world) host(place int) *host { return locked(w, func() *host { return w.hosts[place] }) }

// start tries until the node is up, as a supervisor would.
func (w *world) start(place int) {
	h := &host{world: w, place: place, ip: netip.AddrFrom4([4]byte{127, 1, 0, byte(place + 1)}), tries: map[string]int{}}
	address := func(port uint16) string { return netip.AddrPortFrom(h.ip, port).String() }
	config := server.Config{
		Objects: h.store(), Network: h, NodeName: fmt.Sprint("n", place), Listen: address(sqlPort), HTTPListen: address(0),
		TempDir: w.tempDir, MemoryLimit: 256 << 20, Workers: 2,
	}
	for tries := 1; h.Node == nil; tries++ {
		node, err := server.Start(config)
		if err != nil && tries == 50 {
			panic(fmt.Errorf("%s does not start: %w", config.NodeName, err))
		}
		h.Node = node
	}
	w.update(func() { w.hosts[place] = h })
}

// awaitCluster returns once every node sees all the others, and no more.
func (w *world) awaitCluster() {
	ctx, cancel := patiently()
	defer cancel()
	for place := range w.hosts {
		if err := w.host(place).AwaitCluster(ctx, len(w.hosts)); err != nil {
			w.t.Errorf("n%d: %v", place, err)
		}
	}
}

func (w *world) close() {
	for _, h := range w.hosts {
		w.stragglers.Go(func() { _ = h.Close() }) // it may fail to say goodbye
	}
	w.stragglers.Wait()
	time.Sleep(time.Minute) // for memberlist's last probes
}
