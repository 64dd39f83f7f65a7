package number

import (
	"math"

	"github.com/shoaldb/shoal/sql/value/types"
)

// Logarithms, powers and roots of numerics are wanted to some 16 digits, and a double-double
// has over 30. These functions compute in double-doubles, and decline the rare value for which
// their error could change the last digit or the scale.

// doubleDoubleError bounds the relative error of a few dozen operations on double-doubles.
const doubleDoubleError = 1e-29

func doubleDoubleOf(x types.Int128) (sum doubleDouble) {
	for i, part := range [...]int64{x.Hi >> 32, int64(uint32(x.Hi)), int64(x.Lo >> 32), int64(uint32(x.Lo))} {
		sum = sum.add(doubleDouble{hi: float64(part) * [...]float64{0x1p96, 0x1p64, 0x1p32, 1}[i]})
	}
	return sum
}

var doubleDoublePow10 = func() (powers [len(types.Pow10)]doubleDouble) {
	for i, power := range types.Pow10 {
		powers[i] = doubleDoubleOf(power)
	}
	return powers
}()

func (x scaled) doubleDouble() doubleDouble {
	value := doubleDoubleOf(x.coef.Abs()).div(doubleDoublePow10[x.scale])
	if x.coef.Hi < 0 {
		return value.neg()
	}
	return value
}

// settled rounds a to a scale, and reports whether all values within doubt of it round alike.
func (a doubleDouble) settled(scale int, doubt float64) (scaled, bool) {
	if scale > types.MaxScale {
		return scaled{}, false
	}
	a = a.mul(doubleDoublePow10[scale])
	doubt = doubt*doubleDoublePow10[scale].hi + math.Abs(a.hi)*doubleDoubleError + 1e-9
	whole := math.RoundToEven(a.hi)
	rest := a.hi - whole + a.lo
	step, top := math.RoundToEven(rest), math.Trunc(whole*0x1p-40)
	coef := types.Mul64(int64(top), 1<<40).Add(types.Int128From(int64(whole-top*0x1p40) + int64(step)))
	return scaled{coef, scale}, math.Abs(rest-step)+doubt < 0.5
}

// truncated returns int(estimate), and whether it is the same for all values within doubt.
func truncated(estimate, doubt float64) (int, bool) {
	return int(estimate), math.Trunc(estimate-doubt) == math.Trunc(estimate+doubt)
}

// log takes a positive a. Its error is below doubleDoubleError × (1 + |result|).
func (a doubleDouble) log() doubleDouble {
	steps := int(math.RoundToEven(math.Log2(a.hi) * expSteps))
	// Near 1, ln x = 2 atanh((x-1)/(x+1)) converges quickly.
	x := a.mul(expTable()[-steps&(expSteps-1)]).mul(doubleDouble{hi: math.Ldexp(1, -steps>>6)})
	z := x.add(doubleDouble{hi: -1}).div(x.add(doubleDouble{hi: 1}))
	square := z.mul(z)
	series := doubleDouble{hi: 1.0/7 + square.hi*(1.0/9+square.hi*(1.0/11+square.hi/13))}
	for _, term := range &atanhTerms {
		series = term.add(square.mul(series))
	}
	return doubleDouble{ln2High, math.Ln2 - ln2High}.mul(doubleDouble{hi: float64(steps) / expSteps}).add(z.mul(series).mul(doubleDouble{hi: 2}))
}

var atanhTerms = [...]doubleDouble{doubleDouble{hi: 1}.div(doubleDouble{hi: 5}), doubleDouble{hi: 1}.div(doubleDouble{hi: 3}), {hi: 1}}

func logDoubt(log doubleDouble) float64 { return doubleDoubleError * (1 + math.Abs(log.hi)) }

// log returns ln x and what logExponent would, unless x is not positive or that is in doubt.
func (x scaled) log() (log doubleDouble, exponent int, known bool) {
	if x.coef.Sign() <= 0 {
		return log, 0, false
	}
	log = x.doubleDouble().log()
	switch distance := x.coef.Sub(types.Pow10[x.scale]); {
	case distance.Sign() == 0:
		return log, 0, true
	case x.scale > 0 && distance.Abs().Compare(types.Pow10[x.scale-1]) <= 0:
		return log, distance.Exponent() - x.scale, true
	}
	exponent, known = truncated(math.Log10(math.Abs(log.hi)), 1e-3)
	return log, exponent, known
}

func lnScaled(x scaled) (scaled, bool) {
	log, exponent, known := x.log()
	if !known {
		return x, false
	}
	return log.settled(resultScale(exponent, x.scale), logDoubt(log))
}

func logScaled(base, x scaled) (scaled, bool) {
	under, baseExponent, baseKnown := base.log()
	over, exponent, known := x.log()
	if !known || !baseKnown || math.Abs(under.hi) < 1e-9 {
		return x, false
	}
	log := over.div(under)
	doubt := (logDoubt(over) + logDoubt(under)*math.Abs(log.hi)) / math.Abs(under.hi)
	return log.settled(resultScale(exponent-baseExponent, max(base.scale, x.scale)), doubt)
}

func expScaled(x scaled) (scaled, bool) { return exponential(x.doubleDouble(), 0, 1e-9, x.scale) }

func inexactPower(base, power scaled) (scaled, bool) {
	log, _, known := base.log()
	if !known {
		return base, false
	}
	p := power.doubleDouble()
	// The second doubt is that of the logarithm of eight digits which chooses the scale.
	return exponential(log.mul(p), logDoubt(log)*math.Abs(p.hi), 1e-6*(1+math.Abs(p.hi)), max(base.scale, power.scale))
}

// exponential returns e^x, given how far x may be off, and how far the estimate of it that chooses the scale.
func exponential(x doubleDouble, doubt, scaleDoubt float64, operandScale int) (scaled, bool) {
	const beyondIntegers = 90
	exponent, known := truncated(x.hi*math.Log10E, scaleDoubt)
	if !known || math.Abs(x.hi) > beyondIntegers {
		return scaled{}, false
	}
	guess := doubleDouble{hi: math.Exp(x.hi)}
	miss := x.add(guess.log().neg())
	power := guess.add(guess.mul(miss.add(doubleDouble{hi: miss.hi * miss.hi / 2})))
	return power.settled(resultScale(exponent, operandScale), power.hi*(doubt+logDoubt(x)))
}
