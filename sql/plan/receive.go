package plan

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Receive gives the rows that the peers of a fragment send to this node.
type Receive struct {
	Annotations
	From   FragmentID
	Output []expr.Column
	// Order, unless empty, is how each sender's rows are sorted. They are merged to keep it.
	Order []SortKey
}

func (r *Receive) Columns() []expr.Column         { return r.Output }
func (r *Receive) Inputs() []*Node                { return nil }
func (r *Receive) Exprs() []**expr.Expr           { return nil }
func (r *Receive) DefinedColumns() []*expr.Column { return addresses(r.Output) }
func (r *Receive) KeyColumns() []*expr.Column     { return appendSortColumns(nil, r.Order) }
func (r *Receive) IsPure() bool                   { return true }
func (r *Receive) Accept(visitor Visitor)         { visitor.VisitReceive(r) }

func (r *Receive) Clone() Node {
	c := *r
	c.Output = slices.Clone(c.Output)
	c.Order = slices.Clone(c.Order)
	return &c
}

func (r *Receive) Heading(bool) (name, detail string) {
	return "Receive", fmt.Sprintf("from fragment %d", r.From)
}

func (r *Receive) Describe(out Printer) { out.Property("merge", list(r.Order, out.SortKey)) }
