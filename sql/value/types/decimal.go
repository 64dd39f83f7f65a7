package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strings"
)

// Decimal is a numeric of any size: Coef × 10^-Scale, shown with Scale digits
// after the point. Scale is never negative, and Coef is never modified.
type Decimal struct {
	Class DecimalClass
	Coef  *big.Int // nil unless Class is Finite
	Scale int
}

// DecimalClass separates ordinary numerics from the special ones.
type DecimalClass int8

// The classes, in their SQL order.
const (
	NegativeInfinity DecimalClass = iota - 1
	Finite
	PositiveInfinity
	NaN
)

// NewDecimal returns coef × 10^-scale.
func NewDecimal(coef int64, scale int) Decimal { return Decimal{Coef: big.NewInt(coef), Scale: scale} }

// DigitCount returns the number of decimal digits of n, which is none for zero.
func DigitCount(n uint64) int {
	digits := bits.Len64(n) * 1233 >> 12 // 1233/4096 is about log10(2)
	if n >= Pow10[digits].Lo {
		digits++
	}
	return digits
}

// BigPow10 returns a new 10^n.
func BigPow10(n int) *big.Int {
	if n <= MaxScale {
		return Pow10[n].Big()
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// AppendEncoded appends the pointer-free form of d, which is also stored: a byte
// for the class, and for a finite value a sign byte, the scale in two bytes and
// the magnitude, both big-endian.
func (d Decimal) AppendEncoded(dst []byte) []byte {
	dst = append(dst, byte(d.Class))
	if d.Class != Finite {
		return dst
	}
	dst = append(dst, byte(d.Coef.Sign()))
	dst = binary.BigEndian.AppendUint16(dst, uint16(d.Scale))
	return append(dst, d.Coef.Bytes()...)
}

// AppendEncodedScaled is AppendEncoded for coef × 10^-scale, without a big.Int.
func AppendEncodedScaled(dst []byte, coef Int128, scale int) []byte {
	dst = binary.BigEndian.AppendUint16(append(dst, byte(Finite), byte(coef.Sign())), uint16(scale))
	var digits [16]byte
	magnitude := coef.Abs()
	binary.BigEndian.PutUint64(digits[:], uint64(magnitude.Hi))
	binary.BigEndian.PutUint64(digits[8:], magnitude.Lo)
	return append(dst, bytes.TrimLeft(digits[:], "\x00")...)
}

// Value returns d as a Value.
func (d Decimal) Value() Value { return Value{Bytes: string(d.AppendEncoded(nil))} }

// DecodeDecimal reverses AppendEncoded. The empty string, which a null's slot
// may hold, is zero.
func DecodeDecimal(encoded string) Decimal {
	if encoded == "" {
		return NewDecimal(0, 0)
	}
	if class := DecimalClass(encoded[0]); class != Finite {
		return Decimal{Class: class}
	}
	coef := new(big.Int).SetBytes([]byte(encoded[4:]))
	if int8(encoded[1]) < 0 {
		coef.Neg(coef)
	}
	return Decimal{Coef: coef, Scale: int(encoded[2])<<8 | int(encoded[3])}
}

// DecodeScaled is DecodeDecimal without a big.Int, for a finite value of up to 16 digits and a scale below 19. For others ok may be false.
func DecodeScaled(encoded string) (coef int64, scale uint8, ok bool) {
	const header, mostBytes, mostScale = 4, 7, 18
	if len(encoded) < header || len(encoded) > header+mostBytes || encoded[2] != 0 || encoded[3] > mostScale {
		return 0, 0, false
	}
	for i := header; i < len(encoded); i++ {
		coef = coef<<8 | int64(encoded[i])
	}
	return coef * int64(int8(encoded[1])), encoded[3], true
}

// compareScaled compares two encoded numerics, if DecodeScaled takes both.
func compareScaled(a, b string) (order int, ok bool) {
	x, xScale, xOK := DecodeScaled(a)
	y, yScale, yOK := DecodeScaled(b)
	if !xOK || !yOK {
		return 0, false
	}
	return Mul64(x, int64(Pow10[yScale].Lo)).Compare(Mul64(y, int64(Pow10[xScale].Lo))), true
}

// compareRoughly compares two encoded numerics if their signs or sizes decide it, which spares writing out the digits of a huge one.
func compareRoughly(a, b string) (order int, ok bool) {
	const header = 4
	if len(a) < header || len(b) < header {
		return 0, false
	} else if a[1] != b[1] {
		return cmp.Compare(int8(a[1]), int8(b[1])), true
	}
	// Each logarithm is at most a byte too large.
	log2 := func(encoded string) float64 {
		return 8*float64(len(encoded)-header) - math.Log2(10)*float64(int(encoded[2])<<8|int(encoded[3]))
	}
	gap := log2(a) - log2(b)
	return int(int8(a[1])) * cmp.Compare(gap, 0), math.Abs(gap) > 9
}

// String returns PostgreSQL's text form.
func (d Decimal) String() string {
	switch d.Class {
	case NaN:
		return "NaN"
	case PositiveInfinity:
		return "Infinity"
	case NegativeInfinity:
		return "-Infinity"
	}
	return PlacePoint(d.Coef.Text(10), d.Scale)
}

// PlacePoint turns the text of an integer into that of the integer × 10^-scale.
func PlacePoint(integer string, scale int) string {
	digits, negative := strings.CutPrefix(integer, "-")
	if scale > 0 {
		digits = strings.Repeat("0", max(0, scale+1-len(digits))) + digits
		point := len(digits) - scale
		digits = digits[:point] + "." + digits[point:]
	}
	if negative {
		return "-" + digits
	}
	return digits
}

// appendKey appends the class, the sign, the decimal exponent and the significant digits.
func (d Decimal) appendKey(dst []byte) []byte {
	dst = append(dst, byte(d.Class-NegativeInfinity))
	if d.Class != Finite {
		return dst
	}
	dst = append(dst, byte(d.Coef.Sign()+1))
	if d.Coef.Sign() == 0 {
		return dst
	}
	digits, negative := strings.CutPrefix(d.Coef.Text(10), "-")
	start := len(dst)
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(digits)-d.Scale)^1<<31)
	dst = append(append(dst, strings.TrimRight(digits, "0")...), 0)
	if negative {
		Invert(dst[start:])
	}
	return dst
}
