package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// A correlated EXISTS ends at each outer row's first match, even over a recursive query that never does:
//
//	SELECT x FROM t WHERE EXISTS (WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT FROM r WHERE n = t.x)
//
// A hash table of r would never be finished. So the table is built of the distinct outer values, and r streams past it.

// mayNeverEnd reports whether node's rows come from a recursive query.
func (o *optimizer) mayNeverEnd(node plan.Node) bool {
	seen := map[plan.SharedID]bool{}
	var recurses func(plan.Node) bool
	recurses = func(node plan.Node) bool {
		switch n := node.(type) {
		case *plan.Recursive:
			return true
		case *plan.SharedScan:
			if with := o.withs[n.Shared]; with != nil && !seen[n.Shared] {
				seen[n.Shared] = true
				return anyNode(with.Producer, recurses)
			}
		}
		return false
	}
	return anyNode(node, recurses)
}

// isEndlessExists reports whether j is a correlated EXISTS whose subquery may never end.
func (o *optimizer) isEndlessExists(j *plan.Join) bool {
	return j.Lateral && asksForMatch(j) && j.Test == nil && !j.StopsEarly && o.mayNeverEnd(j.Right)
}

// matchOuterValues replaces j's right side by the outer values that have a match in it.
// The semi join that finds them is still correlated, and is decorrelated like any other.
func (o *optimizer) matchOuterValues(j *plan.Join) plan.Node {
	read := readsWithin(j.Right).Union(reads(j))
	left, outer := o.distinguish(j.Left, needed(j.Left.Columns(), read), anyNode(j.Right, isVolatile))
	with, reader := o.share(left, "outer rows")
	values, label := (&domain{optimizer: o, reader: reader, outer: outer}).values()
	semi := &plan.Join{Kind: plan.SemiJoin, Left: values, Right: j.Right, Condition: j.Condition, Lateral: true, Subquery: true, StopsEarly: true}
	renamed := pairing(outer, refs(label))
	plan.Walk(semi, func(node plan.Node) { rename(node, renamed) })
	j.Left, j.Right, j.Lateral, j.Condition = reader, semi, false, conjunction(sameLabel(outer, label))
	with.Body = j
	return with
}

// planStoppingEarly plans a join that StopsEarly, whose right side must stream: into it, and through the joins within that side.
func (p *planner) planStoppingEarly(j *plan.Join) {
	j.Left = p.plan(j.Left)
	outside := p.streamsRecursion
	p.streamsRecursion = true
	j.Right = p.plan(j.Right)
	p.streamsRecursion = outside
	j.Rows = j.Left.Info().Rows
	j.Mirror()
	splitKeys(j)
}

func (p *planner) mustStream(node plan.Node) bool { return p.streamsRecursion && p.mayNeverEnd(node) }

// restrictToGuard keeps a mark join from seeking the match of an outer row that will not read its mark.
func restrictToGuard(j *plan.Join, guard *expr.Expr) {
	j.Condition = conjunction(append(guard.Conjuncts(), j.Condition.Conjuncts()...))
}
