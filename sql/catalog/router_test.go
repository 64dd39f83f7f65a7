package catalog

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func TestRoutingAgreesWithTheBounds(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		typ := rapid.SampledFrom([]types.Type{types.Int8, types.Float8}).Draw(r, "type")
		keys := []types.Value{types.Null}
		for _, i := range []int64{math.MinInt64, -2, -1, 0, 1, 5, math.MaxInt64} {
			keys = append(keys, types.Value{Int: i, Float: float64(i)})
		}
		table := &Table{Header: Header{Columns: []Column{{ID: 1, Type: typ}}}}
		table.Partitioning = Partitioning{Strategy: rapid.SampledFrom([]Strategy{ByList, ByRange}).Draw(r, "strategy"), Key: []KeyPart{{Column: 1}}}
		add := func(bound Bound) int32 {
			table.Partitioning.Partitions = append(table.Partitioning.Partitions, &Partition{Bound: bound})
			return int32(len(table.Partitioning.Partitions) - 1)
		}
		// Each partition takes the next few keys. For a range, the null at either end of them is no limit.
		want := slices.Repeat([]int32{NoPartition}, len(keys))
		for from := 0; from < len(keys); {
			to := rapid.IntRange(from+1, len(keys)).Draw(r, "end")
			if rapid.Bool().Draw(r, "gap") {
				from = to
				continue
			}
			bound := Bound{From: RangeEnd{Values: keys[from:][:min(from, 1)]}, To: RangeEnd{Values: keys[to:min(to+1, len(keys))], Max: to == len(keys)}}
			if table.Partitioning.Strategy == ByList {
				bound = Bound{Keys: slices.Collect(slices.Chunk(keys[from:to], 1))}
			}
			copy(want[from:to], slices.Repeat([]int32{add(bound)}, to-from))
			from = to
		}
		if table.Partitioning.Strategy == ByRange {
			want[0] = NoPartition
		}
		if rapid.Bool().Draw(r, "default") {
			fallback := add(Bound{Default: true})
			for i := slices.Index(want, NoPartition); i >= 0; i = slices.Index(want, NoPartition) {
				want[i] = fallback
			}
		}
		router, got := table.Router(), make([]int32, len(keys))
		if err := router.Route(func(int, []int32) (*vector.Vector, error) { return vector.FromValues(typ, keys...), nil }, got); err != nil {
			r.Fatal(err)
		}
		for i := range keys {
			if found := router.Find(keys[i : i+1]); got[i] != want[i] || found != want[i] {
				r.Fatalf("key %d is routed to %d and found in %d, want %d", i, got[i], found, want[i])
			}
		}
	})
}
