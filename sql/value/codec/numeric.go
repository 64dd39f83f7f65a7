package codec

import (
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// PostgreSQL's limits on the digits before and after a numeric's point.
const (
	maxWholeDigits    = 131072
	maxFractionDigits = 16383
)

// int64Digits is how many digits always fit in an int64.
const int64Digits = 18

type numericReader struct {
	env *function.Env
	Parser
	typ     types.Type
	scratch []int64
}

// slowBits is the size of a number that takes long to read, though it may be as short as 1e131071.
const slowBits = 1 << 10

func numericParser(env *function.Env, t types.Type) *Parser {
	r := &numericReader{typ: t, env: env}
	r.one = r.parse
	if t.Mod.Set && t.Mod.Scale >= 0 && t.Mod.Scale <= int64Digits {
		r.column = r.parseColumn
	}
	return &r.Parser
}

func (r *numericReader) parse(text string, out *vector.Builder) error {
	if !r.typ.Mod.Set {
		if coef, scale, ok := plainDecimal(text); ok {
			out.AppendScaled(types.Int128From(coef), uint8(scale))
			return nil
		}
	} else if coef, ok := scaledDecimal(text, r.typ.Mod); ok {
		out.AppendScaled(types.Int128From(coef), uint8(r.typ.Mod.Scale))
		return nil
	}
	d, err := ParseDecimal(text)
	if err != nil {
		return err
	} else if d.Class == types.Finite && d.Coef.BitLen() > slowBits && r.env.Context.Err() != nil {
		return r.env.Context.Err()
	}
	return appendFitted(out, d, r.typ.Mod)
}

func appendFitted(out *vector.Builder, d types.Decimal, mod types.Modifier) error {
	d, err := number.Constrain(d, mod)
	if err == nil {
		out.AppendDecimal(d)
	}
	return err
}

func (r *numericReader) parseColumn(texts []string, nulls []bool, out *vector.Builder) (int, error) {
	mod := r.typ.Mod
	if held := out.Vector(); held.Layout != types.LayoutInt64 || int16(held.Scale) != mod.Scale {
		return r.rowByRow(texts, nulls, out)
	}
	r.scratch = vector.Sized(r.scratch, len(texts))
	for i, text := range texts {
		coef, ok := scaledDecimal(text, mod)
		if !ok && (nulls == nil || !nulls[i]) {
			return r.rowByRow(texts, nulls, out)
		}
		r.scratch[i] = coef
	}
	copy(vector.Extend[int64](out, len(texts)), r.scratch)
	markNulls(out, nulls, len(texts))
	return len(texts), nil
}

// plainDecimal reads an optional minus and up to 18 characters: digits and at most one point.
func plainDecimal(text string) (coef int64, scale int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if uint(len(text)-1) >= int64Digits {
		return 0, 0, false
	}
	pointed := false
	for i := range len(text) {
		if digit := text[i] - '0'; digit <= 9 {
			coef = coef*10 + int64(digit)
		} else if text[i] == '.' && !pointed && len(text) > 1 {
			pointed, scale = true, len(text)-1-i
		} else {
			return 0, 0, false
		}
	}
	if negative {
		coef = -coef
	}
	return coef, scale, true
}

// scaledDecimal reads a plain decimal that fits mod, and an int64 at its scale, without rounding.
func scaledDecimal(text string, mod types.Modifier) (int64, bool) {
	coef, scale, ok := plainDecimal(text)
	missing := int(mod.Scale) - scale
	room := min(int(mod.Size), int64Digits) - missing
	if !ok || missing < 0 || room < 0 || max(coef, -coef) >= int64(types.Pow10[room].Lo) {
		return 0, false
	}
	return coef * int64(types.Pow10[missing].Lo), true
}

// ParseDecimal reads any spelling of a numeric.
func ParseDecimal(text string) (types.Decimal, error) {
	sign, rest := cutSign(strings.ToLower(strings.Trim(text, spaces)))
	infinite := rest == "inf" || rest == "infinity"
	switch {
	case rest == "nan" && sign == "":
		return types.Decimal{Class: types.NaN}, nil
	case infinite && sign == "-":
		return types.Decimal{Class: types.NegativeInfinity}, nil
	case infinite:
		return types.Decimal{Class: types.PositiveInfinity}, nil
	}
	base, digits, ok := integerDigits(rest)
	scale := 0
	if !ok {
		base = 10
		digits, scale, ok = decimalDigits(rest)
		if !ok {
			return types.Decimal{}, invalidSyntax(types.Numeric, text)
		}
	}
	significant := len(strings.TrimLeft(digits, "0"))
	if scale > maxFractionDigits || scale <= -1<<29 || significant > 0 && significant-scale > maxWholeDigits {
		return types.Decimal{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "value overflows numeric format")
	}
	coef, _ := new(big.Int).SetString(sign+digits, base)
	if scale < 0 && significant > 0 {
		coef.Mul(coef, types.BigPow10(-scale))
	}
	return types.Decimal{Coef: coef, Scale: max(scale, 0)}, nil
}

// decimalDigits reads an unsigned number with a point or an exponent as digits × 10^-scale.
func decimalDigits(text string) (digits string, scale int, ok bool) {
	mantissa, exponent, scientific := strings.Cut(text, "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	whole, wholeOK := groupedDigits(whole, 10)
	fraction, fractionOK := groupedDigits(fraction, 10)
	digits, scale = whole+fraction, len(fraction)
	if scientific {
		sign, rest := cutSign(exponent)
		rest, ok = groupedDigits(rest, 10)
		power, _ := strconv.ParseInt(sign+rest, 10, 32) // saturates, which the caller refuses
		if overflows := max(power, -power) >= 1<<30; rest == "" || !ok && !overflows {
			return "", 0, false
		}
		scale -= int(power)
	}
	return digits, scale, wholeOK && fractionOK && digits != ""
}

func appendNumeric(dst []byte, v *vector.Vector, row int) []byte {
	if !v.IsScaled() {
		return append(dst, v.Decimal(row).String()...)
	}
	var scratch [2 * types.MaxScale]byte
	coef := v.Scaled(row)
	if coef.Hi < 0 {
		dst, coef = append(dst, '-'), coef.Neg()
	}
	digits := appendUint128(scratch[:0], uint64(coef.Hi), coef.Lo)
	whole := len(digits) - int(v.Scale)
	if whole > 0 {
		dst, digits = append(dst, digits[:whole]...), digits[whole:]
	} else {
		dst = append(dst, '0')
	}
	shown := int(v.ShownScale(row))
	if shown == 0 {
		return dst
	}
	dst = append(dst, '.')
	end := len(dst) + shown
	for ; whole < 0; whole++ {
		dst = append(dst, '0')
	}
	return append(dst, digits...)[:end]
}

// appendUint128 appends a magnitude of at most 2^127.
func appendUint128(dst []byte, hi, lo uint64) []byte {
	if hi == 0 {
		return strconv.AppendUint(dst, lo, 10)
	}
	upper, lower := bits.Div64(hi, lo, 1e19)
	dst = append(strconv.AppendUint(dst, upper, 10), "0000000000000000000"...)
	for i := len(dst) - 1; lower > 0; i, lower = i-1, lower/10 {
		dst[i] += byte(lower % 10)
	}
	return dst
}
