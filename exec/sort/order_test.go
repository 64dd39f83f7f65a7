package sort

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

func TestALargeSortStopsWithItsStatement(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := sqlerr.New(sqlerr.QueryCanceled, "enough")
	cancel(cause)
	rows := vector.Of(types.Int8, make([]int64, 100_000))
	_, err := Order(ctx, []Key{{}}, &vector.Batch{Len: rows.Len, Columns: []*vector.Vector{rows}}, nil)
	if !errors.Is(err, cause) {
		t.Errorf("got %v", err)
	}
}

func TestSelectAgreesWithComparingRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		b := &vector.Batch{Len: 1 + random.IntN(3000)}
		var keys []Key
		for position := range 1 + random.IntN(3) {
			typ := vectortest.Type().Draw(t, "type")
			values, column := vectortest.Column(typ, 1+random.IntN(60)).Draw(t, "values"), vector.NewBuilder(typ, nil)
			for range b.Len {
				column.AppendValue(values[random.IntN(len(values))])
			}
			b.Columns, keys = append(b.Columns, column.Vector()), append(keys, Key{position, random.IntN(2) == 0, random.IntN(2) == 0})
		}
		sorted := slices.Clone(vector.AllRows(b.Len))
		slices.SortStableFunc(sorted, func(i, j int32) int { return Compare(keys, b, int(i), b, int(j)) })
		var places, want []int32
		for place := random.IntN(b.Len); place < b.Len; place += 1 + random.IntN(1+b.Len/(1+random.IntN(20))) {
			places, want = append(places, int32(place)), append(want, sorted[place])
		}
		if got, err := Select(context.Background(), keys, b, places, nil); err != nil || !slices.Equal(got, want) {
			t.Fatalf("at %v are rows %v, want %v", places, got, want)
		}
	})
}
