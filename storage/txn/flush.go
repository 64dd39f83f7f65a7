package txn

import (
	"context"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// Inline rows are in every node's memory and in every checkpoint. So once a
// block of them is closed, it is flushed to a file if it has at least this size.
const minFlushBytes = maxInlineBlock / 4

// considerFlush is given each record that this node commits, and the snapshot after it.
func (m *Manager) considerFlush(s *snapshot, r *record) {
	for _, t := range r.Transactions {
		for _, c := range t.Changes {
			if c.Append == nil {
				continue
			}
			if table := s.get(c.Append.Table); table != nil && table.rows.unflushed.Len() > 0 && m.flushing.CompareAndSwap(false, true) {
				m.inBackground("flushing inline rows", func(ctx context.Context) error {
					defer m.flushing.Store(false)
					return m.flushTable(ctx, table)
				})
			}
		}
	}
}

func (m *Manager) flushTable(ctx context.Context, table *entry) error {
	for _, number := range valuesOf(table.rows.unflushed) {
		flushed := table.rows.get(number).whole()
		receipt, err := flushed.Inline.Store(ctx, m.store, table.table(), flushed.Tablets[0])
		if err != nil {
			return err
		}
		flushed.Written = receipt.Segments[0]
		flushed.Deleted = nil // more may be, before this commits
		changes := []change{{Flush: &tableSegment{table.ID, flushed}}}
		if err = m.commit(ctx, &request{transaction: transaction{Summary: "flush inline rows"}, wanted: changes}); surelyFailed(err) {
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
	next := *table.rows
	h, stored := next.get(flushed.Segment), flushed.storedSegment
	if h == nil || h.Inline == nil || h.Rows != flushed.Rows {
		return sqlerr.Internal("%s has no inline segment %d of %d rows", table.label(), flushed.Segment, flushed.Rows)
	}
	stored.Deleted = h.Deleted
	next.set(hold(stored, nil))
	next.unflushed, _, _ = next.unflushed.Delete(numberKey(flushed.Segment))
	s.edit(table.ID, func(e *entry) { e.rows = next.finished() })
	return nil
}
