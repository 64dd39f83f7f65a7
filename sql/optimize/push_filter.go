package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// pushFilters returns node filtered by terms, with every condition as near to its
// scan as it can go. A condition passes a node if it drops the same rows on either
// side: so not a Limit, and an Aggregate or Window only by dropping whole groups.
// Volatile conditions, and those that read an outer query's columns, stay where
// they are. Conditions that were lower come first, since they may guard the rest.
func (o *optimizer) pushFilters(node plan.Node, terms []*expr.Expr) plan.Node {
	if !o.enabled(rulePushFilters) || o.stopped() {
		return filtered(node, terms)
	}
	if slices.ContainsFunc(terms, neverTrue) && o.enabled(rulePropagateEmpty) && !hasEffects(node) {
		return emptyLike(node)
	}
	var stay []*expr.Expr
	switch n := node.(type) {
	case *plan.Filter:
		return o.pushIntoFilter(n, terms)
	case *plan.Join:
		return o.pushIntoJoin(n, terms)
	case *plan.Scan:
		n.Filter = conjunction(append(n.Filter.Conjuncts(), terms...))
	case *plan.Project:
		if len(terms) > 0 {
			terms, stay = o.translate(terms, pairing(n.Output, n.Values), n.Input)
		}
		n.Input = o.pushFilters(n.Input, terms)
	case *plan.Union:
		for i, branch := range n.Branches {
			translated, _ := o.translate(terms, pairing(n.Output, refs(branch.Columns())), branch)
			n.Branches[i] = o.pushFilters(branch, translated)
		}
	case *plan.With:
		n.Producer, n.Body = o.pushFilters(n.Producer, nil), o.pushFilters(n.Body, terms)
	case *plan.Sort:
		n.Input = o.pushFilters(n.Input, terms)
	case *plan.Barrier:
		terms, stay = partition(terms, func(term *expr.Expr) bool { return passes(n, term) })
		n.Input = o.pushFilters(n.Input, terms)
	case *plan.Unnest:
		stay = o.pushThose(&n.Input, terms, outputs(n.Input))
	case *plan.Window:
		stay = o.pushThose(&n.Input, terms, expr.SetOf(n.Partition))
	case *plan.Aggregate:
		// A seeded group outlives its rows, so there the condition must be tested again.
		stay = o.pushThose(&n.Input, terms, expr.SetOf(n.Keys))
		if len(n.Seeds) > 0 {
			stay = terms
		}
	case *plan.Expand:
		columns, values := commonProjections(n)
		terms, stay = partition(terms, func(term *expr.Expr) bool { return within(term, expr.SetOf(columns)) })
		terms, _ = o.translate(terms, pairing(columns, values), n.Input)
		n.Input = o.pushFilters(n.Input, terms)
	default:
		rewriteInputs(node, func(input plan.Node) plan.Node { return o.pushFilters(input, nil) })
		stay = terms
	}
	return filteredUnlessEmpty(o.propagateEmpty(node), stay)
}

func (o *optimizer) pushIntoFilter(filter *plan.Filter, terms []*expr.Expr) plan.Node {
	local := outputs(filter.Input)
	movable, stay := partition(filter.Condition.Conjuncts(), func(term *expr.Expr) bool {
		return within(term, local) && !term.IsVolatile()
	})
	return filteredUnlessEmpty(o.pushFilters(filter.Input, append(movable, terms...)), stay)
}

// pushThose pushes into input the terms that read only the given columns, and returns the rest.
func (o *optimizer) pushThose(input *plan.Node, terms []*expr.Expr, columns expr.ColumnSet) []*expr.Expr {
	pass, stay := partition(terms, func(term *expr.Expr) bool { return touches(term, columns) && within(term, columns) })
	*input = o.pushFilters(*input, pass)
	return stay
}

// translate restates terms over input's columns, except those that would become volatile, correlated or enormous.
func (o *optimizer) translate(terms []*expr.Expr, with substitution, input plan.Node) (translated, stay []*expr.Expr) {
	for _, term := range terms {
		switch changed := term.Substitute(with); {
		case changed == term:
			translated = append(translated, term)
		case outgrows(changed, term) || changed.IsVolatile() || !within(changed, outputs(input)):
			stay = append(stay, term)
		default:
			translated = append(translated, o.simplify(changed).Conjuncts()...)
		}
	}
	return translated, stay
}

// outgrows reports whether a substitution added so much that repeating it could take exponential space.
func outgrows(changed, original *expr.Expr) bool {
	const maxSize = 1000
	limit, seen := max(maxSize, size(original)), 0
	return changed.Any(func(*expr.Expr) bool { seen++; return seen > limit })
}

func size(e *expr.Expr) (nodes int) {
	e.Any(func(*expr.Expr) bool { nodes++; return false })
	return nodes
}

// commonProjections returns the columns to which every projection gives one column of the input, and those.
func commonProjections(e *plan.Expand) (columns []expr.Column, values []*expr.Expr) {
	local := outputs(e.Input)
	for i, value := range e.Projections[0] {
		if value.Op == expr.OpColumn && within(value, local) && every(e.Projections, func(row []*expr.Expr) bool { return row[i].Equal(value) }) {
			columns, values = append(columns, e.Output[i]), append(values, value)
		}
	}
	return columns, values
}

func neverTrue(term *expr.Expr) bool { return isConstant(term) && !term.Equal(expr.True) }
