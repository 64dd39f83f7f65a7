package sieve

import (
	"slices"

	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// Filter is the union of every node's Part. It is immutable.
type Filter struct {
	abandoned bool
	null      bool
	parts     []*Part // none is empty
}

func merge(parts []*Part) *Filter {
	f := &Filter{}
	for _, part := range parts {
		f.abandoned, f.null = f.abandoned || part.Abandoned, f.null || part.Null
		if !part.Abandoned && !part.isEmpty() {
			f.parts = append(f.parts, part)
		}
	}
	if len(f.parts) > 1 && !slices.ContainsFunc(f.parts, func(p *Part) bool { return p.Bitmap == nil }) {
		f.mergeBitmaps()
	}
	return f
}

func (f *Filter) mergeBitmaps() {
	all := &Part{Least: f.parts[0].Least, Greatest: f.parts[0].Greatest}
	for _, part := range f.parts {
		all.Least.Int, all.Greatest.Int = min(all.Least.Int, part.Least.Int), max(all.Greatest.Int, part.Greatest.Int)
	}
	if all.span() >= maxBitmapBits {
		return
	}
	all.newBitmap()
	for _, part := range f.parts {
		offset := uint64(part.Least.Int - all.Least.Int)
		into := all.Bitmap[offset/64:]
		for i, word := range part.Bitmap {
			if low := word << (offset % 64); low != 0 {
				into[i] |= low
			}
			if high := word >> (64 - offset%64); high != 0 {
				into[i+1] |= high
			}
		}
	}
	f.parts = []*Part{all}
}

// MayMatch reports whether a block could have a key that passes. Its bounds are
// null if they are unknown or it has only nulls.
func (f *Filter) MayMatch(t types.Type, least, greatest types.Value, hasNulls, hasValues bool) bool {
	switch {
	case f.abandoned || hasNulls && f.null:
		return true
	case !hasValues:
		return false
	case least.Null || greatest.Null:
		return len(f.parts) > 0
	}
	return slices.ContainsFunc(f.parts, func(p *Part) bool { return p.overlaps(t, least, greatest) })
}

// TestsRows reports whether the filter knows more than bounds, and so is worth applying to rows.
func (f *Filter) TestsRows() bool {
	return !f.abandoned && !slices.ContainsFunc(f.parts, func(p *Part) bool { return p.Bitmap == nil && p.Bloom == nil })
}

// Tester applies filters to rows. The zero value is ready; it belongs to one worker.
type Tester struct {
	hasher vector.Hasher
	marks  []bool
	passed []int32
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
	var hashes []uint64
	for _, part := range f.parts {
		switch {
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
	for i, null := range keys.Nulls {
		t.marks[i] = vector.Bit(t.marks[i])&^vector.Bit(null)|vector.Bit(null)&vector.Bit(f.null) != 0
	}
	t.passed = vector.TrueRows(t.marks, t.passed)
	vector.Gather(t.passed, rows, t.passed)
	return t.passed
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
