package state

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// Deletion is rows of one block. Slot and Bucket are those of the block's tablet.
type Deletion struct {
	Place  int32        `json:"place"`
	Slot   int32        `json:"slot,omitempty"`
	Bucket int32        `json:"bucket,omitempty"`
	Rows   block.Bitmap `json:"rows"`
	// Filed, which only a segment's deletion may have, is more rows.
	Filed catalog.Filed `json:"filed,omitzero"`
}

func (d Deletion) count() int64 { return int64(d.Rows.GetCardinality()) + int64(d.Filed.Count) }

func noRows() block.Bitmap { return block.Bitmap{Bitmap: roaring.New()} }

// ErrDeletedFirst is the 40001 of a transaction that finds in a delete file a row that it has deleted too.
var ErrDeletedFirst = errConflict("It changed or deleted the same rows.")

func (d Deletion) inTablet(t block.Tablet) bool { return t.Slot == d.Slot && t.Bucket == d.Bucket }

func findDeletion(ordered []Deletion, place int32) (at int, found bool) {
	return slices.BinarySearchFunc(ordered, place, func(d Deletion, place int32) int { return cmp.Compare(d.Place, place) })
}

// withDeletion adds rows to a list that is in the order of its blocks. It changes the list, but none of its bitmaps.
func withDeletion(ordered []Deletion, d Deletion) []Deletion {
	at, found := findDeletion(ordered, d.Place)
	if !found {
		return slices.Insert(ordered, at, d)
	}
	ordered[at].Rows.Bitmap = roaring.Or(ordered[at].Rows.Bitmap, d.Rows.Bitmap)
	return ordered
}

// Removal deletes rows from some of a segment's blocks.
type Removal struct {
	Table   catalog.ID `json:"table"`
	Segment int64      `json:"segment"`
	Blocks  []Deletion `json:"blocks"`
	// Own, which is not stored, is set if the rows are those of an append of the same transaction.
	// That has no numbers until it commits, so Segment is unset and places count from the append's start.
	Own *Addition `json:"-"`
}

// Location is where an append's rows went in one snapshot: to a segment, from a place in its first block.
type Location struct {
	Segment int64
	Offset  int64
}

// Locations are those of a transaction's appends.
type Locations map[*Addition]Location

// resolved returns r in the numbers of the snapshot that the locations are of.
func (r *Removal) resolved(locations Locations) *Removal {
	if r.Own == nil {
		return r
	}
	at := locations[r.Own]
	resolved := &Removal{Table: r.Table, Segment: at.Segment, Blocks: slices.Clone(r.Blocks)}
	for i := range resolved.Blocks {
		resolved.Blocks[i].Rows.Bitmap = roaring.AddOffset64(r.Blocks[i].Rows.Bitmap, at.Offset)
	}
	return resolved
}

func (s *Snapshot) delete(r *Removal) error {
	table, err := s.Table(r.Table)
	if err != nil {
		return err
	}
	next := *table.Rows
	h := next.get(r.Segment)
	if h == nil {
		return errRowsGone(table)
	}
	stored := h.StoredSegment
	stored.Deleted = slices.Clone(h.Deleted)
	for _, d := range r.Blocks {
		if h.Blocks == 1 {
			// An inline block may have been begun by another write, with another slot for the partition.
			d.Slot = h.Tablets[0].Slot
		}
		tablet := slices.IndexFunc(h.Tablets, d.inTablet)
		at, before := findDeletion(stored.Deleted, d.Place)
		_, gone := slices.BinarySearch(h.Gone, d.Place)
		if tablet < 0 || gone || before && stored.Deleted[at].Rows.Intersects(d.Rows.Bitmap) {
			return errRowsGone(table)
		}
		stored.Deleted = withDeletion(stored.Deleted, d)
		s.notePartitionWritten(h.Tablets[tablet].Partition)
	}
	next.replace(h, h.altered(stored))
	if next.get(r.Segment) == nil {
		s.write(table.ID, next.finished())
	} else {
		s.write(table.ID, next.finishedAfter(next.gathering.followedBy(segmentChange{segment: r.Segment})))
	}
	return nil
}

func errRowsGone(table *Entry) error {
	return sqlerr.New(sqlerr.SerializationFailure, "rows of %s have been changed or deleted", table.Label())
}
