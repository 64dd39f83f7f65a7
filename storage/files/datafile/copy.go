package datafile

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/bytestream"
	"github.com/shoaldb/shoal/storage/files/csv"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// copyOptions are those of a COPY, sorted by who reads them.
type copyOptions struct {
	// format is plan.CSV for all of PostgreSQL's formats, whose own options are in text.
	format plan.FileFormat
	text   []plan.CopyOption
	given  map[string]string
}

func sortCopyOptions(direction csv.Direction, options []plan.CopyOption) (copyOptions, error) {
	sorted := copyOptions{format: plan.CSV, given: map[string]string{}}
	at := slices.IndexFunc(options, func(o plan.CopyOption) bool {
		return o.Name == "format" && slices.Contains([]plan.FileFormat{plan.Parquet, plan.JSON, plan.Workbook}, plan.FileFormat(o.Value))
	})
	if at >= 0 {
		sorted.format = plan.FileFormat(options[at].Value)
	}
	for i, option := range options {
		ofPaths := direction == csv.From && (option.Name == "filename" || option.Name == "hive_partitioning")
		switch _, repeated := sorted.given[option.Name]; {
		case i == at:
		case at < 0 && !ofPaths:
			sorted.text = append(sorted.text, option)
		case repeated, option.Name == "format":
			return sorted, sqlerr.New(sqlerr.SyntaxError, "conflicting or redundant options")
		// The table gives the columns and their types.
		case option.Name == "columns", option.Name == "types", direction == csv.To && option.Name != "whole":
			return sorted, sqlerr.New(sqlerr.SyntaxError, `COPY option "%s" cannot be used with FORMAT %s`, option.Name, sorted.format)
		default:
			sorted.given[option.Name] = option.Value
		}
	}
	return sorted, nil
}

func textFormat(direction csv.Direction, columns []csv.Column, options []plan.CopyOption) (*csv.Format, error) {
	converted := make([]csv.Option, len(options))
	for i, option := range options {
		converted[i] = csv.Option(option)
	}
	return csv.NewFormat(direction, columns, converted)
}

// CopyFormat returns how to read the input of a COPY in one of PostgreSQL's formats.
func CopyFormat(env *function.Env, files *plan.Files) (*csv.Format, error) {
	var columns []csv.Column
	for i, field := range files.Fields {
		column := csv.Column{Name: field.Name, Type: field.Type, NotNull: field.NotNull}
		if defaults := files.Copy.Defaults; defaults != nil && defaults[i] != nil {
			column.Default = func() (types.Value, error) { return expr.EvalConstant(env, defaults[i]) }
		}
		if checks := files.Copy.Checks; checks != nil && checks[i] != nil {
			column.NewCheck = func() func(*vector.Vector) (int, error) { return checks[i].Finder(env) }
		}
		if slices.Contains(files.Inside, field.Name) {
			columns = append(columns, column)
		}
	}
	sorted, err := sortCopyOptions(csv.From, files.Copy.Options)
	if err != nil {
		return nil, err
	}
	return textFormat(csv.From, columns, sorted.text)
}

// WithPath adds to the rows of a file in one of PostgreSQL's formats the fields that its path gives.
func WithPath(env *function.Env, files *plan.Files, file string, rows plan.Feed) (plan.Feed, error) {
	out, err := newCompleter(env, Request{Files: files, Columns: files.Fields}, file, func(column catalog.Column) bool { return slices.Contains(files.Inside, column.Name) })
	if err != nil {
		return nil, err
	}
	out.inner = rows
	return out, nil
}

// CopiedFiles describes the input of COPY FROM, without its list of files.
func CopiedFiles(fields []catalog.Column, how plan.Copy) (*plan.Files, *Options, error) {
	sorted, err := sortCopyOptions(csv.From, how.Options)
	if err != nil {
		return nil, nil, err
	}
	files := &plan.Files{Format: sorted.format, Fields: fields, Copy: &how, Options: sorted.given, Inside: catalog.Names(fields), Chosen: map[string]bool{}}
	options, err := OptionsOf(files)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range files.Inside {
		files.Chosen[name] = !options.strict
	}
	return files, options, nil
}

// OptionsOf returns those by which some files are read.
func OptionsOf(files *plan.Files) (*Options, error) {
	options, err := ReadOptions(files.Format, files.Options)
	if err != nil || files.Copy == nil {
		return options, err
	}
	// The table gives JSON its types, so a first chunk is sample enough.
	if files.Format == plan.JSON {
		options.sheet.SampleSize = 1
	}
	return options.Expecting(catalog.Names(files.Fields)), nil
}

// DescribeCopy checks the options of COPY FROM, and returns its source: the files of a path, or without one, the client.
func (a Access) DescribeCopy(env *function.Env, path string, fields []catalog.Column, how plan.Copy) (plan.Source, error) {
	files, options, err := CopiedFiles(fields, how)
	if err != nil {
		return nil, err
	}
	binary := files.Format != plan.JSON
	if files.Format == plan.CSV {
		format, err := CopyFormat(env, files)
		if err != nil {
			return nil, err
		}
		binary = format.IsBinary()
	}
	if path == "" && options.filename != "" {
		return nil, sqlerr.New(sqlerr.SyntaxError, `COPY option "filename" cannot be used with STDIN`)
	} else if path == "" {
		return &plan.Stdin{Fields: fields, Copy: how, Binary: binary}, nil
	}
	if files.List, err = a.Glob(env.Context, path); err != nil {
		return nil, err
	}
	// One file keeps its order by staying on one node. A default may need the session.
	files.Pattern, files.Everywhere = path, IsShared(path) && len(files.List) > 1 && how.Defaults == nil
	files.Rows = float64(files.Bytes()) / float64(bytesPerCell*max(len(fields), 1))
	if err := a.fillFromPaths(env, files, options); err != nil {
		return nil, err
	}
	if files.Format == plan.Parquet || files.Format == plan.Workbook {
		err = a.requireColumns(env, files, options)
	}
	return files, err
}

// fillFromPaths finds the fields that folders and the option filename stand for.
func (a Access) fillFromPaths(env *function.Env, files *plan.Files, options *Options) error {
	if options.filename != "" {
		at := slices.Index(files.Inside, options.filename)
		if at < 0 {
			return sqlerr.New(sqlerr.InvalidColumnReference, `FILENAME column "%s" not referenced by COPY`, options.filename)
		}
		files.Filename, files.Inside = options.filename, slices.Delete(files.Inside, at, at+1)
	}
	keys := catalog.Names(options.folderColumns(files.List))
	files.Folders = map[string]string{}
	for i, position := range tabular.Match(files.Inside, keys) {
		if position >= 0 {
			files.Folders[files.Inside[position]] = keys[i]
		}
	}
	if files.Format != plan.CSV || len(files.Folders) == 0 {
		return nil
	}
	// Fields that are known by position come from the folders only if the files are short of just those.
	rest := slices.DeleteFunc(slices.Clone(files.Inside), func(name string) bool { return files.Folders[name] != "" })
	if options.hive != nil || a.countFields(env, files) == len(rest) {
		files.Inside = rest
	} else {
		files.Folders = nil
	}
	return nil
}

// countFields returns those of the first line that any file has, or -1. A failure comes again when the files are read.
func (a Access) countFields(env *function.Env, files *plan.Files) int {
	format, err := CopyFormat(env, files)
	at := slices.IndexFunc(files.List, func(file plan.File) bool { return file.Size > 0 })
	if err != nil || at < 0 {
		return -1
	}
	input, err := a.open(env.Context, files.List[at], 0)
	if err != nil {
		return -1
	}
	defer input.Close()
	content, err := bytestream.Decompress(Reader(plan.CSV, input, files.List[at].Size))
	if err != nil {
		return -1
	}
	return format.CountFields(env, content)
}

// requireColumns refuses a field that no file has. Mostly the first has them all.
func (a Access) requireColumns(env *function.Env, files *plan.Files, options *Options) error {
	lacking := slices.DeleteFunc(slices.Clone(files.Inside), func(name string) bool { return files.Folders[name] != "" })
	for _, list := range [][]plan.File{files.List[:1], files.List[1:]} {
		outlines, err := a.outlinesOf(env, files, list, options)
		if err != nil {
			return err
		}
		for _, file := range outlines {
			var still []string
			for i, position := range tabular.Match(catalog.Names(file.Columns), lacking) {
				if position < 0 && !file.Positional {
					still = append(still, lacking[i])
				}
			}
			lacking = still
		}
		if len(lacking) == 0 {
			return nil
		}
	}
	return errNoColumn(files.Pattern, lacking[0])
}
