package number

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	declareUnary(types.Float8, partial(func(x float64) (float64, error) { return inRange(exp(doubleDouble{hi: x}), isInf(x)) }), "exp")
	declareUnary(types.Float8, logarithm(ln), "ln")
	declareUnary(types.Float8, logarithm(log10), "log", "log10")
	declareBinary(types.Float8, function.Stateless(powerFloats), "power", "pow", "^")
	declareUnary(types.Float8, total(math.Erf), "erf")
	declareUnary(types.Float8, total(math.Erfc), "erfc")
}

// partial lifts a function of a float that can fail.
func partial(f func(float64) (float64, error)) function.Kernel {
	return function.Stateless(func(call *function.Call) (err error) {
		a, out := operand[float64, float64](call)
		for i := 0; i < len(a) && err == nil; i++ {
			out[i], err = f(a[i])
		}
		return err
	})
}

// inRange fails if a result is infinite or zero, unless it should be.
func inRange(result float64, extreme bool) (float64, error) {
	switch {
	case extreme:
	case isInf(result):
		return 0, errOverflow
	case result == 0:
		return 0, errUnderflow
	}
	return result, nil
}

func exp(x doubleDouble) float64 {
	const beyondRange = 750
	if math.IsNaN(x.hi) || math.Abs(x.hi) > beyondRange {
		return math.Exp(x.hi)
	}
	fraction, exponent := x.exp()
	return math.Ldexp(fraction.hi, exponent)
}

func logarithm(f func(float64) float64) function.Kernel {
	return partial(func(x float64) (float64, error) {
		switch {
		case x == 0:
			return 0, errLogOfZero
		case x < 0:
			return 0, errLogOfNegative
		case math.IsNaN(x) || isInf(x):
			return x, nil
		}
		return f(x), nil
	})
}

func ln(x float64) float64 { return doubleDoubleLog(x).hi }

// log10 takes the power of two apart, which rounds as PostgreSQL's C library does.
func log10(x float64) float64 {
	const log10Of2, high = math.Ln2 / math.Ln10, 0x1.34413509f6p-2
	mantissa, exponent := math.Frexp(x)
	if exponent > 0 {
		mantissa, exponent = 2*mantissa, exponent-1
	}
	twos := float64(exponent)
	return float64(float64(twos*(log10Of2-high))+float64(math.Log10E*ln(mantissa))) + float64(twos*high)
}

func powerFloats(call *function.Call) (err error) {
	a, b, out := operands[float64](call)
	for i := 0; i < len(a) && err == nil; i++ {
		out[i], err = powerFloat(a[i], b[i])
	}
	return err
}

func powerFloat(base, power float64) (float64, error) {
	switch {
	case math.IsNaN(base) || math.IsNaN(power):
		return math.Pow(base, power), nil
	case base == 0 && power < 0:
		return 0, errZeroToMinus
	case base < 0 && math.Floor(power) != power:
		return 0, errComplexPower
	case base == 0 || isInf(base) || isInf(power):
		return math.Pow(base, power), nil
	case power == 2:
		return inRange(base*base, false)
	}
	log := doubleDoubleLog(math.Abs(base))
	product := doubleDouble{hi: log.hi * power}
	if !isInf(product.hi) {
		product = log.mul(doubleDouble{hi: power})
	}
	result := exp(product)
	if base < 0 && math.Mod(power, 2) != 0 {
		result = -result
	}
	return inRange(result, false)
}
