package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Expand gives each input row once for every projection, as grouping sets need.
type Expand struct {
	Unary
	Output      []expr.Column
	Projections [][]*expr.Expr
}

func (e *Expand) Columns() []expr.Column         { return e.Output }
func (e *Expand) Exprs() []**expr.Expr           { return places(e.Projections...) }
func (e *Expand) DefinedColumns() []*expr.Column { return addresses(e.Output) }
func (e *Expand) KeyColumns() []*expr.Column     { return nil }
func (e *Expand) IsPure() bool                   { return true }
func (e *Expand) Accept(visitor Visitor)         { visitor.VisitExpand(e) }

func (e *Expand) Clone() Node {
	c := *e
	c.Output = slices.Clone(c.Output)
	c.Projections = cloneRows(c.Projections)
	return &c
}

func (e *Expand) Heading(bool) (name, detail string) { return "Expand", "" }

func (e *Expand) Describe(out Printer) {
	for _, values := range e.Projections {
		describeProjection(out, e.Output, values)
	}
}
