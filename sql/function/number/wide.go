package number

import (
	"math"
	"math/bits"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A quotient has at least 16 digits, so it and whatever is computed from it seldom
// fit in int64. These are the loops over numerics in 128 bits.

// widener lends the coefficients of a call's numerics, in 128 bits.
type widener [2][]types.Int128

// at returns those of an argument at a scale that is at least its own, and whether they fit.
func (w *widener) at(call *function.Call, arg int, scale uint8) (_ []types.Int128, fit bool) {
	v := call.Args[arg]
	if v.Layout == types.LayoutInt128 && v.Scale == scale {
		return vector.Values[types.Int128](v), true
	}
	w[arg] = vector.Sized(w[arg], v.Len)
	coefs, factor := w[arg], types.Pow10[scale-v.Scale]
	if v.Layout == types.LayoutInt64 && factor.IsInt64() {
		for i, x := range vector.Values[int64](v) {
			coefs[i] = types.Mul64(x, int64(factor.Lo))
		}
		return coefs, true
	}
	for i := range coefs {
		coefs[i], fit = v.Scaled(i).MulChecked(factor)
		if !fit {
			return nil, false
		}
	}
	return coefs, true
}

func (w *widener) of(call *function.Call, arg int) []types.Int128 {
	coefs, _ := w.at(call, arg, call.Args[arg].Scale)
	return coefs
}

// wideResults returns room for the results of call, in 128 bits at a scale.
func wideResults(call *function.Call, scale uint8) []types.Int128 {
	call.Out.SetForm(types.LayoutInt128, scale)
	return vector.Extend[types.Int128](call.Out, call.Len)
}

// narrowIfFits moves the results, which out holds in 128 bits, to int64 if they all fit.
func narrowIfFits(out *vector.Builder, wide []types.Int128, scale uint8) {
	for _, x := range wide {
		if !x.IsInt64() {
			return
		}
	}
	// The builder keeps its memory, so this packs the values in place.
	out.SetForm(types.LayoutInt64, scale)
	for i, packed := 0, vector.Extend[int64](out, len(wide)); i < len(packed); i++ {
		packed[i] = int64(wide[i].Lo)
	}
}

func sumWide(call *function.Call, sign int64, w *widener) bool {
	scale := max(call.Args[0].Scale, call.Args[1].Scale)
	x, xFit := w.at(call, 0, scale)
	y, yFit := w.at(call, 1, scale)
	if !xFit || !yFit {
		return false
	}
	out, fits := wideResults(call, scale), true
	for i := 0; i < len(out) && fits; i++ {
		out[i], fits = x[i].AddChecked(withSign(y[i], sign>>63))
	}
	narrowIfFits(call.Out, out, scale)
	showSum(call)
	return fits
}

func multiplyWide(call *function.Call, w *widener) bool {
	scale := call.Args[0].Scale + call.Args[1].Scale
	if scale > types.MaxScale {
		return false
	}
	x, y, out, fits := w.of(call, 0), w.of(call, 1), wideResults(call, scale), true
	for i := 0; i < len(out) && fits; i++ {
		out[i], fits = x[i].MulChecked(y[i])
	}
	narrowIfFits(call.Out, out, scale)
	showProduct(call)
	return fits
}

// withSign negates x if sign is -1, and leaves it if that is 0.
func withSign(x types.Int128, sign int64) types.Int128 {
	return types.Int128{Lo: x.Lo ^ uint64(sign), Hi: x.Hi ^ sign}.Sub(types.Int128{Lo: uint64(sign), Hi: sign})
}

// maxOddDigits is the largest n for which 5^n, the odd part of 10^n, fits in 64 bits.
// Dividing by such a power of ten takes a shift and one division.
const maxOddDigits = 27

func pow5(n uint) uint64 { return shiftRight(types.Pow10[n], n).Lo }

// shiftRight takes x as unsigned, and n below 64.
func shiftRight(x types.Int128, n uint) types.Int128 {
	return types.Int128{Lo: x.Lo>>(n&63) | uint64(x.Hi)<<1<<(^n&63), Hi: int64(uint64(x.Hi) >> (n & 63))}
}

// dropDigits sets out to coefs × 10^-dropped, rounded. It reports false if that is too many digits.
func dropDigits(coefs []types.Int128, dropped int, rounding types.Rounding, out []types.Int128) bool {
	if dropped < 0 || dropped > maxOddDigits {
		return false
	}
	// These are added to the magnitudes of positive and of negative values, which are then truncated.
	var biases [2]types.Int128
	switch unit := types.Pow10[dropped]; rounding {
	case types.Nearest:
		biases[0], biases[1] = shiftRight(unit, 1), shiftRight(unit, 1)
	case types.Ceiling:
		biases[0] = unit.Sub(types.Int128From(1))
	case types.Floor:
		biases[1] = unit.Sub(types.Int128From(1))
	}
	odd := pow5(uint(dropped))
	for i, x := range coefs[:len(out)] {
		sign := x.Hi >> 63
		out[i] = withSign(truncatedQuotient(shiftRight(withSign(x, sign).Add(biases[sign&1]), uint(dropped)), odd), sign)
	}
	return true
}

// truncatedQuotient takes a as unsigned.
func truncatedQuotient(a types.Int128, b uint64) (quotient types.Int128) {
	high := uint64(a.Hi)
	if high >= b {
		quotient.Hi, high = int64(high/b), high%b
	}
	quotient.Lo, _ = bits.Div64(high, a.Lo, b)
	return quotient
}

// roundWide is roundBatch in 128 bits.
func roundWide(call *function.Call, scale int, rounding types.Rounding, w *widener) bool {
	if scale < 0 || scale > int(call.Args[0].Scale) {
		return false
	}
	out := wideResults(call, uint8(scale))
	if !dropDigits(w.of(call, 0), int(call.Args[0].Scale)-scale, rounding, out) {
		return false
	}
	narrowIfFits(call.Out, out, uint8(scale))
	return true
}

// nearestFloat returns coef × 10^-scale, correctly rounded to a float of 32 or 64 bits. The scale is at most maxOddDigits.
func nearestFloat(coef types.Int128, scale uint8, size int) float64 {
	if coef == (types.Int128{}) {
		return 0
	}
	high, low, odd := uint64(coef.Abs().Hi), coef.Abs().Lo, pow5(uint(scale))
	exponent := -int(scale)
	if high == 0 {
		high, low, exponent = low, 0, exponent-64
	}
	// With the dividend's first bit at 126 and the divisor's at 63, the quotient has 63 or 64 bits.
	up, oddUp := bits.LeadingZeros64(high), bits.LeadingZeros64(odd)
	high, low = high<<up|low>>(64-up), low<<up
	quotient, rest := bits.Div64(high>>1, high<<63|low>>1, odd<<oddUp)
	// The last bit stands for everything after it, which is all that rounding needs to know.
	digits := int64(quotient>>1) | int64(vector.Bit(rest|quotient&1|low&1 != 0))
	f := float64(digits)
	if size == 32 {
		f = float64(float32(digits))
	}
	return math.Copysign(math.Ldexp(f, exponent-up+oddUp+2), float64(coef.Hi))
}
