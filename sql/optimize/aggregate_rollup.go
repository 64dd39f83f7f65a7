package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// aggregateBeforeExpand computes grouping sets from the groups of all their keys
// together, so that groups are copied for each set and not rows. Each group of a
// set is a union of those finest groups, whose results merge into its own.
func (o *optimizer) aggregateBeforeExpand(node plan.Node) plan.Node {
	upper, ok := node.(*plan.Aggregate)
	if !ok || !upper.Mergeable() || callsVolatile(upper) {
		return node
	}
	expand, ok := upper.Input.(*plan.Expand)
	if !ok || callsVolatile(expand) {
		return node
	}
	common, sources := commonProjections(expand)
	if !readsOfCalls(upper).SubsetOf(expr.SetOf(common)) {
		return node
	}
	pruneRows(&expand.Output, expand.Projections, expr.SetOf(upper.Keys))
	finest := o.takeParts(upper, pairing(common, sources))
	finest.Input, finest.Keys = expand.Input, needed(expand.Input.Columns(), reads(expand))
	if len(finest.Keys) == 0 {
		// Without keys it would give a row for no rows, which is a group only in an empty set.
		finest.Keys, finest.Input = o.constantKey(finest.Input)
	}
	expand.Input = finest
	for i, part := range finest.Calls {
		copied := o.ids.Column(part.Output.Name, part.Output.Type)
		expand.Output, upper.Calls[i] = append(expand.Output, copied), mergeOf(upper.Calls[i], copied)
		for j := range expand.Projections {
			expand.Projections[j] = append(expand.Projections[j], part.Output.Ref())
		}
	}
	return upper
}

func (o *optimizer) constantKey(input plan.Node) ([]expr.Column, plan.Node) {
	p := extend(input)
	return []expr.Column{o.compute(p, "key", expr.True)}, p
}

func readsOfCalls(a *plan.Aggregate) expr.ColumnSet { return reads(&plan.Aggregate{Calls: a.Calls}) }

// takeParts returns an Aggregate, as yet without input or keys, of a's calls over other columns and under new ids.
func (o *optimizer) takeParts(a *plan.Aggregate, with substitution) *plan.Aggregate {
	parts := &plan.Aggregate{Calls: slices.Clone(a.Calls), Role: a.Role}
	ownAggregate(parts)
	rename(parts, with)
	for i, call := range parts.Calls {
		parts.Calls[i].Output = o.ids.Column(call.Output.Name, call.Output.Type)
	}
	return parts
}

// mergeOf returns the call that gives call's result from its results over parts of a group.
func mergeOf(call plan.AggregateCall, parts expr.Column) plan.AggregateCall {
	return plan.AggregateCall{Output: call.Output, Func: call.Func.Merge, Args: []*expr.Expr{parts.Ref()}}
}
