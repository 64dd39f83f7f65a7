package number

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declareArithmetic(function.Add, types.Numeric, sumTiers(1).kernel)
	declareArithmetic(function.Subtract, types.Numeric, sumTiers(-1).kernel)
	declareArithmetic(function.Multiply, types.Numeric, binaryTiers(multiplyScaled, multiplyDecimals).withBatch(multiplyBatch).withWide(multiplyWide).kernel)
	declareSigning(types.Numeric, unaryTiers(
		func(x scaled) (scaled, bool) { return scaled{x.coef.Neg(), x.scale}, true },
		func(d types.Decimal) (types.Decimal, error) { return d.Neg(), nil },
	).withBatch(negateBatch).kernel, "-")
	declareSigning(types.Numeric, unaryTiers(
		func(x scaled) (scaled, bool) { return scaled{x.coef.Abs(), x.scale}, true },
		func(d types.Decimal) (types.Decimal, error) { return d.Abs(), nil },
	).withBatch(absBatch).kernel, "@", "abs")
}

// maxNarrowDigits is the exponent of the largest power of ten in an int64.
const maxNarrowDigits = 18

func narrowPow10(n uint8) int64 { return int64(types.Pow10[n].Lo) }

// narrowResults returns room for the results of call, in int64 at a scale.
func narrowResults(call *function.Call, scale uint8) []int64 {
	call.Out.SetForm(types.LayoutInt64, scale)
	return vector.Extend[int64](call.Out, call.Len)
}

// sumTiers is a + sign×b.
func sumTiers(sign int64) tiers {
	return binaryTiers(
		func(a, b scaled) (scaled, bool) {
			x, y, scale, fits := aligned(a, b)
			if sign < 0 {
				y = y.Neg()
			}
			sum, sumFits := x.AddChecked(y)
			return scaled{sum, scale}, fits && sumFits
		},
		func(a, b types.Decimal) (types.Decimal, error) {
			if sign < 0 {
				b = b.Neg()
			}
			return a.Add(b), nil
		},
	).withBatch(func(call *function.Call, scratch *[]int64) bool { return sumBatch(call, sign, scratch) }).
		withWide(func(call *function.Call, w *widener) bool { return sumWide(call, sign, w) })
}

func sumBatch(call *function.Call, sign int64, scratch *[]int64) bool {
	a, b := call.Args[0], call.Args[1]
	scale := max(a.Scale, b.Scale)
	if scale-min(a.Scale, b.Scale) > maxNarrowDigits {
		return false
	}
	x, xFactor := vector.Values[int64](a), narrowPow10(scale-a.Scale)
	y, yFactor := vector.Values[int64](b), narrowPow10(scale-b.Scale)
	var fits bool
	out := narrowResults(call, scale)
	switch {
	case a.Constant:
		offset := types.Mul64(x[0], xFactor)
		fits = offset.IsInt64() && kernel.Affine(y, sign*yFactor, int64(offset.Lo), out)
	case b.Constant:
		offset := types.Mul64(y[0], sign*yFactor)
		fits = offset.IsInt64() && kernel.Affine(x, xFactor, int64(offset.Lo), out)
	default:
		x, y, _, fits = alignedBatch(call, scratch)
		fits = fits && (sign > 0 && kernel.Add(x, y, out) || sign < 0 && kernel.Subtract(x, y, out))
	}
	showSum(call)
	return fits
}

// alignedBatch is aligned for two numerics in int64.
func alignedBatch(call *function.Call, scratch *[]int64) (x, y []int64, scale uint8, fit bool) {
	a, b := call.Args[0], call.Args[1]
	x, y, scale = vector.Values[int64](a), vector.Values[int64](b), max(a.Scale, b.Scale)
	gap := scale - min(a.Scale, b.Scale)
	if gap == 0 || gap > maxNarrowDigits {
		return x, y, scale, gap == 0
	}
	*scratch = vector.Sized(*scratch, call.Len)
	if a.Scale < scale {
		return *scratch, y, scale, kernel.Affine(x, narrowPow10(gap), 0, *scratch)
	}
	return x, *scratch, scale, kernel.Affine(y, narrowPow10(gap), 0, *scratch)
}

func showSum(call *function.Call) {
	if a, b := call.Args[0], call.Args[1]; a.Shown != nil || b.Shown != nil {
		for i, shown := 0, call.Out.Shown(); i < len(shown); i++ {
			shown[i] = max(a.ShownScale(i), b.ShownScale(i))
		}
	}
}

func multiplyBatch(call *function.Call, _ *[]int64) bool {
	a, b := call.Args[0], call.Args[1]
	scale := a.Scale + b.Scale
	if scale > types.MaxScale {
		return false
	}
	if a.Constant {
		a, b = b, a
	}
	x, y, out := vector.Values[int64](a), vector.Values[int64](b), narrowResults(call, scale)
	if b.Constant && !kernel.Affine(x, y[0], 0, out) || !b.Constant && !multiplyBigints(x, y, out) {
		for i, wide := 0, wideResults(call, scale); i < len(wide); i++ {
			wide[i] = types.Mul64(x[i], y[i])
		}
	}
	showProduct(call)
	return true
}

func showProduct(call *function.Call) {
	if a, b := call.Args[0], call.Args[1]; a.Shown != nil || b.Shown != nil {
		for i, shown := 0, call.Out.Shown(); i < len(shown); i++ {
			shown[i] = a.ShownScale(i) + b.ShownScale(i)
		}
	}
}

func multiplyScaled(a, b scaled) (scaled, bool) {
	product, fits := a.coef.MulChecked(b.coef)
	return scaled{product, a.scale + b.scale}, fits
}

func multiplyDecimals(a, b types.Decimal) (types.Decimal, error) {
	product := a.Mul(b)
	return product.Round(min(product.Scale, maxScale), types.Nearest), nil
}

func negateBatch(call *function.Call, _ *[]int64) bool {
	a := call.Args[0]
	fits := kernel.Affine(vector.Values[int64](a), -1, 0, narrowResults(call, a.Scale))
	keepShown(call)
	return fits
}

func absBatch(call *function.Call, _ *[]int64) bool {
	a, signs := call.Args[0], int64(0)
	out := narrowResults(call, a.Scale)
	for i, x := range vector.Values[int64](a)[:len(out)] {
		out[i] = max(x, -x)
		signs |= out[i]
	}
	keepShown(call)
	return signs >= 0
}

func keepShown(call *function.Call) {
	if shown := call.Args[0].Shown; shown != nil {
		copy(call.Out.Shown(), shown)
	}
}
