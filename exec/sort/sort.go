// Package sort orders rows: in memory, by merging sorted streams, and as the Sort operator.
//
// It is an external merge sort: each worker radix-sorts its rows into runs, which are kept or
// spilled, and one merges them. When only the top rows are wanted, a worker keeps no more than those.
package sort

import (
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/exec/dynfilter"
	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Run is the Sort operator. It opens one local sink of out, which must watch for cancellation.
func Run(task *pipeline.Task, node *plan.Sort, registry *dynfilter.Registry, input pipeline.Input, out pipeline.Sink) error {
	s := &sorting{
		task: task, spiller: spill.NewSpiller(task, spill.Sort),
		keys: Keys(node.Keys, node.Columns()), columns: plan.Types(node.Columns()), top: int(node.Top),
		registry: registry, filter: node.Cutoff,
	}
	defer s.spiller.Close()
	// In a recursive query the last round's cutoff is still there.
	if err := s.publish(dynfilter.Everything); err != nil {
		return err
	}
	if err := input(s.open); err != nil {
		return err
	}
	if err := s.combineRuns(); err != nil {
		return err
	}
	return task.Single(out, func(next pipeline.LocalSink) error { return s.merge(s.runs, next) })
}

type sorting struct {
	task    *pipeline.Task
	spiller *spill.Spiller
	keys    []Key
	columns []types.Type
	top     int

	registry *dynfilter.Registry
	filter   plan.FilterID
	// cutoff repeats, for a whole batch, the first key of the last row that is still among some worker's top.
	cutoff atomic.Pointer[vector.Vector]

	mu   sync.Mutex
	runs []*spill.Buffer
}

func (s *sorting) publish(summary *dynfilter.Summary) error {
	if s.filter == 0 {
		return nil
	}
	return s.registry.Publish(s.filter, summary)
}

// tighten moves the cutoff to a value, if that is an improvement, and tells the scans.
func (s *sorting) tighten(last types.Value) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := s.keys[0]
	t := s.columns[key.Position]
	if old := s.cutoff.Load(); last.Null || old != nil && !key.notAfter().Holds(types.Compare(t, last, old.Peek(0))) {
		return nil
	}
	s.cutoff.Store(new(vector.Picker).Repeat(vector.FromValues(t, last), 0, vector.BatchSize))
	return s.publish(dynfilter.CutoffAt(last, key.Descending, key.NullsFirst))
}

func (k Key) notAfter() vector.Relation {
	if k.Descending {
		return vector.GreaterOrEqual
	}
	return vector.LessOrEqual
}

func (s *sorting) open(*pipeline.Worker) pipeline.LocalSink {
	return &localSink{sorting: s, rows: s.spiller.NewTable(s.columns)}
}

type localSink struct {
	*sorting
	rows *vector.Table

	marks []bool
	kept  []int32
}

func (l *localSink) Push(b *vector.Batch) error {
	if cutoff := l.cutoff.Load(); cutoff == nil {
		l.rows.Append(b)
	} else {
		l.rows.AppendRows(b.Columns, l.contenders(b, cutoff.Slice(0, b.Len)))
	}
	if l.top > 0 && l.rows.Len/2 >= max(l.top, vector.BatchSize/2) {
		if err := l.keepTop(); err != nil {
			return err
		}
	}
	// A run's rows are numbered in 32 bits.
	const maxRunRows = 1 << 30
	wanted, err := l.spiller.WantedWith(int64(l.rows.Len) * OrderBytesPerRow)
	// The pressure may be another worker's, and tiny runs would not relieve it.
	wanted = wanted && l.spiller.Outgrown(int64(l.rows.Size()+l.rows.Len*OrderBytesPerRow))
	if !wanted && l.rows.Len < maxRunRows {
		return err
	}
	return l.endRun(wanted)
}

func (l *localSink) Close() error { return l.endRun(false) }

// contenders returns the rows whose first key is not beyond the cutoff.
func (l *localSink) contenders(b *vector.Batch, cutoff vector.Vector) []int32 {
	key := l.keys[0]
	column := b.Columns[key.Position]
	l.marks = vector.Sized(l.marks, b.Len)
	vector.Compare(key.notAfter(), column, &cutoff, l.marks)
	for i, null := range column.Nulls {
		if null {
			l.marks[i] = key.NullsFirst
		}
	}
	l.kept = vector.TrueRows(l.marks, l.kept)
	return l.kept
}

func (l *localSink) keepTop() error {
	batch, top := l.rows.Batch(), l.spiller.NewTable(l.columns)
	order, err := Order(l.task.Env.Context, l.keys, batch, l.task.Account)
	if err != nil {
		return err
	}
	top.AppendRows(batch.Columns, order[:l.top])
	memory.Free(l.task.Account, order)
	l.rows.Free()
	l.rows = top
	if len(l.keys) == 0 {
		return nil
	}
	return l.tighten(top.Batch().Columns[l.keys[0].Position].Value(l.top - 1))
}

func (l *localSink) endRun(toDisk bool) error {
	if l.rows.Len == 0 {
		return nil
	}
	batch, run := l.rows.Batch(), l.newRun(toDisk)
	order, err := Order(l.task.Env.Context, l.keys, batch, l.task.Account)
	if err != nil {
		return err
	}
	defer memory.Free(l.task.Account, order)
	defer l.rows.Free()
	if l.top > 0 {
		order = order[:min(len(order), l.top)]
	}
	if err := run.add(batch, order); err != nil {
		return err
	}
	if err := run.end(); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.runs = append(l.runs, run.rows)
	return nil
}
