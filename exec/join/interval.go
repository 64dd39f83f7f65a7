package join

import (
	"cmp"
	"context"
	"slices"
	search "sort"

	"github.com/shoaldb/shoal/exec/sort"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// bound is an inequality between two values, by their positions in the sides.
type bound struct{ probe, build int }

// findBounds computes a bound's values for every row, so it takes none that could fail after a term that might guard it.
func (s *shape) findBounds() {
	guarded := false
	for _, term := range s.condition.Conjuncts() {
		taken := (!guarded || term.IsTrivial()) && s.takeBound(term)
		guarded = guarded || !taken
	}
}

func (s *shape) takeBound(term *expr.Expr) bool {
	if term.Op != expr.OpCompare || term.Args[0].Type.Base() != term.Args[1].Type.Base() || term.IsVolatile() {
		return false
	}
	ofBuild, relation, ofProbe := term.Args[0], term.Relation, term.Args[1]
	if !s.build.gives(ofBuild) {
		ofBuild, relation, ofProbe = ofProbe, relation.Mirrored(), ofBuild
	}
	place := map[vector.Relation]**bound{vector.Less: &s.low, vector.Greater: &s.high}[relation&^vector.Equal]
	if place == nil || *place != nil || !s.build.gives(ofBuild) || !s.probe.gives(ofProbe) {
		return false
	}
	*place = &bound{s.probe.add(ofProbe), s.build.add(ofBuild)}
	return true
}

func (s *side) gives(e *expr.Expr) bool {
	columns := e.Columns()
	return !columns.IsEmpty() && columns.SubsetOf(expr.SetOf(s.input))
}

// intervals narrows a join without keys to a run of build rows for each probe row. The rows are sorted by their
// low value, so those that are too high come last; before the run, not even the highest high value reaches.
type intervals struct {
	sorted []int32
	// highest is, for each place in sorted, the row with the greatest high value so far.
	highest []int32
}

// fewestToSort is the build rows below which trying every pair is as fast.
const fewestToSort = 16

// newIntervals returns nil if they would not help.
func newIntervals(ctx context.Context, s *shape, t *table, account *memory.Account) (*intervals, error) {
	by := cmp.Or(s.low, s.high)
	if by == nil || t.rows < fewestToSort {
		return nil, nil
	}
	all, err := sort.Order(ctx, []sort.Key{{Position: by.build}}, &vector.Batch{Len: t.rows, Columns: t.columns}, account)
	if err != nil {
		return nil, err
	}
	low, high := t.columns[by.build], t.columns[cmp.Or(s.high, s.low).build]
	x := &intervals{sorted: slices.DeleteFunc(all, func(row int32) bool { return low.IsNull(int(row)) || high.IsNull(int(row)) })}
	x.highest = memory.Make[int32](account, len(x.sorted))
	for i, row := range x.sorted {
		x.highest[i] = row
		if i > 0 && vector.CompareRows(high, int(x.highest[i-1]), high, int(row)) > 0 {
			x.highest[i] = x.highest[i-1]
		}
	}
	return x, nil
}

// run returns the build rows that may match a probe row.
func (p *prober) run(row int) []int32 {
	x := p.table.intervals
	// first returns the first of rows whose value is not before the probe's, or with strictly 1, is after it.
	first := func(b *bound, rows []int32, strictly int) int {
		build, probe := p.table.columns[b.build], p.batch.Columns[b.probe]
		return search.Search(len(rows), func(i int) bool { return vector.CompareRows(build, int(rows[i]), probe, row) >= strictly })
	}
	from, to := 0, len(x.sorted)
	for _, b := range [...]*bound{p.low, p.high} {
		if b != nil && p.batch.Columns[b.probe].IsNull(row) {
			return nil
		}
	}
	if p.low != nil {
		to = first(p.low, x.sorted, 1)
	}
	if p.high != nil {
		from = first(p.high, x.highest[:to], 0)
	}
	return x.sorted[from:to]
}

// walkIntervals is walk for a table that has intervals. It follows one probe row's run at a time.
func (p *prober) walkIntervals(rows []int32, settled []bool, found func(left, right []int32) error) error {
	left, right := p.left[:0], p.right[:0]
	flush := func() error {
		keptLeft, keptRight, err := p.confirm(p.table.index, left, right)
		p.left, p.right, left, right = left, right, left[:0], right[:0]
		if err == nil && len(keptLeft) > 0 {
			err = found(keptLeft, keptRight)
		}
		return cmp.Or(err, p.task.Yield())
	}
	for _, row := range rows {
		for run := p.run(int(row)); len(run) > 0 && (settled == nil || !settled[row]); {
			n := min(len(run), vector.BatchSize-len(right))
			right, run = append(right, run[:n]...), run[n:]
			for range n {
				left = append(left, row)
			}
			if len(right) < vector.BatchSize {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
