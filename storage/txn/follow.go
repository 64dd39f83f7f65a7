package txn

import (
	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/state"
)

// follow carries the deletes of some steps across the compactions between the snapshot numbered since and s,
// so that they name their rows by the ids that those have in s. A row that no compaction has moved keeps its id, and conflicts if it is gone.
func (m *Manager) follow(ctx context.Context, steps []step, since uint64, s *state.Snapshot) ([]step, error) {
	compacted := map[catalog.ID]uint64{}
	for _, each := range steps {
		if each.Delete == nil || each.Delete.Own != nil {
			continue
		}
		if e := s.Get(each.Delete.Table); e != nil && e.Compacted > since {
			compacted[e.ID] = e.Compacted
		}
	}
	for table, last := range compacted {
		missed, err := m.compactionsOf(ctx, table, since, last)
		for i := len(missed) - 1; i >= 0 && err == nil; i-- {
			steps, err = m.followOne(ctx, steps, missed[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// compactionsOf returns those of a table in the records (since, last], newest first.
func (m *Manager) compactionsOf(ctx context.Context, table catalog.ID, since, last uint64) (found []*state.Compaction, _ error) {
	for last > since {
		r, err := m.log.Read(ctx, last)
		switch {
		case err != nil:
			return nil, err
		case r == nil:
			return nil, envelope.Missing(commitlog.Name(last))
		case r.IsTombstone():
			return nil, state.ErrBehindHorizon
		}
		c := compactionIn(r, table)
		if c == nil {
			return nil, envelope.Damaged(commitlog.Name(last), "It does not compact the table with OID %d.", table)
		}
		found, last = append(found, c), c.Previous
	}
	return found, nil
}

// compactionIn relies on there being only one for a table, since a second would have conflicted with it.
func compactionIn(r *state.Record, table catalog.ID) *state.Compaction {
	for _, t := range r.Transactions {
		for _, c := range t.Changes {
			if c.Compact != nil && c.Compact.Table == table {
				return c.Compact
			}
		}
	}
	return nil
}

func (m *Manager) followOne(ctx context.Context, steps []step, c *state.Compaction) (followed []step, _ error) {
	affected := func(s step) bool { return s.Delete != nil && s.Delete.Table == c.Table && s.Delete.Own == nil }
	var removals []*state.Removal
	for _, s := range steps {
		if affected(s) {
			removals = append(removals, s.Delete)
		}
	}
	if c.Filing != nil {
		return steps, m.checkFiled(ctx, c.Filing, removals)
	}
	sizes := c.SizesFor(removals)
	if len(sizes) == 0 {
		return steps, nil
	}
	account := m.account.Child("the moves of a compaction", 0)
	defer account.Close()
	moves, err := block.LoadMoves(ctx, m.store, c.Moves, sizes, account)
	if err != nil {
		return nil, err
	}
	for _, s := range steps {
		if !affected(s) {
			followed = append(followed, s)
			continue
		}
		for _, s.Delete = range c.Follow(s.Delete, moves) {
			followed = append(followed, s)
			s.rows = 0 // the summary counts them once
		}
	}
	return followed, nil
}
