package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// inferFilters adds to each join's condition what it implies about single tables,
// for pushFilters to carry down. Adding an implied term changes nothing. It
// returns restrictions that all rows of node satisfy.
func (o *optimizer) inferFilters(node plan.Node) []*expr.Expr {
	var below [2][]*expr.Expr
	for i, input := range node.Inputs() {
		below[min(i, 1)] = o.inferFilters(*input)
	}
	switch n := node.(type) {
	case *plan.Scan:
		return restrictions(n.Filter)
	case *plan.Filter:
		n.Condition = expr.And(append(n.Condition.Conjuncts(), o.impliedForTables(n.Condition, n.Input)...)...)
		return append(below[0], restrictions(n.Condition)...)
	case *plan.Project:
		var known []*expr.Expr
		for i, value := range n.Values {
			known = appendRestated(known, below[0], value, n.Output[i].Ref())
		}
		return known
	case *plan.Aggregate:
		if len(n.Seeds) == 0 {
			return below[0]
		}
	case *plan.Sort, *plan.Limit, *plan.Window, *plan.Unnest, *plan.Barrier:
		return below[0]
	case *plan.Join:
		return o.inferForJoin(n, below[0], below[1])
	}
	return nil
}

func (o *optimizer) inferForJoin(j *plan.Join, left, right []*expr.Expr) []*expr.Expr {
	if j.Kind == plan.FullJoin {
		return nil
	}
	own, known := j.Condition.Conjuncts(), left
	if j.Kind == plan.InnerJoin || j.Kind == plan.SemiJoin {
		known = slices.Concat(left, right)
		own = append(own, o.impliedForTables(j.Condition, j.Left)...)
	}
	derived := o.transitive(own, known)
	j.Condition = conjunction(slices.Concat(own, derived, o.impliedForTables(j.Condition, j.Right)))
	if j.Kind == plan.InnerJoin || j.Kind == plan.SemiJoin {
		return append(known, derived...)
	}
	return left
}

// isRestriction reports whether term compares a column with constants. It then holds of any equal value.
func isRestriction(term *expr.Expr) bool {
	return (term.Op == expr.OpIn || term.Op == expr.OpCompare && isConstant(term.Args[1])) && term.Args[0].Op == expr.OpColumn
}

func restrictions(condition *expr.Expr) []*expr.Expr {
	found, _ := partition(condition.Conjuncts(), isRestriction)
	return found
}

// appendRestated appends the restrictions on from, as restrictions on to.
func appendRestated(list, terms []*expr.Expr, from, to *expr.Expr) []*expr.Expr {
	for _, term := range terms {
		if isRestriction(term) && term.Args[0].Equal(from) {
			list = append(list, term.WithArgs(append([]*expr.Expr{to}, term.Args[1:]...)...))
		}
	}
	return list
}

// transitive returns the new restrictions that follow from those in known by the equalities in conditions.
func (o *optimizer) transitive(conditions, known []*expr.Expr) []*expr.Expr {
	if !o.enabled(ruleInferFilters) {
		return nil
	}
	all, _ := partition(known, isRestriction)
	given := len(all)
	for next := 0; next < len(all) && len(all) < searchLimit; next++ {
		restriction := all[next : next+1]
		for _, e := range conditions {
			if !isEquality(e) || e.Args[0].Op != expr.OpColumn || e.Args[1].Op != expr.OpColumn {
				continue
			}
			for i, from := range e.Args {
				if found := appendRestated(nil, restriction, from, e.Args[1-i]); found != nil && !slices.ContainsFunc(all, found[0].Equal) {
					all = append(all, found[0])
				}
			}
		}
	}
	return all[given:]
}

// impliedForTables returns what the ORs in a condition imply about each table that node joins.
func (o *optimizer) impliedForTables(condition *expr.Expr, node plan.Node) (implied []*expr.Expr) {
	if condition == nil || !condition.Any(func(e *expr.Expr) bool { return e.Op == expr.OpOr }) {
		return nil
	}
	if j, ok := node.(*plan.Join); ok {
		return append(o.impliedForTables(condition, j.Left), o.impliedForTables(condition, j.Right)...)
	}
	columns := outputs(node)
	for _, term := range condition.Conjuncts() {
		implied = append(implied, o.impliedOn(term, columns)...)
	}
	return implied
}

// impliedOn returns what an OR that reads other columns too implies about the given ones:
// (a AND b) OR (c AND d) implies a OR c.
func (o *optimizer) impliedOn(term *expr.Expr, columns expr.ColumnSet) []*expr.Expr {
	if term.Op != expr.OpOr || within(term, columns) {
		return nil
	}
	if weaker := o.weakened(term, columns); weaker != nil {
		return o.simplify(weaker).Conjuncts()
	}
	return nil
}

// weakened returns a condition on the given columns that e implies, or nil.
func (o *optimizer) weakened(e *expr.Expr, columns expr.ColumnSet) *expr.Expr {
	if e.Op != expr.OpAnd && e.Op != expr.OpOr {
		if within(e, columns) && !o.canFail(e) {
			return e
		}
		return nil
	}
	var parts []*expr.Expr
	for _, arg := range e.Args {
		if part := o.weakened(arg, columns); part != nil {
			parts = append(parts, part)
		} else if e.Op == expr.OpOr {
			return nil
		}
	}
	if e.Op == expr.OpOr {
		return expr.Or(parts...)
	}
	return conjunction(parts)
}
