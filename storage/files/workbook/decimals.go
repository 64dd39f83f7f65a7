package workbook

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	decimal = regexp.MustCompile(`^-?\d+\.\d+$`)
	// thousands matches a decimal that would be a thousand times as much where the decimal mark is a comma.
	thousands = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

// decimals is the set of a workbook's numbers that look like thousands, by their digits. The library streams
// a number and a text that spells it alike, so this is how 1.234 that is a number is told from one that was typed as text.
type decimals []bool

func digitsOfThousands(text string) (digits int, matched bool) {
	if len(text) < len("1.234") || text[len(text)-4] != '.' || !thousands.MatchString(text) {
		return 0, false
	}
	digits, _ = strconv.Atoi(strings.Replace(strings.TrimPrefix(text, "-"), ".", "", 1))
	return digits, true
}

// add takes the value of a numeric cell, as it is stored.
func (d *decimals) add(stored string) {
	if !strings.ContainsAny(stored, ".eE") {
		return
	}
	number, _ := strconv.ParseFloat(stored, 64) // 0 is not wanted
	if digits, matched := digitsOfThousands(strconv.FormatFloat(number, 'f', -1, 64)); matched {
		if *d == nil {
			*d = make(decimals, 1_000_000)
		}
		(*d)[digits] = true
	}
}

// IsDecimal reports whether a cell of Next is sure to have a decimal point, whatever mark the sheet's text uses.
func (s *Sheet) IsDecimal(cell string) bool {
	if digits, matched := digitsOfThousands(cell); matched {
		return s.decimals != nil && s.decimals[digits]
	}
	return strings.Contains(cell, ".") && decimal.MatchString(cell)
}
