package aggregate

import (
	"math/bits"

	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Groups numbers the distinct values of some keys, from 0 in the order that they
// first appear. Nulls are equal. It belongs to one worker.
type Groups struct {
	account *memory.Account
	keys    *vector.Table
	hashes  []uint64 // of each group
	// slots is open-addressed by the top bits of the hash. A slot holds the
	// hash's low half, to spare most comparisons, and the group's number plus one.
	slots []uint64
	shift uint
	// fallen is set once findRising has failed, and unindexed while slots lacks the groups that it made.
	fallen, unindexed bool

	directIndex directIndex
	hasher      vector.Hasher
	missed      vector.BatchPicker

	// Scratch for one batch.
	ids, found       []int32
	pending, fresh   []int32
	unsure, supposed []int32
	resume           []uint32
	same             []bool
}

// NewGroups returns an empty numbering that charges account.
func NewGroups(keys []types.Type, account *memory.Account) *Groups {
	return &Groups{account: account, keys: vector.NewTable(keys, account), directIndex: directIndex{account: account}}
}

// Len returns the number of groups.
func (g *Groups) Len() int { return g.keys.Len }

// Reset forgets every group and keeps the memory.
func (g *Groups) Reset() {
	g.keys.Reset()
	g.hashes = g.hashes[:0]
	if g.fallen {
		clear(g.slots)
	}
	g.fallen, g.unindexed = false, false
	g.directIndex.forget()
}

// Free forgets every group and gives the memory back.
func (g *Groups) Free() {
	g.keys.Free()
	memory.Free(g.account, g.hashes)
	memory.Free(g.account, g.slots)
	g.directIndex.free()
	g.hashes, g.slots, g.fallen, g.unindexed = nil, nil, false, false
}

// Find returns the group of each of n rows, making new ones as needed. The list lasts until the next call.
func (g *Groups) Find(keys []*vector.Vector, n int) []int32 {
	g.ids = vector.Sized(g.ids, n)
	if len(keys) == 0 {
		clear(g.ids)
		g.keys.Len, g.hashes = 1, memory.ResizeZeroed(g.account, g.hashes, 1)
		return g.ids
	}
	if n > 0 && g.findRising(keys) {
		return g.ids
	}
	misses, usable := g.directIndex.lookup(keys, g.ids)
	if !usable {
		g.findHashed(keys, g.ids)
	} else if len(misses) > 0 {
		g.found = vector.Sized(g.found, len(misses))
		g.findHashed(g.missed.Pick(keys, misses).Columns, g.found)
		g.directIndex.learn(misses, g.found, g.ids)
	}
	return g.ids
}

// Fresh returns, in scratch, the rows that start a new group, having found the groups of all n.
func (g *Groups) Fresh(keys []*vector.Vector, n int, scratch []int32) []int32 {
	before := int32(g.Len())
	ids := g.Find(keys, n)
	g.same = vector.Sized(g.same, g.Len()-int(before))
	clear(g.same)
	scratch = scratch[:0]
	for row, id := range ids {
		if id >= before && !g.same[id-before] {
			g.same[id-before], scratch = true, append(scratch, int32(row))
		}
	}
	return scratch
}

// markKnown marks the groups that n rows belong to, and makes no new ones.
func (g *Groups) markKnown(keys []*vector.Vector, n int, marks []bool) {
	g.fallen = true
	g.reserve(0)
	g.unsure, g.supposed = g.unsure[:0], g.supposed[:0]
	for row, hash := range g.hasher.Hash(keys, n) {
		for at := hash >> (g.shift & 63); g.slots[at] != 0; at = (at + 1) & uint64(len(g.slots)-1) {
			if uint32(g.slots[at]>>32) == uint32(hash) {
				g.unsure, g.supposed = append(g.unsure, int32(row)), append(g.supposed, int32(g.slots[at])-1)
			}
		}
	}
	g.compare(keys)
	for _, id := range vector.Keep(g.supposed, g.same, true) {
		marks[id] = true
	}
}

// findHashed trusts half of the hash at first, and then checks the keys a column
// at a time. The rare row that was misled takes up its search again.
func (g *Groups) findHashed(keys []*vector.Vector, ids []int32) {
	hashes := g.hasher.Hash(keys, len(ids))
	g.reserve(len(ids))
	const cachedSlots = 32 << 10
	if len(g.slots) > cachedSlots {
		kernel.Prefetch(g.slots, hashes, g.shift)
	}
	g.resume = vector.Sized(g.resume, len(ids))
	for row, hash := range hashes {
		g.resume[row] = uint32(hash >> (g.shift & 63))
	}
	for pending := vector.AllRows(len(ids)); len(pending) > 0; pending = g.pending {
		g.probe(pending, hashes, ids)
		g.keys.AppendRows(keys, g.fresh)
		g.verify(keys, ids)
	}
}

// probe gives each row a new group, or one with a like hash to be verified.
func (g *Groups) probe(rows []int32, hashes []uint64, ids []int32) {
	slots, mask, resume := g.slots, uint32(len(g.slots)-1), g.resume
	fresh, unsure := vector.Sized(g.fresh, len(rows))[:0], vector.Sized(g.unsure, len(rows))[:0]
	groups := len(g.hashes)
	known := memory.Resize(g.account, g.hashes, groups+len(rows))
	for _, row := range rows {
		hash := hashes[row]
		for at := resume[row] & mask; ; at = (at + 1) & mask {
			slot := slots[at]
			if slot == 0 {
				known[groups], ids[row] = hash, int32(groups)
				groups++
				slots[at], fresh = hash<<32|uint64(groups), append(fresh, row)
				break
			}
			if uint32(slot>>32) == uint32(hash) {
				ids[row], resume[row], unsure = int32(slot)-1, at+1, append(unsure, row)
				break
			}
		}
	}
	g.hashes, g.fresh, g.unsure = known[:groups], fresh, unsure
}

func (g *Groups) verify(keys []*vector.Vector, ids []int32) {
	g.supposed = vector.Sized(g.supposed, len(g.unsure))
	vector.Gather(g.supposed, ids, g.unsure)
	g.compare(keys)
	g.pending = g.pending[:0]
	if vector.CountMarks(g.same) < len(g.unsure) {
		g.pending = append(g.pending, vector.Keep(g.unsure, g.same, false)...)
	}
}

// compare sets same to whether each unsure row has the keys of its supposed group.
func (g *Groups) compare(keys []*vector.Vector) {
	g.same = vector.Sized(g.same, len(g.unsure))
	vector.SetMarks(g.same)
	for i, stored := range g.keys.Batch().Columns {
		vector.Match(keys[i], g.unsure, stored, g.supposed, g.same)
	}
}

// reserve keeps the table at most half full after more groups are added.
func (g *Groups) reserve(more int) {
	needed := 2 * (len(g.hashes) + more)
	if needed > len(g.slots) {
		width := uint(bits.Len(uint(needed)))
		memory.Free(g.account, g.slots)
		g.slots, g.shift = memory.Zeroed[uint64](g.account, 1<<width), 64-width
	} else if !g.unindexed {
		return
	}
	g.unindexed = false
	slots, mask := g.slots, uint64(len(g.slots)-1)
	for id, hash := range g.hashes {
		at := hash >> (g.shift & 63)
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = hash<<32 | uint64(id+1)
	}
}
