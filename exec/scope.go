package exec

import (
	"context"
	"sync"

	"github.com/shoaldb/shoal/exec/exchange"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
)

// scope is one run of some subplans: all of an attempt's, or one round of a recursive query.
type scope struct {
	*Attempt
	env  *function.Env
	stop context.CancelCauseFunc
	// recursion is set in a round, and has what outlasts it.
	recursion *recursion

	producers []*producer
	shared    map[plan.SharedID]*multicast
	spawned   sync.WaitGroup
}

// multicast is a With's producer, and the place of each SharedScan among its readers.
type multicast struct {
	*producer
	readers map[*plan.SharedScan]int
}

func (a *Attempt) newScope(r *recursion, roots ...plan.Node) *scope {
	env := *a.env
	if r != nil {
		env = *r.task.Env
	}
	s := &scope{Attempt: a, env: &env, recursion: r, shared: map[plan.SharedID]*multicast{}}
	env.Context, s.stop = context.WithCancelCause(env.Context)
	readers := map[plan.SharedID]map[*plan.SharedScan]int{}
	var withs []*plan.With
	for _, root := range roots {
		withs = appendWiths(withs, root)
		plan.Walk(root, func(node plan.Node) {
			if scan, ok := node.(*plan.SharedScan); ok {
				if readers[scan.Shared] == nil {
					readers[scan.Shared] = map[*plan.SharedScan]int{}
				}
				readers[scan.Shared][scan] = len(readers[scan.Shared])
			}
		})
	}
	for _, with := range withs {
		p := s.newProducer(with, with.Producer, spill.Multicast, len(readers[with.Shared]))
		p.fill(p.queue.Multicast(plan.Types(with.Producer.Columns())))
		s.shared[with.Shared] = &multicast{p, readers[with.Shared]}
	}
	return s
}

// appendWiths leaves out those in a recursive step, which are computed anew for each round.
func appendWiths(withs []*plan.With, node plan.Node) []*plan.With {
	switch node := node.(type) {
	case *plan.Recursive:
		return appendWiths(withs, node.Start)
	case *plan.With:
		withs = append(withs, node)
	}
	for input := range plan.InputsOf(node) {
		withs = appendWiths(withs, *input)
	}
	return withs
}

// spawn runs work on a goroutine that close waits for. It is called only by work that close is already waiting for.
func (s *scope) spawn(work func()) { s.spawned.Go(work) }

// close stops the producers that nobody read to the end. It runs outside the pool.
func (s *scope) close() {
	s.stop(exchange.ErrUnwanted)
	s.spawned.Wait()
	for _, p := range s.producers {
		p.close()
	}
}

func (s *scope) newTask(node plan.Node) *pipeline.Task {
	task := &pipeline.Task{
		Env: s.env, Pool: s.pool, Disk: s.workload.Disk,
		Account: s.account.Child("an operator", 0), Stats: s.stats[node.Info().ID],
	}
	task.Stats.Follow(task.Account)
	return task
}

func closeTask(task *pipeline.Task) {
	task.Stats.Max("peak_memory_bytes", task.Account.Peak())
	task.Stats.Follow(nil)
	task.Account.Close()
}

// forgo tells those who would wait for a subplan that it is not going to run.
func (s *scope) forgo(node plan.Node) {
	switch node := node.(type) {
	case *plan.Receive:
		s.declineAll(node.From)
	case *plan.SharedScan:
		if m := s.shared[node.Shared]; m != nil {
			m.decline(m.readers[node])
		}
	case *plan.Join:
		s.abandonFilters(node)
		if node.Adaptive {
			s.declineAll(s.probes[node])
			s.forgo(node.Right)
			return
		}
	case *plan.With:
		s.forgo(node.Body)
		return
	}
	for _, input := range node.Inputs() {
		s.forgo(*input)
	}
}

func (s *scope) declineAll(fragment plan.FragmentID) {
	if !s.receives(fragment) {
		return
	}
	for _, peer := range s.fragments[fragment].Peers {
		if peer == s.spec.Self {
			p, reader := s.readerOf(fragment, peer)
			p.decline(reader)
		} else {
			s.background(func() error { return s.spec.Peers.Decline(s.Attempt.env.Context, peer, fragment) })
		}
	}
}

func (s *scope) abandonFilters(join *plan.Join) {
	for _, filter := range join.Filters {
		if err := s.registry.Abandon(filter.ID); err != nil {
			s.cancel(err)
		}
	}
}
