package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Values is a list of rows. One row without columns is the input of a SELECT without FROM.
type Values struct {
	Annotations
	Output []expr.Column
	Tuples [][]*expr.Expr
}

func (v *Values) Columns() []expr.Column         { return v.Output }
func (v *Values) Inputs() []*Node                { return nil }
func (v *Values) Exprs() []**expr.Expr           { return places(v.Tuples...) }
func (v *Values) DefinedColumns() []*expr.Column { return addresses(v.Output) }
func (v *Values) KeyColumns() []*expr.Column     { return nil }
func (v *Values) IsPure() bool                   { return true }
func (v *Values) Accept(visitor Visitor)         { visitor.VisitValues(v) }

func (v *Values) Clone() Node {
	c := *v
	c.Output = slices.Clone(c.Output)
	c.Tuples = cloneRows(c.Tuples)
	return &c
}

func (v *Values) Heading(bool) (name, detail string) { return "Values", "" }

func (v *Values) Describe(out Printer) { describeColumns(out, v) }

// TrimForPeers drops the rows, which only the coordinator reads.
func (v *Values) TrimForPeers() { v.Tuples = nil }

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
