package join

import (
	"math/bits"

	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// index finds the build rows that may match a probe row. It gives the first, and
// a chain leads to the rest in ascending order. Once built it is read-only.
type index struct {
	// uses has the numbers of its keys.
	uses   []int
	finder finder
	// next holds the row after each, or none. It is nil if no chain has two rows.
	next []int32
	// exact says that every row of a chain matches, so keys need no comparing.
	exact bool
	// earlier has the alternatives that come before this one.
	earlier []*index
}

const none = -1

// finder leaves in c.rows those of rows that have a chain, and in c.heads the start of each.
type finder interface {
	find(keys []*vector.Vector, rows []int32, c *candidates)
}

// candidates is a worker's scratch space for lookups, and their result.
type candidates struct {
	rows, heads []int32
	hasher      vector.Hasher
}

// newIndex indexes n rows by some of their keys, leaving out those that skip marks.
func newIndex(all []*vector.Vector, uses []int, n int, skip []bool, account *memory.Account) *index {
	x := &index{uses: uses, exact: true}
	keys := x.keysAmong(all, nil)
	c := chains{account: account, rows: n, skip: skip}
	if len(keys) == 0 {
		x.finder = newEverything(&c)
	} else if ranked := newRanked(keys, &c); ranked != nil {
		x.finder = ranked
	} else {
		x.finder, x.exact = newHashed(keys, &c), false
	}
	x.next = c.next
	return x
}

func (x *index) keysAmong(all, scratch []*vector.Vector) []*vector.Vector {
	keys := scratch[:0]
	for _, k := range x.uses {
		keys = append(keys, all[k])
	}
	return keys
}

// chains links rows while an index is built, from the last row to the first.
type chains struct {
	account *memory.Account
	rows    int
	skip    []bool
	next    []int32
}

func (c *chains) skips(row int) bool { return c.skip != nil && c.skip[row] }

// link puts row in front of the chain that starts at head.
func (c *chains) link(row int, head int32) {
	if c.next == nil {
		c.next = memory.Make[int32](c.account, c.rows)
		for i := range c.next {
			c.next[i] = none
		}
	}
	c.next[row] = head
}

// everything is the finder of a join without keys: one chain of all rows.
type everything struct{ head int32 }

func newEverything(c *chains) everything {
	head := int32(none)
	for row := c.rows - 1; row >= 0; row-- {
		if c.skips(row) {
			continue
		}
		if head != none {
			c.link(row, head)
		}
		head = int32(row)
	}
	return everything{head}
}

func (e everything) find(_ []*vector.Vector, rows []int32, c *candidates) {
	c.rows, c.heads = c.rows[:0], c.heads[:0]
	for i := 0; i < len(rows) && e.head != none; i++ {
		c.rows, c.heads = append(c.rows, rows[i]), append(c.heads, e.head)
	}
}

// ranked is the finder for one integer key in a range that is not too sparse. A
// bitmap says which keys exist, and a key's rank among them is its place in heads.
// It is a fraction of a hash table's size, and keys that come in order read it in order.
type ranked struct {
	least int64
	span  uint64
	// A word holds 32 keys' bits, and above them how many keys come before.
	words []uint64
	heads []int32
}

const (
	freeRankedSpan   = 1 << 18
	rankedSpanPerRow = 256
	maxRankedSpan    = 1 << 30
)

func newRanked(keys []*vector.Vector, c *chains) *ranked {
	key := keys[0]
	if len(keys) > 1 || !key.IsIntegral() || key.IsScaled() {
		return nil
	}
	for row, null := range key.Nulls {
		if null && !c.skips(row) {
			return nil
		}
	}
	least, greatest := vector.IntegerBounds(key)
	span := uint64(greatest - least)
	if least > greatest || span >= uint64(min(maxRankedSpan, freeRankedSpan+rankedSpanPerRow*c.rows)) ||
		!c.account.Fits(int64(span/4)) {
		return nil
	}
	r := &ranked{least: least, span: span + 1, words: memory.Zeroed[uint64](c.account, int((span+1)/32+1))}
	if key.Layout == types.LayoutInt32 {
		fillRanked(r, vector.Values[int32](key), c)
	} else {
		fillRanked(r, vector.Values[int64](key), c)
	}
	return r
}

func fillRanked[T int32 | int64](r *ranked, keys []T, c *chains) {
	words, least := r.words, r.least
	for row, key := range keys {
		if bit := uint64(int64(key) - least); !c.skips(row) {
			words[bit/32] |= 1 << (bit % 32)
		}
	}
	distinct := 0
	for i, word := range words {
		words[i] |= uint64(distinct) << 32
		distinct += bits.OnesCount64(word)
	}
	heads := memory.Make[int32](c.account, distinct)
	r.heads = heads
	if unique := distinct == len(keys)-vector.CountMarks(c.skip); unique {
		for row, key := range keys {
			if !c.skips(row) {
				heads[rank(words, uint32(int64(key)-least))] = int32(row)
			}
		}
		return
	}
	for i := range heads {
		heads[i] = none
	}
	for row := len(keys) - 1; row >= 0; row-- {
		if !c.skips(row) {
			head := &heads[rank(words, uint32(int64(keys[row])-least))]
			c.link(row, *head)
			*head = int32(row)
		}
	}
}

func rank(words []uint64, bit uint32) int {
	word := words[bit/32]
	return int(word>>32) + bits.OnesCount32(uint32(word)&(1<<(bit%32)-1))
}

func (r *ranked) find(keys []*vector.Vector, rows []int32, c *candidates) {
	if keys[0].Layout == types.LayoutInt32 {
		findRanked(r, vector.Values[int32](keys[0]), rows, c)
	} else {
		findRanked(r, vector.Values[int64](keys[0]), rows, c)
	}
	if nulls := keys[0].Nulls; nulls != nil {
		c.drop(func(row int32) bool { return nulls[row] })
	}
}

func findRanked[T int32 | int64](r *ranked, keys []T, rows []int32, c *candidates) {
	words, least, span := r.words, r.least, r.span
	found, heads, n := vector.Sized(c.rows, len(rows)), vector.Sized(c.heads, len(rows)), 0
	for _, row := range rows {
		bit := vector.Clamp(uint64(int64(keys[row])-least), span)
		found[n], heads[n] = row, int32(bit)
		n += int(words[bit/32] >> (bit % 32) & 1)
	}
	c.rows, c.heads = found[:n], heads[:n]
	all := r.heads
	for i, bit := range heads[:n] {
		heads[i] = all[rank(words, uint32(bit))]
	}
}

func (c *candidates) drop(unwanted func(row int32) bool) {
	n := 0
	for i, row := range c.rows {
		c.rows[n], c.heads[n] = row, c.heads[i]
		n += vector.Bit(!unwanted(row))
	}
	c.rows, c.heads = c.rows[:n], c.heads[:n]
}

// hashed is the finder for any keys. Slots are open-addressed by the top bits of
// the hash, and hold its low half beside the head of a chain, plus one.
type hashed struct {
	slots []uint64
	shift uint
}

// cachedSlots is the size up to which a table stays in cache, and prefetching only costs.
const cachedSlots = 32 << 10

func newHashed(keys []*vector.Vector, c *chains) *hashed {
	width := uint(bits.Len(uint(2*(c.rows-vector.CountMarks(c.skip)) + 1)))
	h := &hashed{slots: memory.Zeroed[uint64](c.account, 1<<width), shift: 64 - width}
	var hasher vector.Hasher
	var slicer vector.BatchPicker
	for end := c.rows; end > 0; end -= vector.BatchSize {
		from := max(0, end-vector.BatchSize)
		hashes := h.prefetched(hasher.Hash(slicer.Slice(keys, from, end).Columns, end-from))
		for i := len(hashes) - 1; i >= 0; i-- {
			if row := from + i; !c.skips(row) {
				slot := h.slot(hashes[i])
				if *slot != 0 {
					c.link(row, int32(*slot)-1)
				}
				*slot = hashes[i]<<32 | uint64(row+1)
			}
		}
	}
	return h
}

func (h *hashed) prefetched(hashes []uint64) []uint64 {
	if len(h.slots) > cachedSlots {
		kernel.Prefetch(h.slots, hashes, h.shift)
	}
	return hashes
}

// slot returns the slot with a like hash, or else the empty one where it would go.
func (h *hashed) slot(hash uint64) *uint64 {
	for at := hash >> (h.shift & 63); ; at = (at + 1) & uint64(len(h.slots)-1) {
		if slot := &h.slots[at]; *slot == 0 || uint32(*slot>>32) == uint32(hash) {
			return slot
		}
	}
}

func (h *hashed) find(keys []*vector.Vector, rows []int32, c *candidates) {
	hashes := h.prefetched(c.hasher.Hash(keys, keys[0].Len))
	found, heads, n := vector.Sized(c.rows, len(rows)), vector.Sized(c.heads, len(rows)), 0
	for _, row := range rows {
		slot := *h.slot(hashes[row])
		found[n], heads[n] = row, int32(slot)-1
		n += vector.Bit(slot != 0)
	}
	c.rows, c.heads = found[:n], heads[:n]
}
