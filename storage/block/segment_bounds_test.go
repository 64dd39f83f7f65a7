package block

import (
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func TestSegmentBoundsAreUnknownIfABlocksAre(t *testing.T) {
	column := catalog.Column{ID: 3, Type: types.Text}
	text := func(s string) types.Value { return types.Value{Bytes: s} }
	of := func(nulls int64, least, greatest types.Value) placedBlock {
		return placedBlock{tablet: Tablet{Rows: 2}, chunks: []placedChunk{{nulls: nulls, bounds: EncodeValues([]types.Type{types.Text}, least, greatest)}}}
	}
	empty := of(2, types.Null, types.Null)
	for _, c := range []struct {
		blocks []placedBlock
		want   ColumnBounds
	}{
		{[]placedBlock{empty}, ColumnBounds{types.Null, types.Null, true, false}},
		{[]placedBlock{of(0, text("b"), text("c")), of(0, text("a"), text("b"))}, ColumnBounds{text("a"), text("c"), false, true}},
		{[]placedBlock{empty, of(0, text("b"), text("c")), empty}, ColumnBounds{text("b"), text("c"), true, true}},
		{[]placedBlock{of(0, text("b"), types.Null), of(1, text("a"), text("c"))}, ColumnBounds{text("a"), types.Null, true, true}},
		{[]placedBlock{of(0, text("a"), text("c")), of(0, types.Null, types.Null)}, ColumnBounds{types.Null, types.Null, false, true}},
	} {
		segment := &catalog.Segment{Bounds: packBounds(&catalog.Table{Header: catalog.Header{Columns: []catalog.Column{column}}}, c.blocks)}
		if got, known := SegmentBounds(segment, column); !known || got != c.want {
			t.Errorf("the bounds are %+v, want %+v", got, c.want)
		}
		for _, other := range []catalog.Column{{ID: 4, Type: types.Text}, {ID: 3, Type: types.Int4}} {
			if _, known := SegmentBounds(segment, other); known {
				t.Errorf("%+v has bounds", other)
			}
		}
	}
}
