// Package numformat declares to_char and to_number for numbers: formatting and
// parsing by a format such as 'FM999,990.00', as PostgreSQL does in the C locale.
package numformat

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	for _, t := range []types.Type{types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric} {
		function.Declare("to_char", types.Text, withNumberFormat(toChar), t, types.Text).Fails(function.AcceptsAnyFirst).Takes(3, itemBytes).Volatility = function.Stable
	}
	function.Declare("to_number", types.Numeric, withNumberFormat(toNumber), types.Text, types.Text).Takes(3, itemBytes).Volatility = function.Stable
}

// withNumberFormat lifts a function of one row and its second argument, which is parsed again only when it changes.
func withNumberFormat(f func(call *function.Call, row int, p *numberFormat) error) function.Kernel {
	return func() function.Body {
		p := &numberFormat{}
		return func(call *function.Call) error {
			for row := range call.Len {
				if text := call.Args[1].String(row); text != p.text {
					parsed, err := parse(strings.Clone(text))
					if err != nil {
						return err
					}
					p = parsed
				}
				if err := cmp.Or(f(call, row, p), call.Env.Poll()); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// itemBytes is the memory of an item in a growing slice.
const itemBytes = 96

// item is a keyword, in upper case, or else one literal character.
type item struct {
	keyword string
	lower   bool
	literal string
}

// keywords has each before those that it starts with.
var keywords = strings.Fields("9 0 . , EEEE FM MI PL PR RN SG SP TH B C D G L S V")

// numberFormat is a parsed format.
type numberFormat struct {
	text  string
	items []item
	// The digit places before the point, after it, and after V.
	whole, fraction, shift int
	// Zeros are shown from the first 0 before the point, if any, to the last 0, counted in places from 1.
	firstZero, lastZero int
	// signAfter is how many places precede S.
	signAfter int

	point, shifted, compact, blank, roman, scientific bool
	anchoredSign, minus, plus, brackets               bool
}

func parse(text string) (*numberFormat, error) {
	p, quoted := &numberFormat{text: text}, false
	for text != "" {
		if it, found := keywordAt(text); found && !quoted {
			if problem := p.conflict(it.keyword); problem != "" {
				return nil, sqlerr.New(sqlerr.SyntaxError, "%s", problem)
			}
			p.note(it.keyword)
			p.items, text = append(p.items, it), text[len(it.keyword):]
			continue
		}
		if text[0] == '"' {
			quoted, text = !quoted, text[1:]
			continue
		}
		if text[0] == '\\' && len(text) > 1 && (quoted || text[1] == '"') {
			text = text[1:]
		}
		_, size := utf8.DecodeRuneInString(text)
		p.items, text = append(p.items, item{literal: text[:size]}), text[size:]
	}
	return p, nil
}

func keywordAt(text string) (item, bool) {
	for _, keyword := range keywords {
		if upper := strings.HasPrefix(text, keyword); upper || strings.HasPrefix(text, strings.ToLower(keyword)) {
			if keyword == "D" {
				keyword = "."
			}
			return item{keyword: keyword, lower: !upper}, true
		}
	}
	return item{}, false
}

// conflict says why a keyword cannot follow those so far, or nothing.
func (p *numberFormat) conflict(keyword string) string {
	otherSign := p.plus || p.minus || p.brackets
	switch {
	case p.scientific && keyword == "EEEE":
		return `cannot use "EEEE" twice`
	case p.scientific:
		return `"EEEE" must be the last pattern used`
	case p.brackets && (keyword == "9" || keyword == "0"):
		return `"` + keyword + `" must be ahead of "PR"`
	case keyword == "." && p.point:
		return "multiple decimal points"
	case keyword == "." && p.shifted, keyword == "V" && p.point:
		return `cannot use "V" and decimal point together`
	case keyword == "S" && p.anchoredSign:
		return `cannot use "S" twice`
	case keyword == "S" && otherSign:
		return `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`
	case p.anchoredSign && (keyword == "MI" || keyword == "PL" || keyword == "SG"):
		return `cannot use "S" and "` + keyword + `" together`
	case keyword == "PR" && (p.anchoredSign || p.plus || p.minus):
		return `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`
	case keyword == "EEEE" && (p.blank || p.compact || p.anchoredSign || otherSign || p.roman || p.shifted):
		return `"EEEE" is incompatible with other formats`
	}
	return ""
}

func (p *numberFormat) note(keyword string) {
	switch keyword {
	case "9", "0":
		p.notePlace(keyword == "0")
	case ".":
		p.point = true
	case "V":
		p.shifted = true
	case "FM":
		p.compact = true
	case "B":
		p.blank = p.blank || p.whole+p.fraction == 0
	case "RN":
		p.roman = true
	case "EEEE":
		p.scientific = true
	case "S":
		p.anchoredSign, p.signAfter = true, p.whole
		if p.point {
			p.signAfter = afterPoint
		}
	case "MI":
		p.minus = true
	case "PL":
		p.plus = true
	case "SG":
		p.minus, p.plus = true, true
	case "PR":
		p.brackets = true
	}
}

// afterPoint is the signAfter of an S that follows the point.
const afterPoint = -1

func (p *numberFormat) notePlace(zero bool) {
	switch {
	case p.shifted && !zero:
		p.shift++
	case p.point:
		p.fraction++
	default:
		p.whole++
	}
	if zero {
		p.lastZero = p.whole + p.fraction
		if p.firstZero == 0 && !p.point {
			p.firstZero = p.whole
		}
	}
}
