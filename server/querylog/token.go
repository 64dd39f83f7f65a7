package querylog

import (
	"iter"
	"strings"
)

// The grammar's own scanner is too slow to run again for every statement, and refuses a text that is cut short or malformed.

type tokenKind uint8

const (
	symbol tokenKind = iota
	word
	quotedName
	stringLiteral
	number
	parameter
)

type token struct {
	kind       tokenKind
	start, end int
}

// tokens yields those of any text, without its comments. A quote that is never closed runs to the end.
func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for at := skipBlank(text, 0); at < len(text); {
			kind, length := firstToken(text[at:])
			if !yield(token{kind, at, at + length}) {
				return
			}
			at = skipBlank(text, at+length)
		}
	}
}

func skipBlank(text string, at int) int {
	for depth := 0; at < len(text); {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, "/*"):
			depth, at = depth+1, at+2
		case depth > 0 && strings.HasPrefix(rest, "*/"):
			depth, at = depth-1, at+2
		case depth > 0 || rest[0] <= ' ':
			at++
		case strings.HasPrefix(rest, "--"):
			at += lengthWhile(rest, func(c byte) bool { return c != '\n' })
		default:
			return at
		}
	}
	return at
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }
func isInName(c byte) bool { return isLetter(c) || isDigit(c) }

func lengthWhile(text string, test func(byte) bool) (n int) {
	for n < len(text) && test(text[n]) {
		n++
	}
	return n
}

func firstToken(text string) (_ tokenKind, length int) {
	first, second := text[0], byte(0)
	if len(text) > 1 {
		second = text[1]
	}
	switch {
	case first == '\'':
		return stringLiteral, quotedLength(text, false)
	case first == '"':
		return quotedName, quotedLength(text, false)
	case second == '\'' && strings.IndexByte("bBeEnNxX", first) >= 0:
		return stringLiteral, 1 + quotedLength(text[1:], first|0x20 == 'e')
	case isLetter(first):
		return word, lengthWhile(text, func(c byte) bool { return isInName(c) || c == '$' })
	case isDigit(first) || first == '.' && isDigit(second):
		return number, numberLength(text)
	case first == '$' && isDigit(second):
		return parameter, 1 + lengthWhile(text[1:], isDigit)
	case dollarTag(text) != "":
		tag := dollarTag(text)
		if body := strings.Index(text[len(tag):], tag); body >= 0 {
			return stringLiteral, body + 2*len(tag)
		}
		return stringLiteral, len(text)
	}
	return symbol, 1
}

func quotedLength(text string, backslashes bool) int {
	for at := 1; at < len(text); at++ {
		switch {
		case backslashes && text[at] == '\\', text[at] == text[0] && at+1 < len(text) && text[at+1] == text[0]:
			at++
		case text[at] == text[0]:
			return at + 1
		}
	}
	return len(text)
}

func numberLength(text string) int {
	n := lengthWhile(text, func(c byte) bool { return isInName(c) || c == '.' })
	if n+1 < len(text) && text[n-1]|0x20 == 'e' && (text[n] == '-' || text[n] == '+') && isDigit(text[n+1]) {
		n += 1 + lengthWhile(text[n+1:], isDigit)
	}
	return n
}

// dollarTag returns the $tag$ that a text starts with, or nothing.
func dollarTag(text string) string {
	if text[0] != '$' {
		return ""
	} else if end := 1 + lengthWhile(text[1:], isInName); end < len(text) && text[end] == '$' {
		return text[:end+1]
	}
	return ""
}
