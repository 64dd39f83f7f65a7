// Package generic declares the functions that take values of any type.
package generic

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

func init() {
	variadic := func(name string, result types.Type, kernel function.Kernel, arg types.Type) {
		f := function.Declare(name, result, kernel, arg)
		f.Variadic, f.CalledOnNull = true, true
	}
	variadic("greatest", types.AnyCompatible, extreme(1), types.AnyCompatible)
	variadic("least", types.AnyCompatible, extreme(-1), types.AnyCompatible)
	variadic("num_nulls", types.Int4, counting(true), types.Any)
	variadic("num_nonnulls", types.Int4, counting(false), types.Any)
}

// extreme picks the argument that orders furthest in a direction, ignoring nulls.
func extreme(direction int) function.Kernel {
	return function.EachRow(func(chosen *[1]int32, call *function.Call, row int) error {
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
}

func counting(nulls bool) function.Kernel {
	return function.RowWise(func(call *function.Call, row int) (count int32, _ error) {
		for _, arg := range call.Args {
			count += int32(vector.Bit(arg.IsNull(row) == nulls))
		}
		return count, nil
	})
}
