package text

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// index is strings.Index, tuned for prose. That one stops wherever the needle's first
// byte occurs; this tests its first and last bytes together, at sixteen positions a step.
func index(s, needle string) int {
	if len(needle) < 2 {
		return strings.Index(s, needle)
	}
	data, gap := unsafe.Slice(unsafe.StringData(s), len(s)), len(needle)-1
	first, last := lowBits*uint64(needle[0]), lowBits*uint64(needle[gap])
	at := 0
	for ; at+gap+16 <= len(data); at += 16 {
		heads, tails := (*[16]byte)(data[at:]), (*[16]byte)(data[at+gap:])
		low := zeroBytes((word(heads[:8]) ^ first) | (word(tails[:8]) ^ last))
		high := zeroBytes((word(heads[8:]) ^ first) | (word(tails[8:]) ^ last))
		if low|high == 0 {
			continue
		}
		for half, marks := range [...]uint64{low, high} {
			for ; marks != 0; marks &= marks - 1 {
				if found := at + 8*half + bits.TrailingZeros64(marks)/8; strings.HasPrefix(s[found:], needle) {
					return found
				}
			}
		}
	}
	if found := strings.Index(s[at:], needle); found >= 0 {
		return at + found
	}
	return -1
}

func word(data []byte) uint64 { return binary.LittleEndian.Uint64(data) }

// zeroBytes marks every zero byte of a word, and perhaps some above one.
func zeroBytes(w uint64) uint64 { return (w - lowBits) &^ w & highBits }
