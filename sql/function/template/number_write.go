package template

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// figure is a number being laid over a template.
type figure struct {
	numberTemplate
	negative bool
	digits   string // with the point, and without the sign
	padding  int    // the places before digits start
	// last is, under FM, the index of the last of digits to show; otherwise -1.
	last      int
	signFirst bool // an anchored sign goes before the digits
	signed    bool // the sign needs no more writing

	out         []byte
	place, next int // the template's digit place, and the index in digits
	closing     int // the place after which a trailing sign goes
	afterDigit  bool
}

func writeNumber(t *numberTemplate, call *function.Call, row int) (types.Value, error) {
	f, v := figure{numberTemplate: *t, last: -1}, call.Args[0]
	if t.scientific {
		return types.Value{Bytes: t.inScientific(v, row)}, nil
	}
	if t.roman {
		f.numberTemplate = numberTemplate{nodes: t.nodes, fill: t.fill, roman: true}
	}
	f.digits, f.negative = strings.CutPrefix(f.rounded(v, row), "-")
	f.prepare()
	for _, n := range t.nodes {
		if err := f.write(n); err != nil {
			return types.Null, err
		}
	}
	text, _, _ := strings.Cut(string(f.out), "\x00")
	return types.Value{Bytes: text}, nil
}

func exactly(v *vector.Vector, row int) types.Decimal {
	if v.Type.IsInteger() {
		return types.NewDecimal(v.Peek(row).Int, 0)
	}
	return v.Decimal(row)
}

// rounded returns the number's text with the template's digits after the point, but no more than a float has.
func (f *figure) rounded(v *vector.Vector, row int) string {
	f.whole += f.shift
	if v.Layout != types.LayoutFloat64 {
		return exactly(v, row).Mul(types.Decimal{Coef: types.BigPow10(f.shift)}).Round(f.fraction, types.Nearest).String()
	}
	value, precise := v.Peek(row).Float*math.Pow10(f.shift), 15
	if v.Type.Kind == types.KindFloat4 {
		precise = 6
	}
	text := func(value float64, places int) string {
		return strings.Replace(strings.TrimPrefix(strconv.FormatFloat(value, 'f', places, 64), "+"), "Inf", "Infinity", 1)
	}
	f.fraction = max(0, min(f.fraction, precise-len(text(math.Abs(value), 0))))
	return text(value, f.fraction)
}

func (t *numberTemplate) inScientific(v *vector.Vector, row int) string {
	text := ""
	if v.Layout == types.LayoutFloat64 {
		if value := v.Peek(row).Float; !math.IsNaN(value) && !math.IsInf(value, 0) {
			text = strconv.FormatFloat(value, 'e', t.fraction, 64)
		}
	} else if d := exactly(v, row); d.Class == types.Finite {
		exponent := 0
		if d.Sign() != 0 {
			exponent = d.Exponent()
		}
		unit := types.Decimal{Coef: types.BigPow10(max(exponent, 0)), Scale: max(-exponent, 0)}
		text = fmt.Sprintf("%se%+03d", d.Quo(unit, t.fraction, types.Nearest), exponent)
	}
	switch {
	case text == "":
		return " " + strings.Repeat("#", t.whole) + "." + strings.Repeat("#", t.fraction+4)
	case text[0] != '-':
		return " " + text
	}
	return text
}

func (f *figure) prepare() {
	if f.roman {
		n, err := strconv.Atoi(f.digits)
		if f.digits = strings.Repeat("#", 15); err == nil && !f.negative && n >= 1 && n < 4000 {
			f.digits = roman(n)
		}
		return
	}
	whole, _, _ := strings.Cut(f.digits, ".")
	if f.padding = f.whole - len(whole); f.padding < 0 {
		f.padding, f.digits = 0, strings.Repeat("#", f.whole)+"."+strings.Repeat("#", f.fraction)
	}
	f.signFirst = f.anchoredSign && !f.signAfterPoint && f.signAt != f.whole
	if f.signed = f.minus; !f.plus && !f.minus && f.fill && !f.negative {
		f.signed, f.brackets = !f.anchoredSign, false
	}
	if f.fill && f.point && strings.Contains(f.digits, ".") {
		f.last = max(len(strings.TrimRight(f.digits, "0"))-1, min(len(f.digits)-1, f.lastZero-f.padding))
	}
	f.closing = f.whole + f.fraction + vector.Bit(f.point) - 1 - vector.Bit(f.signed && f.padding == 0)
}

// space writes a space, unless FM leaves it out.
func (f *figure) space() {
	if !f.fill {
		f.out = append(f.out, ' ')
	}
}

func (f *figure) either(wanted bool, c byte) {
	if wanted {
		f.out = append(f.out, c)
	} else {
		f.space()
	}
}

func (f *figure) sign() { f.out = append(f.out, "+-"[vector.Bit(f.negative)]) }

func (f *figure) write(n node) error {
	switch n.pattern {
	case "":
		f.out = append(f.out, n.written...)
	case "9", "0", ".":
		if !f.roman {
			f.digitPlace(n.pattern == "0")
		}
	case ",":
		f.either(f.afterDigit, ',')
	case "L":
		f.out = append(f.out, ' ')
	case "MI":
		f.either(f.negative, '-')
	case "PL":
		f.either(!f.negative, '+')
	case "SG":
		f.sign()
	case "RN":
		f.out = fmt.Appendf(f.out, "%*s", 15*vector.Bit(!f.fill), inCaseOf(n.written, f.digits))
	case "TH":
		if f.roman || f.negative || f.point || f.digits[0] == '#' {
			break
		}
		if !isDigit(f.digits[len(f.digits)-1]) {
			return sqlerr.New(sqlerr.InvalidTextRepresentation, `"%s" is not a number`, f.digits)
		}
		f.out = append(f.out, inCaseOf(n.written, ordinalSuffix(f.digits))...)
	}
	return nil
}

func (f *figure) digitPlace(zero bool) {
	zeroFilled := f.firstZero > 0 && f.place+1 >= f.firstZero
	// The 0 of 0.5 is left out, unless FM would then leave only the point.
	bareZero := f.firstZero == 0 && f.next == 0 && f.digits[0] == '0' && f.fraction > 0
	onlyPoint := f.last >= 0 && f.digits[f.last] == '.'
	if !f.signed && (f.place >= f.padding || zeroFilled) && (!bareZero || onlyPoint) {
		f.leadingSign()
	}
	f.afterDigit = false
	switch {
	case f.place < f.padding:
		f.afterDigit = zeroFilled
		f.either(zeroFilled, '0')
	case f.next == len(f.digits):
		if f.last < 0 || zero { // PostgreSQL's result ends where the digits run out
			f.out = append(f.out, 0)
		}
	case f.last >= 0 && f.next > f.last && !zero:
	case bareZero:
		f.either(onlyPoint, '0')
	default:
		f.out, f.afterDigit = append(f.out, f.digits[f.next]), f.digits[f.next] != '.'
	}
	if f.place >= f.padding {
		f.next = min(f.next+1, len(f.digits))
	}
	if f.place == f.closing && f.last != f.next {
		f.trailingSign()
	}
	f.place++
}

func (f *figure) leadingSign() {
	switch {
	case f.anchoredSign && !f.signFirst:
		return
	case f.anchoredSign:
		f.sign()
	case f.brackets:
		f.out = append(f.out, " <"[vector.Bit(f.negative)])
	default:
		f.either(f.negative, '-')
	}
	f.signed = true
}

func (f *figure) trailingSign() {
	if f.signed && f.brackets {
		f.out = append(f.out, " >"[vector.Bit(f.negative)])
	} else if f.anchoredSign && !f.signFirst {
		f.sign()
	}
}
