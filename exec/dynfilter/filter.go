package dynfilter

import (
	"slices"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Filter is the union of every node's Summary. It is immutable.
type Filter struct {
	abandoned bool
	null      bool
	summaries []*Summary // none is empty
	style     settings.FilterStyle
	// routes, unless nil, has for each remainder of a key's hash the one summary that could hold it.
	routes []*Summary
	// blooms, unless nil, is all the routes' Bloom filters, in a form that is quicker to test.
	blooms *kernel.PartitionedBloom
	// hashes are those of all the keys, if listed says that every summary has told them.
	hashes []uint64
	listed bool
}

func merge(summaries []*Summary, style settings.FilterStyle) *Filter {
	f := &Filter{style: style, listed: true}
	for _, summary := range condense(summaries, style) {
		f.abandoned, f.null = f.abandoned || summary.Abandoned, f.null || summary.Null
		if !summary.Abandoned && !summary.isEmpty() {
			f.summaries, f.hashes, f.listed = append(f.summaries, summary), append(f.hashes, summary.Hashes...), f.listed && summary.Hashes != nil
		}
	}
	if len(f.summaries) > 1 {
		f.findRoutes(len(f.summaries[0].Residues))
	}
	return f
}

// findRoutes leaves none unless the summaries divide the hashes between them.
func (f *Filter) findRoutes(n int) {
	routes := make([]*Summary, n)
	for _, summary := range f.summaries {
		if n == 0 || len(summary.Residues) != n {
			return
		}
		for residue, has := range summary.Residues {
			if has && routes[residue] != nil {
				return
			} else if has {
				routes[residue] = summary
			}
		}
	}
	f.routes = routes
	blooms := make([][]uint64, n)
	for residue, summary := range routes {
		if summary != nil && summary.Bloom == nil {
			return
		} else if summary != nil {
			blooms[residue] = summary.Bloom
		}
	}
	f.blooms = kernel.NewPartitionedBloom(blooms)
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
		return len(f.summaries) > 0
	}
	return slices.ContainsFunc(f.summaries, func(p *Summary) bool { return p.overlaps(t, least, greatest) })
}

// Listed returns the hashes of all the keys that pass, or nil if those are not known.
func (f *Filter) Listed() []uint64 {
	if f.abandoned || f.null || !f.listed || f.style == settings.FilterCase {
		return nil
	}
	return f.hashes
}

// MayBeIn reports whether a key that passes could be in one of the buckets that it is hashed to.
func (f *Filter) MayBeIn(bucket, buckets int) bool {
	return f.abandoned || f.null || !f.listed || f.style == settings.FilterCase ||
		slices.ContainsFunc(f.hashes, func(hash uint64) bool { return hash%uint64(buckets) == uint64(bucket) })
}

// TestsRows reports whether the filter knows more than bounds, and so is worth applying to rows.
func (f *Filter) TestsRows() bool {
	return !f.abandoned && !slices.ContainsFunc(f.summaries, func(p *Summary) bool { return p.Bitmap == nil && p.Bloom == nil && p.Cutoff == 0 })
}
