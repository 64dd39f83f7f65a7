package state

import (
	"encoding/binary"
	"slices"

	iradix "github.com/hashicorp/go-immutable-radix/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
)

// statisticsFormat is the first format that has sparse sketches and the bounds of segments.
const statisticsFormat = 2

// maxRecentWrites bounds the work that reading a version has to make up for.
const maxRecentWrites = 128

// Rows is one version of a table's rows. An append makes the next version in about
// constant time; what takes longer waits until a version is read. The methods with
// pointer receivers that change a version are only for a copy that is not yet finished.
type Rows struct {
	segments *iradix.Tree[*Segment] // by number
	// open has, by tablet, the inline segment that small writes go on adding to. A write to files closes them all.
	open *iradix.Tree[int64]
	// These number what comes next. Not even TRUNCATE sets them back.
	nextSegment, nextBlock int64
	// Footprint is that of the segments.
	Footprint

	// summary leaves out recent, which are inline writes: summarizing costs too much to do for each.
	summary                   block.Summary
	recent                    *list[block.Inline]
	recentBytes, recentWrites int

	// Contents returns the rows as a scan takes them.
	Contents  func() *catalog.Contents
	gathering *gathering

	// deferred, unless nil, works out the real version. Of the other fields only Footprint, summary and Contents are then set.
	deferred func() (*Rows, Locations)
}

func numberKey(number int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(number)) }

func tabletKey(t block.Tablet) []byte {
	return binary.BigEndian.AppendUint32(key(t.Partition, ""), uint32(t.Bucket))
}

func valuesOf[T any](tree *iradix.Tree[T]) (values []T) {
	tree.Root().Walk(func(_ []byte, value T) bool {
		values = append(values, value)
		return false
	})
	return values
}

// emptied returns a version, yet to be finished, that has no rows.
func (r Rows) emptied() Rows {
	return Rows{segments: iradix.New[*Segment](), open: iradix.New[int64](), nextSegment: r.nextSegment, nextBlock: r.nextBlock}
}

// WholeSummary returns the statistics of all the rows, with the inline writes that are not summarized yet.
func (r *Rows) WholeSummary() block.Summary {
	r = r.resolved()
	summary := r.summary
	for writes := r.recent.oldestFirst(); len(writes) > 0; {
		run := slices.Clone(writes[0])
		for writes = writes[1:]; len(writes) > 0 && run.Accepts(writes[0]); writes = writes[1:] {
			run = append(run, writes[0].Values()...)
		}
		// Rows that cannot be read are for a scan to report.
		if more, err := run.Summary(); err == nil {
			summary = summary.Merge(more)
		}
	}
	return summary
}

// summarize lets go of the recent writes.
func (r *Rows) summarize() {
	r.summary, r.recent, r.recentBytes, r.recentWrites = r.WholeSummary(), nil, 0, 0
}

// storedSummary returns a summary as the snapshot's format has it.
func (s *Snapshot) storedSummary(summary block.Summary) block.Summary {
	if s.Format < statisticsFormat {
		return summary.Dense()
	}
	return summary.Sparse()
}

// fitFormat leaves in a new segment only what the snapshot's format has.
func (s *Snapshot) fitFormat(w *block.Written) {
	w.Summary = s.storedSummary(w.Summary)
	if s.Format < statisticsFormat {
		w.Bounds = nil
	}
}

// isSmall reports whether compaction could gain nothing: there are at most two blocks, with no dead rows and negligible inline ones.
func (r *Rows) isSmall() bool {
	const mostBlocks = 2
	r = r.resolved()
	if r.segments.Len() > mostBlocks || r.InlineBytes >= block.NegligibleInline {
		return false
	}
	blocks := 0
	for _, h := range r.All() {
		if h.LiveRows() != h.Rows {
			return false
		}
		blocks += h.Blocks
	}
	return blocks <= mostBlocks
}

// get returns nil if no segment has the number.
func (r *Rows) get(number int64) *Segment {
	h, _ := r.segments.Get(numberKey(number))
	return h
}

func (r *Rows) set(h *Segment) {
	var old *Segment
	r.segments, old, _ = r.segments.Insert(numberKey(h.Segment), h)
	r.exchange(old.footprint(), h.footprint())
}

// count uses up a segment's numbers.
func (r *Rows) count(stored StoredSegment) {
	r.nextSegment, r.nextBlock = max(r.nextSegment, stored.Segment+1), max(r.nextBlock, stored.FirstBlock+int64(stored.Blocks))
}

// add puts a segment after the others.
func (r *Rows) add(stored StoredSegment) {
	r.set(newSegment(stored, nil))
	r.count(stored)
	if stored.Inline == nil {
		r.open = iradix.New[int64]()
	} else {
		r.open, _, _ = r.open.Insert(tabletKey(stored.Tablets[0]), stored.Segment)
	}
}

// close has a segment take no more rows.
func (r *Rows) close(h *Segment) {
	if open, _ := r.open.Get(tabletKey(h.Tablets[0])); open == h.Segment {
		r.open, _, _ = r.open.Delete(tabletKey(h.Tablets[0]))
	}
}

// replace puts another version of a segment in its place, or drops it if that has no rows left.
func (r *Rows) replace(old, now *Segment) {
	if now.LiveRows() > 0 {
		r.set(now)
		return
	}
	r.segments, _, _ = r.segments.Delete(numberKey(old.Segment))
	r.exchange(old.footprint(), Footprint{})
	r.close(old)
	if r.segments.Len() == 0 {
		*r = r.emptied()
	}
}

// openFor returns the open block that has room for a write's rows, or nil.
func (r *Rows) openFor(w *block.Written, rowsPerBlock int) *Segment {
	if number, found := r.open.Get(tabletKey(w.Tablets[0])); found {
		if h := r.get(number); h.accepts(w) && h.Rows+w.Rows <= int64(rowsPerBlock) && h.Bytes+w.Bytes <= maxInlineBlock {
			return h
		}
	}
	return nil
}

// canTake reports whether a segment has the numbers of an inline one that it can join, or else new ones.
func (r *Rows) canTake(added StoredSegment) bool {
	return r.get(added.Segment).accepts(&added.Written) || added.Segment >= r.nextSegment && added.FirstBlock >= r.nextBlock
}

// with returns r with a segment that it can take.
func (r Rows) with(added StoredSegment) *Rows {
	if added.Inline == nil {
		r.summary, added.Summary = r.summary.Merge(added.Summary), nil
	} else {
		r.recent, r.recentBytes, r.recentWrites = r.recent.with(added.Inline), r.recentBytes+len(added.Inline), r.recentWrites+1
	}
	if r.recentBytes > maxInlineBlock || r.recentWrites > maxRecentWrites {
		r.summarize()
	}
	if h := r.get(added.Segment); h.accepts(&added.Written) {
		r.set(h.extended(&added.Written))
	} else {
		r.add(added)
	}
	return r.finishedAfter(r.gathering.followedBy(segmentChange{added.Segment, added.Rows, added.Inline}))
}

// without returns r less the blocks of some partitions. The summary cannot forget them, which only blurs estimates.
func (r Rows) without(gone func(catalog.ID) bool) *Rows {
	inside := func(t block.Tablet) bool { return gone(t.Partition) }
	for _, h := range r.All() {
		if slices.ContainsFunc(h.Tablets, inside) {
			r.replace(h, h.altered(h.WithTablets(slices.DeleteFunc(slices.Clone(h.Tablets), inside))))
		}
	}
	return r.finished()
}

// adopting returns r with the blocks of some partitions of another table, which take its
// next numbers. Those of one partition become another's, and either of the two may be 0.
func (r Rows) adopting(other *Rows, wanted func(catalog.ID) bool, from, to catalog.ID) *Rows {
	before := r.segments.Len()
	for _, h := range other.All() {
		var tablets []block.Tablet
		for _, t := range h.Tablets {
			if !wanted(t.Partition) {
				continue
			} else if t.Partition == from {
				t.Partition = to
			}
			tablets = append(tablets, t)
		}
		if len(tablets) > 0 {
			moved := h.Whole().WithTablets(tablets)
			moved.Segment, moved.FirstBlock = r.nextSegment, r.nextBlock
			r.add(moved)
		}
	}
	if r.segments.Len() > before {
		r.summary = r.summary.Merge(other.WholeSummary())
	}
	return r.finished()
}

// All returns the segments in the order of their numbers.
func (r *Rows) All() []*Segment { return valuesOf(r.resolved().segments) }
