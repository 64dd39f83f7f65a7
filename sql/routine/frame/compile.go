package frame

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Registers are what a compiled expression reads.
type Registers struct {
	// Variables may not be replaced while an evaluator is in use. Slots count from 0.
	Variables []Variable
	Env       *function.Env
}

// Evaluator computes an expression for one row. The value lasts until it is called again, or a variable is assigned.
type Evaluator func() (*types.Value, error)

// The values that evaluators share, and nobody changes.
var (
	null          = types.Null
	truth, untrue = types.BoolValue(true), types.BoolValue(false)
)

func boolean(b bool) *types.Value {
	if b {
		return &truth
	}
	return &untrue
}

// Compile prepares an expression over slots. It gives the answers of expr.Program, without the cost of vectors for what is commonest.
func (r *Registers) Compile(e *expr.Expr) Evaluator {
	if slot, is := bind.SlotOf(e); is {
		v := &r.Variables[slot]
		return func() (*types.Value, error) {
			if v.stale {
				return v.Value(), nil
			}
			return &v.value, nil
		}
	} else if e.Op == expr.OpConst {
		return func() (*types.Value, error) { return &e.Value, nil }
	}
	if e.Op == expr.OpCast && e.Args[0].Op == expr.OpConst && e.Volatility() == function.Immutable {
		if value, err := expr.EvalConstant(r.Env, e); err == nil {
			return r.Compile(expr.Const(e.Type, value))
		}
	}
	args := make([]Evaluator, len(e.Args))
	for i, arg := range e.Args {
		args[i] = r.Compile(arg)
	}
	switch e.Op {
	case expr.OpCall, expr.OpCast:
		return r.call(e, args)
	case expr.OpCompare, expr.OpNotDistinct:
		return comparison(e, args[0], args[1])
	case expr.OpIn:
		return membership(e, args[0])
	case expr.OpIsNull, expr.OpNot:
		return test(e.Op == expr.OpIsNull, args[0])
	case expr.OpAnd, expr.OpOr:
		return connective(e.Op == expr.OpOr, args)
	case expr.OpCase:
		return conditional(args)
	case expr.OpCoalesce:
		return coalesce(args)
	}
	return r.bySubstitution(e)
}

func comparison(e *expr.Expr, left, right Evaluator) Evaluator {
	t, relation := e.Args[0].Type, e.Relation
	if e.Op == expr.OpNotDistinct {
		relation = vector.Equal
	}
	isInteger := t.IsInteger()
	return func() (*types.Value, error) {
		a, err := left()
		if err != nil {
			return nil, err
		}
		b, err := right()
		switch {
		case err != nil:
			return nil, err
		case (a.Null || b.Null) && e.Op == expr.OpNotDistinct:
			return boolean(a.Null == b.Null), nil
		case a.Null || b.Null:
			return &null, nil
		case isInteger:
			return boolean(relation.Holds(cmp.Compare(a.Int, b.Int))), nil
		}
		return boolean(relation.Holds(types.Compare(t, *a, *b))), nil
	}
}

func membership(e *expr.Expr, operand Evaluator) Evaluator {
	return func() (*types.Value, error) {
		value, err := operand()
		if err != nil || value.Null {
			return &null, err
		}
		result := &untrue
		for _, member := range e.Args[1:] {
			if member.Value.Null {
				result = &null
			} else if types.Compare(e.Args[0].Type, *value, member.Value) == 0 {
				return &truth, nil
			}
		}
		return result, nil
	}
}

// test is IS NULL, or else NOT.
func test(isNull bool, operand Evaluator) Evaluator {
	return func() (*types.Value, error) {
		switch value, err := operand(); {
		case err != nil:
			return nil, err
		case isNull:
			return boolean(value.Null), nil
		case value.Null:
			return &null, nil
		default:
			return boolean(value.Int == 0), nil
		}
	}
}

func connective(decisive bool, terms []Evaluator) Evaluator {
	return func() (*types.Value, error) {
		result := boolean(!decisive)
		for _, term := range terms {
			switch value, err := term(); {
			case err != nil:
				return nil, err
			case value.Null:
				result = &null
			case value.Int != 0 == decisive:
				return value, nil
			}
		}
		return result, nil
	}
}

func conditional(args []Evaluator) Evaluator {
	return func() (*types.Value, error) {
		rest := args
		for ; len(rest) > 1; rest = rest[2:] {
			if condition, err := rest[0](); err != nil {
				return nil, err
			} else if !condition.Null && condition.Int != 0 {
				return rest[1]()
			}
		}
		return rest[0]()
	}
}

func coalesce(args []Evaluator) Evaluator {
	return func() (*types.Value, error) {
		for _, arg := range args {
			if value, err := arg(); err != nil || !value.Null {
				return value, err
			}
		}
		return &null, nil
	}
}

// bySubstitution leaves an operation to expr.Program.
func (r *Registers) bySubstitution(e *expr.Expr) Evaluator {
	return func() (*types.Value, error) {
		value, err := expr.EvalConstant(r.Env, e.Rewrite(func(e *expr.Expr) *expr.Expr {
			if slot, is := bind.SlotOf(e); is {
				return expr.Const(e.Type, *r.Variables[slot].Value())
			}
			return e
		}))
		return &value, err
	}
}
