package number

import (
	"math"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

const radiansPerDegree = math.Pi / 180

var errInputRange = sqlerr.New(sqlerr.NumericValueOutOfRange, "input is out of range")

func init() {
	function.Declare("pi", types.Float8, function.RowWise(func(*function.Call, int) (float64, error) { return math.Pi, nil }))
	declareUnary(types.Float8, partial(func(x float64) (float64, error) { return inRange(x/radiansPerDegree, x == 0 || isInf(x)) }), "degrees")
	declareUnary(types.Float8, partial(func(x float64) (float64, error) { return inRange(x*radiansPerDegree, x == 0 || isInf(x)) }), "radians")

	const finite = math.MaxFloat64
	declareWithin(-finite, finite, map[string]func(float64) float64{
		"sin": sin, "cos": cos, "tan": tan, "cot": func(x float64) float64 { return 1 / tan(x) },
		"sind": sinDegrees, "cosd": cosDegrees, "tand": tanDegrees, "cotd": cotDegrees,
	})
	declareWithin(-1, 1, map[string]func(float64) float64{
		"asin": asin, "acos": acos, "asind": asinDegrees, "acosd": acosDegrees, "atanh": math.Atanh,
	})
	declareWithin(1, math.Inf(1), map[string]func(float64) float64{"acosh": math.Acosh})
	declareWithin(math.Inf(-1), math.Inf(1), map[string]func(float64) float64{
		"atan": func(x float64) float64 { return atan2(x, 1) }, "atand": func(x float64) float64 { return atan2Degrees(x, 1) },
		"sinh": sinh, "cosh": cosh, "tanh": tanh, "asinh": math.Asinh,
	})
	for name, f := range map[string]func(y, x float64) float64{"atan2": atan2, "atan2d": atan2Degrees} {
		declareBinary(types.Float8, function.Binary(func(_ *function.Env, y, x float64) (float64, error) { return f(y, x), nil }), name)
	}
}

// declareWithin declares functions that are defined from low to high, and give NaN for NaN.
func declareWithin(low, high float64, functions map[string]func(float64) float64) {
	for name, f := range functions {
		declareUnary(types.Float8, partial(func(x float64) (float64, error) {
			switch {
			case math.IsNaN(x):
				return x, nil
			case x < low || x > high:
				return 0, errInputRange
			}
			return f(x), nil
		}), name)
	}
}

func sincos(x float64) (sin, cos doubleDouble) {
	if x == 0 {
		return doubleDouble{hi: x}, doubleDouble{hi: 1}
	}
	return doubleDoubleSincos(x)
}

func sin(x float64) float64 { s, _ := sincos(x); return s.hi }
func cos(x float64) float64 { _, c := sincos(x); return c.hi }

func tan(x float64) float64 {
	if x == 0 {
		return x
	}
	s, c := sincos(x)
	return s.div(c).hi
}

func atan2(y, x float64) float64 { return doubleDoubleAtan2(doubleDouble{hi: y}, doubleDouble{hi: x}) }

// otherLeg returns the root of 1-x².
func otherLeg(x float64) doubleDouble { return exactSum(1, -x).mul(exactSum(1, x)).sqrt() }

func asin(x float64) float64 { return doubleDoubleAtan2(doubleDouble{hi: x}, otherLeg(x)) }
func acos(x float64) float64 { return doubleDoubleAtan2(otherLeg(x), doubleDouble{hi: x}) }

// Beyond this, e^-x is lost beside e^x.
const hyperbolicLimit = 22

func halfExp(x float64) float64 {
	if whole := exp(doubleDouble{hi: x}); !isInf(whole) {
		return whole / 2
	}
	root := exp(doubleDouble{hi: x / 2})
	return root / 2 * root
}

func sinh(x float64) float64 {
	size := math.Abs(x)
	switch grown := math.Expm1(size); {
	case size < 1:
		return math.Copysign(2*grown-grown*grown/(grown+1), x) / 2
	case size < hyperbolicLimit:
		return math.Copysign(grown+grown/(grown+1), x) / 2
	}
	return math.Copysign(halfExp(size), x)
}

func cosh(x float64) float64 {
	x = math.Abs(x)
	if x < math.Ln2/2 {
		grown := math.Expm1(x)
		return 1 + grown*grown/(2*(1+grown))
	}
	half := halfExp(x)
	return half + 0.25/half
}

func tanh(x float64) float64 {
	if size := math.Abs(x); size < 1 {
		shrunk := math.Expm1(-2 * size)
		return math.Copysign(shrunk/(shrunk+2), x)
	}
	return math.Copysign(1-2/(math.Expm1(2*math.Abs(x))+2), x)
}
