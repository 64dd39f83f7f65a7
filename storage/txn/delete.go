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
	"github.com/shoaldb/shoal/storage/state"
)

// removalsOf turns what a write deleted, in the numbers of the working snapshot, into
// changes that are valid on any snapshot. It leaves out the rows that are deleted already.
func (t *Txn) removalsOf(ctx context.Context, blocks *block.Reader, table *state.Entry, removed []block.Removal) (steps []step, err error) {
	table.Rows.Locate(t.locations)
	segments, bySegment := table.Rows.All(), map[int][]state.Deletion{}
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
		for _, r := range t.byOwner(&state.Removal{Table: table.ID, Segment: segments[at].Segment, Blocks: bySegment[at]}) {
			s := step{Change: state.Change{Delete: r, Moved: moved}, action: "delete from " + table.Label()}
			for _, d := range r.Blocks {
				s.rows += int64(d.Rows.GetCardinality())
			}
			steps = append(steps, s)
		}
	}
	return steps, nil
}

// locate finds the tablet of a removal's block, and drops the rows that it has lost already.
func locate(ctx context.Context, blocks *block.Reader, h *state.Segment, r block.Removal) (state.Deletion, error) {
	d := state.Deletion{Place: int32(r.Block - h.FirstBlock), Slot: h.Tablets[0].Slot, Bucket: h.Tablets[0].Bucket, Rows: r.Rows}
	d.Rows.AndNot(h.DeletedFrom(d.Place).Rows.Bitmap)
	if len(h.Tablets) == 1 {
		return d, nil
	}
	index, err := blocks.Index(ctx, h.Described())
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

// appendIndex has one table's appends among a transaction's first steps, by the segment that each went to.
type appendIndex struct {
	steps     int
	bySegment map[int64][]*state.Addition
}

// appendsTo returns the transaction's appends that are in a segment. The table's must have been located.
func (t *Txn) appendsTo(table catalog.ID, segment int64) []*state.Addition {
	if t.appended == nil {
		t.appended = map[catalog.ID]*appendIndex{}
	}
	if t.appended[table] == nil {
		t.appended[table] = &appendIndex{bySegment: map[int64][]*state.Addition{}}
	}
	index := t.appended[table]
	for ; index.steps < len(t.steps); index.steps++ {
		if own := t.steps[index.steps].Append; own != nil && own.Table == table {
			at := t.locations[own].Segment
			index.bySegment[at] = append(index.bySegment[at], own)
		}
	}
	return index.bySegment[segment]
}

// byOwner splits a removal into those of the transaction's own appends, and that of the rows that were committed.
func (t *Txn) byOwner(whole *state.Removal) (parts []*state.Removal) {
	appends := t.appendsTo(whole.Table, whole.Segment)
	if first := whole.Blocks[0].Rows; len(appends) > 1 && !first.IsEmpty() { // they are inline, and in the order of their rows
		appends = appends[sort.Search(len(appends), func(i int) bool { return t.locations[appends[i]].Offset+appends[i].Rows > int64(first.Minimum()) }):]
	}
	for _, own := range appends {
		if own.Inline == nil {
			whole.Own = own
			break
		}
		d, from := whole.Blocks[0], uint64(t.locations[own].Offset)
		if to := from + uint64(own.Rows); d.Rows.IntersectsWithInterval(from, to) {
			mine := roaring.New()
			mine.AddRange(from, to)
			mine.And(d.Rows.Bitmap)
			d.Rows.RemoveRange(from, to)
			d.Rows.Bitmap = roaring.AddOffset64(mine, -int64(from))
			parts = append(parts, &state.Removal{Table: whole.Table, Blocks: []state.Deletion{d}, Own: own})
		}
		if whole.Blocks[0].Rows.IsEmpty() {
			break
		}
	}
	whole.Blocks = slices.DeleteFunc(whole.Blocks, func(d state.Deletion) bool { return d.Rows.IsEmpty() })
	if len(whole.Blocks) > 0 {
		parts = append(parts, whole)
	}
	return parts
}

// movedTables returns the tables between which the transaction has moved rows. The
// numbers that those got stay what they are only so long as nobody else writes to either, or compacts it.
func (t *Txn) movedTables() (ids []catalog.ID) {
	for i := 0; t.edited && i < len(t.steps); i++ {
		ids = append(ids, t.steps[i].moves...)
	}
	return ids
}
