package codec

import (
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

const hexDigits = "0123456789abcdef"

func appendParsedBytea(dst []byte, text string) ([]byte, error) {
	if digits, ok := strings.CutPrefix(text, `\x`); ok {
		return DecodeHex(dst, digits)
	}
	return DecodeEscapes(dst, text)
}

// DecodeHex appends the bytes that pairs of hexadecimal digits spell. Spaces may part the pairs.
func DecodeHex(dst []byte, text string) ([]byte, error) {
	for text = strings.TrimLeft(text, " \t\n\r"); text != ""; text = strings.TrimLeft(text[2:], " \t\n\r") {
		for i := range 2 {
			if i == len(text) {
				return dst, sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
			}
			if hexDigit(text[i]) > 15 {
				r, _ := utf8.DecodeRuneInString(text[i:])
				return dst, sqlerr.New(sqlerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
			}
		}
		dst = append(dst, byte(hexDigit(text[0])<<4|hexDigit(text[1])))
	}
	return dst, nil
}

// DecodeEscapes appends the bytes of text in bytea's escape format.
func DecodeEscapes(dst []byte, text string) ([]byte, error) {
	for {
		plain, rest, escaped := strings.Cut(text, `\`)
		dst = append(dst, plain...)
		switch {
		case !escaped:
			return dst, nil
		case strings.HasPrefix(rest, `\`):
			dst, text = append(dst, '\\'), rest[1:]
		case len(rest) >= 3 && rest[0]-'0' < 4 && rest[1]-'0' < 8 && rest[2]-'0' < 8:
			dst, text = append(dst, (rest[0]-'0')<<6|(rest[1]-'0')<<3|(rest[2]-'0')), rest[3:]
		default:
			return dst, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
}

func appendHexBytea(dst []byte, value string) []byte { return appendHex(append(dst, `\x`...), value) }

func appendHex(dst []byte, value string) []byte {
	dst = memory.Grow(dst, 2*len(value))
	for i := range len(value) {
		dst = append(dst, hexDigits[value[i]>>4], hexDigits[value[i]&15])
	}
	return dst
}

func appendEscapedBytea(dst []byte, value string) []byte {
	return EncodeEscapes(dst, value, func(c byte) bool { return c < ' ' || c > '~' })
}

// EncodeEscapes appends value in bytea's escape format, with the chosen bytes in octal.
func EncodeEscapes(dst []byte, value string, octal func(byte) bool) []byte {
	for _, c := range []byte(value) {
		dst = memory.Grow(dst, len(`\000`))
		switch {
		case c == '\\':
			dst = append(dst, c, c)
		case octal(c):
			dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// appendParsedByte reads a "char": its first byte, or an octal escape. Zero is held as no bytes.
func appendParsedByte(dst []byte, text string) ([]byte, error) {
	if len(text) == 4 && text[0] == '\\' && skip(text, 1, "01234567") == 4 {
		text = string([]byte{(text[1]-'0')<<6 | (text[2]-'0')<<3 | (text[3] - '0')})
	}
	if byteAt(text, 0) == 0 {
		return dst, nil
	}
	return append(dst, text[0]), nil
}

func appendByte(dst []byte, value string) []byte {
	if byteAt(value, 0) >= utf8.RuneSelf {
		return appendEscapedBytea(dst, value)
	}
	return append(dst, value...)
}
