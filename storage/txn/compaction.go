package txn

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// compaction replaces some of a table's blocks by others that have the same live rows. It does not count
// as a write. Deletes that commit before it are carried over here, and those that come after follow its Moves.
type compaction struct {
	Table catalog.ID      `json:"table"`
	From  []source        `json:"from"`
	Into  []storedSegment `json:"into,omitempty"`
	// Moves has, for each of Into, the segment that gives the ids that its rows had.
	Moves []string `json:"moves,omitempty"`
	// Previous is the record that last compacted the table before, or 0.
	Previous uint64 `json:"previous,omitempty"`

	// moves, which is not stored, is Moves as its writer has loaded them.
	moves *block.Moves
}

// source is blocks of one segment.
type source struct {
	Segment    int64         `json:"segment"`
	FirstBlock int64         `json:"first_block"`
	Blocks     []sourceBlock `json:"blocks"`
}

// sourceBlock is the first Rows of a block. That is all of them, unless it is inline and has grown since.
type sourceBlock struct {
	Place  int32 `json:"place"`
	Slot   int32 `json:"slot,omitempty"`
	Bucket int32 `json:"bucket,omitempty"`
	Rows   int   `json:"rows"`

	// deleted, which is not stored, is how many of them were deleted when they were read.
	deleted uint64
}

func (b sourceBlock) inTablet(t block.Tablet) bool { return t.Slot == b.Slot && t.Bucket == b.Bucket }

func (b sourceBlock) all() block.Bitmap {
	rows := roaring.New()
	rows.AddRange(0, uint64(b.Rows))
	return block.Bitmap{Bitmap: rows}
}

// sizes gives the rows of the blocks that wanted accepts, by number.
func (c *compaction) sizes(wanted func(segment int64, place int32) bool) map[int64]int {
	sizes := map[int64]int{}
	for _, from := range c.From {
		for _, b := range from.Blocks {
			if wanted(from.Segment, b.Place) {
				sizes[from.FirstBlock+int64(b.Place)] = b.Rows
			}
		}
	}
	return sizes
}

// numbered returns c as it comes next for a table: with its numbers, and less the rows that have left the table meanwhile.
func (c compaction) numbered(table *entry) *compaction {
	c.Previous, c.Into = table.Compacted, slices.Clone(c.Into)
	segment, first := table.rows.nextSegment, table.rows.nextBlock
	for i := range c.Into {
		c.Into[i].Segment, c.Into[i].FirstBlock = segment, first
		segment, first = segment+1, first+int64(c.Into[i].Blocks)
	}
	for _, from := range c.From {
		h := table.rows.get(from.Segment)
		for _, b := range from.Blocks {
			if lost := h.lost(b); lost.GetCardinality() > b.deleted {
				went, _ := c.moves.Follow(from.FirstBlock+int64(b.Place), lost)
				for _, to := range went {
					into := &c.Into[to.Segment]
					into.Deleted = withDeletion(into.Deleted, deletion{to.Place, to.Slot, to.Bucket, to.Rows})
				}
			}
		}
	}
	return &c
}

// lost returns the rows of a block that are no longer in the table. h is nil if none of its segment is.
func (h *held) lost(b sourceBlock) block.Bitmap {
	if h == nil || !slices.ContainsFunc(h.Tablets, b.inTablet) {
		return b.all()
	}
	if at, found := findDeletion(h.Deleted, b.Place); found {
		return h.Deleted[at].Rows
	}
	return block.Bitmap{Bitmap: roaring.New()}
}

func (s *snapshot) compact(c *compaction) error {
	table, err := s.table(c.Table)
	if err != nil {
		return err
	}
	next := *table.rows
	for _, from := range c.From {
		next.retire(from)
	}
	// A summary cannot forget rows, so the new one is of use only if it is of them all.
	whole := next.segments.Len() == 0
	for _, into := range c.Into {
		if _, err := s.holdersOf(table, into.Tablets); err != nil {
			return err
		}
		if whole {
			next.summary = next.summary.Merge(into.Summary)
		}
		into.Summary = nil
		if next.count(into); into.liveRows() > 0 {
			next.set(hold(into, nil))
		}
		s.noteArrival(into.Path)
	}
	for _, path := range c.Moves {
		s.noteArrival(path)
	}
	s.edit(table.ID, func(e *entry) { e.rows, e.Compacted = next.finished(), s.number })
	return nil
}

// retire takes out the blocks that a compaction has read, or those of them that are still there.
func (r *rows) retire(from source) {
	h := r.get(from.Segment)
	if h == nil {
		return
	}
	left := h.storedSegment
	left.Tablets, left.Deleted, left.Gone = slices.Clone(left.Tablets), slices.Clone(left.Deleted), slices.Clone(left.Gone)
	for _, b := range from.Blocks {
		switch at := slices.IndexFunc(left.Tablets, b.inTablet); {
		case at < 0:
		case left.Inline != nil:
			left.Deleted = withDeletion(left.Deleted, deletion{b.Place, b.Slot, b.Bucket, b.all()})
			r.close(h)
		default:
			left.Tablets[at].Blocks--
			left.Tablets[at].Rows -= int64(b.Rows)
			left.Gone = append(left.Gone, b.Place)
			if at, found := findDeletion(left.Deleted, b.Place); found {
				left.Deleted = slices.Delete(left.Deleted, at, at+1)
			}
		}
	}
	slices.Sort(left.Gone)
	left.Tablets = slices.DeleteFunc(left.Tablets, func(t block.Tablet) bool { return t.Blocks == 0 })
	r.replace(h, hold(left, h.more))
}

// checkCompaction gives way to another compaction, and to any change of what the new blocks were written for.
func (b *rebase) checkCompaction(c *compaction) error {
	err := cmp.Or(b.unchanged(false, c.Table), b.uncompacted(c.Table))
	for _, into := range c.Into {
		for _, t := range into.Tablets {
			err = cmp.Or(err, b.unchanged(false, t.Partition))
		}
	}
	return err
}

func (b *rebase) uncompacted(ids ...catalog.ID) error {
	for _, id := range ids {
		if e := b.theirs.get(id); e != nil && e.Compacted > b.seen {
			return errConflict("It compacted %s.", e.label())
		}
	}
	return nil
}
