package block

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

func TestBothFormsOfASketchSayTheSame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{0, 1, 100, 800, 900, 50_000} {
		var halves [2]sketch
		var whole sketch
		for i := range count {
			hash := []uint64{random.Uint64()}
			halves[i%2].add(hash)
			whole.add(hash)
		}
		merged := Sketch(halves[0][:]).shortest().union(Sketch(halves[1][:]).shortest()).shortest()
		if !bytes.Equal(merged.dense(), whole[:]) || len(merged) > min(3*count, sketchSize) {
			t.Errorf("%d values: the union of the halves, in %d bytes, is not the whole", count, len(merged))
		}
		if got := merged.distinct(); math.Abs(got-float64(count)) > 0.07*float64(count) {
			t.Errorf("%d values are estimated as %.0f", count, got)
		}
	}
}
