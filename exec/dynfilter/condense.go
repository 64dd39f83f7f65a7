package dynfilter

import "github.com/shoaldb/shoal/settings"

// maxBloomBytes bounds the Bloom filters of all nodes together, which every scanning node must receive and hold.
const maxBloomBytes = 32 << 20

// condense returns summaries that pass whatever these do, in less room if it can.
func condense(summaries []*Summary, style settings.FilterStyle) []*Summary {
	if len(summaries) == 1 {
		return summaries
	}
	var bitmaps, others []*Summary
	bloomBytes, untestable := 0, false
	for _, summary := range summaries {
		switch {
		case summary.Abandoned:
			return []*Summary{Everything}
		case summary.Bitmap != nil && style != settings.FilterCase:
			bitmaps = append(bitmaps, summary)
		default:
			others, bloomBytes = append(others, summary), bloomBytes+wordSize*len(summary.Bloom)
			untestable = untestable || !summary.isEmpty() && summary.Bitmap == nil && summary.Bloom == nil
		}
	}
	if untestable || bloomBytes > maxBloomBytes {
		for i, summary := range others {
			bounds := *summary
			bounds.Bloom, others[i] = nil, &bounds
		}
	}
	return append(others, uniteBitmaps(bitmaps)...)
}

// uniteBitmaps returns one summary for all, unless its bitmap would be too long.
func uniteBitmaps(summaries []*Summary) []*Summary {
	if len(summaries) < 2 {
		return summaries
	}
	all, listed := &Summary{Least: summaries[0].Least, Greatest: summaries[0].Greatest}, true
	for _, summary := range summaries {
		all.Least.Int, all.Greatest.Int = min(all.Least.Int, summary.Least.Int), max(all.Greatest.Int, summary.Greatest.Int)
		all.Null, all.Hashes, listed = all.Null || summary.Null, append(all.Hashes, summary.Hashes...), listed && summary.Hashes != nil
	}
	if all.span() >= maxBitmapBits {
		return summaries
	}
	if !listed {
		all.Hashes = nil
	}
	all.newBitmap()
	for _, summary := range summaries {
		offset := uint64(summary.Least.Int - all.Least.Int)
		into, carry := all.Bitmap[offset/64:], uint64(0)
		for i, word := range summary.Bitmap {
			into[i] |= word<<(offset%64) | carry
			carry = word >> 1 >> (63 - offset%64)
		}
		if carry != 0 {
			into[len(summary.Bitmap)] |= carry
		}
	}
	return []*Summary{all}
}
