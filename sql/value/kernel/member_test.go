package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func checkBitmap[T Integer](t *rapid.T, bits int) {
	keys, _ := pair[T](t, bits)
	least, bitmap := int64(keys[0])/2, rapid.SliceOfN(rapid.Uint64(), 3, 3).Draw(t, "bitmap")
	greatest := least + rapid.Int64Range(0, 191).Draw(t, "span")
	for i := 0; i < len(keys); i += 2 {
		keys[i] = T(least + rapid.Int64Range(-2, 193).Draw(t, "near"))
	}
	out := make([]bool, len(keys))
	InBitmap(bitmap, least, greatest, keys, out)
	for i, key := range keys {
		at := int64(key) - least
		if want := least <= int64(key) && int64(key) <= greatest && bitmap[at/64]>>(at%64)&1 != 0; out[i] != want {
			t.Fatalf("key %d is marked %v", key, out[i])
		}
	}
}

func TestBitmapsAndBloomFilters(t *testing.T) {
	eachImplementation(t, func(t *rapid.T) {
		checkBitmap[int32](t, 32)
		checkBitmap[int64](t, 64)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		hashes, bloom, out := make([]uint64, 100), make([]uint64, 2), make([]bool, 100)
		for i := range hashes {
			hashes[i] = random.Uint64()
		}
		AddToBloom(bloom, hashes[:40])
		InBloom(bloom, hashes, out)
		for i, hash := range hashes {
			if out[i] != BloomHas(bloom, hash) || slices.Contains(out[:40], false) {
				t.Fatalf("hash %d is marked %v", i, out[i])
			}
		}
	})
}

func BenchmarkInBitmap(b *testing.B) {
	bitmap, keys, out := make([]uint64, 200_000/64+1), make([]int64, 2048), make([]bool, 2048)
	for i := range keys {
		keys[i] = rand.Int64N(200_000)
	}
	for name, loops := range map[string]loops{"fastest": fastest, "portable": portable} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				loops.int64s.inBitmap(bitmap, 0, 200_000, keys, 0, out)
			}
		})
	}
}
