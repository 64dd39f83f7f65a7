package codec

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

var leadingFloat = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

func parseFloat(text string, t types.Type) (float64, error) {
	bits := 8 * int(t.Kind.Info().Size)
	if f, err := strconv.ParseFloat(text, bits); err == nil && (f != 0 || text == "0") && strings.IndexByte(text, '_') < 0 {
		return f, nil
	}
	trimmed := strings.Trim(text, spaces)
	number, exponent := trimmed, "eE"
	switch _, unsigned := cutSign(number); {
	case strings.EqualFold(unsigned, "nan"):
		return math.NaN(), nil
	case strings.ContainsAny(number, "xX"):
		exponent = "pP"
		if !strings.ContainsAny(number, exponent) {
			number += "p0"
		}
	}
	f, err := strconv.ParseFloat(number, bits)
	if errors.Is(err, strconv.ErrSyntax) || strings.Contains(number, "_") {
		if start := leadingFloat.FindString(number); start != "" { // its range is checked before what follows it
			if _, err := parseFloat(start, t); err != nil {
				return 0, err
			}
		}
		return 0, invalidSyntax(t, text)
	}
	if at := strings.IndexAny(number, exponent); at >= 0 {
		number = number[:at]
	}
	if underflow := f == 0 && strings.Trim(number, "+-0.xX") != ""; underflow || err != nil {
		return 0, sqlerr.New(sqlerr.NumericValueOutOfRange, `"%s" is out of range for type %s`, trimmed, t)
	}
	return f, nil
}

// floatFormat prints floats of a width that surely keeps so many digits, under extra_float_digits.
type floatFormat struct{ bits, digits, extra int }

func (format floatFormat) append(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case format.extra <= 0:
		return strconv.AppendFloat(dst, f, 'g', max(1, format.digits+format.extra), format.bits)
	case size >= math.Pow10(format.digits):
		return format.appendLarge(dst, f)
	case size != 0 && size < format.round(1e-4):
		return strconv.AppendFloat(dst, f, 'e', -1, format.bits)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, format.bits)
}

func (format floatFormat) round(f float64) float64 {
	if format.bits == 32 {
		return float64(float32(f))
	}
	return f
}

// appendLarge adds digits while the shortest form lies exactly halfway between two
// floats: Go relies on ties rounding to even there, and PostgreSQL does not.
func (format floatFormat) appendLarge(dst []byte, f float64) []byte {
	start := len(dst)
	dst = strconv.AppendFloat(dst, f, 'e', -1, format.bits)
	mantissa := 53
	if format.bits == 32 {
		mantissa = 24
	}
	for math.Abs(f) >= math.Ldexp(1, mantissa) {
		text := string(dst[start:])
		exact, _ := new(big.Rat).SetString(text)
		if n := exact.Num(); !exact.IsInt() || n.BitLen()-int(n.TrailingZeroBits()) != mantissa+1 {
			break
		}
		digits := strings.IndexByte(text, 'e') - strings.Count(text, "-") - strings.Count(text, ".")
		dst = strconv.AppendFloat(dst[:start], f, 'e', digits, format.bits)
	}
	return dst
}
