package number

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declareTotal(types.Float8, total(math.RoundToEven), "round")
	declareTotal(types.Float8, total(math.Trunc), "trunc")
	declareTotal(types.Float8, total(math.Floor), "floor")
	declareTotal(types.Float8, total(math.Ceil), "ceil", "ceiling")
	declareTotal(types.Float8, total(func(x float64) float64 { return float64(vector.Bit(x > 0) - vector.Bit(x < 0)) }), "sign")

	for name, rounding := range map[string]types.Rounding{"round": types.Nearest, "trunc": types.TowardZero} {
		declareTotal(types.Numeric, roundTiers(rounding).kernel, name)
		function.Declare(name, types.Numeric, roundTiers(rounding).kernel, types.Numeric, types.Int4).Fails(function.AcceptsAnyFirst)
	}
	declareTotal(types.Numeric, roundTiers(types.Floor).kernel, "floor")
	declareTotal(types.Numeric, roundTiers(types.Ceiling).kernel, "ceil", "ceiling")
	declareTotal(types.Numeric, unaryTiers(
		func(x scaled) (scaled, bool) { return scaled{coef: types.Int128From(int64(x.coef.Sign()))}, true },
		func(d types.Decimal) (types.Decimal, error) {
			if d.Class == types.NaN {
				return d, nil
			}
			return types.NewDecimal(int64(d.Sign()), 0), nil
		},
	).kernel, "sign")

	declareUnary(types.Numeric, unaryTiers(nil, func(d types.Decimal) (types.Decimal, error) { return d.Trim(), nil }).kernel, "trim_scale")
	function.Declare("scale", types.Int4, function.Unary(scaleOf), types.Numeric)
	function.Declare("min_scale", types.Int4, function.Unary(func(env *function.Env, d types.Decimal) (types.Value, error) {
		return scaleOf(env, d.Trim())
	}), types.Numeric)
}

func scaleOf(_ *function.Env, d types.Decimal) (types.Value, error) {
	return types.Value{Null: d.Class != types.Finite, Int: int64(d.Scale)}, nil
}

// roundTiers rounds to the scale that a second argument gives, or to a whole number.
func roundTiers(rounding types.Rounding) tiers {
	scaleAt := func(args []*vector.Vector, row int) int {
		if len(args) == 1 {
			return 0
		}
		return min(max(int(vector.Values[int32](args[1])[row]), -maxWholeDigits-1), maxScale)
	}
	oneScale := func(call *function.Call) bool { return len(call.Args) == 1 || call.Args[1].Constant }
	return tiers{
		batch: func(call *function.Call, _ *[]int64) bool {
			return oneScale(call) && roundBatch(call, scaleAt(call.Args, 0), rounding)
		},
		wide: func(call *function.Call, w *widener) bool {
			return oneScale(call) && roundWide(call, scaleAt(call.Args, 0), rounding, w)
		},
		row: func(args []*vector.Vector, row int) (scaled, bool) {
			// The zeros beyond a row's own scale round away with its other digits.
			return scaled{args[0].Scaled(row), int(args[0].Scale)}.round(scaleAt(args, row), rounding)
		},
		exact: func(args []*vector.Vector, row int) (types.Decimal, error) {
			return args[0].Decimal(row).Round(scaleAt(args, row), rounding), nil
		},
	}
}

// roundBatch drops digits after the point from a numeric in int64.
func roundBatch(call *function.Call, scale int, rounding types.Rounding) bool {
	a := call.Args[0]
	dropped := int(a.Scale) - scale
	if scale < 0 || dropped < 0 || dropped > maxNarrowDigits {
		return false
	}
	out, rounder := narrowResults(call, uint8(scale)), newRounder(uint8(dropped), rounding)
	for i, x := range vector.Values[int64](a)[:len(out)] {
		out[i] = rounder.round(x)
	}
	return true
}

// rounder drops digits from an int64. A remainder beyond one of its limits moves the quotient.
type rounder struct{ divisor, below, above int64 }

func newRounder(dropped uint8, rounding types.Rounding) rounder {
	divisor := narrowPow10(dropped)
	r := rounder{divisor, -divisor, divisor}
	switch rounding {
	case types.Nearest:
		r.below, r.above = -(divisor-1)/2, (divisor-1)/2
	case types.Floor:
		r.below = 0
	case types.Ceiling:
		r.above = 0
	}
	return r
}

func (r rounder) round(x int64) int64 {
	rest := x % r.divisor
	return x/r.divisor + int64(vector.Bit(rest > r.above)-vector.Bit(rest < r.below))
}
