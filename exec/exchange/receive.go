package exchange

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Loan is rows that stay valid until Return is called.
type Loan struct {
	Rows   *vector.Batch
	Return func()
}

// Source lends one sender's rows, in order, until they end or ctx does. It runs outside the pool.
type Source func(ctx context.Context, lend func(Loan) error) error

// flushAfter is how long a worker waits for more rows before it sends on those that it has made.
const flushAfter = 200 * time.Millisecond

var errIdle = errors.New("no rows have come")

// Receive pushes the rows of all the sources to out, as they come.
func Receive(task *pipeline.Task, sources []Source, out pipeline.Sink) error {
	in := newFanIn(task)
	defer in.close()
	loans := in.start(sources...)
	// A second worker is not woken for a result that turns out to be one small chunk.
	first, err := in.next(loans, nil)
	if err != nil || first == nil {
		return err
	}
	workers := task.Workers()
	if first.Rows.Len < vector.BatchSize {
		workers = 1
	}
	var unclaimed atomic.Pointer[Loan]
	var morsels atomic.Int64
	unclaimed.Store(first)
	return task.Supply(workers, out, func(w *pipeline.Worker, next pipeline.Lane) func() (int, func() error) {
		var slicer pipeline.Slicer
		idle := time.NewTimer(flushAfter)
		return func() (int, func() error) {
			var err error
			loan := unclaimed.Swap(nil)
			if loan == nil {
				if loan, err = in.next(loans, idle.C); loan == nil && err == nil {
					return 0, nil
				}
			}
			return int(morsels.Add(1) - 1), func() error {
				if errors.Is(err, errIdle) {
					err = w.Flush()
				} else if err == nil {
					defer loan.Return()
					err = slicer.Push(next, loan.Rows)
					idle.Reset(flushAfter)
				}
				if err != nil {
					in.stop(err) // the other workers may be waiting for a sender
				}
				return err
			}
		}
	})
}

// Merge is Receive for sources that are sorted as the node says.
func Merge(task *pipeline.Task, node *plan.Receive, sources []Source, out pipeline.Sink) error {
	in := newFanIn(task)
	defer in.close()
	streams, held := make([]sort.Stream, len(sources)), make([]*Loan, len(sources))
	giveBack := func(i int) {
		if held[i] != nil {
			held[i].Return()
		}
	}
	for i, source := range sources {
		defer giveBack(i)
		loans := in.start(source)
		streams[i] = func() (_ *vector.Batch, err error) {
			giveBack(i)
			if held[i], err = in.next(loans, nil); held[i] == nil {
				return nil, err
			}
			return held[i].Rows, nil
		}
	}
	return task.Single(out, func(next pipeline.Lane) error {
		return sort.Merge(sort.Keys(node.Order, node.Output), plan.Types(node.Output), streams, next)
	})
}

// fanIn runs sources on goroutines of their own, and stops them all when one fails.
type fanIn struct {
	task    *pipeline.Task
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
}

func newFanIn(task *pipeline.Task) *fanIn {
	ctx, stop := context.WithCancelCause(task.Env.Context)
	return &fanIn{task: task, ctx: ctx, stop: stop}
}

// start returns the loans of the sources. The channel is closed when they have all ended.
func (in *fanIn) start(sources ...Source) <-chan *Loan {
	loans := make(chan *Loan)
	var remaining atomic.Int64
	remaining.Store(int64(len(sources)))
	for _, source := range sources {
		in.running.Go(func() {
			if err := in.run(source, loans); err != nil {
				in.stop(err)
			} else if remaining.Add(-1) == 0 {
				close(loans)
			}
		})
	}
	return loans
}

func (in *fanIn) run(source Source, loans chan<- *Loan) (err error) {
	defer sqlerr.Recover(&err)
	return source(in.ctx, func(loan Loan) error {
		select {
		case loans <- &loan:
			return nil
		case <-in.ctx.Done():
			loan.Return()
			return context.Cause(in.ctx)
		}
	})
}

// next returns nil at the end, and errIdle if idle fires first.
func (in *fanIn) next(loans <-chan *Loan, idle <-chan time.Time) (loan *Loan, err error) {
	err = in.task.Pool.Block(func() error {
		select {
		case loan = <-loans:
			return nil
		case <-idle:
			return errIdle
		case <-in.ctx.Done():
			return context.Cause(in.ctx)
		}
	})
	return loan, err
}

func (in *fanIn) close() {
	in.stop(ErrUnwanted)
	_ = in.task.Pool.Block(func() error { in.running.Wait(); return nil })
}
