// Package csv reads and writes the text, CSV and binary formats of COPY, as PostgreSQL 17
// defines them. The one difference is that a leading byte order mark is dropped, and so a
// value that would put one there is written with quotes or a backslash.
//
// Reading has two stages. A Feed makes one pass over the input, converted to UTF-8 if
// need be, to find where rows end, and cuts it into chunks; workers then split each chunk
// into fields and convert them column by column. A morsel fails with the first error among
// its rows, after emitting the rows before it, so the earliest morsel's error is the input's first.
package csv

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/charset"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Direction is the way that a COPY moves rows.
type Direction string

// The directions.
const (
	From Direction = "COPY FROM"
	To   Direction = "COPY TO"
)

// Column is one field of every row.
type Column struct {
	Name string
	Type types.Type
	// NotNull makes reading refuse a null, with the line that holds it.
	NotNull bool
	// Default, unless nil, gives the value that the DEFAULT marker stands for.
	// Workers call it concurrently.
	Default func() (types.Value, error)
	// NewCheck, unless nil, makes one worker's search for the first value that the column's domain refuses.
	NewCheck func() func(values *vector.Vector) (row int, _ error)
}

// Format is the layout of a file of some columns. It is immutable.
type Format struct {
	columns  []Column
	csv      bool
	binary   bool
	header   headerMode
	encoding *charset.Encoding
	// skipsBadValues leaves out a row with a value that its type refuses.
	skipsBadValues bool

	delimiter, quote, escape byte
	null                     string
	defaultMarker            string
	hasDefault               bool

	// By column.
	forceQuote, forceNull, forceNotNull []bool
}

type headerMode uint8

const (
	headerAbsent headerMode = iota
	headerPresent
	headerMatched
)

// NewFormat checks the options of a COPY of the columns.
func NewFormat(direction Direction, columns []Column, options []Option) (*Format, error) {
	given, err := indexOptions(options)
	if err != nil {
		return nil, err
	}
	f := &Format{columns: columns}
	steps := []func(optionSet, Direction) error{
		f.setKind, f.setEncoding, f.setCharacters, f.setMarkers, f.setForcedColumns,
	}
	for _, step := range steps {
		if err := step(given, direction); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *Format) setKind(given optionSet, direction Direction) (err error) {
	switch name := given.text("format", "text"); name {
	case "text", "csv":
		f.csv = name == "csv"
	case "binary":
		f.binary = true
	default:
		return invalid(`COPY format "%s" not recognized`, name)
	}
	if f.header, err = given.header(direction); err != nil {
		return err
	}
	f.skipsBadValues = given.ignoresErrors()
	if f.binary {
		if err := given.refuseInBinary(f.header); err != nil {
			return err
		}
	}
	return given.checkHandling(direction)
}

func (f *Format) setEncoding(given optionSet, direction Direction) error {
	f.encoding = charset.Named(given.text("encoding", "UTF8"))
	if f.encoding == nil {
		return invalid(`argument to option "encoding" must be a valid encoding name`)
	}
	if direction == From {
		return f.encoding.CheckReadable()
	}
	return nil
}

// transcodes is false for the binary format, whose text is in the client's encoding.
func (f *Format) transcodes() bool { return f.encoding.NeedsConversion() && !f.binary }

func (f *Format) setCharacters(given optionSet, _ Direction) (err error) {
	usual := "\t"
	if f.csv {
		usual = ","
	}
	if f.delimiter, err = given.character("delimiter", usual); err != nil {
		return err
	}
	if f.delimiter == '\r' || f.delimiter == '\n' {
		return invalid("COPY delimiter cannot be newline or carriage return")
	}
	if !f.csv {
		// These mean something after a backslash, or are kept so that they may.
		if strings.IndexByte(`\.abcdefghijklmnopqrstuvwxyz0123456789`, f.delimiter) >= 0 {
			return invalid(`COPY delimiter cannot be "%c"`, f.delimiter)
		}
		return given.refuseOutsideCSV("quote", "escape", "force_quote", "force_not_null", "force_null")
	}
	if f.quote, err = given.character("quote", `"`); err != nil {
		return err
	}
	if f.quote == f.delimiter {
		return invalid("COPY delimiter and quote must be different")
	}
	f.escape, err = given.character("escape", string(f.quote))
	return err
}

func (f *Format) setMarkers(given optionSet, direction Direction) error {
	usual := `\N`
	if f.csv {
		usual = ""
	}
	f.null = given.text("null", usual)
	if err := f.checkMarker("null", f.null, sqlerr.InvalidParameterValue); err != nil {
		return err
	}
	_, f.hasDefault = given["default"]
	if !f.hasDefault {
		return nil
	}
	f.defaultMarker = given.text("default", "")
	if direction != From {
		return sqlerr.New(sqlerr.FeatureNotSupported, "COPY DEFAULT cannot be used with %s", direction)
	}
	if f.defaultMarker == f.null {
		return sqlerr.New(sqlerr.FeatureNotSupported, "NULL specification and DEFAULT specification cannot be the same")
	}
	return f.checkMarker("default", f.defaultMarker, sqlerr.FeatureNotSupported)
}

// checkMarker refuses a marker that could not be read as one bare field.
func (f *Format) checkMarker(name, marker string, clash sqlerr.Code) error {
	switch {
	case strings.ContainsAny(marker, "\r\n"):
		return invalid("COPY %s representation cannot use newline or carriage return", name)
	case strings.IndexByte(marker, f.delimiter) >= 0:
		return sqlerr.New(clash, "COPY delimiter character must not appear in the %s specification", strings.ToUpper(name))
	case f.csv && strings.IndexByte(marker, f.quote) >= 0:
		return sqlerr.New(clash, "CSV quote character must not appear in the %s specification", strings.ToUpper(name))
	}
	return nil
}

func (f *Format) setForcedColumns(given optionSet, direction Direction) (err error) {
	if f.forceQuote, err = f.forced(given, "force_quote", direction, To); err != nil {
		return err
	}
	if f.forceNotNull, err = f.forced(given, "force_not_null", direction, From); err != nil {
		return err
	}
	f.forceNull, err = f.forced(given, "force_null", direction, From)
	return err
}

// forced marks the columns that an option lists.
func (f *Format) forced(given optionSet, name string, direction, allowed Direction) ([]bool, error) {
	option, present := given[name]
	if present && direction != allowed {
		code := sqlerr.InvalidParameterValue
		if allowed == To {
			code = sqlerr.FeatureNotSupported
		}
		return nil, sqlerr.New(code, "COPY %s cannot be used with %s", strings.ToUpper(name), direction)
	}
	if option.Value == "*" {
		return slices.Repeat([]bool{true}, len(f.columns)), nil
	}
	marked := make([]bool, len(f.columns))
	for _, listed := range option.Columns {
		i := slices.IndexFunc(f.columns, func(c Column) bool { return c.Name == listed })
		if i < 0 {
			return nil, sqlerr.New(sqlerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, strings.ToUpper(name), listed)
		}
		if marked[i] {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, listed)
		}
		marked[i] = true
	}
	return marked, nil
}
