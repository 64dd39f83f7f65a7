package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// splitIntoParts replaces each aggregate that is declared in terms of others by
// those, and computes equal calls once: sum(x), avg(x) and count(x) need two.
func (o *optimizer) splitIntoParts(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Aggregate:
		o.computeVolatileArguments(n)
		p, calls := plan.Keep(n, n.Keys), n.Calls
		n.Calls = nil
		for _, call := range calls {
			p.Add(call.Output, o.fromParts(call.Func, call.Args, call.Output, func(f *function.Aggregate, output expr.Column) *expr.Expr {
				part := call
				part.Func, part.Output = f, output
				return o.addAggregateCall(n, part)
			}))
		}
		return withoutPassing(p)
	case *plan.Window:
		o.computeVolatileArguments(n)
		p, calls := plan.Keep(n, n.Input.Columns()), n.Calls
		n.Calls = nil
		for _, call := range calls {
			p.Add(call.Output, o.fromParts(call.Aggregate, call.Args, call.Output, func(f *function.Aggregate, output expr.Column) *expr.Expr {
				part := call
				part.Aggregate, part.Output = f, output
				return addWindowCall(n, part)
			}))
		}
		return withoutPassing(p)
	}
	return node
}

// fromParts returns f's result in terms of calls that it makes with add.
func (o *optimizer) fromParts(f *function.Aggregate, args []*expr.Expr, output expr.Column,
	add func(*function.Aggregate, expr.Column) *expr.Expr,
) *expr.Expr {
	if f == nil || len(f.Parts) == 0 {
		return add(f, output)
	}
	parts := make([]*expr.Expr, len(f.Parts))
	for i, part := range f.Parts {
		result := part.Result
		if result.Kind >= types.KindAny {
			result = args[0].Type
		}
		parts[i] = o.fromParts(part, args, o.ids.Column(part.Name, result), add)
	}
	return expr.Call(f.Finish, output.Type, parts...)
}

// addAggregateCall returns the column of a that gives call's result.
func (o *optimizer) addAggregateCall(a *plan.Aggregate, call plan.AggregateCall) *expr.Expr {
	if o.enabled(ruleSimplifyAggregates) {
		call = simplifyCall(a.Input, call)
		for i := range a.Calls {
			if other := &a.Calls[i]; sameCall(other, &call) {
				return other.Output.Ref()
			}
		}
	}
	call.Args, call.Order = slices.Clone(call.Args), slices.Clone(call.Order)
	a.Calls = append(a.Calls, call)
	return call.Output.Ref()
}

func sameCall(a, b *plan.AggregateCall) bool {
	if a.Func != b.Func || len(a.Args) > 0 && len(b.Args) > 0 && a.Args[0].Column != b.Args[0].Column {
		return false // as it is for nearly all of a wide table's
	}
	return a.Distinct == b.Distinct && slices.Equal(a.Order, b.Order) && slices.EqualFunc(a.Args, b.Args, sameValue) && sameValue(a.Filter, b.Filter)
}

func simplifyCall(input plan.Node, call plan.AggregateCall) plan.AggregateCall {
	call = caseToFilter(call)
	if call.Func.IgnoresDuplicates {
		call.Distinct = false
	}
	if call.Func.Yield == function.YieldsCount && len(call.Args) == 1 && !call.Distinct && neverNull(input, call.Args[0]) {
		call.Func, call.Args = function.Aggregates.Must("count"), nil
	}
	return call
}

func addWindowCall(w *plan.Window, call plan.WindowCall) *expr.Expr {
	for _, other := range w.Calls {
		if other.Func == call.Func && other.Aggregate == call.Aggregate && other.Frame == call.Frame &&
			slices.EqualFunc(other.Args, call.Args, sameValue) && sameValue(other.Filter, call.Filter) {
			return other.Output.Ref()
		}
	}
	call.Args = slices.Clone(call.Args)
	w.Calls = append(w.Calls, call)
	return call.Output.Ref()
}

// sameValue reports whether two expressions, either of which may be nil, are sure to agree.
func sameValue(a, b *expr.Expr) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Equal(b) && !a.IsVolatile()
}

// computeVolatileArguments has the volatile arguments and filters of a node
// computed beneath it, so that the parts of a call see the same values.
func (o *optimizer) computeVolatileArguments(node plan.Node) {
	if !isVolatile(node) {
		return
	}
	input := node.Inputs()[0]
	filters := extend(*input)
	calls := filteredCalls(node)
	for _, call := range calls {
		if filter := *call.filter; filter != nil && filter.IsVolatile() {
			*call.filter = o.compute(filters, "filter", filter).Ref()
		}
	}
	arguments := extend(filters)
	for _, call := range calls {
		for i, arg := range call.args {
			if arg.IsVolatile() {
				call.args[i] = o.compute(arguments, "argument", call.guarded(arg)).Ref()
			}
		}
	}
	*input = arguments
}

// partsOf returns copies of calls over other columns, and under new ids.
func (o *optimizer) partsOf(calls []plan.AggregateCall, with substitution) []plan.AggregateCall {
	parts := (&plan.Aggregate{Calls: calls}).Clone().(*plan.Aggregate)
	rename(parts, with)
	for i, call := range parts.Calls {
		parts.Calls[i].Output = o.ids.Column(call.Output.Name, call.Output.Type)
	}
	return parts.Calls
}

// mergeOf returns the call that gives call's result from its results over parts of a group.
func mergeOf(call plan.AggregateCall, parts expr.Column) plan.AggregateCall {
	return plan.AggregateCall{Output: call.Output, Func: call.Func.Merge, Args: []*expr.Expr{parts.Ref()}}
}

// skipsNulls reports whether a row whose one argument is null counts for nothing in call.
func skipsNulls(call plan.AggregateCall) bool {
	return len(call.Args) == 1 && call.Func.SkipsNulls
}

// caseToFilter turns sum(CASE WHEN c THEN x END) into sum(x) FILTER (WHERE c).
func caseToFilter(call plan.AggregateCall) plan.AggregateCall {
	if !skipsNulls(call) || call.Filter != nil {
		return call
	}
	if e := call.Args[0]; e.Op == expr.OpCase && len(e.Args) == 3 && isNullConstant(e.Args[2]) {
		call.Filter, call.Args = e.Args[0], e.Args[1:2:2]
	}
	return call
}
