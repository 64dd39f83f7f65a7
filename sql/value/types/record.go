package types

import (
	"encoding/binary"
	"iter"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Field is one field of a record. Its type is no domain.
type Field struct {
	Name  string // empty if it has none
	Type  Type
	Value Value
}

// AppendField extends an encoded anonymous record, which describes itself so that all of them have one Type. It is its
// fields one after another: the OID of a built-in type in four little-endian bytes, or 0 and any other type
// in full; the name after its length in one byte; and the value as AppendElement writes it.
func AppendField(dst []byte, f Field) []byte {
	if f.Type.Defined == nil {
		dst = binary.LittleEndian.AppendUint32(dst, f.Type.OID())
	} else {
		dst = appendType(binary.LittleEndian.AppendUint32(dst, 0), f.Type)
	}
	return AppendElement(append(append(dst, byte(len(f.Name))), f.Name...), f.Type, f.Value)
}

// Fields yields the fields of an encoded record of type t, with their positions from 0. They share its memory.
func (t Type) Fields(encoded string) iter.Seq2[int, Field] {
	return func(yield func(int, Field) bool) {
		for i, rest := 0, encoded; t.Defined == nil && rest != "" || t.Defined != nil && i < len(t.Defined.Attributes); i++ {
			var f Field
			if t.Defined == nil {
				f, rest = cutField(rest)
			} else {
				a := &t.Defined.Attributes[i]
				f.Name, f.Type = a.Name, a.Type.Plain()
				f.Value, rest = cutAttribute(rest, a)
			}
			if !yield(i, f) {
				return
			}
		}
	}
}

// Field returns the field of an encoded record at a position from 0. If there is none it is a null of no type.
func (t Type) Field(encoded string, position int) Field {
	for i, f := range t.Fields(encoded) {
		if i == position {
			return f
		}
	}
	return Field{Value: Null}
}

func cutField(encoded string) (f Field, rest string) {
	rest = encoded[4:]
	if oid := word32(encoded); oid == 0 {
		f.Type, rest = cutType(rest)
	} else {
		f.Type, _ = ByOID(oid)
	}
	end := 1 + int(rest[0])
	f.Name = rest[1:end]
	f.Value, rest = cutElement(rest[end:], f.Type)
	return f, rest
}

func appendRecordKey(dst []byte, encoded string) []byte {
	for _, f := range Record.Fields(encoded) {
		dst = appendMemberKey(dst, f.Type, f.Value)
	}
	return append(dst, 0)
}

// ErrFieldCount is the error of comparing records that are equal as far as the shorter goes.
var ErrFieldCount = sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")

// DissimilarFields is the error of comparing records whose fields at a position from 0 differ in type.
func DissimilarFields(a, b Type, position int) *sqlerr.Error {
	return sqlerr.New(sqlerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d", a, b, position+1)
}
