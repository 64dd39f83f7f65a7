package number

import (
	"math/big"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declareBitOperators[int32](types.Int2)
	declareBitOperators[int32](types.Int4)
	declareBitOperators[int64](types.Int8)
	declareDivisors[int32](types.Int4)
	declareDivisors[int64](types.Int8)
	declareBinary(types.Numeric, binaryTiers(nil, gcdDecimals).kernel, "gcd")
	declareBinary(types.Numeric, binaryTiers(nil, lcmDecimals).kernel, "lcm")
	function.Declare("factorial", types.Numeric, function.Unary(factorial), types.Int8)
}

func declareBitOperators[T integer](t types.Type) {
	declareBinary(t, bitwise(func(a, b T) T { return a & b }), "&")
	declareBinary(t, bitwise(func(a, b T) T { return a | b }), "|")
	declareBinary(t, bitwise(func(a, b T) T { return a ^ b }), "#")
	declareTotal(t, function.Unary(func(_ *function.Env, a T) (T, error) { return ^a, nil }), "~")
	// The count wraps at the width of the register, and the result at that of its type.
	counts, spare := int32(8*t.Layout().Width()-1), 8*(t.Layout().Width()-int(t.Kind.Info().Size))
	function.Declare("<<", t, bitwise(func(a T, n int32) T { return a << (n & counts) << spare >> spare }), t, types.Int4)
	function.Declare(">>", t, bitwise(func(a T, n int32) T { return a >> (n & counts) }), t, types.Int4)
}

func bitwise[A, B integer](f func(A, B) A) function.Kernel {
	return function.Stateless(func(call *function.Call) error {
		a, out := operand[A, A](call)
		for i, b := range vector.Values[B](call.Args[1])[:len(a)] {
			out[i] = f(a[i], b)
		}
		return nil
	})
}

func declareDivisors[T integer](t types.Type) {
	declareBinary(t, function.Binary(func(_ *function.Env, a, b T) (T, error) {
		return narrowed[T](types.Int128From(int64(euclid(a, b))).Abs(), t)
	}), "gcd")
	declareBinary(t, function.Binary(func(_ *function.Env, a, b T) (T, error) {
		if a == 0 || b == 0 {
			return 0, nil
		}
		return narrowed[T](types.Mul64(int64(a/euclid(a, b)), int64(b)).Abs(), t)
	}), "lcm")
}

// euclid returns the greatest common divisor, or its negative.
func euclid[T integer](a, b T) T {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func narrowed[T integer](value types.Int128, t types.Type) (T, error) {
	if types.Int128From(int64(T(value.Lo))) != value {
		return 0, outOfRange(t)
	}
	return T(value.Lo), nil
}

func gcdDecimals(a, b types.Decimal) (types.Decimal, error) {
	if a.Class != types.Finite || b.Class != types.Finite {
		return notANumber, nil
	}
	scale := max(a.Scale, b.Scale)
	a, b = a.Round(scale, types.Nearest), b.Round(scale, types.Nearest)
	return types.Decimal{Coef: new(big.Int).GCD(nil, nil, a.Coef, b.Coef), Scale: scale}, nil
}

func lcmDecimals(a, b types.Decimal) (types.Decimal, error) {
	divisor, err := gcdDecimals(a, b)
	if divisor.Class != types.Finite || divisor.Sign() == 0 {
		return divisor, err
	}
	return a.Mul(b).Abs().Quo(divisor, divisor.Scale, types.Nearest), nil
}

func factorial(_ *function.Env, n int64) (types.Decimal, error) {
	const largest = 32177 // whose factorial has at most maxWholeDigits
	switch {
	case n < 0:
		return notANumber, sqlerr.New(sqlerr.NumericValueOutOfRange, "factorial of a negative number is undefined")
	case n > largest:
		return notANumber, errNumericFormat
	}
	return types.Decimal{Coef: new(big.Int).MulRange(1, n)}, nil
}
