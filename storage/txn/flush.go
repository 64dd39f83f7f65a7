package txn

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// Inline rows are in every node's memory and in every checkpoint. So once a block of
// them is closed, and is large enough to be worth a file, it is flushed to one.
const (
	minFlushBytes = maxInlineBlock / 4
	// flushLookback is how many of a table's newest segments a commit checks for such a block.
	flushLookback = 8
)

func worthFlushing(segment *catalog.Segment) bool { return len(segment.Inline) >= minFlushBytes }

// considerFlush is given each record that this node commits, and the snapshot after it.
func (m *Manager) considerFlush(s *snapshot, r *record) {
	for _, t := range r.Transactions {
		for _, c := range t.Changes {
			if c.Append == nil {
				continue
			}
			if table := s.get(c.Append.Table); table != nil && table.rows.wantsFlush() && m.flushing.CompareAndSwap(false, true) {
				m.inBackground("flushing inline rows", func(ctx context.Context) error {
					defer m.flushing.Store(false)
					return m.flushTable(ctx, table)
				})
			}
		}
	}
}

func (r *rows) wantsFlush() bool {
	for i, l := 0, r.closed; i < flushLookback && l != nil; i, l = i+1, l.earlier {
		if worthFlushing(l.value) {
			return true
		}
	}
	return false
}

func (m *Manager) flushTable(ctx context.Context, table *entry) error {
	for _, segment := range table.rows.closed.oldestFirst() {
		if !worthFlushing(segment) {
			continue
		}
		receipt, err := block.Inline(segment.Inline).Store(ctx, m.store, table.relation.(*catalog.Table))
		if err != nil {
			return err
		}
		flushed := &tableSegment{table.ID, storedSegment{segment.Number, segment.FirstBlock, receipt.Segments[0]}}
		flushed.Summary = nil // the table's has these rows already
		err = m.commit(ctx, &request{transaction: transaction{Summary: "flush inline rows", Changes: []change{{Flush: flushed}}}})
		if surelyFailed(err) {
			block.Discard(m.store, receipt.Objects)
		}
		// A conflict means that another node was first, or that the rows are gone.
		if sqlerr.Is(err, sqlerr.SerializationFailure) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

// flush does not count as a write, so no transaction conflicts with it.
func (s *snapshot) flush(flushed *tableSegment) error {
	table, err := s.table(flushed.Table)
	if err != nil {
		return err
	}
	var newer []*catalog.Segment
	l := table.rows.closed
	for ; l != nil && l.value.Number != flushed.Segment; l = l.earlier {
		newer = append(newer, l.value)
	}
	if l == nil || l.value.Inline == nil || l.value.Rows != flushed.Rows {
		return sqlerr.Internal("%s has no inline segment %d of %d rows", table.label(), flushed.Segment, flushed.Rows)
	}
	updated, next := *table, *table.rows
	next.closed = l.earlier.with(flushed.segment())
	for _, segment := range slices.Backward(newer) {
		next.closed = next.closed.with(segment)
	}
	updated.rows = next.finished()
	s.update(&updated)
	return nil
}
