package number

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	for _, t := range []types.Type{types.Float4, types.Float8} {
		declareArithmetic(function.Add, t, function.Stateless(addFloats))
		declareArithmetic(function.Subtract, t, function.Stateless(subtractFloats))
		declareArithmetic(function.Multiply, t, function.Stateless(multiplyFloats))
		declareArithmetic(function.Divide, t, function.Stateless(divideFloats))
		declareSigning(t, total(func(x float64) float64 { return -x }), "-")
		declareSigning(t, total(math.Abs), "@", "abs")
	}
}

// total lifts a function of a float that cannot fail.
func total(f func(float64) float64) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		a, out := operand[float64, float64](call)
		for i, x := range a {
			out[i] = f(x)
		}
		return nil
	})
}

func isInf(x float64) bool { return math.Abs(x) > math.MaxFloat64 }

func addFloats(call *function.Call) error {
	a, b, out := operands[float64](call)
	for i, x := range a {
		out[i] = x + b[i]
	}
	return settleFloats(call, a, b, out, false)
}

func subtractFloats(call *function.Call) error {
	a, b, out := operands[float64](call)
	for i, x := range a {
		out[i] = x - b[i]
	}
	return settleFloats(call, a, b, out, false)
}

func multiplyFloats(call *function.Call) error {
	a, b, out := operands[float64](call)
	for i, x := range a {
		out[i] = x * b[i]
	}
	return settleFloats(call, a, b, out, true)
}

func divideFloats(call *function.Call) error {
	a, b, out := operands[float64](call)
	for i, x := range a {
		if b[i] == 0 && !math.IsNaN(x) {
			return errDivisionByZero
		}
		out[i] = x / b[i]
	}
	return settleFloats(call, a, b, out, true)
}

// settleFloats rounds results to their type, which for these operators gives what
// single precision would have. It fails where ordinary operands gave infinity or, if
// the operator can underflow, zero.
func settleFloats(call *function.Call, a, b, out []float64, underflows bool) error {
	if call.Out.Type().Is(types.KindFloat4) {
		for i, result := range out {
			out[i] = float64(float32(result))
		}
	}
	a, b = a[:len(out)], b[:len(out)]
	for i, result := range out {
		if !isInf(result) && (!underflows || result != 0) || isInf(a[i]) || isInf(b[i]) {
			continue
		}
		if result != 0 {
			return errOverflow
		}
		if a[i] != 0 && b[i] != 0 {
			return errUnderflow
		}
	}
	return nil
}
