package state

import (
	"cmp"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// Compaction replaces some of a table's blocks by others that have the same live rows. It does not count
// as a write. Deletes that commit before it are carried over here, and those that come after follow its Moves.
type Compaction struct {
	Table catalog.ID      `json:"table"`
	From  []Source        `json:"from"`
	Into  []StoredSegment `json:"into,omitempty"`
	// Moves has, for each of Into, the segment that gives the ids that its rows had.
	Moves []string `json:"moves,omitempty"`
	// Filing, unless nil, is all that it does.
	Filing *Filing `json:"filing,omitempty"`
	// Previous is the record that last compacted the table before, or 0.
	Previous uint64 `json:"previous,omitempty"`

	// Loaded, which is not stored, is Moves as its writer has loaded them.
	Loaded *block.Moves `json:"-"`
}

// Source is blocks of one segment.
type Source struct {
	Segment    int64         `json:"segment"`
	FirstBlock int64         `json:"first_block"`
	Blocks     []SourceBlock `json:"blocks"`
}

// SourceBlock is the first Rows of a block. That is all of them, unless it is inline and has grown since.
type SourceBlock struct {
	Place  int32 `json:"place"`
	Slot   int32 `json:"slot,omitempty"`
	Bucket int32 `json:"bucket,omitempty"`
	Rows   int   `json:"rows"`

	// Deleted, which is not stored, is how many of them were deleted when they were read.
	Deleted uint64 `json:"-"`
}

func (b SourceBlock) inTablet(t block.Tablet) bool { return t.Slot == b.Slot && t.Bucket == b.Bucket }

func (b SourceBlock) all() block.Bitmap {
	rows := roaring.New()
	rows.AddRange(0, uint64(b.Rows))
	return block.Bitmap{Bitmap: rows}
}

// sizes gives the rows of the blocks that wanted accepts, by number.
func (c *Compaction) sizes(wanted func(segment int64, place int32) bool) map[int64]int {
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
func (c Compaction) numbered(table *Entry) *Compaction {
	c.Previous, c.Into = table.Compacted, slices.Clone(c.Into)
	segment, first := table.Rows.nextSegment, table.Rows.nextBlock
	for i := range c.Into {
		c.Into[i].Segment, c.Into[i].FirstBlock = segment, first
		segment, first = segment+1, first+int64(c.Into[i].Blocks)
	}
	for _, from := range c.From {
		h := table.Rows.get(from.Segment)
		for _, b := range from.Blocks {
			if lost := h.lost(b); uint64(lost.count()) > b.Deleted {
				went, _ := c.Loaded.Follow(from.FirstBlock+int64(b.Place), lost.Rows)
				for _, to := range went {
					into := &c.Into[to.Segment]
					into.Deleted = withDeletion(into.Deleted, arrived(to))
				}
			}
		}
	}
	return &c
}

func arrived(to block.Arrival) Deletion {
	return Deletion{Place: to.Place, Slot: to.Slot, Bucket: to.Bucket, Rows: to.Rows}
}

// lost returns the rows of a block that are no longer in the table. h is nil if none of its segment is.
// Those that are filed were so before the compaction began, since a filing would conflict with it.
func (h *Segment) lost(b SourceBlock) Deletion {
	if h == nil || !slices.ContainsFunc(h.Tablets, b.inTablet) {
		return Deletion{Rows: b.all()}
	}
	return h.DeletedFrom(b.Place)
}

// DeletedFrom returns the rows that have been deleted from the block at a place.
func (h *Segment) DeletedFrom(place int32) Deletion {
	if at, found := findDeletion(h.Deleted, place); found {
		return h.Deleted[at]
	}
	return Deletion{Place: place, Rows: noRows()}
}

func (s *Snapshot) compact(c *Compaction) error {
	table, err := s.Table(c.Table)
	if err != nil {
		return err
	}
	next := *table.Rows
	for _, from := range c.From {
		next.retire(from)
	}
	if c.Filing != nil {
		next.file(c.Filing)
		s.noteArrival(c.Filing.Path)
	}
	// The recent writes would keep alive inline rows that have just left.
	next.summarize()
	// A summary cannot forget rows, so the new one is of use only if it is of them all.
	whole := next.segments.Len() == 0
	for _, into := range c.Into {
		if _, err := s.partitionsOf(table, into.Tablets); err != nil {
			return err
		}
		if whole {
			next.summary = next.summary.Merge(into.Summary)
		}
		into.Summary = nil
		next.count(into)
		if into.LiveRows() > 0 {
			next.set(newSegment(into, nil))
		}
		s.noteArrival(into.Path)
	}
	for _, path := range c.Moves {
		s.noteArrival(path)
	}
	s.edit(table.ID, func(e *Entry) { e.Rows, e.Compacted = next.finished(), s.Number })
	return nil
}

// retire takes out the blocks that a compaction has read, or those of them that are still there.
func (r *Rows) retire(from Source) {
	h := r.get(from.Segment)
	if h == nil {
		return
	}
	left := h.StoredSegment
	left.Tablets, left.Deleted, left.Gone = slices.Clone(left.Tablets), slices.Clone(left.Deleted), slices.Clone(left.Gone)
	for _, b := range from.Blocks {
		switch at := slices.IndexFunc(left.Tablets, b.inTablet); {
		case at < 0:
		case left.Inline != nil:
			left.Deleted = withDeletion(left.Deleted, Deletion{Place: b.Place, Slot: b.Slot, Bucket: b.Bucket, Rows: b.all()})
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
	r.replace(h, h.altered(left))
}

// checkCompaction gives way to another compaction, and to any change of what the new blocks were written for.
func (b *rebase) checkCompaction(c *Compaction) error {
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
		if e := b.theirs.Get(id); e != nil && e.Compacted > b.Seen {
			return errConflict("It compacted %s.", e.Label())
		}
	}
	return nil
}

// AllSizes gives the rows of each block that was read, by number.
func (c *Compaction) AllSizes() map[int64]int {
	return c.sizes(func(int64, int32) bool { return true })
}

// SizesFor is AllSizes for just the blocks that some removals delete from.
func (c *Compaction) SizesFor(removals []*Removal) map[int64]int {
	type blockName struct {
		segment int64
		place   int32
	}
	touched := map[blockName]bool{}
	for _, r := range removals {
		for _, d := range r.Blocks {
			touched[blockName{r.Segment, d.Place}] = true
		}
	}
	return c.sizes(func(segment int64, place int32) bool { return touched[blockName{segment, place}] })
}

// Follow returns a removal from before the compaction as one for each segment that its rows are in afterwards.
func (c *Compaction) Follow(r *Removal, moves *block.Moves) (parts []*Removal) {
	from := slices.IndexFunc(c.From, func(s Source) bool { return s.Segment == r.Segment })
	if from < 0 {
		return []*Removal{r}
	}
	bySegment := map[int64][]Deletion{}
	for _, d := range r.Blocks {
		went, stayed := moves.Follow(c.From[from].FirstBlock+int64(d.Place), d.Rows)
		for _, to := range went {
			number := c.Into[to.Segment].Segment
			bySegment[number] = withDeletion(bySegment[number], arrived(to))
		}
		d.Rows = stayed
		if !stayed.IsEmpty() {
			bySegment[r.Segment] = append(bySegment[r.Segment], d)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(bySegment)) {
		parts = append(parts, &Removal{Table: r.Table, Segment: number, Blocks: bySegment[number]})
	}
	return parts
}
