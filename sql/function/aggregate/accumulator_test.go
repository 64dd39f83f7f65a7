package aggregate

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// input is one batch for an accumulator.
type input struct {
	groups []int32
	values *vector.Vector
}

func accumulate(t rapid.TB, f *function.Aggregate, result types.Type, groups int, inputs ...input) *vector.Vector {
	account := memory.NewBudget(1<<30).Child("test", 0)
	defer account.Close()
	state, out := f.New(function.NewEnv(context.Background()), []types.Type{inputs[0].values.Type}, account), vector.NewBuilder(result, nil)
	for _, in := range inputs {
		state.Resize(groups)
		if err := state.Add(in.groups, []*vector.Vector{in.values}); err != nil {
			t.Fatal(err)
		}
	}
	if err := state.Emit(0, groups, out); err != nil {
		t.Fatal(err)
	}
	return out.Vector()
}

// wholeAndMerged aggregates the inputs together, and each apart and then through Merge.
func wholeAndMerged(t rapid.TB, f *function.Aggregate, result types.Type, groups int, inputs []input) [2]*vector.Vector {
	var parts []input
	for _, in := range inputs {
		parts = append(parts, input{vector.AllRows(groups), accumulate(t, f, result, groups, in)})
	}
	return [...]*vector.Vector{accumulate(t, f, result, groups, inputs...), accumulate(t, f.Merge, result, groups, parts...)}
}

// randomInput gives a batch a width, a scale and a share of nulls of its own.
func randomInput(random *rand.Rand, t types.Type, groups int) input {
	bits, scale := []uint{9, 31, 63, 63, 125, 150}[random.IntN(6)], []int{0, 2, 2, 19, 37, 45}[random.IntN(6)]
	spread, nulls := 1+random.IntN(2), []float64{0, 0, 0.5, 1}[random.IntN(4)]
	in, values := input{}, vector.NewBuilder(t, nil)
	for range 1 + random.IntN(200) {
		in.groups = append(in.groups, random.Int32N(int32(groups)))
		coef := big.NewInt(int64(random.Uint64()))
		switch {
		case random.Float64() < nulls:
			values.AppendNull()
		case t == types.Numeric:
			values.AppendDecimal(types.Decimal{Coef: coef.Rsh(coef.Lsh(coef, bits), 63), Scale: scale + random.IntN(spread)})
		default:
			values.AppendValue(types.Value{Int: coef.Int64() >> (63 - min(bits, 63)), Bytes: coef.Text(36)})
		}
	}
	in.values = values.Vector()
	return in
}

func TestAggregatesEqualAFoldOfTheirRows(t *testing.T) {
	decimal := func(t types.Type, v types.Value) types.Decimal {
		if t == types.Numeric {
			return types.DecodeDecimal(v.Bytes)
		}
		return types.NewDecimal(v.Int, 0)
	}
	type step func(t types.Type, state, value types.Value) types.Value
	sum := func(t types.Type, state, value types.Value) types.Value {
		return types.DecodeDecimal(state.Bytes).Add(decimal(t, value)).Value()
	}
	keeping := func(wins vector.Relation) step {
		return func(t types.Type, state, value types.Value) types.Value {
			if state.Null || wins.Holds(types.Compare(t, value, state)) {
				return value
			}
			return state
		}
	}
	count := func(_ types.Type, state, _ types.Value) types.Value { return types.Value{Int: state.Int + 1} }
	type subject struct {
		f           *function.Aggregate
		arg, result types.Type
		initial     types.Value
		step        step
	}
	subjects := []subject{
		{sumNumerics, types.Numeric, types.Numeric, types.Null, sum},
		{function.Aggregates.Must("sum", types.Int8), types.Int8, types.Numeric, types.Null, sum},
		{countValues, types.Int8, types.Int8, types.Value{}, count},
	}
	for _, typ := range []types.Type{types.Int8, types.Numeric, types.Text} {
		for name, wins := range map[string]vector.Relation{"min": vector.LessOrEqual, "max": vector.GreaterOrEqual, "any_value": 0} {
			subjects = append(subjects, subject{function.Aggregates.Must(name, types.AnyElement), typ, typ, types.Null, keeping(wins)})
		}
	}
	for _, s := range subjects {
		t.Run(s.f.Name+"/"+s.arg.String(), rapid.MakeCheck(func(t *rapid.T) {
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			want := make([]types.Value, []int{1, 3, 70}[random.IntN(3)])
			for g := range want {
				want[g] = s.initial
			}
			inputs := make([]input, 1+random.IntN(4))
			for i := range inputs {
				inputs[i] = randomInput(random, s.arg, len(want))
				for row, g := range inputs[i].groups {
					if value := inputs[i].values.Value(row); !value.Null {
						want[g] = s.step(s.arg, want[g], value)
					}
				}
			}
			for way, results := range wholeAndMerged(t, s.f, s.result, len(want), inputs) {
				for g := range want {
					if got := results.Value(g); got != want[g] {
						t.Fatalf("way %d, group %d: got %#v, want %#v", way, g, got, want[g])
					}
				}
			}
		}))
	}
}

func TestFirstRowKeepsANullAndOutranksAnEmptyPart(t *testing.T) {
	f := function.Aggregates.Must("first_row", types.AnyElement)
	seven := types.Value{Int: 7}
	first := input{[]int32{0, 0}, vector.FromValues(types.Int4, types.Null, seven)}
	second := input{[]int32{1}, vector.FromValues(types.Int4, seven)}
	for _, results := range wholeAndMerged(t, f, types.Int4, 2, []input{first, second}) {
		if !results.IsNull(0) || results.Value(1) != seven {
			t.Errorf("got %v and %v", results.Value(0), results.Value(1))
		}
	}
}

func TestSketchesEstimateDistinctValues(t *testing.T) {
	for _, distinct := range []int{1, 128, 129, 5_000, 25_000, 400_000} {
		var inputs []input
		for _, part := range [][2]int{{0, min(distinct, 100)}, {0, distinct}, {distinct / 2, distinct}} {
			values := make([]int64, part[1]-part[0])
			for i := range values {
				values[i] = int64(part[0] + i)
			}
			inputs = append(inputs, input{make([]int32, len(values)), vector.Of(types.Int8, values)})
		}
		results := wholeAndMerged(t, function.Aggregates.Must("sketch", types.Any), types.Bytea, 1, inputs)
		whole, merged := estimate(results[0].String(0)), estimate(results[1].String(0))
		if whole != merged || math.Abs(float64(whole)/float64(distinct)-1) > 0.04 {
			t.Errorf("%d values are estimated as %d, and merged as %d", distinct, whole, merged)
		}
	}
}

func BenchmarkAdd(b *testing.B) {
	values := vector.NewBuilder(types.Numeric, nil)
	for range vector.BatchSize {
		values.AppendScaled(types.Int128From(rand.Int64N(1e9)), 2)
	}
	for _, f := range []*function.Aggregate{countValues, sumNumerics, function.Aggregates.Must("min", types.AnyElement)} {
		for _, count := range []int{1, 4, 10_000} {
			groups, args := make([]int32, vector.BatchSize), []*vector.Vector{values.Vector()}
			for i := range groups {
				groups[i] = rand.Int32N(int32(count))
			}
			b.Run(fmt.Sprint(f.Name, "/", count), func(b *testing.B) {
				state := f.New(nil, []types.Type{types.Numeric}, nil)
				for b.Loop() {
					state.Resize(count)
					if err := state.Add(groups, args); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(groups)), "ns/row")
			})
		}
	}
}
