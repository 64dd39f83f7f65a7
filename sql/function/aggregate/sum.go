package aggregate

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/money"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/calendar"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	sumBigints  = addsExactly(internal(declare("sum_bigints", types.Int8, newExactSum, types.Int8)))
	sumNumerics = addsExactly(declare("sum", types.Numeric, newExactSum, types.Numeric))
	exactSums   = []*function.Aggregate{
		mergedBy(sumBigints, declare("sum", types.Int8, newExactSum, types.Int2)),
		mergedBy(sumBigints, declare("sum", types.Int8, newExactSum, types.Int4)),
		mergedBy(sumNumerics, declare("sum", types.Numeric, newExactSum, types.Int8)),
		sumNumerics,
	}

	errOverflow = sqlerr.New(sqlerr.NumericValueOutOfRange, "value out of range: overflow")
)

func init() {
	for _, sum := range exactSums {
		sum.Yield = function.YieldsSum
		declareAverage(sum, types.Numeric, types.Numeric)
	}
	mergesItself(declare("sum", types.Float4, floatSumOf(types.Float4), types.Float4))
	doubles := mergesItself(declare("sum", types.Float8, floatSumOf(types.Float8), types.Float8))
	doubles.Yield = function.YieldsSum
	declareRepeats()
	widened := mergedBy(doubles, internal(declare("sum_widened", types.Float8, floatSumOf(types.Float8), types.Float4)))
	for _, sum := range []*function.Aggregate{doubles, widened} {
		compose("avg", types.Float8, sum.Args, function.Stateless(averageFloats), sum, countValues)
	}
	mergesItself(declare("sum", types.Money, foldOf(money.Add), types.Money))
	intervals := mergesItself(declare("sum", types.Interval, foldOf(addIntervals), types.Interval))
	declareAverage(intervals, types.Interval, types.Float8)
}

// declareRepeats declares the product that stands for adding a value many times. It overflows only where that sum would.
func declareRepeats() {
	for _, t := range []types.Type{types.Int8, types.Numeric, types.Float8} {
		multiply := func() function.Body { return function.Scalars.Must("*", t, t).New() }
		function.Declare("times", t, multiply, t, t).Fails(function.NeverFails).Internal = true
	}
}

// declareAverage declares avg as the operator / on a sum and a count, converted to these types.
func declareAverage(sum *function.Aggregate, dividend, divisor types.Type) {
	finish := func() function.Body {
		divide := function.Scalars.Must("/", dividend, divisor).New()
		return converted(divide, []types.Type{sum.Result, types.Int8}, dividend, divisor)
	}
	compose("avg", dividend, sum.Args, finish, sum, countValues)
}

// averageFloats differs from the operator / in that a mean may underflow, and that a sum of -0 counts as 0.
func averageFloats(call *function.Call) error {
	sums, counts := vector.Values[float64](call.Args[0]), vector.Values[int64](call.Args[1])
	for i, means := 0, vector.Extend[float64](call.Out, call.Len); i < len(means); i++ {
		means[i] = (0 + sums[i]) / float64(counts[i])
	}
	return nil
}

// converted runs body after converting each argument from one type of number to another.
func converted(body function.Body, from []types.Type, to ...types.Type) function.Body {
	sites := make([]*site, len(to))
	for i := range to {
		if from[i] != to[i] {
			sites[i] = newSite(number.Conversion(from[i], to[i]), to[i])
		}
	}
	var inner function.Call
	return func(call *function.Call) (err error) {
		inner = function.Call{Env: call.Env, Len: call.Len, Out: call.Out, Args: append(inner.Args[:0], call.Args...)}
		for i, conversion := range sites {
			if conversion == nil {
				continue
			}
			if inner.Args[i], err = conversion.run(call.Env, call.Args[i]); err != nil {
				return err
			}
		}
		return body(&inner)
	}
}

// floatSum adds in the order of the rows, as PostgreSQL does.
type floatSum struct {
	cells[float64]
	single bool
}

func floatSumOf(t types.Type) constructor {
	return func(_ *function.Env, _ []types.Type, account *memory.Account) function.Accumulator {
		// Adding to -0 changes nothing, not even the sign of a zero.
		return &floatSum{cells[float64]{account: account, initial: math.Copysign(0, -1)}, t == types.Float4}
	}
}

func (s *floatSum) Add(groups []int32, args []*vector.Vector) error {
	sums, values := s.values, vector.Values[float64](args[0])[:len(groups)]
	for i, g := range groups {
		sum := sums[g] + values[i]
		if s.single {
			sum = float64(float32(sum))
		}
		if math.Abs(sum) > math.MaxFloat64 && !math.IsInf(sums[g], 0) && !math.IsInf(values[i], 0) {
			return errOverflow
		}
		sums[g] = sum
	}
	s.see(groups)
	return nil
}

func addIntervals(a, b types.Span) (types.Span, error) { return calendar.AddSpans(a, b, 1) }
