package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// layout is where a file's table is, and how its cells are set apart.
type layout struct {
	dialect
	// skip counts the records before the first row of data, the header's among them.
	skip int
	// units and footer count the rows at each end of the data that are not part of it.
	// A footer of -1 is one that nobody has spoken for.
	units, footer int
	// width is 0 if there is no table.
	width   int
	padRows bool

	header     []string // folded; nil if there is none
	subheader  record   // the first of the unit rows
	headerLine int
	// presumed says that nothing showed the header to be one.
	presumed bool
	// titles are the rows above the table that are not blank.
	titles []record

	// spaced says that a space follows every delimiter, and is not data.
	spaced bool
	// allQuoted says that quotes are always written, so that "" stands for null.
	allQuoted bool
	// quotesMeant says that the options or some row have shown quotes to be more than characters.
	quotesMeant bool
}

// witnessRows is how many rows are enough to tell an odd one from the others.
const witnessRows = 1000

// find settles the layout, and returns the sample's rows of data.
func (l *layout) find(records []record, whole bool, options *Options) (rows []record, err error) {
	if options.Skip != nil {
		l.skip = *options.Skip
	}
	markGaps(records)
	start := min(l.skip, len(records))
	l.width, _ = usualWidth(records[start:])
	if l.width == 0 {
		return nil, nil
	}
	l.padRows, l.quotesMeant = options.PadRows, options.Quote != nil || slices.ContainsFunc(records, l.needsQuotes)
	first := start
	if options.Skip == nil {
		first = l.findStart(records)
	}
	for records[first].isBlank() {
		first++
	}
	l.titles, rows = withoutBlanks(records[:first]), withoutBlanks(records[first+1:])
	hasHeader, err := l.isHeader(records[first], rows, options)
	switch {
	case err != nil:
		return nil, err
	case hasHeader:
		l.skip = first + 1
		l.takeHeader(records[first], rows)
	default:
		if err := l.checkUntitled(withoutBlanks(records[start:first]), first, rows, options); err != nil {
			return nil, err
		}
		l.titles, rows = withoutBlanks(records[:start]), withoutBlanks(records[start:])
	}
	if rows, err = l.trim(slices.DeleteFunc(rows, l.ignores), whole, options); err != nil {
		return nil, err
	}
	l.findHabits(rows)
	if l.width > tabular.MaxColumns {
		return nil, sqlerr.New(sqlerr.TooManyColumns, "it has %d columns, and a table can have %d", l.width, tabular.MaxColumns)
	}
	return rows, nil
}

func markGaps(records []record) {
	for i := 1; i < len(records); i++ {
		records[i].afterGap = records[i-1].isBlank()
	}
}

// findStart passes over titles and notes, which fill at most half of a row.
func (l *layout) findStart(records []record) int {
	const mostTitles = 50
	for i, r := range records[:min(len(records), mostTitles)] {
		// An empty first name is how an index column is written.
		unnamedIndex := len(r.cells) == l.width && r.cells[0].isBlank() && r.filled() == l.width-1 && l.width > 1
		if 2*r.filled() > l.width && len(r.cells) >= l.width-1 && !isComment(r, l.width) || unnamedIndex {
			return i
		}
	}
	return 0
}

func isComment(r record, width int) bool {
	return len(r.cells) != width && strings.HasPrefix(r.cells[0].text, "#")
}

// checkUntitled asks about the sparse rows above a table that has no header, unless they are data too.
func (l *layout) checkUntitled(sparse []record, count int, rows []record, options *Options) error {
	if len(sparse) == 0 {
		return nil
	}
	r := sparse[0]
	subject, title := r.describe(), choice{"a title", fmt.Sprint("skip ", count)}
	switch {
	case len(r.cells) < l.width && !l.padRows:
		return ask(subject, title, choice{"the header of one column", "delimiter with a character that the file does not have"})
	case options.Header != nil, judge(r, rows) == isData:
		return nil
	}
	return ask(subject, title, choice{"the header", "header true and the option skip 0"}, choice{"data", "header false"})
}

// takeHeader leaves out trailing columns that have neither a name nor a value.
func (l *layout) takeHeader(header record, rows []record) {
	l.width, l.headerLine = len(header.cells), header.line
	for l.width > 1 && header.cells[l.width-1].isBlank() &&
		!slices.ContainsFunc(rows, func(r record) bool { return !r.at(l.width - 1).isBlank() }) {
		l.width--
	}
	for _, c := range header.cells[:l.width] {
		l.header = append(l.header, tabular.Fold(c.text))
	}
}

// headings returns one for each column, which may be empty. A cell under a merged one stands in for it.
func (l *layout) headings() []string {
	headings := make([]string, l.width)
	for i := range l.header {
		headings[i] = cmp.Or(l.header[i], tabular.Fold(l.subheader.at(i).text))
	}
	return headings
}

// ignores reports whether a record is blank, or the header again, as where files have been joined.
func (l *layout) ignores(r record) bool {
	return r.isBlank() || len(l.header) > 1 && len(r.cells) >= len(l.header) && len(r.cells[0].text) >= len(l.header[0]) &&
		slices.EqualFunc(r.cells[:len(l.header)], l.header, func(c cell, name string) bool {
			return strings.EqualFold(strings.TrimSpace(strings.TrimPrefix(c.text, "\ufeff")), name)
		})
}

func (l *layout) findHabits(rows []record) {
	l.spaced, l.allQuoted = l.width > 1 && l.delimiter != 0, l.width > 1
	for _, r := range rows {
		// A workbook's cells cannot have slipped out of their columns.
		if l.delimiter == 0 || l.padRows && l.header == nil {
			l.width = max(l.width, len(r.cells))
		}
		for i, c := range r.cells[:min(l.width, len(r.cells))] {
			l.spaced = l.spaced && (i == 0 || c.quoted || c.text == "" || c.text[0] == ' ')
			l.allQuoted = l.allQuoted && c.quoted
		}
	}
}

// check finds a row that has too few cells, something in one too many, or other rows inside it.
func (l *layout) check(r record) error {
	switch {
	case !l.quotesMeant && l.hidesRows(r):
		return ask("what starts here", choice{fmt.Sprint(r.breaks+1, " rows with quotes in their values"), "quote none"},
			choice{"one row with line breaks in a value", `quote '"'`})
	case len(r.cells) < l.width && !l.padRows:
		return ask(fmt.Sprintf("a row with %d of the %d fields", len(r.cells), l.width),
			choice{"one whose last values are null", "pad_rows true"}, choice{"one that is damaged or split wrongly", "delimiter or the option quote, or mend the file"})
	case len(r.cells) > l.width && !(record{cells: r.cells[l.width:]}).isBlank():
		failure := tabular.Malformed("the row has %d fields, and the table %d", len(r.cells), l.width)
		if l.delimiter != 0 {
			return failure.WithHint("Fields are taken to be separated by %q, and a value that has one must be quoted. The option delimiter changes that.", l.delimiter)
		}
		return failure
	}
	return nil
}

func (l *layout) decisions() []string {
	if l.width == 0 {
		return nil
	}
	said := l.dialect.decisions()
	if n := len(l.titles); n > 0 {
		said = append(said, fmt.Sprintf("skipped %s above the table, starting with %s", rowCount(n), l.titles[0].describe()))
	}
	if l.header == nil {
		said = append(said, "there is no header")
	} else {
		said = append(said, fmt.Sprint("the header is line ", l.headerLine))
	}
	if l.units > 0 {
		said = append(said, "skipped "+rowCount(l.units)+" under the header")
	}
	if l.footer > 0 {
		said = append(said, "skipped "+rowCount(l.footer)+" at the end")
	}
	return said
}

func rowCount(n int) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprint(n, " rows")
}
