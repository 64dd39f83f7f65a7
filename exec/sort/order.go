package sort

import (
	"context"
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Key is a plan.SortKey whose column has been found in a batch.
type Key struct {
	Position   int
	Descending bool
	NullsFirst bool
}

// Keys finds the keys among the columns.
func Keys(keys []plan.SortKey, columns []expr.Column) []Key {
	found := make([]Key, len(keys))
	for i, key := range keys {
		found[i] = Key{plan.Position(columns, key.Column.ID), key.Descending, key.NullsFirst}
	}
	return found
}

// Compare orders row i of a and row j of b.
func Compare(keys []Key, a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, key := range keys {
		left, right := a.Columns[key.Position], b.Columns[key.Position]
		order, reversed := vector.Bit(left.IsNull(i))-vector.Bit(right.IsNull(j)), key.NullsFirst
		if order == 0 && !left.IsNull(i) {
			order, reversed = vector.CompareRows(left, i, right, j), key.Descending
		}
		if order != 0 {
			return order * (1 - 2*vector.Bit(reversed))
		}
	}
	return 0
}

// Order returns the rows of b in sorted order; ties keep theirs. The list is charged to account.
//
// It is a most-significant-digit radix sort. It sorts by eight bytes of the first key, then
// sorts each run of ties by the next eight, or the next key. Most rows are settled by the
// first pass, and no whole key is ever built. If ctx ends it gives up, and returns the cause.
func Order(ctx context.Context, keys []Key, b *vector.Batch, account *memory.Account) ([]int32, error) {
	return (&sorter{ctx: ctx, keys: keys}).order(b, account)
}

// Select returns the rows that Order would put at some places, which ascend.
// It leaves unsorted the parts that hold none of them.
func Select(ctx context.Context, keys []Key, b *vector.Batch, places []int32, account *memory.Account) ([]int32, error) {
	if len(places) == 0 {
		return nil, nil
	}
	return (&sorter{ctx: ctx, keys: keys, wanted: places}).order(b, account)
}

func (s *sorter) order(b *vector.Batch, account *memory.Account) ([]int32, error) {
	entries := memory.Make[entry](account, 2*b.Len)
	defer memory.Free(account, entries)
	s.columns, s.scratch = make([]*vector.Vector, len(s.keys)), entries[b.Len:]
	for i, key := range s.keys {
		s.columns[i] = b.Columns[key.Position]
		if needsKeyBytes(s.columns[i]) {
			encoded := keyBytes(s.columns[i], account)
			defer encoded.Free()
			s.columns[i] = encoded.Vector()
		}
	}
	for row := range b.Len {
		entries[row] = entry{row: int32(row)}
	}
	if fused := s.fuseKeys(entries[:b.Len]); fused > 0 {
		s.sortLoaded(entries[:b.Len:b.Len], fused-1, 0)
	} else {
		s.sortByKey(entries[:b.Len:b.Len], 0)
	}
	if s.err != nil {
		return nil, s.err
	}
	if s.wanted != nil {
		rows := memory.Make[int32](account, len(s.wanted))
		for i, place := range s.wanted {
			rows[i] = entries[place].row
		}
		return rows, nil
	}
	rows := memory.Make[int32](account, b.Len)
	for i := range rows {
		rows[i] = entries[i].row
	}
	return rows, nil
}

func needsKeyBytes(v *vector.Vector) bool {
	return v.Layout == types.LayoutInterval || v.Layout == types.LayoutBytes && !v.Type.Bytewise()
}

func keyBytes(v *vector.Vector, account *memory.Account) *vector.Builder {
	encoded := vector.NewBuilder(types.Bytea, account)
	var key []byte
	for row := range v.Len {
		if v.IsNull(row) {
			encoded.AppendNull()
			continue
		}
		key = types.AppendKey(key[:0], v.Type, v.Peek(row))
		encoded.AppendBytes(key)
	}
	return encoded
}

// OrderBytesPerRow is what Order needs: two entries and a row number.
const OrderBytesPerRow = 36

type entry struct {
	word uint64
	row  int32
}

type sorter struct {
	ctx context.Context
	// unchecked counts the entries that have been moved since ctx was last asked.
	unchecked int
	// err, once set, makes every pass return at once.
	err     error
	keys    []Key
	columns []*vector.Vector
	scratch []entry
	// wanted lists the places that must come out right. Nil is all.
	wanted []int32
}

// skips reports whether some entries are worth leaving as they are. Their capacity says where they lie.
func (s *sorter) skips(entries []entry) bool {
	if s.wanted == nil || len(entries) <= fewEntries {
		return false
	}
	first := int32(len(s.scratch) - cap(entries))
	next, _ := slices.BinarySearch(s.wanted, first)
	return next == len(s.wanted) || s.wanted[next] >= first+int32(len(entries))
}

// fewEntries are sorted by insertion.
const fewEntries = 32

func (s *sorter) sortByKey(entries []entry, key int) {
	if key == len(s.keys) || len(entries) < 2 {
		return
	}
	if nulls := s.columns[key].Nulls; nulls != nil {
		first, n := s.keys[key].NullsFirst, 0
		for i := range entries {
			entries[i].word = uint64(vector.Bit(nulls[entries[i].row] != first))
			n += vector.Bit(nulls[entries[i].row])
		}
		s.sortWords(entries)
		if first {
			s.sortByKey(entries[:n], key+1)
			entries = entries[n:]
		} else {
			s.sortByKey(entries[len(entries)-n:], key+1)
			entries = entries[:len(entries)-n]
		}
	}
	s.sortByWord(entries, key, 0)
}

func (s *sorter) sortByWord(entries []entry, key, depth int) {
	loadWords(entries, s.columns[key], depth, s.keys[key].flip())
	s.sortLoaded(entries, key, depth)
}

func (k Key) flip() uint64 { return -uint64(vector.Bit(k.Descending)) }

// sortLoaded sorts by the words that the entries have, and breaks their ties.
func (s *sorter) sortLoaded(entries []entry, key, depth int) {
	column, flip := s.columns[key], s.keys[key].flip()
	s.sortWords(entries)
	for start := 0; start < len(entries) && s.err == nil; {
		word, end := entries[start].word, start+1
		for end < len(entries) && entries[end].word == word {
			end++
		}
		switch {
		case end-start == 1, s.skips(entries[start:end]):
		case column.Layout == types.LayoutInt128 && depth == 0,
			column.Layout == types.LayoutBytes && uint8(word^flip) > stringBytesPerWord:
			s.sortByWord(entries[start:end], key, depth+1)
		default:
			s.sortByKey(entries[start:end], key+1)
		}
		start = end
	}
}

// sortWords is a stable radix sort from the highest bits in which the words differ.
func (s *sorter) sortWords(entries []entry) {
	const checkEvery = 1 << 16
	s.unchecked += len(entries)
	if s.unchecked > checkEvery {
		s.unchecked, s.err = 0, context.Cause(s.ctx)
	}
	if s.err != nil {
		return
	}
	if len(entries) <= fewEntries {
		insertionSort(entries)
		return
	}
	least, greatest, descents := entries[0].word, entries[0].word, 0
	for _, e := range entries {
		least, greatest = min(least, e.word), max(greatest, e.word)
		descents += vector.Bit(e.word != greatest)
	}
	if descents == 0 {
		return
	}
	shift := max(0, bits.Len64(greatest-least)-8)
	var ends [256]int32
	for _, e := range entries {
		ends[uint8((e.word-least)>>shift)]++
	}
	start := int32(0)
	for digit, count := range &ends {
		ends[digit], start = start, start+count
	}
	for _, e := range entries {
		end := &ends[uint8((e.word-least)>>shift)]
		s.scratch[*end] = e
		*end++
	}
	copy(entries, s.scratch)
	start = 0
	for _, end := range &ends {
		if shift > 0 && end-start > 1 && !s.skips(entries[start:end]) {
			s.sortWords(entries[start:end])
		}
		start = end
	}
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		moving, j := entries[i], i
		for ; j > 0 && entries[j-1].word > moving.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = moving
	}
}
