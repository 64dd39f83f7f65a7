package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// A join computes its keys for every row that reaches it, so a key that can fail, as in
// ON val::int = n, should be reached by as few as possible. This file sees to that.

// findGuards puts the joins on such keys last. It divides the relations into the components that
// other keys connect, each of which must be joined whole before it is joined to another.
func (g *joinGraph) findGuards() {
	components := make([]relations, len(g.relations))
	for i := range components {
		components[i] = 1 << i
	}
	unite := func(set relations) {
		for i := range set.all() {
			set |= components[i]
		}
		for i := range set.all() {
			components[i] = set
		}
	}
	found := false
	for _, c := range g.classes {
		var safe relations
		for _, m := range c.members {
			if g.needsGuard(m.value) {
				found = true
			} else {
				safe |= m.relation
			}
		}
		unite(safe)
	}
	// A relation that is not plain cannot start a tree, so it only joins a component whose first relation can.
	for i, r := range g.relations {
		switch {
		case r.join == nil:
		case slices.ContainsFunc(r.join.Condition.Conjuncts(), g.isRiskyEquality):
			found = true
		case components[r.needs.first()].contains(r.needs) && g.isPlain(1<<components[r.needs.first()].first()):
			unite(r.needs | 1<<i)
		}
	}
	if found {
		g.components = components
	}
}

// needsGuard leaves out a key of a single row, which other joins could not spare any work.
func (g *joinGraph) needsGuard(key *expr.Expr) bool {
	read := g.reading(key)
	return g.isRisky(key) && (!read.isSingle() || !uniqueOn(g.relations[read.first()].node, expr.ColumnSet{}))
}

func (g *joinGraph) isRiskyEquality(term *expr.Expr) bool {
	return isEquality(term) && slices.ContainsFunc(term.Args, g.needsGuard)
}

// respectsGuards reports whether two sets lie within one component, or are each made of whole ones.
func (g *joinGraph) respectsGuards(a, b relations) bool {
	if g.components == nil || g.components[a.first()].contains(a|b) {
		return true
	}
	for _, set := range [...]relations{a, b} {
		for i := range set.all() {
			if !set.contains(g.components[i]) {
				return false
			}
		}
	}
	return true
}

// demoteRiskyKeys makes conditions of a join's keys that can fail, if another key leaves few pairs to test.
func (p *planner) demoteRiskyKeys(j *plan.Join) {
	const fewMatches = 8
	risky, safe := partition(j.Keys, func(key plan.JoinKey) bool { return p.isRisky(key.Left) || p.isRisky(key.Right) })
	isNearlyUnique := func(side plan.Node, key *expr.Expr) bool {
		rows := side.Info().Rows
		return rows <= fewMatches*p.describe(key, rows).distinct
	}
	if len(risky) == 0 || !slices.ContainsFunc(safe, func(key plan.JoinKey) bool {
		return isNearlyUnique(j.Left, key.Left) || isNearlyUnique(j.Right, key.Right)
	}) {
		return
	}
	terms := j.Condition.Conjuncts()
	for _, key := range risky {
		terms = append(terms, key.Condition())
	}
	j.Keys, j.Condition = safe, conjunction(terms)
}
