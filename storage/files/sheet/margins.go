package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// trim returns the rows without those at either end that the options say are not data.
// If the options are silent, and such a row seems to be there, it asks.
func (l *layout) trim(rows []record, whole bool, options *Options) ([]record, error) {
	if options.Units != nil {
		l.units = *options.Units
	} else if n := l.countHeadings(rows); n > 0 {
		return nil, ask(rows[0].describe(), choice{"more of the header", fmt.Sprint("unit_rows ", n)}, choice{"data", "unit_rows 0"})
	}
	if l.units > 0 && len(rows) > 0 {
		l.subheader = rows[0]
	}
	rows, l.footer = rows[min(l.units, len(rows)):], -1
	if options.Footer != nil {
		l.footer = *options.Footer
	}
	if !whole {
		return rows, nil
	}
	return rows[:max(0, len(rows)-max(l.footer, 0))], l.checkFooter(rows)
}

// countHeadings returns how many of the first rows look like units, or further rows of the header.
func (l *layout) countHeadings(rows []record) int {
	const most, fewestBelow = 3, 2
	if l.header == nil || l.width == 1 {
		return 0
	}
	rows = rows[:min(len(rows), witnessRows)]
	hasValues := func(r record) bool {
		return slices.ContainsFunc(r.cells, func(c cell) bool { return evidenceOf(c).kind() != asText })
	}
	for n := 1; n <= most && n+fewestBelow <= len(rows) && !hasValues(rows[n-1]); n++ {
		if r := rows[n-1]; len(compare(r, rows[n:]).words) > 0 || n == 1 && isDashes(r) {
			return n
		}
	}
	// Headings may be years, if they leave the first column to the rows' labels.
	if len(rows) > 1 && l.fillsMergedCells(rows[0]) && (!hasValues(rows[0]) || rows[0].at(0).isBlank() && !rows[1].at(0).isBlank()) {
		return 1
	}
	return 0
}

// fillsMergedCells reports whether a row has a name under each of the header's gaps, and a gap under one of its names.
func (l *layout) fillsMergedCells(r record) bool {
	filled, left := 0, 0
	for i, name := range l.header {
		switch blank := r.at(i).isBlank(); {
		case name == "" && i > 0 && blank:
			return false
		case name == "" && i > 0:
			filled++
		case blank:
			left++
		}
	}
	return filled > 0 && left > 0
}

// isDashes reports whether a row only underlines the header, or says that no column has a unit.
func isDashes(r record) bool {
	return !slices.ContainsFunc(r.cells, func(c cell) bool { return strings.Trim(c.text, "-= ") != "" })
}

// longestFooter is how many of the last rows are looked at.
const longestFooter = 50

// checkFooter asks about totals and notes at the end of some last rows, unless the options have spoken for them.
func (l *layout) checkFooter(rows []record) error {
	if l.footer >= 0 {
		return nil
	}
	rows = rows[max(0, len(rows)-longestFooter):]
	start := len(rows)
	for at := len(rows) - 1; at > 0; at-- {
		r := rows[at]
		if at > 1 && isTotal(r) || l.isSparse(r) && l.startsNotes(r, rows[at-1]) {
			start = at
		} else if !l.isSparse(r) {
			break
		}
	}
	if start == len(rows) {
		return nil
	}
	return ask(rows[start].describe(), choice{"the start of totals or notes", fmt.Sprint("footer_rows ", len(rows)-start)}, choice{"data", "footer_rows 0"})
}

// isSparse reports whether a row starts with text, and has too little after it to be plainly data.
func (l *layout) isSparse(r record) bool {
	return !r.cells[0].isBlank() && evidenceOf(r.cells[0]).kind() == asText && (r.filled() == 1 || 2*r.filled() <= l.width)
}

var (
	noteLabel  = regexp.MustCompile(`(?i)^((data )?sources?|(foot)?notes?|quellen?|fuente|fonte|bron) ?:|^(generated|exported|created|downloaded|last updated)\b.*\d|^(©|\*+ ?\w|# |\(\d+ rows?\b)`)
	totalLabel = regexp.MustCompile(`(?i)^(grand |sub)?(totals?|sum|summe|gesamt):?$`)
)

// startsNotes reports whether a sparse row is set apart from the one above it.
func (l *layout) startsNotes(r, above record) bool {
	text, aboveText := r.cells[0].trimmed(), above.cells[0].trimmed()
	setOff, labelled := r.afterGap && !above.afterGap, noteLabel.MatchString(text)
	if l.width == 1 {
		return setOff && labelled
	}
	const wordsOfProse = 5
	prose := len(strings.Fields(text)) >= wordsOfProse && len(text) > 2*len(aboveText)
	return setOff || labelled || r.filled() == 1 && (prose || evidenceOf(above.cells[0]).kind() != asText)
}

// isTotal reports whether a row starts with such a label, and has only numbers after it.
func isTotal(r record) bool {
	at := r.firstFilled()
	if len(r.cells) == 1 || !totalLabel.MatchString(r.cells[at].trimmed()) {
		return false
	}
	return !slices.ContainsFunc(r.cells[at+1:], func(c cell) bool {
		own := evidenceOf(c)
		return own.values > 0 && own.kind() != asNumber
	})
}
