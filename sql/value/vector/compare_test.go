package vector

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
)

// comparableColumn draws n values that often tie, or lie at the edges of their form.
func comparableColumn(t *rapid.T, typ types.Type, n int) *Vector {
	scale, shift := rapid.SampledFrom([]int{0, 1, 2, 20, 40}).Draw(t, "scale"), rapid.SampledFrom([]uint{0, 0, 64}).Draw(t, "shift")
	integers := rapid.SampledFrom([]int64{0, 1, -1, 10, 15, -15, 100, math.MaxInt64, math.MinInt64}[:rapid.IntRange(7, 9).Draw(t, "edges")])
	b := NewBuilder(typ, nil)
	for range n {
		i := integers.Draw(t, "integer")
		value := types.Value{
			Int:   i >> (32 * Bit(typ == types.Int4 && i != int64(int32(i)))),
			Float: rapid.SampledFrom([]float64{0, math.Copysign(0, -1), 1, -1, math.Inf(1), math.NaN()}).Draw(t, "float"),
			Bytes: rapid.SampledFrom([]string{"", " ", "a", "a ", "a\t", "ab", "b", "a\x00", "abcdefgh", "abcdefgh\x00", "abcdefghi", "abcdefghj", "abcdefg\xc3\xa9"}).Draw(t, "text"),
		}
		if typ == types.Numeric {
			value = types.Decimal{Coef: new(big.Int).Lsh(big.NewInt(i), shift), Scale: scale}.Value()
		}
		b.AppendValue(value)
	}
	return b.Vector()
}

func TestBatchComparisonsFollowTheOrderOfTheType(t *testing.T) {
	for _, typ := range []types.Type{types.Int4, types.Int8, types.Numeric, types.Float8, types.Text, types.Char} {
		t.Run(typ.String(), rapid.MakeCheck(func(t *rapid.T) {
			const n = 35
			constant := func() *Vector { return new(Picker).Repeat(comparableColumn(t, typ, 1), 0, n) }
			v, low, high, out := comparableColumn(t, typ, n), constant(), constant(), make([]bool, n)
			order := func(a, b *Vector, i int) int { return types.Compare(typ, a.Peek(i), b.Peek(i)) }
			for _, pair := range [][2]*Vector{{v, comparableColumn(t, typ, n)}, {v, low}, {high, v}, {low, high}} {
				for r := Less; r <= GreaterOrEqual; r++ {
					Compare(r, pair[0], pair[1], out)
					for i, got := range out {
						if got != r.Holds(order(pair[0], pair[1], i)) {
							t.Fatalf("%v %v %v gave %v", pair[0].Peek(i), r, pair[1].Peek(i), got)
						}
					}
				}
			}
			Between(v, low, high, out)
			for i, got := range out {
				if got != (order(v, low, i) >= 0 && order(v, high, i) <= 0) {
					t.Fatalf("%v between %v and %v gave %v", v.Peek(i), low.Peek(i), high.Peek(i), got)
				}
			}
		}))
	}
}
