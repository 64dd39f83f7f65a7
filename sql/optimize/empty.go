package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// propagateEmpty simplifies a node of which some input is known to have no rows.
func (o *optimizer) propagateEmpty(node plan.Node) plan.Node {
	if !o.enabled(rulePropagateEmpty) {
		return node
	}
	switch n := node.(type) {
	case *plan.Filter, *plan.Project, *plan.Expand, *plan.Unnest, *plan.Sort, *plan.Window, *plan.Barrier:
		if isEmpty(*n.Inputs()[0]) {
			return emptyLike(node)
		}
	case *plan.Aggregate:
		if isEmpty(n.Input) && len(n.Keys) > 0 && len(n.Seeds) == 0 {
			return emptyLike(node)
		}
	case *plan.Union:
		n.Branches = slices.DeleteFunc(n.Branches, isEmpty)
		switch len(n.Branches) {
		case 0:
			return emptyLike(node)
		case 1:
			return &plan.Project{Unary: plan.Over(n.Branches[0]), Output: n.Output, Values: refs(n.Branches[0].Columns())}
		}
	case *plan.Join:
		return propagateEmptySide(n)
	}
	return node
}

func propagateEmptySide(j *plan.Join) plan.Node {
	switch {
	case !isEmpty(j.Left) && !isEmpty(j.Right) || hasEffects(j):
		return j
	case isEmpty(j.Left) && j.Kind == plan.FullJoin:
		return withNulls(j.Right, j.Left.Columns())
	case isEmpty(j.Left):
		return emptyLike(j)
	}
	switch j.Kind {
	case plan.LeftJoin, plan.FullJoin:
		return withNulls(j.Left, j.Right.Columns())
	case plan.AntiJoin:
		return j.Left
	case plan.MarkJoin:
		p := extend(j.Left)
		p.Add(j.Mark, expr.False)
		return p
	}
	return emptyLike(j)
}

func isEmpty(node plan.Node) bool {
	values, ok := node.(*plan.Values)
	return ok && len(values.Tuples) == 0
}

func emptyLike(node plan.Node) plan.Node { return &plan.Values{Output: slices.Clone(node.Columns())} }

func filteredUnlessEmpty(node plan.Node, terms []*expr.Expr) plan.Node {
	if isEmpty(node) {
		return node
	}
	return filtered(node, terms)
}
