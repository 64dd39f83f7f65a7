package jsontext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// The characters that have a short escape, and the letter of each.
const (
	escapable     = "\"\\\b\f\n\r\t/"
	escapeLetters = `"\bfnrt/`
)

// AppendQuoted appends s as a JSON string.
func AppendQuoted(dst []byte, s string) []byte {
	const longestEscape = len(`\u0000`)
	dst = append(memory.Grow(dst, len(s)+2), '"')
	for _, c := range []byte(s) {
		if c >= ' ' && c != '"' && c != '\\' {
			dst = append(dst, c)
		} else if i := strings.IndexByte(escapable, c); i >= 0 {
			dst = append(memory.Grow(dst, longestEscape), '\\', escapeLetters[i])
		} else {
			dst = fmt.Appendf(memory.Grow(dst, longestEscape), `\u%04x`, c)
		}
	}
	return append(dst, '"')
}

// Unquote returns the text of a JSON string. That fails for the escapes that
// text cannot hold, which canonical JSON never has.
func Unquote(quoted string) (string, error) {
	rest := quoted[1 : len(quoted)-1]
	if strings.IndexByte(rest, '\\') < 0 {
		return rest, nil
	}
	var text []byte
	for {
		plain, after, escaped := strings.Cut(rest, `\`)
		text = append(text, plain...)
		if !escaped {
			return string(text), nil
		}
		if after[0] != 'u' {
			text, rest = append(text, escapable[strings.IndexByte(escapeLetters, after[0])]), after[1:]
			continue
		}
		r := codeUnit(after[1:])
		rest = after[5:]
		if utf16.IsSurrogate(r) {
			if !strings.HasPrefix(rest, `\u`) || utf16.DecodeRune(r, codeUnit(rest[2:])) == utf8.RuneError {
				return "", invalid("Unicode surrogates must come in pairs.")
			}
			r, rest = utf16.DecodeRune(r, codeUnit(rest[2:])), rest[6:]
		}
		if r == 0 {
			return "", sqlerr.New(sqlerr.UntranslatableCharacter, "unsupported Unicode escape sequence").WithDetail(`\u0000 cannot be converted to text.`)
		}
		text = utf8.AppendRune(text, r)
	}
}

// codeUnit reads four hexadecimal digits, or gives -1.
func codeUnit(text string) rune {
	n, err := strconv.ParseUint(text[:min(4, len(text))], 16, 16)
	if err != nil || len(text) < 4 {
		return -1
	}
	return rune(n)
}

// Text returns a string's text, and any other value as it is written.
func Text(value string) (string, error) {
	if KindOf(value) == String {
		return Unquote(value)
	}
	return value, nil
}
