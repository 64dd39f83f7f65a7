package kernel

import "math/bits"

// PartitionedBloom is several Bloom filters side by side in one, so that a single
// run of InBloom can test each hash against a filter of the caller's choice.
type PartitionedBloom struct {
	Words []uint64
	// choiceBit is the first bit of a hash above those that choose a word within a filter.
	choiceBit uint
}

const maxPartitionedWords = 1 << 21

// NewPartitionedBloom returns nil if the filters are too large to be worth copying. A nil filter has nothing.
func NewPartitionedBloom(blooms [][]uint64) *PartitionedBloom {
	stride := 1
	for _, bloom := range blooms {
		stride = max(stride, len(bloom))
	}
	size := stride << bits.Len(uint(len(blooms)-1))
	if size > maxPartitionedWords {
		return nil
	}
	s := &PartitionedBloom{make([]uint64, size), firstWordBit + uint(bits.TrailingZeros(uint(stride)))}
	for i, bloom := range blooms {
		// A smaller filter ignores some bits of the hash, so it repeats.
		for place := s.Words[i*stride:][:stride]; len(place) > 0 && len(bloom) > 0; {
			place = place[copy(place, bloom):]
		}
	}
	return s
}

// Direct returns the hash for which Words gives the answer that one of the filters gives for this one.
func (s PartitionedBloom) Direct(hash, filter uint64) uint64 {
	return hash&(1<<(s.choiceBit&63)-1) | filter<<(s.choiceBit&63)
}
