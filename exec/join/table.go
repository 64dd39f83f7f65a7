package join

import (
	"context"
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
	// index is by the hashed keys. It is nil if there are alternatives and no such keys.
	index *index
	// indexes are those that a probe row is looked up in: that one, or one for each alternative.
	indexes []*index
	// sorted, unless nil, stands in for the long chains of index.
	sorted *sortedChains
	// matched has a bit for each row, if the join tracks them.
	matched []uint32
	// failed has one too, if the join judges them, and failure is the error that one of those rows met.
	failed  []uint32
	failure atomic.Pointer[sqlerr.Error]
	// nullGroups is for a mark join that tests by keys.
	nullGroups []nullGroup
}

// newTable indexes rows, which must outlast it.
func newTable(ctx context.Context, s *shape, rows *vector.Table, account *memory.Account) (*table, error) {
	t := &table{rows: rows.Len}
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
	if err := t.makeIndexes(ctx, s, account); err != nil {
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
	if s.testKeys > 0 {
		t.groupByNulls(s, account)
	}
	return t, nil
}

func (t *table) makeIndexes(ctx context.Context, s *shape, account *memory.Account) (err error) {
	indexBy := func(uses []int) *index { return newIndex(t.keys, uses, t.rows, s.nullKeys(t.keys, uses, nil), account) }
	if len(s.alternatives) == 0 || s.plainKeys > 0 {
		t.index = indexBy(s.hashed)
	}
	// Keys that are unique leave nothing for alternatives to narrow.
	if len(s.alternatives) == 0 || t.index != nil && t.index.next == nil {
		t.indexes = []*index{t.index}
		t.sorted, err = newSortedChains(ctx, s, t, account)
		return err
	}
	for _, uses := range s.alternatives {
		x := indexBy(uses)
		x.earlier, t.indexes = t.indexes, append(t.indexes, x)
	}
	return nil
}

// isUnique reports whether no probe row can have two candidates.
func (t *table) isUnique() bool { return t.index != nil && t.index.next == nil && t.nullGroups == nil }

// mark records that a row has matched, and reports whether it had already.
func (t *table) mark(row int32) bool { return setBit(t.matched, row) }

func (t *table) isUnmarked(row int32) bool { return !hasBit(t.matched, row) }

// firstUnmarked returns the first row from some row on that has not matched, or else t.rows.
func (t *table) firstUnmarked(row int) int {
	for row < t.rows && !t.isUnmarked(int32(row)) {
		row++
	}
	return row
}

func hasBit(bits []uint32, row int32) bool { return atomic.LoadUint32(&bits[row/32])>>(row%32)&1 != 0 }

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
