// Package sheet reads tables as people and spreadsheets save them, working out from a sample what COPY
// would have to be told: the dialect of CSV, where the table starts and ends, and each column's type and spelling.
//
// It never guesses between two readings that give different values; it shows both, with the
// option for each. A row beyond the sample that breaks a guess is an error.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// DateOrder says how to read 01/02/03.
type DateOrder string

// The orders.
const (
	MonthFirst DateOrder = "mdy"
	DayFirst   DateOrder = "dmy"
	YearFirst  DateOrder = "ymd"
)

// Options override what would be detected. Zero values override nothing.
type Options struct {
	Delimiter byte
	// Quote and Escape point to 0 if the file has none.
	Quote, Escape *byte
	// Skip is the number of rows before the header or the data.
	Skip   *int
	Header *bool
	// Units and Footer are the numbers of rows, just after the header and at the end, that are not data.
	Units, Footer *int
	// PadRows fills short rows with nulls.
	PadRows   bool
	Decimal   byte
	DateOrder DateOrder
	// EarliestYear is the first of the hundred that a year of two digits can be.
	EarliestYear int
	// SampleSize must be set.
	SampleSize int64
	// Expected are names that the header is likely to have.
	Expected []string
}

// File is an open sheet. It can be read once.
type File struct {
	name   string
	rows   rowSource
	layout *layout
	guesser
	columns   []catalog.Column
	spellings []string // what has been decided of the columns that are read
}

// rowSource returns io.EOF after the last record.
type rowSource func() (record, error)

// Open reads a sample of what bytestream.Text gave. Errors give name as the file's. A file without rows has no columns.
func Open(name string, text io.Reader, options Options) (*File, error) {
	sample, err := io.ReadAll(io.LimitReader(text, options.SampleSize))
	if charset.IsBadCharacter(err) {
		return nil, tabular.Placed(err, name, lastLine(sample))
	} else if err != nil {
		return nil, tabular.Placed(err, name, 0)
	}
	whole := int64(len(sample)) < options.SampleSize
	if at, err := bytestream.Check(string(sample)); err != nil && (whole || at+utf8.UTFMax <= len(sample)) {
		return nil, tabular.Placed(err, name, lastLine(sample[:at]))
	}
	d := chooseDialect(sample, whole, &options)
	records, fault := splitSample(sample, whole, d)
	f := &File{name: name, rows: newSplitter(io.MultiReader(bytes.NewReader(sample), text), d).next, layout: &layout{dialect: d}}
	if err := f.detect(records, whole && fault == nil, &options); err != nil {
		return nil, tabular.Placed(err, name, 0)
	}
	return f, f.passHeader()
}

// OpenCells is Open for a workbook.
func OpenCells(name string, cells Cells, options Options) (*File, error) {
	sample, rows, whole, err := sampleCells(cells, options.SampleSize)
	if err != nil {
		return nil, tabular.Placed(err, name, 0)
	}
	options.PadRows = true
	f := &File{name: name, rows: rows, layout: &layout{}}
	if err := f.detect(sample, whole, &options); err != nil {
		return nil, tabular.Placed(err, name, 0)
	}
	return f, f.passHeader()
}

// lastLine is the line on which text ends.
func lastLine(text []byte) int {
	return 1 + bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}

func (f *File) detect(records []record, whole bool, options *Options) error {
	rows, err := f.layout.find(records, whole, options)
	if err != nil {
		return err
	}
	f.guesser = guesser{options: options, delimiter: f.layout.delimiter, evidence: make([]evidence, f.layout.width)}
	for _, r := range rows {
		for i, c := range r.cells[:min(len(r.cells), f.layout.width)] {
			f.evidence[i].add(c)
		}
	}
	for position, name := range tabular.Names(f.layout.headings()) {
		f.columns = append(f.columns, catalog.Column{Name: name, Type: f.typeOf(position)})
	}
	return nil
}

// passHeader reads up to the data. If the sample showed no table, it finds out why.
func (f *File) passHeader() error {
	for passed := 0; passed < f.layout.skip || f.layout.width == 0; passed++ {
		switch r, err := f.rows(); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return tabular.Placed(err, f.name, r.line)
		case passed >= f.layout.skip && !r.isBlank():
			return tabular.Placed(tabular.Malformed("its first row does not end within the sample").WithHint("Raise the option sample_size."), f.name, r.line)
		}
	}
	return nil
}

// Columns returns the names and types of the columns.
func (f *File) Columns() []catalog.Column { return f.columns }

// HasHeader reports whether the file names its columns.
func (f *File) HasHeader() bool { return f.layout.header != nil }

// Decisions says in words how the file is read, and its columns if Feed has been called.
func (f *File) Decisions() []string { return append(f.layout.decisions(), f.spellings...) }

// Notices returns the guesses that the file gave little ground for, or that one odd value forced.
func (f *File) Notices() (notices []tabular.Notice) {
	if f.layout.presumed {
		notices = append(notices, tabular.Notice{Text: fmt.Sprintf("every column is text, and line %d is taken for the header; if it is data, set the option header to false", f.layout.headerLine)})
	}
	for position, column := range f.columns {
		if odd, family := f.evidence[position].spoiler(); odd != "" {
			notices = append(notices, tabular.Notice{Column: column.Name, Text: fmt.Sprintf("column %q is text, and not %s, because of %s", column.Name, family, tabular.Shown(odd))})
		}
	}
	return notices
}

// choice is one way to read what is ambiguous, and the options that ask for it.
type choice struct{ outcome, options string }

// ask is the error for what can be read in several ways.
func ask(subject string, choices ...choice) error {
	var outcomes, hints []string
	for _, c := range choices {
		outcomes, hints = append(outcomes, c.outcome), append(hints, fmt.Sprintf("For %s, give the option %s.", c.outcome, c.options))
	}
	return tabular.Malformed("%s could be %s", subject, strings.Join(outcomes, " or ")).WithHint("%s", strings.Join(hints, " "))
}
