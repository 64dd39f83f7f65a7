package number

import (
	"bytes"
	"math"
	"math/bits"
	"strconv"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// toNumeric converts any number to a numeric with a modifier.
func toNumeric(from types.Type, mod types.Modifier) tiers {
	t := tiers{
		row: func(args []*vector.Vector, row int) (scaled, bool) {
			x, fits := numberAsScaled(args[0], row)
			if !fits || !mod.Set {
				return x, fits
			}
			x, fits = x.round(int(mod.Scale), types.Nearest)
			return x, fits && (x.coef == types.Int128{} || x.coef.Exponent()-x.scale < wholeDigits(mod))
		},
		exact: func(args []*vector.Vector, row int) (types.Decimal, error) {
			return Constrain(numberAsDecimal(args[0], row), mod)
		},
	}
	if from.Layout() != types.LayoutFloat64 {
		t.batch = func(call *function.Call, scratch *[]int64) bool { return padBatch(call, mod, scratch) }
	}
	if from.Is(types.KindNumeric) && mod.Set {
		t.wide = func(call *function.Call, w *widener) bool {
			return roundWide(call, int(mod.Scale), types.Nearest, w) && withinPrecision(call.Out.Vector(), mod)
		}
	}
	return t
}

// withinPrecision may report false for numerics that are close to the limit.
func withinPrecision(v *vector.Vector, mod types.Modifier) bool {
	return v.Layout == types.LayoutInt64 &&
		(mod.Size > maxNarrowDigits || kernel.Width(vector.Values[int64](v)) < bits.Len64(types.Pow10[mod.Size].Lo))
}

// padBatch converts integers and narrow numerics that need no rounding.
func padBatch(call *function.Call, mod types.Modifier, scratch *[]int64) bool {
	a := call.Args[0]
	added := int(mod.Scale) - int(a.Scale)
	if added < 0 || added > maxNarrowDigits || mod.Scale > types.MaxScale {
		return false
	}
	if a.Layout == types.LayoutInt32 {
		*scratch = vector.Sized(*scratch, call.Len)
		for i, x := range vector.Values[int32](a) {
			(*scratch)[i] = int64(x)
		}
	}
	coefs := *scratch
	if a.Layout == types.LayoutInt64 {
		coefs = vector.Values[int64](a)
	}
	out := narrowResults(call, uint8(mod.Scale))
	if !kernel.Affine(coefs, narrowPow10(uint8(added)), 0, out) {
		return false
	}
	return !mod.Set || withinPrecision(call.Out.Vector(), mod)
}

func wholeDigits(mod types.Modifier) int { return int(mod.Size) - int(mod.Scale) }

// Constrain rounds d to the scale of a numeric's modifier, and fails if it then exceeds the precision.
func Constrain(d types.Decimal, mod types.Modifier) (types.Decimal, error) {
	if !mod.Set || d.Class == types.NaN {
		return d, nil
	}
	d = d.Round(int(mod.Scale), types.Nearest)
	if d.Class == types.Finite && (d.Sign() == 0 || d.Exponent() < wholeDigits(mod)) {
		return d, nil
	}
	rule := "must round to an absolute value less than 10^" + strconv.Itoa(wholeDigits(mod))
	if d.Class != types.Finite {
		rule = "cannot hold an infinite value"
	} else if wholeDigits(mod) == 0 {
		rule = "must round to an absolute value less than 1"
	}
	return d, sqlerr.New(sqlerr.NumericValueOutOfRange, "numeric field overflow").
		WithDetail("A field with precision %d, scale %d %s.", mod.Size, mod.Scale, rule)
}

func numberAsScaled(v *vector.Vector, row int) (scaled, bool) {
	switch {
	case v.IsScaled():
		return scaledAt(v, row), true
	case v.Type.IsInteger():
		return scaled{coef: types.Int128From(v.Peek(row).Int)}, true
	}
	f := vector.Values[float64](v)[row]
	if math.IsNaN(f) || isInf(f) {
		return scaled{}, false
	}
	coef, scale := floatDigits(f, v.Type)
	return scaled{types.Int128From(coef), scale}.round(max(scale, 0), types.Nearest)
}

func numberAsDecimal(v *vector.Vector, row int) types.Decimal {
	switch {
	case v.Type.Is(types.KindNumeric):
		return v.Decimal(row)
	case v.Type.IsInteger():
		return types.NewDecimal(v.Peek(row).Int, 0)
	}
	switch f := vector.Values[float64](v)[row]; {
	case math.IsNaN(f):
		return notANumber
	case isInf(f):
		return types.Decimal{Class: types.DecimalClass(math.Copysign(1, f))}
	default:
		coef, scale := floatDigits(f, v.Type)
		return shiftPoint(types.NewDecimal(coef, 0), -scale)
	}
}

// floatDigits rounds a finite f to the digits that its type always keeps, and
// returns them without trailing zeros. The scale may be negative.
func floatDigits(f float64, t types.Type) (coef int64, scale int) {
	digits := 15
	if t.Is(types.KindFloat4) {
		digits = 6
	}
	var text [32]byte
	mantissa, power, _ := bytes.Cut(strconv.AppendFloat(text[:0], math.Abs(f), 'e', digits-1, 64), []byte("e"))
	exponent, _ := strconv.Atoi(string(power))
	scale = -exponent - 1
	for _, c := range bytes.TrimRight(mantissa, "0") {
		if c != '.' {
			coef, scale = coef*10+int64(c-'0'), scale+1
		}
	}
	if f < 0 {
		coef = -coef
	}
	return coef, scale
}
