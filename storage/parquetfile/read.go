package parquetfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"

	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// ReadGroup gives emit the columns at some positions of one row group, in borrowed batches.
func (f *File) ReadGroup(group int, positions []int, emit func(*vector.Batch) error) error {
	cursors := make([]*cursor, len(positions))
	for i, position := range positions {
		cursors[i] = &cursor{file: f, field: &f.fields[position], group: group, out: vector.NewBuilder(f.columns[position].Type, nil)}
		cursors[i].place = fmt.Sprintf(`, row group %d, column "%s"`, group+1, f.columns[position].Name)
		defer cursors[i].close()
	}
	batch := vector.Batch{Columns: make([]*vector.Vector, len(cursors))}
	for left := f.file.Metadata().RowGroups[group].NumRows; left > 0; left -= int64(batch.Len) {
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
	out   *vector.Builder

	leaf     leaf
	widened  bool
	pages    parquet.Pages
	page     parquet.Page
	reader   parquet.ValueReader
	buffer   [512]parquet.Value
	unread   []parquet.Value
	elements *vector.Builder
	encoded  []byte
}

func (c *cursor) read(rows int) (err error) {
	defer c.file.explain(&err, c.place)
	if c.refusal != nil {
		return c.refusal
	}
	if c.pages == nil {
		if err := c.open(); err != nil {
			return err
		}
	}
	for c.out.Reset(); c.out.Len() < rows && err == nil; {
		if err = c.fill(); errors.Is(err, io.EOF) {
			return errors.New("it has fewer values than rows")
		} else if err == nil && c.listed > 0 {
			err = c.readList()
		} else if err == nil {
			err = c.readValue(c.out)
		}
	}
	return err
}

func (c *cursor) open() (err error) {
	file, column := c.file.file, c.values.Index()
	if c.widened = needsWidening(&file.Metadata().RowGroups[c.group].Columns[column].MetaData); c.widened {
		if file, err = c.file.wide(); err != nil {
			return err
		}
	}
	c.leaf, err = leafOf(c.file.env, c.element)
	c.pages, c.elements = file.RowGroups()[c.group].ColumnChunks()[column].Pages(), vector.NewBuilder(c.leaf.typ, nil)
	return err
}

// fill makes sure that there is an unread value, or returns io.EOF.
func (c *cursor) fill() (err error) {
	for len(c.unread) == 0 {
		if c.reader == nil {
			c.releasePage()
			if c.page, err = c.pages.ReadPage(); err != nil {
				return err
			}
			c.reader = c.page.Values()
		}
		n, err := c.reader.ReadValues(c.buffer[:])
		if c.unread = c.buffer[:n]; errors.Is(err, io.EOF) {
			c.reader = nil
		} else if err != nil {
			return err
		} else if n == 0 {
			return io.ErrNoProgress
		}
	}
	return nil
}

func (c *cursor) readValue(out *vector.Builder) error {
	v := c.unread[0]
	if c.unread = c.unread[1:]; v.DefinitionLevel() < c.values.MaxDefinitionLevel() {
		out.AppendNull()
		return nil
	}
	if c.widened {
		v = parquet.Int32Value(int32(v.Int64()))
	}
	return c.leaf.append(v, out)
}

func (c *cursor) readList() error {
	if level := c.unread[0].DefinitionLevel(); level < c.listed {
		c.unread = c.unread[1:]
		c.out.AppendValue(types.Value{Null: level < c.listed-1, Bytes: string(types.AppendDimensions(nil, nil))})
		return nil
	}
	for c.elements.Reset(); c.elements.Len() == 0 || len(c.unread) > 0 && c.unread[0].RepetitionLevel() > 0; {
		if err := c.readValue(c.elements); err != nil {
			return err
		}
		if err := c.fill(); err != nil && !errors.Is(err, io.EOF) {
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

func (c *cursor) releasePage() {
	if c.page != nil {
		parquet.Release(c.page)
		c.page = nil
	}
}

func (c *cursor) close() {
	if c.releasePage(); c.pages != nil {
		_ = c.pages.Close() // it only returns buffers
	}
}
