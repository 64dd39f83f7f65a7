package number

import (
	cryptorand "crypto/rand"
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var errReversedBounds = sqlerr.New(sqlerr.InvalidParameterValue, "lower bound must be less than or equal to upper bound")

func init() {
	declare := func(name string, result types.Type, kernel function.Kernel, args ...types.Type) {
		function.Declare(name, result, kernel, args...).Volatility = function.Volatile
	}
	declare("random", types.Float8, function.Stateless(randomFractions))
	declare("random", types.Int4, function.Binary(randomInteger[int32]), types.Int4, types.Int4)
	declare("random", types.Int8, function.Binary(randomInteger[int64]), types.Int8, types.Int8)
	declare("random", types.Numeric, function.Binary(randomDecimal), types.Numeric, types.Numeric)
	for n := range 3 {
		declare("random_normal", types.Float8, function.RowWise(randomNormal), []types.Type{types.Float8, types.Float8}[:n]...)
	}
	// Rows are drawn for on many workers in no fixed order, so no seed could repeat a result.
	declare("setseed", types.Void, function.Stateless(func(*function.Call) error { return sqlerr.Unsupported("setseed") }), types.Float8)
}

func randomFractions(call *function.Call) error {
	for i, out := 0, vector.Extend[float64](call.Out, call.Len); i < len(out); i++ {
		out[i] = rand.Float64()
	}
	return nil
}

func randomInteger[T integer](_ *function.Env, low, high T) (T, error) {
	span := uint64(high) - uint64(low)
	switch {
	case low > high:
		return 0, errReversedBounds
	case span == math.MaxUint64:
		return T(rand.Uint64()), nil
	}
	return low + T(rand.Uint64N(span+1)), nil
}

func randomDecimal(_ *function.Env, low, high types.Decimal) (types.Decimal, error) {
	for i, bound := range []types.Decimal{low, high} {
		if bound.Class != types.Finite {
			which, what := [...]string{"lower", "upper"}[i], [...]string{"infinity", "NaN"}[vector.Bit(bound.Class == types.NaN)]
			return bound, sqlerr.New(sqlerr.InvalidParameterValue, "%s bound cannot be %s", which, what)
		}
	}
	span := high.Sub(low)
	if span.Sign() < 0 {
		return span, errReversedBounds
	}
	offset, err := cryptorand.Int(cryptorand.Reader, new(big.Int).Add(span.Coef, one.Coef))
	if err != nil {
		return span, err
	}
	return low.Add(types.Decimal{Coef: offset, Scale: span.Scale}), nil
}

func randomNormal(call *function.Call, row int) (float64, error) {
	meanAndDeviation := [2]float64{0, 1}
	for i, arg := range call.Args {
		meanAndDeviation[i] = vector.Values[float64](arg)[row]
	}
	return meanAndDeviation[0] + meanAndDeviation[1]*rand.NormFloat64(), nil
}
