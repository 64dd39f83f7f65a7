package txn

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/commitlog"
	"github.com/shoaldb/shoal/storage/envelope"
)

// errOvertaken says that rows which a request deletes may have been moved. It is for follow to settle, and no client sees it.
var errOvertaken = errors.New("a compaction came first")

// follow returns the steps with their deletes, which name rows as the snapshot numbered since has them,
// naming them as s does. A row that no compaction has moved keeps its id, and conflicts if it is gone.
func (m *Manager) follow(ctx context.Context, steps []step, since uint64, s *snapshot) ([]step, error) {
	compacted := map[catalog.ID]uint64{}
	for _, each := range steps {
		if each.Delete == nil || each.Delete.own != nil {
			continue
		}
		if e := s.get(each.Delete.Table); e != nil && e.Compacted > since {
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
func (m *Manager) compactionsOf(ctx context.Context, table catalog.ID, since, last uint64) (found []*compaction, _ error) {
	for last > since {
		r, err := m.log.Read(ctx, last)
		switch {
		case err != nil:
			return nil, err
		case r == nil:
			return nil, envelope.Missing(commitlog.Name(last))
		case r.IsTombstone():
			return nil, errBehindHorizon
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
func compactionIn(r *record, table catalog.ID) *compaction {
	for _, t := range r.Transactions {
		for _, c := range t.Changes {
			if c.Compact != nil && c.Compact.Table == table {
				return c.Compact
			}
		}
	}
	return nil
}

func (m *Manager) followOne(ctx context.Context, steps []step, c *compaction) (followed []step, _ error) {
	type blockName struct {
		segment int64
		place   int32
	}
	affected := func(s step) bool { return s.Delete != nil && s.Delete.Table == c.Table && s.Delete.own == nil }
	touched, firstBlocks := map[blockName]bool{}, map[int64]int64{}
	for _, s := range steps {
		for i := 0; affected(s) && i < len(s.Delete.Blocks); i++ {
			touched[blockName{s.Delete.Segment, s.Delete.Blocks[i].Place}] = true
		}
	}
	sizes := c.sizes(func(segment int64, place int32) bool { return touched[blockName{segment, place}] })
	if len(sizes) == 0 {
		return steps, nil
	}
	account := m.account.Child("the moves of a compaction", 0)
	defer account.Close()
	moves, err := block.LoadMoves(ctx, m.store, c.Moves, sizes, account)
	if err != nil {
		return nil, err
	}
	for _, from := range c.From {
		firstBlocks[from.Segment] = from.FirstBlock
	}
	for _, s := range steps {
		if !affected(s) {
			followed = append(followed, s)
		} else if first, compacted := firstBlocks[s.Delete.Segment]; compacted {
			followed = append(followed, s.following(moves, first, c.Into)...)
		} else {
			followed = append(followed, s)
		}
	}
	return followed, nil
}

// following returns a delete from a segment that starts at the block first, as one for each segment that its rows are in now.
func (s step) following(moves *block.Moves, first int64, into []storedSegment) (parts []step) {
	bySegment := map[int64][]deletion{}
	for _, d := range s.Delete.Blocks {
		went, stayed := moves.Follow(first+int64(d.Place), d.Rows)
		for _, to := range went {
			number := into[to.Segment].Segment
			bySegment[number] = withDeletion(bySegment[number], deletion{to.Place, to.Slot, to.Bucket, to.Rows})
		}
		if d.Rows = stayed; !stayed.IsEmpty() {
			bySegment[s.Delete.Segment] = append(bySegment[s.Delete.Segment], d)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(bySegment)) {
		part := s
		part.Delete = &removal{Table: s.Delete.Table, Segment: number, Blocks: bySegment[number]}
		if len(parts) > 0 {
			part.rows = 0 // the summary counts them once
		}
		parts = append(parts, part)
	}
	return parts
}
