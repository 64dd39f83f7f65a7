// Package array declares the functions and operators of arrays, and the internal
// ones behind constructors, subscripts, ANY and ALL.
package array

import (
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	anyArray        = types.ArrayOf(types.AnyElement)
	compatible      = types.AnyCompatible
	compatibleArray = types.ArrayOf(types.AnyCompatible)
	int4            = types.Int4
	int4Array       = types.ArrayOf(types.Int4)
)

// site is one row of a call, with the scratch space in which its arrays are decoded.
type site struct {
	*function.Call
	row     int
	arrays  []types.Array
	encoded []byte
	// These are for printing elements.
	elements *vector.Builder
	printer  *codec.Printer
}

// rowWise lifts a function of one row. What it returns may be borrowed from the site.
func rowWise(f func(*site) (types.Value, error)) function.Kernel {
	return function.EachRow(func(s *site, call *function.Call, row int) error {
		s.Call, s.row = call, row
		if s.arrays == nil {
			s.arrays = make([]types.Array, len(call.Args))
		}
		result, err := f(s)
		if err == nil {
			call.Out.AppendValue(result)
		}
		return err
	})
}

func declare(name string, result types.Type, f func(*site) (types.Value, error), args ...types.Type) *function.Scalar {
	return function.Declare(name, result, rowWise(f), args...)
}

// declareInternal registers a function whose arguments and result the binder types.
func declareInternal(name string, kernel function.Kernel) *function.Scalar {
	f := function.Declare(name, types.AnyElement, kernel, types.Any)
	f.Variadic, f.Internal = true, true
	return f
}

func (s *site) value(arg int) types.Value { return s.Args[arg].Peek(s.row) }
func (s *site) null(arg int) bool         { return s.Args[arg].IsNull(s.row) }
func (s *site) int(arg int) int           { return int(s.value(arg).Int) }

// array decodes an argument, which the caller may then modify. Null is empty.
func (s *site) array(arg int) *types.Array {
	s.arrays[arg].Decode(s.value(arg).Bytes, s.Args[arg].Type.Element())
	return &s.arrays[arg]
}

// undecoded is array for a function that has no use for most elements.
func (s *site) undecoded(arg int) (dims []types.Dimension, elements types.EncodedElements) {
	dims, elements = types.CutDimensions(s.value(arg).Bytes, s.arrays[arg].Dims[:0])
	s.arrays[arg].Dims = dims
	return dims, elements
}

// result encodes an array of the call's result type.
func (s *site) result(a types.Array) (types.Value, error) {
	if _, err := codec.CountElements(a.Dims); err != nil {
		return types.Null, err
	}
	s.encoded = a.AppendEncoded(s.encoded[:0], s.Out.Type().Element())
	return types.Value{Bytes: unsafe.String(unsafe.SliceData(s.encoded), len(s.encoded))}, nil
}

func (s *site) canceled() bool { return s.Env.Poll() != nil }

// same is IS NOT DISTINCT FROM for elements of the first argument. It gives up on long ones once the statement is canceled.
func (s *site) same(a, b types.Value) bool {
	const long = 256
	if a.Null || b.Null {
		return a.Null == b.Null
	} else if len(a.Bytes)+len(b.Bytes) > long && s.canceled() {
		return false
	}
	return types.Compare(s.Args[0].Type.Element(), a, b) == 0
}

func integer[T int | int32](n T) (types.Value, error) { return types.Value{Int: int64(n)}, nil }

func subscriptError(format string, args ...any) error {
	return sqlerr.New(sqlerr.ArraySubscriptError, format, args...)
}
