package types

import (
	"bytes"
	"math"
	"testing"
)

func TestSmallNumericsDecodeAndCompareAsLargeOnesDo(t *testing.T) {
	values := []Value{Decimal{Class: NaN}.Value(), Decimal{Class: NegativeInfinity}.Value()}
	for _, coef := range []int64{0, 1, -1, 10, 256, -1000, 1<<56 - 1, 1 - 1<<56, 1 << 56, math.MaxInt64} {
		for _, scale := range []int{0, 1, 3, 18, 19, 256} {
			value := NewDecimal(coef, scale).Value()
			values = append(values, value)
			if got, gotScale, ok := DecodeScaled(value.Bytes); ok && (got != coef || int(gotScale) != scale) || !ok && coef == 10 && scale < 19 {
				t.Errorf("%de-%d decodes as %de-%d, %v", coef, scale, got, gotScale, ok)
			}
		}
	}
	for _, a := range values {
		for _, b := range values {
			if got, want := Compare(Numeric, a, b), bytes.Compare(AppendKey(nil, Numeric, a), AppendKey(nil, Numeric, b)); got != want {
				t.Errorf("%s against %s: got %d, want %d", DecodeDecimal(a.Bytes), DecodeDecimal(b.Bytes), got, want)
			}
		}
	}
}
