package csv

import (
	"cmp"
	"fmt"
	"math"
	"sync/atomic"
	"unicode/utf8"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
)

// span is a row or a field, by its offsets in a chunk's data.
type span struct{ start, end uint32 }

// A field without text has one of these for its start.
const (
	fieldMissing = math.MaxUint32 - iota
	fieldDefault
	fieldNull
)

func (s span) hasText() bool { return s.start < fieldNull }

// chunk is consecutive rows of the input, as they were written but in UTF-8.
type chunk struct {
	*Format
	env     *function.Env
	table   string
	account *memory.Account
	skipped *atomic.Int64
	start   rowScanner // as it was before the first row
	data    []byte
	rows    []span
	fault   error // what was wrong with the input just after the rows
	// unconverted, unless nil, is the fault that a zero byte in data stands for.
	unconverted error
}

func (c *chunk) extend(input []byte) error {
	size := len(c.data) + len(input)
	if size > cap(c.data) {
		if err := c.account.Require(int64(size)); err != nil {
			return err
		}
	}
	c.data = memory.Resize(c.account, c.data, size)
	copy(c.data[size-len(input):], input)
	return nil
}

// place finds the line on which a row ends.
func (c *chunk) place(row int) place { return c.placeWithin(row, len(c.data)) }

// placeWithin finds the last line that a row has in data[:end]. Only errors need it, so it scans again.
func (c *chunk) placeWithin(row, end int) place {
	scanner := c.start
	if len(c.rows) == 0 {
		scanner.line++
	}
	for _, r := range c.rows[:min(row+1, len(c.rows))] {
		_, _ = scanner.next(c.data[r.start:end], true) // the feed found no fault in these rows
	}
	return place{c.table, scanner.line}
}

// encodingError describes the first bad character of a row that has one.
func (c *chunk) encodingError(row int) error {
	start := int(c.rows[row].start)
	bad, err := checkUTF8(c.data[start:])
	return c.placeWithin(row, start+bad+1).wrap(cmp.Or(c.unconverted, err))
}

// rowError gives err the row's line and text.
func (c *chunk) rowError(row int, err error) error {
	if c.binary {
		return c.place(row).wrap(err)
	}
	var text []byte
	if row < len(c.rows) {
		text = c.data[c.rows[row].start:c.rows[row].end]
	}
	return c.place(row).wrap(err, `: "`, abridge(view(text)), `"`)
}

// fieldError gives err the row's line, and the column's name and text.
func (c *chunk) fieldError(row int, column, text string, err error) error {
	if c.binary {
		return c.place(row).wrap(err, ", column ", column)
	}
	return c.place(row).wrap(err, ", column ", column, `: "`, abridge(text), `"`)
}

// place is a line of the input.
type place struct {
	table string
	line  int64
}

// wrap sets err's context to the place, followed by more.
func (p place) wrap(err error, more ...string) error {
	placed := *sqlerr.From(err)
	placed.Where = fmt.Sprintf("COPY %s, line %d", p.table, p.line)
	for _, part := range more {
		placed.Where += part
	}
	return &placed
}

const shownBytes = 100

func abridge(text string) string {
	if len(text) <= shownBytes {
		return text
	}
	end := shownBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "..."
}

// view returns bytes as a string, which lasts as long as they stay unchanged.
func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }
