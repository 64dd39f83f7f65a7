package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// Dynamic filters go from a build side to the scans that run after it. This sends one the other way (predicate transfer):
//
//	FROM orders JOIN customers c ON customer = c.id LEFT JOIN (SELECT customer, count(*) FROM visits GROUP BY 1) v USING (customer) WHERE c.region = 1
//
// v is built before any customer is read. So it gets a semi join of its own with a copy of that scan, whose filter
// drops the visits of other regions before they are shuffled or grouped.

// transferFilter keeps of a join's right side the rows whose key some cheap part of the left side has.
func (o *optimizer) transferFilter(node plan.Node) {
	// Below this much work, in nanoseconds, the further join costs what it saves.
	const leastWork = 5e6
	j, ok := node.(*plan.Join)
	if !ok || j.Kind == plan.RightJoin || j.Kind == plan.FullJoin || j.Kind == plan.RightAntiJoin || j.Failure.ID != 0 || workOf(j.Right) < leastWork {
		return
	}
	var best keySet
	least := workOf(j.Right) / 4
	for _, key := range j.Keys {
		if key.NullsEqual {
			continue
		}
		eachHolder(j.Left, key.Left, func(holder plan.Node, value *expr.Expr) {
			set := keySet{value: key.Right, holder: holder, key: value}
			if work := workOf(holder) + buildCost*holder.Info().Rows; work < least && o.mayCopy(holder) && o.spares(j.Right, []keySet{set}) {
				best, least = set, work
			}
		})
	}
	if best.holder == nil {
		return
	}
	// No error may be lost with the rows, nor one of the left side because the right has none left.
	known := map[plan.Node]bool{}
	if o.buildRaises(j, known) || o.probeRaises(j, known) && !keepsUnmatchedLeft(j.Kind) || anyNode(j.Right, isVolatile) || o.mayNeverEnd(j.Right) {
		return
	}
	j.Right = o.semiJoinTo(j.Right, []keySet{best})
}

// workOf estimates the nanoseconds of a subplan, and of the join that builds its rows.
func workOf(root plan.Node) float64 {
	work := scannedRows(root) + buildCost*root.Info().Rows
	plan.Walk(root, func(node plan.Node) {
		switch node.(type) {
		case *plan.Aggregate, *plan.Join, *plan.Window, *plan.Sort:
			work += operatorCost * (*node.Inputs()[0]).Info().Rows
		}
	})
	return work
}

// eachHolder visits node, and those beneath it that have every value but null that key has in node's rows.
func eachHolder(node plan.Node, key *expr.Expr, visit func(holder plan.Node, value *expr.Expr)) {
	column := key.Uncast()
	if column.Op != expr.OpColumn || !within(key, outputs(node)) {
		return
	}
	visit(node, key)
	switch n := node.(type) {
	case *plan.Filter, *plan.Sort, *plan.Window, *plan.Aggregate:
		eachHolder(*n.Inputs()[0], key, visit)
	case *plan.Project:
		eachHolder(n.Input, key.Substitute(pairing(n.Output, n.Values)), visit)
	case *plan.Join:
		eachHolder(n.Left, key, visit)
		eachHolder(n.Right, key, visit)
		for _, pair := range n.Keys {
			switch {
			case n.Failure.ID != 0: // its left rows may come out without a match
			case pair.Left.Equal(column) && (n.Kind == plan.InnerJoin || n.Kind == plan.SemiJoin):
				eachHolder(n.Right, key.Substitute(substitution{column.Column: pair.Right}), visit)
			case pair.Right.Equal(column) && (n.Kind == plan.InnerJoin || n.Kind == plan.RightSemiJoin):
				eachHolder(n.Left, key.Substitute(substitution{column.Column: pair.Left}), visit)
			}
		}
	}
}
