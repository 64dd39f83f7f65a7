package block_test

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
)

func TestAGrowingInlineBlockIsReadAtEachSizeAndCachedOnce(t *testing.T) {
	table := &catalog.Table{Header: catalog.Header{Columns: []catalog.Column{{ID: 1, Type: types.Int8}}}}
	held := cache.New(memory.NewBudget(1 << 30))
	defer held.Close()
	reader := block.NewReader(nil, held)
	read := func(values []int64) {
		written := block.WriteInline(table, block.Tablet{}, &vector.Batch{Len: len(values), Columns: []*vector.Vector{vector.Of(types.Int8, values)}})
		segment := &catalog.Segment{Blocks: 1, Rows: written.Rows, Inline: written.Inline, Tablets: []catalog.Tablet{{Blocks: 1, Rows: written.Rows}}}
		index, err := reader.Index(t.Context(), segment)
		if err != nil {
			t.Fatal(err)
		}
		got, err := reader.Column(t.Context(), index, 0, table.Columns[0], true)
		if err != nil || !slices.Equal(vector.Values[int64](got.Whole()), values) {
			t.Fatalf("%d rows came back otherwise: %v", len(values), err)
		}
	}
	var committed []int64
	for n := range int64(500) {
		read(append(slices.Clip(committed), -n)) // as a transaction that will roll back has it
		committed = append(committed, n)
		read(committed)
	}
	const allVersions = 1000 * 250 * 8
	if bytes := held.Stats().Bytes; bytes > allVersions/4 {
		t.Errorf("the cache holds %d bytes", bytes)
	}
}
