package join

import (
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// copies says which build rows a node has only because their keys are hot: those that the split copies, and that hash to another place.
type copies struct {
	split         *plan.Split
	place, places int
}

// markCopies has those rows count as matched, since only their own node can know that they are not.
func (t *table) markCopies(c *copies) {
	var hasher vector.Hasher
	var picker vector.BatchPicker
	place := vector.NewModulus(c.places)
	for from := 0; from < t.rows; from += vector.BatchSize {
		keys := picker.Slice(t.keys, from, min(from+vector.BatchSize, t.rows))
		for i, hash := range hasher.Hash(keys.Columns, keys.Len) {
			if int(place.Of(hash)) != c.place && c.split.Copies(hash) {
				t.mark(int32(from + i))
			}
		}
	}
}
