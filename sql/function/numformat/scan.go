package numformat

import (
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/number"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
)

func toNumber(call *function.Call, row int, p *numberFormat) error {
	switch {
	case p.text == "":
		call.Out.AppendNull()
		return nil
	case p.scientific:
		return sqlerr.New(sqlerr.FeatureNotSupported, `"EEEE" not supported for input`)
	case p.roman:
		return sqlerr.New(sqlerr.FeatureNotSupported, `"RN" not supported for input`)
	}
	s := scanner{numberFormat: p, rest: call.Args[0].String(row), sign: noSign}
	for _, it := range p.items {
		if s.rest != "" {
			s.read(it)
		}
	}
	d, err := codec.ParseDecimal(string(s.sign) + strings.TrimSuffix(string(s.digits), "."))
	if err != nil {
		return err
	}
	if d, err = number.Constrain(d, types.Modifier{Set: true, Size: int32(p.whole + p.shift + d.Scale), Scale: int16(d.Scale)}); err != nil {
		return err
	}
	if p.shifted {
		// The scale is that of multiplying by power(10, -shift).
		const powerScale = 16
		d = d.Mul(types.NewDecimal(1, p.shift).Round(powerScale+p.shift, types.Nearest))
	}
	call.Out.AppendDecimal(d)
	return nil
}

const noSign = ' '

// scanner collects a sign and digits from text, as forgivingly as PostgreSQL.
type scanner struct {
	*numberFormat
	rest   string
	sign   byte
	digits []byte

	afterPoint    bool
	count, places int // digits in all, and after the point
}

func (s *scanner) read(it item) {
	switch it.keyword {
	case "":
		s.skip()
	case "9", "0", ".":
		s.readPlace(it.keyword != ".")
	case ",", "G":
		if !s.compact {
			s.rest = strings.TrimPrefix(s.rest, ",")
		}
	case "L":
		s.skipDecoration()
	case "TH":
		if !s.point {
			s.skipDecoration()
			s.skipDecoration()
		}
	case "MI", "PL", "SG":
		if !s.takeSign(map[string]string{"MI": "-", "PL": "+", "SG": "+-"}[it.keyword]) {
			s.skipDecoration()
		}
	}
}

func (s *scanner) skip() {
	_, size := utf8.DecodeRuneInString(s.rest)
	s.rest = s.rest[size:]
}

// at reports whether the next character is one of these.
func (s *scanner) at(characters string) bool {
	return s.rest != "" && strings.IndexByte(characters, s.rest[0]) >= 0
}

const decimalDigits = "0123456789"

func (s *scanner) skipDecoration() {
	if !s.at(decimalDigits + ".,+-") {
		s.skip()
	}
}

func (s *scanner) takeSign(signs string) bool {
	if !s.at(signs) {
		return false
	}
	s.sign, s.rest = s.rest[0], s.rest[1:]
	if s.sign == '<' {
		s.sign = '-'
	}
	return true
}

// readPlace takes one character, whatever it is, and a space or a sign beside it.
func (s *scanner) readPlace(forDigit bool) {
	s.rest = strings.TrimPrefix(s.rest, " ")
	if s.sign == noSign && forDigit && s.count == 0 && !s.takeSign("+-") && s.brackets {
		s.takeSign("<")
	}
	switch {
	case s.rest == "":
		return
	case s.at(decimalDigits) && s.afterPoint && s.places == s.fraction:
		s.skip()
		return
	case s.at(decimalDigits):
		s.count++
		if s.afterPoint {
			s.places++
		}
	case s.at(".") && s.point && !s.afterPoint:
		s.afterPoint = true
	default:
		if s.sign != noSign || s.count == 0 || !s.plus && !s.minus || !s.takeSign("+-") {
			s.rest = s.rest[1:]
		}
		return
	}
	s.digits, s.rest = append(s.digits, s.rest[0]), s.rest[1:]
	if s.sign == noSign && s.count > 0 && s.anchoredSign {
		s.takeSign("+-")
	}
}
