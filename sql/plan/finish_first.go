package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// FinishFirst runs each of Before to its end, in order, and drops their rows. Then it gives the rows of Last.
// It is how a write inside WITH runs whole, however few of its rows are read.
type FinishFirst struct {
	Annotations
	Before []Node
	Last   Node
}

func (f *FinishFirst) Columns() []expr.Column         { return f.Last.Columns() }
func (f *FinishFirst) Exprs() []**expr.Expr           { return nil }
func (f *FinishFirst) DefinedColumns() []*expr.Column { return nil }
func (f *FinishFirst) KeyColumns() []*expr.Column     { return nil }
func (f *FinishFirst) IsPure() bool                   { return false }
func (f *FinishFirst) Accept(visitor Visitor)         { visitor.VisitFinishFirst(f) }

func (f *FinishFirst) Inputs() (inputs []*Node) {
	for i := range f.Before {
		inputs = append(inputs, &f.Before[i])
	}
	return append(inputs, &f.Last)
}

func (f *FinishFirst) Clone() Node {
	c := *f
	c.Before = slices.Clone(c.Before)
	return &c
}

func (f *FinishFirst) Heading(bool) (name, detail string) { return "FinishFirst", "" }

func (f *FinishFirst) Describe(Printer) {}
