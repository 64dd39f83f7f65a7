package block

import (
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// Index is what is known of a segment's blocks without reading them. It is
// immutable and on the Go heap, so it may be kept for as long as it is needed.
type Index struct {
	Blocks []Info

	// source identifies the segment's rows, whatever numbers they have.
	source  xxh3.Uint128
	columns map[catalog.ColumnID]*indexedColumn
}

// Info describes a block.
type Info struct {
	// Number counts the table's blocks.
	Number    int64
	Rows      int
	Partition catalog.ID // 0 in a table that has none
	Bucket    int
	Bytes     int64 // as stored
	// Path names the Parquet file. It is empty for an inline block.
	Path string
}

// Bounds describes one column of a segment, with a row for each block.
type Bounds struct {
	// No value lies beyond Min or Max, which need not be values of the column. Each
	// is null if the block has only nulls, or if it is unknown.
	Min, Max *vector.Vector
	Nulls    []int64
}

type indexedColumn struct {
	typ    types.Type
	bounds Bounds
	// A column has chunks, or is inline.
	chunks []placedChunk
	inline *vector.Vector
}

// Bounds returns the bounds of a column. One that the segment lacks is all null.
func (x *Index) Bounds(column catalog.Column) *Bounds {
	if stored := x.columns[column.ID]; stored != nil {
		return &stored.bounds
	}
	nothing := allNull(column.Type, len(x.Blocks))
	bounds := &Bounds{Min: nothing, Max: nothing}
	for _, b := range x.Blocks {
		bounds.Nulls = append(bounds.Nulls, int64(b.Rows))
	}
	return bounds
}

func allNull(t types.Type, rows int) *vector.Vector {
	b := vector.NewBuilder(t, nil)
	b.AppendNulls(rows)
	return b.Vector()
}

// size returns about the bytes that x takes.
func (x *Index) size() int64 {
	const columnOverhead = 1024
	size := len(x.Blocks) * int(unsafe.Sizeof(Info{}))
	for _, c := range x.columns {
		size += columnOverhead + c.bounds.Min.Size() + c.bounds.Max.Size() + len(c.chunks)*int(8+unsafe.Sizeof(placedChunk{}))
		if c.inline != nil {
			size += cap(c.inline.Data) + 8*cap(c.inline.Offsets) + cap(c.inline.Nulls)
		}
	}
	return int64(size)
}

func (x *Index) addStored(stored *storedIndex, firstBlock int64) error {
	for i, b := range stored.Blocks {
		if b.File < 0 || b.File >= len(stored.Files) {
			return errMalformed
		}
		x.Blocks = append(x.Blocks, Info{firstBlock + int64(i), b.Rows, b.Partition, b.Bucket, b.Bytes, stored.Files[b.File]})
	}
	for _, column := range stored.Columns {
		t, err := column.Type()
		if err != nil {
			return err
		}
		c, in := &indexedColumn{typ: t}, cursor{rest: column.Chunks}
		least, greatest := vector.NewBuilder(t, nil), vector.NewBuilder(t, nil)
		for i := range x.Blocks {
			c.chunks = append(c.chunks, unpackChunk(&in))
			c.bounds.Nulls = append(c.bounds.Nulls, c.chunks[i].nulls)
			least.AppendValue(in.value(t))
			greatest.AppendValue(in.value(t))
		}
		if in.err != nil {
			return in.err
		}
		c.bounds.Min, c.bounds.Max, x.columns[column.ID] = least.Vector(), greatest.Vector(), c
	}
	return nil
}

func (x *Index) addInline(segment *catalog.Segment) error {
	b, err := Inline(segment.Inline).decode()
	if err != nil {
		return err
	}
	x.Blocks = []Info{{segment.FirstBlock, int(segment.Rows), b.partition, b.bucket, int64(len(segment.Inline)), ""}}
	var rows []int32
	for i, column := range b.columns {
		t, v := column.Type, b.vectors[i]
		if v.Len != int(segment.Rows) {
			return errMalformed
		}
		least, greatest := types.Null, types.Null
		values := present(v, vector.NewBuilder(t, nil), &rows)
		if values.Len > 0 {
			least, greatest = boundsOf(values)
		}
		bounds := Bounds{vector.FromValues(t, least), vector.FromValues(t, greatest), []int64{int64(v.Len - values.Len)}}
		x.columns[column.ID] = &indexedColumn{typ: t, bounds: bounds, inline: v}
	}
	return nil
}
