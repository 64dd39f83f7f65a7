package plan

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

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

func (e *External) Columns() []expr.Column         { return e.Output }
func (e *External) Inputs() []*Node                { return nil }
func (e *External) Exprs() []**expr.Expr           { return appendPlace(nil, &e.Hint) }
func (e *External) DefinedColumns() []*expr.Column { return addresses(e.Output) }
func (e *External) KeyColumns() []*expr.Column     { return nil }
func (e *External) IsPure() bool                   { return true }
func (e *External) Accept(visitor Visitor)         { visitor.VisitExternal(e) }

func (e *External) Clone() Node {
	c := *e
	c.Output = slices.Clone(c.Output)
	c.From = slices.Clone(c.From)
	return &c
}

func (e *External) Heading(bool) (name, detail string) { return "External", e.Name }

func (e *External) Describe(out Printer) { describeColumns(out, e) }

// Feed cuts an input into morsels. Next is called by one worker at a time and may
// block; it returns nil at the end. The morsels then run in parallel.
type Feed interface {
	Next() (Morsel, error)
}

// Morsel produces some consecutive rows of a Feed, in batches of any length.
type Morsel func(emit func(*vector.Batch) error) error
