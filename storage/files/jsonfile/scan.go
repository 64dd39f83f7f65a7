package jsonfile

import (
	"math/bits"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// maxNesting is how deeply the values of a record may nest.
const maxNesting = 1000

// scanner splits a chunk into records and their members. It checks all but the insides of arrays and objects
// that are values, which it only measures. After its first failure it finds nothing more.
type scanner struct {
	*chunk
	text string
	// start is where the present record does.
	at, start int
	err       error
}

func (c *chunk) scanner() *scanner {
	s := &scanner{chunk: c, text: view(c.data)}
	if at, err := bytestream.Check(s.text); err != nil {
		s.start = at
		s.fail(err)
	}
	return s
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err, s.at = err, len(s.text)
	}
}

func (s *scanner) expected(what string) {
	found := "the end"
	if s.at < len(s.text) {
		line, _, _ := strings.Cut(s.text[s.at:], "\n")
		found = tabular.Shown(line)
	}
	s.fail(tabular.Malformed("it is not JSON: expected %s, but found %s", what, found))
}

// peek passes over space and returns the byte after it, or 0.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// more moves to the next record, and reports whether there is one.
func (s *scanner) more() bool {
	if s.err != nil || s.inArray && !s.moreElements() {
		return false
	}
	found := s.peek() != 0 || s.inArray
	s.start = s.at
	return found
}

func (s *scanner) moreElements() bool {
	opens := s.offset == 0 && s.at == 0 && s.accept('[')
	next := s.peek()
	s.start = s.at
	switch {
	case s.accept(']'):
		if s.peek() != 0 || !s.isLast {
			s.expected("nothing after the array")
		}
	case opens, s.accept(','):
		return true
	case next != 0 || s.isLast:
		s.expected(`"," or "]"`)
	}
	return false
}

func (s *scanner) atObject() bool { return s.peek() == '{' }

// members takes an object, and gives visit each key, still quoted, and its value.
func (s *scanner) members(visit func(key, value string) error) {
	s.at++
	if s.accept('}') {
		return
	}
	for s.err == nil {
		if s.peek() != '"' {
			s.expected("a key in double quotes")
			return
		}
		key := s.quoted()
		if !s.accept(':') {
			s.expected(`":"`)
		}
		value := s.value()
		if s.err != nil {
			return
		}
		if err := visit(key, value); err != nil {
			s.fail(err)
		}
		if !s.accept(',') {
			break
		}
	}
	if !s.accept('}') {
		s.expected(`"," or "}"`)
	}
}

// words has what Python writes for floats that JSON lacks, beside JSON's own.
var words = []string{"null", "true", "false", "NaN", "Infinity", "-Infinity"}

func (s *scanner) value() string {
	c := s.peek()
	rest, length := s.text[s.at:], 0
	switch c {
	case '"':
		return s.quoted()
	case '{', '[':
		var depth int
		length, depth = containerLength(rest)
		if depth > maxNesting {
			s.fail(sqlerr.New(sqlerr.ProgramLimitExceeded, "a value is nested more than %d deep", maxNesting))
			return ""
		}
	default:
		length = numberLength(rest)
		for i := 0; length == 0 && i < len(words); i++ {
			if strings.HasPrefix(rest, words[i]) {
				length = len(words[i])
			}
		}
	}
	if length <= 0 {
		s.expected("a complete value")
		return ""
	}
	s.at += length
	return rest[:length]
}

func (s *scanner) quoted() string {
	rest := s.text[s.at:]
	length := plainLength(rest, 1) + 1
	if length > len(rest) || rest[length-1] != '"' {
		length = quotedLength(rest)
		if length < 0 || jsontext.Validate(rest[:length]) != nil {
			s.expected("a complete string, with sound escapes and no control characters")
			return ""
		}
	}
	s.at += length
	return rest[:length]
}

// plainLength returns the offset of the first quote, backslash or control character from an offset on, or else the length.
func plainLength(text string, at int) int {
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

// quotedLength measures the string that text starts with, or returns -1 if it does not end.
func quotedLength(text string) int {
	for at := plainLength(text, 1); at < len(text); at = plainLength(text, at+1) {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return -1
}

// containerLength measures the array or object that text starts with, or returns -1 if it does not end.
func containerLength(text string) (length, deepest int) {
	for at, depth := 0, 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			quoted := quotedLength(text[at:])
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

// numberLength returns 0 if text does not start with a number.
func numberLength(text string) int {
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
