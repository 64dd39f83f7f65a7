package block

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Index is what is known of a segment's blocks without reading them. It is
// immutable and on the Go heap, so it may be kept for as long as it is needed.
type Index struct {
	Blocks []Info

	// source identifies the segment's rows, whatever numbers they have.
	source  xxh3.Uint128
	columns map[catalog.ColumnID]*indexedColumn
	// inline is nil unless the segment is.
	inline *inlineBlock
	// absent has the *Bounds of the columns that the segment lacks, by absentColumn.
	absent sync.Map
}

// Info describes a block.
type Info struct {
	// Number counts the table's blocks.
	Number    int64
	Rows      int
	Partition catalog.ID // 0 in a table that has none
	Slot      int32      // what the segment calls the partition
	Bucket    int
	Bytes     int64 // as stored
	// Path names the Parquet file. It is empty for an inline block.
	Path string
	// Unshredded says that it has a jsonb column, and is in a file that was written in format 1.
	Unshredded bool

	// place is the block's among all that the segment was written with.
	place int32
}

// tabletLabel is what a segment's index says of the tablet of a block.
type tabletLabel struct{ slot, bucket int32 }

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
	// A column has chunks, by their blocks' places, or is inline.
	chunks []placedChunk
	inline *vector.Vector
	// shredded is nil, or has the parts of each of the chunks.
	shredded []shreddedChunk
}

// Bounds returns the bounds of a column. Deleted rows count in them.
func (x *Index) Bounds(column catalog.Column) *Bounds {
	if stored := x.columns[column.ID]; stored != nil {
		return &stored.bounds
	}
	// A scan asks once for each block, so the answer is kept.
	key := absentColumn{id: column.ID, typ: column.Type}
	if column.Fill != nil {
		key.fill = string(appendValue(nil, column.Type, *column.Fill))
	}
	if known, found := x.absent.Load(key); found {
		return known.(*Bounds)
	}
	fill := filled(column, len(x.Blocks), nil)
	bounds := &Bounds{Min: fill, Max: fill, Nulls: make([]int64, len(x.Blocks))}
	for i, b := range x.Blocks {
		if fill.IsNull(i) && column.ID != catalog.RowID.ID {
			bounds.Nulls[i] = int64(b.Rows)
		}
	}
	x.absent.Store(key, bounds)
	return bounds
}

// absentColumn has more than the id, which transactions that have not committed may each give to a column of their own.
type absentColumn struct {
	id   catalog.ColumnID
	typ  types.Type
	fill string
}

// filled returns the values of a column in rows that were written without it.
func filled(column catalog.Column, rows int, account *memory.Account) *vector.Vector {
	value := types.Null
	if column.Fill != nil {
		value = *column.Fill
	}
	if one := vector.FromValues(column.Type, value); one.Layout == types.LayoutBytes && !value.Null {
		one.Len, one.Codes, one.Dictionary, one.Constant = rows, memory.Zeroed[int32](account, rows), vector.NewDictionaryID(), true
		return one
	}
	b := vector.NewBuilder(column.Type, account)
	b.AppendRows(vector.FromValues(column.Type, value), make([]int32, rows))
	return b.Vector()
}

// size returns about the bytes that x keeps alive.
func (x *Index) size() int64 {
	const columnOverhead = 1024
	size := len(x.Blocks) * int(unsafe.Sizeof(Info{}))
	if x.inline != nil {
		size += len(x.inline.source) + 4*len(x.inline.ends)
	}
	for _, c := range x.columns {
		size += columnOverhead + c.bounds.Min.Size() + c.bounds.Max.Size() + len(c.chunks)*int(8+unsafe.Sizeof(placedChunk{}))
		for i := range c.shredded {
			size += c.shredded[i].size()
		}
		if c.inline != nil {
			size += cap(c.inline.Data) + 8*cap(c.inline.Offsets) + cap(c.inline.Nulls)
		}
	}
	return int64(size)
}

// selected returns the blocks of x, an index as it was written, that are in a segment now, with their numbers and partitions.
func (x *Index) selected(segment *catalog.Segment) *Index {
	partitions := make(map[tabletLabel]catalog.ID, len(segment.Tablets))
	for _, t := range segment.Tablets {
		partitions[tabletLabel{t.Slot, t.Bucket}] = t.Partition
	}
	now := &Index{source: x.source, inline: x.inline, columns: make(map[catalog.ColumnID]*indexedColumn, len(x.columns))}
	var places []int32
	for _, b := range x.Blocks {
		if b.Path == "" {
			b.Slot, b.Bucket = segment.Tablets[0].Slot, int(segment.Tablets[0].Bucket)
		}
		_, gone := slices.BinarySearch(segment.Gone, b.place)
		if partition, kept := partitions[tabletLabel{b.Slot, int32(b.Bucket)}]; kept && !gone {
			b.Number, b.Partition = segment.FirstBlock+int64(b.place), partition
			now.Blocks, places = append(now.Blocks, b), append(places, b.place)
		}
	}
	for id, c := range x.columns {
		now.columns[id] = c
		if len(places) < len(x.Blocks) {
			now.columns[id] = &indexedColumn{typ: c.typ, bounds: c.bounds.at(places), chunks: c.chunks, shredded: c.shredded}
		}
	}
	return now
}

func (b *Bounds) at(places []int32) Bounds {
	least, greatest, nulls := vector.NewBuilder(b.Min.Type, nil), vector.NewBuilder(b.Max.Type, nil), make([]int64, len(places))
	least.AppendRows(b.Min, places)
	greatest.AppendRows(b.Max, places)
	vector.Gather(nulls, b.Nulls, places)
	return Bounds{least.Vector(), greatest.Vector(), nulls}
}

func (x *Index) addStored(stored *storedIndex) error {
	for i, b := range stored.Blocks {
		if b.File < 0 || b.File >= len(stored.Files) {
			return errMalformed
		}
		x.Blocks = append(x.Blocks, Info{Rows: b.Rows, Bucket: int(b.Bucket), Bytes: b.Bytes, Path: stored.Files[b.File], place: int32(i), Slot: b.Slot})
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
		if err := cmp.Or(in.err, x.addParts(c, column.Parts)); err != nil {
			return err
		}
		c.bounds.Min, c.bounds.Max, x.columns[column.ID] = least.Vector(), greatest.Vector(), c
	}
	return nil
}

func (x *Index) addInline(segment *catalog.Segment, b *inlineBlock) error {
	x.inline = b
	x.Blocks = []Info{{Rows: int(segment.Rows), Bytes: int64(len(segment.Inline))}}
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
