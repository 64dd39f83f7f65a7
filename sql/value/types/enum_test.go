package types

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestKeyBetweenAlwaysFindsRoom(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, place := range map[string]func(n int) int{
		"first": func(int) int { return 0 }, "last": func(n int) int { return n },
		"before the last": func(n int) int { return max(n-1, 0) }, "anywhere": func(n int) int { return random.IntN(n + 1) },
	} {
		keys := []string{"", ""}
		for n := range 200 {
			at := place(n)
			key := KeyBetween(keys[at], keys[at+1])
			if key <= keys[at] || keys[at+1] != "" && key >= keys[at+1] {
				t.Fatalf("%s: %q is not between %q and %q", name, key, keys[at], keys[at+1])
			}
			keys = slices.Insert(keys, at+1, key)
		}
	}
}
