// Package jsonfile reads and writes records of JSON: values one after another, as in JSON Lines, or the elements of one array.
//
// A record is an object whose keys are columns, or is taken whole. Reading has two stages: the text is cut
// between records, which for JSON Lines takes no pass over it, and workers then split and convert each chunk.
package jsonfile

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// WholeColumn names the one column of records that are taken whole.
const WholeColumn = "json"

// File is an open file. It can be read once.
type File struct {
	name   string
	cutter cutter
	sample []*chunk

	// unkeyed says that a record was not an object.
	unkeyed   bool
	keys      []string
	types     []types.Type
	positions map[string]int
}

// Open reads a sample of what bytestream.Text gave. Errors give name as the file's.
func Open(name string, text io.Reader, sampleSize int64) (*File, error) {
	f := &File{name: name, cutter: newCutter(text), positions: map[string]int{}}
	for size := int64(0); size < sampleSize; {
		c, err := f.surveyNext()
		if err != nil {
			return nil, err
		} else if c == nil {
			break
		}
		f.sample, size = append(f.sample, c), size+int64(len(c.data))
	}
	return f, nil
}

// SurveyAll adds the rest of the file to the sample. It cannot be read after that.
func (f *File) SurveyAll(ctx context.Context) error {
	for ctx.Err() == nil {
		c, err := f.surveyNext()
		if c == nil {
			return err
		}
		f.cutter.recycle(c)
	}
	return context.Cause(ctx)
}

func (f *File) surveyNext() (*chunk, error) {
	c, err := f.cutter.next()
	if err != nil {
		return nil, tabular.Placed(err, f.name, f.cutter.line)
	} else if c == nil {
		return nil, nil
	}
	s := c.scanner()
	for s.more() {
		if s.atObject() {
			s.members(f.note)
		} else {
			f.unkeyed = true
			s.value()
		}
	}
	if s.err != nil {
		return nil, c.placed(s.err, f.name, s.start)
	}
	return c, nil
}

// note stops taking new keys once there are too many for a table.
func (f *File) note(quotedKey, value string) error {
	key, err := jsontext.Unquote(quotedKey)
	position, known := f.positions[key]
	if err != nil || !known && len(f.keys) > tabular.MaxColumns {
		return err
	}
	if !known {
		position, key = len(f.keys), strings.Clone(key)
		f.keys, f.types, f.positions[key] = append(f.keys, key), append(f.types, types.Unknown), position
	}
	if seen := f.types[position]; seen != types.JSONB && (seen != types.Text || value[0] != '"') {
		f.types[position] = Widen(seen, typeOf(value))
	}
	return nil
}

// Keyed reports whether every record of the sample is an object.
func (f *File) Keyed() bool { return !f.unkeyed }

// Columns returns one for each key of the sample, in the order in which they first came.
func (f *File) Columns() (columns []catalog.Column) {
	for position, name := range tabular.Names(f.keys) {
		columns = append(columns, catalog.Column{Name: name, Type: f.types[position]})
	}
	return columns
}

// Text returns the file's text, in place of a Feed.
func (f *File) Text() io.Reader {
	var parts []io.Reader
	for _, c := range f.sample {
		parts = append(parts, bytes.NewReader(c.data))
	}
	return io.MultiReader(append(parts, bytes.NewReader(f.cutter.rest), f.cutter.input)...)
}
