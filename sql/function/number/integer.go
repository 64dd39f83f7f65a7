package number

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
)

type integer interface{ int32 | int64 }

// lowest returns the least value of an integer type.
func lowest(t types.Type) int64 { return -1 << (8*t.Kind.Info().Size - 1) }

func init() {
	for _, t := range []types.Type{types.Int2, types.Int4} {
		declareArithmetic(function.Add, t, narrowOperator(addNarrow))
		declareArithmetic(function.Subtract, t, narrowOperator(subtractNarrow))
		declareArithmetic(function.Multiply, t, narrowOperator(multiplyNarrow))
		declareIntegerOperators[int32](t)
	}
	declareArithmetic(function.Add, types.Int8, bigintOperator(kernel.Add))
	declareArithmetic(function.Subtract, types.Int8, bigintOperator(kernel.Subtract))
	declareArithmetic(function.Multiply, types.Int8, bigintOperator(multiplyBigints))
	declareIntegerOperators[int64](types.Int8)
}

func declareIntegerOperators[T integer](t types.Type) {
	declareArithmetic(function.Divide, t, function.Stateless(divideIntegers[T]))
	declareArithmetic(function.Remainder, t, function.Stateless(modIntegers[T]), "mod")
	declareSigning(t, function.Stateless(negateIntegers[T]), "-")
	declareSigning(t, function.Stateless(absIntegers[T]), "@", "abs")
}

// checkRange takes the OR of each result's distance above the lowest value of the result type.
func checkRange(call *function.Call, distances int64) error {
	if t := call.Out.Type(); uint64(distances) > uint64(^lowest(t))<<1|1 {
		return outOfRange(t)
	}
	return nil
}

// narrowOperator lifts a loop that computes in 64 bits, and returns what checkRange takes.
func narrowOperator(loop func(a, b, out []int32, low int64) int64) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		a, b, out := operands[int32](call)
		return checkRange(call, loop(a, b, out, lowest(call.Out.Type())))
	})
}

func addNarrow(a, b, out []int32, low int64) (distances int64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		sum := int64(x) + int64(b[i])
		out[i], distances = int32(sum), distances|(sum-low)
	}
	return distances
}

func subtractNarrow(a, b, out []int32, low int64) (distances int64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		difference := int64(x) - int64(b[i])
		out[i], distances = int32(difference), distances|(difference-low)
	}
	return distances
}

func multiplyNarrow(a, b, out []int32, low int64) (distances int64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		product := int64(x) * int64(b[i])
		out[i], distances = int32(product), distances|(product-low)
	}
	return distances
}

func bigintOperator(loop func(a, b, out []int64) (fits bool)) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		if !loop(operands[int64](call)) {
			return outOfRange(types.Int8)
		}
		return nil
	})
}

func multiplyBigints(a, b, out []int64) bool {
	if kernel.Multiply(a, b, out) {
		return true
	}
	for i, x := range a {
		if !types.Mul64(x, b[i]).IsInt64() {
			return false
		}
	}
	return true
}

func divideIntegers[T integer](call *function.Call) error {
	a, b, out := operands[T](call)
	low := T(lowest(call.Out.Type()))
	for i, x := range a {
		switch y := b[i]; {
		case y == 0:
			return errDivisionByZero
		case y == -1 && x == low:
			return outOfRange(call.Out.Type())
		default:
			out[i] = x / y
		}
	}
	return nil
}

func modIntegers[T integer](call *function.Call) error {
	a, b, out := operands[T](call)
	for i, x := range a {
		if b[i] == 0 {
			return errDivisionByZero
		}
		out[i] = x % b[i]
	}
	return nil
}

func negateIntegers[T integer](call *function.Call) error {
	a, out := operand[T, T](call)
	least := int64(math.MaxInt64)
	for i, x := range a {
		out[i], least = -x, min(least, int64(x))
	}
	return checkNegatable(call, least)
}

func absIntegers[T integer](call *function.Call) error {
	a, out := operand[T, T](call)
	least := int64(math.MaxInt64)
	for i, x := range a {
		out[i], least = max(x, -x), min(least, int64(x))
	}
	return checkNegatable(call, least)
}

func checkNegatable(call *function.Call, least int64) error {
	if t := call.Out.Type(); least == lowest(t) {
		return outOfRange(t)
	}
	return nil
}
