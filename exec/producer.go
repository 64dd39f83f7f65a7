package exec

import (
	"context"
	"errors"
	"sync"

	"github.com/shoaldb/shoal/exec/exchange"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// producer is a subplan that runs on its own, into a queue: a fragment, or a shared CTE.
type producer struct {
	scope   *scope
	task    *pipeline.Task
	subplan plan.Node
	queue   *exchange.Queue
	sink    pipeline.Sink

	// fate is settled by the first reader to ask for rows, the last to decline them, or claim.
	fate sync.Once
}

func (s *scope) newProducer(owner, subplan plan.Node, class spill.Class, readers int) *producer {
	p := &producer{scope: s, task: s.newTask(owner), subplan: subplan}
	p.queue = exchange.NewQueue(p.task, class, readers)
	s.producers = append(s.producers, p)
	return p
}

// fill sets the sink, and counts its rows as the owner's.
func (p *producer) fill(sink pipeline.Sink) { p.sink = pipeline.Metered(p.task, p.task.Stats, sink) }

// claim takes the subplan for its one reader to run by itself.
func (p *producer) claim() (subplan plan.Node, err error) {
	err = sqlerr.Internal("the nodes disagree on whether a join's probe side is exchanged")
	p.fate.Do(func() {
		p.queue.End(err)
		subplan, err = p.subplan, nil
	})
	return subplan, err
}

// source returns one reader's rows. The first to be run starts the producer.
func (p *producer) source(reader int) exchange.Source {
	return func(ctx context.Context, lend func(exchange.PinnedBatch) error) error {
		p.fate.Do(func() { p.scope.spawn(func() { p.queue.End(p.run()) }) })
		return p.queue.Reader(reader).Lend(ctx, lend)
	}
}

func (p *producer) run() (err error) {
	defer sqlerr.Recover(&err)
	err = p.task.Pool.Do(func() error {
		if err := p.scope.input(p.subplan, p.task.Stats)(p.sink); err != nil {
			return err
		}
		return p.queue.Settle()
	})
	if errors.Is(err, exchange.ErrUnwanted) {
		return nil
	}
	return err
}

// decline drops a reader. If they all go before any has asked for rows, the producer declines its own inputs.
func (p *producer) decline(reader int) {
	if last := p.queue.Reader(reader).Leave(); last {
		p.fate.Do(func() { p.scope.forgo(p.subplan) })
	}
}

func (p *producer) close() {
	p.queue.Close()
	p.task.Stats.Max("peak_buffered_rows", int64(p.queue.PeakRows()))
	closeTask(p.task)
}
