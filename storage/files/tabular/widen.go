package tabular

import "github.com/shoaldb/shoal/sql/value/types"

// Widen returns the narrowest type that holds every value of both. Where no type of their own family
// does, that is jsonb if either is JSON, and otherwise text. It is false for bytes beside anything else.
func Widen(a, b types.Type) (_ types.Type, ok bool) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a == b, a == types.Unknown:
		return b, true
	case a.Array && b.Array:
		element, ok := Widen(a.Element(), b.Element())
		return types.ArrayOf(element), ok
	case a.Kind == types.KindBytea, b.Kind == types.KindBytea:
		return types.Unknown, false
	case a.Array, b.Array, b.Kind == types.KindJSON, b.Kind == types.KindJSONB:
		return types.JSONB, true
	case a.Category() == types.CategoryNumeric && b.Category() == types.CategoryNumeric:
		return widenNumbers(a, b), true
	case isMoment(a) && isMoment(b):
		return b, true
	}
	return types.Text, true
}

func isMoment(t types.Type) bool {
	return t == types.Date || t == types.Timestamp || t == types.TimestampTZ
}

// widenNumbers takes its types in the order of their kinds: integers, floats, numeric.
func widenNumbers(a, b types.Type) types.Type {
	switch {
	case b.IsInteger():
		return b
	case b.Kind != types.KindNumeric && a != types.Int8:
		return types.Float8
	}
	const mostDigits = 1000
	x, y := digitsOf(a), digitsOf(b)
	scale := max(x.Scale, y.Scale)
	size := max(x.Size-int32(x.Scale), y.Size-int32(y.Scale)) + int32(scale)
	if !x.Set || !y.Set || size > mostDigits {
		return types.Numeric
	}
	return types.Type{Kind: types.KindNumeric, Mod: types.Modifier{Set: true, Size: size, Scale: scale}}
}

// digitsOf returns the modifier of a numeric that holds a type's values. It is not set if they have no bound.
func digitsOf(t types.Type) types.Modifier {
	if t.IsInteger() {
		return types.Modifier{Set: true, Size: map[types.Kind]int32{types.KindInt2: 5, types.KindInt4: 10, types.KindInt8: 19}[t.Kind]}
	}
	return t.Mod
}

// WidenWritten is Widen for types that were guessed from text, where nothing says which zone a time without one is in.
func WidenWritten(a, b types.Type) (_ types.Type, ok bool) {
	if a != b && isMoment(a) && isMoment(b) && (a == types.TimestampTZ || b == types.TimestampTZ) {
		return types.Text, true
	}
	return Widen(a, b)
}
