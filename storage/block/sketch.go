package block

import (
	"bytes"
	"encoding/binary"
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

// Sketch is a sketch as it is kept. The dense form is all the registers. The sparse form has, in order, those that are
// not zero: two bytes of place, big-endian, and one of value. It is used only where it is shorter, so the length tells which.
type Sketch []byte

const sparseRegisterSize = 3

// registers ignores what a damaged sketch has that makes no sense.
func (s Sketch) registers() (all sketch) {
	if len(s) == sketchSize {
		return sketch(s)
	}
	for ; len(s) >= sparseRegisterSize; s = s[sparseRegisterSize:] {
		all[binary.BigEndian.Uint16(s)%sketchSize] = s[2]
	}
	return all
}

func (s Sketch) dense() Sketch {
	all := s.registers()
	return all[:]
}

// shortest returns the sketch in the shorter of its forms.
func (s Sketch) shortest() Sketch {
	if len(s) != sketchSize {
		return s
	}
	size := sparseRegisterSize * (sketchSize - bytes.Count(s, []byte{0}))
	if size >= sketchSize {
		return s
	}
	sparse := make(Sketch, 0, size)
	for place, rank := range s {
		if rank != 0 {
			sparse = append(binary.BigEndian.AppendUint16(sparse, uint16(place)), rank)
		}
	}
	return sparse
}

// union returns a sketch of the values of both.
func (s Sketch) union(other Sketch) Sketch {
	both := s.dense()
	for place, rank := range other.registers() {
		both[place] = max(both[place], rank)
	}
	return both
}

func (s Sketch) distinct() float64 {
	registers := s.registers()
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
