// Package window is the Window operator.
//
// Rows are hash-partitioned by their partition keys, and spill if they must. A worker sorts
// one share at a time into a sortedRun, noting where partitions and peers begin, and then goes
// through it again to compute the calls. Aggregates over moving frames use prefix sums where
// those are exact, and otherwise a segment tree. Everything that grows with the run is in a
// pagedTable, whose pages spill, so a partition need not fit in memory.
package window

import (
	"math"
	"slices"
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Run is the operator.
func Run(task *pipeline.Task, node *plan.Window, input pipeline.Input, out pipeline.Sink) error {
	w := &window{task: task, node: node, input: node.Input.Columns(), spiller: spill.NewSpiller(task, spill.Window)}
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
	if err := input(w.openLocalSink); err != nil {
		return err
	}
	return w.finish(out)
}

type window struct {
	task             *pipeline.Task
	node             *plan.Window
	spiller          *spill.Spiller
	input            []expr.Column
	partition, order []sort.Key
	calls            []*call

	mu         sync.Mutex
	localSinks []*spill.Partitions
}

func (w *window) newPartitions() *spill.Partitions {
	var positions []int
	for _, key := range w.partition {
		positions = append(positions, key.Position)
	}
	return w.spiller.NewPartitions(plan.Types(w.input), positions)
}

func (w *window) openLocalSink(*pipeline.Worker) pipeline.LocalSink {
	shares := w.newPartitions()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.localSinks = append(w.localSinks, shares)
	add := pipeline.Push(func(b *vector.Batch) error {
		shares.Add(b)
		return shares.Relieve()
	})
	if w.node.Top > 0 {
		return w.newTopSink(add)
	}
	return add
}

func (w *window) finish(out pipeline.Sink) error {
	all, rows, size := w.newPartitions(), 0, int64(0)
	for _, shares := range w.localSinks {
		all.Take(shares)
	}
	for i := range spill.Fanout {
		n, bytes := all.Partition(i).Extent()
		rows, size = rows+n, size+bytes
	}
	if rows == 0 {
		return nil
	}
	// A small input is one sorted run, so that it comes out sorted, as it does from PostgreSQL.
	if len(w.partition) == 0 || rows <= smallInput && size <= w.spiller.Room() {
		whole := all.Partition(0)
		for i := 1; i < spill.Fanout; i++ {
			whole.Take(all.Partition(i))
		}
		return w.task.Single(out, func(next pipeline.LocalSink) error { return w.process(whole, next) })
	}
	return w.task.Morsels(w.task.Workers(), spill.Fanout, out, func(next pipeline.LocalSink) func(int) error {
		return func(i int) error {
			return all.Visit(i, func(share *spill.Buffer) error { return w.process(share, next) })
		}
	})
}

const smallInput = 8 * vector.BatchSize

// process computes the calls over whole partitions, and pushes their rows.
func (w *window) process(rows *spill.Buffer, next pipeline.LocalSink) error {
	// Rows are numbered in 32 bits.
	const maxRows = math.MaxInt32 - vector.BatchSize
	if n, _ := rows.Extent(); n > maxRows {
		return sqlerr.New(sqlerr.ProgramLimitExceeded, "a window partition cannot have more than %d rows", maxRows)
	}
	s := w.newSortedRun()
	defer s.close()
	for _, c := range w.calls {
		e, err := s.newEvaluator(c)
		if err != nil {
			return err
		}
		s.evaluators = append(s.evaluators, e)
	}
	if err := w.sorted(rows, s.append); err != nil {
		return err
	}
	return s.emit(next)
}

// sorted empties rows into use, in the order of the window.
func (w *window) sorted(rows *spill.Buffer, use pipeline.Push) error {
	keys, account := slices.Concat(w.partition, w.order), w.task.Account
	if len(keys) == 0 {
		return rows.Drain(use)
	}
	n, size := rows.Extent()
	if tooLarge, err := w.spiller.WantedWith(size + int64(n)*sort.OrderBytesPerRow); err != nil {
		return err
	} else if tooLarge {
		return w.sortedOnDisk(rows, use)
	}
	table := vector.NewTable(plan.Types(w.input), account)
	defer table.Free()
	if err := rows.Drain(func(b *vector.Batch) error { table.Append(b); return nil }); err != nil {
		return err
	}
	order, err := sort.Order(w.task.Env.Context, keys, table.Batch(), account)
	if err != nil {
		return err
	}
	defer memory.Free(account, order)
	var picker vector.BatchPicker
	for some := range slices.Chunk(order, vector.BatchSize) {
		if err := use(picker.Pick(table.Batch().Columns, some)); err != nil {
			return err
		}
	}
	return nil
}

func (w *window) sortedOnDisk(rows *spill.Buffer, use pipeline.Push) error {
	node := &plan.Sort{Unary: w.node.Unary}
	for _, column := range w.node.Partition {
		node.Keys = append(node.Keys, plan.SortKey{Column: column})
	}
	node.Keys = append(node.Keys, w.node.Order...)
	// This sort spills on the window's behalf, whatever is set for others.
	task, env := *w.task, *w.task.Env
	task.Env, env.Settings.SpillableOperatorMask = &env, int(spill.Sort)
	input := func(out pipeline.Sink) error {
		return task.Single(out, func(next pipeline.LocalSink) error { return rows.Drain(next.Push) })
	}
	return sort.Run(&task, node, nil, input, func(*pipeline.Worker) pipeline.LocalSink { return use })
}
