// Package sheet reads CSV as people and spreadsheets save it, working out from a
// sample what COPY would have to be told: the encoding, the delimiter, where the
// table starts, and each column's type and spelling.
//
// It never guesses between two readings that give different values; it asks for the
// option that settles them. A row beyond the sample that breaks a guess is an error.
package sheet

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/types"
)

// DateOrder says how to read 01/02/2024.
type DateOrder string

// The orders.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Options override what would be detected. Zero values override nothing.
type Options struct {
	Encoding  string
	Delimiter byte
	// Skip is the number of rows before the header or the data.
	Skip   int
	Header *bool
	// Units and Footer are the numbers of rows, just after the header and at the end, that are not data.
	Units, Footer *int
	Decimal       byte
	DateOrder     DateOrder
	// Types is by column name, or by one that is Alike.
	Types map[string]types.Type
	// Guessed marks those of Types that were themselves guessed, from another file.
	Guessed    map[string]bool
	SampleSize int64
}

func (o *Options) sampleSize() int64 {
	const usual, least = 4 << 20, 4 << 10
	if o.SampleSize == 0 {
		return usual
	}
	return max(o.SampleSize, least)
}

// typeOf returns nil if Types has none for the column.
func (o *Options) typeOf(column string) (t *types.Type, guessed bool) {
	if exact, ok := o.Types[column]; ok {
		return &exact, o.Guessed[column]
	}
	for _, name := range slices.Sorted(maps.Keys(o.Types)) {
		if Alike(name, column) {
			return new(o.Types[name]), o.Guessed[name]
		}
	}
	return nil, true
}

// File is an open sheet. It can be read once.
type File struct {
	name      string
	rows      *splitter
	layout    *layout
	columns   []catalog.Column
	spellings []spelling
}

// maxColumns is the most that a table has.
const maxColumns = 1600

// Open reads a sample of input, which may be gzipped. Errors give name as the file's.
func Open(name string, input io.Reader, options Options) (*File, error) {
	f := &File{name: name}
	text, sample, whole, err := decoded(input, &options)
	if charset.IsBadCharacter(err) {
		return nil, f.placed(err, lastLine(sample))
	} else if err != nil {
		return nil, f.placed(err, 0)
	}
	if err := f.detect(text, sample, whole, &options); err != nil {
		return nil, f.placed(err, 0)
	}
	for left := f.layout.skip; left > 0; left-- {
		r, err := f.rows.next()
		if err == nil && left == 1 && f.HasHeader() {
			err = checkNames(r)
		}
		if err != nil {
			return nil, f.placed(err, r.line)
		}
	}
	return f, nil
}

func (f *File) detect(text io.Reader, sample []byte, whole bool, options *Options) (err error) {
	var rows []record
	if f.layout, rows, err = findLayout(sample, whole, options); err != nil {
		return err
	}
	if f.layout == nil {
		return explainEmptiness(text, options)
	}
	if f.layout.width > maxColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "it has %d columns, and a table can have %d", f.layout.width, maxColumns)
	}
	f.rows = newSplitter(text, f.layout.delimiter)
	g := guesser{options: options, delimiter: f.layout.delimiter, columns: make([]evidence, f.layout.width)}
	for _, r := range rows {
		for i, c := range r.cells[:min(len(r.cells), f.layout.width)] {
			g.columns[i].add(c)
		}
	}
	for position, name := range f.layout.names() {
		s, err := g.spelling(position, name)
		if err != nil {
			return err
		}
		f.spellings, f.columns = append(f.spellings, s), append(f.columns, catalog.Column{Name: name, Type: s.typ})
	}
	return nil
}

// checkNames lets zero bytes pass, since names drops them.
func checkNames(header record) error {
	for _, c := range header.cells {
		if err := checkText(strings.ReplaceAll(c.text, "\x00", "")); err != nil {
			return err
		}
	}
	return nil
}

// explainEmptiness says why a sample has no rows.
func explainEmptiness(text io.Reader, options *Options) error {
	rows := newSplitter(text, max(options.Delimiter, ','))
	for {
		if r, err := rows.next(); errors.Is(err, io.EOF) {
			return malformed("it has no rows")
		} else if err != nil {
			return err
		} else if !r.isBlank() && r.line > options.Skip {
			return ambiguous("its first row does not end within the sample", "sample_size", "128MB")
		}
	}
}

// names returns a name for each column, different from the others and short enough to be one.
func (l *layout) names() (names []string) {
	const longest = 63
	for position := range l.width {
		stem := PositionalName(position)
		if l.header != nil && l.header[position] != "" {
			stem = strings.ReplaceAll(l.header[position], "\x00", "")
		}
		name := strings.ToValidUTF8(stem[:min(len(stem), longest)], "")
		for n := 2; slices.Contains(names, name); n++ {
			suffix := fmt.Sprint("_", n)
			name = strings.ToValidUTF8(stem[:min(len(stem), longest-len(suffix))], "") + suffix
		}
		names = append(names, name)
	}
	return names
}

// PositionalName is the name of a column that the file gives none.
func PositionalName(position int) string { return fmt.Sprint("column", position+1) }

// Columns returns the names and types of the columns.
func (f *File) Columns() []catalog.Column { return f.columns }

// HasHeader reports whether the file names its columns.
func (f *File) HasHeader() bool { return f.layout.header != nil }

var errRowTooLong = sqlerr.New(sqlerr.ProgramLimitExceeded, "a row is longer than %d MB", MaxRowBytes>>20).WithHint("A quote may not have been closed.")

func malformed(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, format, args...)
}

func ambiguous(cause, option, example string) *sqlerr.Error {
	return malformed("%s", cause).WithHint("The option %s settles it, for example with '%s'.", option, example)
}

// placed puts the file's name, and the line unless it is 0, in front of an error.
func (f *File) placed(err error, line int) error {
	failure := *sqlerr.From(err)
	if failure.Code == sqlerr.InternalError {
		failure = *malformed("it is damaged or cut short: %v", err)
	}
	place := f.name
	if line > 0 {
		place += fmt.Sprint(", line ", line)
	}
	failure.Message = place + ": " + failure.Message
	return &failure
}
