package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Recursive gives the rows of Start, then of Step run on the last round's rows
// until there are none. Both pair with Output by position. It runs on one node.
type Recursive struct {
	Annotations
	Shared      SharedID
	Name        string
	Output      []expr.Column
	Start, Step Node
	// Distinct drops the rows that any round has given before.
	Distinct bool
}

func (r *Recursive) Columns() []expr.Column         { return r.Output }
func (r *Recursive) Inputs() []*Node                { return []*Node{&r.Start, &r.Step} }
func (r *Recursive) Exprs() []**expr.Expr           { return nil }
func (r *Recursive) DefinedColumns() []*expr.Column { return addresses(r.Output) }
func (r *Recursive) KeyColumns() []*expr.Column     { return nil }
func (r *Recursive) IsPure() bool                   { return true }
func (r *Recursive) Accept(visitor Visitor)         { visitor.VisitRecursive(r) }

func (r *Recursive) Clone() Node {
	c := *r
	c.Output = slices.Clone(c.Output)
	return &c
}

func (r *Recursive) Heading(bool) (name, detail string) { return "Recursive", r.Name }

func (r *Recursive) Describe(out Printer) { describeColumns(out, r) }
