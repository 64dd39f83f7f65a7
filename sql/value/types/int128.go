package types

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Int128 is a two's complement integer, laid out as Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Int128From widens v.
func Int128From(v int64) Int128 { return Int128{uint64(v), v >> 63} }

// Mul64 returns the full product of a and b.
func Mul64(a, b int64) Int128 {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int128{lo, int64(hi) - (a>>63)&b - (b>>63)&a}
}

// IsInt64 reports whether int64(a.Lo) is all of a.
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Add returns a+b, wrapping.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	return Int128{lo, a.Hi + b.Hi + int64(carry)}
}

// Sub returns a-b, wrapping.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	return Int128{lo, a.Hi - b.Hi - int64(borrow)}
}

// Neg returns -a, wrapping.
func (a Int128) Neg() Int128 { return Int128{}.Sub(a) }

// AddChecked returns a+b and whether its magnitude is below 2^127.
func (a Int128) AddChecked(b Int128) (Int128, bool) {
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0 && sum != Int128{Hi: math.MinInt64}
}

// MulChecked returns a*b and whether its magnitude is below 2^127.
func (a Int128) MulChecked(b Int128) (Int128, bool) {
	negative := a.Hi^b.Hi < 0
	a, b = a.Abs(), b.Abs()
	if b.Hi != 0 {
		a, b = b, a
	}
	hi, lo := bits.Mul64(a.Lo, b.Lo)
	over, cross := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	product := Int128{lo, int64(hi)}
	fits := b.Hi == 0 && over == 0 && carry == 0 && product.Hi >= 0
	if negative {
		product = product.Neg()
	}
	return product, fits
}

// Sign returns -1, 0 or 1 as a is below, equal to or above zero.
func (a Int128) Sign() int { return a.Compare(Int128{}) }

// Quo returns a/b. Neither may be -2^127, and b must not be zero.
func (a Int128) Quo(b Int128, rounding Rounding) Int128 {
	negative := a.Hi^b.Hi < 0
	b = b.Abs()
	quotient, rest := a.Abs().DivMod(b)
	sign := rest.Sign()
	if negative {
		quotient, sign = quotient.Neg(), -sign
	}
	return quotient.Add(Int128From(rounding.step(sign, rest.Compare(b.Sub(rest)) >= 0)))
}

// DivMod is long division of magnitudes.
func (a Int128) DivMod(b Int128) (quotient, rest Int128) {
	if b.Hi == 0 {
		high := uint64(a.Hi)
		if high >= b.Lo {
			quotient.Hi, high = int64(high/b.Lo), high%b.Lo
		}
		quotient.Lo, rest.Lo = bits.Div64(high, a.Lo, b.Lo)
		return quotient, rest
	}
	// Dividing by the top 64 bits of b gives the quotient or one more.
	dropped := uint(bits.Len64(uint64(b.Hi)))
	guess, _ := bits.Div64(uint64(a.Hi), a.Lo, uint64(b.Hi)<<(64-dropped)|b.Lo>>dropped)
	quotient.Lo = max(guess>>dropped, 1) - 1
	product, _ := quotient.MulChecked(b)
	rest = a.Sub(product)
	if rest.Compare(b) >= 0 {
		quotient.Lo, rest = quotient.Lo+1, rest.Sub(b)
	}
	return quotient, rest
}

// Exponent returns the power of ten of the first digit of a, which is not zero.
func (a Int128) Exponent() int {
	a = a.Abs()
	length := bits.Len64(a.Lo)
	if a.Hi != 0 {
		length = 64 + bits.Len64(uint64(a.Hi))
	}
	exponent := length * 1233 >> 12 // 1233/4096 is about log10(2)
	if a.Compare(Pow10[exponent]) < 0 {
		exponent--
	}
	return exponent
}

// Abs returns the magnitude of a, wrapping.
func (a Int128) Abs() Int128 {
	if a.Hi < 0 {
		return a.Neg()
	}
	return a
}

// Compare returns -1, 0 or 1 as a is below, equal to or above b.
func (a Int128) Compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

// Big returns a as a new big.Int.
func (a Int128) Big() *big.Int {
	if a.IsInt64() {
		return big.NewInt(int64(a.Lo))
	}
	wide := big.NewInt(a.Hi)
	return wide.Lsh(wide, 64).Add(wide, new(big.Int).SetUint64(a.Lo))
}

// Int128FromBig narrows v, and reports whether it fits.
func Int128FromBig(v *big.Int) (Int128, bool) {
	if v.IsInt64() {
		return Int128From(v.Int64()), true
	}
	if v.BitLen() > 127 {
		return Int128{}, false
	}
	magnitude := new(big.Int).Abs(v)
	lo := magnitude.Uint64()
	narrow := Int128{lo, magnitude.Rsh(magnitude, 64).Int64()}
	if v.Sign() < 0 {
		narrow = narrow.Neg()
	}
	return narrow, true
}

// MaxScale is the largest scale that a numeric in 64 or 128 bits can have.
const MaxScale = 38

// Pow10 holds the powers of ten that fit. Up to the 18th they fit in an int64.
var Pow10 = func() (powers [MaxScale + 1]Int128) {
	powers[0] = Int128From(1)
	for i := 1; i < len(powers); i++ {
		powers[i], _ = powers[i-1].MulChecked(Int128From(10))
	}
	return powers
}()
