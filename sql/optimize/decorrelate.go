package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// decorrelate replaces each lateral join by ordinary ones. It goes from the
// outside in, so a join's left side never reads an outer query by the time it is met.
//
// Three steps are tried in turn: lifting the top of the right side above the join,
// pulling its correlated filters up into the join (pull_up.go), and running it for
// every distinct outer value at once (domain.go), which always works.
func (o *optimizer) decorrelate(node plan.Node) plan.Node {
	for {
		j, ok := node.(*plan.Join)
		if !ok || !j.Lateral {
			return rewriteInputs(node, o.decorrelate)
		}
		node = o.decorrelateJoin(j)
	}
}

func (o *optimizer) decorrelateJoin(j *plan.Join) plan.Node {
	outer := outputs(j.Left)
	if asksForMatch(j) {
		for o.enabled(ruleTrimSubqueries) && trimExistence(j, outer) {
		}
	}
	// As in PostgreSQL, a volatile LATERAL item runs for each row even if its outer references have been optimized away.
	if !readsWithin(j.Right).Intersects(outer) && (j.Subquery || !anyNode(j.Right, isVolatile)) {
		j.Lateral = false
		return dropTrivialJoin(j)
	}
	if o.isEndlessExists(j) {
		return o.matchOuterValues(j)
	}
	j.Right = o.dropSorts(o.limitsToWindows(j.Right, outer), false)
	if j.Kind == plan.LeftJoin && j.Condition == nil && exactlyOneRow(j.Right) {
		j.Kind = plan.InnerJoin
	}
	if lifted := o.liftAboveJoin(j); lifted != nil {
		return lifted
	}
	if o.enabled(rulePullUpCorrelatedFilters) && !anyNode(j.Right, isVolatile) {
		if pulled := o.pullIntoJoin(j, outer); pulled != nil {
			return pulled
		}
	}
	return o.joinThroughDomain(j)
}

// trimExistence removes from the top of the right side a node that cannot change whether there is a match.
func trimExistence(j *plan.Join, outer expr.ColumnSet) bool {
	switch n := j.Right.(type) {
	case *plan.Project:
		if isVolatile(n) {
			return false
		}
		for _, place := range j.Exprs() {
			*place = (*place).Substitute(pairing(n.Output, n.Values))
		}
	case *plan.Limit:
		count, _ := constantInt(n.Count)
		offset, known := constantInt(n.Offset)
		skips, cuts := n.Offset != nil && (!known || offset != 0), n.Count != nil
		if skips || cuts && (count < 1 || !reads(j).SubsetOf(outer)) {
			return false
		}
	case *plan.Aggregate:
		if len(n.Calls) > 0 || len(n.Keys) == 0 || len(n.Seeds) > 0 {
			return false
		}
	case *plan.Sort:
	default:
		return false
	}
	j.Right = *j.Right.Inputs()[0]
	return true
}

// liftAboveJoin moves the top of an inner join's right side above the join, if it
// treats each row by itself. There the outer columns are part of its input.
func (o *optimizer) liftAboveJoin(j *plan.Join) plan.Node {
	if j.Kind != plan.InnerJoin || !o.enabled(ruleLiftCorrelatedOperators) {
		return nil
	}
	top := j.Right
	switch n := top.(type) {
	case *plan.Project:
		for _, column := range j.Left.Columns() {
			passAlong(n, column)
		}
	case *plan.Filter, *plan.Unnest:
	default:
		return nil
	}
	input, terms := top.Inputs()[0], j.Condition.Conjuncts()
	j.Right, j.Condition, *input = *input, nil, j
	return filtered(top, terms)
}

// limitsToWindows numbers the rows beneath each correlated Limit and filters by
// the number. Unlike a Limit, a Window can do that for each outer value.
func (o *optimizer) limitsToWindows(node plan.Node, outer expr.ColumnSet) plan.Node {
	if limit, ok := node.(*plan.Limit); ok && readsWithin(limit).Intersects(outer) {
		node = o.limitToWindow(limit)
	}
	return rewriteInputs(node, func(input plan.Node) plan.Node { return o.limitsToWindows(input, outer) })
}

func (o *optimizer) limitToWindow(limit *plan.Limit) plan.Node {
	if count, _ := constantInt(limit.Count); count < 0 {
		o.fail(sqlerr.New(sqlerr.InvalidRowCountInLimit, "LIMIT must not be negative"))
	}
	if offset, _ := constantInt(limit.Offset); offset < 0 {
		o.fail(sqlerr.New(sqlerr.InvalidRowCountInOffset, "OFFSET must not be negative"))
	}
	window := &plan.Window{Unary: plan.Over(limit.Input), Order: exposeOrder(limit.Input)}
	number := o.addNumbering(window, plan.RowNumber).Ref()
	place := number
	if len(limit.Ties) > 0 {
		place = o.addNumbering(window, plan.Rank).Ref()
	}
	var terms []*expr.Expr
	var offset *expr.Expr
	if limit.Offset != nil {
		offset = expr.Coalesce(types.Int8, limit.Offset, expr.Int(types.Int8, 0))
		terms = append(terms, expr.Compare(vector.Greater, number, offset))
	}
	if wanted, known := limit.RowsWanted(); known {
		terms = append(terms, expr.Compare(vector.LessOrEqual, place, expr.Int(types.Int8, wanted)))
	} else if limit.Count != nil {
		if limit.Offset != nil {
			place = expr.Call(function.Scalars.Must("-", types.Int8, types.Int8), types.Int8, place, offset)
		}
		terms = append(terms, expr.Or(expr.IsNull(limit.Count), expr.Compare(vector.LessOrEqual, place, limit.Count)))
	}
	return filtered(window, o.simplify(expr.And(terms...)).Conjuncts())
}

func (o *optimizer) addNumbering(window *plan.Window, numbering plan.WindowFunc) expr.Column {
	column := o.ids.Column(string(numbering), types.Int8)
	frame := plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}}
	window.Calls = append(window.Calls, plan.WindowCall{Output: column, Func: numbering, Frame: frame})
	return column
}
