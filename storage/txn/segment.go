package txn

import (
	"bytes"
	"slices"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// list is a persistent list, newest first. Nil is empty.
type list[T any] struct {
	value   T
	earlier *list[T]
}

func (l *list[T]) with(value T) *list[T] { return &list[T]{value, l} }

func listOf[T any](oldestFirst []T) (l *list[T]) {
	for _, value := range oldestFirst {
		l = l.with(value)
	}
	return l
}

func (l *list[T]) oldestFirst() (values []T) {
	for ; l != nil; l = l.earlier {
		values = append(values, l.value)
	}
	slices.Reverse(values)
	return values
}

// storedSegment is a segment with its numbers. Its Tablets lose the blocks that leave
// the table, while its other counts stay as they were written.
type storedSegment struct {
	Segment    int64 `json:"segment"`
	FirstBlock int64 `json:"first_block"`
	block.Written
	// Deleted is in the order of the blocks.
	Deleted []deletion `json:"deleted,omitempty"`
	// Gone has, in order, the places of the blocks that compaction has taken.
	Gone []int32 `json:"gone,omitempty"`
}

// withTablets returns s with just some of its tablets.
func (s storedSegment) withTablets(tablets []block.Tablet) storedSegment {
	s.Tablets = tablets
	s.Deleted = slices.DeleteFunc(slices.Clone(s.Deleted), func(d deletion) bool { return !slices.ContainsFunc(tablets, d.inTablet) })
	return s
}

func (s *storedSegment) liveRows() (rows int64) {
	for _, t := range s.Tablets {
		rows += t.Rows
	}
	for _, d := range s.Deleted {
		rows -= int64(d.Rows.GetCardinality())
	}
	return rows
}

// held is a segment of a table. It is immutable.
type held struct {
	// Inline has only the first write's rows, though the counts have them all.
	storedSegment
	more *list[[]byte]

	segment func() *catalog.Segment
}

func hold(stored storedSegment, more *list[[]byte]) *held {
	h := &held{storedSegment: stored, more: more}
	h.segment = sync.OnceValue(h.describe)
	return h
}

// whole returns the segment with all its inline rows in one piece.
func (h *held) whole() storedSegment {
	whole := h.storedSegment
	if h.more != nil {
		whole.Inline = append(make([]byte, 0, h.Bytes), h.Inline...)
		for _, values := range h.more.oldestFirst() {
			whole.Inline = append(whole.Inline, values...)
		}
	}
	return whole
}

func (h *held) describe() *catalog.Segment {
	s := &catalog.Segment{Number: h.Segment, FirstBlock: h.FirstBlock, Path: h.Path, Inline: h.whole().Inline, Gone: h.Gone}
	for _, t := range h.Tablets {
		s.Tablets, s.Blocks, s.Rows = append(s.Tablets, catalog.Tablet(t)), s.Blocks+int(t.Blocks), s.Rows+t.Rows
	}
	for _, d := range h.Deleted {
		var rows bytes.Buffer
		_, _ = d.Rows.WriteTo(&rows) // a Buffer does not fail
		s.Deleted = append(s.Deleted, catalog.Deleted{Place: d.Place, Slot: d.Slot, Bucket: d.Bucket, Rows: rows.Bytes(), Count: int32(d.Rows.GetCardinality())})
	}
	s.Bytes, s.Unused = int64(float64(h.Bytes)*(float64(s.Rows)/float64(h.Rows))), h.Rows-s.Rows
	return s
}

// accepts reports whether a write's rows could be added to h, which may be nil.
func (h *held) accepts(w *block.Written) bool {
	return h != nil && h.Inline != nil && w.Inline != nil &&
		bytes.Equal(tabletKey(h.Tablets[0]), tabletKey(w.Tablets[0])) && h.Inline.Accepts(w.Inline)
}

func (h *held) extended(w *block.Written) *held {
	stored, tablet, values := h.storedSegment, h.Tablets[0], w.Inline.Values()
	tablet.Rows += w.Rows
	stored.Rows, stored.Bytes, stored.Tablets = tablet.Rows, stored.Bytes+int64(len(values)), []block.Tablet{tablet}
	return hold(stored, h.more.with(values))
}
