package generic

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// call_variadic is f(..., VARIADIC array). Its arguments are f's name, the fixed arguments and the array.
func init() {
	f := function.Declare("call_variadic", types.AnyElement, function.RowWise(callVariadic), types.Text, types.Any)
	f.Variadic, f.CalledOnNull, f.Internal, f.Volatility = true, true, true, function.Stable
}

func callVariadic(call *function.Call, row int) (types.Value, error) {
	overloads := function.Scalars.Named(call.Args[0].String(row))
	f := overloads[slices.IndexFunc(overloads, func(f *function.Scalar) bool { return f.Variadic })]
	spread := function.Call{Env: call.Env, Len: 1, Out: vector.NewBuilder(call.Out.Type(), nil)}
	array := call.Args[len(call.Args)-1]
	for _, fixed := range call.Args[1 : len(call.Args)-1] {
		spread.Args = append(spread.Args, vector.FromValues(fixed.Type, fixed.Peek(row)))
	}
	if !array.IsNull(row) {
		const bytesPerArgument = 1 << 10 // its vector, and perhaps a printer
		elements := types.DecodeArray(array.String(row), array.Type.Element()).Elements
		if err := memory.ClaimHeap(len(elements) * bytesPerArgument); err != nil {
			return types.Null, err
		}
		for _, element := range elements {
			spread.Args = append(spread.Args, vector.FromValues(array.Type.Element(), element))
		}
	} else if f.Name != "format" { // which alone takes null for no arguments
		return types.Null, nil
	}
	if !f.CalledOnNull && slices.ContainsFunc(spread.Args, func(arg *vector.Vector) bool { return arg.IsNull(0) }) {
		return types.Null, nil
	}
	if err := f.New()(&spread); err != nil {
		return types.Null, err
	}
	return spread.Out.Vector().Value(0), nil
}
