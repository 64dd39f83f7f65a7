package state

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
)

// DeleteFileFormat is the first format that has delete files.
const DeleteFileFormat = 2

// Filing is a kind of compaction that moves no rows: it puts a delete file in the place of some blocks' bitmaps.
// The rebase of a delete cannot see what is filed, so a transaction that began earlier must look there as it follows.
type Filing struct {
	Path string `json:"path"`
	// Blocks are in the order of the file's.
	Blocks []FiledBlock `json:"blocks"`
}

// FiledBlock is a block of a table, and how many of its rows a delete file has.
type FiledBlock struct {
	Segment int64 `json:"segment"`
	Place   int32 `json:"place"`
	Count   int32 `json:"count"`
}

// Find returns where the file has the deleted rows of a block.
func (f *Filing) Find(segment int64, place int32) (_ catalog.Filed, found bool) {
	at := slices.IndexFunc(f.Blocks, func(b FiledBlock) bool { return b.Segment == segment && b.Place == place })
	if at < 0 {
		return catalog.Filed{}, false
	}
	return f.at(at), true
}

func (f *Filing) at(block int) catalog.Filed {
	return catalog.Filed{Path: f.Path, Block: int32(block), Count: f.Blocks[block].Count}
}

// file leaves as it is any block that has lost more rows meanwhile.
func (r *Rows) file(f *Filing) {
	changed := map[int64][]Deletion{}
	for i, b := range f.Blocks {
		h := r.get(b.Segment)
		if h == nil {
			continue
		}
		if changed[b.Segment] == nil {
			changed[b.Segment] = slices.Clone(h.Deleted)
		}
		if at, found := findDeletion(h.Deleted, b.Place); found && h.Deleted[at].count() == int64(b.Count) {
			d := &changed[b.Segment][at]
			d.Rows, d.Filed = noRows(), f.at(i)
		}
	}
	for number, deleted := range changed {
		stored := r.get(number).StoredSegment
		stored.Deleted = deleted
		r.set(newSegment(stored, nil))
	}
}
