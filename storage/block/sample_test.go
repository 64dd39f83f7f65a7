package block

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func TestASampleHasWholeRowsFromAllOverItsTable(t *testing.T) {
	const blocks, blockRows = 64, 300
	store, table := objecttest.NewStore(t), tableOf(types.Int8, types.Int8)
	table.BlocksPerSegment = blocks
	var batches []*vector.Batch
	for block := range blocks {
		numbers, negated := make([]int64, blockRows), make([]int64, blockRows)
		for row := range numbers {
			numbers[row] = int64(block*blockRows + row)
			negated[row] = -numbers[row]
		}
		batches = append(batches, batchOf(vector.Of(types.Int8, numbers), vector.Of(types.Int8, negated)))
	}
	contents := &catalog.Contents{}
	contents.Put(segmentOf(write(t, store, table, batches...)))
	// Each column is drawn by a reader of its own, as if the cache had dropped all in between.
	column := func(i int) []int64 {
		s := must(newReader(store).Sample(t.Context(), contents, true))
		if !s.Partial() || len(s.Blocks()) != sampleRows {
			t.Fatalf("%d rows, and partial is %v", len(s.Blocks()), s.Partial())
		}
		return vector.Values[int64](must(s.Column(t.Context(), table.Columns[i])))
	}
	numbers, quarters, even := column(0), [4]int{}, 0
	for i, negated := range column(1) {
		if negated != -numbers[i] {
			t.Fatalf("row %d has %d and %d", i, numbers[i], negated)
		}
		quarters[4*numbers[i]/(blocks*blockRows)]++
		even += int(1 - numbers[i]%2)
	}
	if len(slices.Compact(numbers)) != sampleRows || slices.Min(quarters[:]) < sampleRows/5 || even < 900 || even > 1150 {
		t.Errorf("the quarters have %v rows, of which %d are even", quarters, even)
	}
}
