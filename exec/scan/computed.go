package scan

import (
	"slices"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/datafile"
)

// compute returns the rows of a system relation: a morsel for each part that the filters leave, or one for all.
func (s *feedScan) compute(relation *catalog.Virtual) (plan.Feed, error) {
	if relation.Parts == nil {
		rows, err := s.fill(relation, relation.Fill)
		return &morselFeed{func(emit func(*vector.Batch) error) error { return emit(rows) }}, err
	}
	parts, err := relation.Parts()
	var feed morselFeed
	for _, part := range parts {
		if s.keepsGroup(s.boundsOf(part)) {
			feed = append(feed, func(emit func(*vector.Batch) error) error { return s.readPart(relation, part, emit) })
		}
	}
	return &feed, err
}

func (s *feedScan) boundsOf(part catalog.Part) datafile.Bounds {
	return func(column int) (least, greatest types.Value) {
		if bound, known := part.Greatest[s.node.Read[column].Stored.Name]; known {
			return types.Null, bound
		}
		return types.Null, types.Null
	}
}

func (s *feedScan) readPart(relation *catalog.Virtual, part catalog.Part, emit func(*vector.Batch) error) error {
	var fill catalog.Fill
	err := s.task.Wait(pipeline.ForStore, func() (err error) {
		fill, err = part.Load()
		return err
	})
	if err != nil {
		return err
	}
	rows, err := s.fill(relation, fill)
	if err != nil {
		return err
	}
	return emit(rows)
}

func (s *feedScan) fill(relation *catalog.Virtual, fill catalog.Fill) (*vector.Batch, error) {
	var columns []types.Type
	for _, column := range relation.Columns {
		columns = append(columns, column.Type)
	}
	rows := vector.NewTable(columns, nil)
	err := fill(rows, s.preselect)
	return rows.Batch(), err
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

// morselFeed has the morsels that have yet to be taken.
type morselFeed []plan.Morsel

func (f *morselFeed) Next() (next plan.Morsel, _ error) {
	if len(*f) > 0 {
		next, *f = (*f)[0], (*f)[1:]
	}
	return next, nil
}
