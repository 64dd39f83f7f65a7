package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
)

// Filter keeps the rows for which Condition is true.
type Filter struct {
	Unary
	Condition *expr.Expr
}

func (f *Filter) Columns() []expr.Column { return f.Input.Columns() }
func (f *Filter) Exprs() []**expr.Expr   { return []**expr.Expr{&f.Condition} }

// Project computes Output[i] as Values[i]. A column that it only passes along may keep its id.
type Project struct {
	Unary
	Output []expr.Column
	Values []*expr.Expr
}

// Keep returns a Project that passes the columns along.
func Keep(input Node, columns []expr.Column) *Project {
	p := &Project{Unary: Over(input)}
	for _, column := range columns {
		p.Add(column, column.Ref())
	}
	return p
}

// Add appends an output column.
func (p *Project) Add(column expr.Column, value *expr.Expr) {
	p.Output, p.Values = append(p.Output, column), append(p.Values, value)
}

func (p *Project) Columns() []expr.Column { return p.Output }
func (p *Project) Exprs() []**expr.Expr   { return places(p.Values) }

// Expand gives each input row once for every projection, as grouping sets need.
type Expand struct {
	Unary
	Output      []expr.Column
	Projections [][]*expr.Expr
}

func (e *Expand) Columns() []expr.Column { return e.Output }
func (e *Expand) Exprs() []**expr.Expr   { return places(e.Projections...) }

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
