package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// splitDistinct computes DISTINCT calls in two levels. The lower groups by the
// keys and the arguments, so the upper sees each argument once. Other calls are
// computed below and merged above. That serves one list of arguments.
func (o *optimizer) splitDistinct(node plan.Node) plan.Node {
	upper, ok := node.(*plan.Aggregate)
	if !ok || !slices.ContainsFunc(upper.Calls, isUnorderedDistinct) {
		return node
	}
	distinct, plain := partition(upper.Calls, isUnorderedDistinct)
	if lists := byArguments(distinct); len(lists) > 1 || !(&plan.Aggregate{Calls: plain}).Mergeable() {
		if len(plain) > 0 {
			lists = append(lists, plain)
		}
		return o.aggregateApart(upper, lists)
	}
	arguments := extend(upper.Input)
	lower := &plan.Aggregate{Unary: plan.Over(arguments), Keys: slices.Clone(upper.Keys), Role: plan.Distinct}
	for i, call := range upper.Calls {
		if isUnorderedDistinct(call) {
			columns := o.computeArguments(arguments, &upper.Calls[i])
			lower.Keys = append(lower.Keys, needed(columns, expr.SetOf(columns).Without(expr.SetOf(lower.Keys)))...)
			continue
		}
		part := o.partsOf([]plan.AggregateCall{call}, nil)[0]
		lower.Calls, lower.Role, upper.Calls[i] = append(lower.Calls, part), plan.GroupBy, mergeOf(call, part.Output)
	}
	upper.Input = lower
	return upper
}

func isUnorderedDistinct(call plan.AggregateCall) bool { return call.Distinct && len(call.Order) == 0 }

// byArguments groups the calls that range over the same values.
func byArguments(calls []plan.AggregateCall) (lists [][]plan.AggregateCall) {
	for _, call := range calls {
		i := slices.IndexFunc(lists, func(list []plan.AggregateCall) bool {
			return slices.EqualFunc(list[0].Args, call.Args, sameValue) && sameValue(list[0].Filter, call.Filter)
		})
		if i < 0 {
			i, lists = len(lists), append(lists, nil)
		}
		lists[i] = append(lists[i], call)
	}
	return lists
}

// aggregateApart computes each list of whole's calls by itself, so that each has
// narrow keys. Every branch gives every group once, with nulls for the other
// branches' results, and a last Aggregate puts a group's rows together.
func (o *optimizer) aggregateApart(whole *plan.Aggregate, lists [][]plan.AggregateCall) plan.Node {
	with, rows := o.share(whole.Input, "aggregated rows")
	results := o.freshColumns(whole.Columns()[len(whole.Keys):])
	union := &plan.Union{Output: slices.Concat(whole.Keys, results)}
	for _, list := range lists {
		reader := o.readAgain(rows, rows.Output)
		a := &plan.Aggregate{Unary: plan.Over(reader), Keys: slices.Clone(whole.Keys), Calls: o.partsOf(list, nil), Seeds: whole.Seeds}
		rename(a, pairing(rows.Output, refs(reader.Output)))
		p := &plan.Project{Output: o.freshColumns(union.Output), Values: refs(a.Keys)}
		for _, call := range whole.Calls {
			value := expr.Null(call.Output.Type)
			if i := slices.IndexFunc(list, func(own plan.AggregateCall) bool { return own.Output == call.Output }); i >= 0 {
				value = a.Calls[i].Output.Ref()
			}
			p.Values = append(p.Values, value)
		}
		p.Input = o.splitDistinct(a)
		union.Branches = append(union.Branches, p)
	}
	anyValue := function.Aggregates.Must("any_value", types.AnyElement)
	for i, call := range whole.Calls {
		whole.Calls[i] = plan.AggregateCall{Output: call.Output, Func: anyValue, Args: []*expr.Expr{results[i].Ref()}}
	}
	whole.Input, whole.Seeds, with.Body = union, nil, whole
	return with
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
	call.Distinct = false
	if call.Filter != nil {
		call.Filter = add(call.Filter).Ref()
	}
	return columns
}
