package sieve

import (
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// Tester applies filters to rows. The zero value is ready; it belongs to one worker.
type Tester struct {
	hasher vector.Hasher
	marks  []bool
	passed []int32
	// cutoff is the value of a part that has one, once for each row of a batch.
	cutoffOf *Part
	cutoff   *vector.Vector
	repeater vector.Picker
}

// Keep returns those of rows whose key passes a filter that TestsRows. keys has
// one value for each of rows. The list lasts until the next call.
func (t *Tester) Keep(f *Filter, keys *vector.Vector, rows []int32) []int32 {
	t.passed = vector.Sized(t.passed, len(rows))
	if len(f.parts) == 1 && f.parts[0].Bitmap != nil && keys.Nulls == nil {
		if keys.Layout == types.LayoutInt32 {
			return keepInBitmap(f.parts[0], vector.Values[int32](keys), rows, t.passed)
		}
		return keepInBitmap(f.parts[0], vector.Values[int64](keys), rows, t.passed)
	}
	t.marks = vector.Sized(t.marks, len(rows))
	clear(t.marks)
	if f.routes != nil {
		markRouted(f.routes, keys, t.hasher.Hash([]*vector.Vector{keys}, keys.Len), t.marks)
	} else {
		t.markInAny(f.parts, keys)
	}
	for i, null := range keys.Nulls {
		t.marks[i] = vector.Bit(t.marks[i])&^vector.Bit(null)|vector.Bit(null)&vector.Bit(f.null) != 0
	}
	t.passed = vector.TrueRows(t.marks, t.passed)
	vector.Gather(t.passed, rows, t.passed)
	return t.passed
}

func (t *Tester) markInAny(parts []*Part, keys *vector.Vector) {
	var hashes []uint64
	for _, part := range parts {
		switch {
		case part.Cutoff != 0:
			if t.cutoffOf != part {
				t.cutoffOf, t.cutoff = part, t.repeater.Repeat(vector.FromValues(keys.Type, part.Least), 0, vector.BatchSize)
			}
			cutoff := t.cutoff.Slice(0, keys.Len)
			vector.Compare(part.Cutoff, keys, &cutoff, t.marks)
		case part.Bloom != nil:
			if hashes == nil {
				hashes = t.hasher.Hash([]*vector.Vector{keys}, keys.Len)
			}
			markInBloom(part.Bloom, hashes, t.marks)
		case keys.Layout == types.LayoutInt32:
			markInBitmap(part, vector.Values[int32](keys), t.marks)
		default:
			markInBitmap(part, vector.Values[int64](keys), t.marks)
		}
	}
}

func markRouted(routes []*Part, keys *vector.Vector, hashes []uint64, marks []bool) {
	for row, hash := range hashes {
		switch part := routes[hash%uint64(len(routes))]; {
		case part == nil:
		case part.Bloom != nil:
			marks[row] = bloomBits(hash)&^*bloomWord(part.Bloom, hash) == 0
		default:
			bit := vector.Clamp(uint64(keys.Integer(row)-part.Least.Int), part.span()+1)
			marks[row] = part.Bitmap[bit/64]>>(bit%64)&1 != 0
		}
	}
}

func keepInBitmap[T int32 | int64](p *Part, keys []T, rows, passed []int32) []int32 {
	bitmap, least, beyond, n := p.Bitmap, p.Least.Int, p.span()+1, 0
	rows = rows[:len(keys)]
	for i, key := range keys {
		bit := vector.Clamp(uint64(int64(key)-least), beyond)
		passed[n] = rows[i]
		n += int(bitmap[bit/64] >> (bit % 64) & 1)
	}
	return passed[:n]
}

func markInBitmap[T int32 | int64](p *Part, keys []T, marks []bool) {
	bitmap, least, beyond := p.Bitmap, p.Least.Int, p.span()+1
	marks = marks[:len(keys)]
	for i, key := range keys {
		bit := vector.Clamp(uint64(int64(key)-least), beyond)
		marks[i] = uint64(vector.Bit(marks[i]))|bitmap[bit/64]>>(bit%64)&1 != 0
	}
}

func markInBloom(bloom, hashes []uint64, marks []bool) {
	marks = marks[:len(hashes)]
	for i, hash := range hashes {
		marks[i] = vector.Bit(marks[i])|vector.Bit(bloomBits(hash)&^*bloomWord(bloom, hash) == 0) != 0
	}
}
