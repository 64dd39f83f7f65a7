package sheet

import (
	"fmt"
	"regexp"
	"slices"
)

// trim returns the rows without those at either end that the options say are not data.
// If the options are silent, and such a row seems to be there, it asks.
func (l *layout) trim(rows []record, whole bool, options *Options) ([]record, error) {
	const fewest = 3 // to tell an odd row from the others
	if options.Units != nil {
		l.units = *options.Units
	} else if l.header != nil && len(rows) >= fewest && namesUnits(rows[0], rows[1:]) {
		return nil, ambiguous(fmt.Sprintf("line %d looks like a second row of headings", rows[0].line), "unit_rows", "1").WithDetail("With 0 it is loaded as data.")
	}
	if options.Footer != nil {
		l.footer = *options.Footer
	} else if whole && len(rows) >= fewest && isTotal(rows[len(rows)-1]) {
		return nil, errTotal(rows[len(rows)-1])
	} else {
		l.footer = -1
	}
	rows = rows[min(l.units, len(rows)):]
	return rows[:max(0, len(rows)-max(l.footer, 0))], nil
}

// namesUnits reports whether a row has words only above numbers or dates, and none of those itself.
func namesUnits(first record, rest []record) bool {
	words := 0
	for i, c := range first.cells {
		var column, own evidence
		for _, r := range rest {
			if i < len(r.cells) {
				column.add(r.cells[i])
			}
		}
		own.add(c)
		if own.values == 0 {
			words += len(own.markers) // a dash says that a column has no unit
			continue
		} else if own.kind() != asText || column.kind() == asText {
			return false
		}
		words++
	}
	return words > 0 && len(first.cells) > 1
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|summe|gesamt):?$`)

// isTotal reports whether a row starts with such a label, and has only numbers after it.
func isTotal(r record) bool {
	at := slices.IndexFunc(r.cells, func(c cell) bool { return !c.isBlank() })
	if len(r.cells) == 1 || !totalLabel.MatchString(r.cells[at].trimmed()) {
		return false
	}
	return !slices.ContainsFunc(r.cells[at+1:], func(c cell) bool {
		var own evidence
		own.add(c)
		return own.values > 0 && own.kind() != asNumber
	})
}

func errTotal(r record) error {
	return ambiguous(fmt.Sprintf("line %d looks like a row of totals", r.line), "footer_rows", "1").WithDetail("With 0 it is loaded as data.")
}
