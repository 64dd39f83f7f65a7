package datafile

import (
	"bufio"
	"io"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/parquetfile"
	"github.com/shoaldb/shoal/storage/files/sheet"
)

// bytesPerCell is a guess, by which the rows of a text file are estimated.
const bytesPerCell = 8

// Describe finds the files of a pattern, and opens the first to learn their columns.
func (a Access) Describe(env *function.Env, format plan.FileFormat, pattern string, given map[string]string,
	parseType func(string) (types.Type, error)) (_ *plan.Files, err error) {
	files := &plan.Files{Pattern: pattern, Format: format, Options: given, Everywhere: IsShared(pattern)}
	if files.List, err = a.Glob(env.Context, pattern); err != nil {
		return nil, err
	}
	first := files.List[0]
	input, err := a.Open(env.Context, first)
	if err != nil {
		return nil, err
	}
	defer input.Close()
	var rowsPerByte float64
	if format == plan.Parquet {
		for name := range given {
			return nil, sqlerr.New(sqlerr.SyntaxError, `option "%s" not recognized`, name)
		}
		file, err := parquetfile.Open(env, first.Path, input, first.Size)
		if err != nil {
			return nil, err
		}
		files.Fields, rowsPerByte = file.Columns(), float64(file.Rows())/float64(first.Size)
	} else {
		file, err := OpenSheet(first.Path, Sequential(input, first), given, parseType)
		if err != nil {
			return nil, err
		}
		files.Fields, rowsPerByte = file.Columns(), 1/float64(bytesPerCell*len(file.Columns()))
	}
	files.Rows = rowsPerByte * float64(files.Bytes())
	return files, nil
}

// Sequential reads a file from its start, in requests that are large enough for S3.
func Sequential(input Input, file plan.File) io.Reader {
	const requestSize = 4 << 20
	return bufio.NewReaderSize(io.NewSectionReader(input, 0, file.Size), int(min(requestSize, file.Size)))
}

// OpenSheet opens a CSV file under options that are given by name.
func OpenSheet(name string, input io.Reader, given map[string]string, parseType func(string) (types.Type, error)) (*sheet.File, error) {
	options, err := ReadSheetOptions(given)
	if err != nil {
		return nil, err
	}
	if options.Types, err = ReadTypes(given, parseType); err != nil {
		return nil, err
	}
	file, err := sheet.Open(name, input, options)
	if err != nil {
		return nil, err
	}
	for column := range options.Types {
		if !slices.ContainsFunc(file.Columns(), func(c catalog.Column) bool { return sheet.Alike(c.Name, column) }) {
			return nil, errNoColumn(name, column)
		}
	}
	return file, nil
}

// ReopenSheet opens a CSV file that is to have the columns of another, whose types were guessed unless the options gave them.
func ReopenSheet(name string, input io.Reader, given map[string]string, columns []catalog.Column) (*sheet.File, error) {
	options, err := ReadSheetOptions(given)
	if err != nil {
		return nil, err
	}
	chosen, err := ReadTypes(given, func(string) (types.Type, error) { return types.Unknown, nil })
	options.Types, options.Guessed = map[string]types.Type{}, map[string]bool{}
	for _, column := range columns {
		_, wasChosen := chosen[column.Name]
		options.Types[column.Name], options.Guessed[column.Name] = column.Type, !wasChosen
	}
	if err != nil {
		return nil, err
	}
	return sheet.Open(name, input, options)
}

// Positions finds the wanted columns among a file's: by their exact names, or else by ones that are alike.
func Positions(file string, has, wanted []catalog.Column) ([]int, error) {
	positions := make([]int, len(wanted))
	for i, column := range wanted {
		at := slices.IndexFunc(has, func(c catalog.Column) bool { return c.Name == column.Name })
		if at < 0 {
			at = slices.IndexFunc(has, func(c catalog.Column) bool { return sheet.Alike(c.Name, column.Name) })
		}
		positions[i] = at
		if at < 0 {
			return nil, errNoColumn(file, column.Name)
		}
	}
	return positions, nil
}

func errNoColumn(file, column string) error {
	return sqlerr.New(sqlerr.UndefinedColumn, `%s: it has no column "%s"`, file, column)
}
