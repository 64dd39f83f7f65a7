package function

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Native is the Go type in which a row-wise body sees a value. A string
// argument is borrowed for the call. A types.Value suits any type, and null.
type Native interface {
	bool | int32 | int64 | float64 | string | types.Span | types.Decimal | types.Value
}

// Reader returns the function that reads a row as a T.
func Reader[T Native]() func(v *vector.Vector, row int) T {
	var read any
	switch any(*new(T)).(type) {
	case bool:
		read = readFixed[bool]
	case int32:
		read = readFixed[int32]
	case int64:
		read = readFixed[int64]
	case float64:
		read = readFixed[float64]
	case types.Span:
		read = readFixed[types.Span]
	case string:
		read = (*vector.Vector).String
	case types.Decimal:
		read = (*vector.Vector).Decimal
	case types.Value:
		read = (*vector.Vector).Peek
	}
	return read.(func(*vector.Vector, int) T)
}

func readFixed[T vector.Fixed](v *vector.Vector, row int) T { return vector.Values[T](v)[row] }

// Writer returns the function that appends a T.
func Writer[T Native]() func(b *vector.Builder, value T) {
	var write any
	switch any(*new(T)).(type) {
	case bool:
		write = vector.Append[bool]
	case int32:
		write = vector.Append[int32]
	case int64:
		write = vector.Append[int64]
	case float64:
		write = vector.Append[float64]
	case types.Span:
		write = vector.Append[types.Span]
	case string:
		write = (*vector.Builder).AppendString
	case types.Decimal:
		write = (*vector.Builder).AppendDecimal
	case types.Value:
		write = (*vector.Builder).AppendValue
	}
	return write.(func(*vector.Builder, T))
}

// RowWise lifts a function of one row to a Kernel. It costs a few nanoseconds a
// row, so hot functions loop over their vectors themselves. Since a row may take
// long, it stops between rows when the statement is canceled. Once that is so, f may give up with any result.
func RowWise[R Native](f func(call *Call, row int) (R, error)) Kernel {
	write := Writer[R]()
	return Stateless(func(call *Call) error {
		for row := range call.Len {
			if err := call.Env.Poll(); err != nil {
				return err
			}
			result, err := f(call, row)
			if err != nil {
				return err
			}
			write(call.Out, result)
		}
		return call.Env.Poll()
	})
}

// Unary is RowWise for one argument.
func Unary[A, R Native](f func(*Env, A) (R, error)) Kernel {
	a := Reader[A]()
	return RowWise(func(c *Call, row int) (R, error) { return f(c.Env, a(c.Args[0], row)) })
}

// Binary is RowWise for two arguments.
func Binary[A, B, R Native](f func(*Env, A, B) (R, error)) Kernel {
	a, b := Reader[A](), Reader[B]()
	return RowWise(func(c *Call, row int) (R, error) { return f(c.Env, a(c.Args[0], row), b(c.Args[1], row)) })
}

// Ternary is RowWise for three arguments.
func Ternary[A, B, C, R Native](f func(*Env, A, B, C) (R, error)) Kernel {
	first, second, third := Reader[A](), Reader[B](), Reader[C]()
	return RowWise(func(c *Call, row int) (R, error) {
		return f(c.Env, first(c.Args[0], row), second(c.Args[1], row), third(c.Args[2], row))
	})
}

// Declare registers an immutable scalar that gives null for null, and returns it for adjustment.
func Declare(name string, result types.Type, kernel Kernel, args ...types.Type) *Scalar {
	return Scalars.Register(&Scalar{Signature: Signature{Name: name, Args: args, Result: result}, New: kernel})
}
