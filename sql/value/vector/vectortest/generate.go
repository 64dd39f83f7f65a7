// Package vectortest draws values and vectors for property tests. Its values come
// from small sets with the awkward cases in them, so that equal ones are common.
package vectortest

import (
	"fmt"
	"math"
	"math/big"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Type draws a type; between them they have every layout and every special order.
func Type() *rapid.Generator[types.Type] {
	return rapid.SampledFrom([]types.Type{
		types.Int4, types.Int8, types.Bool, types.Float8, types.Numeric, types.Text, types.Char, types.Interval,
	})
}

// Values draws from 0 to most values of t, with or without nulls and extremes.
func Values(t types.Type, most int) *rapid.Generator[[]types.Value] {
	return rapid.Custom(func(r *rapid.T) []types.Value {
		return Column(t, rapid.IntRange(0, most).Draw(r, "rows")).Draw(r, "values")
	})
}

// Column draws exactly n values of t.
func Column(t types.Type, n int) *rapid.Generator[[]types.Value] {
	return rapid.Custom(func(r *rapid.T) []types.Value {
		pool := samples(t)
		pool = pool[:rapid.IntRange(1, len(pool)).Draw(r, "variety")]
		if rapid.Bool().Draw(r, "nulls") {
			pool = append(pool, types.Null)
		}
		return rapid.SliceOfN(rapid.SampledFrom(pool), n, n).Draw(r, "values")
	})
}

// samples lists the tame values first.
func samples(t types.Type) (values []types.Value) {
	switch t.Kind {
	case types.KindBool:
		return []types.Value{{Int: 0}, {Int: 1}}
	case types.KindInt4:
		return each([]int64{1, 2, 0, -1, 40, 70_000, math.MaxInt32, math.MinInt32}, func(v int64) types.Value { return types.Value{Int: v} })
	case types.KindInt8:
		return each([]int64{1, 2, 0, -1, 64, 1 << 40, math.MaxInt64, math.MinInt64}, func(v int64) types.Value { return types.Value{Int: v} })
	case types.KindFloat8:
		floats := []float64{1.5, 0, math.Copysign(0, -1), -2, math.NaN(), math.Inf(1), math.Inf(-1)}
		return each(floats, func(v float64) types.Value { return types.Value{Float: v} })
	case types.KindInterval:
		spans := []types.Span{{Months: 1}, {Days: 30}, {Days: 1}, {Micros: types.MicrosPerDay}, {Micros: -1}}
		return each(spans, func(v types.Span) types.Value { return types.Value{Span: v} })
	case types.KindNumeric:
		huge := func(zeros, scale int) types.Decimal { return types.Decimal{Coef: types.BigPow10(zeros), Scale: scale} }
		return each([]types.Decimal{
			types.NewDecimal(150, 2), types.NewDecimal(-100, 2), types.NewDecimal(15, 1), types.NewDecimal(1, 0), types.NewDecimal(0, 3),
			huge(25, 25), huge(30, 0), huge(32, 2), {Coef: big.NewInt(-7), Scale: 30}, huge(60, 60), huge(50, 0), {Class: types.NaN},
		}, types.Decimal.Value)
	}
	texts := []string{"a", "", "a ", "b", "abcdefg", "abcdefgh", "abcdefgh and a long tail", "abcdefgh and a long tale", "é"}
	return each(texts, func(v string) types.Value { return types.Value{Bytes: v} })
}

func each[T any](items []T, value func(T) types.Value) []types.Value {
	values := make([]types.Value, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return values
}

// Coded returns the values as a vector that has been selected from another, as after a filter or a join.
func Coded(t types.Type, values []types.Value) *vector.Vector {
	base := *vector.FromValues(t, values...)
	if base.Layout == types.LayoutBytes {
		base.Dictionary = vector.NewDictionaryID()
	}
	return new(vector.Picker).Pick(&base, vector.AllRows(len(values)))
}

// Key returns a string that is the same for equal values, and sorts as they do with nulls last.
func Key(t types.Type, v types.Value) string {
	if v.Null {
		return "null"
	}
	return fmt.Sprintf("%x", types.AppendKey(nil, t, v))
}
