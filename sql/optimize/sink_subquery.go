package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// sinkSubquery handles a JOIN b ON b.t = (SELECT max(t) FROM b WHERE t <= a.t). Binding evaluates the subquery for the pairs of
// a and b, and decorrelating would keep them all. It reads only a, so it can extend a's rows, and then be the join's key.
func (o *optimizer) sinkSubquery(node plan.Node) plan.Node {
	var terms []*expr.Expr
	below := node
	if filter, ok := node.(*plan.Filter); ok {
		terms, below = filter.Condition.Conjuncts(), filter.Input
	}
	j, ok := below.(*plan.Join)
	if !ok || !j.Lateral || !j.Subquery || j.Kind != plan.InnerJoin && (j.Kind != plan.LeftJoin || j.Condition != nil) {
		return node
	}
	pairs, ok := j.Left.(*plan.Join)
	if !ok || pairs.Kind != plan.InnerJoin || pairs.Lateral || isVolatile(pairs) || o.mayFailWithin(j.Right) {
		return node
	}
	terms = append(j.Condition.Conjuncts(), terms...)
	read, results, sides := readsWithin(j.Right), outputs(j.Right), pairs.Inputs()
	for i, side := range sides {
		other := outputs(*sides[1-i])
		isKey := func(term *expr.Expr) bool { _, is := asKey(term, other, results); return is }
		if !read.Intersects(other) && slices.ContainsFunc(terms, isKey) && hasInequalityWith(j.Right, outputs(*side)) {
			j.Left, j.Condition = *side, nil
			*side = j
			return filtered(pairs, terms)
		}
	}
	return node
}

// hasInequalityWith reports whether a subquery is correlated otherwise than by equalities, which can become keys wherever it stands.
func hasInequalityWith(subquery plan.Node, outer expr.ColumnSet) bool {
	return anyNode(subquery, func(node plan.Node) bool {
		filter, ok := node.(*plan.Filter)
		return ok && slices.ContainsFunc(filter.Condition.Conjuncts(), func(term *expr.Expr) bool { return touches(term, outer) && !isEquality(term) })
	})
}
