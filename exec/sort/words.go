package sort

import (
	"encoding/binary"
	"math/bits"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// fuseKeys loads each word with as many of the leading keys as are integers whose ranges fit it together, and returns how many.
// They are then read in the order of the rows, and not scattered by the keys before them.
func (s *sorter) fuseKeys(entries []entry) (fused int) {
	for room := 64; fused < len(s.keys) && len(entries) > fewEntries; fused++ {
		v := s.columns[fused]
		if !v.IsIntegral() || v.Nulls != nil {
			break
		}
		least, greatest := vector.IntegerBounds(v)
		width := bits.Len64(uint64(greatest - least))
		room -= width
		if room < 0 {
			break
		}
		origin, flip := least, s.keys[fused].flip()
		if s.keys[fused].Descending {
			origin = greatest + 1
		}
		if v.Layout == types.LayoutInt32 {
			appendBits(entries, vector.Values[int32](v), origin, flip, width)
		} else {
			appendBits(entries, vector.Values[int64](v), origin, flip, width)
		}
	}
	return fused
}

// appendBits shifts each value's distance from origin into its row's word.
func appendBits[T int32 | int64](entries []entry, values []T, origin int64, flip uint64, width int) {
	for i, value := range values[:len(entries)] {
		entries[i].word = entries[i].word<<width | (uint64(int64(value)-origin) ^ flip)
	}
}

// A string's word has seven of its bytes, and then how many it had left, up to eight.
const stringBytesPerWord = 7

func loadWords(entries []entry, v *vector.Vector, depth int, flip uint64) {
	const signBit = 1 << 63
	switch v.Layout {
	case types.LayoutInt32:
		loadIntegers(entries, vector.Values[int32](v), signBit^flip)
		return
	case types.LayoutInt64:
		loadIntegers(entries, vector.Values[int64](v), signBit^flip)
		return
	}
	for i := range entries {
		var word uint64
		switch row := int(entries[i].row); v.Layout {
		case types.LayoutBool:
			word = uint64(v.Data[row])
		case types.LayoutFloat64:
			word = uint64(types.FloatKey(vector.Values[float64](v)[row])) ^ signBit
		case types.LayoutInt128:
			word = v.Scaled(row).Lo
			if depth == 0 {
				word = uint64(v.Scaled(row).Hi) ^ signBit
			}
		default:
			var padded [8]byte
			left := copy(padded[:], v.String(row)[depth*stringBytesPerWord:])
			padded[stringBytesPerWord] = byte(left)
			word = binary.BigEndian.Uint64(padded[:])
		}
		entries[i].word = word ^ flip
	}
}

func loadIntegers[T int32 | int64](entries []entry, values []T, flip uint64) {
	for i := range entries {
		entries[i].word = uint64(values[entries[i].row]) ^ flip
	}
}
