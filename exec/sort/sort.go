// Package sort orders rows: in memory, by merging sorted streams, and as the Sort operator.
//
// Each worker sorts its rows into runs, which are kept or spilled, and one merges
// them. When only the top rows are wanted, a worker keeps no more than those.
package sort

import (
	"sync"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/exec/spill"
	"github.com/shoaldb/shoal/sql/memory"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// Run is the Sort operator. It opens one lane of out.
func Run(task *pipeline.Task, node *plan.Sort, input pipeline.Input, out pipeline.Sink) error {
	s := &sorting{
		task: task, spiller: spill.NewSpiller(task, spill.Sort),
		keys: Keys(node.Keys, node.Columns()), columns: plan.Types(node.Columns()), top: int(node.Top),
	}
	defer s.spiller.Close()
	if err := input(s.open); err != nil {
		return err
	}
	streams := make([]Stream, len(s.runs))
	for i, run := range s.runs {
		streams[i] = spill.Stream(run.Chunks())
	}
	return task.Single(out, func(next pipeline.Lane) error { return Merge(s.keys, s.columns, streams, next) })
}

type sorting struct {
	task    *pipeline.Task
	spiller *spill.Spiller
	keys    []Key
	columns []types.Type
	top     int

	mu   sync.Mutex
	runs []*spill.Buffer
}

func (s *sorting) open(*pipeline.Worker) pipeline.Lane {
	return &lane{sorting: s, rows: s.spiller.NewTable(s.columns)}
}

type lane struct {
	*sorting
	rows *vector.Table

	// cutoff is the first key of the last row that is still among the top, once that is known.
	cutoff *vector.Vector
	repeat vector.Picker
	marks  []bool
	kept   []int32
}

func (l *lane) Push(b *vector.Batch) error {
	if l.cutoff == nil {
		l.rows.Append(b)
	} else {
		l.rows.AppendRows(b.Columns, l.contenders(b))
	}
	if l.top > 0 && l.rows.Len/2 >= max(l.top, vector.BatchSize/2) {
		l.keepTop()
	}
	// A run's rows are numbered in 32 bits.
	const maxRunRows = 1 << 30
	wanted, err := l.spiller.Wanted()
	if !wanted && l.rows.Len < maxRunRows {
		return err
	}
	return l.endRun(wanted)
}

func (l *lane) Close() error { return l.endRun(false) }

// contenders returns the rows whose first key is not beyond the cutoff.
func (l *lane) contenders(b *vector.Batch) []int32 {
	key, relation := l.keys[0], vector.LessOrEqual
	if key.Descending {
		relation = relation.Mirrored()
	}
	column, cutoff := b.Columns[key.Position], l.cutoff.Slice(0, b.Len)
	l.marks = vector.Sized(l.marks, b.Len)
	vector.Compare(relation, column, &cutoff, l.marks)
	for i, null := range column.Nulls {
		if null {
			l.marks[i] = key.NullsFirst
		}
	}
	l.kept = vector.TrueRows(l.marks, l.kept)
	return l.kept
}

func (l *lane) keepTop() {
	batch, top := l.rows.Batch(), l.spiller.NewTable(l.columns)
	order := Order(l.keys, batch, l.task.Account)
	top.AppendRows(batch.Columns, order[:l.top])
	if len(l.keys) > 0 {
		column := batch.Columns[l.keys[0].Position]
		if last := column.Value(int(order[l.top-1])); !last.Null {
			l.cutoff = l.repeat.Repeat(vector.FromValues(column.Type, last), 0, vector.BatchSize)
		}
	}
	memory.Free(l.task.Account, order)
	l.rows.Free()
	l.rows = top
}

func (l *lane) endRun(toDisk bool) error {
	if l.rows.Len == 0 {
		return nil
	}
	batch, run := l.rows.Batch(), l.spiller.NewBuffer(l.columns)
	order := Order(l.keys, batch, l.task.Account)
	defer memory.Free(l.task.Account, order)
	defer l.rows.Free()
	if l.top > 0 {
		order = order[:min(len(order), l.top)]
	}
	for from := 0; from < len(order); from += vector.BatchSize {
		run.AppendRows(batch.Columns, order[from:min(from+vector.BatchSize, len(order))])
		// The merge holds one chunk of every run, so those on disk are small.
		if toDisk {
			if err := run.Spill(); err != nil {
				return err
			}
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.runs = append(l.runs, run)
	return nil
}
