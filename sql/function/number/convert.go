package number

import (
	"math"
	"strconv"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func isNumber(t types.Type) bool {
	return !t.Array && t.Kind >= types.KindInt2 && t.Kind <= types.KindNumeric
}

// Conversion returns the cast between two types of number, with the modifier
// of the second applied. It returns nil if either is no number.
func Conversion(from, to types.Type) function.Kernel {
	switch {
	case !isNumber(from) || !isNumber(to):
		return nil
	case from.Base() == to || from == to:
		return function.Stateless(identity)
	case to.Is(types.KindNumeric):
		return toNumeric(from, to.Mod).kernel
	case to.Layout() == types.LayoutInt32:
		return function.Stateless(toInteger[int32](from))
	case to.Layout() == types.LayoutInt64:
		return function.Stateless(toInteger[int64](from))
	}
	return function.Stateless(toFloat(from))
}

func toInteger[T integer](from types.Type) function.Body {
	switch from.Layout() {
	case types.LayoutInt32:
		return integerToInteger[int32, T]
	case types.LayoutInt64:
		return integerToInteger[int64, T]
	case types.LayoutFloat64:
		return floatToInteger[T]
	}
	return numericToInteger[T]
}

func toFloat(from types.Type) function.Body {
	switch from.Layout() {
	case types.LayoutInt32:
		return integerToFloat[int32]
	case types.LayoutInt64:
		return integerToFloat[int64]
	case types.LayoutFloat64:
		return floatToFloat
	}
	return numericToFloat
}

func integerToInteger[A, R integer](call *function.Call) error {
	a, out := operand[A, R](call)
	low, distances := lowest(call.Out.Type()), int64(0)
	for i, x := range a {
		out[i], distances = R(x), distances|(int64(x)-low)
	}
	return checkRange(call, distances)
}

func floatToInteger[T integer](call *function.Call) error {
	a, out := operand[float64, T](call)
	low := float64(lowest(call.Out.Type()))
	for i, x := range a {
		whole := math.RoundToEven(x)
		if math.IsNaN(x) || whole < low || whole >= -low {
			return outOfRange(call.Out.Type())
		}
		out[i] = T(whole)
	}
	return nil
}

func numericToInteger[T integer](call *function.Call) error {
	a, to := call.Args[0], call.Out.Type()
	out, low := vector.Extend[T](call.Out, call.Len), lowest(to)
	if a.Layout == types.LayoutInt64 && a.Scale <= maxNarrowDigits {
		distances, rounder := int64(0), newRounder(a.Scale, types.Nearest)
		for i, coef := range vector.Values[int64](a)[:len(out)] {
			x := rounder.round(coef)
			out[i], distances = T(x), distances|(x-low)
		}
		return checkRange(call, distances)
	}
	for i := range out {
		var whole types.Int128
		fits := true
		if a.IsScaled() {
			whole = a.Scaled(i).Quo(types.Pow10[a.Scale], types.Nearest)
		} else if d := a.Decimal(i); d.Class == types.Finite {
			whole, fits = types.Int128FromBig(d.Round(0, types.Nearest).Coef)
		} else if d.Class == types.NaN {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert NaN to %s", to)
		} else {
			return sqlerr.New(sqlerr.FeatureNotSupported, "cannot convert infinity to %s", to)
		}
		if x := int64(whole.Lo); !fits || !whole.IsInt64() || x < low || x > ^low {
			return outOfRange(to)
		}
		out[i] = T(whole.Lo)
	}
	return nil
}

func integerToFloat[T integer](call *function.Call) error {
	a, out := operand[T, float64](call)
	if call.Out.Type().Is(types.KindFloat4) {
		for i, x := range a {
			out[i] = float64(float32(x))
		}
		return nil
	}
	for i, x := range a {
		out[i] = float64(x)
	}
	return nil
}

func floatToFloat(call *function.Call) error {
	a, out := operand[float64, float64](call)
	copy(out, a)
	return settleFloats(call, a, a, out, true)
}

func numericToFloat(call *function.Call) error {
	a, to := call.Args[0], call.Out.Type()
	out := vector.Extend[float64](call.Out, call.Len)
	// Up to these limits both operands of the division are exact, so it rounds correctly.
	size, maxCoef, maxDigits := 64, int64(1<<53), uint8(22)
	if to.Is(types.KindFloat4) {
		size, maxCoef, maxDigits = 32, 1<<24, 10
	}
	var coefs []int64
	if a.Layout == types.LayoutInt64 && a.Scale <= maxDigits {
		coefs = vector.Values[int64](a)
	}
	divisor := math.Pow10(int(a.Scale))
	for i := range out {
		if coefs != nil && coefs[i] <= maxCoef && coefs[i] >= -maxCoef {
			out[i] = float64(coefs[i]) / divisor
			if size == 32 {
				out[i] = float64(float32(out[i]))
			}
			continue
		}
		if a.IsScaled() && a.Scale <= maxOddDigits {
			out[i] = nearestFloat(a.Scaled(i), a.Scale, size)
			continue
		}
		d := a.Decimal(i)
		f, err := strconv.ParseFloat(d.String(), size)
		if err != nil || f == 0 && d.Sign() != 0 {
			return sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, d, to)
		}
		out[i] = f
	}
	return nil
}
