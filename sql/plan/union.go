package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Union gives the rows of all its branches, whose columns pair with Output by position.
type Union struct {
	Annotations
	Output   []expr.Column
	Branches []Node
}

func (u *Union) Columns() []expr.Column { return u.Output }
func (u *Union) Exprs() []**expr.Expr   { return nil }

func (u *Union) Inputs() []*Node {
	inputs := make([]*Node, len(u.Branches))
	for i := range inputs {
		inputs[i] = &u.Branches[i]
	}
	return inputs
}

func (u *Union) DefinedColumns() []*expr.Column { return addresses(u.Output) }
func (u *Union) KeyColumns() []*expr.Column     { return nil }
func (u *Union) IsPure() bool                   { return true }
func (u *Union) Accept(visitor Visitor)         { visitor.VisitUnion(u) }

func (u *Union) Clone() Node {
	c := *u
	c.Output = slices.Clone(c.Output)
	c.Branches = slices.Clone(c.Branches)
	return &c
}

func (u *Union) Heading(bool) (name, detail string) { return "Union", "" }

func (u *Union) Describe(out Printer) { describeColumns(out, u) }
