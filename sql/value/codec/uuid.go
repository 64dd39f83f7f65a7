package codec

import (
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
)

const uuidSize = 16

// appendParsedUUID allows braces around the digits, and a hyphen after any four of them.
func appendParsedUUID(dst []byte, text string) ([]byte, error) {
	rest := text
	if len(rest) > 2 && rest[0] == '{' && rest[len(rest)-1] == '}' {
		rest = rest[1 : len(rest)-1]
	}
	for i := range uuidSize {
		high, low := hexDigit(byteAt(rest, 0)), hexDigit(byteAt(rest, 1))
		if high > 15 || low > 15 {
			return dst, invalidSyntax(types.UUID, text)
		}
		dst, rest = append(dst, byte(high<<4|low)), rest[2:]
		if i%2 == 1 && i < uuidSize-1 {
			rest = strings.TrimPrefix(rest, "-")
		}
	}
	if rest != "" {
		return dst, invalidSyntax(types.UUID, text)
	}
	return dst, nil
}

func appendUUID(dst []byte, uuid string) []byte {
	if uuid == "" { // a null's slot
		return dst
	}
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, uuid = append(appendHex(dst, uuid[:size]), '-'), uuid[size:]
	}
	return appendHex(dst, uuid)
}
