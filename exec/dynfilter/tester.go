package dynfilter

import (
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Tester applies filters to rows. The zero value is ready; it belongs to one worker.
type Tester struct {
	hasher      vector.Hasher
	marks, more []bool
	passed      []int32
	// cutoff is the value of a part that has one, once for each row of a batch.
	cutoffOf *Part
	cutoff   *vector.Vector
	repeater vector.Picker
}

// Keep returns those of rows whose key passes a filter that TestsRows. keys has
// one value for each of rows, which ascend. The list lasts until the next call.
func (t *Tester) Keep(f *Filter, keys *vector.Vector, rows []int32) []int32 {
	t.marks = vector.Sized(t.marks, len(rows))
	if f.routes != nil {
		markRouted(f, keys, t.hasher.Hash([]*vector.Vector{keys}, keys.Len), t.marks)
	} else {
		t.markInAny(f.parts, keys)
	}
	for i, null := range keys.Nulls {
		t.marks[i] = vector.Bit(t.marks[i])&^vector.Bit(null)|vector.Bit(null)&vector.Bit(f.null) != 0
	}
	t.passed = vector.TrueRows(t.marks, t.passed)
	if last := len(rows) - 1; int(rows[last]) != last {
		vector.Gather(t.passed, rows, t.passed)
	}
	return t.passed
}

func (t *Tester) markInAny(parts []*Part, keys *vector.Vector) {
	if len(parts) == 0 {
		clear(t.marks)
	}
	var hashes []uint64
	for i, part := range parts {
		if part.Bloom != nil && hashes == nil {
			hashes = t.hasher.Hash([]*vector.Vector{keys}, keys.Len)
		}
		if i == 0 {
			t.markIn(part, keys, hashes, t.marks)
			continue
		}
		t.more = vector.Sized(t.more, keys.Len)
		t.markIn(part, keys, hashes, t.more)
		for row, mark := range t.more {
			t.marks[row] = vector.Bit(t.marks[row])|vector.Bit(mark) != 0
		}
	}
}

func (t *Tester) markIn(part *Part, keys *vector.Vector, hashes []uint64, marks []bool) {
	switch {
	case part.Cutoff != 0:
		if t.cutoffOf != part {
			t.cutoffOf, t.cutoff = part, t.repeater.Repeat(vector.FromValues(keys.Type, part.Least), 0, vector.BatchSize)
		}
		cutoff := t.cutoff.Slice(0, keys.Len)
		vector.Compare(part.Cutoff, keys, &cutoff, marks)
	case part.Bloom != nil:
		kernel.InBloom(part.Bloom, hashes, marks)
	case keys.Layout == types.LayoutInt32:
		kernel.InBitmap(part.Bitmap, part.Least.Int, part.Greatest.Int, vector.Values[int32](keys), marks)
	default:
		kernel.InBitmap(part.Bitmap, part.Least.Int, part.Greatest.Int, vector.Values[int64](keys), marks)
	}
}

// markRouted tests each row against the part that its hash leads to. It may overwrite the hashes.
func markRouted(f *Filter, keys *vector.Vector, hashes []uint64, marks []bool) {
	routes, residue := f.routes, vector.NewModulus(len(f.routes))
	if f.blooms != nil {
		shelf := *f.blooms
		for row, hash := range hashes {
			hashes[row] = shelf.Direct(hash, residue.Of(hash))
		}
		kernel.InBloom(shelf.Words, hashes, marks)
		return
	}
	for row, hash := range hashes {
		switch part := routes[residue.Of(hash)]; {
		case part == nil:
			marks[row] = false
		case part.Bloom != nil:
			marks[row] = kernel.BloomHas(part.Bloom, hash)
		default:
			bit := uint64(keys.Integer(row) - part.Least.Int)
			marks[row] = bit <= part.span() && part.Bitmap[bit/64]>>(bit%64)&1 != 0
		}
	}
}
