package types

import (
	"math/big"
	"strings"
)

// Member is one value of an enum. Vectors and files hold its Key, which never changes and sorts
// bytewise as the members do. So adding or renaming a member rewrites nothing.
type Member struct {
	Key   string `json:"key"`
	Label string `json:"label"`
}

// EnumOf returns the enum type that has the members, which are in order.
func EnumOf(oid uint32, name string, members []Member) Type {
	return Define(KindEnum, Description{OID: oid, Name: name, Class: ClassEnum, Members: members})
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
