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

// FindPair returns the first i at which text[i] is first and text[i+gap] is last, but for the ignored bits, or -1.
func FindPair(text []byte, gap int, first, last, ignored uint8) int {
	n := len(text) - gap
	if n <= 0 {
		return -1
	}
	first, last = first|ignored, last|ignored
	whole := inBlocks(n)
	at := fastest.findPair(text[:whole], text[gap:], first, last, ignored)
	if at == whole {
		at += findPairGo(text[whole:n], text[whole+gap:], first, last, ignored)
	}
	if at == n {
		return -1
	}
	return at
}

// findPairGo skips eight bytes at a time. It returns len(heads) if there is no pair.
func findPairGo(heads, tails []byte, first, last, ignored uint8) (at int) {
	const ones = 0x0101010101010101
	firsts, lasts, mask := uint64(first)*ones, uint64(last)*ones, uint64(ignored)*ones
	for ; at+8 <= len(heads); at += 8 {
		differences := (binary.LittleEndian.Uint64(heads[at:]) | mask ^ firsts) | (binary.LittleEndian.Uint64(tails[at:]) | mask ^ lasts)
		if (differences-ones)&^differences&(0x80*ones) != 0 {
			break
		}
	}
	for at < len(heads) && (heads[at]|ignored != first || tails[at]|ignored != last) {
		at++
	}
	return at
}
