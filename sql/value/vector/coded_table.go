package vector

import (
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// CodedTable is a Table for rows that are only stored or sent. Strings that come with a small dictionary keep their codes.
type CodedTable struct {
	Len      int
	builders []*Builder
	// coders has one for each column of strings, which takes over its builder.
	coders []*coder
	batch  Batch
}

// NewCodedTable returns an empty table that charges account, which may be nil.
func NewCodedTable(columns []types.Type, account *memory.Account) *CodedTable {
	t := &CodedTable{builders: make([]*Builder, len(columns)), coders: make([]*coder, len(columns)), batch: Batch{Columns: make([]*Vector, len(columns))}}
	for i, column := range columns {
		t.builders[i] = NewBuilder(column, account)
		if t.builders[i].layout == types.LayoutBytes {
			t.coders[i] = &coder{entries: t.builders[i]}
		}
	}
	return t
}

// Append adds every row of b.
func (t *CodedTable) Append(b *Batch) {
	for i, c := range t.coders {
		if c != nil {
			c.append(b.Columns[i], nil)
		} else {
			t.builders[i].AppendVector(b.Columns[i])
		}
	}
	t.Len += b.Len
}

// AppendRows adds the listed rows of the columns.
func (t *CodedTable) AppendRows(columns []*Vector, rows []int32) {
	if len(rows) == 0 {
		return
	}
	for i, c := range t.coders {
		if c != nil {
			c.append(columns[i], rows)
		} else {
			t.builders[i].AppendRows(columns[i], rows)
		}
	}
	t.Len += len(rows)
}

// DataSize returns the bytes of one column's values or entries.
func (t *CodedTable) DataSize(column int) int { return len(t.builders[column].data) }

// ReserveData makes room for that to reach size.
func (t *CodedTable) ReserveData(column, size int) {
	t.builders[column].ReserveBytes(size - t.DataSize(column))
}

// Batch returns all the rows. The view lasts until t next changes.
func (t *CodedTable) Batch() *Batch {
	t.batch.Len = t.Len
	for i, c := range t.coders {
		if c != nil {
			t.batch.Columns[i] = c.vector()
		} else {
			t.batch.Columns[i] = t.builders[i].Vector()
		}
	}
	return &t.batch
}

// Size returns the bytes that the rows take here or in a Table, whichever is more, so that it bounds what their reader needs.
func (t *CodedTable) Size() (size int) {
	for i, c := range t.coders {
		if c != nil {
			size += c.size()
		} else {
			size += t.builders[i].Size()
		}
	}
	return size
}

// Free empties t and gives its memory back.
func (t *CodedTable) Free() {
	for i, c := range t.coders {
		if c != nil {
			c.free()
		} else {
			t.builders[i].Free()
		}
	}
	t.Len = 0
}
