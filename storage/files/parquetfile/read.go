package parquetfile

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// ReadGroup gives emit the columns at some positions of one row group, in borrowed batches. None may be of type Unknown.
func (f *File) ReadGroup(group int, positions []int, emit func(*vector.Batch) error) error {
	var held memory.Meter
	cursors := make([]*cursor, len(positions))
	for i, position := range positions {
		cursors[i] = &cursor{file: f, field: &f.fields[position], group: group, held: &held, out: vector.NewBuilder(f.columns[position].Type, nil)}
		cursors[i].place = fmt.Sprintf(`, row group %d, column "%s"`, group+1, f.columns[position].Name)
	}
	batch := vector.Batch{Columns: make([]*vector.Vector, len(cursors))}
	for left := f.footer.RowGroups[group].NumRows; left > 0; left -= int64(batch.Len) {
		batch.Len = int(min(left, vector.BatchSize))
		for i, c := range cursors {
			if err := c.read(batch.Len); err != nil {
				return err
			}
			batch.Columns[i] = c.out.Vector()
		}
		if err := emit(&batch); err != nil {
			return err
		}
	}
	return nil
}

// cursor is a place in one column of one row group.
type cursor struct {
	*field
	file  *File
	group int
	place string
	held  *memory.Meter
	out   *vector.Builder

	leaves []*leafReader
	// readRow is nil until the leaves are open.
	readRow func() error
}

var errFewValues = errors.New("it has fewer values than rows")

func (c *cursor) read(rows int) (err error) {
	defer c.file.explain(&err, c.place)
	if c.refusal != nil {
		return c.refusal
	}
	if c.readRow == nil {
		err = c.open()
	}
	for c.out.Reset(); c.out.Len() < rows && err == nil; {
		for _, l := range c.leaves {
			if !l.more {
				return errFewValues
			} else if l.repetition > 0 {
				return errors.New("a row starts within a list")
			}
		}
		err = c.readRow()
	}
	return err
}

func (c *cursor) open() error {
	for _, column := range c.file.leaves[c.node.chunk:][:c.node.leaves] {
		stored := &c.file.footer.RowGroups[c.group].Columns[column.chunk].MetaData
		pages, err := newPageReader(c.file.input, c.file.size, stored, c.held)
		if err != nil {
			return err
		}
		l := &leafReader{chunkReader: chunkReader{column: column, pages: pages, left: stored.NumValues}}
		if l.leaf, err = leafOf(c.file.env, column.SchemaElement); err != nil {
			return err
		}
		if err := l.step(); err != nil {
			return err
		}
		c.leaves = append(c.leaves, l)
	}
	switch first := c.leaves[0]; {
	case c.form == primitive:
		c.readRow = func() error { return first.readValue(c.out) }
	case c.isArray():
		c.readRow = c.arrayReader(first)
	default:
		c.readRow = c.jsonReader()
	}
	return nil
}

func (c *cursor) arrayReader(l *leafReader) func() error {
	builder := vector.NewBuilder(l.typ, nil)
	var encoded []byte
	var meter memory.Meter
	return func() error {
		if l.definition < c.entries.definition {
			c.out.AppendValue(types.Value{Null: l.definition < c.defined, Bytes: string(types.AppendDimensions(nil, nil))})
			return l.step()
		}
		for builder.Reset(); builder.Len() == 0 || l.more && l.repetition > 0; {
			if err := cmp.Or(l.readValue(builder), checkValueSize(&meter, builder.Size())); err != nil {
				return err
			}
		}
		elements := builder.Vector()
		encoded = types.AppendDimensions(encoded[:0], []types.Dimension{{Length: int32(elements.Len), Lower: 1}})
		for i := range elements.Len {
			encoded = types.AppendElement(encoded, elements.Type, elements.Peek(i))
		}
		c.out.AppendBytes(encoded)
		return nil
	}
}

func (c *cursor) jsonReader() func() error {
	a, parser := newAssembler(c.file.env, c.leaves), codec.NewParser(c.file.env, types.JSONB)
	return func() error {
		if a.first(c.shape).definition < c.defined {
			c.out.AppendNull()
			return a.pass(c.shape)
		}
		a.json = a.json[:0]
		if err := a.write(c.shape); err != nil {
			return err
		}
		json := string(a.json)
		if err := codec.CheckEncoding(json); err != nil {
			return err
		}
		return parser.Parse(json, c.out)
	}
}

// leafReader is a place in one primitive column.
type leafReader struct {
	chunkReader
	leaf
	// more says that it is at an entry which has not been read.
	more bool
}

func (l *leafReader) step() (err error) {
	l.more, err = l.advance()
	return err
}

func (l *leafReader) readValue(out *vector.Builder) error {
	if l.definition < l.column.definition {
		out.AppendNull()
		return l.step()
	}
	v, err := l.value()
	if err == nil {
		err = l.append(v, out)
	}
	if err != nil {
		return err
	}
	return l.step()
}
