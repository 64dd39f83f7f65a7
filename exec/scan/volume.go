package scan

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// Volume totals whole blocks, as they are stored: with all their columns, and with deleted rows.
type Volume struct{ Blocks, Rows, Bytes int64 }

// VolumeOf totals the blocks of segments.
func VolumeOf(segments ...*catalog.Segment) (v Volume) {
	for _, segment := range segments {
		v = v.Plus(Volume{int64(segment.Blocks), segment.Rows, segment.Bytes})
	}
	return v
}

// VolumeAt totals the blocks at some places of an index.
func VolumeAt(index *block.Index, places ...int32) (v Volume) {
	for _, place := range places {
		v = v.Plus(Volume{1, int64(index.Blocks[place].Rows), index.Blocks[place].Bytes})
	}
	return v
}

// Plus returns the sum.
func (v Volume) Plus(w Volume) Volume {
	return Volume{v.Blocks + w.Blocks, v.Rows + w.Rows, v.Bytes + w.Bytes}
}

// Minus returns what is left of v without its part w. The bytes of part of a segment are an estimate.
func (v Volume) Minus(w Volume) Volume {
	if v.Blocks == w.Blocks {
		return Volume{}
	}
	return Volume{v.Blocks - w.Blocks, v.Rows - w.Rows, max(v.Bytes-w.Bytes, 0)}
}

// Count passes v to a profile, as the metrics blocks_read, rows_read and bytes_read if the fate is "read".
func (v Volume) Count(fate string, add func(metric string, n int64)) {
	add("blocks_"+fate, v.Blocks)
	add("rows_"+fate, v.Rows)
	add("bytes_"+fate, v.Bytes)
}

func rowsOf(morsels []morsel) (rows int64) {
	for _, m := range morsels {
		rows += int64(m.to - m.from)
	}
	return rows
}
