// Package generic declares the functions that take values of any type.
package generic

import (
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	variadic := func(name string, result types.Type, kernel function.Kernel, arg types.Type) *function.Scalar {
		f := function.Declare(name, result, kernel, arg)
		f.Variadic, f.CalledOnNull = true, true
		return f
	}
	variadic("greatest", types.AnyCompatible, extreme(1), types.AnyCompatible).Fails(function.NeverFails)
	variadic("least", types.AnyCompatible, extreme(-1), types.AnyCompatible).Fails(function.NeverFails)
	variadic("num_nulls", types.Int4, counting(true), types.Any)
	variadic("num_nonnulls", types.Int4, counting(false), types.Any)
}

// extreme picks the argument that orders furthest in a direction, ignoring nulls.
func extreme(direction int) function.Kernel {
	eachRow := function.EachRow(func(chosen *[1]int32, call *function.Call, row int) error {
		best := call.Args[0]
		for _, arg := range call.Args[1:] {
			if !arg.IsNull(row) && (best.IsNull(row) || vector.CompareRows(arg, row, best, row)*direction > 0) {
				best = arg
			}
		}
		chosen[0] = int32(row)
		call.Out.AppendRows(best, chosen[:])
		return nil
	})
	return func() function.Body {
		general := eachRow()
		return func(call *function.Call) error {
			switch first := call.Args[0]; {
			case slices.ContainsFunc(call.Args, func(arg *vector.Vector) bool { return !comparesAsStored(arg, first) }):
				return general(call)
			case first.Layout == types.LayoutInt32:
				extremeOfIntegers[int32](call, direction)
			default:
				extremeOfIntegers[int64](call, direction)
			}
			return nil
		}
	}
}

// comparesAsStored reports whether v is in integers of the same form as another, among which a tie makes no difference.
func comparesAsStored(v, other *vector.Vector) bool {
	return v.IsIntegral() && v.Shown == nil && v.Layout == other.Layout && v.Scale == other.Scale
}

func extremeOfIntegers[T int32 | int64](call *function.Call, direction int) {
	call.Out.AppendVector(call.Args[0])
	out := call.Out.Vector()
	// Complementing the values reverses their order.
	best, flip := vector.Values[T](out), -T(vector.Bit(direction > 0))
	for _, arg := range call.Args[1:] {
		values := vector.Values[T](arg)[:len(best)]
		for row, value := range values {
			if out.IsNull(row) {
				best[row], out.Nulls[row] = value, arg.IsNull(row)
			} else if !arg.IsNull(row) {
				best[row] = min(best[row]^flip, value^flip) ^ flip
			}
		}
	}
}

func counting(nulls bool) function.Kernel {
	return function.RowWise(func(call *function.Call, row int) (count int32, _ error) {
		for _, arg := range call.Args {
			count += int32(vector.Bit(arg.IsNull(row) == nulls))
		}
		return count, nil
	})
}
