package dynfilter

import (
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Filter is the union of every node's Part. It is immutable.
type Filter struct {
	abandoned bool
	null      bool
	parts     []*Part // none is empty
	style     settings.FilterStyle
	// routes, unless nil, has for each remainder of a key's hash the one part that could hold it.
	routes []*Part
	// blooms, unless nil, is all the routes' Bloom filters, in a form that is quicker to test.
	blooms *kernel.BloomShelf
	// hashes are those of all the keys, if listed says that every part has told them.
	hashes []uint64
	listed bool
}

func merge(parts []*Part, style settings.FilterStyle) *Filter {
	f := &Filter{style: style, listed: true}
	for _, part := range parts {
		f.abandoned, f.null = f.abandoned || part.Abandoned, f.null || part.Null
		if !part.Abandoned && !part.isEmpty() {
			f.parts, f.hashes, f.listed = append(f.parts, part), append(f.hashes, part.Hashes...), f.listed && part.Hashes != nil
		}
	}
	if len(f.parts) > 1 && style != settings.FilterCase && !slices.ContainsFunc(f.parts, func(p *Part) bool { return p.Bitmap == nil }) {
		f.mergeBitmaps()
	}
	if len(f.parts) > 1 {
		f.findRoutes(len(parts))
	}
	return f
}

// findRoutes leaves none unless the parts divide the hashes between them.
func (f *Filter) findRoutes(n int) {
	routes := make([]*Part, n)
	for _, part := range f.parts {
		if part.Residues == nil {
			return
		}
		for residue, has := range part.Residues {
			if has && routes[residue] != nil {
				return
			} else if has {
				routes[residue] = part
			}
		}
	}
	f.routes = routes
	blooms := make([][]uint64, n)
	for residue, part := range routes {
		if part != nil && part.Bloom == nil {
			return
		} else if part != nil {
			blooms[residue] = part.Bloom
		}
	}
	f.blooms = kernel.NewBloomShelf(blooms)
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
		into, carry := all.Bitmap[offset/64:], uint64(0)
		for i, word := range part.Bitmap {
			into[i] |= word<<(offset%64) | carry
			carry = word >> 1 >> (63 - offset%64)
		}
		if carry != 0 {
			into[len(part.Bitmap)] |= carry
		}
	}
	f.parts = []*Part{all}
}

// MayMatch reports whether a block could have a key that passes. Its bounds are
// null if they are unknown or it has only nulls.
func (f *Filter) MayMatch(t types.Type, least, greatest types.Value, hasNulls, hasValues bool) bool {
	switch {
	case f.abandoned || f.style == settings.FilterCase || hasNulls && f.null:
		return true
	case !hasValues:
		return false
	case least.Null || greatest.Null:
		return len(f.parts) > 0
	}
	return slices.ContainsFunc(f.parts, func(p *Part) bool { return p.overlaps(t, least, greatest) })
}

// MayBeIn reports whether a key that passes could be in one of the buckets that it is hashed to.
func (f *Filter) MayBeIn(bucket, buckets int) bool {
	return f.abandoned || f.null || !f.listed || f.style == settings.FilterCase ||
		slices.ContainsFunc(f.hashes, func(hash uint64) bool { return hash%uint64(buckets) == uint64(bucket) })
}

// TestsRows reports whether the filter knows more than bounds, and so is worth applying to rows.
func (f *Filter) TestsRows() bool {
	return !f.abandoned && !slices.ContainsFunc(f.parts, func(p *Part) bool { return p.Bitmap == nil && p.Bloom == nil && p.Cutoff == 0 })
}
