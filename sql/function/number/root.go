package number

import (
	"math"
	"math/big"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var errNegativeRoot = sqlerr.New(sqlerr.InvalidArgumentForPower, "cannot take square root of a negative number")

func init() {
	declareUnary(types.Float8, function.Stateless(sqrtFloats), "sqrt", "|/")
	declareUnary(types.Float8, total(math.Cbrt), "cbrt", "||/")
	declareUnary(types.Numeric, unaryTiers(
		func(x scaled) (scaled, bool) { return x.sqrt(rootScale(x.leadingGroup(), x.scale)) },
		func(d types.Decimal) (types.Decimal, error) {
			switch {
			case d.Sign() < 0:
				return d, errNegativeRoot
			case d.Class != types.Finite:
				return d, nil
			}
			return sqrtDecimal(d, rootScale(leadingGroupOf(d), d.Scale)), nil
		},
	).kernel, "sqrt")
}

func sqrtFloats(call *function.Call) error {
	a, out := operand[float64, float64](call)
	for i, x := range a {
		if x < 0 {
			return errNegativeRoot
		}
		out[i] = math.Sqrt(x)
	}
	return nil
}

// resultScale is the scale of an inexact result whose first digit is at about 10^exponent.
func resultScale(exponent, operandScale int) int {
	return min(max(minSignificant-exponent, operandScale), maxResultScale)
}

func rootScale(first leadingGroup, scale int) int {
	return resultScale(first.weight*groupDigits/2+1, scale)
}

// sqrt rounds the root to a scale that is at least x's.
func (x scaled) sqrt(scale int) (scaled, bool) {
	square, fits := shifted(x.coef, 2*scale-x.scale)
	if x.coef.Hi < 0 || x.scale > types.MaxScale {
		return x, false
	} else if !fits || square.Hi >= 1<<61 {
		return x.doubleDouble().sqrt().settled(scale, 0)
	}
	root := int64(math.Sqrt(float64(square.Hi)*(1<<64) + float64(square.Lo)))
	if root > 0 {
		// One step of Newton's method leaves the whole part of the root, or one more.
		root += (int64(square.Quo(types.Int128From(root), types.TowardZero).Lo) - root) >> 1
	}
	if types.Mul64(root, root).Compare(square) > 0 {
		root--
	}
	root += int64(vector.Bit(types.Mul64(root, root+1).Compare(square) < 0))
	return scaled{types.Int128From(root), scale}, true
}

func sqrtDecimal(d types.Decimal, scale int) types.Decimal {
	root := new(big.Int).Sqrt(d.Round(2*(scale+1), types.TowardZero).Coef)
	return types.Decimal{Coef: root, Scale: scale + 1}.Round(scale, types.Nearest)
}
