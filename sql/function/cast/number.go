package cast

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	widening := []types.Kind{types.KindInt2, types.KindInt4, types.KindInt8, types.KindNumeric, types.KindFloat4, types.KindFloat8}
	convert := func(from, to types.Type, _ bool) function.Kernel { return number.Conversion(from, to) }
	for i, from := range widening {
		for j, to := range widening {
			switch {
			case j < i:
				direct[[2]types.Kind{from, to}] = conversion{context: Assignment, kernel: convert}
			case j > i || to == types.KindNumeric:
				direct[[2]types.Kind{from, to}] = conversion{context: Implicit, kernel: convert}
			}
		}
	}
	declare(types.Bool, types.Int4, Explicit, function.Pure1(func(b bool) int32 { return int32(vector.Bit(b)) }))
	declare(types.Int4, types.Bool, Explicit, function.Pure1(func(n int32) bool { return n != 0 }))
}
