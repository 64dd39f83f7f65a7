package sheet

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
)

// MaxRowBytes bounds a row, so that a quote which is never closed is found quickly.
const MaxRowBytes = 64 << 20

// cell is one field, without its quotes.
type cell struct {
	text   string
	quoted bool
}

// record is one row as it was written.
type record struct {
	line  int
	cells []cell
}

func (c cell) trimmed() string { return strings.TrimSpace(c.text) }

func (c cell) isBlank() bool { return c.trimmed() == "" }

// filled counts the cells that have something in them.
func (r record) filled() (n int) {
	for _, c := range r.cells {
		if !c.isBlank() {
			n++
		}
	}
	return n
}

func (r record) isBlank() bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool { return !c.isBlank() })
}

// splitter cuts text into records. A line ends with LF, CRLF or CR. A quote opens
// a field only at its start, spaces aside, and is doubled within one.
type splitter struct {
	input     *bufio.Reader
	delimiter byte
	line      int // those that have been read
	text      []byte
	fields    []field
}

type field struct {
	end    int
	quoted bool
}

func newSplitter(input io.Reader, delimiter byte) *splitter {
	return &splitter{input: bufio.NewReaderSize(input, 64<<10), delimiter: delimiter}
}

// next returns io.EOF after the last record.
func (s *splitter) next() (record, error) {
	r := record{line: s.line + 1}
	if _, err := s.input.Peek(1); err != nil {
		return r, err
	}
	s.text, s.fields = s.text[:0], s.fields[:0]
	for last := false; !last; {
		var err error
		if last, err = s.readField(); err != nil {
			return r, err
		}
	}
	s.line++
	text, start := string(s.text), 0
	r.cells = make([]cell, len(s.fields))
	for i, f := range s.fields {
		r.cells[i], start = cell{text[start:f.end], f.quoted}, f.end
	}
	return r, nil
}

func (s *splitter) readField() (last bool, _ error) {
	start, quoted, spaces := len(s.text), false, true
	for {
		c, err := s.readByte()
		switch {
		case errors.Is(err, io.EOF), c == '\n', c == '\r', err == nil && c == s.delimiter:
			s.skipLineFeed(c)
			s.fields = append(s.fields, field{len(s.text), quoted})
			return c != s.delimiter, nil
		case err != nil:
			return true, err
		case quoted && c == ' ':
		case quoted:
			return true, malformed("text follows a closing quote").WithHint(`A quote within a quoted field is written twice.`)
		case c == '"' && spaces:
			s.text, quoted = s.text[:start], true
			if err := s.readQuoted(); err != nil {
				return true, err
			}
		default:
			s.text, spaces = append(s.text, c), spaces && c == ' '
		}
	}
}

func (s *splitter) readQuoted() error {
	for {
		c, err := s.readByte()
		switch {
		case errors.Is(err, io.EOF):
			return malformed("a quoted field is never closed").WithHint("The file may have been cut short.")
		case err != nil:
			return err
		case c == '"' && !s.consume('"'):
			return nil
		case c == '\n':
			s.line++
		}
		s.text = append(s.text, c)
	}
}

func (s *splitter) readByte() (byte, error) {
	if len(s.text)+len(s.fields) > MaxRowBytes {
		return 0, errRowTooLong
	}
	return s.input.ReadByte()
}

func (s *splitter) skipLineFeed(after byte) {
	if after == '\r' {
		s.consume('\n')
	}
}

func (s *splitter) consume(wanted byte) bool {
	next, _ := s.input.Peek(1) // an error comes again at the next read
	if len(next) == 0 || next[0] != wanted {
		return false
	}
	_, _ = s.input.Discard(1)
	return true
}
