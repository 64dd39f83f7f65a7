package txn

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"sort"
)

// RemovesDeleted reports whether a write deletes a row that the transaction has deleted since the write read it.
func (t *Txn) RemovesDeleted(receipt *block.Receipt) bool {
	table, err := t.read().Table(receipt.Table)
	if err != nil || len(receipt.Removed) == 0 {
		return false
	}
	segments := table.Rows.All()
	return slices.ContainsFunc(receipt.Removed, func(r block.Removal) bool {
		at := sort.Search(len(segments), func(i int) bool { return segments[i].FirstBlock > r.Block }) - 1
		if at < 0 || r.Block >= segments[at].FirstBlock+int64(segments[at].Blocks) {
			return true // a segment goes with its last row
		}
		deleted := segments[at].DeletedFrom(int32(r.Block - segments[at].FirstBlock)).Rows
		return deleted.Bitmap != nil && r.Rows.Intersects(deleted.Bitmap)
	})
}

// Routines returns the overloads of a name, or if only its schema is given, all of that schema's routines.
func (t *Txn) Routines(name catalog.Name) []*catalog.Routine {
	if schema := t.read().Child(t.database, name.Schema); schema != nil {
		return t.working.Routines(schema.ID, name.Name)
	}
	return nil
}
