package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// Ordinality extends each row with a bigint that rises in the order of the input on each node, with gaps.
// Unlike row_number() it holds no rows, and needs no exchange.
type Ordinality struct {
	Unary
	Number expr.Column
}

func (o *Ordinality) Columns() []expr.Column         { return append(slices.Clip(o.Input.Columns()), o.Number) }
func (o *Ordinality) Exprs() []**expr.Expr           { return nil }
func (o *Ordinality) DefinedColumns() []*expr.Column { return []*expr.Column{&o.Number} }
func (o *Ordinality) KeyColumns() []*expr.Column     { return nil }
func (o *Ordinality) IsPure() bool                   { return true }
func (o *Ordinality) Accept(visitor Visitor)         { visitor.VisitOrdinality(o) }
func (o *Ordinality) Clone() Node                    { return new(*o) }

func (o *Ordinality) Heading(bool) (name, detail string) { return "Ordinality", "" }

func (o *Ordinality) Describe(out Printer) { out.Property("number", out.Column(o.Number)) }
