package vector

import (
	"bytes"
	"encoding/binary"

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
	case alike && a.Layout == types.LayoutBytes && a.Type.Bytewise():
		matchStrings(a, aRows, b, bRows, same)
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

// matchStrings compares short strings a word at a time, so that no branch depends on them, and many rows' reads can be under way at once.
func matchStrings(a *Vector, aRows []int32, b *Vector, bRows []int32, same []bool) {
	hasNulls := a.Nulls != nil || b.Nulls != nil
	for i, row := range aRows {
		left, size := a.onward(int(row))
		right, other := b.onward(int(bRows[i]))
		var equal int
		if size <= shortString && len(left) >= shortString && len(right) >= shortString {
			mask := (*[shortString]byte)(onesThenZeros[shortString-size:])
			differs := func(at int) uint64 {
				return (binary.LittleEndian.Uint64(left[at:]) ^ binary.LittleEndian.Uint64(right[at:])) & binary.LittleEndian.Uint64(mask[at:])
			}
			equal = Bit(differs(0)|differs(8)|differs(16)|differs(24)|uint64(size^other) == 0)
		} else {
			equal = Bit(string(left[:size]) == string(right[:other]))
		}
		if hasNulls {
			null := a.IsNull(int(row))
			equal = Bit(null == b.IsNull(int(bRows[i]))) & (Bit(null) | equal)
		}
		same[i] = Bit(same[i])&equal != 0
	}
}

const shortString = 32

// onesThenZeros has, at each offset, a mask for the leading bytes of a short string.
var onesThenZeros = [2 * shortString]byte(append(bytes.Repeat([]byte{0xFF}, shortString), make([]byte, shortString)...))

// onward returns the bytes from the start of a string to the end of all entries, and how many are its own.
func (v *Vector) onward(row int) (data []byte, size int) {
	if v.Codes != nil {
		row = int(v.Codes[row])
	}
	from := v.Offsets[row]
	return v.Data[from:], int(v.Offsets[row+1] - from)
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
