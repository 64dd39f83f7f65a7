package number_test

import (
	"context"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// apply returns the result of each row as text, or else the error.
func apply(kernel function.Kernel, result types.Type, args []*vector.Vector) []string {
	call := &function.Call{Env: function.NewEnv(context.Background()), Len: args[0].Len, Args: args, Out: vector.NewBuilder(result, nil)}
	if err := kernel()(call); err != nil {
		return []string{err.Error()}
	}
	texts := make([]string, call.Len)
	for row := range texts {
		texts[row] = call.Out.Vector().Decimal(row).String()
	}
	return texts
}

// drawNumerics returns values in the narrowest form that holds them, and in the form that holds any.
func drawNumerics(t *rapid.T, n int) (narrow, encoded *vector.Vector) {
	bits, scale := rapid.SampledFrom([]uint{7, 30, 62, 63, 90, 126}).Draw(t, "bits"), rapid.IntRange(0, 22).Draw(t, "scale")
	leastScale, constant := scale-rapid.IntRange(0, min(scale, 2)).Draw(t, "spread"), rapid.Bool().Draw(t, "constant")
	builders := [2]*vector.Builder{vector.NewBuilder(types.Numeric, nil), vector.NewBuilder(types.Numeric, nil)}
	builders[1].SetForm(types.LayoutBytes, 0)
	var d types.Decimal
	for row := range n {
		if row == 0 || !constant {
			coef := big.NewInt(rapid.Int64().Draw(t, "high") * -0x61c8864680b583eb)
			coef.Lsh(coef, 64).Add(coef, new(big.Int).SetUint64(rapid.Uint64().Draw(t, "low")))
			d = types.Decimal{Coef: coef.Rsh(coef, 127-bits), Scale: rapid.IntRange(leastScale, scale).Draw(t, "shown")}
		}
		builders[0].AppendDecimal(d)
		builders[1].AppendDecimal(d)
	}
	narrow = builders[0].Vector()
	narrow.Constant = constant
	return narrow, builders[1].Vector()
}

func TestEveryFormOfNumericGivesTheSameAnswer(t *testing.T) {
	type subject struct {
		kernel function.Kernel
		result types.Type
		args   int
	}
	subjects := map[string]subject{}
	for _, name := range []string{"+", "-", "*", "/", "%"} {
		subjects["a"+name+"b"] = subject{function.Scalars.Must(name, types.Numeric, types.Numeric).New, types.Numeric, 2}
	}
	for _, name := range []string{"-", "abs", "round", "trunc", "floor", "ceil", "sign", "sqrt"} {
		subjects[name] = subject{function.Scalars.Must(name, types.Numeric).New, types.Numeric, 1}
	}
	for _, mod := range []types.Modifier{{Set: true, Size: 18, Scale: 4}, {Set: true, Size: 38, Scale: 20}, {Set: true, Size: 30, Scale: -2}} {
		to := types.Type{Kind: types.KindNumeric, Mod: mod}
		subjects[to.String()] = subject{number.Conversion(types.Numeric, to), to, 1}
	}
	for name, s := range subjects {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			n := rapid.SampledFrom([]int{1, 2, 34}).Draw(t, "rows")
			narrow, encoded := make([]*vector.Vector, s.args), make([]*vector.Vector, s.args)
			for i := range s.args {
				narrow[i], encoded[i] = drawNumerics(t, n)
			}
			got, want := apply(s.kernel, s.result, narrow), apply(s.kernel, s.result, encoded)
			for row := range want {
				if got[row] != want[row] {
					t.Fatalf("row %d is %s, want %s", row, got[row], want[row])
				}
			}
		}))
	}
}

func prices(scale uint8, value func(row int) int64) *vector.Vector {
	b := vector.NewBuilder(types.Numeric, nil)
	for row := range vector.BatchSize {
		b.AppendScaled(types.Int128From(value(row)), scale)
	}
	return b.Vector()
}

// operator returns a call site of a binary operator on numerics.
func operator(t testing.TB, name string) func(a, b *vector.Vector) *vector.Vector {
	body := function.Scalars.Must(name, types.Numeric, types.Numeric).New()
	call := &function.Call{Env: function.NewEnv(context.Background()), Len: vector.BatchSize, Out: vector.NewBuilder(types.Numeric, nil)}
	return func(a, b *vector.Vector) *vector.Vector {
		call.Args = append(call.Args[:0], a, b)
		call.Out.Reset()
		if err := body(call); err != nil {
			t.Fatal(err)
		}
		return call.Out.Vector()
	}
}

// charges returns the computation of price × (1 - discount) × (1 + tax).
func charges(t testing.TB) func() *vector.Vector {
	price, rate := prices(2, func(row int) int64 { return 10_494_950 - int64(row)*4999 }), prices(2, func(row int) int64 { return int64(8 - row%9) })
	one := prices(0, func(int) int64 { return 1 })
	one.Constant = true
	minus, plus, times, timesAgain := operator(t, "-"), operator(t, "+"), operator(t, "*"), operator(t, "*")
	return func() *vector.Vector { return timesAgain(times(price, minus(one, rate)), plus(one, rate)) }
}

func TestMoneyStaysInInt64(t *testing.T) {
	result := charges(t)()
	if got := result.Decimal(0).String(); got != "104277.823200" || result.Layout != types.LayoutInt64 {
		t.Fatalf("got %s in layout %d", got, result.Layout)
	}
}

func BenchmarkNumeric(b *testing.B) {
	run := func(name string, compute func() *vector.Vector) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				compute()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*vector.BatchSize), "ns/row")
		})
	}
	run("FourOperators", charges(b))
	divide := operator(b, "/")
	dividend, divisor := prices(2, func(row int) int64 { return int64(row) * 4999 }), prices(0, func(row int) int64 { return int64(1 + row%50) })
	run("Divide", func() *vector.Vector { return divide(dividend, divisor) })
}
