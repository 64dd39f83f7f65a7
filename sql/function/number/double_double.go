package number

import (
	"math"
	"math/big"
	"sync"
)

// doubleDouble is a number of about 106 bits, held as a sum. Package math is often one unit
// off in the last place, which shows in output; computing in double-doubles and rounding once gives
// the nearest float nearly always, as PostgreSQL's C library does, and the same on every processor.
type doubleDouble struct{ hi, lo float64 }

func exactSum(a, b float64) doubleDouble {
	sum := a + b
	fromB := sum - a
	return doubleDouble{sum, (a - (sum - fromB)) + (b - fromB)}
}

func exactProduct(a, b float64) doubleDouble {
	product := float64(a * b)
	return doubleDouble{product, math.FMA(a, b, -product)}
}

// normalized takes a correction that is small beside hi.
func normalized(hi, correction float64) doubleDouble {
	sum := hi + correction
	return doubleDouble{sum, correction - (sum - hi)}
}

func (a doubleDouble) neg() doubleDouble { return doubleDouble{-a.hi, -a.lo} }

func (a doubleDouble) add(b doubleDouble) doubleDouble {
	sum := exactSum(a.hi, b.hi)
	return normalized(sum.hi, sum.lo+a.lo+b.lo)
}

func (a doubleDouble) mul(b doubleDouble) doubleDouble {
	product := exactProduct(a.hi, b.hi)
	return normalized(product.hi, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, product.lo)))
}

func (a doubleDouble) div(b doubleDouble) doubleDouble {
	guess := a.hi / b.hi
	return normalized(guess, a.add(b.mul(doubleDouble{hi: -guess})).hi/b.hi)
}

func (a doubleDouble) sqrt() doubleDouble {
	guess := math.Sqrt(a.hi)
	if guess == 0 {
		return doubleDouble{}
	}
	return normalized(guess, a.add(exactProduct(guess, -guess)).hi/(2*guess))
}

// The constant arithmetic of the language is exact, which gives the parts that a float64 leaves out.
const (
	ln2High    = 0x1.62e42fefa39efp-1
	halfPiHigh = 0x1.921fb54442d18p0
	halfPiLow  = 0x1.1a62633145c07p-54
)

const expSteps = 64

// expTable holds 2^(i/expSteps).
var expTable = sync.OnceValue(func() *[expSteps]doubleDouble {
	var table [expSteps]doubleDouble
	ln2 := bigLog(big.NewFloat(2).SetPrec(160))
	for i := range table {
		power := bigExp(new(big.Float).Mul(ln2, big.NewFloat(float64(i)/expSteps)))
		table[i].hi, _ = power.Float64()
		table[i].lo, _ = power.Sub(power, big.NewFloat(table[i].hi)).Float64()
	}
	return &table
})

// exp returns e^a as a fraction and a power of two, for |a| below a few thousand.
func (a doubleDouble) exp() (fraction doubleDouble, exponent int) {
	steps := math.RoundToEven(a.hi * (expSteps / math.Ln2))
	r := a.add(doubleDouble{ln2High, math.Ln2 - ln2High}.mul(doubleDouble{hi: -steps / expSteps}))
	x := r.hi
	tail := x * x * (1.0/2 + x*(1.0/6+x*(1.0/24+x*(1.0/120+x*(1.0/720+x/5040)))))
	base := expTable()[int(steps)&(expSteps-1)]
	return base.add(base.mul(r.add(doubleDouble{hi: tail + x*r.lo}))), int(steps) >> 6
}

// doubleDoubleLog takes a positive finite x, and corrects the logarithm of package math by a step of Newton's method.
func doubleDoubleLog(x float64) doubleDouble {
	if f := x - 1; math.Abs(f) < 0x1p-20 {
		return normalized(f, f*f*(-1.0/2+f*(1.0/3-f/4)))
	}
	mantissa, twos := math.Frexp(x)
	guess := math.Log(mantissa) + float64(twos)*math.Ln2
	fraction, exponent := doubleDouble{hi: -guess}.exp()
	return exactSum(guess, fraction.mul(doubleDouble{hi: math.Ldexp(mantissa, twos+exponent)}).add(doubleDouble{hi: -1}).hi)
}

// maxReducible bounds the angles from which three floats' worth of pi takes whole turns well.
const maxReducible = 1 << 40

// reduce splits an angle into quarter turns, which count modulo 4, and a rest of at most half of one.
func reduce(angle float64) (quarters int64, rest doubleDouble) {
	if math.Abs(angle) >= maxReducible {
		return reduceHuge(angle)
	}
	n := math.RoundToEven(angle / (math.Pi / 2))
	return int64(n), doubleDouble{hi: angle}.add(exactProduct(-n, halfPiHigh)).add(exactProduct(-n, halfPiLow)).
		add(doubleDouble{hi: -n * (math.Pi/2 - halfPiHigh - halfPiLow)})
}

// hugePrecision is the bits of the largest float's whole part, and plenty for the rest.
const hugePrecision = 1024 + 256

// bigHalfPi sums 1 + 1/3 + (1×2)/(3×5) + …, which gains a bit with each term.
var bigHalfPi = sync.OnceValue(func() *big.Float {
	sum, term := big.NewFloat(1).SetPrec(hugePrecision), big.NewFloat(1).SetPrec(hugePrecision)
	for n := 1.0; !negligible(term, sum); n++ {
		sum.Add(sum, term.Quo(term.Mul(term, big.NewFloat(n)), big.NewFloat(2*n+1)))
	}
	return sum
})

func reduceHuge(angle float64) (quarters int64, rest doubleDouble) {
	turns := new(big.Float).Quo(big.NewFloat(angle), bigHalfPi())
	whole, _ := new(big.Float).Add(turns, big.NewFloat(math.Copysign(0.5, angle))).Int(nil)
	exact := turns.Mul(turns.Sub(turns, new(big.Float).SetInt(whole)), bigHalfPi())
	rest.hi, _ = exact.Float64()
	rest.lo, _ = exact.Sub(exact, big.NewFloat(rest.hi)).Float64()
	return whole.And(whole, big.NewInt(3)).Int64(), rest
}

func doubleDoubleSincos(angle float64) (sin, cos doubleDouble) {
	quarters, r := reduce(angle)
	// Only the first terms of Taylor's series need the full precision.
	square, tail := r.mul(r).neg(), 1.0
	for n := 20.0; n > 8; n -= 2 {
		tail = 1 + square.hi*tail/(n*(n+1))
	}
	series := doubleDouble{hi: tail}
	for n := 8.0; n > 0; n -= 2 {
		series = doubleDouble{hi: 1}.add(square.mul(series).div(doubleDouble{hi: n * (n + 1)}))
	}
	sin = r.mul(series)
	cos = doubleDouble{hi: 1}.add(sin.mul(sin).neg()).sqrt()
	for range quarters & 3 {
		sin, cos = cos, sin.neg()
	}
	return sin, cos
}

// doubleDoubleAtan2 corrects the angle of package math by the tangent of its error.
func doubleDoubleAtan2(y, x doubleDouble) float64 {
	guess := math.Atan2(y.hi, x.hi)
	sin, cos := doubleDoubleSincos(guess)
	correction := y.mul(cos).add(x.mul(sin).neg()).hi / (x.hi*cos.hi + y.hi*sin.hi)
	if size := math.Abs(x.hi) + math.Abs(y.hi); math.IsNaN(correction) || guess == 0 || size < 0x1p-900 {
		return guess
	}
	return guess + correction
}
