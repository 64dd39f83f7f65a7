package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
)

// NextValues extends each row with the next values of some sequences. It is nextval for a load: any node
// can run it, by leasing from the coordinator just the values that a morsel needs, and they follow the input's order.
type NextValues struct {
	Unary
	// Output has a bigint for each of Sequences. One that is listed twice gives each row two values in a row.
	Sequences []catalog.ID
	Output    []expr.Column
}

func (n *NextValues) Columns() []expr.Column         { return slices.Concat(n.Input.Columns(), n.Output) }
func (n *NextValues) Exprs() []**expr.Expr           { return nil }
func (n *NextValues) DefinedColumns() []*expr.Column { return addresses(n.Output) }
func (n *NextValues) KeyColumns() []*expr.Column     { return nil }
func (n *NextValues) IsPure() bool                   { return false }
func (n *NextValues) Accept(visitor Visitor)         { visitor.VisitNextValues(n) }

func (n *NextValues) Clone() Node {
	c := *n
	c.Output = slices.Clone(c.Output)
	return &c
}

func (n *NextValues) Heading(bool) (name, detail string) { return "NextValues", "" }

func (n *NextValues) Describe(out Printer) { out.Property("columns", list(n.Output, out.Column)) }
