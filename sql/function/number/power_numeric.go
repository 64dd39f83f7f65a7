package number

import (
	"math"
	"math/big"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

var (
	errLogOfZero     = sqlerr.New(sqlerr.InvalidArgumentForLog, "cannot take logarithm of zero")
	errLogOfNegative = sqlerr.New(sqlerr.InvalidArgumentForLog, "cannot take logarithm of a negative number")
	errZeroToMinus   = sqlerr.New(sqlerr.InvalidArgumentForPower, "zero raised to a negative power is undefined")
	errComplexPower  = sqlerr.New(sqlerr.InvalidArgumentForPower, "a negative number raised to a non-integer power yields a complex result")

	zero     = types.NewDecimal(0, 0)
	one      = types.NewDecimal(1, 0)
	infinity = types.Decimal{Class: types.PositiveInfinity}
)

func init() {
	declareUnary(types.Numeric, unaryTiers(expScaled, expDecimal).kernel, "exp")
	declareUnary(types.Numeric, unaryTiers(lnScaled, lnDecimal).kernel, "ln")
	declareBinary(types.Numeric, binaryTiers(logScaled, logDecimal).kernel, "log")
	declareUnary(types.Numeric, unaryTiers(
		func(x scaled) (scaled, bool) { return logScaled(scaled{coef: types.Int128From(10)}, x) },
		func(d types.Decimal) (types.Decimal, error) { return logDecimal(types.NewDecimal(10, 0), d) },
	).kernel, "log", "log10")
	declareBinary(types.Numeric, binaryTiers(powerScaled, powerDecimal).kernel, "power", "pow", "^")
}

// maxNaturalExponent is the power of e from which PostgreSQL overflows, or gives zero.
const maxNaturalExponent = 6000

func expDecimal(d types.Decimal) (types.Decimal, error) {
	if d.Class == types.NegativeInfinity {
		return zero, nil
	} else if d.Class != types.Finite {
		return d, nil
	}
	x := approximate(d)
	switch {
	case x >= maxNaturalExponent:
		return d, errNumericFormat
	case x <= -maxNaturalExponent:
		return types.NewDecimal(0, maxResultScale), nil
	}
	exponent := int(x * math.Log10E)
	scale := resultScale(exponent, d.Scale)
	return decimalOf(bigExp(bigFloatOf(d, bitsFor(exponent+scale))), scale), nil
}

func checkLogarithm(args ...types.Decimal) error {
	for _, d := range args {
		if d.Sign() < 0 {
			return errLogOfNegative
		} else if d.Sign() == 0 {
			return errLogOfZero
		}
	}
	return nil
}

// logExponent estimates the power of ten of the first digit of ln d. The estimate decides a result's scale,
// so it is made as PostgreSQL makes it, from the two leading groups of four digits.
func logExponent(d types.Decimal) int {
	switch distance := d.Sub(one); {
	case distance.Sign() == 0:
		return 0
	case distance.Abs().Compare(types.NewDecimal(1, 1)) <= 0:
		return distance.Exponent()
	}
	power := d.Exponent()&^3 - 4
	leading := approximate(shiftPoint(d, -power).Round(0, types.TowardZero))
	return int(math.Log10(math.Abs(math.Log(leading) + float64(power)*math.Ln10)))
}

// naturalLog returns ln d to so many significant digits.
func naturalLog(d types.Decimal, digits int) *big.Float {
	return bigLog(bigFloatOf(d, bitsFor(digits+max(-logExponent(d), 0))))
}

func lnDecimal(d types.Decimal) (types.Decimal, error) {
	if err := checkLogarithm(d); err != nil || d.Class != types.Finite {
		return d, err
	}
	exponent := logExponent(d)
	scale := resultScale(exponent, d.Scale)
	return decimalOf(naturalLog(d, exponent+scale), scale), nil
}

func logDecimal(base, d types.Decimal) (types.Decimal, error) {
	if base.Class == types.NaN || d.Class == types.NaN {
		return notANumber, nil
	}
	if err := checkLogarithm(base, d); err != nil {
		return d, err
	}
	switch {
	case base.Class != types.Finite || d.Class != types.Finite:
		return specialQuotient(d, base)
	case base.Compare(one) == 0:
		return d, errDivisionByZero
	}
	exponent := logExponent(d) - logExponent(base)
	scale := resultScale(exponent, max(base.Scale, d.Scale))
	return decimalOf(new(big.Float).Quo(naturalLog(d, exponent+scale), naturalLog(base, exponent+scale)), scale), nil
}

func powerScaled(base, power scaled) (scaled, bool) {
	if result, fits := smallPower(base, power); fits {
		return result, true
	}
	return inexactPower(base, power)
}

// smallPower takes the small whole powers that are exact in 128 bits.
func smallPower(base, power scaled) (scaled, bool) {
	const maxPower = 8
	n := int(power.coef.Lo)
	if power.scale != 0 || power.coef.Hi != 0 || power.coef.Lo > maxPower || base.coef.Sign() == 0 {
		return base, false
	}
	result, fits := scaled{coef: types.Int128From(1)}, true
	for i := 0; i < n && fits; i++ {
		result, fits = multiplyScaled(result, base)
	}
	if !fits {
		return base, false
	}
	// The scale goes by the logarithm cut toward zero, which below 1 is one above the exponent, but for a power of ten.
	exponent := result.coef.Exponent() - result.scale
	if exponent < 0 && result.coef.Abs() != types.Pow10[result.coef.Exponent()] {
		exponent++
	}
	return result.round(resultScale(exponent, base.scale), types.Nearest)
}

func powerDecimal(base, power types.Decimal) (types.Decimal, error) {
	whole := power.Round(0, types.TowardZero)
	isWhole := whole.Compare(power) == 0
	switch {
	case base.Class == types.NaN && power.Sign() == 0, power.Class == types.NaN && base.Compare(one) == 0:
		return one, nil
	case base.Class == types.NaN || power.Class == types.NaN:
		return notANumber, nil
	case base.Sign() == 0 && power.Sign() < 0:
		return base, errZeroToMinus
	case base.Sign() < 0 && !isWhole:
		return base, errComplexPower
	case base.Sign() < 0:
		result, err := powerDecimal(base.Neg(), power)
		if err == nil && whole.Class == types.Finite && whole.Coef.Bit(0) != 0 {
			result = result.Neg()
		}
		return result, err
	case base.Class != types.Finite || power.Class != types.Finite:
		return [...]types.Decimal{zero, one, infinity}[1+base.Compare(one)*power.Sign()], nil
	case isWhole && whole.Coef.IsInt64() && whole.Coef.Int64() == int64(int32(whole.Coef.Int64())):
		return wholePower(base, whole.Coef.Int64(), max(base.Scale, power.Scale))
	case base.Sign() == 0:
		return types.NewDecimal(0, minSignificant), nil
	}
	return fractionalPower(base, power)
}

func wholePower(base types.Decimal, n int64, operandScale int) (types.Decimal, error) {
	var exponent float64
	if base.Sign() != 0 {
		exponent = float64(n) * approximateLog10(base)
	}
	switch {
	case exponent > maxWholeDigits:
		return base, errNumericFormat
	case exponent+1 < -maxResultScale:
		return types.NewDecimal(0, maxResultScale), nil
	}
	scale := resultScale(int(exponent), operandScale)
	return decimalOf(bigPower(bigFloatOf(base, bitsFor(int(exponent)+scale)), n), scale), nil
}

func fractionalPower(base, power types.Decimal) (types.Decimal, error) {
	logOfResult := func(digits int) *big.Float {
		return new(big.Float).Mul(naturalLog(base, digits), bigFloatOf(power, bitsFor(digits)))
	}
	// PostgreSQL chooses the scale from a logarithm of eight digits.
	roughScale := max(8-logExponent(base), 0)
	x := approximate(decimalOf(naturalLog(base, 8), roughScale).Mul(power).Round(roughScale, types.Nearest))
	if x < -maxNaturalExponent {
		return types.NewDecimal(0, maxResultScale), nil
	} else if x >= maxNaturalExponent {
		return base, errNumericFormat
	}
	exponent := int(x * math.Log10E)
	scale := resultScale(exponent, max(base.Scale, power.Scale))
	return decimalOf(bigExp(logOfResult(exponent+scale)), scale), nil
}
