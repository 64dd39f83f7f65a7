package join

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// maxTableRows is what row numbers of 32 bits allow. A larger build is joined in pieces.
const maxTableRows = 1 << 30

// table is build rows in memory with their index. Workers share it.
type table struct {
	rows int
	// columns have one more row, of nulls, if the join pads probe rows.
	columns []*vector.Vector
	keys    []*vector.Vector
	index   *index
	// intervals, unless nil, stands in for the index.
	intervals *intervals
	// matched has a bit for each row, if the join tracks them.
	matched []uint32
	// failed has one too, if the join judges them, and failure is the error that one of those rows met.
	failed  []uint32
	failure atomic.Pointer[sqlerr.Error]

	// A mark join that tests by key is null for a row that has no equal, if it or
	// a row that it would otherwise match is null there. These find those rows.
	nullTests *index
	anyTests  func() *index
}

// newTable indexes rows, which must outlast it.
func newTable(ctx context.Context, s *shape, rows *vector.Table, account *memory.Account) (t *table, err error) {
	t = &table{rows: rows.Len}
	for _, builder := range rows.Columns {
		if s.padsProbe() {
			builder.AppendNull()
		}
		column := *builder.Vector()
		if column.Layout == types.LayoutBytes {
			column.Dictionary = vector.NewDictionaryID()
		}
		t.columns = append(t.columns, &column)
	}
	for _, position := range s.build.keys {
		key := t.columns[position].Slice(0, t.rows)
		if vector.CountMarks(key.Nulls) == 0 {
			key.Nulls = nil
		}
		t.keys = append(t.keys, &key)
	}
	t.index = newIndex(t.keys, t.rows, s.nullKeys(t.keys, len(t.keys), nil), account)
	t.intervals, err = newIntervals(ctx, s, t, account)
	if err != nil {
		return nil, err
	}
	if s.tracksBuild() {
		t.matched = memory.Zeroed[uint32](account, t.rows/32+1)
	}
	if s.copies != nil {
		t.markCopies(s.copies)
	}
	if s.judgesBuild() && s.condition != nil {
		t.failed = memory.Zeroed[uint32](account, len(t.matched))
	}
	if s.testsByKey() {
		t.indexNullTests(s, account)
	}
	return t, nil
}

func (t *table) indexNullTests(s *shape, account *memory.Account) {
	plain, skip := t.keys[:s.plainKeys], s.nullKeys(t.keys, s.plainKeys, nil)
	t.anyTests = sync.OnceValue(func() *index { return newIndex(plain, t.rows, skip, account) })
	if nulls := t.keys[s.plainKeys].Nulls; nulls != nil {
		others := make([]bool, t.rows)
		for row, null := range nulls {
			others[row] = !null || skip != nil && skip[row]
		}
		t.nullTests = newIndex(plain, t.rows, others, account)
	}
}

// mark records that a row has matched, and reports whether it had already.
func (t *table) mark(row int32) bool { return setBit(t.matched, row) }

// firstUnmarked returns the first row from some row on that has not matched, or else t.rows.
func (t *table) firstUnmarked(row int) int {
	for row < t.rows && atomic.LoadUint32(&t.matched[row/32])>>(row%32)&1 != 0 {
		row++
	}
	return row
}

func setBit(bits []uint32, row int32) (was bool) {
	word, bit := &bits[row/32], uint32(1)<<(row%32)
	if atomic.LoadUint32(word)&bit != 0 {
		return true
	}
	atomic.OrUint32(word, bit)
	return false
}

// marked returns the rows of [from, to) that have matched, or those that have not.
func (t *table) marked(from, to int, matched bool, scratch []int32) []int32 {
	rows, n := vector.Sized(scratch, to-from), 0
	for row := from; row < to; row++ {
		rows[n] = int32(row)
		n += vector.Bit(int(t.matched[row/32]>>(row%32)&1) == vector.Bit(matched))
	}
	return rows[:n]
}
