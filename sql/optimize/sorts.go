package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/plan"
)

// resolveOrders makes each operator that sees an order say so.
func (o *optimizer) resolveOrders(root plan.Node) plan.Node { return o.dropSorts(root, true) }

// dropSorts removes each Sort whose order nothing can see; ordered says whether
// node's can be. Aggregates and windows that would see it are told the order
// instead, since they take their rows in parallel.
func (o *optimizer) dropSorts(node plan.Node, ordered bool) plan.Node {
	switch n := node.(type) {
	case *plan.Sort:
		n.Input = o.dropSorts(n.Input, false)
		if !ordered && o.enabled(ruleRemoveUnusedSorts) {
			return n.Input
		}
		return n
	case *plan.Filter, *plan.Project, *plan.Unnest, *plan.Union, *plan.With, *plan.Recursive, *plan.Barrier:
	case *plan.Aggregate:
		for i := range n.Calls {
			if call := &n.Calls[i]; call.Func.OrderSensitive && !call.Distinct && len(call.Order) == 0 {
				call.Order = exposeOrder(n.Input)
			}
		}
		ordered = false
	case *plan.Window:
		if len(n.Order) == 0 && every(n.Calls, ignoresPeers) {
			n.Order = exposeOrder(n.Input)
		}
		ordered = len(n.Order) == 0
	case *plan.Join:
		if ordered && extendsEachRow(n) {
			return o.sortAbove(n)
		}
		ordered = false
	case *plan.Expand:
		ordered = false
	default: // a Limit, for one, sees the order of its input
		ordered = true
	}
	return rewriteInputs(node, func(input plan.Node) plan.Node { return o.dropSorts(input, ordered) })
}

// sortAbove keeps the order of the rows that a subquery in an expression is evaluated for.
func (o *optimizer) sortAbove(j *plan.Join) plan.Node {
	j.Left = o.dropSorts(j.Left, true)
	keys := exposeOrder(j.Left)
	j.Right = o.dropSorts(j.Right, false)
	if len(keys) == 0 {
		return j
	}
	j.Left = o.dropSorts(j.Left, false)
	return &plan.Sort{Unary: plan.Over(j), Keys: keys}
}

// ignoresPeers reports whether a call on rows that arrive in order means the same with that order declared.
func ignoresPeers(call plan.WindowCall) bool {
	switch call.Func {
	case plan.RowNumber, plan.Ntile, plan.Lag, plan.Lead:
		return true
	case plan.Rank, plan.DenseRank, plan.PercentRank, plan.CumeDist:
		return false
	}
	return call.Frame.Unit == plan.FrameRows && call.Frame.Exclude <= plan.ExcludeCurrentRow
}

// exposeOrder returns the keys by which node's rows are sorted, if any, having made them columns of node.
func exposeOrder(node plan.Node) []plan.SortKey {
	switch n := node.(type) {
	case *plan.Sort:
		return slices.Clone(n.Keys)
	case *plan.Filter, *plan.Limit, *plan.Unnest, *plan.Barrier:
		return exposeOrder(*n.Inputs()[0])
	case *plan.With:
		return exposeOrder(n.Body)
	case *plan.Project:
		keys := exposeOrder(n.Input)
		for _, key := range keys {
			passAlong(n, key.Column)
		}
		return keys
	}
	return nil
}

// boundSort tells the Sort beneath a Limit how many rows are wanted. Only Projects, which drop none, may lie between.
func (*optimizer) boundSort(node plan.Node) {
	limit, ok := node.(*plan.Limit)
	if !ok {
		return
	}
	if wanted, known := limit.RowsWanted(); known && wanted > 0 {
		boundBeneath(limit.Input, wanted)
	}
}

func boundBeneath(node plan.Node, rows int64) (found bool) {
	switch n := node.(type) {
	case *plan.Sort:
		n.Top, found = rows, true
	case *plan.Project:
		found = boundBeneath(n.Input, rows)
	}
	if found {
		node.Info().Rows = min(node.Info().Rows, float64(rows))
	}
	return found
}
