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

// PinnedBatch is rows that stay valid until Release is called.
type PinnedBatch struct {
	Rows    *vector.Batch
	Release func()
}

// Source lends one sender's rows, in order, until they end or ctx does. It runs outside the pool.
type Source func(ctx context.Context, lend func(PinnedBatch) error) error

// flushAfter is how long a worker waits for more rows before it sends on those that it has made.
const flushAfter = 200 * time.Millisecond

var errIdle = errors.New("no rows have come")

// Receive pushes the rows of all the sources to out, as they come.
func Receive(task *pipeline.Task, sources []Source, out pipeline.Sink) error {
	in := newFanIn(task)
	defer in.close()
	batches := in.start(sources...)
	// A second worker is not woken for a result that turns out to be one small chunk.
	first, err := in.next(batches, nil)
	if err != nil || first == nil {
		return err
	}
	workers := task.Workers()
	if first.Rows.Len < vector.BatchSize {
		workers = 1
	}
	var unclaimed atomic.Pointer[PinnedBatch]
	var morsels atomic.Int64
	unclaimed.Store(first)
	return task.Supply(workers, out, func(w *pipeline.Worker, next pipeline.LocalSink) func() (int, func() error) {
		var slicer pipeline.Slicer
		idle := time.NewTimer(flushAfter)
		return func() (int, func() error) {
			var err error
			pinned := unclaimed.Swap(nil)
			if pinned == nil {
				pinned, err = in.next(batches, idle.C)
				if pinned == nil && err == nil {
					return 0, nil
				}
			}
			return int(morsels.Add(1) - 1), func() error {
				if errors.Is(err, errIdle) {
					err = w.Flush()
				} else if err == nil {
					defer pinned.Release()
					err = slicer.Push(next, pinned.Rows)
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
	streams, held := make([]sort.Stream, len(sources)), make([]*PinnedBatch, len(sources))
	giveBack := func(i int) {
		if held[i] != nil {
			held[i].Release()
		}
	}
	for i, source := range sources {
		defer giveBack(i)
		batches := in.start(source)
		streams[i] = func() (_ *vector.Batch, err error) {
			giveBack(i)
			held[i], err = in.next(batches, nil)
			if held[i] == nil {
				return nil, err
			}
			return held[i].Rows, nil
		}
	}
	return task.Single(out, func(next pipeline.LocalSink) error {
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

// start returns the batches of the sources. The channel is closed when they have all ended.
func (in *fanIn) start(sources ...Source) <-chan *PinnedBatch {
	batches := make(chan *PinnedBatch)
	var remaining atomic.Int64
	remaining.Store(int64(len(sources)))
	for _, source := range sources {
		in.running.Go(func() {
			if err := in.run(source, batches); err != nil {
				in.stop(err)
			} else if remaining.Add(-1) == 0 {
				close(batches)
			}
		})
	}
	return batches
}

func (in *fanIn) run(source Source, batches chan<- *PinnedBatch) (err error) {
	defer sqlerr.Recover(&err)
	return source(in.ctx, func(pinned PinnedBatch) error {
		select {
		case batches <- &pinned:
			return nil
		case <-in.ctx.Done():
			pinned.Release()
			return context.Cause(in.ctx)
		}
	})
}

// next returns nil at the end, and errIdle if idle fires first.
func (in *fanIn) next(batches <-chan *PinnedBatch, idle <-chan time.Time) (pinned *PinnedBatch, err error) {
	err = in.task.Wait(pipeline.ForSender, func() error {
		select {
		case pinned = <-batches:
			return nil
		case <-idle:
			return errIdle
		case <-in.ctx.Done():
			return context.Cause(in.ctx)
		}
	})
	return pinned, err
}

func (in *fanIn) close() {
	in.stop(ErrUnwanted)
	_ = in.task.Pool.Block(func() error { in.running.Wait(); return nil })
}
