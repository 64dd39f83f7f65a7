package plan

import (
	"slices"

	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Scan reads a stored table.
type Scan struct {
	Annotations
	Table    *catalog.Table
	Contents *catalog.Contents
	// Read lists the columns that Filter or Output needs.
	Read []ScanColumn
	// Filter, unless nil, prunes blocks by their bounds and then rows.
	Filter *expr.Expr
	// Dynamic lists the filters that arrive while the query runs.
	Dynamic []FilterTarget
	// Output is some of Read.
	Output []expr.Column
}

// ScanColumn is a table's column under its id in the plan.
type ScanColumn struct {
	expr.Column
	Stored catalog.Column
}

func (s *Scan) Columns() []expr.Column { return s.Output }
func (s *Scan) Inputs() []*Node        { return nil }
func (s *Scan) Exprs() []**expr.Expr   { return appendPlace(nil, &s.Filter) }

// Values is a list of rows. One row without columns is the input of a SELECT without FROM.
type Values struct {
	Annotations
	Output []expr.Column
	Tuples [][]*expr.Expr
}

func (v *Values) Columns() []expr.Column { return v.Output }
func (v *Values) Inputs() []*Node        { return nil }
func (v *Values) Exprs() []**expr.Expr   { return places(v.Tuples...) }

// ConstantRow returns the values of a subtree that is just one row of constants.
func ConstantRow(node Node) (row []*expr.Expr, is bool) {
	project, is := node.(*Project)
	if !is {
		return nil, false
	}
	input, is := project.Input.(*Values)
	return project.Values, is && len(input.Tuples) == 1 && len(input.Output) == 0 &&
		!slices.ContainsFunc(project.Values, func(e *expr.Expr) bool { return e.Op != expr.OpConst })
}

// External reads rows from outside the store. It has either Open or Files.
type External struct {
	Annotations
	Name   string
	Output []expr.Column
	// Open gives what only the coordinator can reach: a system table, or the input of COPY.
	Open func(ctx context.Context) (Feed, error)

	Files *Files
	// From holds, for each of Output, its place among the columns of Files.
	From []int
	// Hint, unless nil, is a condition that is applied above. Parts of files that cannot meet it may be skipped.
	Hint *expr.Expr
}

func (e *External) Columns() []expr.Column { return e.Output }
func (e *External) Inputs() []*Node        { return nil }
func (e *External) Exprs() []**expr.Expr   { return appendPlace(nil, &e.Hint) }

// Feed cuts an input into morsels. Next is called by one worker at a time and may
// block; it returns nil at the end. The morsels then run in parallel.
type Feed interface {
	Next() (Morsel, error)
}

// Morsel produces some consecutive rows of a Feed, in batches of any length.
type Morsel func(emit func(*vector.Batch) error) error

// FilterID identifies a dynamic filter within a statement.
type FilterID int32

// FilterSource is a dynamic filter as its join sees it: the set of values that Keys[Key].Right takes.
type FilterSource struct {
	ID  FilterID
	Key int
	// Global is set when a target is in another fragment. Each of the join's peers
	// then reports its part to each of the targets' peers, which merge them.
	Global bool
}

// FilterTarget is a dynamic filter as a scan sees it: a row whose Key is not in the set can be dropped.
type FilterTarget struct {
	ID  FilterID
	Key *expr.Expr // over the scan's Read
}
