package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// splitDistinct computes DISTINCT calls in two levels. The lower groups by the
// keys and the arguments, so the upper sees each argument once. Other calls are
// computed below and merged above. If there are several lists of arguments, or a
// call that cannot be merged, an Expand gives each its own copy of the rows.
func (o *optimizer) splitDistinct(node plan.Node) plan.Node {
	upper, ok := node.(*plan.Aggregate)
	if !ok || !slices.ContainsFunc(upper.Calls, isUnorderedDistinct) {
		return node
	}
	arguments := extend(upper.Input)
	lower := &plan.Aggregate{Unary: plan.Over(arguments), Keys: slices.Clone(upper.Keys), Role: plan.Distinct}
	var lists []*argumentList
	var plain []*plan.AggregateCall
	for i := range upper.Calls {
		if call := &upper.Calls[i]; isUnorderedDistinct(*call) {
			lists = addToLists(lists, call, o.computeArguments(arguments, call))
		} else {
			plain = append(plain, call)
			lower.Calls, lower.Role = append(lower.Calls, *call), plan.GroupBy
		}
	}
	upper.Input = lower
	result := node
	if len(lists) == 1 && lower.Mergeable() {
		lower.Keys = append(lower.Keys, needed(lists[0].columns, expr.SetOf(lists[0].columns).Without(expr.SetOf(lower.Keys)))...)
	} else {
		o.expandLists(lower, lists)
		result = o.restoreEmptyResults(upper, plain)
	}
	for i, call := range plain {
		o.takeFromBelow(call, &lower.Calls[i], lower)
	}
	return result
}

func isUnorderedDistinct(call plan.AggregateCall) bool { return call.Distinct && len(call.Order) == 0 }

// argumentList is the columns over whose distinct values some calls range.
type argumentList struct {
	columns []expr.Column
	calls   []*plan.AggregateCall
}

func addToLists(lists []*argumentList, call *plan.AggregateCall, columns []expr.Column) []*argumentList {
	for _, list := range lists {
		if slices.Equal(list.columns, columns) {
			list.calls = append(list.calls, call)
			return lists
		}
	}
	return append(lists, &argumentList{columns, []*plan.AggregateCall{call}})
}

// computeArguments turns a DISTINCT call into an ordinary one over columns of p, and returns those.
func (o *optimizer) computeArguments(p *plan.Project, call *plan.AggregateCall) (columns []expr.Column) {
	add := func(value *expr.Expr) expr.Column {
		column := o.compute(p, "argument", value)
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
		return column
	}
	for i, arg := range call.Args {
		if call.Filter != nil {
			arg = expr.Case(arg.Type, call.Filter, arg, expr.Null(arg.Type))
		}
		column := add(arg)
		call.Args[i] = column.Ref()
		// PostgreSQL finds distinct values by sorting, and people rely on it.
		if call.Func.OrderSensitive {
			call.Order = append(call.Order, plan.SortKey{Column: column})
		}
	}
	if call.Distinct = false; call.Filter != nil {
		call.Filter = add(call.Filter).Ref()
	}
	return columns
}

// expandLists gives lower a numbered copy of its rows for each list, in which the
// other lists are null, and a copy 0 for its own calls. The number is its last key.
func (o *optimizer) expandLists(lower *plan.Aggregate, lists []*argumentList) {
	carried := needed(lower.Input.Columns(), reads(lower))
	expand := &plan.Expand{Unary: plan.Over(lower.Input), Output: slices.Clone(carried)}
	number := o.ids.Column("copy", types.Int4)
	for copyNumber := range len(lists) + 1 {
		if copyNumber == 0 && len(lower.Calls) == 0 {
			continue
		}
		row := refs(carried)
		for i, list := range lists {
			for _, column := range list.columns {
				if i+1 == copyNumber {
					row = append(row, column.Ref())
				} else {
					row = append(row, expr.Null(column.Type))
				}
			}
		}
		expand.Projections = append(expand.Projections, append(row, expr.Int(types.Int4, int64(copyNumber))))
	}
	for i, list := range lists {
		copies := o.freshColumns(list.columns)
		expand.Output, lower.Keys = append(expand.Output, copies...), append(lower.Keys, copies...)
		for _, call := range list.calls {
			view := &plan.Aggregate{Calls: []plan.AggregateCall{*call}}
			rename(view, pairing(list.columns, refs(copies)))
			*call = view.Calls[0]
			call.Filter = expr.And(isCopy(number, i+1), call.Filter)
		}
	}
	for i := range lower.Calls {
		lower.Calls[i].Filter = expr.And(isCopy(number, 0), lower.Calls[i].Filter)
	}
	expand.Output, lower.Keys, lower.Input = append(expand.Output, number), append(lower.Keys, number), expand
}

func isCopy(number expr.Column, n int) *expr.Expr {
	return expr.Compare(vector.Equal, number.Ref(), expr.Int(types.Int4, int64(n)))
}

// takeFromBelow makes call the merge of part's results, or if the rows were expanded the result of copy 0.
func (o *optimizer) takeFromBelow(call, part *plan.AggregateCall, lower *plan.Aggregate) {
	part.Output = o.ids.Column(part.Output.Name, part.Output.Type)
	*call = mergeOf(*call, part.Output)
	if _, expanded := lower.Input.(*plan.Expand); expanded {
		call.Func, call.Filter = function.Aggregates.Must("first_row", types.AnyElement), isCopy(lower.Keys[len(lower.Keys)-1], 0)
	}
}
