// Package dynfilter is dynamic filters: what a join has learned of its keys, carried
// to the scans that feed it so that they can drop blocks and rows early.
//
// Each node that runs the join publishes one Summary: bounds, with a bitmap or a register-blocked
// Bloom filter. A Filter exists only once every summary has arrived, and passes whatever any of
// them passes. A filter may pass a row that will not match, and never drops one that would.
package dynfilter

import (
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Summary describes the keys that one node's build side has. It is immutable once made.
type Summary struct {
	// Abandoned passes everything: the build spilled, or never ran.
	Abandoned bool
	// Null passes null keys.
	Null bool
	// Least and Greatest are null if there is no key.
	Least, Greatest types.Value
	// At most one of these narrows the bounds. Bitmap has a bit for each integer
	// from Least on. Bloom keeps each key's bits in one word, so a test reads one.
	Bitmap words
	Bloom  words
	// Listed is the keys themselves, and Hashes theirs, if there are few. They prune blocks and buckets exactly.
	Listed []types.Value
	Hashes []uint64
	// Residues says, for each remainder of a hash by the number of summaries, whether
	// a key here has it. In a partitioned join just one does. Nil is all of them.
	Residues []bool
	// Cutoff, unless 0, replaces the keys by every value that is so related to Least.
	Cutoff vector.Relation
}

// Everything is the Summary of a source that knows nothing.
var Everything = &Summary{Abandoned: true}

// CutoffAt returns the Summary that passes the values which sort no later than last.
func CutoffAt(last types.Value, descending, nullsFirst bool) *Summary {
	if descending {
		return &Summary{Least: last, Cutoff: vector.GreaterOrEqual, Null: nullsFirst}
	}
	return &Summary{Least: last, Cutoff: vector.LessOrEqual, Null: nullsFirst}
}

const (
	// A bitmap is exact and needs no hash, so it is worth more room than a Bloom filter.
	freeBitmapBits   = 1 << 23
	bitmapBitsPerKey = 256
	maxBitmapBits    = 1 << 27
	keysPerBloomWord = 4
	leastBloomWords  = 256
	maxListedKeys    = 64
	maxBloomKeys     = 4 << 20
)

// summarize returns the Summary of some keys. Their nulls count only if nullsEqual.
func summarize(keys *vector.Vector, nullsEqual bool) *Summary {
	nulls := vector.CountMarks(keys.Nulls)
	p := &Summary{Null: nullsEqual && nulls > 0, Least: types.Null, Greatest: types.Null}
	if nulls == keys.Len {
		return p
	}
	if keys.Len <= maxListedKeys {
		p.list(keys)
	}
	if isInteger(keys) {
		least, greatest := vector.IntegerBounds(keys)
		p.Least, p.Greatest = types.Value{Int: least}, types.Value{Int: greatest}
		if p.span() < uint64(min(maxBitmapBits, freeBitmapBits+bitmapBitsPerKey*keys.Len)) {
			p.fillBitmap(keys)
			return p
		}
	} else {
		p.findBounds(keys)
	}
	if keys.Len <= maxBloomKeys {
		p.fillBloom(keys)
	}
	return p
}

func (p *Summary) list(keys *vector.Vector) {
	for row, hash := range new(vector.Hasher).Hash([]*vector.Vector{keys}, keys.Len) {
		if !keys.IsNull(row) {
			p.Listed, p.Hashes = append(p.Listed, keys.Value(row)), append(p.Hashes, hash)
		}
	}
}

func isInteger(v *vector.Vector) bool { return v.IsIntegral() && !v.IsScaled() }

func (p *Summary) span() uint64 { return uint64(p.Greatest.Int - p.Least.Int) }

func (p *Summary) isEmpty() bool { return p.Least.Null }

func (p *Summary) size() int64 { return 8 * int64(len(p.Bitmap)+len(p.Bloom)) }

func (p *Summary) findBounds(keys *vector.Vector) {
	least, greatest := -1, -1
	for row := range keys.Len {
		switch {
		case keys.IsNull(row):
		case least < 0:
			least, greatest = row, row
		case vector.CompareRows(keys, row, keys, least) < 0:
			least = row
		case vector.CompareRows(keys, row, keys, greatest) > 0:
			greatest = row
		}
	}
	p.Least, p.Greatest = keys.Value(least), keys.Value(greatest)
}

func (p *Summary) newBitmap() { p.Bitmap = make([]uint64, p.span()/64+1) }

func (p *Summary) fillBitmap(keys *vector.Vector) {
	p.newBitmap()
	if keys.Layout == types.LayoutInt32 {
		setBits(p.Bitmap, p.Least.Int, vector.Values[int32](keys), keys.Nulls)
	} else {
		setBits(p.Bitmap, p.Least.Int, vector.Values[int64](keys), keys.Nulls)
	}
}

func setBits[T int32 | int64](bitmap []uint64, least int64, keys []T, nulls []bool) {
	for i, key := range keys {
		if bit := uint64(int64(key) - least); nulls == nil || !nulls[i] {
			bitmap[bit/64] |= 1 << (bit % 64)
		}
	}
}

func (p *Summary) fillBloom(keys *vector.Vector) {
	p.Bloom = make([]uint64, max(leastBloomWords, 1<<bits.Len(uint(keys.Len/keysPerBloomWord))))
	eachHash(keys, func(hashes []uint64) { kernel.AddToBloom(p.Bloom, hashes) })
}

func (p *Summary) findResidues(keys *vector.Vector, summaries int) {
	p.Residues = make([]bool, summaries)
	residue := vector.NewModulus(summaries)
	eachHash(keys, func(hashes []uint64) {
		for _, hash := range hashes {
			p.Residues[residue.Of(hash)] = true
		}
	})
}

func eachHash(keys *vector.Vector, use func(hashes []uint64)) {
	var hasher vector.Hasher
	for from := 0; from < keys.Len; from += vector.BatchSize {
		some := keys.Slice(from, min(from+vector.BatchSize, keys.Len))
		use(hasher.Hash([]*vector.Vector{&some}, some.Len))
	}
}

// overlaps reports whether the summary may have a key in [least, greatest].
func (p *Summary) overlaps(t types.Type, least, greatest types.Value) bool {
	if p.Cutoff != 0 {
		return p.Cutoff.Holds(types.Compare(t, least, p.Least)) || p.Cutoff.Holds(types.Compare(t, greatest, p.Least))
	}
	if p.isEmpty() || types.Compare(t, greatest, p.Least) < 0 || types.Compare(t, least, p.Greatest) > 0 {
		return false
	}
	if p.Bitmap == nil {
		return p.Listed == nil || slices.ContainsFunc(p.Listed, func(key types.Value) bool {
			return types.Compare(t, least, key) <= 0 && types.Compare(t, key, greatest) <= 0
		})
	}
	first := uint64(max(least.Int, p.Least.Int) - p.Least.Int)
	last := uint64(min(greatest.Int, p.Greatest.Int) - p.Least.Int)
	for at := first / 64; at <= last/64; at++ {
		word := p.Bitmap[at]
		if at == first/64 {
			word &= ^uint64(0) << (first % 64)
		}
		if at == last/64 {
			word &= ^uint64(0) >> (63 - last%64)
		}
		if word != 0 {
			return true
		}
	}
	return false
}
