package dynfilter

import (
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/shoaldb/shoal/sql/value/vector"
)

// words is an array of bits. It may be megabytes, mostly zero, and scans wait for it, so it has an encoding
// of its own: its length, and then for each run of 64 words a mask of those that are not zero, and those.
type words []uint64

const wordSize, runLength = 8, 64

// GobEncode implements gob.GobEncoder.
func (w words) GobEncode() ([]byte, error) {
	set := 0
	for _, word := range w {
		set += vector.Bit(word != 0)
	}
	// There is room for a last word of zero, which is written and then left out.
	out := make([]byte, wordSize*(3+len(w)/runLength+set))
	binary.LittleEndian.PutUint64(out, uint64(len(w)))
	end := wordSize
	for from := 0; from < len(w); from += runLength {
		maskAt, mask := end, uint64(0)
		end += wordSize
		for i, word := range w[from:min(from+runLength, len(w))] {
			binary.LittleEndian.PutUint64(out[end:], word)
			kept := vector.Bit(word != 0)
			mask, end = mask|uint64(kept)<<(i%runLength), end+wordSize*kept
		}
		binary.LittleEndian.PutUint64(out[maskAt:], mask)
	}
	return out[:end], nil
}

// GobDecode implements gob.GobDecoder.
func (w *words) GobDecode(in []byte) error {
	next := func() (word uint64) {
		word, in = binary.LittleEndian.Uint64(in), in[wordSize:]
		return word
	}
	if len(in) < wordSize {
		return io.ErrUnexpectedEOF
	}
	length := next()
	if length > uint64(len(in)/wordSize*runLength) {
		return io.ErrUnexpectedEOF
	}
	all := make(words, length+runLength)
	for from := uint64(0); from < length; from += runLength {
		if len(in) < wordSize || len(in) < wordSize*(1+bits.OnesCount64(binary.LittleEndian.Uint64(in))) {
			return io.ErrUnexpectedEOF
		}
		for mask, run := next(), all[from:]; mask != 0; mask &= mask - 1 {
			run[bits.TrailingZeros64(mask)] = next()
		}
	}
	*w = all[:length]
	return nil
}
