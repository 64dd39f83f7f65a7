package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// reduceOuterJoins stops joins from null-extending rows that a condition above
// them is sure to drop. A row of node matters only if it satisfies all of above.
func reduceOuterJoins(node plan.Node, above []*expr.Expr) plan.Node {
	switch n := node.(type) {
	case *plan.Join:
		reduceJoin(n, above)
		return n
	case *plan.Filter:
		above = append(slices.Clip(above), n.Condition)
	case *plan.Project:
		above = restated(above, pairing(n.Output, n.Values))
	case *plan.Aggregate:
		keys := expr.SetOf(n.Keys)
		above, _ = partition(above, func(term *expr.Expr) bool { return touches(term, keys) && within(term, keys) })
	case *plan.Sort:
	default:
		above = nil
	}
	return rewriteInputs(node, func(input plan.Node) plan.Node { return reduceOuterJoins(input, above) })
}

func restated(terms []*expr.Expr, with substitution) (list []*expr.Expr) {
	for _, term := range terms {
		if changed := term.Substitute(with); changed == term || !outgrows(changed, term) {
			list = append(list, changed)
		}
	}
	return list
}

func reduceJoin(j *plan.Join, above []*expr.Expr) {
	rejected := func(side plan.Node) bool {
		nulls := outputs(side)
		return slices.ContainsFunc(above, func(term *expr.Expr) bool { return rejectsNulls(term, nulls) })
	}
	if j.Kind == plan.FullJoin {
		if rejected(j.Left) {
			j.Kind = plan.LeftJoin
		} else if rejected(j.Right) {
			j.Kind, j.Left, j.Right = plan.LeftJoin, j.Right, j.Left
		}
	}
	if j.Kind == plan.LeftJoin && rejected(j.Right) {
		j.Kind = plan.InnerJoin
	}
	own := j.Condition.Conjuncts()
	switch j.Kind {
	case plan.InnerJoin, plan.SemiJoin:
		own = append(own, above...)
		above = own
	case plan.FullJoin:
		own, above = nil, nil
	}
	j.Left, j.Right = reduceOuterJoins(j.Left, above), reduceOuterJoins(j.Right, own)
}
