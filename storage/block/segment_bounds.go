package block

import (
	"encoding/binary"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// boundedColumns is how many of a table's first columns have segment bounds. Those of sort_by have them too.
const boundedColumns = 32

// ColumnBounds describes one column in a whole segment. Deleted rows and blocks count in it.
type ColumnBounds struct {
	// No value lies beyond Min or Max. Each is null if it is unknown, or if there are no values.
	Min, Max            types.Value
	HasNulls, HasValues bool
}

// packBounds returns the bounds of a segment as the log has them.
func packBounds(table *catalog.Table, blocks []placedBlock) (packed []byte) {
	for position, column := range table.Columns {
		if position >= boundedColumns && !slices.Contains(table.SortBy, position) {
			continue
		}
		b := columnBounds(column.Type, position, blocks)
		ends := EncodeValues([]types.Type{column.Type}, b.Min, b.Max)
		for _, number := range []int{int(column.ID), int(FieldOf(column).OID), vector.Bit(b.HasNulls) + 2*vector.Bit(b.HasValues), len(ends)} {
			packed = binary.AppendUvarint(packed, uint64(number))
		}
		packed = append(packed, ends...)
	}
	return packed
}

func columnBounds(t types.Type, position int, blocks []placedBlock) ColumnBounds {
	all := ColumnBounds{Min: types.Null, Max: types.Null}
	for _, b := range blocks {
		chunk := &b.chunks[position]
		all.HasNulls = all.HasNulls || chunk.nulls > 0
		if chunk.nulls == b.tablet.Rows {
			continue
		}
		in := cursor{rest: chunk.bounds}
		least, greatest := in.value(t), in.value(t)
		if all.HasValues {
			least, greatest = wider(t, all.Min, least, -1), wider(t, all.Max, greatest, 1)
		}
		all.Min, all.Max, all.HasValues = least, greatest, true
	}
	return all
}

// wider is outer for bounds that answers depend on: if either is unknown, so is the result.
func wider(t types.Type, a, b types.Value, direction int) types.Value {
	if a.Null || b.Null {
		return types.Null
	}
	return outer(t, a, b, direction)
}

// SegmentBounds returns what is known of a column without opening a segment's index, or false if nothing is.
func SegmentBounds(segment *catalog.Segment, column catalog.Column) (ColumnBounds, bool) {
	for in := (cursor{rest: segment.Bounds}); len(in.rest) > 0; {
		id, oid, flags := in.unsigned(), in.unsigned(), in.unsigned()
		ends := cursor{rest: in.take(in.unsigned())}
		if id == uint64(column.ID) && oid == uint64(FieldOf(column).OID) {
			b := ColumnBounds{Min: ends.value(column.Type), Max: ends.value(column.Type), HasNulls: flags&1 != 0, HasValues: flags&2 != 0}
			return b, in.err == nil && ends.err == nil
		}
	}
	return ColumnBounds{}, false
}
