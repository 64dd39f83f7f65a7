package csv

import (
	"io"

	"github.com/shoaldb/shoal/sql/function"
)

// checkHeader judges a chunk that holds the header, or nothing if the input is empty.
func (c *chunk) checkHeader() error {
	if c.fault != nil {
		return c.fault
	}
	rows := c.rows
	if len(rows) == 0 {
		rows = []span{{}}
	}
	s := newSplitter(c, 1)
	s.forcing = false
	if !s.load(c.data, rows) {
		return c.encodingError(0)
	}
	if c.header != headerMatched {
		return nil
	}
	if err := s.matchNames(); err != nil {
		return c.rowError(0, err)
	}
	return nil
}

func (s *splitter) matchNames() error {
	count, err := s.split(0)
	if err != nil {
		return err
	}
	if count != len(s.columns) {
		return malformed("wrong number of fields in header line: got %d, expected %d", count, len(s.columns))
	}
	for i, column := range s.columns {
		const mismatch = `column name mismatch in header line field %d: got %s, expected "%s"`
		name := s.defaultMarker
		if field := s.fields[i]; field.start == fieldNull {
			return malformed(mismatch, i+1, `null value ("`+s.null+`")`, column.Name)
		} else if field.hasText() {
			name = s.textOf(field)
		}
		if name != column.Name {
			return malformed(mismatch, i+1, `"`+name+`"`, column.Name)
		}
	}
	return nil
}

// CountFields returns how many the first line of an input has, or -1 if that cannot be told.
func (f *Format) CountFields(env *function.Env, input io.Reader) int {
	feed := f.NewFeed(env, Source{Input: input})
	if f.binary || feed.refill() != nil {
		return -1
	}
	c, err := feed.cut(1)
	if err != nil {
		return -1
	}
	defer c.account.Close()
	s := newSplitter(c, 1)
	if len(c.rows) == 0 || !s.load(c.data, c.rows) {
		return -1
	}
	count, err := s.split(0)
	if err != nil {
		return -1
	}
	return count
}
