package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Two ways of asking whether a value is in a large set would look through the whole set for each row.
// Each becomes the mark join that IN (subquery) is, beneath the node that asks.

// markAbove puts a mark join above the node in a place, and returns its mark.
func (o *optimizer) markAbove(place *plan.Node, right plan.Node, test *expr.Expr) *expr.Expr {
	j := &plan.Join{Kind: plan.MarkJoin, Left: *place, Right: right, Test: test, Mark: o.ids.Column("mark", types.Bool), Subquery: true}
	j.Lateral = readsWithin(right).Intersects(outputs(j.Left))
	*place = j
	return j.Mark.Ref()
}

// rewriteTests applies a rewrite to each part of the expressions that a node evaluates for its input's rows.
func rewriteTests(node plan.Node, rewrite func(*expr.Expr) *expr.Expr) plan.Node {
	switch node.(type) {
	case *plan.Filter, *plan.Project, *plan.Aggregate, *plan.Join:
		for _, place := range node.Exprs() {
			*place = (*place).Rewrite(rewrite)
		}
	}
	return node
}

// joinArrays handles x = ANY (array) and its like, where the array comes from a subquery.
// The subquery's own join is left for pruning to remove.
func (o *optimizer) joinArrays(node plan.Node) plan.Node {
	inputs := node.Inputs()
	if len(inputs) != 1 {
		return node
	}
	return rewriteTests(node, func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpCall || e.Func.Form != function.AnyElement && e.Func.Form != function.AllElements {
			return e
		}
		value, array, relation := e.Args[0], e.Args[1], vector.Relation(e.Args[2].Value.Int)
		source := singleRowGiving(*inputs[0], array)
		if source == nil || e.IsVolatile() || value.Type.Kind == types.KindRecord || anyNode(source.Right, isVolatile) {
			return e
		}
		rows, element := o.elementsOf(source, array)
		if rows == nil || !expr.SetOf(needed(source.Left.Columns(), readsWithin(rows))).SubsetOf(outputs(*inputs[0])) {
			return e
		}
		if e.Func.Form == function.AllElements {
			return expr.Not(o.markAbove(inputs[0], rows, expr.Compare(relation.Negated(), value, element)))
		}
		return o.markAbove(inputs[0], rows, expr.Compare(relation, value, element))
	})
}

// singleRowGiving returns the join at or beneath node that extends all its rows by one row, of which e is computed.
func singleRowGiving(node plan.Node, e *expr.Expr) *plan.Join {
	switch n := node.(type) {
	case *plan.Filter, *plan.Project:
		return singleRowGiving(*n.Inputs()[0], e)
	case *plan.Join:
		if n.Kind == plan.RightJoin || n.Kind == plan.FullJoin {
			return nil
		}
		if !isOf(e, outputs(n.Right)) {
			return singleRowGiving(n.Left, e)
		}
		if n.Condition == nil && (n.Kind == plan.LeftJoin && uniqueOn(n.Right, expr.ColumnSet{}) || n.Kind == plan.InnerJoin && exactlyOneRow(n.Right)) {
			return n
		}
	}
	return nil
}

// elementsOf returns a node with a row for each element of an array that is computed from a join's right side, or nil.
func (o *optimizer) elementsOf(source *plan.Join, array *expr.Expr) (rows plan.Node, element *expr.Expr) {
	right, renamed := o.clone(source.Right)
	array = array.Substitute(renamed)
	t := array.Type.Element()
	if collecting, ok := right.(*plan.Aggregate); ok && collects(collecting, array) {
		return collecting.Input, expr.Cast(collecting.Calls[0].Args[0], t)
	}
	if source.Lateral {
		return nil, nil
	}
	// A null array makes every comparison null, as one null element does.
	array = expr.Coalesce(array.Type, array, expr.Const(array.Type, types.List([]types.Value{types.Null}).Value(t)))
	call := plan.SetCall{Func: function.Sets.Must("unnest", types.ArrayOf(types.AnyElement)), Args: []*expr.Expr{array}, Output: []expr.Column{o.ids.Column("element", t)}}
	one := &plan.Join{Kind: plan.LeftJoin, Left: unit(), Right: right, Subquery: true}
	return &plan.Unnest{Unary: plan.Over(one), Calls: []plan.SetCall{call}}, call.Output[0].Ref()
}

// collects reports whether an array is just the values of an Aggregate's rows, as that of ARRAY (subquery) is.
func collects(a *plan.Aggregate, array *expr.Expr) bool {
	if array.Op == expr.OpCast && !array.Lenient {
		array = array.Args[0]
	}
	if len(a.Keys) > 0 || len(a.Calls) != 1 {
		return false
	}
	call, empty := a.Calls[0], expr.Const(array.Type, types.List(nil).Value(array.Type.Element()))
	return call.Func.Yield == function.YieldsArray && call.Filter == nil && array.Equal(expr.Coalesce(array.Type, call.Output.Ref(), empty))
}

// fewestToJoin is the length of a list of rows from which looking one up is quicker than comparing it with each.
const fewestToJoin = 16

// rowList is the branches of an OR that equate the same operands with constants.
type rowList struct {
	operands []*expr.Expr
	tuples   [][]*expr.Expr
	branches []*expr.Expr
}

// joinRowLists handles (a, b) IN ((1, 2), ...), which is an OR of ANDs, and NOT IN, which is an AND of ORs.
func (o *optimizer) joinRowLists(node plan.Node) plan.Node {
	return rewriteTests(node, func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpOr && e.Op != expr.OpAnd || len(e.Args) < fewestToJoin {
			return e
		}
		lists, rest := rowListsOf(e)
		var marks []*expr.Expr
		for _, list := range lists {
			mark := o.lookUp(node, list)
			switch {
			case mark == nil && (len(lists) == 1 || slices.ContainsFunc(list.branches, o.isRisky)):
				return e // the order of the branches may be what guards one
			case mark == nil:
				marks = append(marks, list.branches...)
			case e.Op == expr.OpAnd:
				marks = append(marks, expr.Not(mark))
			default:
				marks = append(marks, mark)
			}
		}
		if e.Op == expr.OpAnd {
			return expr.And(append(marks, rest...)...)
		}
		return expr.Or(append(marks, rest...)...)
	})
}

func rowListsOf(e *expr.Expr) (lists []*rowList, rest []*expr.Expr) {
	inner, relation := expr.OpAnd, vector.Equal
	if e.Op == expr.OpAnd {
		inner, relation = expr.OpOr, vector.NotEqual
	}
	isItem := func(term *expr.Expr) bool {
		return term.Op == expr.OpCompare && term.Relation == relation && isConstant(term.Args[1])
	}
	for _, branch := range e.Args {
		if branch.Op != inner || !every(branch.Args, isItem) || len(lists) > maxAlternatives {
			rest = append(rest, branch)
			continue
		}
		operands, tuple := make([]*expr.Expr, len(branch.Args)), make([]*expr.Expr, len(branch.Args))
		for i, term := range branch.Args {
			operands[i], tuple[i] = term.Args[0], term.Args[1]
		}
		at := slices.IndexFunc(lists, func(list *rowList) bool { return slices.EqualFunc(list.operands, operands, (*expr.Expr).Equal) })
		if at < 0 {
			at, lists = len(lists), append(lists, &rowList{operands: operands})
		}
		lists[at].tuples, lists[at].branches = append(lists[at].tuples, tuple), append(lists[at].branches, branch)
	}
	return lists, rest
}

// lookUp joins a list to the input of node that has its operands, and returns the mark. It returns nil if that does not do.
func (o *optimizer) lookUp(node plan.Node, list *rowList) *expr.Expr {
	inputs := node.Inputs()
	at := slices.IndexFunc(inputs, func(input *plan.Node) bool {
		return every(list.operands, func(e *expr.Expr) bool {
			return within(e, outputs(*input)) && !o.isRisky(e) && e.Type.Kind != types.KindRecord
		})
	})
	if at < 0 || len(list.tuples) < fewestToJoin {
		return nil
	}
	values := &plan.Values{Tuples: list.tuples}
	equalities := make([]*expr.Expr, len(list.operands))
	for i, operand := range list.operands {
		values.Output = append(values.Output, o.ids.Column("listed", list.tuples[0][i].Type.Base()))
		equalities[i] = expr.Compare(vector.Equal, operand, values.Output[i].Ref())
	}
	return o.markAbove(inputs[at], values, expr.And(equalities...))
}
