package state

import (
	"bytes"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// StoredSegment is a segment with its numbers. Its Tablets lose the blocks that leave
// the table, while its other counts stay as they were written.
type StoredSegment struct {
	Segment    int64 `json:"segment"`
	FirstBlock int64 `json:"first_block"`
	block.Written
	// Deleted is in the order of the blocks.
	Deleted []Deletion `json:"deleted,omitempty"`
	// Gone has, in order, the places of the blocks that compaction has taken.
	Gone []int32 `json:"gone,omitempty"`
}

// WithTablets returns s with just some of its tablets.
func (s StoredSegment) WithTablets(tablets []block.Tablet) StoredSegment {
	s.Tablets = tablets
	s.Deleted = slices.DeleteFunc(slices.Clone(s.Deleted), func(d Deletion) bool { return !slices.ContainsFunc(tablets, d.inTablet) })
	return s
}

// LiveRows counts the rows that are in the table and not deleted.
func (s *StoredSegment) LiveRows() (rows int64) {
	for _, t := range s.Tablets {
		rows += t.Rows
	}
	for _, d := range s.Deleted {
		rows -= d.count()
	}
	return rows
}

// Segment is a segment of a table. It is immutable.
type Segment struct {
	// Inline has only the first write's rows, though the counts have them all.
	StoredSegment
	more *list[[]byte]
	// joined is set once the rows have been put in one piece, from which later versions then start.
	joined atomic.Pointer[block.Inline]

	Described func() *catalog.Segment
}

func newSegment(stored StoredSegment, more *list[[]byte]) *Segment {
	h := &Segment{StoredSegment: stored, more: more}
	h.Described = sync.OnceValue(h.describe)
	return h
}

// Whole returns the segment with all its inline rows in one piece.
func (h *Segment) Whole() StoredSegment {
	whole := h.StoredSegment
	if joined := h.joined.Load(); joined != nil {
		whole.Inline = *joined
	} else if h.more != nil {
		whole.Inline = append(make([]byte, 0, h.Bytes), h.Inline...)
		for _, values := range h.more.oldestFirst() {
			whole.Inline = append(whole.Inline, values...)
		}
		h.joined.Store(new(whole.Inline))
	}
	return whole
}

func (h *Segment) describe() *catalog.Segment {
	s := &catalog.Segment{Number: h.Segment, FirstBlock: h.FirstBlock, Path: h.Path, Bounds: h.Bounds, Inline: h.Whole().Inline, Gone: h.Gone}
	for _, t := range h.Tablets {
		s.Tablets, s.Blocks, s.Rows = append(s.Tablets, catalog.Tablet(t)), s.Blocks+int(t.Blocks), s.Rows+t.Rows
	}
	for _, d := range h.Deleted {
		var rows bytes.Buffer
		_, _ = d.Rows.WriteTo(&rows) // a Buffer does not fail
		s.Deleted = append(s.Deleted, catalog.Deleted{Place: d.Place, Slot: d.Slot, Bucket: d.Bucket, Rows: rows.Bytes(), Filed: d.Filed, Count: int32(d.count())})
	}
	s.Bytes, s.Unused = int64(float64(h.Bytes)*(float64(s.Rows)/float64(h.Rows))), h.Rows-s.Rows
	return s
}

// accepts reports whether a write's rows could be added to h, which may be nil.
func (h *Segment) accepts(w *block.Written) bool {
	return h != nil && h.Inline != nil && w.Inline != nil &&
		bytes.Equal(tabletKey(h.Tablets[0]), tabletKey(w.Tablets[0])) && h.Inline.Accepts(w.Inline)
}

// altered returns the version of h that has other tablets or deletions.
func (h *Segment) altered(stored StoredSegment) *Segment { return newSegment(h.rebased(stored)) }

// rebased gives a later version h's inline rows, in one piece if somebody has joined them.
func (h *Segment) rebased(stored StoredSegment) (StoredSegment, *list[[]byte]) {
	if joined := h.joined.Load(); joined != nil {
		stored.Inline = *joined
		return stored, nil
	}
	return stored, h.more
}

func (h *Segment) extended(w *block.Written) *Segment {
	stored, more := h.rebased(h.StoredSegment)
	tablet, values := h.Tablets[0], w.Inline.Values()
	tablet.Rows += w.Rows
	stored.Rows, stored.Bytes, stored.Tablets = tablet.Rows, stored.Bytes+int64(len(values)), []block.Tablet{tablet}
	return newSegment(stored, more.with(values))
}
