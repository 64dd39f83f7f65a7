package aggregate

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/ranges"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	ofMultiranges := mergesItself(declare("range_agg", types.AnyMultirange, newRangeUnion, types.AnyMultirange))
	mergedBy(ofMultiranges, declare("range_agg", types.AnyMultirange, newRangeUnion, types.AnyRange))
	DeclareFold("range_intersect_agg", types.AnyRange, intersecting)
	DeclareFold("range_intersect_agg", types.AnyMultirange, intersecting)
}

// newRangeUnion sorts once, at the end: a union for each row would take time in the square of their number.
func newRangeUnion(_ *function.Env, args []types.Type, account *memory.Account) function.Accumulator {
	algebra := ranges.Of(args[0])
	return &collection{buffers: buffers{account: account}, Collector: Collector{
		Row: func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			return append(memory.Grow(dst, len(args[0].String(row))), args[0].String(row)...), nil
		},
		Finish: func(dst []byte, collected string) ([]byte, error) {
			if err := memory.ClaimHeap(function.DecodedSize(types.Type{Kind: types.KindInt4Multirange}, collected)); err != nil {
				return dst, err
			}
			return algebra.AppendEncoded(dst, algebra.Normalize(algebra.Decode(nil, collected))), nil
		},
	}}
}

func intersecting(t types.Type) Combiner {
	algebra := ranges.Of(t)
	var x, y, both ranges.Set
	return func(dst []byte, a, b string) ([]byte, error) {
		x, y = algebra.Decode(x[:0], a), algebra.Decode(y[:0], b)
		both = algebra.Intersection(both[:0], x, y)
		return algebra.AppendEncoded(dst, both), nil
	}
}
