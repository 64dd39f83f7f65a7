// Package window is the Window operator.
//
// Rows are scattered by the hash of their partition keys, and spill if they must.
// A worker then loads one share at a time, sorts it into a sheet, and computes each
// call for the whole sheet. So one partition of the window must fit in memory.
package window

import (
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/vector"
)

// Run is the operator.
func Run(task *pipeline.Task, node *plan.Window, input pipeline.Input, out pipeline.Sink) error {
	w := &window{task: task, input: node.Input.Columns(), spiller: spill.NewSpiller(task, spill.Window)}
	defer w.spiller.Close()
	for _, column := range node.Partition {
		w.partition = append(w.partition, sort.Key{Position: plan.Position(w.input, column.ID)})
	}
	w.order = sort.Keys(node.Order, w.input)
	for i := range node.Calls {
		c, err := newCall(task.Env, &node.Calls[i])
		if err != nil {
			return err
		}
		w.calls = append(w.calls, c)
	}
	if err := input(w.openLane); err != nil {
		return err
	}
	return w.finish(out)
}

type window struct {
	task             *pipeline.Task
	spiller          *spill.Spiller
	input            []expr.Column
	partition, order []sort.Key
	calls            []*call

	mu    sync.Mutex
	lanes []*spill.Partitions
}

func (w *window) newPartitions() *spill.Partitions {
	var positions []int
	for _, key := range w.partition {
		positions = append(positions, key.Position)
	}
	return w.spiller.NewPartitions(plan.Types(w.input), positions)
}

func (w *window) openLane(*pipeline.Worker) pipeline.Lane {
	shares := w.newPartitions()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lanes = append(w.lanes, shares)
	return pipeline.Push(func(b *vector.Batch) error {
		shares.Add(b)
		return shares.Relieve()
	})
}

func (w *window) finish(out pipeline.Sink) error {
	all, rows, size := w.newPartitions(), 0, int64(0)
	for _, shares := range w.lanes {
		all.Take(shares)
	}
	for i := range spill.Fanout {
		n, bytes := all.Partition(i).Extent()
		rows, size = rows+n, size+bytes
	}
	if rows == 0 {
		return nil
	}
	// A small input is one sheet, so that it comes out sorted, as it does from PostgreSQL.
	if len(w.partition) == 0 || rows <= smallInput && size <= w.spiller.Room() {
		whole := all.Partition(0)
		for i := 1; i < spill.Fanout; i++ {
			whole.Take(all.Partition(i))
		}
		return w.task.Single(out, func(next pipeline.Lane) error { return w.process(whole, next) })
	}
	return w.task.Morsels(w.task.Workers(), spill.Fanout, out, func(next pipeline.Lane) func(int) error {
		return func(i int) error {
			return all.Visit(i, func(share *spill.Buffer) error { return w.process(share, next) })
		}
	})
}

const smallInput = 8 * vector.BatchSize

// column is the result of a call: row i has values[picks[i]], or values[i] if picks is nil.
type column struct {
	values *vector.Vector
	picks  []int32
}

// process computes the calls over whole partitions, and pushes their rows.
func (w *window) process(rows *spill.Buffer, next pipeline.Lane) error {
	account := w.task.Account.Child("a window partition", 0)
	defer account.Close()
	s, err := w.newSheet(rows, account)
	if err != nil {
		return err
	}
	results := make([]column, len(w.calls))
	for i, c := range w.calls {
		if results[i], err = s.compute(c); err != nil {
			return err
		}
		if err := s.check(); err != nil {
			return err
		}
	}
	var out vector.Batch
	pickers := make([]vector.Picker, len(results))
	return s.eachBatch(func(from int, b *vector.Batch) error {
		out = vector.Batch{Len: b.Len, Columns: append(out.Columns[:0], b.Columns...)}
		for i, result := range results {
			if result.picks == nil {
				out.Columns = append(out.Columns, new(result.values.Slice(from, from+b.Len)))
			} else {
				out.Columns = append(out.Columns, pickers[i].Pick(result.values, result.picks[from:from+b.Len]))
			}
		}
		return next.Push(&out)
	})
}

func (s *sheet) compute(c *call) (column, error) {
	switch c.Func {
	case plan.RowNumber, plan.Rank, plan.DenseRank, plan.PercentRank, plan.CumeDist:
		return s.rank(c), nil
	case plan.Ntile:
		return s.ntile(c)
	case plan.Lag, plan.Lead:
		return s.shift(c)
	}
	frames, err := s.newFrames(c)
	defer frames.free()
	if err != nil {
		return column{}, err
	}
	if c.Func == "" {
		return s.aggregate(c, frames)
	}
	return s.nthValue(c, frames)
}
