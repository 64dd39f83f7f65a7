package kernel

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAPartitionedBloomAnswersAsItsFiltersDo(t *testing.T) {
	// Drawn numbers tend to be small, and a filter reads the high bits.
	hashes := rapid.SliceOfN(rapid.Map(rapid.Uint64(), func(x uint64) uint64 { return x * 0x9e3779b97f4a7c15 }), 0, 30)
	rapid.Check(t, func(t *rapid.T) {
		blooms, probes := make([][]uint64, rapid.IntRange(1, 5).Draw(t, "filters")), hashes.Draw(t, "probes")
		for i := range blooms {
			if added := hashes.Draw(t, "added"); len(added) > 0 {
				blooms[i], probes = make([]uint64, 1<<rapid.IntRange(0, 6).Draw(t, "size")), append(probes, added...)
				AddToBloom(blooms[i], added)
			}
		}
		partitioned := NewPartitionedBloom(blooms)
		for i, bloom := range blooms {
			for _, hash := range probes {
				if want := bloom != nil && BloomHas(bloom, hash); BloomHas(partitioned.Words, partitioned.Direct(hash, uint64(i))) != want {
					t.Fatalf("filter %d gives %v for %x, and the whole does not", i, want, hash)
				}
			}
		}
	})
}
