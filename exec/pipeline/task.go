package pipeline

import (
	"context"
	"math"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/temp"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// Task is what one run of one operator has to work with.
type Task struct {
	Env  *function.Env
	Pool *Pool
	Disk *temp.Disk
	// Account is closed when the operator returns, which frees all that it holds.
	Account *memory.Account
	Stats   *Stats
	// Place, of a join, is this node's among the Places that run it.
	Place, Places int
}

// Err returns why the query was stopped, or nil.
func (t *Task) Err() error {
	if t.Env.Context.Err() != nil {
		return context.Cause(t.Env.Context)
	}
	return nil
}

// Yield is Err for a loop that holds a slot and no lock. It first gives way to any query that is owed the slot.
func (t *Task) Yield() error {
	t.Pool.YieldIfPreempted()
	return t.Err()
}

// Await blocks until ready can be received from, or the query is stopped.
func (t *Task) Await(ready <-chan struct{}) error {
	select {
	case <-ready:
		return nil
	default:
	}
	return t.Pool.Block(func() error {
		select {
		case <-ready:
			return nil
		case <-t.Env.Context.Done():
			return t.Err()
		}
	})
}

// Workers returns the most workers that one pipeline may use.
func (t *Task) Workers() int {
	if dop := t.Env.Settings.PipelineDOP; dop > 0 {
		return dop
	}
	return t.Pool.Size()
}

// rowsPerWorker is the least work that pays for waking another core. It also
// keeps small results in the order of their input.
const rowsPerWorker = 8192

// WorkersFor returns how many workers are worth starting for so many rows.
func (t *Task) WorkersFor(rows int) int { return min(t.Workers(), 1+rows/rowsPerWorker) }

// Parallel runs work on the caller's slot, and on up to n-1 more as they come
// free. Every run must take its work from a common supply until that is empty,
// because those that have not started when the caller's returns never do.
func (t *Task) Parallel(n int, work func(w *Worker) error) error {
	if n <= 1 {
		return t.runWorker(work)
	}
	var others sync.WaitGroup
	errs, unneeded := make([]error, n), make(chan struct{})
	for i := 1; i < n; i++ {
		others.Go(func() {
			if t.Pool.acquireUnless(unneeded) {
				defer t.Pool.release()
				errs[i] = t.runWorker(work)
			}
		})
	}
	errs[0] = t.runWorker(work)
	close(unneeded)
	return t.Pool.Block(func() error {
		others.Wait()
		for _, err := range errs {
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (t *Task) runWorker(work func(w *Worker) error) (err error) {
	defer sqlerr.Recover(&err)
	// Slabs are outside the heap, so touching one that is gone would otherwise end the process.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	w := &Worker{}
	w.enter(t.Stats)
	defer w.enter(nil)
	return work(w)
}

// Single runs work as the one worker of a pipeline, so that its rows stay in order.
func (t *Task) Single(out Sink, work func(next LocalSink) error) error {
	return t.runWorker(func(w *Worker) error {
		next := out(w)
		if err := work(next); err != nil {
			return err
		}
		return next.Close()
	})
}

// Each calls the functions that open makes, one for each worker, on the numbers
// from 0 to n-1, with up to workers of them at once.
func (t *Task) Each(workers, n int, open func() func(i int) error) error {
	discard := func(*Worker) LocalSink { return Push(nil) }
	return t.Morsels(workers, n, discard, func(LocalSink) func(int) error { return open() })
}

// Morsels is Each for a source: every worker has a local sink of out to push to. After
// a failure no morsel is started, and the error of the earliest is returned.
func (t *Task) Morsels(workers, n int, out Sink, open func(next LocalSink) func(morsel int) error) error {
	var taken atomic.Int64
	return t.Supply(min(workers, n), out, func(_ *Worker, next LocalSink) func() (int, func() error) {
		run := open(next)
		return func() (int, func() error) {
			morsel := int(taken.Add(1) - 1)
			if morsel >= n {
				return 0, nil
			}
			return morsel, func() error { return run(morsel) }
		}
	})
}

// Supply is Morsels where their number is not known. The function that open makes
// claims the next morsel and returns its number and its work, or nil at the end. They are numbered from 0, without gaps.
func (t *Task) Supply(workers int, out Sink, open func(w *Worker, next LocalSink) func() (int, func() error)) error {
	if workers == 0 {
		return nil
	}
	var failure earliestFailure
	var order *turns
	if workers > 1 {
		order = &turns{passed: map[int]bool{}, waiting: map[int]chan struct{}{}}
	}
	err := t.Parallel(workers, func(w *Worker) error {
		w.turns = order
		next := out(w)
		claim := open(w, next)
		for !failure.happened.Load() {
			morsel, work := claim()
			if work == nil {
				return next.Close()
			}
			w.Morsel = morsel
			failure.record(morsel, t.runMorsel(w, work))
			w.PassTurn()
			t.Pool.Yield()
		}
		return nil
	})
	failure.record(math.MaxInt, err)
	return failure.err
}

func (t *Task) runMorsel(w *Worker, work func() error) (err error) {
	defer sqlerr.Recover(&err)
	if err := t.Err(); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return w.endMorsel()
}

type earliestFailure struct {
	happened atomic.Bool
	mu       sync.Mutex
	morsel   int
	err      error
}

func (f *earliestFailure) record(morsel int, err error) {
	if err == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil || morsel < f.morsel {
		f.morsel, f.err = morsel, err
	}
	f.happened.Store(true)
}
