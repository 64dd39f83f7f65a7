package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
)

// dialect is how cells are set apart. A quote or an escape of 0 is none, and a workbook has no delimiter either.
type dialect struct{ delimiter, quote, escape byte }

// delimiters are in the order that wins a tie: commas are the likeliest to be part of the data.
const delimiters = "\t;|,"

var separatorLine = regexp.MustCompile(`^"?sep=(.)"?[\r\n]`)

func chooseDialect(sample []byte, whole bool, options *Options) dialect {
	delimiter := options.Delimiter
	if declared := separatorLine.FindSubmatch(sample); declared != nil && delimiter == 0 {
		delimiter = declared[1][0]
	} else if delimiter == 0 {
		const enough = 256 << 10
		delimiter = chooseDelimiter(sample[:min(len(sample), enough)], whole && len(sample) <= enough, options)
	}
	return chooseQuoting(sample, whole, delimiter, options)
}

func chooseDelimiter(sample []byte, whole bool, options *Options) byte {
	best, bestCount := byte(','), 0
	for _, delimiter := range []byte(delimiters) {
		if bytes.IndexByte(sample, delimiter) < 0 {
			continue
		}
		records, _ := splitSample(sample, whole, chooseQuoting(sample, whole, delimiter, options))
		if width, count := usualWidth(records); width > 1 && count > bestCount {
			best, bestCount = delimiter, count
		}
	}
	return best
}

// chooseQuoting leaves the standard's quoting only for one under which a sample that is broken is sound.
func chooseQuoting(sample []byte, whole bool, delimiter byte, options *Options) dialect {
	usual := dialect{delimiter, '"', '"'}
	if options.Quote != nil {
		usual.quote, usual.escape = *options.Quote, *options.Quote
	}
	if options.Escape != nil {
		usual.escape = *options.Escape
	} else if usual.quote != 0 && bytes.Contains(sample, []byte{'\\', usual.quote}) {
		if escaped := (dialect{delimiter, usual.quote, '\\'}); misfits(sample, whole, escaped) < misfits(sample, whole, usual) {
			return escaped
		}
	}
	// Between tabs a quote is often only a character. Elsewhere one that is never closed is likelier to mean a file cut short.
	if bare := (dialect{delimiter: delimiter}); options.Quote == nil && delimiter == '\t' && bytes.IndexByte(sample, '"') > 0 &&
		misfits(sample, whole, usual) > 0 && misfits(sample, whole, bare) == 0 {
		return bare
	}
	return usual
}

// misfits counts the records that do not have the usual width. A fault is worse than any number of them.
func misfits(sample []byte, whole bool, d dialect) int {
	records, fault := splitSample(sample, whole, d)
	if fault != nil && !errors.Is(fault, errSampleFull) {
		return math.MaxInt
	}
	_, count := usualWidth(records)
	return len(withoutBlanks(records)) - count
}

var errSampleFull = errors.New("the sample has too many rows to hold")

// splitSample returns the records up to the first fault, and without one that the sample's end may have cut.
func splitSample(sample []byte, whole bool, d dialect) (records []record, fault error) {
	// Only rows of very few bytes take this much more memory than their text.
	room := max(16*len(sample), 16<<20)
	for s := newSplitter(bytes.NewReader(sample), d); ; {
		switch r, err := s.next(); {
		case room < 0:
			return records, errSampleFull
		case err == nil:
			records, room = append(records, r), room-r.overhead()
		case whole && errors.Is(err, io.EOF), !whole && errors.Is(err, errNeverClosed):
			return records, nil
		case errors.Is(err, io.EOF):
			return records[:max(len(records)-1, 0)], nil
		default:
			return records, err
		}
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

// hidesRows reports whether a record is several lines, each of which would be a whole row if quotes meant nothing.
func (d dialect) hidesRows(r record) bool {
	if r.breaks == 0 || len(r.cells) == 1 {
		return false
	}
	fields := 0
	for _, c := range r.cells {
		for i, part := range strings.Split(c.text, "\n") {
			if i > 0 && fields != len(r.cells) {
				return false
			} else if i > 0 {
				fields = 0
			}
			fields += 1 + strings.Count(part, string(d.delimiter))
		}
	}
	return fields == len(r.cells)
}

// needsQuotes reports whether a record shows that its writer quotes cells to protect them.
func (d dialect) needsQuotes(r record) bool {
	protected := string([]byte{d.delimiter, d.quote, '\n'})
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.quoted && strings.ContainsAny(c.text, protected) }) && !d.hidesRows(r)
}

// decisions tells of whatever is not as the standard has it.
func (d dialect) decisions() (said []string) {
	if d.delimiter != 0 && d.delimiter != ',' {
		said = append(said, fmt.Sprintf("fields are separated by %q", d.delimiter))
	}
	if d.delimiter != 0 && d.quote == 0 {
		said = append(said, "quotes are ordinary characters")
	} else if d.escape == '\\' {
		said = append(said, "a backslash escapes a quote")
	}
	return said
}
