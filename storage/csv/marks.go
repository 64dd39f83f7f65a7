package csv

import (
	"encoding/binary"
	"math/bits"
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
	markBlocks(m[:whole], text, a, b)
	m[whole] = 0
	for at := whole * 64; at < len(text); at++ {
		if text[at] == a || text[at] == b {
			m.set(uint32(at))
		}
	}
}

// markBlocks fills each word of m from 64 bytes of text, eight at a time.
func markBlocks(m marks, text []byte, a, b byte) {
	const (
		ones   = 0x0101010101010101
		low    = 0x7f * ones
		gather = 0x0002040810204081 // multiplies the top bit of each byte into the top byte
	)
	as, bs := uint64(a)*ones, uint64(b)*ones
	for i := range m {
		block := (*[64]byte)(text[i*64:])
		var found uint64
		for at := 0; at <= 56; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			x, y := word^as, word^bs
			neither := ((x&low + low) | x) & ((y&low + low) | y)
			found = found>>8 | (^(neither|low)*gather)&(0xff<<56)
		}
		m[i] = found
	}
}
