package numformat

import (
	"bytes"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func toChar(call *function.Call, row int, p *numberFormat) (err error) {
	value := call.Args[0]
	if p.scientific {
		call.Out.AppendString(p.scientificDigits(value, row))
		return nil
	}
	f := formatter{numberFormat: *p}
	if !p.roman {
		f.prepare(value, row)
	} else if f.digits, err = romanDigits(call.Env, value, row); err != nil {
		return err
	}
	for _, it := range p.items {
		if err := f.write(it); err != nil {
			return err
		}
	}
	text, _, _ := bytes.Cut(f.out, []byte{endOfDigits})
	call.Out.AppendBytes(text)
	return nil
}

// endOfDigits is written by a place that has no digit left, and ends the result there.
const endOfDigits = 0

// formatter deals the characters of one number to the places of a format, of which the point is one.
type formatter struct {
	numberFormat
	digits string // without the sign
	sign   byte
	// padding is how many places come before the first digit.
	padding int
	// significant is how many of the digits must be shown; the rest only where there is a 0.
	significant int
	// closing is the place after which a trailing sign goes.
	closing int

	out             []byte
	place, next     int
	signed, inDigit bool
}

func (f *formatter) prepare(value *vector.Vector, row int) {
	var negative bool
	f.digits, f.fraction = f.fixedDigits(value, row)
	f.digits, negative = strings.CutPrefix(f.digits, "-")
	f.sign, f.whole = "+-"[vector.Bit(negative)], f.whole+f.shift
	whole, _, _ := strings.Cut(f.digits, ".")
	f.padding = f.whole - len(whole)
	if f.padding < 0 {
		f.digits, f.padding = overflow(f.whole, f.fraction), 0
	}
	f.significant = len(f.digits) + len(f.items)
	if f.compact && f.point && strings.Contains(f.digits, ".") {
		f.significant = max(len(strings.TrimRight(f.digits, "0")), min(len(f.digits), f.lastZero-f.padding+1))
	}
	f.brackets = f.brackets && (negative || !f.compact || f.plus || f.minus)
	f.signed = f.minus || !f.plus && !negative && f.compact && !f.anchoredSign
	if f.signAfter == f.whole {
		f.signAfter = afterPoint
	}
	f.closing = f.whole + f.fraction + vector.Bit(f.point) - 2 + vector.Bit(!f.signed || f.padding > 0)
}

func (f *formatter) write(it item) error {
	switch it.keyword {
	case "":
		f.out = append(f.out, it.literal...)
	case "9", "0", ".":
		if !f.roman {
			f.writePlace(it.keyword == "0")
		}
	case ",", "G":
		f.writeIf(f.inDigit, ',')
	case "L":
		f.out = append(f.out, ' ')
	case "MI":
		f.writeIf(f.sign == '-', '-')
	case "PL":
		f.writeIf(f.sign == '+', '+')
	case "SG":
		f.out = append(f.out, f.sign)
	case "RN":
		if !f.compact {
			f.out = append(f.out, strings.Repeat(" ", romanWidth-len(f.digits))...)
		}
		f.writeCased(f.digits, it.lower)
	case "TH":
		return f.writeOrdinal(it.lower)
	}
	return nil
}

// writeIf writes c, or else the space that it would have taken.
func (f *formatter) writeIf(wanted bool, c byte) {
	if wanted {
		f.out = append(f.out, c)
	} else if !f.compact {
		f.out = append(f.out, ' ')
	}
}

func (f *formatter) writeCased(text string, lower bool) {
	if lower {
		text = strings.ToLower(text)
	}
	f.out = append(f.out, text...)
}

func (f *formatter) writeOrdinal(lower bool) error {
	if f.roman || f.digits[0] == '#' || f.sign == '-' || f.point {
		return nil
	}
	units, suffix := f.digits[len(f.digits)-1]-'0', "TH"
	if units > 9 {
		return sqlerr.New(sqlerr.InvalidTextRepresentation, `"%s" is not a number`, f.digits)
	}
	if teen := strings.HasSuffix(f.digits[:len(f.digits)-1], "1"); !teen && units <= 3 {
		suffix = [...]string{"TH", "ST", "ND", "RD"}[units]
	}
	f.writeCased(suffix, lower)
	return nil
}

func (f *formatter) writePlace(zero bool) {
	padded := f.firstZero > 0 && f.place >= f.firstZero-1
	// The 0 of 0.5 is left out, but not that of a bare "0.".
	loneZero := f.firstZero == 0 && f.next == 0 && f.digits[0] == '0' && f.fraction > 0
	bare := f.significant <= len(f.digits) && f.digits[f.significant-1] == '.'
	if !f.signed && (padded || f.place >= f.padding) && (!loneZero || bare) {
		f.writeLeadingSign()
	}
	f.inDigit = false
	if f.place < f.padding {
		f.inDigit = padded
		f.writeIf(padded, '0')
	} else {
		digit := byte(endOfDigits)
		if f.next < len(f.digits) {
			digit = f.digits[f.next]
		}
		switch {
		case digit == '.':
			f.out = append(f.out, digit)
		case f.next >= f.significant && !zero:
		case loneZero:
			f.writeIf(bare, '0')
		default:
			f.out, f.inDigit = append(f.out, digit), true
		}
		f.next = min(f.next+1, len(f.digits))
	}
	if f.place == f.closing {
		f.writeTrailingSign()
	}
	f.place++
}

func (f *formatter) writeLeadingSign() {
	switch {
	case f.anchoredSign && f.signAfter == afterPoint:
		return
	case f.anchoredSign:
		f.out = append(f.out, f.sign)
	case f.brackets:
		f.out = append(f.out, " <"[vector.Bit(f.sign == '-')])
	default:
		f.writeIf(f.sign == '-', '-')
	}
	f.signed = true
}

func (f *formatter) writeTrailingSign() {
	if f.signed && f.brackets {
		f.out = append(f.out, " >"[vector.Bit(f.sign == '-')])
	} else if f.anchoredSign && f.signAfter == afterPoint {
		f.out = append(f.out, f.sign)
	}
}
