package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A function in SQL that is one SELECT takes the place of its call, as a view's query does, wherever nobody could tell.
// If its body cannot be bound it is left to be called, and gives its error then.

// maxInlinedSize bounds the expression that repeats a function's arguments, whose size could double with each call.
const maxInlinedSize = 1024

// inlinable returns a binder for the body of such a function, or nil.
func (b *Binder) inlinable(call *RoutineCall) *Binder {
	r := call.Routine
	if r.Language != catalog.SQL || r.Kind != catalog.Function || r.SecurityDefiner || len(r.Settings) > 0 ||
		call.Result == types.Void || b.resolution != nil || slices.Contains(b.expanding, r.ID) {
		return nil
	}
	body, err := parse.Split(r.Body)
	if err != nil || len(body) != 1 || body[0].Tree.GetSelectStmt() == nil || b.Env.Context.Err() != nil {
		return nil
	}
	ctx := b.Context
	ctx.Actor, ctx.Embedding, ctx.ParamTypes, ctx.ParamValues, ctx.Literals, ctx.Define = b.user, bodyEmbedding(call), nil, nil, nil, nil
	inner := newBinder(body[0], ctx)
	inner.ids, inner.views, inner.expanding = b.ids, b.views, append(slices.Clip(b.expanding), r.ID)
	inner.policies = slices.Clip(b.policies)
	return inner
}

// inline returns the expression that a call stands for, or nil.
func (s *scope) inline(call *RoutineCall, inputs []*expr.Expr) *expr.Expr {
	r := call.Routine
	if r.ReturnsSet || call.Result == types.Record || s.findDeferred(deferredSet, inputs...) != nil {
		return nil
	}
	inner := s.inlinable(call)
	if inner == nil {
		return nil
	}
	inner.Embedding.Returns = call
	body, err := inner.simple()
	if body == nil || err != nil {
		return nil
	}
	places, uses, volatility := r.Places(catalog.Parameter.IsInput), make([]int, len(inputs)), function.Immutable
	body.Any(func(e *expr.Expr) bool {
		if slot, is := SlotOf(e); is {
			uses[slices.Index(places, slot)]++
		} else if e.Op == expr.OpCall {
			volatility = max(volatility, e.Func.Volatility)
		}
		return false
	})
	var nulls []*expr.Expr
	for i, input := range inputs {
		if r.Strict {
			nulls = append(nulls, expr.IsNull(input))
		}
		if input.IsVolatile() && (r.Strict || uses[i] != 1) || uses[i] > 1 && input.Any(isRoutineCall) {
			return nil
		}
	}
	if volatility > volatilities[r.Volatility] || r.Volatility == catalog.Immutable && hasStableCast(body) {
		return nil
	}
	strict := !r.Strict || isStrict(body) && !slices.Contains(uses, 0)
	body = body.Rewrite(func(e *expr.Expr) *expr.Expr {
		if slot, is := SlotOf(e); is {
			return inputs[slices.Index(places, slot)]
		}
		return e
	})
	if !strict && len(nulls) > 0 {
		body = expr.Case(body.Type, expr.Or(nulls...), expr.Null(body.Type), body)
	}
	size := 0
	if body.Any(func(*expr.Expr) bool { size++; return size > maxInlinedSize }) {
		return nil
	}
	s.needs = append(s.needs, inner.needs...)
	return body.WithArgs(body.Args...)
}

func isRoutineCall(e *expr.Expr) bool { return e.Op == expr.OpCall && e.Func.Routine != nil }

// hasEffects reports whether an expression calls a routine that may change something.
func hasEffects(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool { return isRoutineCall(e) && e.Func.Sequential })
}

func hasStableCast(e *expr.Expr) bool {
	return e.Any(func(e *expr.Expr) bool {
		return e.Op == expr.OpCast && cast.Volatility(e.Args[0].Type, e.Type) != function.Immutable
	})
}

// isStrict reports whether any null in an expression makes all of it null.
func isStrict(e *expr.Expr) bool {
	return !e.Any(func(e *expr.Expr) bool {
		_, isSlot := SlotOf(e)
		passes := e.Op == expr.OpConst || e.Op == expr.OpCast || e.Op == expr.OpCompare || e.Op == expr.OpNot
		return !isSlot && !passes && (e.Op != expr.OpCall || e.Func.CalledOnNull)
	})
}

// inlineSet returns the rows of a call in FROM whose arguments read no column, with a column for each field. It may return nil.
func (s *scope) inlineSet(d *deferred) *relation {
	var call *RoutineCall
	for _, linked := range s.linked {
		if linked.Declared == function.Declared(d.set) {
			call = linked.call
		}
	}
	varies := func(e *expr.Expr) bool { return e.IsVolatile() || !e.Columns().IsEmpty() }
	if call == nil || call.Routine.Strict || call.Routine.Volatility == catalog.Volatile || slices.ContainsFunc(d.operands, varies) {
		return nil
	}
	inner, places := s.inlinable(call), call.Routine.Places(catalog.Parameter.IsInput)
	if inner == nil {
		return nil
	}
	inner.Embedding.Value = func(slot int) *expr.Expr { return new(*d.operands[slices.Index(places, slot)]) }
	stmt, err := inner.bind()
	if err != nil || inner.stmt.Tree.GetSelectStmt().WithClause != nil && hasWrite(stmt) {
		return nil
	}
	root := stmt.Steps[0].(*statement.Query).Plan.Root
	values, whole, err := inner.returnedFields(call, refs(root.Columns()))
	if err != nil || whole && call.Result.Is(types.KindRecord) {
		return nil
	}
	s.needs = append(s.needs, inner.needs...)
	project := inner.newScope(nil).project(root, values, nil)
	return &relation{node: project, columns: project.Output}
}

func hasWrite(stmt *statement.Statement) (found bool) {
	stmt.Walk(func(node plan.Node) {
		_, writes := node.(*plan.Write)
		found = found || writes
	})
	return found
}
