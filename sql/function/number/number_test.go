package number_test

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// apply returns the result of each row as text, or else the error.
func apply(kernel function.Kernel, result types.Type, args []*vector.Vector) []string {
	call := &function.Call{Env: function.NewEnv(context.Background()), Len: args[0].Len, Args: args, Out: vector.NewBuilder(result, nil)}
	if err := kernel()(call); err != nil {
		return []string{err.Error()}
	}
	texts := make([]string, call.Len)
	for row := range texts {
		texts[row] = fmt.Sprint(call.Out.Vector().Value(row))
		if result.Is(types.KindNumeric) {
			texts[row] = call.Out.Vector().Decimal(row).String()
		}
	}
	return texts
}

// drawEdge returns a coefficient at or next to a place where digits or bits carry, round or tie.
func drawEdge(t *rapid.T, bits uint) *big.Int {
	edge := new(big.Int).Lsh(big.NewInt(1), rapid.UintRange(0, bits).Draw(t, "twos"))
	if rapid.Bool().Draw(t, "decimal") {
		edge = types.BigPow10(rapid.IntRange(0, int(bits)*3/10).Draw(t, "tens"))
	}
	edge.Mul(edge, big.NewInt(rapid.SampledFrom([]int64{0, 1, -1, 5, -5, 15, -25, 9999, 1<<24 + 1, 1<<53 + 1}).Draw(t, "factor")))
	return edge.Add(edge, big.NewInt(rapid.Int64Range(-1, 1).Draw(t, "offset")))
}

// drawNumerics returns values in the narrowest form that holds them, and in the form that holds any.
func drawNumerics(t *rapid.T, n int) (narrow, encoded *vector.Vector) {
	bits, scale := rapid.SampledFrom([]uint{7, 30, 62, 63, 90, 126}).Draw(t, "bits"), rapid.IntRange(0, 30).Draw(t, "scale")
	leastScale, constant := scale-rapid.IntRange(0, min(scale, 2)).Draw(t, "spread"), rapid.Bool().Draw(t, "constant")
	builders := [2]*vector.Builder{vector.NewBuilder(types.Numeric, nil), vector.NewBuilder(types.Numeric, nil)}
	builders[1].SetForm(types.LayoutBytes, 0)
	var d types.Decimal
	for row := range n {
		if row == 0 || !constant {
			coef := big.NewInt(rapid.Int64().Draw(t, "high") * -0x61c8864680b583eb)
			coef.Lsh(coef, 64).Add(coef, new(big.Int).SetUint64(rapid.Uint64().Draw(t, "low")))
			d = types.Decimal{Coef: coef.Rsh(coef, 127-bits), Scale: rapid.IntRange(leastScale, scale).Draw(t, "shown")}
			if rapid.Bool().Draw(t, "edge") {
				d.Coef = drawEdge(t, bits)
			}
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
	for _, name := range []string{"+", "-", "*", "/", "%", "div"} {
		subjects["a"+name+"b"] = subject{function.Scalars.Must(name, types.Numeric, types.Numeric).New, types.Numeric, 2}
	}
	for _, name := range []string{"-", "abs", "round", "trunc", "floor", "ceil", "sign", "sqrt", "ln", "log"} {
		subjects[name] = subject{function.Scalars.Must(name, types.Numeric).New, types.Numeric, 1}
	}
	for _, mod := range []types.Modifier{{Set: true, Size: 18, Scale: 4}, {Set: true, Size: 38, Scale: 20}, {Set: true, Size: 30, Scale: -2}} {
		to := types.Type{Kind: types.KindNumeric, Mod: mod}
		subjects[to.String()] = subject{number.Conversion(types.Numeric, to), to, 1}
	}
	for _, to := range []types.Type{types.Int2, types.Int4, types.Int8, types.Float4, types.Float8} {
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

// Most of drawNumerics' values are too large or too long for the short way to these functions.
func TestInexactFunctionsAgreeWithArbitraryPrecision(t *testing.T) {
	for name, arity := range map[string]int{"ln": 1, "log10": 1, "exp": 1, "sqrt": 1, "log": 2, "power": 2, "/": 2} {
		kernel := function.Scalars.Must(name, slices.Repeat([]types.Type{types.Numeric}, arity)...).New
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			for range 10 {
				var narrow, encoded []*vector.Vector
				var values []types.Decimal
				for range arity {
					d, b := modestDecimal(random), vector.NewBuilder(types.Numeric, nil)
					b.SetForm(types.LayoutBytes, 0)
					b.AppendDecimal(d)
					values, narrow, encoded = append(values, d), append(narrow, vector.FromValues(types.Numeric, d.Value())), append(encoded, b.Vector())
				}
				if got, want := apply(kernel, types.Numeric, narrow), apply(kernel, types.Numeric, encoded); got[0] != want[0] {
					t.Fatalf("%v gives %s, want %s", values, got[0], want[0])
				}
			}
		}))
	}
}

// modestDecimal is at most a few hundred, and often close to 0, 1 or another place where a result's scale changes.
func modestDecimal(random *rand.Rand) types.Decimal {
	centers := []float64{0, 0, 1, 1, 0.9, 1.1, 0.5, 10, 100, math.E, math.Ln10, -math.Ln10, math.Exp(-10), math.Exp(0.1)}
	value := centers[random.IntN(len(centers))] + (random.Float64()-0.2)*math.Pow10(2-random.IntN([]int{4, 20}[random.IntN(2)]))
	scale := random.IntN([]int{4, 28}[random.IntN(2)])
	coef, _ := new(big.Int).SetString(strings.Replace(strconv.FormatFloat(value, 'f', scale, 64), ".", "", 1), 10)
	return types.Decimal{Coef: coef, Scale: scale}
}

func prices(scale uint8, value func(row int) int64) *vector.Vector {
	b := vector.NewBuilder(types.Numeric, nil)
	for row := range vector.BatchSize {
		b.AppendScaled(types.Int128From(value(row)), scale)
	}
	return b.Vector()
}

// operator returns a call site of a function of numerics, two unless they are listed.
func operator(t testing.TB, name string, args ...types.Type) func(args ...*vector.Vector) *vector.Vector {
	if args == nil {
		args = []types.Type{types.Numeric, types.Numeric}
	}
	body := function.Scalars.Must(name, args...).New()
	call := &function.Call{Env: function.NewEnv(context.Background()), Len: vector.BatchSize, Out: vector.NewBuilder(types.Numeric, nil)}
	return func(args ...*vector.Vector) *vector.Vector {
		call.Args = append(call.Args[:0], args...)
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
	thousand := prices(0, func(int) int64 { return 1000 })
	thousand.Constant = true
	run("DivideByConstant", func() *vector.Vector { return divide(dividend, thousand) })
	floor, quotient := operator(b, "floor", types.Numeric), operator(b, "/")(dividend, thousand)
	run("FloorOfQuotient", func() *vector.Vector { return floor(quotient) })
}
