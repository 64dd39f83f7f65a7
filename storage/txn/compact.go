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
)

// Holding is a table of any database, with its rows as of some snapshot.
type Holding struct {
	Table *catalog.Table
	// Written is the last commit that changed its rows, other than by compacting them.
	Written uint64
	// Generation identifies the snapshot.
	Generation uint64
	Contents   func() *catalog.Contents
}

// Holdings yields every table but the partitions, as far as this node has read the log. It makes no request.
func (m *Manager) Holdings() iter.Seq[Holding] {
	return func(yield func(Holding) bool) {
		s := m.head.Load()
		s.entries.Root().Walk(func(_ []byte, e *entry) bool {
			return e.Kind == kindTable && !yield(Holding{e.table(), e.Written, s.generation(), e.rows.contents})
		})
	}
}

// Compaction is a transaction that replaces some of one table's blocks by better ones. It must be closed.
type Compaction struct {
	Table    *catalog.Table
	Contents *catalog.Contents
	// Generation is what its files must be named after.
	Generation uint64

	manager *Manager
	base    *snapshot
	hold    *snapshotHold
}

// BeginCompaction takes the newest snapshot of a table that is not a partition. It returns nil if there is no such table.
func (m *Manager) BeginCompaction(ctx context.Context, table catalog.ID) (*Compaction, error) {
	s, h, err := m.holdLatest(ctx)
	if err != nil {
		return nil, err
	}
	e := s.get(table)
	if e == nil || e.Kind != kindTable {
		m.lease.release(h)
		return nil, nil
	}
	return &Compaction{Table: s.relationOf(e).(*catalog.Table), Contents: e.rows.contents(), Generation: s.generation(), manager: m, base: s, hold: h}, nil
}

// Close lets the snapshot go.
func (c *Compaction) Close() { c.manager.lease.release(c.hold) }

// Block is one of a table's blocks.
type Block struct {
	Segment *catalog.Segment
	block.Info
}

// Deleted returns how many of its rows are.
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
	done := &compaction{Table: c.Table.ID, From: sourcesOf(from), Moves: into.Moves}
	for _, written := range into.Segments {
		done.Into = append(done.Into, storedSegment{Written: written})
	}
	if err := checkMoved(from, into); err != nil {
		return err
	}
	account = account.Child("the moves of a compaction", 0)
	defer account.Close()
	if done.moves, err = block.LoadMoves(ctx, c.manager.store, done.Moves, done.sizes(func(int64, int32) bool { return true }), account); err != nil {
		return err
	}
	table := c.base.get(c.Table.ID)
	r := &request{wanted: []change{{Compact: done}}, seen: c.base.number, first: c.base.number}
	if r.Summary = "compact " + table.label(); user != "" {
		r.Database, r.User = c.base.get(table.Parent).Parent, user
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

func sourcesOf(blocks []Block) (sources []source) {
	for _, b := range slices.SortedFunc(slices.Values(blocks), func(a, b Block) int { return cmp.Compare(a.Number, b.Number) }) {
		if len(sources) == 0 || sources[len(sources)-1].Segment != b.Segment.Number {
			sources = append(sources, source{Segment: b.Segment.Number, FirstBlock: b.Segment.FirstBlock})
		}
		last := &sources[len(sources)-1]
		last.Blocks = append(last.Blocks, sourceBlock{int32(b.Number - last.FirstBlock), b.Slot, int32(b.Bucket), b.Rows, uint64(b.Deleted())})
	}
	return sources
}
