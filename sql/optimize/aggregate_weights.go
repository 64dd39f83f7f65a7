package optimize

import (
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// weighted is a node of which each row stands for as many as the product of some counts.
type weighted struct {
	node    plan.Node
	weights []*expr.Expr
	// parts has, by their positions, the calls that have been computed beneath it.
	parts map[int]part
}

// part is a call's result over some rows, and the counts of the partners that those have met since.
type part struct {
	value   *expr.Expr
	weights []*expr.Expr
}

// finish makes the nodes of a tree that has groups, and a the Aggregate that merges them.
func (g *grouping) finish(a *plan.Aggregate, t *joinTree) {
	w := g.assembleWeighted(t)
	project := plan.Keep(w.node, nil)
	// A key may have the id of a column that it only passed along.
	for i, key := range a.Keys {
		project.Add(key, g.keys[i])
	}
	for i := range a.Calls {
		a.Calls[i] = g.weigh(w, i, a.Calls[i].Output)
	}
	for _, column := range needed(w.node.Columns(), reads(a)) {
		passAlong(project, column)
	}
	g.narrowMembers()
	g.estimate(project)
	a.Input = project
}

func (g *grouping) assembleWeighted(t *joinTree) weighted {
	switch {
	case t.ungrouped != nil:
		return g.group(g.assembleWeighted(t.ungrouped), t)
	case t.probe == nil:
		return weighted{node: g.relations[t.set.first()].node}
	}
	probe, build := g.assembleWeighted(t.probe), g.assembleWeighted(t.build)
	w := weighted{g.joinNodes(t, probe.node, build.node), slices.Concat(probe.weights, build.weights), map[int]part{}}
	maps.Copy(w.parts, repeated(probe.parts, build.weights))
	maps.Copy(w.parts, repeated(build.parts, probe.weights))
	return w
}

func repeated(parts map[int]part, weights []*expr.Expr) map[int]part {
	for i, p := range parts {
		parts[i] = part{p.value, slices.Concat(p.weights, weights)}
	}
	return parts
}

// group puts an Aggregate above some rows. Pruning will drop its count if nothing needs that.
func (g *grouping) group(w weighted, t *joinTree) weighted {
	a := &plan.Aggregate{Unary: plan.Over(w.node), Keys: slices.Clone(t.keys)}
	count := plan.AggregateCall{Output: g.ids.Column("weight", types.Int8), Func: function.Aggregates.Must("count")}
	a.Calls = append(a.Calls, weighedCall(count, w.weights))
	weight := count.Output.Ref()
	if t.pending != nil { // a left row without a match comes out once
		weight = expr.Coalesce(types.Int8, weight, expr.Int(types.Int8, 1))
	}
	grouped := weighted{a, []*expr.Expr{weight}, map[int]part{}}
	for i, call := range g.calls {
		if g.computes(t, call) {
			output := g.ids.Column(call.Output.Name, call.Output.Type)
			a.Calls, grouped.parts[i] = append(a.Calls, g.weigh(w, i, output)), part{value: output.Ref()}
		}
	}
	g.estimate(a)
	return grouped
}

// weigh returns the call that gives, from some weighted rows, what one of the original calls would from all that they stand for.
func (g *grouping) weigh(w weighted, i int, output expr.Column) plan.AggregateCall {
	call := g.calls[i]
	call.Output, call.Args = output, slices.Clone(call.Args)
	p, begun := w.parts[i]
	if !begun {
		return weighedCall(call, w.weights)
	}
	if !call.Func.IgnoresDuplicates {
		p.value = times(p.value, p.weights)
	}
	return plan.AggregateCall{Output: output, Func: call.Func.Merge, Args: []*expr.Expr{p.value}}
}

func weighedCall(call plan.AggregateCall, weights []*expr.Expr) plan.AggregateCall {
	if len(weights) == 0 || call.Func.IgnoresDuplicates {
		return call
	}
	var value *expr.Expr
	if call.Func.Yield == function.YieldsSum {
		value = times(expr.Cast(call.Args[0], call.Output.Type), weights)
	} else {
		value = times(weights[0], weights[1:])
		for _, arg := range call.Args {
			value = expr.Case(types.Int8, expr.IsNull(arg), expr.Null(types.Int8), value)
		}
	}
	return plan.AggregateCall{Output: call.Output, Func: call.Func.Merge, Args: []*expr.Expr{value}, Filter: call.Filter}
}

func times(value *expr.Expr, weights []*expr.Expr) *expr.Expr {
	t := value.Type.Base()
	for _, weight := range weights {
		value = expr.Call(function.Scalars.Must("times", t, t), t, value, expr.Cast(weight, t))
	}
	return value
}
