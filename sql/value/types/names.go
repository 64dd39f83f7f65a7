package types

import (
	"fmt"
	"strings"
)

var vectors = map[Type]Info{Int2Vector: {Name: "int2vector", OID: 22}, OIDVector: {Name: "oidvector", OID: 30}}

func findVector(matches func(Info) bool) (Type, bool) {
	for t, info := range vectors {
		if matches(info) {
			return t, true
		}
	}
	return Type{}, false
}

// typModHeader is added to the modifiers of PostgreSQL's older types.
const typModHeader = 4

// OID returns PostgreSQL's identifier of t.
func (t Type) OID() uint32 {
	switch {
	case t.UserOID() != 0 && t.Array && !t.IsDomain():
		return t.UserOID() | ArrayBit
	case t.UserOID() != 0:
		return t.UserOID()
	case t.Mod.Vector:
		return vectors[t].OID
	case t.Array:
		return kinds[t.Kind].ArrayOID
	}
	return kinds[t.Kind].OID
}

// ByOID returns the built-in type that PostgreSQL identifies by oid.
func ByOID(oid uint32) (Type, bool) {
	for kind := range kinds {
		if info := &kinds[kind]; oid != 0 && Kind(kind) != KindEnum && (oid == info.OID || oid == info.ArrayOID) {
			return Type{Kind: Kind(kind), Array: oid == info.ArrayOID}, true
		}
	}
	return findVector(func(info Info) bool { return info.OID == oid })
}

// ByName returns the scalar type that pg_type calls name.
func ByName(name string) (Type, bool) {
	for kind := range Kind(len(kinds)) {
		if kinds[kind].Name == name && (kind < KindEnum || kind >= KindAny) {
			return Type{Kind: kind}, true
		}
	}
	return findVector(func(info Info) bool { return info.Name == name })
}

// TypMod encodes the modifier as the wire protocol and pg_attribute do.
func (t Type) TypMod() int32 {
	switch {
	case !t.Mod.Set || t.Domain != nil:
		return -1
	case t.Kind == KindNumeric:
		return (t.Mod.Size<<16 | int32(t.Mod.Scale)&0x7ff) + typModHeader
	case t.Kind == KindVarchar || t.Kind == KindChar:
		return t.Mod.Size + typModHeader
	case t.Kind == KindInterval:
		return int32(t.Mod.Scale)<<16 | t.Mod.Size&0xffff
	default:
		return t.Mod.Size
	}
}

// String names t as PostgreSQL's messages do.
func (t Type) String() string {
	name := kinds[t.Kind].SQLName
	switch {
	case t.IsDomain():
		return t.Domain.Name
	case t.Domain != nil:
		name = t.Domain.Name
	case t.Mod.Vector:
		return vectors[t].Name
	case t.Defined != nil:
		name = t.Defined.Name
	case t.Mod.Set && t.Kind == KindNumeric:
		name += fmt.Sprintf("(%d,%d)", t.Mod.Size, t.Mod.Scale)
	case t.Mod.Set && (t.Kind == KindVarchar || t.Kind == KindChar || t.Kind == KindBit || t.Kind == KindVarbit):
		name += fmt.Sprintf("(%d)", t.Mod.Size)
	}
	if t.Array {
		name += "[]"
	}
	return name
}

// FromTypMod returns t with the modifier that TypMod encoded.
func FromTypMod(t Type, typmod int32) Type {
	if t.Domain != nil {
		return t
	}
	switch t.Kind {
	case KindNumeric:
		t.Mod = Modifier{Set: typmod >= typModHeader, Size: (typmod - typModHeader) >> 16, Scale: int16(typmod-typModHeader) << 5 >> 5}
	case KindVarchar, KindChar:
		t.Mod = Modifier{Set: typmod > typModHeader, Size: typmod - typModHeader}
	case KindInterval:
		t.Mod = Modifier{Set: typmod >= 0, Size: typmod & 0xffff, Scale: int16(typmod >> 16)}
	case KindTime, KindTimeTZ, KindTimestamp, KindTimestampTZ, KindBit, KindVarbit:
		t.Mod = Modifier{Set: typmod >= 0, Size: typmod}
	default:
		return t
	}
	if !t.Mod.Set {
		return t.Base()
	}
	return t
}

// intervalFields names each field mask that an interval may have.
var intervalFields = map[int16]string{
	0x4: " year", 0x2: " month", 0x8: " day", 0x400: " hour", 0x800: " minute", 0x1000: " second",
	0x6: " year to month", 0x408: " day to hour", 0xc08: " day to minute", 0x1c08: " day to second",
	0xc00: " hour to minute", 0x1c00: " hour to second", 0x1800: " minute to second",
}

// Format names t in full, so that a declaration with that name has the same type. It is format_type.
func (t Type) Format() string {
	name, precision := kinds[t.Kind].SQLName, ""
	if t.Mod.Set && t.Mod.Size != 0xffff {
		precision = fmt.Sprintf("(%d)", t.Mod.Size)
	}
	switch {
	case t.Domain != nil:
	case t.Array && !t.Mod.Vector:
		return t.Element().Format() + "[]"
	case t == Char:
		return "bpchar"
	case t == Bit:
		return `"bit"`
	case t.Kind == KindInterval:
		return name + intervalFields[t.Mod.Scale] + precision
	case t.Category() == CategoryDatetime:
		return strings.Replace(name, " ", precision+" ", 1)
	}
	return t.String()
}
