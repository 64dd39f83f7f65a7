package sheet

import (
	"bufio"
	"errors"
	"io"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// These bound a row, so that a quote which is never closed is found quickly.
const (
	maxRowBytes = 64 << 20
	// maxFields allows for the empty ones that a spreadsheet may write up to its last column.
	maxFields = 1 << 15
)

const bareQuotesHint = "If quotes are ordinary characters in this file, give the option quote none."

var (
	errRowTooLong    = sqlerr.New(sqlerr.ProgramLimitExceeded, "a row is longer than %d MB", maxRowBytes>>20).WithHint("A quote may not have been closed. " + bareQuotesHint)
	errTooManyFields = sqlerr.New(sqlerr.TooManyColumns, "a row has more than %d fields", maxFields)
	errNeverClosed   = tabular.Malformed("a quoted field is never closed").WithHint("The file may have been cut short. " + bareQuotesHint)
	errAfterQuote    = tabular.Malformed("text follows a closing quote").WithHint("A quote within a quoted field is written twice, or after the character of the option escape. " + bareQuotesHint)
)

// splitter cuts text into records. A line ends with LF, CRLF or CR. A quote opens
// a field only at its start, spaces aside, and is doubled or escaped within one.
type splitter struct {
	dialect
	input  *bufio.Reader
	line   int // those that have been read
	text   []byte
	fields []field
}

type field struct {
	end    int
	quoted bool
}

func newSplitter(input io.Reader, d dialect) *splitter {
	return &splitter{dialect: d, input: bufio.NewReader(input)}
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
		} else if len(s.fields) > maxFields {
			return r, errTooManyFields
		}
	}
	s.line++
	text, start := string(s.text), 0
	r.cells, r.size, r.breaks = make([]cell, len(s.fields)), len(text), s.line-r.line
	for i, f := range s.fields {
		r.cells[i], start = cell{text: text[start:f.end], quoted: f.quoted}, f.end
	}
	return r, nil
}

func (s *splitter) readField() (last bool, _ error) {
	start, quoted, spaces := len(s.text), false, true
	for {
		c, err := s.readByte()
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return true, err
		case err != nil, c == '\n', c == '\r', c == s.delimiter:
			if c == '\r' {
				s.consume('\n')
			}
			s.fields = append(s.fields, field{len(s.text), quoted})
			return c != s.delimiter, nil
		case quoted && c == ' ':
		case quoted:
			return true, errAfterQuote
		case c == s.quote && c != 0 && spaces:
			s.text, quoted = s.text[:start], true
			if err := s.readQuoted(); err != nil {
				return true, err
			}
		// Those who quote fields leave a backslash as it is in the others.
		case c == s.escape && c != 0 && s.quote == 0:
			s.text = append(s.text, s.escaped())
		default:
			s.text, spaces = append(s.text, c), spaces && c == ' '
		}
	}
}

func (s *splitter) readQuoted() error {
	for {
		c, err := s.readByte()
		switch {
		case err != nil && errors.Is(err, io.EOF):
			return errNeverClosed
		case err != nil:
			return err
		case c == s.quote:
			if s.escape == 0 || !s.consume(s.quote) {
				return nil
			}
		case c == s.escape && c != 0:
			c = s.escaped()
		case c == '\n':
			s.line++
		}
		s.text = append(s.text, c)
	}
}

// escaped takes the character that an escape protects. Before any other, the escape stands for itself.
func (s *splitter) escaped() byte {
	for _, c := range []byte{s.escape, s.quote, s.delimiter} {
		if c != 0 && s.consume(c) {
			return c
		}
	}
	if s.consume('\n') {
		s.line++
		return '\n'
	}
	return s.escape
}

func (s *splitter) readByte() (byte, error) {
	if len(s.text) > maxRowBytes {
		return 0, errRowTooLong
	}
	return s.input.ReadByte()
}

func (s *splitter) consume(wanted byte) bool {
	next, _ := s.input.Peek(1) // an error comes again at the next read
	if len(next) == 0 || next[0] != wanted {
		return false
	}
	_, _ = s.input.Discard(1)
	return true
}
