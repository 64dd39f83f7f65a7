package csv

import (
	"bytes"
	"math/bits"
	"strings"

	"github.com/shoaldb/shoal/sql/value/memory"
)

// splitter cuts a run of a chunk's rows into fields.
type splitter struct {
	*Format
	account *memory.Account
	// text is the rows, and after them the fields that had to be rewritten.
	// Being a copy, it stays in the processor's cache while columns are converted.
	text []byte
	rows []span
	// stops marks the delimiters, the quotes or backslashes, and each row's end.
	stops marks
	// Field c of row r is fields[c*stride+r].
	fields []span
	stride int
	// forcing is false for a header, which the FORCE options leave alone.
	forcing bool
}

func newSplitter(c *chunk, stride int) *splitter {
	return &splitter{
		Format: c.Format, account: c.account, stride: stride, forcing: true,
		rows:   memory.Make[span](c.account, stride),
		fields: memory.Make[span](c.account, stride*len(c.columns)),
	}
}

// load takes rows of data as far as their encoding is sound, and reports whether that is all of them.
func (s *splitter) load(data []byte, rows []span) bool {
	base := rows[0].start
	bad, err := checkUTF8(data[base:rows[len(rows)-1].end])
	for err != nil && len(rows) > 0 && rows[len(rows)-1].end > base+uint32(bad) {
		rows = rows[:len(rows)-1]
	}
	s.rows = s.rows[:len(rows)]
	if len(rows) == 0 {
		return false
	}
	s.copyRows(data, rows)
	special := byte('\\')
	if s.csv {
		special = s.quote
	}
	s.stops = memory.Resize(s.account, s.stops, len(s.text)/64+1)
	s.stops.find(s.text, s.delimiter, special)
	for _, row := range s.rows {
		s.stops.set(row.end)
	}
	return err == nil
}

// copyRows fills text and rows, leaving room to rewrite every field.
func (s *splitter) copyRows(data []byte, rows []span) {
	base := rows[0].start
	data = data[base:rows[len(rows)-1].end]
	s.text = append(memory.Resize(s.account, s.text[:0], 2*len(data))[:0], data...)
	for i, row := range rows {
		s.rows[i] = span{row.start - base, row.end - base}
	}
}

// split finds the fields of a row, and returns how many it has. Any beyond the
// columns are only counted.
func (s *splitter) split(row int) (int, error) {
	at, end := s.rows[row].start, s.rows[row].end
	columns := len(s.columns)
	if columns == 0 && at == end {
		return 0, nil
	}
	column := 0
	for ; at <= end; column++ {
		column, at = s.splitPlain(row, column, at)
		if at > end {
			break
		}
		field, stop, err := s.anyField(column, at, end)
		if err != nil {
			return 0, err
		}
		at = stop + 1
		if column < columns {
			s.fields[column*s.stride+row] = field
		}
	}
	for absent := column; absent < columns; absent++ {
		s.fields[absent*s.stride+row] = span{start: fieldMissing}
	}
	return column, nil
}

// splitPlain takes fields for as long as they can only be their own text, and returns
// the next one's column and start. It calls nothing, so that it runs in registers.
func (s *splitter) splitPlain(row, column int, at uint32) (int, uint32) {
	if s.hasDefault {
		return column, at
	}
	end, nullLength := s.rows[row].end, uint32(len(s.null))
	base := at &^ 63
	word := s.stops[base/64] >> (at % 64) << (at % 64)
	for slot := column*s.stride + row; slot < len(s.fields) && at <= end; slot += s.stride {
		for word == 0 {
			base += 64
			word = s.stops[base/64]
		}
		stop := base + uint32(bits.TrailingZeros64(word))
		if stop != end && s.text[stop] != s.delimiter || stop-at == nullLength {
			break
		}
		s.fields[slot] = span{at, stop}
		column, at, word = column+1, stop+1, word&(word-1)
	}
	return column, at
}

// anyField reads the field that starts at at, and also returns where it stops.
func (s *splitter) anyField(column int, at, end uint32) (field span, stop uint32, err error) {
	stop = s.stops.next(at)
	switch {
	case stop == end || s.text[stop] == s.delimiter:
		return s.bareField(column, span{at, stop}), stop, nil
	case !s.csv:
		return s.backslashedField(column, at, end)
	}
	field, stop, err = s.quotedField(at, end)
	if s.isForced(s.forceNull, column) && s.textOf(field) == s.null {
		field = span{start: fieldNull}
	}
	return field, stop, err
}

func (s *splitter) textOf(field span) string { return view(s.text[field.start:field.end]) }

func (s *splitter) isForced(columns []bool, column int) bool {
	return s.forcing && column < len(columns) && columns[column]
}

// bareField recognizes the markers.
func (s *splitter) bareField(column int, field span) span {
	switch text := s.textOf(field); {
	case text == s.null && !s.isForced(s.forceNotNull, column):
		return span{start: fieldNull}
	case s.hasDefault && text == s.defaultMarker:
		return span{start: fieldDefault}
	}
	return field
}

func (s *splitter) quotedField(at, end uint32) (field span, stop uint32, err error) {
	text := s.text[:end]
	if text[at] == s.quote {
		// Most quoted fields are one run with nothing escaped, and need no rewriting.
		inner := text[at+1:]
		length := bytes.IndexByte(inner, s.quote)
		stop = at + uint32(length) + 2
		if length >= 0 && (stop == end || text[stop] == s.delimiter) &&
			(s.escape == s.quote || bytes.IndexByte(inner[:length], s.escape) < 0) {
			return span{at + 1, stop - 1}, stop, nil
		}
	}
	out, quoted := s.text, false
	for ; at < end && (quoted || text[at] != s.delimiter); at++ {
		switch c := text[at]; {
		case quoted && c == s.escape && at+1 < end && (text[at+1] == s.quote || text[at+1] == s.escape):
			at++
			out = append(out, text[at])
		case c == s.quote:
			quoted = !quoted
		default:
			out = append(out, c)
		}
	}
	if quoted {
		return span{}, 0, malformed("unterminated CSV quoted field")
	}
	return s.rewritten(out), at, nil
}

// rewritten returns the field that out, an extension of text, ends with.
func (s *splitter) rewritten(out []byte) span {
	field := span{uint32(len(s.text)), uint32(len(out))}
	s.text = out
	return field
}

func (s *splitter) backslashedField(column int, at, end uint32) (field span, stop uint32, err error) {
	rawEnd := end
	for stop = s.stops.next(at); stop < end && s.text[stop] == '\\'; stop = s.stops.next(min(stop+2, end)) {
		if stop+1 == end {
			rawEnd = stop // a backslash that ends the input is dropped
		}
	}
	raw := span{at, min(stop, rawEnd)}
	field = s.bareField(column, raw)
	if !field.hasText() {
		return field, stop, nil
	}
	field = s.rewritten(unescape(s.text, s.textOf(raw)))
	_, err = checkUTF8(s.text[field.start:])
	return field, stop, err
}

// The letters that follow a backslash, and the controls that they stand for.
const (
	controlLetters = "bfnrtv"
	controlBytes   = "\b\f\n\r\t\v"
)

func unescape(dst []byte, raw string) []byte {
	for {
		plain, rest, found := strings.Cut(raw, `\`)
		dst = append(dst, plain...)
		if !found {
			return dst
		}
		c, size := rest[0], 1
		if octal, digits := leadingDigits(rest, 8, 3); digits > 0 {
			c, size = octal, digits
		} else if hex, digits := leadingDigits(rest[1:], 16, 2); c == 'x' && digits > 0 {
			c, size = hex, 1+digits
		} else if i := strings.IndexByte(controlLetters, c); i >= 0 {
			c = controlBytes[i]
		}
		dst, raw = append(dst, c), rest[size:]
	}
}

// leadingDigits reads up to limit digits, keeping the low byte of their value.
func leadingDigits(text string, base, limit int) (value byte, count int) {
	for ; count < min(limit, len(text)); count++ {
		c := text[count]
		if c >= 'A' && c <= 'F' {
			c += 'a' - 'A'
		}
		digit := strings.IndexByte("0123456789abcdef"[:base], c)
		if digit < 0 {
			break
		}
		value = value*byte(base) + byte(digit)
	}
	return value, count
}
