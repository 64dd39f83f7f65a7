package types

import (
	"encoding/binary"
	"slices"
)

// Attribute is a field of a composite type, or a column of the relation whose row that is.
type Attribute struct {
	// ID is the column's, which no rename changes and no other column has had.
	ID   int32
	Name string
	// Type may be a domain.
	Type      Type
	Collation string
}

// CompositeOf returns a composite type.
func CompositeOf(oid uint32, name string, attributes []Attribute) Type {
	return Define(KindRecord, Description{OID: oid, Name: name, Class: ClassComposite, Attributes: attributes})
}

// IsComposite reports whether t is a record whose type says what its fields are.
func (t Type) IsComposite() bool { return t.Is(KindRecord) && t.Defined != nil }

// Attribute returns the place of the attribute that has a name, or -1.
func (d *Definition) Attribute(name string) int {
	return slices.IndexFunc(d.Attributes, func(a Attribute) bool { return a.Name == name })
}

// AppendAttribute extends an encoded composite, which is also stored. That is its fields in order, each of them
// the attribute's id and the length of the value as unsigned varints, and the value as AppendElement writes it.
// So adding, dropping and renaming attributes rewrites nothing.
func AppendAttribute(dst []byte, a *Attribute, v Value) []byte {
	size := 1
	switch layout := a.Type.Layout(); {
	case v.Null:
	case layout == LayoutBytes:
		size += 4 + len(v.Bytes)
	default:
		size += layout.Width()
	}
	return AppendElement(binary.AppendUvarint(binary.AppendUvarint(dst, uint64(a.ID)), uint64(size)), a.Type, v)
}

// cutAttribute passes over the fields that have been dropped. One that was added after the value was written is null.
func cutAttribute(encoded string, a *Attribute) (_ Value, rest string) {
	for rest = encoded; rest != ""; {
		var id, size int
		id, rest = cutUvarint(rest)
		size, rest = cutUvarint(rest)
		if id == int(a.ID) {
			return cutElement(rest, a.Type)
		}
		rest = rest[size:]
	}
	return Null, ""
}

func cutUvarint(s string) (n int, rest string) {
	for i := 0; ; i++ {
		n |= int(s[i]&0x7f) << (7 * i)
		if s[i] < 0x80 {
			return n, s[i+1:]
		}
	}
}

// appendCompositeKey leaves out the nulls at the end, so that adding an attribute changes no key and no hash.
func appendCompositeKey(dst []byte, t Type, encoded string) []byte {
	const onlyNulls = 3 // above all that appendMemberKey starts with
	end := len(dst)
	for _, f := range t.Fields(encoded) {
		dst = appendMemberKey(dst, f.Type, f.Value)
		if !f.Value.Null {
			end = len(dst)
		}
	}
	return append(dst[:end], onlyNulls)
}
