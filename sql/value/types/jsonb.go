package types

import (
	"encoding/binary"
	"math/big"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsontext"
)

// appendJSONBKey orders canonical JSON by kind, then by size, then by contents.
func appendJSONBKey(dst []byte, value string) []byte {
	if value == "[]" { // PostgreSQL puts it first, but only at the top
		return append(dst, 0)
	}
	return appendJSONKey(dst, value)
}

func appendJSONKey(dst []byte, value string) []byte {
	kind := jsontext.KindOf(value)
	dst = append(dst, byte(kind)+1)
	switch kind {
	case jsontext.String, jsontext.Boolean:
		text, _ := jsontext.Text(value)
		return AppendBytesKey(dst, text)
	case jsontext.Number:
		whole, fraction, _ := strings.Cut(value, ".")
		coef, _ := new(big.Int).SetString(whole+fraction, 10)
		return Decimal{Coef: coef, Scale: len(fraction)}.appendKey(dst)
	case jsontext.Array, jsontext.Object:
		dst = binary.BigEndian.AppendUint32(dst, uint32(jsontext.Count(value)))
		for item := range jsontext.Elements(value) {
			dst = appendJSONKey(dst, item)
		}
	}
	return dst
}
