package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A join that searches never tests some pairs, and which ones depends on how its rows happen to be divided among
// nodes and spilled pieces. So it may pass over only the pairs on which its condition would not have failed.

// sides is the columns of a join's inputs.
type sides struct{ left, right expr.ColumnSet }

func sidesOf(j *plan.Join) sides { return sides{outputs(j.Left), outputs(j.Right)} }

func isOf(e *expr.Expr, side expr.ColumnSet) bool { return touches(e, side) && within(e, side) }

// areCompared reports whether a comparison has an operand of each side.
func (s sides) areCompared(comparison *expr.Expr) bool {
	a, b := comparison.Args[0], comparison.Args[1]
	return isOf(a, s.left) && isOf(b, s.right) || isOf(a, s.right) && isOf(b, s.left)
}

// canSearch leaves out the joins whose keys leave one right row at most, or that look their rows up in another way.
func canSearch(j *plan.Join) bool {
	if j.Condition == nil && j.Test == nil || isVolatile(j) || j.TestKeys() != nil || len(j.Search.Alternatives) > 0 {
		return false
	}
	var equated expr.ColumnSet
	for _, key := range j.Keys {
		if key.Right.Op == expr.OpColumn {
			equated.Add(key.Right.Column)
		}
	}
	return !uniqueOn(j.Right, equated) && !exactlyOneRow(j.Right)
}

// maxAlternatives bounds the hash tables of one join.
const maxAlternatives = 16

// findAlternatives lets a join on a = b OR c = d look each row up once for each branch.
func (o *optimizer) findAlternatives(node plan.Node) {
	j, ok := node.(*plan.Join)
	if !ok || !canSearch(j) || len(j.Keys) > 0 && o.pairsRaise(j) {
		return
	}
	for _, term := range j.Condition.Conjuncts() {
		if term.Op == expr.OpOr && len(term.Args) <= maxAlternatives && j.Search.Alternatives == nil {
			j.Search.Alternatives = o.alternativesOf(term, sidesOf(j))
		}
	}
}

// alternativesOf returns nil unless every branch has an equality between the sides, or some do and the rest
// test one side alone. Such a test is an equality too: between its outcome and true.
func (o *optimizer) alternativesOf(or *expr.Expr, s sides) (all [][]*expr.Expr) {
	joins := false
	for _, branch := range or.Args {
		var equalities, tests []*expr.Expr
		for _, term := range branch.Conjuncts() {
			_, isKey := asKey(term, s.left, s.right)
			switch {
			case o.canFail(term):
			case isKey:
				equalities, joins = append(equalities, term), true
			case isOf(term, s.left) || isOf(term, s.right):
				tests = append(tests, expr.Compare(vector.Equal, term, expr.True))
			}
		}
		if equalities == nil && tests == nil {
			return nil
		}
		all = append(all, append(equalities, tests...))
	}
	if !joins {
		return nil
	}
	return all
}

// findBounds lets a join search its sorted right rows by the inequalities that its condition implies. Their operands are computed
// for every row, so one that can fail is taken only if every row would have met it: without keys, and after nothing but bounds.
func (o *optimizer) findBounds(node plan.Node) {
	j, ok := node.(*plan.Join)
	if !ok || !canSearch(j) {
		return
	}
	s, leading := sidesOf(j), len(j.Keys) == 0
	// One unequal value is found at once. It is the equal ones that take long, and only if there is no other.
	wantsUnequal := asksForMatch(j) || j.Kind == plan.RightSemiJoin || j.Kind == plan.RightAntiJoin
	var bounds, unequal []plan.Bound
	var passed []*expr.Expr
	for _, term := range j.Condition.Conjuncts() {
		implied, others := partition(s.boundsOf(term), func(b plan.Bound) bool { return isOrdering(b.Comparison.Relation) })
		leading = leading && implied != nil
		if o.canFail(term) && (!leading || term.Op == expr.OpOr || term.Op == expr.OpCase) {
			break
		}
		bounds, passed = append(bounds, implied...), append(passed, term)
		if wantsUnequal && len(others) == 1 && others[0].Comparison.Relation == vector.NotEqual {
			unequal = append(unequal, others...)
		}
	}
	// A null decides ANY no less than a match does.
	if j.Test != nil && j.Test.Op == expr.OpCompare && !isEquality(j.Test) && !o.pairsRaise(j) {
		for _, b := range s.boundsOf(j.Test) {
			bounds = append(bounds, plan.Bound{Comparison: b.Comparison, Open: [2]bool{true, true}})
		}
	}
	j.Search.Bounds = append(bounds, unequal...)
	for i, b := range j.Search.Bounds {
		for k, operand := range b.Comparison.Args {
			if column := operand.Uncast(); b.Open[k] && column.Op == expr.OpColumn && rejectsNulls(expr.And(passed...), column.Columns()) {
				j.Search.Bounds[i].Open[k] = false
			}
		}
	}
}

func isOrdering(r vector.Relation) bool {
	return r&vector.NotEqual == vector.Less || r&vector.NotEqual == vector.Greater
}

// boundsOf returns the comparisons between the sides that hold where e does.
func (s sides) boundsOf(e *expr.Expr) (bounds []plan.Bound) {
	switch e.Op {
	case expr.OpCompare:
		if a, b := e.Args[0].Type, e.Args[1].Type; s.areCompared(e) && a.Base() == b.Base() && a.Ordered() && a.Kind != types.KindRecord {
			return []plan.Bound{{Comparison: e}}
		}
	case expr.OpAnd:
		for _, term := range e.Args {
			bounds = append(bounds, s.boundsOf(term)...)
		}
	case expr.OpOr:
		return s.commonBounds(e.Args)
	case expr.OpCase:
		if comparesRows(e) {
			return s.boundsOf(expr.Compare(e.Args[1].Relation|vector.Equal, e.Args[1].Args[0], e.Args[1].Args[1]))
		}
	case expr.OpCall:
		if e.Func.Form == function.Intersects && s.areCompared(e) {
			return intersectionBounds(e.Args[0], e.Args[1])
		}
	}
	return bounds
}

// comparesRows reports whether a CASE is decided by comparing two values unless they are equal, as (a, b) < (c, d) is.
func comparesRows(e *expr.Expr) bool {
	if len(e.Args) < 3 || e.Args[1].Op != expr.OpCompare {
		return false
	}
	equal := expr.Compare(vector.Equal, e.Args[1].Args[0], e.Args[1].Args[1])
	return e.Args[0].Equal(expr.Not(expr.Coalesce(types.Bool, equal, expr.False)))
}

// commonBounds is boundsOf for an OR, such as t < until OR until IS NULL.
func (s sides) commonBounds(branches []*expr.Expr) (common []plan.Bound) {
	if len(branches) > maxAlternatives {
		return nil
	}
	each := make([][]plan.Bound, len(branches))
	for i, branch := range branches {
		each[i] = s.boundsOf(branch)
		if common == nil {
			common = each[i]
		}
	}
	for i, branch := range branches {
		var kept []plan.Bound
		for _, b := range common {
			if wider, holds := widened(b, branch, each[i]); holds {
				kept = append(kept, wider)
			}
		}
		common = kept
	}
	return common
}

// widened returns a bound on b's operands that holds where b does, and where a branch with bounds of its own does.
func widened(b plan.Bound, branch *expr.Expr, own []plan.Bound) (plan.Bound, bool) {
	x, y := b.Comparison.Args[0], b.Comparison.Args[1]
	for _, other := range own {
		if c := other.Comparison; c.Args[0].Equal(y) {
			other = plan.Bound{Comparison: expr.Compare(c.Relation.Mirrored(), c.Args[1], y), Open: [2]bool{other.Open[1], other.Open[0]}}
		}
		if c := other.Comparison; c.Args[0].Equal(x) && c.Args[1].Equal(y) {
			relation, open := c.Relation|b.Comparison.Relation, [2]bool{b.Open[0] || other.Open[0], b.Open[1] || other.Open[1]}
			return plan.Bound{Comparison: expr.Compare(relation, x, y), Open: open}, relation.Negated() != 0
		}
	}
	b.Open = [2]bool{true, true}
	return b, slices.ContainsFunc(branch.Conjuncts(), func(term *expr.Expr) bool {
		return term.Op == expr.OpIsNull && (term.Args[0].Equal(x.Uncast()) || term.Args[0].Equal(y.Uncast()))
	})
}

// intersectionBounds says that neither of two things starts after the other has ended.
func intersectionBounds(a, b *expr.Expr) []plan.Bound {
	ofRanges := a.Type.Category() == types.CategoryRange || b.Type.Category() == types.CategoryRange
	ends := func(e *expr.Expr) (first, last *expr.Expr, open bool) {
		call := func(name string, takes, gives types.Type) *expr.Expr {
			return expr.Call(function.Scalars.Must(name, takes), gives, e)
		}
		switch t := e.Type; {
		case !ofRanges:
			return call("first_host", types.Inet, types.Inet), call("last_host", types.Inet, types.Inet), false
		case t.IsRange():
			return call("lower", types.AnyRange, t.Subtype()), call("upper", types.AnyRange, t.Subtype()), true
		case t.Category() == types.CategoryRange:
			return call("lower", types.AnyMultirange, t.Subtype()), call("upper", types.AnyMultirange, t.Subtype()), true
		}
		return e, e, false
	}
	aFirst, aLast, aOpen := ends(a)
	bFirst, bLast, bOpen := ends(b)
	if aFirst.Type.Base() != bFirst.Type.Base() {
		return nil
	}
	return []plan.Bound{
		{Comparison: expr.Compare(vector.LessOrEqual, aFirst, bLast), Open: [2]bool{aOpen, bOpen}},
		{Comparison: expr.Compare(vector.LessOrEqual, bFirst, aLast), Open: [2]bool{bOpen, aOpen}},
	}
}

// chooseRowTests has a mark join compare rows pair by pair, if it is not to hash them.
func (o *optimizer) chooseRowTests(node plan.Node) {
	if j, ok := node.(*plan.Join); ok && j.Test != nil && j.Test.Op == expr.OpAnd && !o.enabled(ruleHashRowTests) {
		j.Pairwise = true
	}
}
