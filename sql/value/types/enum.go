package types

import (
	"encoding/binary"
	"iter"
	"math/big"
	"strings"
)

// Enum describes an enum type in full, so that a Type needs no catalog to be read or printed. It is
// a string so that types stay comparable: the OID, the name, and then each member's key and label.
type Enum string

// Member is one value of an enum. Vectors and files hold its Key, which never changes and sorts
// bytewise as the members do. So adding or renaming a member rewrites nothing.
type Member struct {
	Key   string `json:"key"`
	Label string `json:"label"`
}

const (
	// FirstUserOID is where the OIDs of the objects that users make start.
	FirstUserOID = 16384
	// EnumArrayBit turns an enum's OID into that of its array type. No object's own OID has it.
	EnumArrayBit = 1 << 30
)

// EnumOf returns the enum type that has the members, which are in order.
func EnumOf(oid uint32, name string, members []Member) Type {
	encoded := appendCounted(binary.LittleEndian.AppendUint32(nil, oid), name)
	for _, m := range members {
		encoded = appendCounted(appendCounted(encoded, m.Key), m.Label)
	}
	return Type{Kind: KindEnum, Enum: Enum(encoded)}
}

// EnumByOID returns an enum or its array without name or members, which is enough to store and order values.
func EnumByOID(oid uint32) Type {
	t := EnumOf(oid&^EnumArrayBit, "", nil)
	t.Array = oid&EnumArrayBit != 0
	return t
}

func appendCounted(dst []byte, s string) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(s))), s...)
}

func cutCounted(s string) (counted, rest string) {
	end := 4 + word32(s)
	return s[4:end], s[end:]
}

// OID returns the id of the type, or 0 if e is empty, as it is in a type that is no enum.
func (e Enum) OID() uint32 {
	if e == "" {
		return 0
	}
	return word32(string(e))
}

// Name returns the type's name, without its schema's.
func (e Enum) Name() string {
	name, _ := cutCounted(string(e[4:]))
	return name
}

// Members yields the members in order.
func (e Enum) Members() iter.Seq[Member] {
	return func(yield func(Member) bool) {
		for _, rest := cutCounted(string(e[4:])); rest != ""; {
			var m Member
			m.Key, rest = cutCounted(rest)
			m.Label, rest = cutCounted(rest)
			if !yield(m) {
				return
			}
		}
	}
}

// KeyBetween returns a key for a member that goes between two others, either of which is empty if there is none.
// A key is a decimal number with six digits before an unwritten point: 000001, 0000015, 000002.
func KeyBetween(before, after string) string {
	for digits := 6; ; digits++ {
		n, _ := new(big.Int).SetString((before + strings.Repeat("0", digits))[:digits], 10)
		key := n.Add(n, big.NewInt(1)).String()
		key = strings.Repeat("0", max(digits-len(key), 0)) + key
		if len(key) == digits && (after == "" || key < after) {
			return key
		}
	}
}
