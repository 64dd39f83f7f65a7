// Package workload shares one node among its users: cores by the weights of workload groups, and memory and spill files by limits and admission.
//
// Each plan that runs on a node has a Query there, whichever node coordinates it. Only its coordinator makes it wait to be
// admitted, so no query ever holds memory on one node while it queues on another. Everything is safe for concurrent use.
package workload

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// Resources is what a node has to share.
type Resources struct {
	Pool   *pipeline.Pool
	Budget *memory.Budget
	Disk   *temp.Disk
	// Cached returns the bytes of the budget that the cache holds: those that it could give up, and those that queries have pinned.
	Cached func() (idle, pinned int64)
}

// Manager knows a node's queries.
type Manager struct {
	node Resources

	mu      sync.Mutex
	groups  map[string]*group
	users   map[userID]*temp.Quota
	queries map[*Query]struct{}
	// needed adds up the demands of the queries.
	needed  int64
	queue   []*waiter
	polling bool
}

type userID = uint32

// group is a workload group on one node. Its limits are those that its latest query came with.
type group struct {
	cores     *pipeline.Group
	memory    *memory.Account
	maxMemory int64
	temp      *temp.Quota
	// held has, for each user, the account of the rows that wait for clients.
	held map[userID]*memory.Account
}

// New returns a manager without queries.
func New(node Resources) *Manager {
	return &Manager{node: node, groups: map[string]*group{}, users: map[userID]*temp.Quota{}, queries: map[*Query]struct{}{}}
}

func (m *Manager) groupFor(limits settings.WorkloadGroup) *group {
	g := m.groups[limits.Name]
	if g == nil {
		name := fmt.Sprintf(`workload group "%s"`, limits.Name)
		g = &group{
			cores: pipeline.NewGroup(), memory: m.node.Budget.Child(name, 0), held: map[userID]*memory.Account{},
			temp: temp.NewQuota(name, "Raise its max_temp or max_memory."),
		}
		m.groups[limits.Name] = g
	}
	g.maxMemory = limits.MaxMemory
	g.cores.SetWeight(limits.CPUWeight)
	g.memory.SetLimit(limits.MaxMemory)
	g.temp.SetLimit(limits.MaxTemp)
	return g
}

// limitOf returns the most memory that a group could have.
func (m *Manager) limitOf(g *group) int64 {
	if g.maxMemory > 0 {
		return min(g.maxMemory, m.node.Budget.Limit())
	}
	return m.node.Budget.Limit()
}

// diskFor leaves a quarter of the room for spill files to other users.
func (m *Manager) diskFor(g *group, user userID) *temp.Disk {
	if m.users[user] == nil {
		m.users[user] = temp.NewQuota("one user", "Close cursors, or raise --temp-limit or --memory-limit.")
		m.users[user].SetLimit(m.node.Disk.Limit() / 4 * 3)
	}
	return m.node.Disk.Within(g.temp, m.users[user])
}

// Query is one plan's part of a node.
type Query struct {
	Pool   *pipeline.Pool
	Memory *memory.Account
	Disk   *temp.Disk
	// Narrow is set if it must run on this node alone, with one worker.
	Narrow bool

	manager *Manager
	group   *group
	user    userID
	demand  Demand
	// pauses counts those of its workers that wait for the client, a lock or the clock.
	pauses atomic.Int32
}

// Open returns a query that is not made to wait. The caller must close it.
func (m *Manager) Open(facts *function.Facts) *Query {
	m.mu.Lock()
	defer m.mu.Unlock()
	q := m.newQuery(facts, Demand{Memory: facts.MemoryNeed})
	m.start(q)
	return q
}

func (m *Manager) newQuery(facts *function.Facts, demand Demand) *Query {
	q := &Query{manager: m, group: m.groupFor(facts.Group), user: facts.Settings.Identity.SessionUser, demand: demand}
	// An estimate never asks for so much that the query could run only alone.
	q.demand.Memory = min(demand.Memory, m.limitOf(q.group)/4)
	return q
}

func (m *Manager) start(q *Query) {
	q.Pool, q.Memory, q.Disk = m.node.Pool.ForQuery(q.group.cores), q.group.memory.Child("the statement", 0), m.diskFor(q.group, q.user)
	m.queries[q] = struct{}{}
	m.needed += q.demand.Memory + q.demand.Buffers
}

// Need returns the memory that has been set aside for the query.
func (q *Query) Need() int64 { return q.demand.Memory }

// Pause runs something that the query may wait in for as long as its client likes.
func (q *Query) Pause(wait func() error) error {
	if q.pauses.Add(1) == 1 {
		q.Memory.Charge(q.demand.Buffers)
	}
	defer func() {
		if q.pauses.Add(-1) == 0 {
			q.Memory.Charge(-q.demand.Buffers)
		}
	}()
	return wait()
}

// Close frees what the query still holds. Closing twice is harmless.
func (q *Query) Close() {
	q.Memory.Close()
	m := q.manager
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, open := m.queries[q]; open {
		delete(m.queries, q)
		m.needed -= q.demand.Memory + q.demand.Buffers
		m.review()
	}
}

// GroupUsage is what a workload group has of one node.
type GroupUsage struct {
	Memory, Temp int64
	// Running counts its queries, and Queued those that wait for memory.
	Running, Queued int
}

// Usage returns that of each group that has run here, by name.
func (m *Manager) Usage() map[string]GroupUsage {
	m.mu.Lock()
	defer m.mu.Unlock()
	running, queued := map[*group]int{}, map[*group]int{}
	for q := range m.queries {
		running[q.group]++
	}
	for _, w := range m.queue {
		queued[w.group]++
	}
	all := make(map[string]GroupUsage, len(m.groups))
	for name, g := range m.groups {
		all[name] = GroupUsage{g.memory.Used(), g.temp.Used(), running[g], queued[g]}
	}
	return all
}
