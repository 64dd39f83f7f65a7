package number

import (
	"math"
	"math/big"

	"github.com/shoaldb/shoal/sql/value/types"
)

// guardDigits are computed beyond a result's scale, and rounded off first so that exact halves are recognised.
const guardDigits = 10

// bitsFor returns a precision that holds so many digits, the guard digits, and the error of a long computation.
func bitsFor(digits int) uint { return uint(max(digits, 0)+guardDigits)*10/3 + 96 }

func bigFloatOf(d types.Decimal, precision uint) *big.Float {
	x := new(big.Float).SetPrec(precision)
	return x.Quo(new(big.Float).SetInt(d.Coef), new(big.Float).SetInt(types.BigPow10(d.Scale)))
}

func decimalOf(x *big.Float, scale int) types.Decimal {
	const cut = guardDigits + 1
	coef, _ := new(big.Float).SetPrec(x.Prec()).Mul(x, new(big.Float).SetInt(types.BigPow10(scale+cut))).Int(nil)
	return types.Decimal{Coef: coef, Scale: scale + cut}.Round(scale+guardDigits, types.Nearest).Round(scale, types.Nearest)
}

// approximate returns d as a float64, which may be infinite.
func approximate(d types.Decimal) float64 {
	f, _ := bigFloatOf(d, 53).Float64()
	return f
}

// approximateLog10 takes a finite d that is not zero.
func approximateLog10(d types.Decimal) float64 {
	exponent := d.Exponent()
	return math.Log10(approximate(shiftPoint(d.Abs(), -exponent))) + float64(exponent)
}

// negligible reports whether adding term no longer changes sum.
func negligible(term, sum *big.Float) bool {
	return term.Sign() == 0 || term.MantExp(nil) < sum.MantExp(nil)-int(sum.Prec())
}

// seriesHalvings is how far below 1, in bits, an argument is brought so that its series is short.
const seriesHalvings = 8

// bigExp halves x until Taylor's series converges quickly, and squares the result as often.
func bigExp(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+seriesHalvings, 0)
	small := new(big.Float).SetMantExp(x, -halvings)
	sum, term := big.NewFloat(1).SetPrec(x.Prec()), big.NewFloat(1).SetPrec(x.Prec())
	for n := 1.0; !negligible(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), big.NewFloat(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// bigLog takes square roots until x is near 1, where ln x = 2 atanh((x-1)/(x+1)) converges quickly.
func bigLog(x *big.Float) *big.Float {
	x, z, one := new(big.Float).Copy(x), new(big.Float).SetPrec(x.Prec()), big.NewFloat(1)
	roots := 0
	for z.Sub(x, one); z.Sign() != 0 && z.MantExp(nil) > -seriesHalvings/2; z.Sub(x, one) {
		x.Sqrt(x)
		roots++
	}
	z.Quo(z, x.Add(x, one))
	sum, term, square := new(big.Float).Copy(z), new(big.Float).Copy(z), new(big.Float).Mul(z, z)
	for n := 3.0; !negligible(term, sum); n += 2 {
		sum.Add(sum, term.Quo(z.Mul(z, square), big.NewFloat(n)))
	}
	return sum.SetMantExp(sum, roots+1)
}

// bigPower raises x to a whole power by repeated squaring.
func bigPower(x *big.Float, n int64) *big.Float {
	result, square := big.NewFloat(1).SetPrec(x.Prec()), new(big.Float).Copy(x)
	for rest := max(n, -n); rest > 0; rest >>= 1 {
		if rest&1 != 0 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	if n < 0 {
		result.Quo(big.NewFloat(1), result)
	}
	return result
}
