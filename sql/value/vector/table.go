package vector

import (
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Table is a Builder for each of several columns, holding any number of rows.
type Table struct {
	Columns []*Builder
	// Len is the number of rows. Whoever appends to Columns directly must keep it.
	Len   int
	batch Batch
}

// NewTable returns an empty table that charges account, which may be nil.
func NewTable(columns []types.Type, account *memory.Account) *Table {
	t := &Table{Columns: make([]*Builder, len(columns)), batch: Batch{Columns: make([]*Vector, len(columns))}}
	for i, column := range columns {
		t.Columns[i] = NewBuilder(column, account)
	}
	return t
}

// Append adds every row of b.
func (t *Table) Append(b *Batch) {
	for i, column := range t.Columns {
		column.AppendVector(b.Columns[i])
	}
	t.Len += b.Len
}

// AppendRows adds the listed rows of the columns.
func (t *Table) AppendRows(columns []*Vector, rows []int32) {
	for i, column := range t.Columns {
		column.AppendRows(columns[i], rows)
	}
	t.Len += len(rows)
}

// AppendValues adds one row.
func (t *Table) AppendValues(values ...types.Value) {
	for i, column := range t.Columns {
		column.AppendValue(values[i])
	}
	t.Len++
}

// Batch returns all the rows. The view lasts until t next changes.
func (t *Table) Batch() *Batch {
	t.batch.Len = t.Len
	for i, column := range t.Columns {
		t.batch.Columns[i] = column.Vector()
	}
	return &t.batch
}

// Size returns the bytes that the rows take.
func (t *Table) Size() int {
	size := 0
	for _, column := range t.Columns {
		size += column.Size()
	}
	return size
}

// Reset empties t and keeps its memory.
func (t *Table) Reset() {
	for _, column := range t.Columns {
		column.Reset()
	}
	t.Len = 0
}

// Free empties t and gives its memory back.
func (t *Table) Free() {
	for _, column := range t.Columns {
		column.Free()
	}
	t.Len = 0
}
