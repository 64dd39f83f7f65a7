package tabular

import (
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/value/types"
)

func TestWiden(t *testing.T) {
	decimal := func(size int32, scale int16) types.Type {
		return types.Type{Kind: types.KindNumeric, Mod: types.Modifier{Set: true, Size: size, Scale: scale}}
	}
	for _, c := range [][3]types.Type{
		{types.Unknown, types.Date, types.Date},
		{types.Int4, types.Int8, types.Int8},
		{types.Int4, types.Float4, types.Float8},
		{types.Int8, types.Float8, types.Numeric},
		{types.Float8, decimal(5, 1), types.Numeric},
		{decimal(5, 1), decimal(4, 2), decimal(6, 2)},
		{types.Int4, decimal(4, 2), decimal(12, 2)},
		{types.Date, types.Timestamp, types.Timestamp},
		{types.Date, types.Time, types.Text},
		{types.Bool, types.Int4, types.Text},
		{types.Text, types.JSONB, types.JSONB},
		{types.ArrayOf(types.Int2), types.ArrayOf(types.Int8), types.ArrayOf(types.Int8)},
		{types.ArrayOf(types.Int2), types.Text, types.JSONB},
		{types.Bytea, types.Text, types.Unknown},
	} {
		for first := range 2 {
			if got, ok := Widen(c[first], c[1-first]); got != c[2] || ok != (c[2] != types.Unknown) {
				t.Errorf("%s and %s give %s, %t", c[first].Format(), c[1-first].Format(), got.Format(), ok)
			}
		}
	}
}

func TestMatchPrefersEqualNamesAndGivesEachOnce(t *testing.T) {
	got := Match([]string{"ID", "id", "Sold_On"}, []string{"Id", "ID", "iD", "sold on", "other"})
	if want := []int{1, 0, -1, 2, -1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
