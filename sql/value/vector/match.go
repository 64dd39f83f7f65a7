package vector

import (
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Match clears same[i] unless row aRows[i] of a and row bRows[i] of b are equal, or both null.
func Match(a *Vector, aRows []int32, b *Vector, bRows []int32, same []bool) {
	bRows, same = bRows[:len(aRows)], same[:len(aRows)]
	alike := a.Layout == b.Layout && a.Scale == b.Scale
	switch {
	case alike && a.Layout == types.LayoutInt32:
		matchFixed[int32](a, aRows, b, bRows, same)
	case alike && a.Layout == types.LayoutInt64:
		matchFixed[int64](a, aRows, b, bRows, same)
	case alike && a.Layout == types.LayoutBytes && a.Type.Bytewise() && a.Nulls == nil && b.Nulls == nil:
		for i, row := range aRows {
			same[i] = same[i] && a.String(int(row)) == b.String(int(bRows[i]))
		}
	default:
		for i := range aRows {
			left, right := int(aRows[i]), int(bRows[i])
			null := a.IsNull(left)
			same[i] = same[i] && null == b.IsNull(right) && (null || CompareRows(a, left, b, right) == 0)
		}
	}
}

func matchFixed[T int32 | int64](a *Vector, aRows []int32, b *Vector, bRows []int32, same []bool) {
	left, right := Values[T](a), Values[T](b)
	if a.Nulls == nil && b.Nulls == nil {
		for i, row := range aRows {
			same[i] = Bit(same[i])&Bit(left[row] == right[bRows[i]]) != 0
		}
		return
	}
	for i, row := range aRows {
		null, equal := a.IsNull(int(row)), left[row] == right[bRows[i]]
		same[i] = Bit(same[i])&Bit(null == b.IsNull(int(bRows[i])))&(Bit(null)|Bit(equal)) != 0
	}
}

// Keep returns the elements of s whose mark is as given, packed in place.
func Keep[T any](s []T, marks []bool, mark bool) []T {
	n := 0
	for i, m := range marks[:len(s)] {
		s[n] = s[i]
		n += Bit(m == mark)
	}
	return s[:n]
}

// IsIntegral reports whether v's values are equal exactly when the integers that hold them are.
// For a numeric that is so only among vectors of one Scale.
func (v *Vector) IsIntegral() bool {
	return v.Layout == types.LayoutInt32 || v.Layout == types.LayoutInt64
}

// Integer returns a row of an integral vector.
func (v *Vector) Integer(row int) int64 {
	if v.Layout == types.LayoutInt32 {
		return int64(Values[int32](v)[row])
	}
	return Values[int64](v)[row]
}

// IntegerBounds returns the least and greatest non-null value of an integral
// vector. If there is none, the least is above the greatest.
func IntegerBounds(v *Vector) (least, greatest int64) {
	if v.Layout == types.LayoutInt32 {
		return integerBounds(Values[int32](v), v.Nulls)
	}
	return integerBounds(Values[int64](v), v.Nulls)
}

func integerBounds[T int32 | int64](values []T, nulls []bool) (least, greatest int64) {
	if nulls == nil && len(values) > 0 {
		low, high := kernel.Extremes(values)
		return int64(low), int64(high)
	}
	least, greatest = 1<<63-1, -1<<63
	for i, value := range values {
		if !nulls[i] {
			least, greatest = min(least, int64(value)), max(greatest, int64(value))
		}
	}
	return least, greatest
}
