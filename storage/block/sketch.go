package block

import (
	"math"
	"math/bits"
)

// sketchBits gives estimates a standard error of 2.3%.
const (
	sketchBits = 11
	sketchSize = 1 << sketchBits
)

// sketch is a HyperLogLog of a column's values. The top bits of a hash choose a
// register, which keeps the longest run of zeros that began the rest of any, plus one.
type sketch [sketchSize]uint8

func (s *sketch) add(hashes []uint64) {
	for _, hash := range hashes {
		register := &s[hash>>(64-sketchBits)]
		if rank := uint8(bits.LeadingZeros64(hash<<sketchBits|1<<(sketchBits-1)) + 1); rank > *register {
			*register = rank
		}
	}
}

// union returns the registers of a sketch of the values of both.
func union(a, b []uint8) []uint8 {
	if len(a) != len(b) {
		return b
	}
	both := make([]uint8, len(a))
	for i := range both {
		both[i] = max(a[i], b[i])
	}
	return both
}

func estimateDistinct(registers []uint8) float64 {
	size, empty, sum := float64(len(registers)), 0.0, 0.0
	for _, rank := range registers {
		if rank == 0 {
			empty++
		}
		sum += 1 / float64(uint64(1)<<(rank&63))
	}
	if empty == size {
		return 0
	}
	estimate := 0.7213 / (1 + 1.079/size) * size * size / sum
	if estimate < 3*size && empty > 0 {
		// While registers are still empty, their number is the better guide.
		return size * math.Log(size/empty)
	}
	return estimate
}
