package number

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// scaled is a numeric that fits in 128 bits: coef × 10^-scale, shown at that scale.
type scaled struct {
	coef  types.Int128
	scale int
}

// scaledAt reads a row of a numeric that is held in integers.
func scaledAt(v *vector.Vector, row int) scaled {
	x := scaled{v.Scaled(row), int(v.ShownScale(row))}
	if hidden := int(v.Scale) - x.scale; hidden > 0 {
		x.coef = x.coef.Quo(types.Pow10[hidden], types.TowardZero)
	}
	return x
}

// shifted returns coef × 10^digits, and whether that fits.
func shifted(coef types.Int128, digits int) (types.Int128, bool) {
	if digits == 0 || digits > types.MaxScale {
		return coef, digits == 0
	}
	return coef.MulChecked(types.Pow10[digits])
}

// aligned returns the coefficients of a and b at the larger of their scales.
func aligned(a, b scaled) (x, y types.Int128, scale int, fits bool) {
	scale = max(a.scale, b.scale)
	x, xFits := shifted(a.coef, scale-a.scale)
	y, yFits := shifted(b.coef, scale-b.scale)
	return x, y, scale, xFits && yFits
}

// round is types.Decimal.Round, unless the result does not fit.
func (x scaled) round(scale int, rounding types.Rounding) (scaled, bool) {
	if dropped := x.scale - scale; dropped > types.MaxScale {
		return x, false
	} else if dropped > 0 {
		x = scaled{x.coef.Quo(types.Pow10[dropped], rounding), scale}
	}
	scale = max(scale, 0)
	coef, fits := shifted(x.coef, scale-x.scale)
	return scaled{coef, scale}, fits
}

// tiers is a function with a numeric result, once for each form. All but the last
// may be nil, and may decline, leaving the work and any error to the next.
type tiers struct {
	// batch is tried if all numeric arguments are in int64. Before it writes, it sets the form of call.Out.
	batch func(call *function.Call, scratch *[]int64) bool
	// wide is the same if they are all in integers, and then row is tried.
	wide  func(call *function.Call, w *widener) bool
	row   func(args []*vector.Vector, row int) (scaled, bool)
	exact func(args []*vector.Vector, row int) (types.Decimal, error)
}

func (t tiers) kernel() function.Body {
	var scratch []int64
	var widened widener
	var results []scaled
	return func(call *function.Call) error {
		narrow, inIntegers := t.batch != nil, t.row != nil
		for _, arg := range call.Args {
			if arg.Type.Is(types.KindNumeric) {
				narrow, inIntegers = narrow && arg.Layout == types.LayoutInt64, inIntegers && arg.IsScaled()
			}
		}
		if narrow && t.batch(call, &scratch) || inIntegers && t.wide != nil && t.wide(call, &widened) {
			return nil
		}
		results = results[:0]
		for inIntegers && len(results) < call.Len {
			result, fits := t.row(call.Args, len(results))
			if !fits || result.scale > types.MaxScale {
				break
			}
			results = append(results, result)
		}
		setScaled(call.Out, results)
		return t.finish(call, inIntegers)
	}
}

// finish computes the rows that call.Out still lacks, each in the form that it needs.
func (t tiers) finish(call *function.Call, inIntegers bool) error {
	for row := call.Out.Len(); row < call.Len; row++ {
		if inIntegers {
			if result, fits := t.row(call.Args, row); fits && result.scale <= types.MaxScale {
				call.Out.AppendScaled(result.coef, uint8(result.scale))
				continue
			}
		}
		if err := call.Env.Poll(); err != nil {
			return err
		}
		result, err := t.exact(call.Args, row)
		if err != nil {
			return err
		}
		if !representable(result) {
			return errNumericFormat
		}
		call.Out.AppendDecimal(result)
	}
	return nil
}

// The most digits that a numeric has before and after the point.
const (
	maxWholeDigits = 131072
	maxScale       = 16383
)

func representable(d types.Decimal) bool {
	return d.Class != types.Finite || d.Coef.BitLen() < 3*maxWholeDigits || d.Exponent() < maxWholeDigits
}

// setScaled makes values the contents of out, choosing their form once and not row by row.
func setScaled(out *vector.Builder, values []scaled) {
	scale, mixed := 0, false
	for _, x := range values {
		scale, mixed = max(scale, x.scale), mixed || x.scale != values[0].scale
	}
	out.SetForm(types.LayoutInt128, uint8(scale))
	wide := vector.Extend[types.Int128](out, len(values))
	for i, x := range values {
		coef, fits := shifted(x.coef, scale-x.scale)
		if !fits {
			out.Reset()
			for _, x := range values {
				out.AppendScaled(x.coef, uint8(x.scale))
			}
			return
		}
		wide[i] = coef
	}
	narrowIfFits(out, wide, uint8(scale))
	if mixed {
		for i, shown := 0, out.Shown(); i < len(shown); i++ {
			shown[i] = uint8(values[i].scale)
		}
	}
}

// unaryTiers builds the row-wise tiers of a function of one numeric.
func unaryTiers(row func(scaled) (scaled, bool), exact func(types.Decimal) (types.Decimal, error)) tiers {
	t := tiers{exact: func(args []*vector.Vector, i int) (types.Decimal, error) { return exact(args[0].Decimal(i)) }}
	if row != nil {
		t.row = func(args []*vector.Vector, i int) (scaled, bool) { return row(scaledAt(args[0], i)) }
	}
	return t
}

// binaryTiers is unaryTiers for two numerics.
func binaryTiers(row func(a, b scaled) (scaled, bool), exact func(a, b types.Decimal) (types.Decimal, error)) tiers {
	t := tiers{exact: func(args []*vector.Vector, i int) (types.Decimal, error) {
		return exact(args[0].Decimal(i), args[1].Decimal(i))
	}}
	if row != nil {
		t.row = func(args []*vector.Vector, i int) (scaled, bool) {
			return row(scaledAt(args[0], i), scaledAt(args[1], i))
		}
	}
	return t
}

func (t tiers) withBatch(batch func(call *function.Call, scratch *[]int64) bool) tiers {
	t.batch = batch
	return t
}

func (t tiers) withWide(wide func(call *function.Call, w *widener) bool) tiers {
	t.wide = wide
	return t
}
