package parquetfile

import (
	"errors"
	"fmt"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// ReadGroup gives emit the columns at some positions of one row group, in borrowed batches.
func (f *File) ReadGroup(group int, positions []int, emit func(*vector.Batch) error) error {
	var held holding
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
	held  *holding
	out   *vector.Builder

	leaf  leaf
	chunk *chunkReader
	// more says that chunk is at an entry which has not been read.
	more     bool
	elements *vector.Builder
	encoded  []byte
}

func (c *cursor) read(rows int) (err error) {
	defer c.file.explain(&err, c.place)
	if c.refusal != nil {
		return c.refusal
	}
	if c.chunk == nil {
		err = c.open()
	}
	for c.out.Reset(); c.out.Len() < rows && err == nil; {
		switch {
		case !c.more:
			return errors.New("it has fewer values than rows")
		case c.listed > 0:
			err = c.readList()
		default:
			err = c.readValue(c.out)
		}
	}
	return err
}

func (c *cursor) open() error {
	stored := &c.file.footer.RowGroups[c.group].Columns[c.values.chunk].MetaData
	pages, err := newPageReader(c.file.input, c.file.size, stored, c.held)
	if err != nil {
		return err
	}
	if c.leaf, err = leafOf(c.file.env, c.values.SchemaElement); err != nil {
		return err
	}
	c.chunk, c.elements = &chunkReader{column: c.values, pages: pages, left: stored.NumValues}, vector.NewBuilder(c.leaf.typ, nil)
	return c.advance()
}

func (c *cursor) advance() (err error) {
	c.more, err = c.chunk.advance()
	return err
}

func (c *cursor) readValue(out *vector.Builder) error {
	if c.chunk.definition < c.values.definition {
		out.AppendNull()
		return c.advance()
	}
	v, err := c.chunk.value()
	if err == nil {
		err = c.leaf.append(v, out)
	}
	if err != nil {
		return err
	}
	return c.advance()
}

func (c *cursor) readList() error {
	if level := c.chunk.definition; level < c.listed {
		c.out.AppendValue(types.Value{Null: level < c.listed-1, Bytes: string(types.AppendDimensions(nil, nil))})
		return c.advance()
	}
	for c.elements.Reset(); c.elements.Len() == 0 || c.more && c.chunk.repetition > 0; {
		if err := c.readValue(c.elements); err != nil {
			return err
		}
	}
	elements := c.elements.Vector()
	c.encoded = types.AppendDimensions(c.encoded[:0], []types.Dimension{{Length: int32(elements.Len), Lower: 1}})
	for i := range elements.Len {
		c.encoded = types.AppendElement(c.encoded, elements.Type, elements.Peek(i))
	}
	c.out.AppendBytes(c.encoded)
	return nil
}
