package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// filteringJoin turns a join into a semi or anti join if one of the conditions
// above it asks only whether there was a match. It returns the other conditions,
// and gives the columns that the join no longer has their one possible value.
func (o *optimizer) filteringJoin(j *plan.Join, above []*expr.Expr) (plan.Node, []*expr.Expr, bool) {
	if !o.enabled(ruleSemiJoins) {
		return nil, nil, false
	}
	for i, term := range above {
		var replaced plan.Node
		switch j.Kind {
		case plan.MarkJoin:
			replaced = markAsFilter(j, term)
		case plan.LeftJoin:
			replaced = o.unmatchedOnly(j, term)
		}
		if replaced != nil {
			return replaced, slices.Concat(above[:i], above[i+1:]), true
		}
	}
	return nil, nil, false
}

// markAsFilter handles "mark" and "NOT mark". The first holds when some match
// passes Test. The second needs Test to be false of every match, which differs
// from passing none unless Test is never null.
func markAsFilter(j *plan.Join, term *expr.Expr) plan.Node {
	mark, value := j.Mark, expr.True
	switch {
	case term.Equal(mark.Ref()):
		j.Kind = plan.SemiJoin
	case term.Op == expr.OpNot && term.Args[0].Equal(mark.Ref()) && isTwoValued(j):
		j.Kind, value = plan.AntiJoin, expr.False
	default:
		return nil
	}
	j.Condition = conjunction(append(j.Condition.Conjuncts(), j.Test.Conjuncts()...))
	j.Test, j.Mark = nil, expr.Column{}
	p := extend(j)
	p.Add(mark, value)
	return p
}

func isTwoValued(j *plan.Join) bool {
	return every(j.Test.Conjuncts(), func(term *expr.Expr) bool {
		return term.Op == expr.OpCompare && every(term.Args, func(operand *expr.Expr) bool {
			return neverNull(j.Left, operand) || neverNull(j.Right, operand)
		})
	})
}

// unmatchedOnly handles "x IS NULL" above a left join, where no matching row has a null x.
func (o *optimizer) unmatchedOnly(j *plan.Join, term *expr.Expr) plan.Node {
	if term.Op != expr.OpIsNull || term.Args[0].Op != expr.OpColumn || !within(term, outputs(j.Right)) {
		return nil
	}
	if !neverNull(j.Right, term.Args[0]) && (j.Condition == nil || !rejectsNulls(j.Condition, term.Columns())) {
		return nil
	}
	// The nulls take over the ids of the right side's columns, so those need new ones.
	nulls := j.Right.Columns()
	right, renamed := o.clone(j.Right)
	j.Kind, j.Right = plan.AntiJoin, right
	rename(j, renamed)
	return withNulls(j, nulls)
}

// withNulls returns node's rows extended by nulls.
func withNulls(node plan.Node, columns []expr.Column) plan.Node {
	p := extend(node)
	for _, column := range columns {
		p.Add(column, expr.Null(column.Type))
	}
	return p
}
