package text

import (
	"encoding/binary"
	"math/bits"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Programs make the keys of advisory locks with these, and may store them, so the values are PostgreSQL's on a little-endian machine.
func init() {
	function.Declare("hashtext", types.Int4, function.Pure1(func(s string) int32 { return int32(lookup3(s, 0)) }), types.Text)
	function.Declare("hashtextextended", types.Int8, function.Pure2(lookup3), types.Text, types.Int8)
}

// lookup3 is Bob Jenkins's hash of that name, with PostgreSQL's start and its treatment of the last bytes.
func lookup3(s string, seed int64) int64 {
	start := 0x9e3779b9 + uint32(len(s)) + 3923095
	h := lookup3State{start, start, start}
	if seed != 0 {
		h[0], h[1] = h[0]+uint32(seed>>32), h[1]+uint32(seed)
		h.mix()
	}
	var block [12]byte
	for ; len(s) >= len(block); s = s[len(block):] {
		copy(block[:], s)
		h.add(block, 0)
		h.mix()
	}
	clear(block[:])
	copy(block[:], s)
	h.add(block, 8)
	for i, by := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		to, from := &h[(i+2)%3], h[(i+1)%3]
		*to = (*to ^ from) - bits.RotateLeft32(from, by)
	}
	return int64(h[1])<<32 | int64(h[2])
}

type lookup3State [3]uint32

// add takes a block, whose third word it shifts.
func (h *lookup3State) add(block [12]byte, shift int) {
	h[0] += binary.LittleEndian.Uint32(block[0:])
	h[1] += binary.LittleEndian.Uint32(block[4:])
	h[2] += binary.LittleEndian.Uint32(block[8:]) << shift
}

func (h *lookup3State) mix() {
	for i, by := range [...]int{4, 6, 8, 16, 19, 4} {
		x, y, z := &h[i%3], h[(i+1)%3], &h[(i+2)%3]
		*x = (*x - *z) ^ bits.RotateLeft32(*z, by)
		*z += y
	}
}
