package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// pullIntoJoin decorrelates a join whose right side reads the outer columns only
// in filters that can rise to the join's condition. It is pushFilters backwards,
// with one addition: "inner = outer" rises through an Aggregate or Window that also
// groups by inner, since the rows that one outer row sees are then whole groups.
// It returns nil, and changes nothing, if some filter cannot rise.
func (o *optimizer) pullIntoJoin(j *plan.Join, outer expr.ColumnSet) plan.Node {
	p := puller{optimizer: o, outer: outer}
	if total, ok := j.Right.(*plan.Aggregate); ok && len(total.Keys) == 0 && j.Kind == plan.InnerJoin {
		return p.pullThroughTotal(j, total)
	}
	right, terms, ok := p.pull(j.Right)
	if !ok {
		return nil
	}
	j.Right, j.Lateral, j.Condition = right, false, conjunction(append(terms, j.Condition.Conjuncts()...))
	return j
}

type puller struct {
	*optimizer
	outer expr.ColumnSet
}

// pullThroughTotal handles an Aggregate without keys, which has a row even for an outer value that selects none.
func (p puller) pullThroughTotal(j *plan.Join, total *plan.Aggregate) plan.Node {
	grouped := total.Clone().(*plan.Aggregate)
	terms, ok := p.pullThroughGroups(grouped, &grouped.Keys)
	if !ok {
		return nil
	}
	calls := make([]*plan.AggregateCall, len(grouped.Calls))
	for i := range calls {
		calls[i] = &grouped.Calls[i]
	}
	joined := &plan.Join{Kind: plan.LeftJoin, Left: j.Left, Right: grouped, Condition: conjunction(terms)}
	return filtered(p.restoreEmptyResults(joined, calls), j.Condition.Conjuncts())
}

// pull returns a node that reads no outer column, and the terms that filter it to the original.
func (p puller) pull(original plan.Node) (node plan.Node, terms []*expr.Expr, ok bool) {
	if !p.correlated(original) {
		return original, nil, true
	}
	node = original.Clone()
	switch n := node.(type) {
	case *plan.Filter:
		input, terms, ok := p.pull(n.Input)
		pulled, local := p.separate(n.Condition)
		return filtered(input, local), append(terms, pulled...), ok
	case *plan.Join:
		terms, ok = p.pullThroughJoin(n)
	case *plan.Project:
		terms, ok = p.pullFromInput(n)
		for _, term := range terms {
			eachColumn(term, func(ref *expr.Expr) {
				if !p.outer.Has(ref.Column) {
					passAlong(n, columnOf(ref))
				}
			})
		}
	case *plan.Unnest, *plan.Sort:
		terms, ok = p.pullFromInput(n)
	case *plan.Window:
		terms, ok = p.pullThroughGroups(n, &n.Partition)
	case *plan.Aggregate:
		if len(n.Keys) > 0 && len(n.Seeds) == 0 {
			terms, ok = p.pullThroughGroups(n, &n.Keys)
		}
	}
	return node, terms, ok
}

func (p puller) correlated(node plan.Node) bool { return readsWithin(node).Intersects(p.outer) }

func (p puller) separate(condition *expr.Expr) (correlated, local []*expr.Expr) {
	return partition(condition.Conjuncts(), func(term *expr.Expr) bool { return touches(term, p.outer) })
}

func (p puller) pullFromInput(node plan.Node) (terms []*expr.Expr, ok bool) {
	if reads(node).Intersects(p.outer) {
		return nil, false
	}
	input := node.Inputs()[0]
	*input, terms, ok = p.pull(*input)
	// Without the filters, node gets rows that no outer row selects. Only a Project can defer their errors.
	_, defers := node.(*plan.Project)
	return terms, ok && (defers || !p.mayFailWithin(node))
}

func (p puller) pullThroughJoin(j *plan.Join) (terms []*expr.Expr, ok bool) {
	j.Left, terms, ok = p.pull(j.Left)
	if !ok || j.Kind == plan.FullJoin {
		return nil, false
	}
	if j.Kind != plan.InnerJoin || j.Lateral {
		return terms, !reads(j).Intersects(p.outer) && !p.correlated(j.Right)
	}
	right, more, ok := p.pull(j.Right)
	pulled, local := p.separate(j.Condition)
	j.Right, j.Condition = right, conjunction(local)
	return slices.Concat(terms, more, pulled), ok
}

// pullThroughGroups pulls terms through a node that groups its rows by keys, adding to those.
func (p puller) pullThroughGroups(node plan.Node, keys *[]expr.Column) ([]*expr.Expr, bool) {
	terms, ok := p.pullFromInput(node)
	if !ok {
		return nil, false
	}
	input := node.Inputs()[0]
	inner, computed := outputs(*input), extend(*input)
	for i, term := range terms {
		if within(term, p.outer.Union(expr.SetOf(*keys))) {
			continue
		}
		key, ok := asKey(term, p.outer, inner)
		if !ok {
			return nil, false
		}
		column := p.compute(computed, "key", key.Right)
		if plan.Position(*keys, column.ID) < 0 {
			*keys = append(*keys, column)
		}
		terms[i] = term.WithArgs(key.Left, column.Ref())
	}
	*input = computed
	return terms, true
}
