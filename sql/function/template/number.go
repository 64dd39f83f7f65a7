package template

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

var numberPatterns = strings.Fields(", . 0 9 B C D EEEE FM G L MI PL PR RN SG SP S TH V")

// numberTemplate is a template for numbers, with what its patterns add up to.
type numberTemplate struct {
	nodes                  []node
	whole, fraction, shift int // digits before the point, after it, and after V
	firstZero, lastZero    int // the digits, from 1, that are 0; firstZero only before the point
	signAt                 int // the digits before S

	point, shifted, fill, blank, roman, scientific bool
	anchoredSign, plus, minus, brackets            bool
	signAfterPoint                                 bool
}

// conflicts lists the patterns that may not follow each pattern.
var conflicts = map[string]string{
	".": ". V", "V": ".", "S": "S MI PL SG PR", "MI": "S PR", "PL": "S PR", "SG": "S PR", "PR": "S 9 0",
}

func compileNumber(source string) (*numberTemplate, error) {
	t := new(numberTemplate)
	for source != "" {
		var n node
		if n, source = cutPattern(source, numberPatterns); n.pattern == "" {
			t.nodes, source = cutLiterals(t.nodes, source)
			continue
		}
		switch n.pattern { // the C locale's marks are the plain ones
		case "D":
			n.pattern = "."
		case "G":
			n.pattern = ","
		}
		if err := t.add(n); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (t *numberTemplate) add(n node) error {
	switch {
	case t.scientific:
		return sqlerr.New(sqlerr.SyntaxError, `"EEEE" must be the last pattern used`)
	case n.pattern == "EEEE" && (t.blank || t.fill || t.anchoredSign || t.brackets || t.minus || t.plus || t.roman || t.shifted):
		return sqlerr.New(sqlerr.SyntaxError, `"EEEE" is incompatible with other formats`)
	}
	for _, earlier := range t.nodes {
		if excluded := conflicts[earlier.pattern]; excluded != "" && slices.Contains(strings.Fields(excluded), n.pattern) {
			return sqlerr.New(sqlerr.SyntaxError, `cannot use "%s" after "%s"`, n.written, earlier.written)
		}
	}
	switch t.nodes = append(t.nodes, n); n.pattern {
	case "9", "0":
		t.addDigit(n.pattern == "0")
	case ".":
		t.point = true
	case "V":
		t.shifted = true
	case "FM":
		t.fill = true
	case "B":
		t.blank = true
	case "RN":
		t.roman = true
	case "EEEE":
		t.scientific = true
	case "S":
		t.anchoredSign, t.signAt, t.signAfterPoint = true, t.whole, t.point
	case "MI", "PL", "SG":
		t.minus, t.plus = t.minus || n.pattern != "PL", t.plus || n.pattern != "MI"
	case "PR":
		t.brackets = true
	}
	return nil
}

func (t *numberTemplate) addDigit(zero bool) {
	switch {
	case t.shifted && !zero:
		t.shift++
	case t.point:
		t.fraction++
	default:
		t.whole++
	}
	if zero {
		t.lastZero = t.whole + t.fraction
	}
	if zero && t.firstZero == 0 && !t.point {
		t.firstZero = t.whole
	}
}
