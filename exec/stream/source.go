package stream

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Values is the operator.
func Values(task *pipeline.Task, node *plan.Values, out pipeline.Sink) error {
	return task.Single(out, func(next pipeline.Lane) error {
		rows := vector.NewTable(plan.Types(node.Output), task.Account)
		for tuples := range slices.Chunk(node.Tuples, vector.BatchSize) {
			rows.Reset()
			for _, tuple := range tuples {
				for i, e := range tuple {
					value, err := expr.EvalConstant(task.Env, e)
					if err != nil {
						return err
					}
					rows.Columns[i].AppendValue(value)
				}
			}
			rows.Len = len(tuples)
			if err := next.Push(rows.Batch()); err != nil {
				return err
			}
		}
		return nil
	})
}

// External is the operator.
func External(task *pipeline.Task, node *plan.External, out pipeline.Sink) error {
	feed := &numberedFeed{}
	err := task.Pool.Block(func() (err error) {
		feed.feed, err = node.Open(task.Env.Context)
		return err
	})
	if err != nil {
		return err
	}
	return task.Supply(task.Workers(), out, func(_ *pipeline.Worker, next pipeline.Lane) func() (int, func() error) {
		var slicer pipeline.Slicer
		emit := func(b *vector.Batch) error { return slicer.Push(next, b) }
		return func() (number int, work func() error) {
			var morsel plan.Morsel
			err := task.Pool.Block(func() (err error) {
				number, morsel, err = feed.next()
				return err
			})
			switch {
			case err != nil:
				return number, func() error { return err }
			case morsel == nil:
				return number, nil
			}
			return number, func() error { return morsel(emit) }
		}
	})
}

// numberedFeed lets workers take turns at a feed.
type numberedFeed struct {
	mu    sync.Mutex
	feed  plan.Feed
	taken int
	ended bool
}

func (f *numberedFeed) next() (number int, morsel plan.Morsel, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ended {
		return 0, nil, nil
	}
	defer func() { f.ended = morsel == nil || err != nil }()
	defer sqlerr.Recover(&err)
	number = f.taken
	f.taken++
	morsel, err = f.feed.Next()
	return number, morsel, err
}
