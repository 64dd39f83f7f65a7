package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// limitExistence stops the subquery of an uncorrelated EXISTS at its first row. If some rows can fail it
// reads on, so that the outcome does not depend on which comes first, unless that might never end.
func (o *optimizer) limitExistence(node plan.Node) {
	j, ok := node.(*plan.Join)
	if !ok || !asksForAnyRow(j) || uniqueOn(j.Right, expr.ColumnSet{}) {
		return
	}
	if o.enabled(ruleLimitExists) && !o.mayFailWithin(j.Right) || o.mayNeverEnd(j.Right) {
		j.Right = firstRow(j.Right)
	}
}

// asksForAnyRow reports whether all that matters of a join's right side is whether it has a row.
func asksForAnyRow(j *plan.Join) bool {
	return asksForMatch(j) && len(j.Keys) == 0 && j.Condition == nil && j.Test == nil
}

// asksForMatch reports whether all that matters of a left row's matches is whether there are any.
func asksForMatch(j *plan.Join) bool {
	return j.Kind == plan.SemiJoin || j.Kind == plan.AntiJoin || j.Kind == plan.MarkJoin
}

func firstRow(node plan.Node) plan.Node {
	limit := &plan.Limit{Unary: plan.Over(node), Count: expr.Int(types.Int8, 1)}
	limit.Rows = 1
	return limit
}
