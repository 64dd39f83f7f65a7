package optimize

import "github.com/shoaldb/shoal/sql/plan"

// normalize leaves no right join, and no Values of one row with columns, so that later steps have
// fewer forms to know. If the plan is then one row of constants, there is nothing left to do.
func (o *optimizer) normalize(root plan.Node) plan.Node {
	root = bottomUp(root, normalizeNode)
	if _, known := plan.ConstantRow(root); known {
		plan.Walk(root, func(node plan.Node) { node.Info().Rows = 1 })
		o.finished = true
	}
	return root
}

func normalizeNode(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Join:
		if n.Kind == plan.RightJoin {
			n.Mirror()
		}
	case *plan.Values:
		if len(n.Tuples) == 1 && len(n.Output) > 0 {
			return &plan.Project{Unary: plan.Over(unit()), Output: n.Output, Values: n.Tuples[0]}
		}
	}
	return node
}
