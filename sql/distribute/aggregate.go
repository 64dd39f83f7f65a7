package distribute

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

func (p *planner) placeAggregate(a *plan.Aggregate) placed {
	input := p.placeInput(a, a.Input)
	verdict := p.colocation(input, a.Keys)
	// Every peer that aggregates gives the seeds' groups, wherever their keys belong.
	seeded := len(a.Seeds) > 0 && verdict != onOneNode
	if seeded && len(a.Keys) > 0 {
		verdict = "colocate: false (a grouping set is empty)"
	}
	switch {
	case verdict == onOneNode || verdict == colocated:
	case a.Partial:
		return placed{above(a, input).node, distribution{form: arbitrary}}
	case a.Mergeable():
		input = placed{p.splitPartial(a, input.node), distribution{form: arbitrary}}
	case seeded:
		note(a, verdict)
		return above(a, p.gather(input))
	}
	return p.bringTogether(a, verdict, input, a.Keys)
}

// splitPartial returns an aggregate of each peer's part of the input, and makes a merge its results.
func (p *planner) splitPartial(a *plan.Aggregate, input plan.Node) *plan.Aggregate {
	partial := &plan.Aggregate{Unary: plan.Over(input), Keys: a.Keys, Seeds: a.Seeds, Role: a.Role, Partial: true}
	partial.Rows = min(a.Rows*float64(len(p.everyone)), max(input.Info().Rows, a.Rows))
	var merges []plan.AggregateCall
	for _, call := range a.Calls {
		part := p.ids.Column(call.Output.Name, call.Output.Type)
		merges = append(merges, plan.AggregateCall{Output: call.Output, Func: call.Func.Merge, Args: []*expr.Expr{part.Ref()}})
		call.Output = part
		partial.Calls = append(partial.Calls, call)
	}
	a.Calls, a.Seeds = merges, nil
	return partial
}
