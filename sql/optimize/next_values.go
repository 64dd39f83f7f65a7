package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
)

// leaseSequences takes the calls of nextval that fill a write's rows out into a NextValues, which any node can run.
// That draws for many rows at once, so it is done only if nothing else in the plan could tell:
// one Project has every use of a sequence, and each is a nextval that all of its rows evaluate.
func (o *optimizer) leaseSequences(root plan.Node) {
	var users []plan.Node
	plan.Walk(root, func(node plan.Node) {
		if slices.ContainsFunc(node.Exprs(), func(e **expr.Expr) bool { return (*e).IsSequential() }) {
			users = append(users, node)
		}
	})
	if len(users) != 1 {
		return
	}
	project, ok := users[0].(*plan.Project)
	if !ok || !isWrittenWhole(project, root, false) {
		return
	}
	next := &plan.NextValues{Unary: plan.Over(project.Input)}
	values := make([]*expr.Expr, len(project.Values))
	for i, value := range project.Values {
		values[i] = o.withoutNextval(value, next)
	}
	if !slices.ContainsFunc(values, (*expr.Expr).IsSequential) {
		next.Rows = project.Input.Info().Rows
		project.Input, project.Values = next, values
	}
}

// isWrittenWhole reports whether a node is beneath a Write in a tree, with no Limit between.
func isWrittenWhole(node, tree plan.Node, writing bool) bool {
	switch tree.(type) {
	case *plan.Write:
		writing = true
	case *plan.Limit, *plan.Recursive:
		return false
	}
	return tree == node && writing || slices.ContainsFunc(tree.Inputs(), func(input *plan.Node) bool { return isWrittenWhole(node, *input, writing) })
}

func (o *optimizer) withoutNextval(e *expr.Expr, next *plan.NextValues) *expr.Expr {
	if sequence, draws := e.NextValueOf(); draws {
		column := o.ids.Column("nextval", e.Type)
		next.Sequences, next.Output = append(next.Sequences, catalog.ID(sequence)), append(next.Output, column)
		return column.Ref()
	}
	if e.Op != expr.OpCall && e.Op != expr.OpCast || !e.IsSequential() {
		return e
	}
	args := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = o.withoutNextval(arg, next)
	}
	return e.WithArgs(args...)
}
