package types

// Cut is an end of a range: a place between the values of the subtype. [1,5) runs from just below 1 to just below 5.
// Lower and upper bounds are so compared alike, and two ranges are adjacent if they share a cut.
type Cut struct {
	Side  Side
	Value Value // for Below and Above
}

// Side says where a Cut lies. Its number is stored.
type Side uint8

// The sides, in order.
const (
	BelowAll Side = iota
	Below
	Above
	AboveAll
)

// Bounded reports whether c has a value.
func (c *Cut) Bounded() bool { return c.Side == Below || c.Side == Above }

// Range is one that is not empty.
//
// A value of a range or a multirange type is its ranges in order, with a gap between any two. So the empty
// string is the empty one, and every range is also a multirange.
type Range struct{ Lower, Upper Cut }

// AppendEncoded appends the stored form of r: for each cut its side, and any value as AppendElement writes it.
func (r *Range) AppendEncoded(dst []byte, subtype Type) []byte {
	for _, cut := range [...]*Cut{&r.Lower, &r.Upper} {
		dst = append(dst, byte(cut.Side))
		if cut.Bounded() {
			dst = AppendElement(dst, subtype, cut.Value)
		}
	}
	return dst
}

// DecodeRanges appends the ranges of an encoded value to dst. They share its memory.
func DecodeRanges(dst []Range, encoded string, subtype Type) []Range {
	for encoded != "" {
		var r Range
		for _, cut := range [...]*Cut{&r.Lower, &r.Upper} {
			cut.Side, encoded = Side(encoded[0]), encoded[1:]
			if cut.Bounded() {
				cut.Value, encoded = cutElement(encoded, subtype)
			}
		}
		dst = append(dst, r)
	}
	return dst
}

func appendRangesKey(dst []byte, subtype Type, encoded string) []byte {
	for encoded != "" {
		side := Side(encoded[0])
		encoded = encoded[1:]
		if side == Below || side == Above {
			var value Value
			value, encoded = cutElement(encoded, subtype)
			dst = AppendKey(append(dst, 1+byte(Below)), subtype, value)
		}
		dst = append(dst, 1+byte(side))
	}
	return append(dst, 0)
}

// subtypes are those of the built-in ranges, in the order of their kinds, which is also that of the multiranges.
var subtypes = [...]Kind{KindInt4, KindInt8, KindNumeric, KindDate, KindTimestamp, KindTimestampTZ}

// IsRange reports whether t is a range type.
func (t Type) IsRange() bool {
	return !t.Array && (t.Kind >= KindInt4Range && t.Kind <= KindTSTZRange || t.Kind == KindRange)
}

// IsMultirange reports whether t is a multirange type.
func (t Type) IsMultirange() bool { return t.Category() == CategoryRange && !t.IsRange() }

// Range returns t if it is a range type, and otherwise the one that t is the multirange of. It looks through an array.
func (t Type) Range() Type {
	switch {
	case t.Kind == KindMultirange:
		return t.Defined.Base
	case t.Kind == KindRange || t.Kind <= KindTSTZRange:
		return Type{Kind: t.Kind, Defined: t.Defined}
	}
	return Type{Kind: t.Kind - Kind(len(subtypes))}
}

// Multirange returns the multirange type of a range type.
func (t Type) Multirange() Type {
	if t.Kind == KindRange {
		named := t.Defined.Multirange
		return Define(KindMultirange, Description{OID: named.OID, Name: named.Name, Class: ClassMultirange, Base: t.Range()})
	}
	return Type{Kind: t.Kind + Kind(len(subtypes))}
}

// Subtype returns the type of the bounds of a range or a multirange, or of an array of either.
func (t Type) Subtype() Type {
	r := t.Range()
	if r.Kind == KindRange {
		return r.Defined.Base
	}
	return Type{Kind: subtypes[r.Kind-KindInt4Range]}
}
