package write

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/exec/pipeline"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
	"github.com/shoaldb/shoal/storage/txn"
	"github.com/shoaldb/shoal/storage/txn/txntest"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// node is all that a write needs, on a store that other nodes may share.
type node struct {
	store   object.Store
	manager *txn.Manager
	budget  *memory.Budget
	blocks  *block.Reader
}

func newNode(store object.Store, limit int64) *node {
	return &node{store, must(txn.Open(ctx, store)), memory.NewBudget(limit), block.NewReader(store, cache.New(memory.NewBudget(1<<30)))}
}

func (n *node) begin() *txn.Txn { return must(n.manager.Begin(ctx, txn.Options{})) }

func public(name string) catalog.Name { return catalog.Name{Schema: "public", Name: name} }

func tableIn(tx *txn.Txn, name string) *catalog.Table {
	table, _ := tx.Relation(public(name)).(*catalog.Table)
	return table
}

// keyed returns a table of two bigints, id and key.
func keyed(name string, rowsPerBlock int) *catalog.Table {
	columns := []catalog.Column{{Name: "id", Type: types.Int8, NotNull: true}, {Name: "key", Type: types.Int8}}
	return &catalog.Table{Header: catalog.Header{Name: public(name), Columns: columns}, RowsPerBlock: rowsPerBlock}
}

func automatic(name string, rowsPerBlock, buckets int) *catalog.Table {
	table := keyed(name, rowsPerBlock)
	table.Distribution = catalog.Distribution{Columns: []int{0}, Buckets: buckets}
	table.Partitioning = catalog.Partitioning{Strategy: catalog.ByList, Key: []catalog.KeyPart{{Column: 2}}, Automatic: true}
	return table
}

func batch(columns ...[]int64) *vector.Batch {
	b := &vector.Batch{Len: len(columns[0])}
	for _, values := range columns {
		b.Columns = append(b.Columns, vector.Of(types.Int8, values))
	}
	return b
}

// series returns the rows whose ids are in [from, to), with keys that count round to keys.
func series(from, to, keys int64) *vector.Batch {
	var ids, all []int64
	for id := from; id < to; id++ {
		ids, all = append(ids, id), append(all, id%keys)
	}
	return batch(ids, all)
}

// run writes morsels with four workers, and gives the receipt to tx.
func (n *node) run(tx *txn.Txn, write *plan.Write, morsels int, morsel func(i int) (*vector.Batch, error)) (rows int64, err error) {
	task := &pipeline.Task{Env: function.NewEnv(ctx), Pool: pipeline.NewPool(4), Account: n.budget.Child("the write", 0), Stats: &pipeline.Stats{}}
	task.Env.Generation = tx.Generation()
	defer task.Account.Close()
	input := func(out pipeline.Sink) error {
		return task.Morsels(4, morsels, out, func(next pipeline.LocalSink) func(int) error {
			var slicer pipeline.Slicer
			return func(i int) error {
				b, err := morsel(i)
				if err != nil {
					return err
				}
				return slicer.Push(next, b)
			}
		})
	}
	var receipt *block.Receipt
	err = task.Pool.Do(func() (err error) {
		receipt, err = Run(task, write, n.store, input, nil)
		return err
	})
	if receipt == nil {
		return 0, err
	}
	return tx.Append(ctx, n.blocks, receipt)
}

// inserting returns a write whose input has a table's columns.
func inserting(table *catalog.Table) *plan.Write {
	row := []expr.Column{{ID: 1, Type: types.Int8}, {ID: 2, Type: types.Int8}}
	return &plan.Write{Unary: plan.Over(&plan.Values{Output: row}), Table: table, Row: row}
}

// replacing returns one whose input then has the id of a row to delete, or has only that.
func replacing(table *catalog.Table, deletesOnly bool) *plan.Write {
	write := inserting(table)
	if deletesOnly {
		write.Row = nil
	}
	write.Replaces = expr.Column{ID: 3, Type: types.Int8}
	write.Input = &plan.Values{Output: append(slices.Clone(write.Row), write.Replaces)}
	return write
}

func (n *node) write(tx *txn.Txn, write *plan.Write, b *vector.Batch) (int64, error) {
	return n.run(tx, write, 1, func(int) (*vector.Batch, error) { return b, nil })
}

// stored is a row that has not been deleted, and where it is.
type stored struct {
	id, key, rowID int64
	block          block.Info
}

func (n *node) scan(tx *txn.Txn, table *catalog.Table) (rows []stored) {
	for _, segment := range tx.Contents(table.ID).Segments {
		index := must(n.blocks.Index(ctx, segment))
		for b, info := range index.Blocks {
			var columns [][]int64
			for _, column := range []catalog.Column{table.Columns[0], table.Columns[1], catalog.RowID} {
				pinned := must(n.blocks.Column(ctx, index, b, column, true))
				columns = append(columns, slices.Clone(vector.Values[int64](pinned.Whole())))
				pinned.Release()
			}
			gone := make([]bool, info.Rows)
			if deleted := segment.DeletedFrom(info.Number); deleted != nil {
				gone = must(n.blocks.MarkDeleted(ctx, deleted, 0, info.Rows, nil))
			}
			for _, row := range vector.FalseRows(gone, nil) {
				rows = append(rows, stored{columns[0][row], columns[1][row], columns[2][row], info})
			}
		}
	}
	return rows
}

func TestBlocksAreFullAndInTheOrderOfTheInput(t *testing.T) {
	n := newNode(objecttest.NewStore(t), 1<<30)
	tx, table := n.begin(), keyed("t", 1000)
	table.BlocksPerSegment = 30
	table = must(txntest.CreateTable(tx, table))
	// Morsels have all sizes, and every fourth is empty.
	starts := []int64{0}
	for i := range int64(60) {
		starts = append(starts, starts[i]+i%4*i*37%3001)
	}
	written := must(n.run(tx, inserting(table), 60, func(i int) (*vector.Batch, error) { return series(starts[i], starts[i+1], 5), nil }))
	rows, contents := n.scan(tx, table), tx.Contents(table.ID)
	if written != starts[60] || len(rows) != int(written) || len(contents.Segments) != (contents.Blocks+29)/30 {
		t.Fatalf("wrote %d rows of %d, and read %d from %d segments", written, starts[60], len(rows), len(contents.Segments))
	}
	for i, row := range rows {
		if row.id != int64(i) || row.block.Number != int64(i/1000) {
			t.Fatalf("row %d has id %d and is in block %d", i, row.id, row.block.Number)
		}
	}
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	n := newNode(objecttest.NewStore(t), 1<<30)
	tx, table := n.begin(), keyed("t", 100)
	table.BlocksPerSegment = 3
	write := inserting(must(txntest.CreateTable(tx, table)))
	null := &vector.Batch{Len: 1, Columns: []*vector.Vector{vector.FromValues(types.Int8, types.Null), vector.Of(types.Int8, []int64{7})}}
	_, err := n.run(tx, write, 21, func(i int) (*vector.Batch, error) {
		if i == 20 {
			return null, nil
		}
		return series(0, 250, 5), nil
	})
	if got := sqlerr.From(err); got.Code != sqlerr.NotNullViolation || got.Detail != "Failing row contains (null, 7)." {
		t.Errorf("the error is %+v", got)
	}
	if left := must(n.store.List(ctx, "data/", "")); len(left) > 0 || n.budget.Used() != 0 {
		t.Errorf("%d objects and %d bytes are left", len(left), n.budget.Used())
	}
}

func TestManyTabletsFitInLittleMemory(t *testing.T) {
	const limit, morselRows, morsels = 12 << 20, 20000, 40
	n := newNode(objecttest.NewStore(t), limit)
	tx := n.begin()
	table := must(txntest.CreateTable(tx, automatic("t", 0, 8)))
	must(n.run(tx, inserting(table), morsels, func(i int) (*vector.Batch, error) {
		return series(int64(i)*morselRows, int64(i+1)*morselRows, 25), nil
	}))
	table = tableIn(tx, "t")
	if tablets := len(tx.Contents(table.ID).Tablets()); tablets != 200 || n.budget.Peak() > limit {
		t.Errorf("wrote %d tablets in %d bytes", tablets, n.budget.Peak())
	}
	rows := n.scan(tx, tableIn(tx, "t_7"))
	for _, row := range rows {
		if row.key != 7 || row.block.Bucket != int(vector.HashInt(row.id)%8) {
			t.Fatalf("the row %+v is misplaced", row)
		}
	}
	if len(rows) != morselRows*morsels/25 {
		t.Errorf("a partition has %d rows", len(rows))
	}
}

func between(from, to int64) catalog.Bound {
	return catalog.Bound{From: catalog.RangeEnd{Values: []types.Value{{Int: from}}}, To: catalog.RangeEnd{Values: []types.Value{{Int: to}}}}
}

// layout shows each partition's ids.
func (n *node) layout(tx *txn.Txn, name string) string {
	var words []string
	for _, p := range tableIn(tx, name).Partitioning.Partitions {
		var ids []int64
		for _, row := range n.scan(tx, tableIn(tx, p.Name.Name)) {
			ids = append(ids, row.id)
		}
		slices.Sort(ids)
		words = append(words, fmt.Sprint(p.Name.Name, ids))
	}
	return strings.Join(words, " ")
}

func failure[T any](_ T, err error) error { return err }

func TestRangePartitions(t *testing.T) {
	n := newNode(objecttest.NewStore(t), 1<<30)
	tx, table := n.begin(), keyed("t", 2)
	table.Partitioning = catalog.Partitioning{Strategy: catalog.ByRange, Key: []catalog.KeyPart{{Column: 2}}}
	id := must(txntest.CreateTable(tx, table)).ID
	add := func(name string, bound catalog.Bound) error {
		return tx.CreatePartition(ctx, id, &catalog.Partition{Name: public(name), Bound: bound})
	}
	insert := func(name string, keys ...int64) error {
		return failure(n.write(tx, inserting(tableIn(tx, name)), batch(keys, keys)))
	}
	attach := func(name string, bound catalog.Bound) error {
		return tx.AttachPartition(id, tableIn(tx, name).ID, bound, false)
	}
	expect := func(want sqlerr.Code, errs ...error) {
		t.Helper()
		for i, err := range errs {
			if !sqlerr.Is(err, want) {
				t.Errorf("error %d is %v, want %s", i, err, want)
			}
		}
	}
	check(errors.Join(add("high", between(20, 30)), add("low", catalog.Bound{To: between(0, 10).To}), insert("t", -5, 9, 20, 29)))
	expect(sqlerr.InvalidObjectDefinition, add("p", between(9, 12)), add("p", between(12, 21)), add("p", between(20, 21)), add("p", between(15, 15)), add("p", between(12, 40)))
	expect(sqlerr.CheckViolation, insert("t", 1, 10), insert("t", 30), insert("low", 25))
	check(errors.Join(add("rest", catalog.Bound{Default: true}), insert("t", 10, 30), failure(txntest.CreateTable(tx, keyed("new", 2))), insert("new", 11, 12, 19)))
	expect(sqlerr.CheckViolation, insert("rest", 1))
	check(errors.Join(attach("new", between(11, 20)), tx.DetachPartition(id, tableIn(tx, "low").ID), insert("t", 0, 13), tx.Commit(ctx)))

	tx = newNode(n.store, 1<<30).begin()
	if got, want := n.layout(tx, "t"), "new[11 12 13 19] high[20 29] rest[0 10 30]"; got != want || len(n.scan(tx, tableIn(tx, "low"))) != 2 {
		t.Errorf("the table is %s, want %s", got, want)
	}
	if cascaded := must(tx.Drop([]catalog.ID{id}, false)); len(cascaded) > 0 || len(tx.Relations()) != 1 {
		t.Errorf("dropping the table left %d relations", len(tx.Relations()))
	}
}

func TestTwoWritersOfOneNewPartitionEndWithOne(t *testing.T) {
	store := objecttest.NewStore(t)
	a, b := newNode(store, 1<<30), newNode(store, 1<<30)
	tx := a.begin()
	write := inserting(must(txntest.CreateTable(tx, automatic("t", 4, 2))))
	check(tx.Commit(ctx))
	first, second := a.begin(), b.begin()
	must(a.write(first, write, series(0, 2, 2)))
	must(b.write(second, write, series(3, 9, 3)))
	check(errors.Join(first.Commit(ctx), second.Commit(ctx)))
	if got, want := a.layout(a.begin(), "t"), "t_0[0 3 6] t_1[1 4 7] t_2[5 8]"; got != want {
		t.Errorf("the table is %s, want %s", got, want)
	}
}
