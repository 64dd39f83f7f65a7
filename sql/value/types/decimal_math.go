package types

import (
	"cmp"
	"math/big"
	"strings"
)

// Sign returns -1, 0 or 1 as d is below, equal to or above zero. NaN is above.
func (d Decimal) Sign() int {
	if d.Class != Finite {
		return min(int(d.Class), 1)
	}
	return d.Coef.Sign()
}

// Compare orders d and e. NaN equals itself and is above everything else.
func (d Decimal) Compare(e Decimal) int {
	if d.Class != Finite || e.Class != Finite {
		return cmp.Compare(d.Class, e.Class)
	}
	scale := max(d.Scale, e.Scale)
	return d.coefAt(scale).Cmp(e.coefAt(scale))
}

// coefAt returns the coefficient at a scale that is not below d's.
func (d Decimal) coefAt(scale int) *big.Int {
	if scale == d.Scale {
		return d.Coef
	}
	factor := BigPow10(scale - d.Scale)
	return factor.Mul(factor, d.Coef)
}

// Neg returns -d.
func (d Decimal) Neg() Decimal {
	switch d.Class {
	case Finite:
		d.Coef = new(big.Int).Neg(d.Coef)
	case PositiveInfinity, NegativeInfinity:
		d.Class = -d.Class
	}
	return d
}

// Abs returns the magnitude of d.
func (d Decimal) Abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// Add returns d+e, at the larger of their scales.
func (d Decimal) Add(e Decimal) Decimal {
	switch {
	case d.Class == Finite && e.Class == Finite:
		scale := max(d.Scale, e.Scale)
		return Decimal{Coef: new(big.Int).Add(d.coefAt(scale), e.coefAt(scale)), Scale: scale}
	case d.Class == Finite:
		return e
	case e.Class == Finite || e.Class == d.Class:
		return d
	}
	return Decimal{Class: NaN}
}

// Sub returns d-e, at the larger of their scales.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Mul returns d×e, at the sum of their scales.
func (d Decimal) Mul(e Decimal) Decimal {
	switch {
	case d.Class == Finite && e.Class == Finite:
		return Decimal{Coef: new(big.Int).Mul(d.Coef, e.Coef), Scale: d.Scale + e.Scale}
	case d.Class == NaN || e.Class == NaN || d.Sign() == 0 || e.Sign() == 0:
		return Decimal{Class: NaN}
	}
	return Decimal{Class: DecimalClass(d.Sign() * e.Sign())}
}

// Rounding says which way a value between two neighbours goes.
type Rounding uint8

// The roundings.
const (
	Nearest Rounding = iota // and halves away from zero
	TowardZero
	Floor
	Ceiling
)

// step returns what to add to a truncated quotient, given the sign of the
// fraction that was dropped and whether that was at least a half.
func (r Rounding) step(sign int, half bool) int64 {
	if r == Nearest && half || r == Floor && sign < 0 || r == Ceiling && sign > 0 {
		return int64(sign)
	}
	return 0
}

// Quo returns d/e with scale digits after the point; a negative scale rounds
// before the point. Both must be finite, and e must not be zero.
func (d Decimal) Quo(e Decimal, scale int, rounding Rounding) Decimal {
	common := max(d.Scale, e.Scale+scale)
	divisor := e.coefAt(common - scale)
	quotient, rest := new(big.Int).QuoRem(d.coefAt(common), divisor, new(big.Int))
	step := rounding.step(rest.Sign()*divisor.Sign(), rest.Lsh(rest, 1).CmpAbs(divisor) >= 0)
	result := Decimal{Coef: quotient.Add(quotient, rest.SetInt64(step)), Scale: scale}
	if scale < 0 {
		return Decimal{Coef: result.coefAt(0)}
	}
	return result
}

// Round returns d with scale digits after the point; a negative scale rounds before the point.
func (d Decimal) Round(scale int, rounding Rounding) Decimal {
	switch {
	case d.Class != Finite:
		return d
	case scale >= d.Scale:
		return Decimal{Coef: d.coefAt(scale), Scale: scale}
	}
	return d.Quo(NewDecimal(1, 0), scale, rounding)
}

// Exponent returns the power of ten of the first digit of d, which is finite and not zero.
func (d Decimal) Exponent() int {
	const log10Of2 = 0.30102999566398120
	exponent := int(float64(d.Coef.BitLen()) * log10Of2)
	if d.Coef.CmpAbs(BigPow10(exponent)) < 0 {
		exponent--
	}
	return exponent - d.Scale
}

// Trim returns d at the least scale that holds it.
func (d Decimal) Trim() Decimal {
	if d.Class != Finite {
		return d
	}
	if d.Coef.Sign() == 0 {
		return Decimal{Coef: d.Coef}
	}
	digits := d.Coef.Text(10)
	return d.Round(max(d.Scale-len(digits)+len(strings.TrimRight(digits, "0")), 0), TowardZero)
}
