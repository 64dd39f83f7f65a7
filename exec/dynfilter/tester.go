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
	// cutoff is the value of a summary that has one, once for each row of a batch.
	cutoffOf *Summary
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
		t.markInAny(f.summaries, keys)
	}
	if keys.Nulls != nil && f.null {
		vector.OrMarks(t.marks, keys.Nulls)
	} else if keys.Nulls != nil {
		vector.ClearMarks(t.marks, keys.Nulls)
	}
	t.passed = vector.TrueRows(t.marks, t.passed)
	if last := len(rows) - 1; int(rows[last]) != last {
		vector.Gather(t.passed, rows, t.passed)
	}
	return t.passed
}

func (t *Tester) markInAny(summaries []*Summary, keys *vector.Vector) {
	if len(summaries) == 0 {
		clear(t.marks)
	}
	var hashes []uint64
	for i, summary := range summaries {
		if summary.Bloom != nil && hashes == nil {
			hashes = t.hasher.Hash([]*vector.Vector{keys}, keys.Len)
		}
		if i == 0 {
			t.markIn(summary, keys, hashes, t.marks)
			continue
		}
		t.more = vector.Sized(t.more, keys.Len)
		t.markIn(summary, keys, hashes, t.more)
		for row, mark := range t.more {
			t.marks[row] = vector.Bit(t.marks[row])|vector.Bit(mark) != 0
		}
	}
}

func (t *Tester) markIn(summary *Summary, keys *vector.Vector, hashes []uint64, marks []bool) {
	switch {
	case summary.Cutoff != 0:
		if t.cutoffOf != summary {
			t.cutoffOf, t.cutoff = summary, t.repeater.Repeat(vector.FromValues(keys.Type, summary.Least), 0, vector.BatchSize)
		}
		cutoff := t.cutoff.Slice(0, keys.Len)
		vector.Compare(summary.Cutoff, keys, &cutoff, marks)
	case summary.Bloom != nil:
		kernel.InBloom(summary.Bloom, hashes, marks)
	case keys.Layout == types.LayoutInt32:
		kernel.InBitmap(summary.Bitmap, summary.Least.Int, summary.Greatest.Int, vector.Values[int32](keys), marks)
	default:
		kernel.InBitmap(summary.Bitmap, summary.Least.Int, summary.Greatest.Int, vector.Values[int64](keys), marks)
	}
}

// markRouted tests each row against the summary that its hash leads to. It may overwrite the hashes.
func markRouted(f *Filter, keys *vector.Vector, hashes []uint64, marks []bool) {
	routes, residue := f.routes, vector.NewModulus(len(f.routes))
	if f.blooms != nil {
		partitioned := *f.blooms
		for row, hash := range hashes {
			hashes[row] = partitioned.Direct(hash, residue.Of(hash))
		}
		kernel.InBloom(partitioned.Words, hashes, marks)
		return
	}
	for row, hash := range hashes {
		switch summary := routes[residue.Of(hash)]; {
		case summary == nil:
			marks[row] = false
		case summary.Bloom != nil:
			marks[row] = kernel.BloomHas(summary.Bloom, hash)
		default:
			bit := uint64(keys.Integer(row) - summary.Least.Int)
			marks[row] = bit <= summary.span() && summary.Bitmap[bit/64]>>(bit%64)&1 != 0
		}
	}
}
