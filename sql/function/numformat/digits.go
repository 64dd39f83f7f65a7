package numformat

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// decimalAt reads an integer or a numeric.
func decimalAt(v *vector.Vector, row int) types.Decimal {
	if v.Type.IsInteger() {
		return types.NewDecimal(v.Peek(row).Int, 0)
	}
	return v.Decimal(row)
}

// fixedDigits returns a number as the format rounds it, and the places after the point that its type can fill.
func (p *numberFormat) fixedDigits(v *vector.Vector, row int) (text string, fraction int) {
	if text, fits := p.narrowDigits(v, row); fits {
		return text, p.fraction
	}
	if v.Layout != types.LayoutFloat64 {
		return decimalAt(v, row).Mul(types.Decimal{Coef: types.BigPow10(p.shift)}).Round(p.fraction, types.Nearest).String(), p.fraction
	}
	x, reliable := v.Peek(row).Float*math.Pow10(p.shift), 15
	if v.Type.Is(types.KindFloat4) {
		x, reliable = float64(float32(x)), 6
	}
	format := func(x float64, places int) string {
		if math.IsInf(x, 0) {
			return types.Decimal{Class: types.DecimalClass(math.Copysign(1, x))}.String()
		}
		return strconv.FormatFloat(x, 'f', places, 64)
	}
	fraction = min(p.fraction, max(reliable-len(format(math.Abs(x), 0)), 0))
	return format(x, fraction), fraction
}

// narrowDigits is fixedDigits for an exact number, if int64 holds it before and after.
func (p *numberFormat) narrowDigits(v *vector.Vector, row int) (string, bool) {
	added := p.shift + p.fraction - int(v.Scale)
	if !v.IsIntegral() || added > types.MaxScale {
		return "", false
	}
	coef, fits := types.Int128From(v.Integer(row)).MulChecked(types.Pow10[max(added, 0)])
	coef = coef.Quo(types.Pow10[max(-added, 0)], types.Nearest)
	if !fits || !coef.IsInt64() {
		return "", false
	}
	return types.PlacePoint(strconv.FormatInt(int64(coef.Lo), 10), p.fraction), true
}

// overflow is what stands for a number that does not fit.
func overflow(whole, fraction int) string {
	return strings.Repeat("#", whole) + "." + strings.Repeat("#", fraction)
}

func (p *numberFormat) scientificDigits(v *vector.Vector, row int) string {
	text := " " + overflow(p.whole, p.fraction+len("e+00"))
	if v.Layout == types.LayoutFloat64 || v.Type.Is(types.KindInt4) {
		value := v.Peek(row)
		if v.Layout != types.LayoutFloat64 {
			value.Float = float64(value.Int)
		}
		if math.Abs(value.Float) <= math.MaxFloat64 {
			text = fmt.Sprintf("% .*e", p.fraction, value.Float)
		}
	} else if d := decimalAt(v, row); d.Class == types.Finite {
		exponent := 0
		if d.Sign() != 0 {
			exponent = d.Exponent()
		}
		d.Scale += exponent
		text = fmt.Sprintf("%se%+03d", d.Round(p.fraction, types.Nearest), exponent)
		if d.Sign() >= 0 {
			text = " " + text
		}
	}
	return text
}

// romanWidth is the length of the longest numeral.
const romanWidth = 15

// romanDigits fails, as a cast does, for an exact number that is no integer's.
func romanDigits(env *function.Env, v *vector.Vector, row int) (string, error) {
	n := math.RoundToEven(v.Peek(row).Float)
	if v.Layout != types.LayoutFloat64 {
		cast := function.Call{Env: env, Len: 1, Args: []*vector.Vector{new(v.Slice(row, row+1))}, Out: vector.NewBuilder(types.Int4, nil)}
		if err := number.Conversion(v.Type, types.Int4)()(&cast); err != nil {
			return "", err
		}
		n = float64(cast.Out.Vector().Peek(0).Int)
	}
	if math.IsNaN(n) || n < 1 || n > 3999 {
		return strings.Repeat("#", romanWidth), nil
	}
	var numeral strings.Builder
	values := [...]float64{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, letters := range strings.Fields("M CM D CD C XC L XL X IX V IV I") {
		for ; n >= values[i]; n -= values[i] {
			numeral.WriteString(letters)
		}
	}
	return numeral.String(), nil
}
