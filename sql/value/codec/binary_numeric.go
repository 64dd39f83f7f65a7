package codec

import (
	"bytes"
	"math/big"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A binary numeric is four 16-bit words (the number of digits, the power of the
// first, the sign and the scale) and then its digits in base 10,000.
const (
	numericNegative         = 0x4000
	numericNaN              = 0xc000
	numericPositiveInfinity = 0xd000
	numericNegativeInfinity = 0xf000
	numericGroup            = 4
)

var specialSigns = map[types.DecimalClass]int{
	types.NaN: numericNaN, types.PositiveInfinity: numericPositiveInfinity, types.NegativeInfinity: numericNegativeInfinity,
}

func binaryNumericParser(t types.Type) *Parser {
	return &Parser{one: func(data string, out *vector.Builder) error {
		d, err := readNumeric(&wire{rest: data})
		if err != nil {
			return err
		}
		return appendFitted(out, d, t.Mod)
	}}
}

func readNumeric(w *wire) (types.Decimal, error) {
	invalid := func(part string) (types.Decimal, error) {
		return types.Decimal{}, sqlerr.New(sqlerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, part)
	}
	count, weight, sign, scale := int(w.uint(2)), int(int16(w.uint(2))), int(w.uint(2)), int(w.uint(2))
	coef, base := new(big.Int), big.NewInt(10000)
	for i := 0; i < count && !w.short; i++ {
		digit := int64(w.uint(2))
		if digit >= 10000 {
			return invalid("digit")
		}
		coef.Add(coef.Mul(coef, base), big.NewInt(digit))
	}
	for class, special := range specialSigns {
		if sign == special {
			return types.Decimal{Class: class}, w.finish()
		}
	}
	switch {
	case scale > maxFractionDigits:
		return invalid("scale")
	case sign == numericNegative:
		coef.Neg(coef)
	case sign != 0:
		return invalid("sign")
	}
	if shift := (weight-count+1)*numericGroup + scale; shift >= 0 {
		coef.Mul(coef, types.BigPow10(shift))
	} else {
		coef.Quo(coef, types.BigPow10(-shift))
	}
	return types.Decimal{Coef: coef, Scale: scale}, w.finish()
}

func binaryNumericPrinter() *Printer {
	var text, digits []byte
	return &Printer{func(dst []byte, v *vector.Vector, row int) []byte {
		if !v.IsScaled() {
			if sign, special := specialSigns[v.Decimal(row).Class]; special {
				return appendGroups(dst, nil, 0, sign, sign>>7&0x3f) // PostgreSQL reads a scale out of the sign's bits
			}
		}
		text = appendNumeric(text[:0], v, row)
		unsigned, negative := bytes.CutPrefix(text, []byte("-"))
		whole, fraction, _ := bytes.Cut(unsigned, []byte("."))
		digits = append(append(digits[:0], "000"[:-len(whole)&3]...), whole...)
		weight := len(digits)/numericGroup - 1
		digits = append(append(digits, fraction...), "000"[:-len(fraction)&3]...)
		return appendGroups(dst, digits, weight, numericNegative*vector.Bit(negative), len(fraction))
	}}
}

func appendGroups(dst, digits []byte, weight, sign, scale int) []byte {
	zero := []byte("0000")
	for bytes.HasSuffix(digits, zero) {
		digits = digits[:len(digits)-numericGroup]
	}
	for ; bytes.HasPrefix(digits, zero); weight-- {
		digits = digits[numericGroup:]
	}
	if len(digits) == 0 {
		weight = 0
	}
	for _, word := range [...]int{len(digits) / numericGroup, weight, sign, scale} {
		dst = appendInt16(dst, word)
	}
	for ; len(digits) > 0; digits = digits[numericGroup:] {
		dst = appendInt16(dst, int(digits[0])*1000+int(digits[1])*100+int(digits[2])*10+int(digits[3])-'0'*1111)
	}
	return dst
}
