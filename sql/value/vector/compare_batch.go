package vector

import (
	"math"
	"strings"

	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Compare sets out[i] to whether r holds between row i of a and of b.
// Where either is null, out[i] is undefined.
func Compare(r Relation, a, b *Vector, out []bool) {
	if a.Constant {
		a, b, r = b, a, r.Mirrored()
	}
	alike := a.Layout == b.Layout && a.Scale == b.Scale
	switch {
	case len(out) == 0:
	case b.Constant && a.IsIntegral() && inIntegers(b) && r == NotEqual:
		markWithin(a, rangeWhere(Equal, b, a.Scale), false, out)
	case b.Constant && a.IsIntegral() && inIntegers(b):
		markWithin(a, rangeWhere(r, b, a.Scale), true, out)
	case alike && a.Layout == types.LayoutInt32:
		compareIntegers(r, Values[int32](a), Values[int32](b), out)
	case alike && a.Layout == types.LayoutInt64:
		compareIntegers(r, Values[int64](a), Values[int64](b), out)
	case a.Layout == types.LayoutInt64 && b.Layout == types.LayoutInt64 && compareRescaled(r, a, b, out):
	case a.Layout == types.LayoutFloat64:
		compareFloats(r, Values[float64](a), Values[float64](b), out)
	case b.Constant && a.Layout == types.LayoutBytes && (a.Type.Bytewise() || a.Type.Is(types.KindChar)):
		compareWithString(r, a, b.String(0), out)
	default:
		for i := range out {
			out[i] = !a.IsNull(i) && !b.IsNull(i) && r.Holds(CompareRows(a, i, b, i))
		}
	}
}

// Between sets out[i] to whether row i of v is at least low and at most high,
// which are constant. Where any is null, out[i] is undefined.
func Between(v, low, high *Vector, out []bool) {
	if len(out) > 0 && v.IsIntegral() && inIntegers(low) && inIntegers(high) {
		bounds := integerRange{rangeWhere(GreaterOrEqual, low, v.Scale).low, rangeWhere(LessOrEqual, high, v.Scale).high}
		markWithin(v, bounds, true, out)
		return
	}
	Compare(GreaterOrEqual, v, low, out)
	marks := make([]bool, len(out))
	Compare(LessOrEqual, v, high, marks)
	AndMarks(out, marks)
}

func inIntegers(v *Vector) bool { return v.IsIntegral() || v.IsScaled() }

// integerRange is inclusive. Its bounds may lie beyond those of any int64.
type integerRange struct{ low, high types.Int128 }

// rangeWhere returns the int64s that, at a scale, stand in r to a constant. It cannot express NotEqual.
func rangeWhere(r Relation, constant *Vector, scale uint8) integerRange {
	beyond, one := types.Int128{Hi: 1}, types.Int128From(1)
	var floor, ceiling types.Int128
	if !constant.IsScaled() {
		floor = types.Int128From(constant.Peek(0).Int)
		ceiling = floor
	} else if value := constant.Scaled(0); constant.Scale > scale {
		divisor := types.Pow10[constant.Scale-scale]
		floor, ceiling = value.Quo(divisor, types.Floor), value.Quo(divisor, types.Ceiling)
	} else if product, fits := value.MulChecked(types.Pow10[scale-constant.Scale]); fits && product.IsInt64() {
		floor, ceiling = product, product
	} else {
		floor = types.Int128{Hi: int64(value.Sign())}
		ceiling = floor
	}
	switch r {
	case Less:
		return integerRange{beyond.Neg(), ceiling.Sub(one)}
	case LessOrEqual:
		return integerRange{beyond.Neg(), floor}
	case Greater:
		return integerRange{floor.Add(one), beyond}
	case GreaterOrEqual:
		return integerRange{ceiling, beyond}
	}
	return integerRange{ceiling, floor}
}

// clamped returns the part of the range within [least, ^least].
func (r integerRange) clamped(least int64) (low, high int64) {
	bottom, top := types.Int128From(least), types.Int128From(^least)
	if r.low.Compare(bottom) > 0 {
		bottom = r.low
	}
	if r.high.Compare(top) < 0 {
		top = r.high
	}
	if bottom.Compare(top) > 0 {
		return 1, 0
	}
	return int64(bottom.Lo), int64(top.Lo)
}

func markWithin(v *Vector, bounds integerRange, wanted bool, out []bool) {
	if v.Layout == types.LayoutInt32 {
		low, high := bounds.clamped(math.MinInt32)
		kernel.Within(Values[int32](v), int32(low), int32(high), wanted, out)
		return
	}
	low, high := bounds.clamped(math.MinInt64)
	kernel.Within(Values[int64](v), low, high, wanted, out)
}

func compareIntegers[T kernel.Integer](r Relation, a, b []T, out []bool) {
	switch r {
	case Equal, NotEqual:
		kernel.Equal(a, b, r == Equal, out)
	case Greater, LessOrEqual:
		kernel.Greater(a, b, r == Greater, out)
	default:
		kernel.Greater(b, a, r == Less, out)
	}
}

// compareRescaled compares numerics in int64 at the larger of their scales, unless that could overflow.
func compareRescaled(r Relation, a, b *Vector, out []bool) bool {
	if a.Scale > b.Scale {
		a, b, r = b, a, r.Mirrored()
	}
	factor, left, right := types.Pow10[b.Scale-a.Scale], Values[int64](a), Values[int64](b)
	rescaled := make([]int64, min(len(out), 256))
	for from := 0; from < len(out); from += len(rescaled) {
		n := min(len(rescaled), len(out)-from)
		if !factor.IsInt64() || !kernel.Affine(left[from:], int64(factor.Lo), 0, rescaled[:n]) {
			return false
		}
		compareIntegers(r, rescaled, right[from:], out[from:from+n])
	}
	return true
}

// compareFloats counts NaN as equal to itself and above everything else.
func compareFloats(r Relation, a, b []float64, out []bool) {
	a, b = a[:len(out)], b[:len(out)]
	for i, x := range a {
		y := b[i]
		atLeast, atMost := Bit(x >= y)|Bit(math.IsNaN(x)), Bit(x <= y)|Bit(math.IsNaN(y))
		out[i] = r>>((1+atLeast-atMost)&3)&1 != 0
	}
}

func compareWithString(r Relation, v *Vector, constant string, out []bool) {
	switch {
	case v.Type.Is(types.KindChar):
		constant = unpadded(constant)
		for i := range out {
			out[i] = r.Holds(strings.Compare(unpadded(v.String(i)), constant))
		}
	case r == Equal || r == NotEqual:
		markEqual(v, constant, r == Equal, out)
	default:
		for i := range out {
			out[i] = r.Holds(strings.Compare(v.String(i), constant))
		}
	}
}

// markEqual goes by the lengths first, without a branch. That settles most rows, and all if the constant is empty.
func markEqual(v *Vector, constant string, wanted bool, out []bool) {
	offsets, size := v.Offsets, int64(len(constant))
	if v.Codes == nil {
		for i, ends := 0, offsets[1:len(out)+1]; i < len(ends); i++ {
			out[i] = (ends[i]-offsets[i] == size) == wanted
		}
	} else {
		for i, code := range v.Codes[:len(out)] {
			out[i] = (offsets[code+1]-offsets[code] == size) == wanted
		}
	}
	for i := 0; i < len(out) && size > 0; i++ {
		if out[i] == wanted {
			out[i] = (v.String(i) == constant) == wanted
		}
	}
}
