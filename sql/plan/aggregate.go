package plan

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Aggregate gives one row for each distinct value of Keys: the keys, then the
// calls. Without keys it gives exactly one row. DISTINCT, INTERSECT and EXCEPT
// are aggregates too.
type Aggregate struct {
	Unary
	// Keys are columns of the input, and keep their ids.
	Keys  []expr.Column
	Calls []AggregateCall
	// Seeds are values of Keys whose groups exist even without rows: the empty grouping sets.
	Seeds [][]types.Value
	Role  AggregateRole
	// Partial allows a group to come out more than once, for another Aggregate to merge.
	Partial bool
}

// AggregateRole is the SQL construct that an Aggregate stands for.
type AggregateRole uint8

// The roles.
const (
	GroupBy AggregateRole = iota
	Distinct
	SetOperation
)

// AggregateCall is one aggregate of an Aggregate. The optimizer leaves none that
// is Distinct unless it also has an Order, and none whose Func has Parts.
type AggregateCall struct {
	Output   expr.Column
	Func     *function.Aggregate
	Args     []*expr.Expr
	Distinct bool
	// Filter, unless nil, chooses the rows that the call sees. Args are evaluated for those alone.
	Filter *expr.Expr
	// Order is the order in which it must see them.
	Order []SortKey
}

// Mergeable reports whether a group can be aggregated in parts.
func (a *Aggregate) Mergeable() bool {
	return !slices.ContainsFunc(a.Calls, func(call AggregateCall) bool {
		return call.Func.Merge == nil || call.Distinct || len(call.Order) > 0
	})
}

func (a *Aggregate) Columns() []expr.Column {
	columns := slices.Clone(a.Keys)
	for _, call := range a.Calls {
		columns = append(columns, call.Output)
	}
	return columns
}

func (a *Aggregate) Exprs() (all []**expr.Expr) {
	for i := range a.Calls {
		all = appendPlace(append(all, places(a.Calls[i].Args)...), &a.Calls[i].Filter)
	}
	return all
}

func (a *Aggregate) IsPure() bool           { return true }
func (a *Aggregate) Accept(visitor Visitor) { visitor.VisitAggregate(a) }

func (a *Aggregate) DefinedColumns() (all []*expr.Column) {
	for i := range a.Calls {
		all = append(all, &a.Calls[i].Output)
	}
	return all
}

func (a *Aggregate) KeyColumns() []*expr.Column {
	all := addresses(a.Keys)
	for _, call := range a.Calls {
		all = appendSortColumns(all, call.Order)
	}
	return all
}

func (a *Aggregate) Clone() Node {
	c := *a
	c.Keys = slices.Clone(c.Keys)
	c.Calls = slices.Clone(c.Calls)
	for i, call := range c.Calls {
		c.Calls[i].Args, c.Calls[i].Order = slices.Clone(call.Args), slices.Clone(call.Order)
	}
	return &c
}

func (a *Aggregate) Heading(bool) (name, detail string) {
	if a.Partial {
		detail = "partial"
	}
	if a.Role == SetOperation {
		return "SetOp", detail
	}
	return "Aggregate", detail
}

func (a *Aggregate) Describe(out Printer) {
	out.Property("keys", list(a.Keys, out.Column))
	out.Property("calls", list(a.Calls, func(call AggregateCall) string { return call.describe(out) }))
}

func (call AggregateCall) describe(out Printer) string {
	args := list(call.Args, out.Expr)
	if call.Distinct {
		args = "DISTINCT " + args
	}
	if len(call.Order) > 0 {
		args += " ORDER BY " + list(call.Order, out.SortKey)
	}
	return describeCall(out, call.Output, call.Func.Name, args, call.Filter)
}

func describeCall(out Printer, output expr.Column, name, args string, filter *expr.Expr) string {
	text := out.Column(output) + " := " + name + "(" + args + ")"
	if filter != nil {
		text += " FILTER (WHERE " + out.Expr(filter) + ")"
	}
	return text
}
