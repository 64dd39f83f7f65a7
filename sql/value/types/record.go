package types

import (
	"encoding/binary"
	"iter"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Field is one field of a record. A record describes itself, so that every record has one Type.
type Field struct {
	Name  string // empty if it has none
	Type  Type
	Value Value
}

// AppendField extends an encoded record, which is its fields one after another: the
// type's OID in four little-endian bytes, the name after its length in one, an enum's
// description after its length in four, and the value as AppendElement writes it.
func AppendField(dst []byte, f Field) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, f.Type.OID())
	dst = append(append(dst, byte(len(f.Name))), f.Name...)
	if f.Type.Enum != "" {
		dst = appendCounted(dst, string(f.Type.Enum))
	}
	return AppendElement(dst, f.Type, f.Value)
}

// Fields yields the fields of an encoded record with their positions from 0. They share its memory.
func Fields(encoded string) iter.Seq2[int, Field] {
	return func(yield func(int, Field) bool) {
		for i, rest := 0, encoded; rest != ""; i++ {
			end := 5 + int(rest[4])
			f := Field{Name: rest[5:end]}
			oid := word32(rest)
			rest = rest[end:]
			if oid < FirstUserOID {
				f.Type, _ = ByOID(oid)
			} else {
				var enum string
				enum, rest = cutCounted(rest)
				f.Type = Type{Kind: KindEnum, Array: oid&EnumArrayBit != 0, Enum: Enum(enum)}
			}
			f.Value, rest = cutElement(rest, f.Type)
			if !yield(i, f) {
				return
			}
		}
	}
}

func appendRecordKey(dst []byte, encoded string) []byte {
	for _, f := range Fields(encoded) {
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
