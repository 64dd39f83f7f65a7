package jsontext

import (
	"math/bits"
	"strings"
)

// PlainLength returns the offset of the first quote, backslash or control character from an offset on, or else the length.
func PlainLength(text string, at int) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		b := text[at : at+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A byte borrows if it is less than what is taken from it. Only the first that does is sure to be marked rightly.
		if found := (((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)) &^ word & tops; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] >= ' ' && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at
}

// QuotedLength measures the string that text starts with, or returns -1 if it does not end.
func QuotedLength(text string) int {
	for at := PlainLength(text, 1); at < len(text); at = PlainLength(text, at+1) {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return -1
}

// ContainerLength measures the array or object that text starts with, or returns -1 if it does not end.
func ContainerLength(text string) (length, deepest int) {
	for at, depth := 0, 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			quoted := QuotedLength(text[at:])
			if quoted < 0 {
				return -1, deepest
			}
			at += quoted - 1
		case '{', '[':
			depth++
			deepest = max(deepest, depth)
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1, deepest
			}
		}
	}
	return -1, deepest
}

// NumberLength returns 0 if text does not start with a number.
func NumberLength(text string) int {
	start := 0
	if strings.HasPrefix(text, "-") {
		start = 1
	}
	end := afterDigits(text, start)
	if end == start || text[start] == '0' && end > start+1 {
		return 0
	}
	if end+1 < len(text) && text[end] == '.' && text[end+1]-'0' <= 9 {
		end = afterDigits(text, end+1)
	}
	if end+1 < len(text) && (text[end] == 'e' || text[end] == 'E') {
		digits := end + 1
		if text[digits] == '+' || text[digits] == '-' {
			digits++
		}
		if after := afterDigits(text, digits); after > digits {
			return after
		}
	}
	return end
}

func afterDigits(text string, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

// AfterSpace returns the offset of the first byte from one on that is not space.
func AfterSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\r' || text[at] == '\t') {
		at++
	}
	return at
}
