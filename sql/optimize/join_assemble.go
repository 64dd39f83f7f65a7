package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// assemble makes the nodes of a tree, with each condition at the lowest join that has its columns.
func (g *joinGraph) assemble(t *joinTree) plan.Node {
	if t.probe == nil {
		return g.relations[t.set.first()].node
	}
	return g.joinNodes(t, g.assemble(t.probe), g.assemble(t.build))
}

// joinNodes makes the join at the top of a tree.
func (g *joinGraph) joinNodes(t *joinTree, probe, build plan.Node) plan.Node {
	var terms []*expr.Expr
	for i := range g.predicates {
		if p := &g.predicates[i]; p.appliesAt(t.probe, t.build) {
			terms = append(terms, p.term)
		}
	}
	terms = g.orderTerms(terms, t.rows)
	j := &plan.Join{Left: probe, Right: build}
	switch {
	case t.build.pending != nil:
		j = t.build.pending.join
		j.Left, j.Right = probe, build
	case t.probe.pending != nil:
		j = t.probe.pending.join
		j.Left, j.Right = build, probe
		j.Mirror()
	default:
		j.Condition, terms = conjunction(append(g.equalities(t.probe.set, t.build.set), terms...)), nil
	}
	splitKeys(j)
	g.demoteRiskyKeys(j)
	node := filtered(j, terms)
	j.Rows, node.Info().Rows = t.rows, t.rows
	if len(terms) > 0 {
		j.Rows = clampRows(t.rows / max(g.selectivity(expr.And(terms...), t.rows), 1e-6))
	}
	return node
}

// equalities returns what the classes demand of a join. The members within a side
// that is itself a join are equal already, so one stands for them all.
func (g *joinGraph) equalities(left, right relations) (terms []*expr.Expr) {
	for _, c := range g.classes {
		if c.spans&left == 0 || c.spans&right == 0 {
			continue
		}
		a, b := c.in(left), c.in(right)
		terms = append(terms, expr.Compare(vector.Equal, a.value, b.value))
		for i := range c.members {
			switch m := &c.members[i]; {
			case m != a && m.relation&left != 0 && (c.spans & left).isSingle():
				terms = append(terms, expr.Compare(vector.Equal, m.value, b.value))
			case m != b && m.relation&right != 0 && (c.spans & right).isSingle():
				terms = append(terms, expr.Compare(vector.Equal, a.value, m.value))
			}
		}
	}
	return terms
}

// splitKeys moves the equalities between a join's sides from its condition to its keys.
func splitKeys(j *plan.Join) {
	left, right := outputs(j.Left), outputs(j.Right)
	var rest []*expr.Expr
	for _, term := range j.Condition.Conjuncts() {
		if key, ok := asKey(term, left, right); ok {
			j.Keys = append(j.Keys, key)
		} else {
			rest = append(rest, term)
		}
	}
	j.Condition = conjunction(rest)
}

// allowReversal lets a join correct its choice of the build side while it runs, unless that would change which errors it
// raises, keep it from ending, or reorder the rows of system relations.
func (o *optimizer) allowReversal(node plan.Node) {
	if j, ok := node.(*plan.Join); ok && j.Kind != plan.MarkJoin && len(j.Keys) > 0 {
		searches := len(j.Search.Bounds) > 0 || len(j.Search.Alternatives) > 0 || j.Search.Top > 0
		j.Reversible = !searches && !j.Fallible && j.Failure.ID == 0 && !j.StopsEarly && !isSystem(j.Right) && !o.mayNeverEnd(j.Left)
	}
}
