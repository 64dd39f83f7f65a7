package block

import (
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	// maxEntries keeps a dictionary small by the measure of vector.HasSmallDictionary.
	maxEntries = 4*vector.BatchSize - 1
	// maxIntegerSpan is the widest range of integers that is looked up by position.
	maxIntegerSpan = 1 << 16
)

// dictionary finds the distinct values of a column that has few. Its zero value is ready.
type dictionary struct {
	// codes has each row's entry, and firsts the row where each entry first is.
	codes, firsts []int32
	// slots holds one more than an entry's code, or 0.
	slots   []uint16
	entries []string
}

func (d *dictionary) reset(rows, slots int) {
	d.codes, d.firsts, d.slots = vector.Sized(d.codes, rows), d.firsts[:0], vector.Sized(d.slots, slots)
	clear(d.slots)
}

// codeIntegers reports whether values lie close together and repeat enough to be worth coding.
func codeIntegers[T int32 | int64](d *dictionary, values []T) bool {
	limit := min(maxEntries, len(values)/16)
	if limit == 0 {
		return false
	}
	least, greatest := extremes(values)
	span := uint64(int64(greatest) - int64(least))
	if span >= uint64(min(maxIntegerSpan, 8*len(values))) {
		return false
	}
	d.reset(len(values), int(span)+1)
	slots, codes := d.slots, d.codes[:len(values)]
	for row, value := range values {
		slot := &slots[value-least]
		if *slot == 0 {
			if len(d.firsts) == limit {
				return false
			}
			d.firsts = append(d.firsts, int32(row))
			*slot = uint16(len(d.firsts))
		}
		codes[row] = int32(*slot) - 1
	}
	return true
}

// codeStrings reports whether the rows of v, which has no codes, repeat enough to be worth coding.
func (d *dictionary) codeStrings(v *vector.Vector) bool {
	limit := min(maxEntries, v.Len/3)
	if limit == 0 {
		return false
	}
	d.reset(v.Len, 2<<bits.Len(uint(limit)))
	d.entries = d.entries[:0]
	slots, codes, mask := d.slots, d.codes, uint64(len(d.slots)-1)
	for row := range codes {
		s := v.Entry(row)
		at := xxh3.HashString(s) & mask
		for slots[at] != 0 && d.entries[slots[at]-1] != s {
			at = (at + 1) & mask
		}
		if slots[at] == 0 {
			if len(d.firsts) == limit {
				return false
			}
			d.firsts, d.entries = append(d.firsts, int32(row)), append(d.entries, s)
			slots[at] = uint16(len(d.firsts))
		}
		codes[row] = int32(slots[at]) - 1
	}
	return true
}
