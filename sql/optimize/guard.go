package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// guardSubqueries keeps a subquery in a branch of CASE, COALESCE or OR from failing
// on an outer row that does not reach the branch. Its join runs for every row, so
// those rows pass it nulls in place of their values. Nothing reads their results.
// Lower joins go first, so that no Project made here seems to read them.
func (o *optimizer) guardSubqueries(root plan.Node) {
	bottomUp(root, func(node plan.Node) plan.Node {
		if j, ok := node.(*plan.Join); ok && extendsEachRow(j) {
			return o.guardSubquery(root, j)
		}
		return node
	})
}

func (o *optimizer) guardSubquery(root plan.Node, j *plan.Join) plan.Node {
	setsSession := j.Subquery && anyNode(j.Right, changesSession)
	endless := j.Kind == plan.MarkJoin && o.isEndlessExists(j)
	if !setsSession && !endless && !o.mayFail(j) && (!j.Lateral || !o.mayFailWithin(j.Right)) {
		return j
	}
	guard := o.simplify(whenRead(root, j, outputs(j.Left)))
	switch {
	case isConstant(guard):
	case setsSession:
		return o.gate(j, guard)
	default:
		o.maskOuter(j, guard)
		if endless {
			restrictToGuard(j, guard)
		}
	}
	return j
}

// changesSession reports whether node calls such a function as setval or set_config.
func changesSession(node plan.Node) bool {
	return slices.ContainsFunc(node.Exprs(), func(place **expr.Expr) bool {
		return (*place).Any(func(e *expr.Expr) bool {
			return e.Op == expr.OpCall && e.Func.OnCoordinator && e.Func.Volatility == function.Volatile
		})
	})
}

// gate runs j's subquery only for an outer row that passes guard or, if it is not correlated, only if there is one.
func (o *optimizer) gate(j *plan.Join, guard *expr.Expr) plan.Node {
	runFor := func(rows plan.Node) {
		j.Right = &plan.Join{Left: rows, Right: j.Right, Lateral: true}
		if j.Kind == plan.LeftJoin {
			j.Right = firstRow(j.Right)
		}
	}
	if j.Lateral {
		runFor(filtered(unit(), []*expr.Expr{guard}))
		return j
	}
	with, reader := o.share(j.Left, "outer rows")
	again := o.readAgain(reader, reader.Output)
	runFor(firstRow(filtered(again, []*expr.Expr{guard.Substitute(pairing(reader.Output, refs(again.Output)))})))
	j.Left, with.Body = reader, j
	return with
}

// extendsEachRow reports whether j gives each left row once, as the join of a subquery in an expression does.
func extendsEachRow(j *plan.Join) bool {
	return j.Kind == plan.MarkJoin || j.Kind == plan.LeftJoin && uniqueOn(j.Right, expr.ColumnSet{})
}

// whenRead returns a condition on the outer columns that holds of each row whose result from j is read.
func whenRead(root plan.Node, j *plan.Join, outer expr.ColumnSet) *expr.Expr {
	r := reach{result: outputs(j).Without(outer), outer: outer}
	var cases []*expr.Expr
	var visit func(plan.Node)
	visit = func(node plan.Node) {
		if node == plan.Node(j) {
			return
		}
		reader, shares := node.(*plan.SharedScan)
		if shares && slices.ContainsFunc(reader.From, r.result.Has) ||
			slices.ContainsFunc(node.KeyColumns(), func(key *expr.Column) bool { return r.result.Has(key.ID) }) {
			cases = append(cases, expr.True)
		}
		for _, term := range evaluatedBy(node) {
			if touches(term, r.result) {
				cases = append(cases, r.when(term, isJustAbove(node, j)))
			}
		}
		for _, input := range node.Inputs() {
			visit(*input)
		}
	}
	visit(root)
	return expr.Or(cases...)
}

// evaluatedBy returns what node evaluates for each row. An argument behind a FILTER is a branch of CASE.
func evaluatedBy(node plan.Node) (terms []*expr.Expr) {
	calls := filteredCalls(node)
	for _, call := range calls {
		if *call.filter != nil {
			terms = append(terms, *call.filter)
		}
		for _, arg := range call.args {
			terms = append(terms, call.guarded(arg))
		}
	}
	if calls == nil {
		for _, place := range node.Exprs() {
			terms = append(terms, (*place).Conjuncts()...)
		}
	}
	return terms
}

// isJustAbove reports whether only Projects and other subqueries' joins lie between node and j, so that both see the same rows.
func isJustAbove(node plan.Node, j *plan.Join) bool {
	inputs := node.Inputs()
	if len(inputs) != 1 {
		return false
	}
	for below := *inputs[0]; below != plan.Node(j); below = *below.Inputs()[0] {
		other, joins := below.(*plan.Join)
		if _, projects := below.(*plan.Project); !projects && (!joins || !extendsEachRow(other)) {
			return false
		}
	}
	return true
}

type reach struct{ result, outer expr.ColumnSet }

// when returns a condition that holds if evaluating e reads the result.
func (r reach) when(e *expr.Expr, sameRows bool) *expr.Expr {
	switch {
	case !touches(e, r.result):
		return expr.False
	case !sameRows || e.Op == expr.OpColumn || len(e.Args) > searchLimit:
		return expr.True
	case e.Op == expr.OpCase && len(e.Args) == 1:
		return r.when(e.Args[0], true)
	case e.Op == expr.OpCase:
		return r.branch(e.Args[0], e.Args[1], e.WithArgs(e.Args[2:]...))
	case e.Op == expr.OpOr:
		return r.branch(e.Args[0], expr.True, expr.Or(e.Args[1:]...))
	case e.Op == expr.OpAnd:
		return r.branch(expr.Not(e.Args[0]), expr.False, expr.And(e.Args[1:]...))
	case e.Op == expr.OpCoalesce:
		return r.branch(expr.IsNull(e.Args[0]), e.WithArgs(e.Args[1:]...), expr.True)
	}
	return expr.Or(e.MapArgs(func(arg *expr.Expr) *expr.Expr { return r.when(arg, true) }).Args...)
}

func (r reach) branch(condition, then, otherwise *expr.Expr) *expr.Expr {
	if !within(condition, r.outer) || condition.IsVolatile() {
		return expr.Or(r.when(condition, true), r.when(then, true), r.when(otherwise, true))
	}
	return expr.Case(types.Bool, condition, r.when(then, true), r.when(otherwise, true))
}

// maskOuter makes j and its right side read copies of the outer columns that are null unless guard holds.
func (o *optimizer) maskOuter(j *plan.Join, guard *expr.Expr) {
	p, masked := extend(j.Left), substitution{}
	for _, column := range needed(j.Left.Columns(), reads(j).Union(readsWithin(j.Right))) {
		masked[column.ID] = o.compute(p, column.Name, expr.Case(column.Type, guard, column.Ref(), expr.Null(column.Type))).Ref()
	}
	j.Left = p
	rename(j, masked)
	plan.Walk(j.Right, func(node plan.Node) { rename(node, masked) })
}
