package txntest

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/txn"
)

// Action is a statement. Its tables have one bigint column, and blocks of 4 rows.
type Action func(tx *txn.Txn) error

// Create creates a table.
func Create(name string) Action {
	return func(tx *txn.Txn) error {
		return tx.Create(Ctx, &catalog.Table{Header: OneColumn(name), RowsPerBlock: 4, BlocksPerSegment: 2})
	}
}

// CreateTable adds a table, and returns it as it is stored.
func CreateTable(tx *txn.Txn, table *catalog.Table) (*catalog.Table, error) {
	if err := tx.Create(Ctx, table); err != nil {
		return nil, err
	}
	return tx.Relation(table.Name).(*catalog.Table), nil
}

// View creates or replaces a view of a relation.
func View(name, reads string) Action {
	return func(tx *txn.Txn) error {
		view := &catalog.View{Header: OneColumn(name), Query: "table " + reads, Reads: []catalog.ID{IDOf(tx, reads)}}
		if old := tx.Relation(view.Name); old != nil && catalog.Noun(old) == "view" {
			view.ID = old.Describe().ID
			return tx.Alter(view)
		}
		return tx.Create(Ctx, view)
	}
}

// Drop drops a relation.
func Drop(name string, cascade bool) Action {
	return func(tx *txn.Txn) error {
		_, err := tx.Drop([]catalog.ID{IDOf(tx, name)}, cascade)
		return err
	}
}

// Truncate empties a table.
func Truncate(name string) Action {
	return func(tx *txn.Txn) error { return tx.Truncate(IDOf(tx, name)) }
}

// Insert writes fewer than 4 values inline, and more to a file.
func Insert(name string, values ...int64) Action {
	return func(tx *txn.Txn) error {
		rows := &vector.Batch{Len: len(values), Columns: []*vector.Vector{vector.Of(types.Int8, values)}}
		return InsertRows(tx, tx.Relation(Public(name)).(*catalog.Table), rows)
	}
}

// InsertRows writes a batch, inline if it fits.
func InsertRows(tx *txn.Txn, table *catalog.Table, rows *vector.Batch) (err error) {
	receipt := &block.Receipt{Table: table.ID, Segments: []block.Written{block.WriteInline(table, block.Tablet{}, rows)}}
	if !block.FitsInline(table, rows.Len, rows.Size(), 1) {
		w, encoder := block.NewWriter(Ctx, tx.Store(), table, tx.Generation()), block.NewEncoder(table, nil)
		err = w.Add(0, block.Tablet{}, Must(encoder.Encode(rows)))
		if err == nil {
			receipt, err = w.Finish(encoder.Summary())
		}
		if err != nil {
			w.Abort()
			return err
		}
	}
	_, err = tx.Append(Ctx, nil, receipt)
	return err
}

// NewReader returns a reader with a cache of its own.
func NewReader(store object.Store) *block.Reader {
	return block.NewReader(store, cache.New(memory.NewBudget(1<<30)))
}

// readBlocks visits blocks with the live rows of some columns.
func readBlocks(store object.Store, contents *catalog.Contents, columns []catalog.Column, visit func(txn.Block, []*vector.Vector)) (err error) {
	defer sqlerr.Recover(&err)
	reader := NewReader(store)
	for _, segment := range contents.Segments {
		index, err := reader.Index(Ctx, segment)
		if err != nil {
			return err
		}
		for b, info := range index.Blocks {
			live := vector.AllRows(info.Rows)
			if deleted := segment.DeletedFrom(info.Number); deleted != nil {
				marks := Must(reader.MarkDeleted(Ctx, deleted, 0, info.Rows, nil))
				live = slices.DeleteFunc(slices.Clone(live), func(row int32) bool { return marks[row] })
			}
			var vectors []*vector.Vector
			for _, column := range columns {
				kept := vector.NewBuilder(column.Type, nil)
				kept.AppendRows(Must(reader.Column(Ctx, index, b, column, true)).Whole(), live)
				vectors = append(vectors, kept.Vector())
			}
			visit(txn.Block{Segment: segment, Info: info}, vectors)
		}
	}
	return nil
}

// EachBlock visits a table's blocks, with all their columns.
func EachBlock(tx *txn.Txn, table *catalog.Table, visit func(info block.Info, columns []*vector.Vector)) {
	Check(readBlocks(tx.Store(), tx.Contents(table.ID), table.Columns, func(b txn.Block, columns []*vector.Vector) { visit(b.Info, columns) }))
}

// Remove deletes the rows whose values are chosen.
func Remove(name string, chosen func(value int64) bool) Action {
	return func(tx *txn.Txn) error {
		table := tx.Relation(Public(name)).(*catalog.Table)
		receipt := &block.Receipt{Table: table.ID}
		err := readBlocks(tx.Store(), tx.Contents(table.ID), []catalog.Column{table.Columns[0], catalog.RowID}, func(b txn.Block, columns []*vector.Vector) {
			rows := block.Bitmap{Bitmap: roaring.New()}
			for row, value := range vector.Values[int64](columns[0]) {
				if chosen(value) {
					rows.Add(uint32(vector.Values[int64](columns[1])[row]))
				}
			}
			if !rows.IsEmpty() {
				receipt.Removed = append(receipt.Removed, block.Removal{Block: b.Number, Rows: rows})
			}
		})
		if err == nil {
			_, err = tx.Append(Ctx, NewReader(tx.Store()), receipt)
		}
		return err
	}
}

// Among chooses some values, for Remove.
func Among(values ...int64) func(int64) bool {
	return func(value int64) bool { return slices.Contains(values, value) }
}
