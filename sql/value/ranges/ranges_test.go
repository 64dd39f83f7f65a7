package ranges

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
)

// mask has a bit for each integer of a set, and fails if the set is not in order with gaps.
func mask(t *rapid.T, s Set) (bits uint32) {
	end := int64(-1)
	for _, r := range s {
		from, to := r.Lower.Value.Int, r.Upper.Value.Int
		if from <= end || to <= from {
			t.Fatalf("%v is not normal", s)
		}
		bits, end = bits|(1<<to-1<<from), to
	}
	return bits
}

func TestSetsBehaveAsTheirMembersDo(t *testing.T) {
	a := Of(types.Type{Kind: types.KindInt4Range})
	draw := func(t *rapid.T) (s Set) {
		for range rapid.IntRange(0, 4).Draw(t, "ranges") {
			lower := rapid.Int64Range(0, 20).Draw(t, "lower")
			upper := lower + rapid.Int64Range(0, 6).Draw(t, "length")
			s, _ = a.Make(s, types.Value{Int: lower}, types.Value{Int: upper}, rapid.Bool().Draw(t, "["), rapid.Bool().Draw(t, "]"))
		}
		return a.Decode(nil, string(a.AppendEncoded(nil, a.Normalize(s))))
	}
	rapid.Check(t, func(t *rapid.T) {
		x, y := draw(t), draw(t)
		left, right := mask(t, x), mask(t, y)
		got := [...]uint32{mask(t, a.Union(nil, x, y)), mask(t, a.Intersection(nil, x, y)), mask(t, a.Difference(nil, x, y))}
		if want := [...]uint32{left | right, left & right, left &^ right}; got != want {
			t.Errorf("%b and %b give %b, want %b", left, right, got, want)
		}
		if a.Overlaps(x, y) != (left&right != 0) || a.Contains(x, y) != (right&^left == 0) {
			t.Errorf("%b overlaps %b: %t; contains it: %t", left, right, a.Overlaps(x, y), a.Contains(x, y))
		}
	})
}
