package shred

import (
	"bytes"

	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// source is a part whose values are being used up. They are in the order of their holes, so none has to be looked up.
type source struct {
	vector.Vector
	// text is the Data, perhaps with a word to spare.
	text string
	next int
	// holes has those of all the entries, and those of one are from its firstHole to the next one's. Both are nil in a part that has none to fill.
	holes     []hole
	firstHole []int32
}

// hole is one at an offset of its source's Data.
type hole struct {
	at   int64
	part int32
}

// findHoles looks at each entry of a dictionary once. It reports whether they are all of parts that isChild accepts.
func (s *source) findHoles(isChild func(part int) bool, account *memory.Account) bool {
	entries := len(s.Offsets) - 1
	s.firstHole = memory.Make[int32](account, entries+1)
	s.holes = memory.Make[hole](account, bytes.Count(s.Data[:s.Offsets[entries]], []byte{holeEnd}))[:0]
	for entry := range entries {
		s.firstHole[entry] = int32(len(s.holes))
		for from := s.Offsets[entry]; ; from += holeSize {
			end := bytes.IndexByte(s.Data[from:s.Offsets[entry+1]], holeEnd)
			if end < 0 {
				break
			} else if end < holeSize-1 {
				return false
			}
			from += int64(end + 1 - holeSize)
			part := hexValue(s.Data[from])<<4 | hexValue(s.Data[from+1])
			if !isChild(int(part)) {
				return false
			}
			s.holes = append(s.holes, hole{from, int32(part)})
		}
	}
	s.firstHole[entries] = int32(len(s.holes))
	return true
}

func hexValue(digit byte) byte { return digit&0xf + 9*(digit>>6) }

// fill appends the next value of s, and within it those of the parts that it has holes for.
func (s *source) fill(dst []byte, all []source) []byte {
	entry := s.take()
	if entry < 0 {
		return dst
	}
	from := int(s.Offsets[entry])
	if s.firstHole != nil {
		for _, h := range s.holes[s.firstHole[entry]:s.firstHole[entry+1]] {
			dst, from = jsontext.AppendPiece(dst, s.text, from, int(h.at)), int(h.at)+holeSize
			// Most parts have no holes, and are not worth a call.
			if part := &all[h.part]; part.firstHole != nil {
				dst = part.fill(dst, all)
			} else if value := part.take(); value >= 0 {
				dst = jsontext.AppendPiece(dst, part.text, int(part.Offsets[value]), int(part.Offsets[value+1]))
			}
		}
	}
	return jsontext.AppendPiece(dst, s.text, from, int(s.Offsets[entry+1]))
}

// take returns the entry of the next value, or -1. A part that has run out is left with next beyond its Len.
func (s *source) take() int {
	row := s.next
	s.next++
	switch {
	case row >= s.Len:
		return -1
	case s.Codes != nil:
		return int(s.Codes[row])
	}
	return row
}
