package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// pushIntoJoin places the conditions above a join, and its own. One from above
// passes to a side that is never null-extended. One of the join's own passes to a
// side whose unmatched rows are dropped. For an inner join the two are the same.
func (o *optimizer) pushIntoJoin(j *plan.Join, above []*expr.Expr) plan.Node {
	if replaced, rest, ok := o.filteringJoin(j, above); ok {
		return o.pushFilters(replaced, rest)
	}
	left, right := outputs(j.Left), outputs(j.Right)
	onLeft := func(term *expr.Expr) bool { return within(term, left) && !term.IsVolatile() }
	onRight := func(term *expr.Expr) bool { return within(term, right) && !term.IsVolatile() }

	own := j.Condition.Conjuncts()
	var toLeft, toRight, more []*expr.Expr
	switch j.Kind {
	case plan.InnerJoin:
		own, above = append(own, above...), nil
		own = append(own, o.transitive(own, own)...)
	case plan.FullJoin:
	default:
		toLeft, above = partition(above, onLeft)
		own = append(own, slices.DeleteFunc(o.transitive(own, slices.Concat(own, toLeft)), onLeft)...)
	}
	if j.Kind != plan.FullJoin {
		toRight, own = partition(own, onRight)
	}
	if j.Kind == plan.InnerJoin || j.Kind == plan.SemiJoin {
		more, own = partition(own, onLeft)
	}
	j.Left, j.Right = o.pushFilters(j.Left, append(more, toLeft...)), o.pushFilters(j.Right, toRight)
	j.Condition = conjunction(own)
	return filteredUnlessEmpty(dropTrivialJoin(o.propagateEmpty(j)), above)
}

// dropTrivialJoin simplifies a join with a side that is sure to have one row.
func dropTrivialJoin(node plan.Node) plan.Node {
	j, ok := node.(*plan.Join)
	if !ok {
		return node
	}
	if j.Kind == plan.LeftJoin && j.Condition == nil && exactlyOneRow(j.Right) {
		j.Kind = plan.InnerJoin
	}
	switch {
	case j.Kind != plan.InnerJoin:
	case isUnit(j.Right):
		return filtered(j.Left, j.Condition.Conjuncts())
	case isUnit(j.Left):
		return filtered(j.Right, j.Condition.Conjuncts())
	}
	return j
}
