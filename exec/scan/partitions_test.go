package scan

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func TestBisectLooksAtFewRuns(t *testing.T) {
	items, looks := make([]int, 1024), 0
	for i := range items {
		items[i] = i
	}
	var found []int
	bisect(items, func(run []int) bool {
		looks++
		return slices.Contains(run, 3) || slices.Contains(run, 1000)
	}, func(item int) { found = append(found, item) })
	if !slices.Equal(found, []int{3, 1000}) || looks != 39 {
		t.Errorf("it found %v in %d looks", found, looks)
	}
}

func TestARunOfKeysThatStartsWithNullHasNoLowerBound(t *testing.T) {
	key := func(value types.Value) catalog.ListedKey {
		return catalog.ListedKey{Values: []types.Value{value, {Int: 9}}}
	}
	got := extentsOfKeys([]catalog.ListedKey{key(types.Null), key(types.Value{Int: 1}), key(types.Value{Int: 5})})
	if len(got) != 1 || !got[0].least.Null || got[0].greatest.Int != 5 || !got[0].hasNulls || !got[0].hasValues {
		t.Errorf("the extents are %+v", got)
	}
}
