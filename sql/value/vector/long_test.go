package vector

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/value/types"
)

func TestLongRowsAreFoundAndCloned(t *testing.T) {
	const entries, long = 1000, 300
	for _, at := range []int32{0, 127, 128, entries - 1} {
		b := NewBuilder(types.Text, nil)
		for i := range int32(entries) {
			b.AppendString(strings.Repeat("x", 10+long*Bit(i == at)))
		}
		repeated := new(Picker).Repeat(b.Vector(), int(at), 100)
		for _, v := range []*Vector{b.Vector(), new(Picker).Pick(b.Vector(), []int32{5, at}), repeated} {
			if !v.MayHaveLonger(long) || v.MayHaveLonger(long+10) {
				t.Errorf("the long row %d was misjudged among %d", at, v.Len)
			}
		}
		few, many := new(Picker).Pick(b.Vector(), []int32{5, at}).Clone(), repeated.Clone()
		clear(b.Vector().Data)
		if want := strings.Repeat("x", 10+long); few.String(1) != want || many.String(99) != want || !many.Constant {
			t.Errorf("a clone of row %d shares its memory", at)
		}
	}
}
