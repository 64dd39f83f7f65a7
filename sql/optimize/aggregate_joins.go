package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Joins of many rows with many make far more pairs than an Aggregate above them needs. The rows of any subtree that agree in
// all the columns that are read above it meet the same partners and end in the same groups, so one row with a count can stand
// for them. This is Yan and Larson's eager count. Which subtrees to group is chosen along with the order of the joins, so that
// a chain or a star is counted from its ends inwards, as in Yannakakis's algorithm.

// planAggregate plans the input of an Aggregate.
func (p *planner) planAggregate(a *plan.Aggregate) {
	project, projected := a.Input.(*plan.Project)
	if !projected {
		project = &plan.Project{Unary: plan.Over(a.Input)}
	}
	if !p.canGroupJoins(a, project) {
		a.Input = p.plan(a.Input)
		p.aggregateBeforeJoins(a)
		return
	}
	g := p.graphOf(project.Input)
	if p.stopped() {
		return
	}
	tree := g.search()
	if tree.multiplies() {
		// Estimates of groups are rough.
		const requiredGain = 2
		g.grouping = newGrouping(g, a, project)
		if grouped := g.search(); grouped.hasGroups() && requiredGain*grouped.cost() < tree.cost()+tree.rows*operatorCost {
			g.grouping.finish(a, grouped)
			return
		}
	}
	project.Input = g.finish(tree)
	if projected {
		p.estimate(project)
	} else {
		a.Input = project.Input
	}
	p.aggregateBeforeJoins(a)
}

// canGroupJoins wants nothing to fail among the joins, since an early Aggregate would raise the errors of rows that they drop.
func (p *planner) canGroupJoins(a *plan.Aggregate, project *plan.Project) bool {
	_, projects := project.Input.(*plan.Project)
	return p.enabled(ruleGroupManyToManyJoins) && p.enabled(ruleReorderJoins) && !projects && isReorderable(project.Input, 1) &&
		a.Mergeable() && !isVolatile(a) && !isVolatile(project) && !p.mayFailWithin(project.Input) &&
		every(a.Calls, func(call plan.AggregateCall) bool {
			return call.Func.IgnoresDuplicates || call.Func.Yield == function.YieldsCount || call.Func.Yield == function.YieldsSum
		})
}

// multiplies reports whether some join of a tree gives many more rows than it takes.
func (t *joinTree) multiplies() bool {
	const many = 2
	return t.probe != nil && (t.rows > many*(t.probe.rows+t.build.rows) || t.probe.multiplies() || t.build.multiplies())
}

func (t *joinTree) hasGroups() bool {
	return t.ungrouped != nil || t.probe != nil && (t.probe.hasGroups() || t.build.hasGroups())
}

// grouping is an Aggregate in terms of the relations of the graph beneath it.
type grouping struct {
	*joinGraph
	keys  []*expr.Expr
	calls []plan.AggregateCall
}

func newGrouping(g *joinGraph, a *plan.Aggregate, project *plan.Project) *grouping {
	restated, keys := a.Clone().(*plan.Aggregate), refs(a.Keys)
	for _, with := range []substitution{pairing(project.Output, project.Values), g.computed} {
		for _, place := range restated.Exprs() {
			*place = (*place).Substitute(with)
		}
		for i, key := range keys {
			keys[i] = key.Substitute(with)
		}
	}
	return &grouping{g, keys, restated.Calls}
}

// inputsOf returns what a call evaluates.
func inputsOf(call plan.AggregateCall) []*expr.Expr {
	return append(call.Filter.Conjuncts(), call.Args...)
}

// computes reports whether a call can be computed from the rows of a tree. If those are
// yet to be extended with nulls, the call must make nothing of such a row.
func (g *grouping) computes(t *joinTree, call plan.AggregateCall) bool {
	var read relations
	for _, e := range inputsOf(call) {
		read |= g.reading(e)
	}
	return read != 0 && t.set.contains(read) && !slices.ContainsFunc(inputsOf(call), g.canFail) &&
		(t.pending == nil || skipsNulls(call) && propagatesNulls(call.Args[0], outputs(t.pending.node)))
}

// readAbove returns the columns of a tree that anything but the calls that it computes needs.
func (g *grouping) readAbove(t *joinTree) (columns []expr.Column) {
	read := slices.Clone(g.keys)
	for _, call := range g.calls {
		if !g.computes(t, call) {
			read = append(read, inputsOf(call)...)
		}
	}
	for _, c := range g.classes {
		inside := c.spans & t.set
		for i := range c.members {
			// See equalities.
			if m := &c.members[i]; inside != c.spans && m.relation&inside != 0 && (inside.isSingle() || m == c.in(inside)) {
				read = append(read, m.value)
			}
		}
	}
	for _, p := range g.predicates {
		if t.pending != nil || !t.set.contains(p.reads) {
			read = append(read, p.term)
		}
	}
	for i, r := range g.relations {
		if r.join != nil && (t.pending != nil || !t.set.contains(1<<i)) {
			read = append(append(read, r.join.Condition.Conjuncts()...), r.join.Test.Conjuncts()...)
		}
	}
	for _, e := range read {
		eachColumn(e, func(ref *expr.Expr) {
			if g.reading(ref)&t.set != 0 && plan.Position(columns, ref.Column) < 0 {
				columns = append(columns, columnOf(ref))
			}
		})
	}
	return columns
}

// variants returns a tree, and the same with its rows grouped if they can be.
func (g *grouping) variants(t *joinTree) []*joinTree {
	if t.variants != nil {
		return t.variants
	}
	t.variants = []*joinTree{t}
	keys := g.readAbove(t)
	// Without keys there would be a group even of no rows.
	if len(keys) == 0 || t.streams || t.pending != nil && t.pending.join.Kind != plan.LeftJoin || !every(keys, hasOneSpelling) {
		return t.variants
	}
	grouped := *t
	grouped.ungrouped, grouped.keys, grouped.rows, grouped.columns = t, keys, g.groups(keys, t.rows), float64(len(keys)+1)
	grouped.flow += g.groupingCost(keys, t.rows) + grouped.rows*buildCost
	t.variants = append(t.variants, &grouped)
	return t.variants
}

// hasOneSpelling reports whether any of a column's equal values can stand for the others.
func hasOneSpelling(column expr.Column) bool {
	t := column.Type
	return !hasEqualVariants(t) && t.Kind != types.KindJSONB && t.Kind != types.KindRecord
}

// join returns the cheapest way to join two trees, with either grouped or not. Each row that it gives will be work for another node.
func (g *grouping) join(a, b *joinTree) (best joinTree) {
	for i, x := range g.variants(a) {
		for k, y := range g.variants(b) {
			t := g.cheaperJoin(x, y, g.joinedRows(x, y))
			t.flow += t.rows * operatorCost
			if i+k == 0 || t.cost() < best.cost() {
				best = t
			}
		}
	}
	return best
}

// joinedRows is size for trees that have fewer rows than their relations would give.
func (g *grouping) joinedRows(a, b *joinTree) float64 {
	if a.pending != nil {
		a, b = b, a
	}
	matches := g.size(a.set|b.set) / g.size(a.set)
	if b.pending == nil {
		matches *= b.rows / g.size(b.set)
	} else if b.pending.join.Kind == plan.LeftJoin {
		matches = max(matches*b.rows/b.pending.node.Info().Rows, 1)
	}
	rows := a.rows * matches
	if g.matchesOnce(a, b) {
		rows = min(rows, a.rows)
	}
	if b.pending == nil && g.matchesOnce(b, a) {
		rows = min(rows, b.rows)
	}
	return clampRows(rows)
}

// matchesOnce reports whether other is grouped by nothing but the keys of its join with t.
func (g *grouping) matchesOnce(t, other *joinTree) bool {
	classes := g.classes
	if other.pending != nil {
		classes = other.pending.links
	}
	return other.ungrouped != nil && every(other.keys, func(key expr.Column) bool {
		return slices.ContainsFunc(classes, func(c *class) bool {
			return c.spans&t.set != 0 && slices.ContainsFunc(c.members, func(m member) bool { return m.value.Uncast().Column == key.ID })
		})
	})
}
