package optimize

import (
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A plan.Barrier stands above the conditions that hide rows from the user. What the user has written stays above it, since an
// error, a notice or any other effect could tell of a hidden row. A leakproof expression has none, and so may go down to the
// scans and prune their blocks. Every other rewrite takes a barrier for a relation that it cannot take apart.

// passes reports whether an expression may be evaluated beneath a barrier.
func passes(barrier *plan.Barrier, e *expr.Expr) bool { return !barrier.Sealed && !e.Any(mayLeak) }

// mayLeak reports whether the top of an expression could reveal anything of its operands but its result, or even that it
// has been evaluated. That rules out more than canFail does: a result of variable size can outgrow a limit, and a bad
// constant fails at the first row that comes. Nor do the stored bounds count, which are those of the hidden rows too.
func mayLeak(e *expr.Expr) bool {
	var unbounded fallibility
	grows := e.Type.Layout() == types.LayoutBytes
	switch e.Op {
	case expr.OpConst, expr.OpColumn, expr.OpCompare, expr.OpNotDistinct, expr.OpIn, expr.OpIsNull, expr.OpNot, expr.OpAnd, expr.OpOr, expr.OpCase, expr.OpCoalesce:
		return e.Type.Kind == types.KindRecord // two may turn out not to be comparable
	case expr.OpCast:
		return !unbounded.castHolds(e) || grows && !isWidening(e.Args[0].Type, e.Type)
	case expr.OpCall:
		if f := e.Func; f.Failure == function.Leakproof {
			return f.Volatility == function.Volatile
		}
		return grows || e.Func.Failure == function.AcceptsAnyFirst || e.Func.Failure == function.AcceptsAnySecond || !unbounded.callHolds(e)
	}
	return true
}

// removeBarrier is for a plan in which nothing will move any more.
func (*optimizer) removeBarrier(node plan.Node) plan.Node {
	if barrier, ok := node.(*plan.Barrier); ok {
		return barrier.Input
	}
	return node
}
