package csv

import (
	"math/bits"

	"github.com/shoaldb/shoal/sql/value/kernel"
)

// marks has a bit for each byte of some text.
type marks []uint64

func (m marks) set(at uint32) { m[at/64] |= 1 << (at % 64) }

// next returns the first mark at or after from. There must be one.
func (m marks) next(from uint32) uint32 {
	word := m[from/64] >> (from % 64)
	for word == 0 {
		from = from&^63 + 64
		word = m[from/64]
	}
	return from + uint32(bits.TrailingZeros64(word))
}

// find marks the bytes of text that are a or b. It fills len(text)/64+1 words.
func (m marks) find(text []byte, a, b byte) {
	whole := len(text) / 64
	kernel.MatchBytes(text, a, b, m[:whole])
	m[whole] = 0
	for at := whole * 64; at < len(text); at++ {
		if text[at] == a || text[at] == b {
			m.set(uint32(at))
		}
	}
}
