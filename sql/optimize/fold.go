package optimize

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// foldConstants evaluates what reads no column, and puts expressions in
// the forms that later rewrites look for. A function that is not volatile gives
// one answer throughout the statement, so it may as well give it now. As in
// PostgreSQL, a constant's error fails the statement even if no row reaches it,
// unless a constant condition removes it.
func (o *optimizer) foldConstants(root plan.Node) plan.Node {
	f := folder{o, o.fail}
	return bottomUp(root, func(node plan.Node) plan.Node {
		for _, place := range node.Exprs() {
			*place = f.fold(*place)
		}
		return node
	})
}

// simplify folds an expression that a rewrite has made. An error is left for a row to meet.
func (o *optimizer) simplify(e *expr.Expr) *expr.Expr {
	if !o.enabled(ruleFoldConstants) {
		return e
	}
	return folder{o, func(error) {}}.fold(e)
}

type folder struct {
	*optimizer
	report func(error)
}

func (f folder) fold(e *expr.Expr) *expr.Expr {
	switch e.Op {
	case expr.OpConst, expr.OpColumn:
		return e
	case expr.OpAnd, expr.OpOr:
		return f.foldConnective(e)
	case expr.OpCase:
		return f.foldCase(e)
	case expr.OpCoalesce:
		return f.foldCoalesce(e)
	}
	written := e
	e = e.MapArgs(f.fold)
	switch {
	case e.Op == expr.OpCall && e.Func.Volatility == function.Volatile:
		return e
	case every(e.Args, isConstant):
		return f.evaluate(e, written)
	case slices.ContainsFunc(e.Args, isNullConstant) && propagatesNulls(e, expr.ColumnSet{}) && e.Op != expr.OpCall:
		return expr.Null(e.Type)
	case e.Op == expr.OpCall && !e.Func.CalledOnNull && slices.ContainsFunc(e.Args, isNullConstant):
		return expr.Null(e.Type)
	case e.Op == expr.OpNot && f.enabled(ruleSimplifyBooleans):
		return negate(e.Args[0])
	case e.Op == expr.OpCompare:
		return f.unwrapComparison(constantLast(e))
	case e.Op == expr.OpIn:
		return f.unwrapIn(e)
	}
	return e
}

func (f folder) evaluate(e, written *expr.Expr) *expr.Expr {
	if f.stopped() {
		return e
	}
	value, err := expr.EvalConstant(f.env, e)
	if err == nil {
		return expr.Const(e.Type, value)
	} else if sqlerr.Is(err, sqlerr.OutOfMemory) { // as it would for each of the others, and then for a row
		f.fail(err)
	}
	checked := written.Any(func(part *expr.Expr) bool { return part.Op == expr.OpChecked })
	if written.Volatility() == function.Immutable && !checked { // PostgreSQL computes the others only for a row
		f.report(err)
	}
	return e
}

func (f folder) foldConnective(e *expr.Expr) *expr.Expr {
	decisive := expr.Const(types.Bool, types.BoolValue(e.Op == expr.OpOr))
	terms := make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		terms[i] = f.fold(arg)
		if terms[i].Equal(decisive) {
			return decisive
		}
	}
	switch {
	case e.Op == expr.OpAnd:
		return expr.And(withoutRepeats(expr.And(terms...).Conjuncts())...)
	case !f.enabled(ruleSimplifyBooleans):
		return expr.Or(terms...)
	}
	return factorDisjunction(expr.Or(terms...))
}

func (f folder) foldCase(e *expr.Expr) *expr.Expr {
	var args []*expr.Expr
	otherwise := e.Args[len(e.Args)-1]
	for i := 0; i+1 < len(e.Args); i += 2 {
		condition := f.fold(e.Args[i])
		if condition.Equal(expr.True) {
			otherwise = e.Args[i+1]
			break
		}
		if !isConstant(condition) {
			args = append(args, condition, f.fold(e.Args[i+1]))
		}
	}
	otherwise = f.fold(otherwise)
	if len(args) == 0 {
		return otherwise
	}
	return e.WithArgs(append(args, otherwise)...)
}

func (f folder) foldCoalesce(e *expr.Expr) *expr.Expr {
	var args []*expr.Expr
	for _, arg := range e.Args {
		arg = f.fold(arg)
		if isNullConstant(arg) {
			continue
		}
		args = append(args, arg)
		if isConstant(arg) {
			break
		}
	}
	switch len(args) {
	case 0:
		return expr.Null(e.Type)
	case 1:
		return args[0]
	}
	return e.WithArgs(args...)
}

func constantLast(comparison *expr.Expr) *expr.Expr {
	if a, b := comparison.Args[0], comparison.Args[1]; isConstant(a) {
		return expr.Compare(comparison.Relation.Mirrored(), b, a)
	}
	return comparison
}

func isConstant(e *expr.Expr) bool     { return e.Op == expr.OpConst }
func isNullConstant(e *expr.Expr) bool { return e.Op == expr.OpConst && e.Value.Null }
