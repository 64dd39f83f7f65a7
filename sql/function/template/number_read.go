package template

import (
	"cmp"
	"strings"

	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

// numberReading picks a sign and digits out of a text, one place of the template at a time.
type numberReading struct {
	*numberTemplate
	rest, sign    string
	digits        []byte
	before, after int // the digits on each side of the point
	pastPoint     bool
}

func readNumber(t *numberTemplate, call *function.Call, row int) (types.Value, error) {
	switch {
	case len(t.nodes) == 0:
		return types.Null, nil
	case t.roman || t.scientific:
		return types.Null, sqlerr.Unsupported(`"RN" or "EEEE" for input`)
	}
	r := numberReading{numberTemplate: t, rest: call.Args[0].String(row)}
	for i := 0; i < len(t.nodes) && r.rest != ""; i++ {
		r.read(t.nodes[i].pattern)
	}
	d, err := codec.ParseDecimal(cmp.Or(r.sign, " ") + strings.TrimSuffix(string(r.digits), "."))
	if err == nil {
		d, err = number.Constrain(d, types.Modifier{Set: true, Size: int32(t.whole + t.shift + r.after), Scale: int16(r.after)})
	}
	if err != nil {
		return types.Null, err
	}
	if t.shifted {
		const powerDigits = 16 // PostgreSQL multiplies by power(10, -n), which has so many
		d = d.Mul(types.Decimal{Coef: types.BigPow10(powerDigits), Scale: powerDigits + t.shift})
	}
	return d.Value(), nil
}

func (r *numberReading) at(set string) bool {
	return r.rest != "" && strings.IndexByte(set, r.rest[0]) >= 0
}

// skipDecoration passes up to n characters that cannot be part of a number.
func (r *numberReading) skipDecoration(n int) {
	for ; n > 0 && !r.at("0123456789.,+-"); n-- {
		r.rest = afterCharacter(r.rest)
	}
}

func (r *numberReading) acceptSign(signs string) bool {
	found := r.at(signs)
	if found {
		r.sign, r.rest = strings.Replace(r.rest[:1], "<", "-", 1), r.rest[1:]
	}
	return found
}

var signsOf = map[string]string{"MI": "-", "PL": "+", "SG": "+-"}

func (r *numberReading) read(pattern string) {
	switch pattern {
	case "":
		r.rest = afterCharacter(r.rest)
	case "9", "0", ".":
		r.digitPlace(pattern != ".")
	case ",":
		if !r.fill {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case "L":
		r.skipDecoration(1)
	case "TH":
		if !r.point {
			r.skipDecoration(2)
		}
	case "MI", "PL", "SG":
		if !r.acceptSign(signsOf[pattern]) {
			r.skipDecoration(1)
		}
	}
}

func (r *numberReading) digitPlace(digit bool) {
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.sign == "" && digit && r.before+r.after == 0 && !r.acceptSign("+-") && r.brackets {
		r.acceptSign("<")
	}
	taken := true
	switch {
	case r.at("0123456789") && !r.pastPoint:
		r.before++
	case r.at("0123456789") && r.after < r.fraction:
		r.after++
	case r.at(".") && r.point && !r.pastPoint:
		r.pastPoint = true
	default:
		taken = false
	}
	unsigned := r.sign == "" && r.before+r.after > 0
	switch {
	case taken:
		r.digits, r.rest = append(r.digits, r.rest[0]), r.rest[1:]
		if unsigned && r.anchoredSign {
			r.acceptSign("+-")
		}
	case unsigned && (r.plus || r.minus) && r.acceptSign("+-"):
	case r.rest != "":
		r.rest = r.rest[1:]
	}
}
