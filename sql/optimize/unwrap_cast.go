package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// unwrapComparison moves a widening cast from an operand to the constant that it
// is compared with, so that the column's bounds apply. Such a cast keeps order.
// If the narrow type lacks the constant, its neighbour there divides the values in the same place.
func (f folder) unwrapComparison(e *expr.Expr) *expr.Expr {
	operand, ok := beforeWidening(e.Args[0])
	if !ok || !isConstant(e.Args[1]) || !f.enabled(ruleUnwrapCasts) {
		return e
	}
	narrow, order, ok := f.narrowed(e.Args[1], operand.Type)
	relation := e.Relation
	switch {
	case !ok:
		return e
	case order == 0:
	case relation == vector.Equal || relation == vector.NotEqual || operand.Type.Category() == types.CategoryString:
		return e
	case relation.Holds(order):
		relation |= vector.Equal
	default:
		relation &^= vector.Equal
	}
	return f.unwrapComparison(expr.Compare(relation, operand, narrow))
}

// unwrapIn does the same for a list, if the narrow type has all of its constants.
func (f folder) unwrapIn(e *expr.Expr) *expr.Expr {
	operand, ok := beforeWidening(e.Args[0])
	if !ok || len(e.Args) > searchLimit || !f.enabled(ruleUnwrapCasts) {
		return e
	}
	list := make([]*expr.Expr, len(e.Args)-1)
	for i, constant := range e.Args[1:] {
		narrow, order, ok := f.narrowed(constant, operand.Type)
		if !ok || order != 0 {
			return e
		}
		list[i] = narrow
	}
	return expr.In(operand, list...)
}

func beforeWidening(e *expr.Expr) (*expr.Expr, bool) {
	if e.Op == expr.OpCast && isWidening(e.Args[0].Type, e.Type) {
		return e.Args[0], true
	}
	return nil, false
}

// narrowed converts a constant to t, and says how the result compares with it.
func (f folder) narrowed(constant *expr.Expr, t types.Type) (narrow *expr.Expr, order int, ok bool) {
	if !isConstant(constant) || constant.Value.Null {
		return nil, 0, false
	}
	value, err := expr.EvalConstant(f.env, expr.Cast(constant, t.Base()))
	if err != nil {
		return nil, 0, false
	}
	narrow = expr.Const(t.Base(), value)
	back, err := expr.EvalConstant(f.env, expr.Cast(narrow, constant.Type.Base()))
	if err != nil {
		return nil, 0, false
	}
	return narrow, types.Compare(constant.Type, back, constant.Value), true
}
