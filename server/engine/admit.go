package engine

import (
	"cmp"
	"math"
	"sync"

	"github.com/shoaldb/shoal/cluster/coordinator"
	"github.com/shoaldb/shoal/exec/workload"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
)

// A statement is admitted twice: to a place among its workload group's max_running, and then each of its plans to memory.

// seat is a backend's place at the gate. Its statements share one, or a routine or a cursor's reader could wait for itself.
type seat struct {
	mu    sync.Mutex
	users int
	// leave is nil while the backend has no place.
	leave func()
}

// takeSeat waits for a place. The caller must call leaveSeat, even after an error.
func (x *Execution) takeSeat() error {
	x.seat.mu.Lock()
	x.seat.users++
	x.seat.mu.Unlock()
	return x.regainSeat()
}

// regainSeat waits for a place if the backend should have one, and has not.
func (x *Execution) regainSeat() (err error) {
	s := &x.seat
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 || s.leave != nil {
		return nil
	}
	return x.queuing(func(queued func()) error {
		s.leave, err = x.engine.Gate.Enter(x.ctx, x.workloadGroup, queued)
		return err
	})
}

func (b *Backend) leaveSeat() {
	s := &b.seat
	s.mu.Lock()
	defer s.mu.Unlock()
	s.users--
	if s.users == 0 {
		s.vacate()
	}
}

func (s *seat) vacate() {
	if s.leave != nil {
		s.leave()
		s.leave = nil
	}
}

// BeforeWaiting gives up the backend's place, or enough waiters could keep a lock's holder from getting one.
func (w waiter) BeforeWaiting() {
	w.seat.mu.Lock()
	defer w.seat.mu.Unlock()
	w.seat.vacate()
}

// queuing runs a wait, and shows the statement as queued from when that says so.
func (x *Execution) queuing(wait func(queued func()) error) error {
	waited := false
	err := wait(func() {
		waited = true
		x.entry.Enqueue()
	})
	if waited {
		x.entry.Dequeue()
	}
	return err
}

// admit waits for memory for an optimized plan, and fits facts to what it is given. The caller must close the result.
// A plan over values or system tables never waits, so that an operator can always see what is wrong.
func (x *Execution) admit(facts *function.Facts, root plan.Node, s survey, paced bool) (admitted *workload.Query, _ error) {
	node := x.engine.Node
	facts.Group = x.workloadGroup()
	nodes, among := 1, true
	if s.heavy {
		nodes, among = x.engine.Coordinator.Width(facts.Group)
	}
	demand := workload.Estimate(root, max(nodes, 1), cmp.Or(facts.Settings.PipelineDOP, node.Pool.Size()))
	if !s.heavy && s.load == nil && !demand.Unbounded && x.Statement.Cursor == nil {
		return node.Workloads.Open(facts), nil
	}
	demand.LargeResult, demand.Streams, demand.Nested = demand.LargeResult && paced, demand.Streams && paced && among, x.caller != nil
	if !among { // this node must answer for what a pause keeps on the others
		demand.Buffers += demand.Memory
	}
	err := x.queuing(func(queued func()) (err error) {
		admitted, err = node.Workloads.Admit(x.ctx, facts, demand, queued)
		return err
	})
	if err != nil {
		return nil, err
	}
	facts.MemoryNeed, facts.Narrow = admitted.Need(), admitted.Narrow
	if admitted.Narrow {
		facts.Settings.PipelineDOP, facts.Settings.LocalExecutionMaxBlocks = 1, math.MaxInt32
	}
	return admitted, nil
}

// openUnqueued puts some work in the session's workload group, without waiting to be admitted. The caller must close the result.
func (x *Execution) openUnqueued(facts *function.Facts) *workload.Query {
	facts.Group = x.workloadGroup()
	return x.engine.Node.Workloads.Open(facts)
}

// runUnqueued runs an optimized plan that writes nothing, in that way.
func (x *Execution) runUnqueued(env function.Env, query *plan.Query, emit Sink) error {
	opened := x.openUnqueued(&env.Facts)
	defer opened.Close()
	_, err := x.engine.Coordinator.Run(coordinator.Job{Env: forWorkers(env, opened), Query: query, Sequences: viewOf(&env), Workload: opened, Emit: emit})
	return err
}

// Queued returns how many of this node's statements wait to be admitted.
func (e *Engine) Queued() (queued int) {
	for _, usage := range e.System.OwnWorkloads() {
		queued += usage.Queued
	}
	return queued
}
