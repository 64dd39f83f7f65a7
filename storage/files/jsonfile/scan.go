package jsonfile

import (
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
	s.at = jsontext.AfterSpace(s.text, s.at)
	if s.at == len(s.text) {
		return 0
	}
	return s.text[s.at]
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
	rest := s.text[s.at:]
	var length int
	switch c {
	case '"':
		return s.quoted()
	case '{', '[':
		var depth int
		length, depth = jsontext.ContainerLength(rest)
		if depth > maxNesting {
			s.fail(sqlerr.New(sqlerr.ProgramLimitExceeded, "a value is nested more than %d deep", maxNesting))
			return ""
		}
	default:
		length = jsontext.NumberLength(rest)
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
	length := jsontext.PlainLength(rest, 1) + 1
	if length > len(rest) || rest[length-1] != '"' {
		length = jsontext.QuotedLength(rest)
		if length < 0 || jsontext.Validate(rest[:length]) != nil {
			s.expected("a complete string, with sound escapes and no control characters")
			return ""
		}
	}
	s.at += length
	return rest[:length]
}
