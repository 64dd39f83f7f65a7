package vector

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
)

func TestIntegersStandForTheirDecimals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zeros := rapid.IntRange(0, 12).Draw(t, "zeros")
		coef, _ := types.Mul64(rapid.Int64().Draw(t, "x"), int64(rapid.Int16().Draw(t, "y"))).MulChecked(types.Pow10[zeros])
		scale := rapid.IntRange(0, types.MaxScale).Draw(t, "scale")
		b := NewBuilder(types.Numeric, nil)
		b.SetForm(types.LayoutInt128, uint8(scale))
		Append(b, coef)
		b.Shown()[0] -= uint8(rapid.IntRange(0, min(zeros, scale)).Draw(t, "hidden zeros"))
		v, h := b.Vector(), &Hasher{}
		if got, want := v.Peek(0), v.Decimal(0).Value(); got != want {
			t.Errorf("%v is encoded as %x, not %x", v.Decimal(0), got.Bytes, want.Bytes)
		}
		if got, want := h.Hash([]*Vector{v}, 1)[0], h.hashDecimal(v.Decimal(0)); got != want {
			t.Errorf("%v hashes to %x, not %x", v.Decimal(0), got, want)
		}
	})
}
