package plan

import (
	"github.com/shoaldb/shoal/sql/expr"
)

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Unary
	Condition *expr.Expr
}

func (f *Filter) Columns() []expr.Column         { return f.Input.Columns() }
func (f *Filter) Exprs() []**expr.Expr           { return []**expr.Expr{&f.Condition} }
func (f *Filter) DefinedColumns() []*expr.Column { return nil }
func (f *Filter) KeyColumns() []*expr.Column     { return nil }
func (f *Filter) IsPure() bool                   { return true }
func (f *Filter) Accept(visitor Visitor)         { visitor.VisitFilter(f) }
func (f *Filter) Clone() Node                    { return new(*f) }

func (f *Filter) Heading(bool) (name, detail string) { return "Filter", "" }

func (f *Filter) Describe(out Printer) { out.Property("condition", out.Expr(f.Condition)) }
