package txn

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// TableVersion is a table of any database, with its rows as of some snapshot.
type TableVersion struct {
	Table *catalog.Table
	// Written is the last commit that changed its rows, other than by compacting them.
	Written uint64
	// Generation identifies the snapshot.
	Generation uint64
	// InlineBytes is the stored size of its inline rows.
	InlineBytes int64
	Contents    func() *catalog.Contents
}

// CompactableTables yields the tables that compaction might improve, as far as this node has read the log. It makes no request.
func (m *Manager) CompactableTables() iter.Seq[TableVersion] {
	return func(yield func(TableVersion) bool) {
		s := m.Head()
		for e := range s.CompactableTables() {
			if !yield(TableVersion{e.Table(), e.Written, s.Generation(), e.Rows.InlineBytes, e.Rows.Contents}) {
				return
			}
		}
	}
}

// Compaction is a transaction that replaces some of one table's blocks by better ones. It must be closed.
type Compaction struct {
	Table    *catalog.Table
	Contents *catalog.Contents
	// Generation is what its files must be named after.
	Generation uint64

	manager *Manager
	base    *state.Snapshot
	pin     *pin
}

// BeginCompaction takes the newest snapshot of a table that is not a partition. It returns nil if there is no such table.
func (m *Manager) BeginCompaction(ctx context.Context, table catalog.ID) (*Compaction, error) {
	s, h, err := m.pinLatest(ctx)
	if err != nil {
		return nil, err
	}
	e := s.Get(table)
	if e == nil || e.Kind != state.KindTable {
		m.lease.release(h)
		return nil, nil
	}
	return &Compaction{Table: s.RelationOf(e).(*catalog.Table), Contents: e.Rows.Contents(), Generation: s.Generation(), manager: m, base: s, pin: h}, nil
}

// Close unpins the snapshot.
func (c *Compaction) Close() { c.manager.lease.release(c.pin) }

// Block is one of a table's blocks.
type Block struct {
	Segment *catalog.Segment
	block.Info
}

// Deleted counts its deleted rows.
func (b Block) Deleted() int {
	if deleted := b.Segment.DeletedFrom(b.Number); deleted != nil {
		return int(deleted.Count)
	}
	return 0
}

// Commit puts what a receipt lists in the place of the blocks whose live rows it has, and takes over its files.
// With a user, it shows in the history. It fails with 40001 if the table has been altered or compacted meanwhile.
func (c *Compaction) Commit(ctx context.Context, from []Block, into *block.Receipt, user string, account *memory.Account) (err error) {
	defer func() {
		if surelyFailed(err) {
			block.Discard(c.manager.store, into.Objects)
		}
	}()
	done := &state.Compaction{Table: c.Table.ID, From: sourcesOf(from), Moves: into.Moves}
	for _, written := range into.Segments {
		done.Into = append(done.Into, state.StoredSegment{Written: written})
	}
	if err := checkMoved(from, into); err != nil {
		return err
	}
	account = account.Child("the moves of a compaction", 0)
	defer account.Close()
	if done.Loaded, err = block.LoadMoves(ctx, c.manager.store, done.Moves, done.AllSizes(), account); err != nil {
		return err
	}
	return c.propose(ctx, done, user)
}

func (c *Compaction) propose(ctx context.Context, done *state.Compaction, user string) error {
	table := c.base.Get(c.Table.ID)
	r := &request{proposal: state.Proposal{Changes: []state.Change{{Compact: done}}, Seen: c.base.Number, Oldest: c.base.Number}}
	r.Summary = "compact " + table.Label()
	if user != "" {
		r.Database, r.User = c.base.Get(table.Parent).Parent, user
	}
	return c.manager.commit(ctx, r)
}

// checkMoved is the last guard against a fault that would lose rows, or double them.
func checkMoved(from []Block, into *block.Receipt) error {
	var read, written int64
	for _, b := range from {
		read += int64(b.Rows - b.Deleted())
	}
	for _, segment := range into.Segments {
		written += segment.Rows
	}
	if read != written || len(into.Moves) != len(into.Segments) || len(into.NewPartitions) > 0 {
		return fmt.Errorf("a compaction of %d rows wrote %d, in %d segments with %d of moves", read, written, len(into.Segments), len(into.Moves))
	}
	return nil
}

func sourcesOf(blocks []Block) (sources []state.Source) {
	for _, b := range slices.SortedFunc(slices.Values(blocks), func(a, b Block) int { return cmp.Compare(a.Number, b.Number) }) {
		if len(sources) == 0 || sources[len(sources)-1].Segment != b.Segment.Number {
			sources = append(sources, state.Source{Segment: b.Segment.Number, FirstBlock: b.Segment.FirstBlock})
		}
		last := &sources[len(sources)-1]
		last.Blocks = append(last.Blocks, state.SourceBlock{
			Place: int32(b.Number - last.FirstBlock), Slot: b.Slot, Bucket: int32(b.Bucket), Rows: b.Rows, Deleted: uint64(b.Deleted()),
		})
	}
	return sources
}
