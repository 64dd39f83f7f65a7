package write

import (
	"maps"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// deletions gathers the rows that a write deletes, by block number. It is safe for concurrent use.
type deletions struct {
	mu     sync.Mutex
	blocks map[int64]*roaring.Bitmap
	// unreplaced counts the ids that came complemented.
	unreplaced int64
}

// add takes row ids, which mostly come in runs from one block. It returns, in scratch, the rows whose ids were not complemented.
func (d *deletions) add(ids *vector.Vector, scratch []int32) (kept []int32, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var rows *roaring.Bitmap
	current, kept := int64(-1), scratch[:0]
	for i, id := range vector.Values[int64](ids) {
		if ids.IsNull(i) || id >= 0 {
			kept = append(kept, int32(i))
		} else {
			id = ^id
			d.unreplaced++
		}
		if ids.IsNull(i) {
			continue
		} else if id == catalog.ChangedRow {
			return nil, sqlerr.New(sqlerr.CardinalityViolation, "command cannot affect row a second time").
				WithHint("Another part of the statement has written that row.")
		}
		if number := id >> catalog.RowIDShift; number != current {
			current, rows = number, d.blocks[number]
			if rows == nil {
				rows = roaring.New()
				d.blocks[number] = rows
			}
		}
		if added := rows.CheckedAdd(uint32(id)); !added {
			return nil, catalog.ErrAffectedTwice
		}
	}
	return kept, nil
}

// removals returns what has been gathered, once every add has returned.
func (d *deletions) removals() (all []block.Removal) {
	for _, number := range slices.Sorted(maps.Keys(d.blocks)) {
		d.blocks[number].RunOptimize()
		all = append(all, block.Removal{Block: number, Rows: block.Bitmap{Bitmap: d.blocks[number]}})
	}
	return all
}
