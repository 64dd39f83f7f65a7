package scan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// compute returns the rows of a system relation, in one morsel.
func (s *scanning) compute(relation *catalog.Virtual) (plan.Feed, error) {
	var columns []types.Type
	for _, column := range relation.Columns {
		columns = append(columns, column.Type)
	}
	rows := vector.NewTable(columns, nil)
	err := relation.Fill(rows, s.preselect)
	return &batchFeed{rows.Batch()}, err
}

// preselect is a catalog.Preselect. A candidate need not be a row, so a condition that fails on one only ends the narrowing.
func (s *scanning) preselect(candidates int, known map[int]*vector.Vector) (kept []int, narrowed bool) {
	part := s.partOver(known)
	if len(part.Read) == 0 {
		return nil, false
	}
	var columns []expr.Column
	var keys []*vector.Vector
	for _, column := range part.Read {
		columns, keys = append(columns, column.Column), append(keys, known[column.Place])
	}
	tests := (&scanning{task: s.task, node: part, registry: s.registry}).newTests(columns)
	var picker vector.BatchPicker
	for first := 0; first < candidates; first += vector.BatchSize {
		rows, err := tests.rows(picker.Slice(keys, first, min(first+vector.BatchSize, candidates)))
		if err != nil {
			return nil, false
		}
		for _, row := range rows {
			kept = append(kept, first+int(row))
		}
	}
	return kept, true
}

// partOver returns a scan with just the conditions that read only known columns, and with just the columns that those read.
func (s *scanning) partOver(known map[int]*vector.Vector) *plan.Scan {
	needsOthers := func(e *expr.Expr) bool {
		read := e.Columns()
		return e.IsVolatile() || slices.ContainsFunc(s.node.Read, func(c plan.ScanColumn) bool { return read.Has(c.ID) && known[c.Place] == nil })
	}
	part := s.node.Clone().(*plan.Scan)
	conditions := slices.DeleteFunc(slices.Clone(part.Filter.Conjuncts()), needsOthers)
	part.Filter = expr.And(conditions...)
	part.Dynamic = slices.DeleteFunc(part.Dynamic, func(target plan.FilterTarget) bool { return needsOthers(target.Key) })
	for _, target := range part.Dynamic {
		conditions = append(conditions, target.Key)
	}
	part.Read = slices.DeleteFunc(part.Read, func(c plan.ScanColumn) bool {
		return !slices.ContainsFunc(conditions, func(e *expr.Expr) bool { return e.Columns().Has(c.ID) })
	})
	return part
}

// batchFeed has one morsel.
type batchFeed struct{ rows *vector.Batch }

func (f *batchFeed) Next() (plan.Morsel, error) {
	rows := f.rows
	if rows == nil {
		return nil, nil
	}
	f.rows = nil
	return func(emit func(*vector.Batch) error) error { return emit(rows) }, nil
}
