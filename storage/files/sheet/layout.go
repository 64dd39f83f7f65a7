package sheet

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// layout is where a file's table is, and how its cells are set apart.
type layout struct {
	delimiter byte
	// skip counts the records before the first row of data, the header's among them.
	skip int
	// units and footer count the rows at each end of the data that are not part of it.
	// A footer of -1 is one that nobody has spoken for.
	units, footer int
	header        []string // as names; nil if there is none
	width         int
	// padded says that a space follows every delimiter, and is not data.
	padded bool
	// allQuoted says that quotes are always written, so that "" stands for null.
	allQuoted bool
}

// delimiters are in the order that wins a tie: commas are the likeliest to be part of the data.
const delimiters = "\t;|,"

// splitSample returns the records up to the first fault, and without one that the sample's end may have cut.
func splitSample(sample []byte, whole bool, delimiter byte) (records []record) {
	for s := newSplitter(bytes.NewReader(sample), delimiter); ; {
		r, err := s.next()
		if err != nil {
			if !whole && len(records) > 1 {
				records = records[:len(records)-1]
			}
			return records
		}
		records = append(records, r)
	}
}

// usualWidth returns the commonest number of cells, and how many records have it.
func usualWidth(records []record) (width, count int) {
	counts := map[int]int{}
	for _, r := range records {
		if n := len(r.cells); !r.isBlank() {
			counts[n]++
			if counts[n] > count || counts[n] == count && n > width {
				width, count = n, counts[n]
			}
		}
	}
	return width, count
}

var separatorLine = regexp.MustCompile(`^"?sep=(.)"?[\r\n]`)

func chooseDelimiter(sample []byte, whole bool) byte {
	if declared := separatorLine.FindSubmatch(sample); declared != nil {
		return declared[1][0]
	}
	const enough = 256 << 10
	if len(sample) > enough {
		sample, whole = sample[:enough], false
	}
	best, bestCount := byte(','), 0
	for _, delimiter := range []byte(delimiters) {
		if width, count := usualWidth(splitSample(sample, whole, delimiter)); width > 1 && count > bestCount {
			best, bestCount = delimiter, count
		}
	}
	return best
}

// findLayout also returns the sample's rows of data.
func findLayout(sample []byte, whole bool, options *Options) (*layout, []record, error) {
	l := &layout{delimiter: options.Delimiter}
	if l.delimiter == 0 {
		l.delimiter = chooseDelimiter(sample, whole)
	}
	records := splitSample(sample, whole, l.delimiter)
	l.skip = min(len(records), options.Skip)
	l.width, _ = usualWidth(records[l.skip:])
	if l.width == 0 {
		return nil, nil, nil
	}
	first := l.skip
	if options.Skip == 0 {
		first = l.findStart(records)
	}
	for records[first].isBlank() {
		first++
	}
	rows := slices.DeleteFunc(slices.Clone(records[first+1:]), record.isBlank)
	hasHeader, err := l.isHeader(records[first], rows, options)
	if err != nil {
		return nil, nil, err
	}
	if hasHeader {
		l.skip = first + 1
		l.takeHeader(records[first], rows)
	} else if titles := slices.DeleteFunc(slices.Clone(records[l.skip:first]), record.isBlank); len(titles) > 0 && len(titles[0].cells) < l.width {
		return nil, nil, ambiguous(fmt.Sprintf("line %d has fewer fields than the rest, and no header follows it", titles[0].line), "skip", fmt.Sprint(first)).
			WithDetail("If the file has one column, give another delimiter.")
	} else {
		rows = slices.DeleteFunc(records[l.skip:], record.isBlank)
	}
	if rows, err = l.trim(slices.DeleteFunc(rows, l.ignores), whole, options); err != nil {
		return nil, nil, err
	}
	l.findHabits(rows)
	return l, rows, nil
}

// findStart passes over titles and notes, which fill at most half of a row.
func (l *layout) findStart(records []record) int {
	const mostTitles = 50
	for i, r := range records[:min(len(records), mostTitles)] {
		// An empty first name is how an index column is written.
		unnamedIndex := len(r.cells) == l.width && r.cells[0].isBlank() && r.filled() == l.width-1 && l.width > 1
		if 2*r.filled() > l.width && len(r.cells) >= l.width-1 && !isNote(r, l.width) || unnamedIndex {
			return i
		}
	}
	return 0
}

func isNote(r record, width int) bool {
	return len(r.cells) != width && strings.HasPrefix(r.cells[0].text, "#")
}

var year = regexp.MustCompile(`^(19|20)\d\d$`)

// isHeader looks for a column of numbers or dates whose first cell is not one.
func (l *layout) isHeader(first record, rows []record, options *Options) (bool, error) {
	if options.Header != nil {
		return *options.Header, nil
	}
	typed, years := 0, 0
	for i, c := range first.cells {
		var column evidence
		for _, r := range rows {
			if i < len(r.cells) && r.cells[i].trimmed() != c.trimmed() {
				column.add(r.cells[i])
			}
		}
		// A column whose rows all repeat the first says nothing; that cell speaks for itself.
		if column.values == 0 {
			column.add(c)
		}
		if column.kind() == asText {
			continue
		}
		column.add(c)
		if column.kind() == asText || len(column.markers) > 0 && i == 0 && len(first.cells) == 1 {
			return true, nil
		}
		typed++
		if year.MatchString(c.trimmed()) {
			years++
		}
	}
	if years > 1 && years == typed {
		return false, ambiguous("its first row could be a header of years, or data", "header", "true")
	}
	return typed == 0, nil
}

// takeHeader leaves out trailing columns that have neither a name nor a value.
func (l *layout) takeHeader(header record, rows []record) {
	l.width = len(header.cells)
	for l.width > 1 && header.cells[l.width-1].isBlank() &&
		!slices.ContainsFunc(rows, func(r record) bool { return len(r.cells) >= l.width && !r.cells[l.width-1].isBlank() }) {
		l.width--
	}
	for _, c := range header.cells[:l.width] {
		l.header = append(l.header, FoldName(c.text))
	}
}

// FoldName returns a column's name in lower case, without stray spaces.
func FoldName(name string) string { return strings.ToLower(strings.Join(strings.Fields(name), " ")) }

// Alike reports whether two names differ only in case, spaces and underscores.
func Alike(a, b string) bool {
	return FoldName(strings.ReplaceAll(a, "_", " ")) == FoldName(strings.ReplaceAll(b, "_", " "))
}

// ignores reports whether a record is blank, or the header again, as where files have been joined.
func (l *layout) ignores(r record) bool {
	return r.isBlank() || len(l.header) > 1 && len(r.cells) >= l.width && len(r.cells[0].text) >= len(l.header[0]) &&
		slices.EqualFunc(r.cells[:l.width], l.header, func(c cell, name string) bool {
			return strings.EqualFold(strings.TrimSpace(strings.TrimPrefix(c.text, "\ufeff")), name)
		})
}

func (l *layout) findHabits(rows []record) {
	l.padded, l.allQuoted = l.width > 1, l.width > 1
	for _, r := range rows {
		for i, c := range r.cells[:min(l.width, len(r.cells))] {
			l.padded = l.padded && (i == 0 || c.quoted || c.text == "" || c.text[0] == ' ')
			l.allQuoted = l.allQuoted && c.quoted
		}
	}
}

// check finds a row that has too few cells, or something in one too many.
func (l *layout) check(r record) error {
	if len(r.cells) < l.width || !(record{cells: r.cells[l.width:]}).isBlank() {
		return malformed("the row has %d fields, and the table %d", len(r.cells), l.width).
			WithHint("Fields are taken to be separated by %q; the option delimiter changes that.", l.delimiter)
	}
	return nil
}
