package txntest

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/gc"
	"github.com/shoaldb/shoal/storage/state"
	"github.com/shoaldb/shoal/storage/txn"
)

// CleanUp runs rounds, with no history, until they have nothing left to do. The other nodes renew their leases in between.
func CleanUp(m *txn.Manager, others ...*txn.Manager) {
	cleaner := gc.New(m, NewReader(m.Store()))
	for range 4 {
		for _, other := range others {
			Must(other.Latest(Ctx))
			Check(other.RenewLease(Ctx))
		}
		Must(cleaner.Collect(Ctx, 0))
	}
}

// EveryBlock chooses all blocks, for Compact.
func EveryBlock(txn.Block) bool { return true }

// Rewrite stores the rows of the chosen blocks in descending order, so that none keeps its place, and returns what commits that.
func Rewrite(m *txn.Manager, name string, chosen func(txn.Block) bool) (finish func() error, err error) {
	defer sqlerr.Recover(&err)
	c := Must(m.BeginCompaction(Ctx, Must(m.Latest(Ctx)).Named(state.DefaultDatabaseID, Public(name)).ID))
	defer func() {
		if finish == nil {
			c.Close()
		}
	}()
	var from []txn.Block
	ids := map[int64][]int64{}
	var values []int64
	Check(readBlocks(m.Store(), c.Contents, []catalog.Column{c.Table.Columns[0], catalog.RowID}, func(b txn.Block, columns []*vector.Vector) {
		if chosen(b) {
			from = append(from, b)
			for row, value := range vector.Values[int64](columns[0]) {
				values, ids[value] = append(values, value), append(ids[value], vector.Values[int64](columns[1])[row])
			}
		}
	}))
	slices.SortFunc(values, func(a, b int64) int { return cmp.Compare(b, a) })
	w, encoder, position := block.NewWriter(Ctx, m.Store(), c.Table, c.Generation), block.NewEncoder(c.Table, nil), 0
	moves := w.RecordMoves(nil)
	for rows := range slices.Chunk(values, c.Table.RowsPerBlock) {
		origins := make([]int64, len(rows))
		for i, value := range rows {
			origins[i], ids[value] = ids[value][0], ids[value][1:]
		}
		Check(w.Add(position, block.Tablet{}, Must(encoder.Encode(&vector.Batch{Len: len(rows), Columns: []*vector.Vector{vector.Of(types.Int8, rows)}}))))
		Check(moves.Add(position, block.Tablet{}, vector.Of(types.Int8, origins)))
		position++
	}
	receipt := Must(w.Finish(encoder.Summary()))
	return func() error {
		defer c.Close()
		return c.Commit(Ctx, from, receipt, "", nil)
	}, nil
}

// Compact is Rewrite and its commit.
func Compact(m *txn.Manager, name string, chosen func(txn.Block) bool) error {
	finish, err := Rewrite(m, name, chosen)
	if err != nil {
		return err
	}
	return finish()
}
