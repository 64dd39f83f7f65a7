package types

import (
	"encoding/binary"
	"math/big"
	"strings"

	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// appendJSONBKey orders canonical JSON by kind, then by size, then by contents.
func appendJSONBKey(dst []byte, value string) []byte {
	if value == "[]" { // PostgreSQL puts it first, but only at the top
		return append(dst, 0)
	}
	dst, _ = appendJSONKey(dst, value)
	return dst
}

// appendJSONKey takes the value that text starts with. It reads each byte once, however deep that lies.
func appendJSONKey(dst []byte, text string) (_ []byte, rest string) {
	kind := jsontext.KindOf(text)
	dst = append(memory.Grow(dst, usualKey), byte(kind)+1)
	if kind >= jsontext.Array {
		return appendContainerKey(dst, kind, text[1:])
	}
	length := len(text)
	if kind == jsontext.String {
		length = jsontext.QuotedLength(text)
	} else if end := strings.IndexAny(text, ",]}"); end >= 0 {
		length = end
	}
	switch value := text[:length]; kind {
	case jsontext.String, jsontext.Boolean:
		unquoted, _ := jsontext.Text(value)
		dst = AppendBytesKey(dst, unquoted)
	case jsontext.Number:
		whole, fraction, _ := strings.Cut(value, ".")
		coef, _ := new(big.Int).SetString(whole+fraction, 10)
		dst = Decimal{Coef: coef, Scale: len(fraction)}.appendKey(dst)
	}
	return dst, text[length:]
}

// appendContainerKey takes what follows an opening bracket or brace.
func appendContainerKey(dst []byte, kind jsontext.Kind, text string) (_ []byte, rest string) {
	countAt, count := len(dst), uint32(0)
	for dst = append(dst, 0, 0, 0, 0); text[0] != ']' && text[0] != '}'; count++ {
		dst, text = appendJSONKey(dst, strings.TrimLeft(text, ",: "))
	}
	if kind == jsontext.Object {
		count /= 2
	}
	binary.BigEndian.PutUint32(dst[countAt:], count)
	return dst, text[1:]
}
