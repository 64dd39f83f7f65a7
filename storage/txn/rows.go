package txn

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// maxInlineBlock is the size at which an inline block takes no more rows.
const maxInlineBlock = 256 << 10

// list is a persistent list, newest first. Nil is empty.
type list[T any] struct {
	value   T
	earlier *list[T]
}

func (l *list[T]) with(value T) *list[T] { return &list[T]{value, l} }

func (l *list[T]) oldestFirst() (values []T) {
	for ; l != nil; l = l.earlier {
		values = append(values, l.value)
	}
	slices.Reverse(values)
	return values
}

// rows is one version of a table's rows. An append makes the next version in
// constant time; what takes longer waits until a version is read.
type rows struct {
	closed *list[*catalog.Segment]
	// summary is that of the closed segments.
	summary block.Summary
	open    *openBlock
	// These number what comes next. Not even TRUNCATE sets them back.
	nextSegment, nextBlock int64

	contents func() *catalog.Contents
}

// openBlock is a last segment that is inline, so that small writes can go on adding to it.
type openBlock struct {
	// segment has the rows of the first write in Inline, but counts them all.
	segment catalog.Segment
	more    *list[[]byte]
}

func (o *openBlock) whole() *catalog.Segment {
	whole := o.segment
	whole.Inline = append(make([]byte, 0, whole.Bytes), whole.Inline...)
	for _, values := range o.more.oldestFirst() {
		whole.Inline = append(whole.Inline, values...)
	}
	return &whole
}

// finished returns r as a version of its own.
func (r rows) finished() *rows {
	r.contents = sync.OnceValue(r.gather)
	return &r
}

func (r *rows) gather() *catalog.Contents {
	contents, summary := &catalog.Contents{Segments: r.closed.oldestFirst()}, r.summary
	if r.open != nil {
		last := r.open.whole()
		contents.Segments = append(contents.Segments, last)
		// Rows that cannot be read are for the scan to report.
		if lastSummary, err := block.Inline(last.Inline).Summary(); err == nil {
			summary = summary.Merge(lastSummary)
		}
	}
	for _, segment := range contents.Segments {
		contents.Rows += segment.Rows
		contents.Blocks += segment.Blocks
	}
	contents.Stats = summary.Stats(contents.Rows)
	return contents
}

func (r *rows) emptied() *rows {
	return rows{nextSegment: r.nextSegment, nextBlock: r.nextBlock}.finished()
}

// numbersFor returns where a write's rows should go: the open block's numbers, or the next ones.
func (r *rows) numbersFor(w *block.Written, rowsPerBlock int) (segment, firstBlock int64) {
	if r.extends(w) {
		if open := &r.open.segment; open.Rows+w.Rows <= int64(rowsPerBlock) && open.Bytes+int64(len(w.Inline)) <= maxInlineBlock {
			return open.Number, open.FirstBlock
		}
	}
	return r.nextSegment, r.nextBlock
}

func (r *rows) extends(w *block.Written) bool {
	return r.open != nil && w.Inline != nil && block.Inline(r.open.segment.Inline).Accepts(w.Inline)
}

func (r *rows) appended(a *tableSegment) (*rows, error) {
	next := *r
	if r.extends(&a.Written) && a.Segment == r.open.segment.Number {
		values := a.Inline.Values()
		next.open = &openBlock{r.open.segment, r.open.more.with(values)}
		next.open.segment.Rows += a.Rows
		next.open.segment.Bytes += int64(len(values))
		return next.finished(), nil
	}
	if a.Segment < r.nextSegment || a.FirstBlock < r.nextBlock {
		return nil, sqlerr.Internal("segment %d of table %d reuses a number", a.Segment, a.Table)
	}
	if err := next.closeOpenBlock(); err != nil {
		return nil, err
	}
	if a.Inline != nil {
		next.open = &openBlock{segment: *a.segment()}
	} else {
		next.closed, next.summary = next.closed.with(a.segment()), next.summary.Merge(a.Summary)
	}
	next.nextSegment, next.nextBlock = a.Segment+1, a.FirstBlock+int64(a.Blocks)
	return next.finished(), nil
}

func (r *rows) closeOpenBlock() error {
	if r.open == nil {
		return nil
	}
	last := r.open.whole()
	summary, err := block.Inline(last.Inline).Summary()
	r.closed, r.summary, r.open = r.closed.with(last), r.summary.Merge(summary), nil
	return err
}
