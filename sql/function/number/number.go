// Package number declares arithmetic and mathematics on integers, floats and
// numerics, and converts among them. Results, scales and errors are PostgreSQL's.
//
// Operands of an operator have one type; the binder casts them. A numeric is
// computed in the narrowest of three forms that is exact: a whole batch in int64,
// a row in 128 bits, or a row as a types.Decimal.
package number

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	errDivisionByZero = sqlerr.New(sqlerr.DivisionByZero, "division by zero")
	errOverflow       = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
	errUnderflow      = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: underflow")
	errNumericFormat  = sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
)

func outOfRange(t types.Type) error {
	return sqlerr.New(sqlerr.NumericValueOutOfRange, "%s out of range", t)
}

func init() {
	for _, t := range []types.Type{types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric} {
		function.Declare("+", t, function.Stateless(identity), t).Arithmetic = function.Sign
	}
}

func identity(call *function.Call) error {
	call.Out.AppendVector(call.Args[0])
	return nil
}

// declareUnary declares a function from t to t under each of its names.
func declareUnary(t types.Type, kernel function.Kernel, names ...string) {
	for _, name := range names {
		function.Declare(name, t, kernel, t)
	}
}

// declareBinary is declareUnary for two arguments.
func declareBinary(t types.Type, kernel function.Kernel, names ...string) {
	for _, name := range names {
		function.Declare(name, t, kernel, t, t)
	}
}

// declareArithmetic declares an operator from two of t to t, and the functions that do the same.
func declareArithmetic(op function.Arithmetic, t types.Type, kernel function.Kernel, synonyms ...string) {
	for _, name := range append(synonyms, string(op)) {
		function.Declare(name, t, kernel, t, t).Arithmetic = op
	}
}

// declareSigning is declareUnary for a function that changes at most the sign.
func declareSigning(t types.Type, kernel function.Kernel, names ...string) {
	for _, name := range names {
		function.Declare(name, t, kernel, t).Arithmetic = function.Sign
	}
}

// declareTotal is declareUnary for a function that never fails.
func declareTotal(t types.Type, kernel function.Kernel, names ...string) {
	for _, name := range names {
		function.Declare(name, t, kernel, t).Fails(function.NeverFails)
	}
}

// operand returns the argument of a unary call and room for its results, of one length.
func operand[A, R vector.Fixed](call *function.Call) (a []A, out []R) {
	out = vector.Extend[R](call.Out, call.Len)
	return vector.Values[A](call.Args[0])[:len(out)], out
}

// operands is operand for a binary call.
func operands[T vector.Fixed](call *function.Call) (a, b, out []T) {
	a, out = operand[T, T](call)
	return a, vector.Values[T](call.Args[1])[:len(out)], out
}
