package number

import (
	"math/bits"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// divideBatch divides numerics in int64. Each quotient has a scale of its own,
// and they are held in 128 bits at the largest.
func divideBatch(call *function.Call, scratch *[]int64) bool {
	a, b := call.Args[0], call.Args[1]
	*scratch = vector.Sized(*scratch, call.Len)
	dividends, divisors, scales := vector.Values[int64](a), vector.Values[int64](b), *scratch
	least, largest := maxResultScale, 0
	for i := range scales {
		if divisors[i] == 0 {
			return false
		}
		x, y := narrowLeadingGroup(dividends[i], int(a.Scale)), narrowLeadingGroup(divisors[i], int(b.Scale))
		scale := quotientScale(x, y, int(max(a.ShownScale(i), b.ShownScale(i))))
		scales[i], least, largest = int64(scale), min(least, scale), max(largest, scale)
	}
	shift := int(b.Scale) - int(a.Scale)
	if max(largest, largest+shift) > types.MaxScale || least+shift < 0 || largest-least > maxNarrowDigits {
		return false
	}
	call.Out.SetForm(types.LayoutInt128, uint8(largest))
	out, overflow := vector.Extend[types.Int128](call.Out, call.Len), uint64(0)
	for i, scale := range scales {
		divisor := magnitude(divisors[i])
		dividend, lost := widen(types.Pow10[int(scale)+shift], magnitude(dividends[i]))
		quotient, alsoLost := widen(divideNarrow(dividend, divisor), types.Pow10[largest-int(scale)].Lo)
		if dividends[i]^divisors[i] < 0 {
			quotient = quotient.Neg()
		}
		out[i], overflow = quotient, overflow|lost|alsoLost
	}
	if least < largest {
		for i, shown := 0, call.Out.Shown(); i < len(shown); i++ {
			shown[i] = uint8(scales[i])
		}
	}
	return overflow == 0
}

func magnitude(x int64) uint64 { return uint64(max(x, -x)) }

// widen multiplies magnitudes, and returns the bits of the product from the 127th up.
func widen(a types.Int128, b uint64) (product types.Int128, lost uint64) {
	carried, low := bits.Mul64(a.Lo, b)
	lost, high := bits.Mul64(uint64(a.Hi), b)
	high, carry := bits.Add64(high, carried, 0)
	return types.Int128{Lo: low, Hi: int64(high)}, lost | carry | high>>63
}

// divideNarrow rounds the quotient of magnitudes to the nearest.
func divideNarrow(a types.Int128, b uint64) (quotient types.Int128) {
	low, carry := bits.Add64(a.Lo, b/2, 0)
	high := uint64(a.Hi) + carry
	if high >= b {
		quotient.Hi, high = int64(high/b), high%b
	}
	quotient.Lo, _ = bits.Div64(high, low, b)
	return quotient
}

func narrowLeadingGroup(coef int64, scale int) leadingGroup {
	value := magnitude(coef)
	if value == 0 {
		return leadingGroup{}
	}
	exponent := bits.Len64(value) * 1233 >> 12 // 1233/4096 is about log10(2)
	weight := (exponent - vector.Bit(value < types.Pow10[exponent].Lo) - scale) >> 2
	after := weight*groupDigits + scale
	return leadingGroup{weight, value * types.Pow10[max(-after, 0)].Lo / types.Pow10[max(after, 0)].Lo}
}
