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
