package number

import (
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	declareArithmetic(function.Divide, types.Numeric, binaryTiers(divideScaled, Divide).withBatch(divideBatch).kernel)
	declareArithmetic(function.Remainder, types.Numeric, binaryTiers(modScaled, modDecimals).withBatch(modBatch).kernel, "mod")
	declareBinary(types.Numeric, binaryTiers(wholeQuotientScaled, wholeQuotient).kernel, "div")
}

// An inexact result has at least minSignificant digits, and at most maxResultScale after the point.
const (
	minSignificant = 16
	maxResultScale = 1000
)

// groupDigits is the size of the groups in which PostgreSQL holds digits. Result scales depend on it.
const groupDigits = 4

// leadingGroup is the first group of digits that is not zero, and its place: value × 10000^weight.
type leadingGroup struct {
	weight int
	value  uint64
}

func (x scaled) leadingGroup() leadingGroup {
	if x.coef == (types.Int128{}) {
		return leadingGroup{}
	}
	weight, value := (x.coef.Exponent()-x.scale)>>2, x.coef.Abs()
	if after := weight*groupDigits + x.scale; after > 0 {
		value = value.Quo(types.Pow10[after], types.TowardZero)
	} else {
		value.Lo *= types.Pow10[-after].Lo
	}
	return leadingGroup{weight, value.Lo}
}

func leadingGroupOf(d types.Decimal) leadingGroup {
	if d.Sign() == 0 {
		return leadingGroup{}
	}
	weight := d.Exponent() >> 2
	return leadingGroup{weight, shiftPoint(d.Abs(), -weight*groupDigits).Round(0, types.TowardZero).Coef.Uint64()}
}

// shiftPoint returns d × 10^digits for a finite d.
func shiftPoint(d types.Decimal, digits int) types.Decimal {
	d.Scale -= digits
	return d.Round(max(d.Scale, 0), types.TowardZero)
}

// quotientScale is the scale of a/b, given the larger of their scales.
func quotientScale(a, b leadingGroup, scale int) int {
	weight := a.weight - b.weight
	if a.value <= b.value {
		weight--
	}
	return min(max(minSignificant-weight*groupDigits, scale), maxResultScale)
}

func divideScaled(a, b scaled) (scaled, bool) {
	if b.coef == (types.Int128{}) {
		return a, false
	}
	scale := quotientScale(a.leadingGroup(), b.leadingGroup(), max(a.scale, b.scale))
	quotient, fits := shiftedQuotient(a.coef.Abs(), scale+b.scale-a.scale, b.coef.Abs())
	return scaled{withSign(quotient, (a.coef.Hi^b.coef.Hi)>>63), scale}, fits
}

// shiftedQuotient rounds a × 10^digits / b, for magnitudes, and reports whether it could.
// It brings down as many zeros at a time as fit, so the dividend need not.
func shiftedQuotient(a types.Int128, digits int, b types.Int128) (quotient types.Int128, fits bool) {
	for rest := a; ; {
		step := digits
		if rest != (types.Int128{}) {
			step = max(types.MaxScale-1-rest.Exponent(), 0)
		}
		step = min(step, digits, types.MaxScale)
		if step == 0 && digits > 0 && rest.Compare(b) < 0 {
			return quotient, false
		}
		var next types.Int128
		rest, _ = shifted(rest, step)
		next, rest = rest.DivMod(b)
		if step == digits && rest.Compare(b.Sub(rest)) >= 0 {
			next = next.Add(types.Int128From(1))
		}
		quotient, fits = shifted(quotient, step)
		if fits {
			quotient, fits = quotient.AddChecked(next)
		}
		digits -= step
		if digits == 0 || !fits {
			return quotient, fits
		}
	}
}

// Divide returns a/b as the SQL operator does.
func Divide(a, b types.Decimal) (types.Decimal, error) {
	if a.Class != types.Finite || b.Class != types.Finite || b.Sign() == 0 {
		return specialQuotient(a, b)
	}
	return a.Quo(b, quotientScale(leadingGroupOf(a), leadingGroupOf(b), max(a.Scale, b.Scale)), types.Nearest), nil
}

func wholeQuotientScaled(a, b scaled) (scaled, bool) {
	x, y, _, fits := aligned(a, b)
	if !fits || y == (types.Int128{}) {
		return a, false
	}
	return scaled{coef: x.Quo(y, types.TowardZero)}, true
}

func wholeQuotient(a, b types.Decimal) (types.Decimal, error) {
	if a.Class != types.Finite || b.Class != types.Finite || b.Sign() == 0 {
		return specialQuotient(a, b)
	}
	return a.Quo(b, 0, types.TowardZero), nil
}

var notANumber = types.Decimal{Class: types.NaN}

func specialQuotient(a, b types.Decimal) (types.Decimal, error) {
	switch {
	case a.Class == types.NaN || b.Class == types.NaN || a.Class != types.Finite && b.Class != types.Finite:
		return notANumber, nil
	case b.Sign() == 0:
		return a, errDivisionByZero
	case a.Class == types.Finite:
		return types.NewDecimal(0, 0), nil
	}
	return a.Mul(b), nil
}

func modScaled(a, b scaled) (scaled, bool) {
	x, y, scale, fits := aligned(a, b)
	if !fits || y == (types.Int128{}) {
		return a, false
	}
	multiple, _ := x.Quo(y, types.TowardZero).MulChecked(y)
	return scaled{x.Sub(multiple), scale}, true
}

func modDecimals(a, b types.Decimal) (types.Decimal, error) {
	switch {
	case a.Class != types.NaN && b.Sign() == 0:
		return a, errDivisionByZero
	case a.Class != types.Finite || b.Class == types.NaN:
		return notANumber, nil
	case b.Class != types.Finite:
		return a, nil
	}
	return a.Sub(a.Quo(b, 0, types.TowardZero).Mul(b)), nil
}
