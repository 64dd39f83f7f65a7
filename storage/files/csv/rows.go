package csv

import (
	"bytes"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// rowScanner finds where rows end. The first row's line ending binds the rest.
type rowScanner struct {
	*Format
	ending string // empty until the first row has ended
	line   int64  // the line on which the last row ended
}

// extent is a row at the front of some input. A size of 0 asks for more input.
type extent struct {
	length int  // without the line ending
	size   int  // with it
	last   bool // the end marker follows; an empty last row is no row
}

var endMarker = []byte(`\.`)

// next measures the row that data starts with. Final says that no input follows data.
func (s *rowScanner) next(data []byte, final bool) (extent, error) {
	if length := s.plainRow(data); length >= 0 {
		s.line++
		return extent{length: length, size: length + len(s.ending)}, nil
	}
	before := *s
	s.line++
	measure := s.anyRow
	if s.binary {
		measure = s.binaryRow
	}
	row, err := measure(data, final)
	if row.size == 0 && err == nil {
		*s = before
	}
	return row, err
}

// plainRow returns the length of a row that is one line and holds no surprise, or -1.
// It looks at the bytes only through the standard library's vectorized searches.
func (s *rowScanner) plainRow(data []byte) int {
	if s.ending == "" || s.ending == "\r" {
		return -1
	}
	length := bytes.IndexByte(data, '\n') + 1 - len(s.ending)
	if length < 0 || data[length] != s.ending[0] {
		return -1
	}
	row := data[:length]
	switch {
	case length == 0:
	case bytes.IndexByte(row, '\r') >= 0:
		return -1
	case !s.csv:
		if row[length-1] == '\\' || bytes.Contains(row, endMarker) {
			return -1
		}
	case row[0] == '\\' || bytes.Count(row, []byte{s.quote})%2 == 1:
		return -1
	case s.escape != s.quote && bytes.IndexByte(row, s.escape) >= 0:
		return -1
	}
	return length
}

func (s *rowScanner) anyRow(data []byte, final bool) (extent, error) {
	const lookahead = len("\\.") + utf8.UTFMax
	for at := 0; at < len(data); at++ {
		c := data[at]
		if (c == '\r' || c == '\\') && !final && at+lookahead > len(data) {
			return extent{}, nil
		}
		if c == '\\' && (at == 0 || !s.csv) && bytes.HasPrefix(data[at:], endMarker) && !startsBadly(data[at+len(endMarker):]) {
			if ends, err := s.isEndMarker(data[at+len(endMarker):]); ends || err != nil {
				return extent{length: at, size: at + len(endMarker), last: true}, err
			}
		}
		switch {
		case s.csv && c == s.quote:
			at = s.closingQuote(data, at+1)
		case c == '\r' && (s.csv || s.ending == "" || s.ending == "\r\n") && startsBadly(data[at+1:]):
		case c == '\r' || c == '\n':
			err := s.endLine(data[at:])
			return extent{length: at, size: at + len(s.ending)}, err
		case c == '\\' && !s.csv:
			at++
		}
	}
	if !final {
		return extent{}, nil
	}
	return extent{length: len(data), size: len(data)}, nil
}

// startsBadly finds a bad character where PostgreSQL looks ahead for the end of a row.
// It reports that first, so the row goes on and takes the character in.
func startsBadly(data []byte) bool {
	r, size := utf8.DecodeRune(data)
	return size == 1 && (r == 0 || r == utf8.RuneError)
}

// closingQuote skips quoted text and counts its lines. A doubled quote passes as two runs.
func (s *rowScanner) closingQuote(data []byte, from int) int {
	at := from
	for ; at < len(data) && data[at] != s.quote; at++ {
		if data[at] == s.escape && at+1 < len(data) && (data[at+1] == s.quote || data[at+1] == s.escape) {
			at++
		}
	}
	lineBreak := "\r"
	if s.ending == "\n" {
		lineBreak = "\n"
	}
	s.line += int64(bytes.Count(data[from:at], []byte(lineBreak)))
	return at
}

// endLine checks the line ending that rest starts with.
func (s *rowScanner) endLine(rest []byte) error {
	found := "\n"
	if rest[0] == '\r' {
		found = "\r"
		if len(rest) > 1 && rest[1] == '\n' && s.ending != "\r" {
			found = "\r\n"
		}
	}
	if s.ending == "" || s.ending == found {
		s.ending = found
		return nil
	}
	name, escaped := "carriage return", `\r`
	if found == "\n" {
		name, escaped = "newline", `\n`
	}
	if s.csv {
		return malformed("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return malformed("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escaped, name)
}

// isEndMarker judges a `\.` by what follows it. In CSV, one that ends no line is data.
func (s *rowScanner) isEndMarker(rest []byte) (bool, error) {
	const mismatch = "end-of-copy marker does not match previous newline style"
	if bytes.HasPrefix(rest, []byte(s.ending)) && startsLineBreak(rest) {
		return true, nil
	}
	if s.ending == "\r\n" {
		if !s.csv && bytes.HasPrefix(rest, []byte("\n")) {
			return false, malformed(mismatch)
		}
		var returned bool
		rest, returned = bytes.CutPrefix(rest, []byte("\r"))
		if !returned {
			rest = nil
		}
	}
	switch {
	case startsLineBreak(rest):
		return false, malformed(mismatch)
	case s.csv:
		return false, nil
	default:
		return false, malformed("end-of-copy marker corrupt")
	}
}

func startsLineBreak(data []byte) bool { return len(data) > 0 && (data[0] == '\r' || data[0] == '\n') }

func malformed(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, format, args...)
}
