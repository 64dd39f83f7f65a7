package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
)

// substitution maps columns to the expressions that replace them.
type substitution = map[expr.ColumnID]*expr.Expr

// rewriteInputs replaces each input of node by its rewrite, and returns node.
func rewriteInputs(node plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	for input := range plan.InputsOf(node) {
		*input = rewrite(*input)
	}
	return node
}

// bottomUp applies a rewrite to every node, inputs first.
func bottomUp(node plan.Node, rewrite func(plan.Node) plan.Node) plan.Node {
	for input := range plan.InputsOf(node) {
		*input = bottomUp(*input, rewrite)
	}
	return rewrite(node)
}

// anyNode reports whether test holds of node or of anything beneath it.
func anyNode(node plan.Node, test func(plan.Node) bool) bool {
	return test(node) || slices.ContainsFunc(node.Inputs(), func(input *plan.Node) bool { return anyNode(*input, test) })
}

// outputs returns the ids of node's columns, without listing those of each join beneath it.
func outputs(node plan.Node) expr.ColumnSet {
	var set expr.ColumnSet
	addOutputs(&set, node)
	return set
}

func addOutputs(set *expr.ColumnSet, node plan.Node) {
	switch n := node.(type) {
	case *plan.Filter:
		addOutputs(set, n.Input)
		return
	case *plan.Join:
		if n.Pruned {
			break
		}
		if n.Failure.ID != 0 {
			set.Add(n.Failure.ID)
		}
		if n.Kind != plan.RightSemiJoin && n.Kind != plan.RightAntiJoin {
			addOutputs(set, n.Left)
		}
		if n.Kind == plan.MarkJoin {
			set.Add(n.Mark.ID)
		} else if n.Kind != plan.SemiJoin && n.Kind != plan.AntiJoin {
			addOutputs(set, n.Right)
		}
		return
	}
	for _, column := range node.Columns() {
		set.Add(column.ID)
	}
}

// reads returns the columns that node itself reads.
func reads(node plan.Node) expr.ColumnSet {
	var set expr.ColumnSet
	addReads(&set, node)
	return set
}

func addReads(set *expr.ColumnSet, node plan.Node) {
	for _, place := range node.Exprs() {
		eachColumn(*place, func(ref *expr.Expr) { set.Add(ref.Column) })
	}
	for _, column := range node.KeyColumns() {
		set.Add(column.ID)
	}
}

// readsWithin returns the columns that node, or anything beneath it, reads.
func readsWithin(node plan.Node) expr.ColumnSet {
	var set expr.ColumnSet
	plan.Walk(node, func(n plan.Node) { addReads(&set, n) })
	return set
}

// rename makes node itself read other columns. Each replacement is a column.
func rename(node plan.Node, with substitution) {
	for _, place := range node.Exprs() {
		*place = (*place).Substitute(with)
	}
	for _, column := range node.KeyColumns() {
		if ref := with[column.ID]; ref != nil {
			*column = columnOf(ref)
		}
	}
}

func eachColumn(e *expr.Expr, visit func(ref *expr.Expr)) {
	if e.Op == expr.OpColumn {
		visit(e)
	}
	for _, arg := range e.Args {
		eachColumn(arg, visit)
	}
}

func columnOf(ref *expr.Expr) expr.Column {
	return expr.Column{ID: ref.Column, Type: ref.Type, Name: ref.Name}
}

// within reports whether e reads no column outside set.
func within(e *expr.Expr, set expr.ColumnSet) bool {
	return !e.Any(func(n *expr.Expr) bool { return n.Op == expr.OpColumn && !set.Has(n.Column) })
}

// touches reports whether e reads some column of set.
func touches(e *expr.Expr, set expr.ColumnSet) bool {
	return e.Any(func(n *expr.Expr) bool { return n.Op == expr.OpColumn && set.Has(n.Column) })
}

func refs(columns []expr.Column) []*expr.Expr {
	list := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		list[i] = column.Ref()
	}
	return list
}

// pairing maps each column to the value at its position, leaving out those that stand for themselves.
func pairing(columns []expr.Column, values []*expr.Expr) substitution {
	with := make(substitution, len(columns))
	for i, column := range columns {
		if values[i].Column != column.ID {
			with[column.ID] = values[i]
		}
	}
	return with
}

// freshColumns returns columns like the given ones, with new ids.
func (o *optimizer) freshColumns(columns []expr.Column) []expr.Column {
	fresh := make([]expr.Column, len(columns))
	for i, column := range columns {
		fresh[i] = o.ids.Column(column.Name, column.Type)
	}
	return fresh
}

// extend returns a Project of all of node's columns, for more to be added to.
func extend(node plan.Node) *plan.Project { return plan.Keep(node, node.Columns()) }

// compute returns a column of p that holds value, adding one if there is none.
func (o *optimizer) compute(p *plan.Project, name string, value *expr.Expr) expr.Column {
	if i := slices.IndexFunc(p.Values, value.Equal); i >= 0 && !value.IsVolatile() {
		return p.Output[i]
	}
	column := columnOf(value)
	if value.Op != expr.OpColumn {
		column = o.ids.Column(name, value.Type)
	}
	p.Add(column, value)
	return column
}

// passAlong makes p give a column of its input, if it does not yet.
func passAlong(p *plan.Project, column expr.Column) {
	if plan.Position(p.Output, column.ID) < 0 {
		p.Add(column, column.Ref())
	}
}

// filtered returns node beneath a Filter of the terms, if there are any.
func filtered(node plan.Node, terms []*expr.Expr) plan.Node {
	if condition := conjunction(terms); condition != nil {
		return &plan.Filter{Unary: plan.Over(node), Condition: condition}
	}
	return node
}

// conjunction returns the AND of the terms, or nil if that is true.
func conjunction(terms []*expr.Expr) *expr.Expr {
	if all := expr.And(withoutRepeats(terms)...); !all.Equal(expr.True) {
		return all
	}
	return nil
}

// passing returns the items that pass a test, which may be the same list.
func passing[T any](items []T, test func(T) bool) []T {
	if every(items, test) {
		return slices.Clip(items)
	}
	var pass []T
	for _, item := range items {
		if test(item) {
			pass = append(pass, item)
		}
	}
	return pass
}

// partition separates the items that pass a test from the rest.
func partition[T any](items []T, test func(T) bool) (pass, rest []T) {
	for _, item := range items {
		if test(item) {
			pass = append(pass, item)
		} else {
			rest = append(rest, item)
		}
	}
	return pass, rest
}

// unit returns one row without columns.
func unit() *plan.Values {
	return &plan.Values{Annotations: plan.Annotations{Rows: 1}, Tuples: [][]*expr.Expr{{}}}
}

func isUnit(node plan.Node) bool {
	values, ok := node.(*plan.Values)
	return ok && len(values.Tuples) == 1 && len(values.Output) == 0
}

// hasEffects reports whether node, or anything beneath it, is not pure. It must then stay in the plan, though no row of it is needed.
func hasEffects(node plan.Node) bool {
	return anyNode(node, func(node plan.Node) bool { return !node.IsPure() })
}

// isVolatile reports whether running node itself twice may differ from running it once.
func isVolatile(node plan.Node) bool {
	if !node.IsPure() {
		return true
	}
	if unnest, ok := node.(*plan.Unnest); ok {
		for _, call := range unnest.Calls {
			if call.Func.Volatility == function.Volatile {
				return true
			}
		}
	}
	return slices.ContainsFunc(node.Exprs(), func(place **expr.Expr) bool { return (*place).IsVolatile() })
}

// filteredCall is a call of an Aggregate or a Window. Its arguments are evaluated only for the rows that pass its filter.
type filteredCall struct {
	filter **expr.Expr
	args   []*expr.Expr
}

// filteredCalls returns nil for any other node.
func filteredCalls(node plan.Node) (calls []filteredCall) {
	switch n := node.(type) {
	case *plan.Aggregate:
		for i := range n.Calls {
			calls = append(calls, filteredCall{&n.Calls[i].Filter, n.Calls[i].Args})
		}
	case *plan.Window:
		for i := range n.Calls {
			calls = append(calls, filteredCall{&n.Calls[i].Filter, n.Calls[i].Args})
		}
	}
	return calls
}

// guarded returns an argument as an expression that can be evaluated for every row.
func (c filteredCall) guarded(arg *expr.Expr) *expr.Expr {
	if *c.filter == nil {
		return arg
	}
	return expr.Case(arg.Type, *c.filter, arg, expr.Null(arg.Type))
}
