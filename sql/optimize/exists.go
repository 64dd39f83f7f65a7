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
	if o.enabled(ruleLimitExists) && !o.mayFailWithin(j.Right) || anyNode(j.Right, isRecursive) {
		j.Right = firstRow(j.Right)
	}
}

// asksForAnyRow reports whether all that matters of a join's right side is whether it has a row.
func asksForAnyRow(j *plan.Join) bool {
	judges := j.Kind == plan.SemiJoin || j.Kind == plan.AntiJoin || j.Kind == plan.MarkJoin
	return judges && len(j.Keys) == 0 && j.Condition == nil && j.Test == nil
}

func firstRow(node plan.Node) plan.Node {
	limit := &plan.Limit{Unary: plan.Over(node), Count: expr.Int(types.Int8, 1)}
	limit.Rows = 1
	return limit
}

func isRecursive(node plan.Node) bool { _, ok := node.(*plan.Recursive); return ok }
