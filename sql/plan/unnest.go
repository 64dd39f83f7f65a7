package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
)

// Unnest extends each input row with the rows of set-returning calls. The calls
// advance in step, and those that end early give nulls.
type Unnest struct {
	Unary
	Calls []SetCall
	// Ordinality, unless its ID is zero, numbers each input row's output from 1.
	Ordinality expr.Column
	// Failure, unless its ID is zero, is null but in a row that stands for a call's data error, which it holds packed.
	Failure expr.Column
}

// SetCall is a call of a set-returning function.
type SetCall struct {
	Func   *function.Set
	Args   []*expr.Expr
	Output []expr.Column
}

func (u *Unnest) Columns() []expr.Column {
	columns := slices.Clone(u.Input.Columns())
	for _, call := range u.Calls {
		columns = append(columns, call.Output...)
	}
	if u.Ordinality.ID != 0 {
		columns = append(columns, u.Ordinality)
	}
	if u.Failure.ID != 0 {
		columns = append(columns, u.Failure)
	}
	return columns
}

func (u *Unnest) Exprs() (all []**expr.Expr) {
	for _, call := range u.Calls {
		all = append(all, places(call.Args)...)
	}
	return all
}

func (u *Unnest) KeyColumns() []*expr.Column { return nil }
func (u *Unnest) IsPure() bool               { return true }
func (u *Unnest) Accept(visitor Visitor)     { visitor.VisitUnnest(u) }

func (u *Unnest) DefinedColumns() (all []*expr.Column) {
	for _, call := range u.Calls {
		all = append(all, addresses(call.Output)...)
	}
	return appendPresent(appendPresent(all, &u.Ordinality), &u.Failure)
}

func (u *Unnest) Clone() Node {
	c := *u
	c.Calls = slices.Clone(c.Calls)
	for i, call := range c.Calls {
		c.Calls[i].Args, c.Calls[i].Output = slices.Clone(call.Args), slices.Clone(call.Output)
	}
	return &c
}

func (u *Unnest) Heading(bool) (name, detail string) { return "Unnest", "" }

func (u *Unnest) Describe(out Printer) {
	for _, call := range u.Calls {
		out.Property("call", list(call.Output, out.Column)+" := "+call.Func.Name+"("+list(call.Args, out.Expr)+")")
	}
	if u.Failure.ID != 0 {
		out.Property("errors", out.Column(u.Failure))
	}
}
