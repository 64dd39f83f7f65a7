package placement

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
)

func piecesOf(bounds ...int64) (pieces []Piece) {
	segment := &catalog.Segment{}
	for ; len(bounds) > 0; bounds = bounds[2:] {
		pieces = append(pieces, Piece{Segment: segment, Place: int32(len(pieces)), Rows: 100, Least: bounds[0], Greatest: bounds[1]})
	}
	return pieces
}

func TestWhichPiecesAreOrdered(t *testing.T) {
	for name, c := range map[string]struct {
		pieces []Piece
		want   bool
	}{
		"descending":  {piecesOf(50, 60, 40, 50, 30, 40, 20, 30, 10, 20, 0, 10), true},
		"too few":     {piecesOf(0, 10, 10, 20, 20, 30), false},
		"overlapping": {piecesOf(0, 60, 1, 59, 2, 58, 3, 60, 4, 57, 5, 60), false},
		"a hot key":   {piecesOf(0, 10, 10, 10, 10, 10, 10, 10, 10, 20, 20, 30), false},
		"none":        {nil, false},
	} {
		if got := Ordered(c.pieces, 2); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestEachKeyIsReadOnceAndOnOneNode(t *testing.T) {
	keys := rapid.OneOf(rapid.Int64Range(-5, 5), rapid.Int64(), rapid.SampledFrom([]int64{math.MinInt64, math.MaxInt64}))
	rapid.Check(t, func(t *rapid.T) {
		var bounds []int64
		for range rapid.IntRange(1, 150).Draw(t, "pieces") {
			a, b := keys.Draw(t, "end"), keys.Draw(t, "end")
			bounds = append(bounds, min(a, b), max(a, b))
		}
		pieces, nodes := piecesOf(bounds...), rapid.IntRange(2, 4).Draw(t, "nodes")
		starts := DivideKeys(pieces, nodes)
		shares := ByRange(pieces, 1, starts, nodes)
		readers := func(piece Piece, keeps func(*plan.KeyRanges) bool) (found []int) {
			for node := range shares {
				for _, share := range shares[node] {
					if slices.Contains(share.Blocks, piece.Place) && (share.Only == nil || keeps(share.Only)) {
						found = append(found, node)
					}
				}
			}
			return found
		}
		for _, piece := range pieces[:min(len(pieces), 5)] {
			for _, key := range []int64{piece.Least, min(max(0, piece.Least), piece.Greatest), piece.Greatest} {
				got := readers(piece, func(only *plan.KeyRanges) bool {
					return slices.ContainsFunc(only.Ranges, func(r plan.KeyRange) bool { return r.Least <= key && key <= r.Greatest })
				})
				if !slices.Equal(got, []int{starts.of(key) % nodes}) {
					t.Fatalf("key %d of %+v is read by %v, given %v", key, piece, got, starts)
				}
			}
			if got := readers(piece, func(only *plan.KeyRanges) bool { return only.Nulls }); piece.Least == math.MinInt64 && !slices.Equal(got, []int{0}) {
				t.Fatalf("the nulls of %+v are read by %v, given %v", piece, got, starts)
			}
		}
	})
}
