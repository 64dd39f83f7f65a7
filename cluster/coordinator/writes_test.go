package coordinator

import (
	"math"
	"slices"
	"testing"
)

func TestLeasedValuesTravelAsProgressions(t *testing.T) {
	for want, values := range [][]int64{
		{},
		{7, 4, 1, -2},
		{1, 2, 3, 33, 34},
		{math.MaxInt64 - 1, math.MaxInt64, math.MinInt64 + 5, 0, 9},
	} {
		sent := progressionsOf(values)
		if got := appendProgressions(nil, sent); len(sent) != want || !slices.Equal(got, values) {
			t.Errorf("%v came back as %v, from %v", values, got, sent)
		}
	}
}
