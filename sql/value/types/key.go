package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/shoaldb/shoal/sql/value/memory"
)

// usualKey is room for the key of most parts of a value.
const usualKey = 17

// AppendKey appends bytes that sort as v does among the non-null values of t.
// Equal values have equal keys, and no key is a prefix of another.
func AppendKey(dst []byte, t Type, v Value) []byte {
	switch t.Layout() {
	case LayoutBool, LayoutInt32, LayoutInt64:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Int)^1<<63)
	case LayoutFloat64:
		return binary.BigEndian.AppendUint64(dst, uint64(FloatKey(v.Float))^1<<63)
	case LayoutInterval:
		length := v.Span.Length()
		dst = binary.BigEndian.AppendUint64(dst, uint64(length.Hi)^1<<63)
		return binary.BigEndian.AppendUint64(dst, length.Lo)
	}
	switch {
	case t.Array:
		return appendArrayKey(dst, t.Element(), v.Bytes)
	case t.Is(KindNumeric):
		return DecodeDecimal(v.Bytes).appendKey(dst)
	case t.Is(KindJSONB):
		return appendJSONBKey(dst, v.Bytes)
	case t.IsComposite():
		return appendCompositeKey(dst, t, v.Bytes)
	case t.Is(KindRecord):
		return appendRecordKey(dst, v.Bytes)
	case t.Category() == CategoryRange:
		return appendRangesKey(dst, t.Subtype(), v.Bytes)
	case t.Is(KindCIText):
		return AppendBytesKey(dst, strings.ToLower(v.Bytes))
	case t.Is(KindChar):
		return AppendBytesKey(dst, strings.TrimRight(v.Bytes, " "))
	default:
		return AppendBytesKey(dst, v.Bytes)
	}
}

// Bytewise reports whether values of t, a type of LayoutBytes, compare as their bytes do.
func (t Type) Bytewise() bool {
	return !t.Array && t.Kind != KindNumeric && t.Kind != KindChar && t.Kind != KindRecord && t.Kind != KindJSONB &&
		t.Kind != KindCIText && t.Category() != CategoryRange
}

// AppendBytesKey appends s with its zero bytes escaped, and a terminator.
func AppendBytesKey(dst []byte, s string) []byte {
	dst = memory.Grow(dst, len(s)+2)
	for {
		before, after, found := strings.Cut(s, "\x00")
		dst = append(dst, before...)
		if !found {
			return append(dst, 0, 0)
		}
		dst, s = append(dst, 0, 1), after
	}
}

// FloatKey maps f to an integer with SQL's order: -0 equals 0, and NaN equals
// itself and is above everything else.
func FloatKey(f float64) int64 {
	if math.IsNaN(f) {
		return math.MaxInt64
	}
	key := int64(math.Float64bits(f))
	if key < 0 {
		return math.MinInt64 - key
	}
	return key
}

// Invert reverses the order of a key, in place.
func Invert(key []byte) {
	for i := range key {
		key[i] = ^key[i]
	}
}

// Compare orders two non-null values of t.
func Compare(t Type, a, b Value) int {
	switch layout := t.Layout(); {
	case layout == LayoutBool, layout == LayoutInt32, layout == LayoutInt64:
		return cmp.Compare(a.Int, b.Int)
	case layout == LayoutFloat64:
		return cmp.Compare(FloatKey(a.Float), FloatKey(b.Float))
	case layout == LayoutBytes && t.Bytewise():
		return strings.Compare(a.Bytes, b.Bytes)
	case t.Is(KindNumeric):
		if order, ok := compareScaled(a.Bytes, b.Bytes); ok {
			return order
		} else if order, ok := compareRoughly(a.Bytes, b.Bytes); ok {
			return order
		}
	}
	if t.Layout() == LayoutBytes && a.Bytes == b.Bytes {
		return 0
	}
	var left, right [32]byte
	return bytes.Compare(AppendKey(left[:0], t, a), AppendKey(right[:0], t, b))
}
