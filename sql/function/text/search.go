package text

import (
	"strings"
	"unsafe"

	"github.com/shoaldb/shoal/sql/value/kernel"
)

// longestNeedle bounds what search may compare at each byte.
const longestNeedle = 32

// index is strings.Index, tuned for prose. That one stops wherever the needle's first
// byte occurs; this tests its first and last bytes together.
func index(s, needle string) int {
	if len(needle) < 2 || len(needle) > longestNeedle || len(s) < 64 {
		return strings.Index(s, needle)
	}
	return search(s, needle, 0)
}

// caseBit is where the two cases of an ASCII letter differ.
const caseBit = 'a' - 'A'

// search finds a needle that is not empty, but for the ignored bits of each byte.
func search(s, needle string, ignored uint8) int {
	data, gap := unsafe.Slice(unsafe.StringData(s), len(s)), len(needle)-1
	for at := 0; ; at++ {
		skipped := kernel.FindPair(data[at:], gap, needle[0], needle[gap], ignored)
		if skipped < 0 {
			return -1
		}
		at += skipped
		same := 1
		for same < gap && data[at+same]|ignored == needle[same]|ignored {
			same++
		}
		if same >= gap {
			return at
		}
	}
}
