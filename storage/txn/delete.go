package txn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// deletion is rows of one block. Slot and Bucket are those of the block's tablet.
type deletion struct {
	Place  int32        `json:"place"`
	Slot   int32        `json:"slot,omitempty"`
	Bucket int32        `json:"bucket,omitempty"`
	Rows   block.Bitmap `json:"rows"`
}

func (d deletion) inTablet(t block.Tablet) bool { return t.Slot == d.Slot && t.Bucket == d.Bucket }

func findDeletion(ordered []deletion, place int32) (at int, found bool) {
	return slices.BinarySearchFunc(ordered, place, func(d deletion, place int32) int { return cmp.Compare(d.Place, place) })
}

// withDeletion adds rows to a list that is in the order of its blocks. It changes the list, but none of its bitmaps.
func withDeletion(ordered []deletion, d deletion) []deletion {
	at, found := findDeletion(ordered, d.Place)
	if !found {
		return slices.Insert(ordered, at, d)
	}
	ordered[at].Rows.Bitmap = roaring.Or(ordered[at].Rows.Bitmap, d.Rows.Bitmap)
	return ordered
}

// removal deletes rows from some of a segment's blocks.
type removal struct {
	Table   catalog.ID `json:"table"`
	Segment int64      `json:"segment"`
	Blocks  []deletion `json:"blocks"`
	// own, which is not stored, is set if the rows are those of an append of the same transaction.
	// That has no numbers until it commits, so Segment is unset and places count from the append's start.
	own *tableSegment
}

// landing is where an append's rows went in one snapshot: to a segment, from a place in its first block.
type landing struct {
	segment int64
	offset  int64
}

// landings are those of a transaction's appends.
type landings map[*tableSegment]landing

// resolved returns r in the numbers of the snapshot that the landings are of.
func (r *removal) resolved(landed landings) *removal {
	if r.own == nil {
		return r
	}
	at := landed[r.own]
	resolved := &removal{Table: r.Table, Segment: at.segment, Blocks: slices.Clone(r.Blocks)}
	for i := range resolved.Blocks {
		resolved.Blocks[i].Rows.Bitmap = roaring.AddOffset64(r.Blocks[i].Rows.Bitmap, at.offset)
	}
	return resolved
}

func (s *snapshot) delete(r *removal) error {
	table, err := s.table(r.Table)
	if err != nil {
		return err
	}
	next := *table.rows
	h := next.get(r.Segment)
	if h == nil {
		return errRowsGone(table)
	}
	stored := h.storedSegment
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
		if partition := s.get(h.Tablets[tablet].Partition); partition != nil {
			s.write(partition.ID, partition.rows)
		}
	}
	next.replace(h, hold(stored, h.more))
	s.write(table.ID, next.finished())
	return nil
}

func errRowsGone(table *entry) error {
	return sqlerr.New(sqlerr.SerializationFailure, "rows of %s have been changed or deleted", table.label())
}

// removalsOf turns what a write deleted, in the numbers of the transaction's view, into
// changes that hold on any snapshot. It leaves out the rows that are deleted already.
func (t *Txn) removalsOf(ctx context.Context, blocks *block.Reader, table *entry, removed []block.Removal) (steps []step, err error) {
	segments, bySegment := valuesOf(table.rows.segments), map[int][]deletion{}
	for _, r := range removed {
		at := sort.Search(len(segments), func(i int) bool { return segments[i].FirstBlock > r.Block }) - 1
		if at < 0 || r.Block >= segments[at].FirstBlock+int64(segments[at].Blocks) {
			continue
		}
		d, err := locate(ctx, blocks, segments[at], r)
		if err != nil {
			return nil, err
		}
		bySegment[at] = append(bySegment[at], d)
	}
	moved := t.movedTables()
	for _, at := range slices.Sorted(maps.Keys(bySegment)) {
		for _, r := range t.byOwner(&removal{Table: table.ID, Segment: segments[at].Segment, Blocks: bySegment[at]}) {
			s := step{change: change{Delete: r, moved: moved}, action: "delete from " + table.label()}
			for _, d := range r.Blocks {
				s.rows += int64(d.Rows.GetCardinality())
			}
			steps = append(steps, s)
		}
	}
	return steps, nil
}

// locate finds the tablet of a removal's block, and drops the rows that it has lost already.
func locate(ctx context.Context, blocks *block.Reader, h *held, r block.Removal) (deletion, error) {
	d := deletion{Place: int32(r.Block - h.FirstBlock), Slot: h.Tablets[0].Slot, Bucket: h.Tablets[0].Bucket, Rows: r.Rows}
	if at, found := findDeletion(h.Deleted, d.Place); found {
		d.Rows.AndNot(h.Deleted[at].Rows.Bitmap)
	}
	if len(h.Tablets) == 1 {
		return d, nil
	}
	index, err := blocks.Index(ctx, h.segment())
	if err != nil {
		return d, err
	}
	at, found := slices.BinarySearchFunc(index.Blocks, r.Block, func(b block.Info, number int64) int { return cmp.Compare(b.Number, number) })
	if !found {
		return d, sqlerr.Internal("a write deleted from block %d, which is not in its table", r.Block)
	}
	d.Slot, d.Bucket = index.Blocks[at].Slot, int32(index.Blocks[at].Bucket)
	return d, nil
}

// byOwner splits a removal into those of the transaction's own appends, and that of the rows that were committed.
func (t *Txn) byOwner(whole *removal) (parts []*removal) {
	for _, s := range t.steps {
		own := s.Append
		if own == nil || own.Table != whole.Table || t.landed[own].segment != whole.Segment {
			continue
		}
		if own.Inline == nil {
			whole.own = own
			break
		}
		d, from := whole.Blocks[0], uint64(t.landed[own].offset)
		if to := from + uint64(own.Rows); d.Rows.IntersectsWithInterval(from, to) {
			mine := roaring.New()
			mine.AddRange(from, to)
			mine.And(d.Rows.Bitmap)
			d.Rows.RemoveRange(from, to)
			d.Rows.Bitmap = roaring.AddOffset64(mine, -int64(from))
			parts = append(parts, &removal{Table: whole.Table, Blocks: []deletion{d}, own: own})
		}
	}
	if whole.Blocks = slices.DeleteFunc(whole.Blocks, func(d deletion) bool { return d.Rows.IsEmpty() }); len(whole.Blocks) > 0 {
		parts = append(parts, whole)
	}
	return parts
}

// movedTables returns the tables between which the transaction has moved rows. The
// numbers that those got stay what they are only so long as nobody else writes to either, or compacts it.
func (t *Txn) movedTables() (ids []catalog.ID) {
	for _, s := range t.steps {
		ids = append(ids, s.moves...)
	}
	return ids
}
