package kernel

import "encoding/binary"

// MatchBytes sets bit i of out[w] to whether text[64*w+i] is a or b.
func MatchBytes(text []byte, a, b byte, out []uint64) {
	fastest.matchBytes(text[:64*len(out)], a, b, out)
}

// matchBytesGo tests eight bytes at a time.
func matchBytesGo(text []byte, a, b byte, out []uint64) {
	const (
		ones   = 0x0101010101010101
		low    = 0x7f * ones
		gather = 0x0002040810204081 // multiplies the top bit of each byte into the top byte
	)
	as, bs := uint64(a)*ones, uint64(b)*ones
	for i := range out {
		block := (*[64]byte)(text[i*64:])
		var found uint64
		for at := 0; at <= 56; at += 8 {
			word := binary.LittleEndian.Uint64(block[at:])
			x, y := word^as, word^bs
			neither := ((x&low + low) | x) & ((y&low + low) | y)
			found = found>>8 | (^(neither|low)*gather)&(0xff<<56)
		}
		out[i] = found
	}
}
