package frame

import (
	"math"
	"math/bits"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// call compiles a call or a cast.
func (r *Registers) call(e *expr.Expr, args []Evaluator) Evaluator {
	k := r.newKernelCall(e)
	if shortcut := r.part(e, args, k); shortcut != nil {
		return shortcut
	} else if len(args) == 2 && e.Op == expr.OpCall && e.Func.Arithmetic != "" && e.Type.Kind == e.Args[0].Type.Kind && e.Type.Kind == e.Args[1].Type.Kind {
		if e.Type.IsInteger() {
			return integerArithmetic(e, args[0], args[1], k)
		} else if e.Type == types.Float8 {
			return floatArithmetic(e.Func.Arithmetic, args[0], args[1], k)
		}
	} else if e.Op == expr.OpCast && e.Uncast() != e {
		return args[0]
	}
	return k.evaluator(args)
}

// kernelCall runs a function's own body on vectors of one row.
type kernelCall struct {
	registers *Registers
	e         *expr.Expr
	// The rest is made when it is first needed.
	body     function.Body
	call     function.Call
	builders []*vector.Builder
	result   types.Value
}

func (r *Registers) newKernelCall(e *expr.Expr) *kernelCall { return &kernelCall{registers: r, e: e} }

func (k *kernelCall) evaluator(args []Evaluator) Evaluator {
	values := make([]*types.Value, len(args))
	return func() (_ *types.Value, err error) {
		for i, arg := range args {
			if values[i], err = arg(); err != nil {
				return nil, err
			}
		}
		return k.run(values...)
	}
}

func (k *kernelCall) prepare() {
	e := k.e
	k.body = e.NewBody()
	k.call = function.Call{Len: 1, Args: make([]*vector.Vector, len(e.Args)), Out: vector.NewBuilder(e.Type, nil)}
	k.builders = make([]*vector.Builder, len(e.Args))
	for i, arg := range e.Args {
		if arg.Op == expr.OpConst {
			k.call.Args[i] = vector.FromValues(arg.Type, arg.Value)
			k.call.Args[i].Constant = true
		} else {
			k.builders[i] = vector.NewBuilder(arg.Type, nil)
		}
	}
}

func (k *kernelCall) run(args ...*types.Value) (*types.Value, error) {
	if k.body == nil {
		k.prepare()
	}
	for i, arg := range args {
		if arg.Null && (k.e.Op == expr.OpCast || !k.e.Func.CalledOnNull) {
			return &null, nil
		} else if b := k.builders[i]; b != nil {
			b.Reset()
			b.AppendValue(*arg)
			k.call.Args[i] = b.Vector()
		}
	}
	k.call.Env = k.registers.Env
	k.call.Out.Reset()
	if err := k.body(&k.call); err != nil {
		return nil, err
	}
	k.result = k.call.Out.Vector().Value(0)
	return &k.result, nil
}

// integerArithmetic leaves to the kernel whatever might overflow or divide by zero, so that it raises the error.
func integerArithmetic(e *expr.Expr, left, right Evaluator, k *kernelCall) Evaluator {
	operation, greatest := e.Func.Arithmetic[0], int64(math.MaxInt64)>>(64-8*e.Type.Kind.Info().Size)
	var result types.Value
	return func() (*types.Value, error) {
		x, err := left()
		if err != nil {
			return nil, err
		}
		y, err := right()
		if err != nil || x.Null || y.Null {
			return &null, err
		}
		a, b := x.Int, y.Int
		switch width, other := bits.Len64(uint64(a^a>>63)), bits.Len64(uint64(b^b>>63)); {
		case operation == '+' && max(width, other) < 62:
			result.Int = a + b
		case operation == '-' && max(width, other) < 62:
			result.Int = a - b
		case operation == '*' && width+other < 62:
			result.Int = a * b
		case operation == '/' && b > 0:
			result.Int = a / b
		case operation == '%' && b > 0:
			result.Int = a % b
		default:
			return k.run(x, y)
		}
		if result.Int > greatest || result.Int < -greatest {
			return k.run(x, y)
		}
		return &result, nil
	}
}

// floatArithmetic leaves to the kernel whatever gives zero or no finite number, which may be an error.
func floatArithmetic(operation function.Arithmetic, left, right Evaluator, k *kernelCall) Evaluator {
	var result types.Value
	return func() (*types.Value, error) {
		x, err := left()
		if err != nil {
			return nil, err
		}
		y, err := right()
		if err != nil || x.Null || y.Null {
			return &null, err
		}
		switch operation[0] {
		case '+':
			result.Float = x.Float + y.Float
		case '-':
			result.Float = x.Float - y.Float
		case '*':
			result.Float = x.Float * y.Float
		default:
			result.Float = x.Float / y.Float
		}
		if size := math.Abs(result.Float); size > 0 && size <= math.MaxFloat64 {
			return &result, nil
		}
		return k.run(x, y)
	}
}

// part compiles the reading of a variable's field, element or length, which takes no time once it is expanded. It returns nil for another call.
func (r *Registers) part(e *expr.Expr, args []Evaluator, k *kernelCall) Evaluator {
	if e.Op != expr.OpCall || len(args) == 0 || len(args) > 2 {
		return nil
	}
	slot, isVariable := bind.SlotOf(e.Args[0])
	read := partReaders[e.Func.Name]
	if !isVariable || read == nil || !e.Args[0].Type.Array && !e.Args[0].Type.IsComposite() {
		return nil
	}
	v, whole, result := &r.Variables[slot], k.evaluator(args), new(types.Value)
	return func() (_ *types.Value, err error) {
		if !v.expand() {
			return whole()
		}
		number := &truth
		if len(args) == 2 {
			if number, err = args[1](); err != nil {
				return nil, err
			}
		}
		*result = types.Null
		if !number.Null {
			*result = read(v, number.Int)
		}
		return result, nil
	}
}

// partReaders are by the names of their functions. Each is given the second argument.
var partReaders = map[string]func(v *Variable, number int64) types.Value{
	"record_field": func(v *Variable, position int64) types.Value { return v.parts[position-1] },
	"array_element": func(v *Variable, subscript int64) types.Value {
		if place := subscript - v.lower; place >= 0 && place < int64(len(v.parts)) {
			return v.parts[place]
		}
		return types.Null
	},
	"cardinality": func(v *Variable, _ int64) types.Value { return types.Value{Int: int64(len(v.parts))} },
	"array_length": func(v *Variable, dimension int64) types.Value {
		return v.ofDimension(dimension, int64(len(v.parts)))
	},
	"array_upper": func(v *Variable, dimension int64) types.Value {
		return v.ofDimension(dimension, v.lower+int64(len(v.parts))-1)
	},
}

func (v *Variable) ofDimension(dimension, value int64) types.Value {
	if dimension != 1 || len(v.parts) == 0 {
		return types.Null
	}
	return types.Value{Int: value}
}
