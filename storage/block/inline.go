package block

import (
	"bytes"
	"encoding/binary"
	"maps"
	"sort"
	"sync/atomic"
	"weak"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A write goes inline if it has no more than so many bytes of vectors, and tablets.
const (
	maxInlineBytes   = 32 << 10
	maxInlineTablets = 64
)

// NegligibleInline is about what a segment in files takes in memory, so moving fewer bytes to files saves nothing.
const NegligibleInline = 2 << 10

// Inline is rows of one tablet that are kept in the commit log: a length-prefixed
// header that gives their fields, and then their values, row by row. So rows are
// added to a block by appending their bytes, and none of its ordinals change.
type Inline []byte

// FitsInline reports whether a whole write is too small to be worth files.
func FitsInline(table *catalog.Table, rows, bytes, tablets int) bool {
	return rows < table.RowsPerBlock && bytes <= maxInlineBytes && tablets <= maxInlineTablets
}

// WriteInline returns a segment that keeps one tablet's rows inline.
func WriteInline(table *catalog.Table, tablet Tablet, b *vector.Batch) Written {
	var header []byte
	for _, column := range table.Columns {
		f := FieldOf(column)
		header = binary.AppendUvarint(header, uint64(f.ID))
		header = binary.AppendUvarint(header, uint64(f.OID))
		header = append(header, byte(len(f.Modifier)))
		for _, part := range f.Modifier {
			header = binary.AppendVarint(header, int64(part))
		}
	}
	rows := append(binary.AppendUvarint(nil, uint64(len(header))), header...)
	for row := range b.Len {
		for i, column := range b.Columns {
			rows = appendValue(rows, table.Columns[i].Type, column.Peek(row))
		}
	}
	tablet.Blocks, tablet.Rows = 1, int64(b.Len)
	return Written{Blocks: 1, Rows: tablet.Rows, Bytes: int64(len(rows)), Tablets: []Tablet{tablet}, Inline: rows}
}

func (in Inline) split() (header, values []byte) {
	c := cursor{rest: in}
	header = c.take(c.unsigned())
	return header, c.rest
}

// Values returns the rows without their header.
func (in Inline) Values() []byte {
	_, values := in.split()
	return values
}

// Accepts reports whether the Values of more can be appended to in.
func (in Inline) Accepts(more Inline) bool {
	mine, _ := in.split()
	theirs, _ := more.split()
	return bytes.Equal(mine, theirs)
}

// inlineBlock is an Inline, decoded on the Go heap.
type inlineBlock struct {
	columns []catalog.Column
	vectors []*vector.Vector
	// source is what was decoded, and ends says where each of its rows does.
	source Inline
	ends   []int32
}

func (in Inline) decode() (*inlineBlock, error) { return in.decodeAfter(nil) }

// decodeAfter copies the rows that in begins with from another block, which may be nil, if that begins with them too.
// A block that grows by a row at a time is read at each size, and would otherwise be decoded whole each time.
func (in Inline) decodeAfter(earlier *inlineBlock) (*inlineBlock, error) {
	header, values := in.split()
	c := cursor{rest: header}
	b := &inlineBlock{source: in}
	var columnTypes []types.Type
	for len(c.rest) > 0 {
		f := Field{ID: catalog.ColumnID(c.unsigned()), OID: uint32(c.unsigned())}
		for range min(c.unsigned(), 2) {
			f.Modifier = append(f.Modifier, int32(c.signed()))
		}
		t, err := f.Type()
		if err != nil {
			return nil, err
		}
		b.columns, columnTypes = append(b.columns, catalog.Column{ID: f.ID, Type: t}), append(columnTypes, t)
	}
	rows := vector.NewTable(columnTypes, nil)
	if shared := earlier.rowsSharedWith(in); shared > 0 {
		for i, column := range rows.Columns {
			known := earlier.vectors[i].Slice(0, shared)
			if vector.CountMarks(known.Nulls) == 0 {
				known.Nulls = nil
			}
			column.Reserve(shared+1, 0)
			column.AppendVector(&known)
		}
		b.ends = append(make([]int32, 0, shared+1), earlier.ends[:shared]...)
		values = in[b.ends[shared-1]:]
	}
	for c.rest = values; len(c.rest) > 0 && len(columnTypes) > 0; {
		for i, column := range rows.Columns {
			column.AppendValue(c.value(columnTypes[i]))
		}
		b.ends = append(b.ends, int32(len(in)-len(c.rest)))
	}
	b.vectors = rows.Batch().Columns
	return b, c.err
}

// rowsSharedWith counts the first rows of b, which may be nil, that another block has under the same header.
func (b *inlineBlock) rowsSharedWith(other Inline) int {
	if b == nil {
		return 0
	}
	shares := func(row int) bool { return bytes.HasPrefix(other, b.source[:b.ends[row]]) }
	if len(b.ends) == 0 || shares(len(b.ends)-1) {
		return len(b.ends)
	}
	return sort.Search(len(b.ends), func(row int) bool { return !shares(row) })
}

// recentInline finds the last version of an inline block that was decoded, for as long as an index holds it.
type recentInline [256]atomic.Pointer[inlineVersion]

type inlineVersion struct {
	rows weak.Pointer[inlineBlock]
	key  indexKey
}

// inlineIndex returns the index of an inline segment, which will be cached under a key. It evicts
// the version that the segment has grown from, or a stream of small writes would fill the cache with them.
func (r *Reader) inlineIndex(key indexKey, segment *catalog.Segment) (*Index, error) {
	const telling = 64 // bytes, enough for the header and a row of a narrow table
	slot := &r.inline[xxh3.HashSeed(segment.Inline[:min(len(segment.Inline), telling)], uint64(segment.FirstBlock))%uint64(len(r.inline))]
	var earlier *inlineBlock
	last := slot.Load()
	if last != nil {
		earlier = last.rows.Value()
	}
	rows, err := Inline(segment.Inline).decodeAfter(earlier)
	if err != nil {
		return nil, err
	}
	slot.Store(&inlineVersion{weak.Make(rows), key})
	if earlier != nil && len(earlier.ends) <= len(rows.ends) && 2*earlier.rowsSharedWith(rows.source) > len(earlier.ends) {
		r.indexes.Forget(last.key)
	}
	index := &Index{source: key.source, columns: map[catalog.ColumnID]*indexedColumn{}}
	return index, index.addInline(segment, rows)
}

// Summary describes the rows. The log does not hold it, since it would be larger than they are.
func (in Inline) Summary() (Summary, error) {
	b, err := in.decode()
	if err != nil {
		return nil, err
	}
	var d describer
	tallies := newTallies(b.columns)
	for i, column := range b.columns {
		values := present(b.vectors[i], vector.NewBuilder(column.Type, nil), &d.rows)
		d.describe(&tallies[i], b.vectors[i].Len, values, values)
	}
	return summarize(tallies), nil
}

// Widen returns statistics whose bounds also hold the rows, and are otherwise the same. It returns
// nil if that would not do: a column is new to them, has changed its type, or has paths, which they describe for all rows.
func (in Inline) Widen(stats map[catalog.ColumnID]catalog.ColumnStats) map[catalog.ColumnID]catalog.ColumnStats {
	b, err := in.decode()
	if err != nil {
		return nil
	}
	wider := maps.Clone(stats)
	var rows []int32
	for i, column := range b.columns {
		s, known := stats[column.ID]
		if !known || len(s.Paths) > 0 {
			return nil
		}
		if values := present(b.vectors[i], vector.NewBuilder(column.Type, nil), &rows); values.Len > 0 {
			least, greatest := boundsOf(values)
			s.Min, s.Max = outer(column.Type, s.Min, least, -1), outer(column.Type, s.Max, greatest, 1)
			wider[column.ID] = s
		}
	}
	return wider
}
