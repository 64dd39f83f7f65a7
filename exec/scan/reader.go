package scan

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// reader is one worker of a scan.
type reader struct {
	*scanning
	next pipeline.LocalSink

	*tests
	// tested and output are the columns that the tests read, and those that go on.
	tested, output columns

	current morsel
	fetched *block.Fetch
	pinned  []pinnedColumn // for each of the scan's Read
	// deleted marks the morsel's rows that are gone, if its block has any. live is scratch for the others.
	deleted []bool
	live    []int32
	// waiting holds rows of the block that have passed, until there are enough for a batch.
	waiting []int32
}

type pinnedColumn struct {
	block.Pinned
	loaded bool
}

// columns is some of the scan's Read.
type columns struct {
	positions []int
	whole     []*vector.Packed // nil until the block's are loaded
	picker    vector.BatchPicker
}

func newReader(s *scanning, next pipeline.LocalSink) *reader {
	r := &reader{scanning: s, next: next, pinned: make([]pinnedColumn, len(s.node.Read))}
	needed := expr.And(s.node.Filter).Columns()
	for _, target := range s.node.Dynamic {
		needed = needed.Union(target.Key.Columns())
	}
	var read, tested []expr.Column
	for position, column := range s.node.Read {
		read = append(read, column.Column)
		if needed.Has(column.ID) {
			tested, r.tested.positions = append(tested, column.Column), append(r.tested.positions, position)
		}
	}
	for _, column := range s.node.Output {
		r.output.positions = append(r.output.positions, plan.Position(read, column.ID))
	}
	r.tests = s.newTests(tested)
	return r
}

func (r *reader) read(m morsel) (err error) {
	// A block is counted by the worker that has its first rows.
	if r.prunes(m) {
		r.ahead.finish(m, false)
		r.task.Stats.Add("dynamic_filter_blocks_pruned", int64(vector.Bit(!m.further)))
		r.task.Stats.Add("rows_to_read", -int64(m.to-m.from))
		return nil
	}
	if !m.further {
		VolumeAt(m.index, int32(m.place)).Count("read", r.task.Stats.Add)
	}
	r.current = m
	defer r.release()
	r.fetched = r.ahead.reach(r, m)
	if r.fetched != nil {
		_ = r.task.Wait(pipeline.ForStore, func() error { r.fetched.Wait(); return nil })
	}
	if m.deleted != nil {
		if r.deleted, err = r.blocks.MarkDeleted(r.task.Env.Context, m.deleted, m.from, m.to, r.deleted); err != nil {
			return err
		}
	}
	if err := r.load(&r.tested); err != nil {
		return err
	}
	for from := m.from; from < m.to; from += vector.BatchSize {
		if err := r.readBatch(from, min(from+vector.BatchSize, m.to)); err != nil {
			return err
		}
		// The most selective filter goes first, as soon as there is some evidence and again for each morsel.
		if from == m.from+2*trialRows {
			slices.SortStableFunc(r.dynamic, func(a, b *dynamicTest) int { return cmp.Compare(a.passRate, b.passRate) })
		}
	}
	return r.flush()
}

func (r *reader) prunes(m morsel) bool {
	return r.task.Env.Settings.EnableBlockPruning &&
		slices.ContainsFunc(r.dynamic, func(d *dynamicTest) bool { return !d.mayMatch(pruner{r.node, m.index}, m.place) })
}

func (r *reader) readBatch(from, to int) error {
	rows, err := r.test(r.tested.picker.SlicePacked(r.tested.whole, from, to), from)
	if err != nil || len(rows) == 0 {
		return err
	}
	if len(r.waiting)+len(rows) > vector.BatchSize {
		if err := r.flush(); err != nil {
			return err
		}
	}
	if len(rows) == to-from && len(r.waiting) == 0 {
		if err := r.load(&r.output); err != nil {
			return err
		}
		return r.next.Push(r.output.picker.SlicePacked(r.output.whole, from, to))
	}
	before := len(r.waiting)
	r.waiting = slices.Grow(r.waiting, len(rows))[:before+len(rows)]
	for i, waiting := 0, r.waiting[before:][:len(rows)]; i < len(rows); i++ {
		waiting[i] = rows[i] + int32(from)
	}
	return nil
}

func (r *reader) test(b *vector.Batch, from int) ([]int32, error) {
	rows, err := r.early.Rows(b)
	if err != nil {
		return nil, err
	}
	// The early tests cannot fail, so it does no harm that they saw deleted rows.
	if r.current.deleted != nil {
		rows = r.withoutDeleted(rows, r.deleted[from-r.current.from:])
	}
	return r.narrow(b, rows)
}

func (r *reader) withoutDeleted(rows []int32, deleted []bool) []int32 {
	r.live = vector.Sized(r.live, len(rows))
	n := 0
	for _, row := range rows {
		r.live[n] = row
		n += 1 - vector.Bit(deleted[row])
	}
	return r.live[:n]
}

func (r *reader) flush() error {
	if len(r.waiting) == 0 {
		return nil
	}
	if err := r.load(&r.output); err != nil {
		return err
	}
	rows := r.waiting
	r.waiting = r.waiting[:0]
	return r.next.Push(r.output.picker.PickPacked(r.output.whole, rows))
}

func (r *reader) load(c *columns) (err error) {
	for _, position := range c.positions[len(c.whole):] {
		pinned := &r.pinned[position]
		if !pinned.loaded {
			pinned.Pinned, err = r.column(position)
			if err != nil {
				return err
			}
			// A cached vector has a user's type as it was when it was decoded.
			pinned.Relabel(r.node.Read[position].Stored.Type)
			pinned.loaded = true
		}
		c.whole = append(c.whole, &pinned.Packed)
	}
	return nil
}

func (r *reader) column(position int) (block.Pinned, error) {
	env, column, m := r.task.Env, &r.node.Read[position], &r.current
	if column.Path != nil {
		return r.pathColumn(position)
	}
	return r.blocks.ColumnRows(env.Context, r.fetched, m.index, m.place, column.Stored, env.Settings.EnableBlockCache, m.from, m.to)
}

func (r *reader) release() {
	for i := range r.pinned {
		r.pinned[i].Release()
	}
	clear(r.pinned)
	r.ahead.finish(r.current, len(r.output.whole) > 0)
	r.tested.whole, r.output.whole = r.tested.whole[:0], r.output.whole[:0]
	r.report(r.task.Stats)
}
