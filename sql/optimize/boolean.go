package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
)

// The laws used here hold in three-valued logic, so they apply to any boolean
// expression and not only to conditions.

// searchLimit bounds the lists that are searched once for each of their items.
const searchLimit = 200

// negate returns NOT e with the NOT moved inward, by De Morgan's laws and because every type's order is total.
func negate(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpNot:
		return e.Args[0]
	case expr.OpCompare:
		return expr.Compare(e.Relation.Negated(), e.Args[0], e.Args[1])
	case expr.OpAnd:
		return factorDisjunction(expr.Or(e.MapArgs(negate).Args...))
	case expr.OpOr:
		return expr.And(e.MapArgs(negate).Args...)
	}
	return expr.Not(e)
}

// withoutRepeats drops the terms that an earlier one makes needless: x AND x is x.
func withoutRepeats(terms []*expr.Expr) []*expr.Expr {
	if len(terms) < 2 || len(terms) > searchLimit {
		return terms
	}
	kept := make([]*expr.Expr, 0, len(terms))
	for _, term := range terms {
		if !slices.ContainsFunc(kept, term.Equal) || term.IsVolatile() {
			kept = append(kept, term)
		}
	}
	return kept
}

// factorDisjunction turns (a AND b) OR (a AND c) into a AND (b OR c), so that a can be a join's key.
func factorDisjunction(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpOr {
		return e
	}
	common := slices.DeleteFunc(e.Args[0].Conjuncts(), (*expr.Expr).IsVolatile)
	for _, branch := range e.Args[1:] {
		if len(common) == 0 || len(common) > searchLimit {
			return gatherEqualities(e)
		}
		terms := branch.Conjuncts()
		common = slices.DeleteFunc(common, func(term *expr.Expr) bool { return !slices.ContainsFunc(terms, term.Equal) })
	}
	if len(common) == 0 {
		return gatherEqualities(e)
	}
	branches := make([]*expr.Expr, len(e.Args))
	for i, branch := range e.Args {
		rest := slices.DeleteFunc(branch.Conjuncts(), func(term *expr.Expr) bool { return slices.ContainsFunc(common, term.Equal) })
		if len(rest) == 0 {
			return expr.And(common...)
		}
		branches[i] = expr.And(rest...)
	}
	return expr.And(append(common, gatherEqualities(expr.Or(branches...)))...)
}

// gatherEqualities turns x = 1 OR x = 2 into x IN (1, 2), which is how IN is defined.
func gatherEqualities(e *expr.Expr) *expr.Expr {
	if e.Op != expr.OpOr {
		return e
	}
	var branches []*expr.Expr
	var lists []int // the branches that compare something with constants
	for _, branch := range e.Args {
		isList := branch.Op == expr.OpIn || isEquality(branch) && isConstant(branch.Args[1])
		if !isList || len(lists) > searchLimit || branch.Args[0].IsVolatile() {
			branches = append(branches, branch)
			continue
		}
		if i := slices.IndexFunc(lists, func(at int) bool { return branches[at].Args[0].Equal(branch.Args[0]) }); i >= 0 {
			list := branches[lists[i]]
			list.Op, list.Relation, list.Args = expr.OpIn, 0, append(list.Args, branch.Args[1:]...)
			continue
		}
		lists = append(lists, len(branches))
		branches = append(branches, branch.WithArgs(slices.Clone(branch.Args)...))
	}
	for _, at := range lists {
		if list := branches[at]; list.Op == expr.OpIn {
			branches[at] = expr.In(list.Args[0], withoutRepeats(list.Args[1:])...)
		}
	}
	return expr.Or(branches...)
}
