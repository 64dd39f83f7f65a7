package datafile

import (
	"cmp"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// folder is one named key=value. Hive and DuckDB each have a word for a value that is null.
type folder struct {
	key, value string
	null       bool
}

// foldersOf returns those on a file's path, outermost first.
func foldersOf(file string) (found []folder) {
	unescaped := func(s string) string {
		if plain, err := url.PathUnescape(s); err == nil && codec.CheckEncoding(plain) == nil {
			return plain
		}
		return strings.ToValidUTF8(s, "\ufffd")
	}
	for name := range strings.SplitSeq(path.Dir(filepath.ToSlash(file)), "/") {
		if key, value, ok := strings.Cut(name, "="); ok && key != "" {
			found = append(found, folder{unescaped(key), unescaped(value), value == "" || value == "NULL" || value == "__HIVE_DEFAULT_PARTITION__"})
		}
	}
	return found
}

// folderOf returns the innermost of a key.
func folderOf(file, key string) (_ folder, ok bool) {
	for _, f := range slices.Backward(foldersOf(file)) {
		if f.key == key {
			return f, true
		}
	}
	return folder{}, false
}

// folderColumns returns a column for each key on the paths, of the type that all its values have.
func (o *Options) folderColumns(list []plan.File) (columns []catalog.Column) {
	if o.hive != nil && !*o.hive {
		return nil
	}
	positions := map[string]int{}
	for _, file := range list {
		for _, f := range foldersOf(file.Path) {
			position, known := positions[f.key]
			if !known {
				position, positions[f.key], columns = len(columns), len(columns), append(columns, catalog.Column{Name: f.key})
			}
			if !f.null {
				columns[position].Type, _ = tabular.WidenWritten(columns[position].Type, typeOfFolder(f.value))
			}
		}
	}
	for i := range columns {
		columns[i].Type = cmp.Or(columns[i].Type, types.Text)
	}
	return columns
}

// typeOfFolder takes month=01 for a number, and zip=08001 for a code.
func typeOfFolder(value string) types.Type {
	parses := func(layout string) bool {
		moment, err := time.Parse(layout, value)
		return err == nil && moment.Year() > 0
	}
	switch n, err := strconv.ParseInt(value, 10, 64); {
	case err == nil && (value == strconv.FormatInt(n, 10) || len(value) == 2 && value[0] == '0'):
		return types.Int8
	case value == "true", value == "false":
		return types.Bool
	case parses(time.DateOnly):
		return types.Date
	case parses(time.DateTime):
		return types.Timestamp
	}
	return types.Text
}

// addFolders leaves a column that the files have too where it is, with a type that holds both.
func (o *Options) addFolders(files *plan.Files) {
	columns := o.folderColumns(files.List)
	files.Folders = map[string]string{}
	for i, position := range tabular.Match(files.Inside, catalog.Names(columns)) {
		column := columns[i]
		if position < 0 {
			files.Folders[column.Name], files.Fields = column.Name, append(files.Fields, column)
			continue
		}
		inside := &files.Fields[position]
		files.Folders[inside.Name], inside.Type = column.Name, cmp.Or(inside.Type, column.Type)
	}
}

// fromPath returns the value that a file's path gives a column, if it gives one.
func fromPath(env *function.Env, files *plan.Files, file string, column catalog.Column) (_ types.Value, given bool, _ error) {
	f := folder{value: strings.ToValidUTF8(file, "\ufffd")}
	if column.Name == files.Filename {
		given = true
	} else if key, partitions := files.Folders[column.Name]; partitions {
		f, given = folderOf(file, key)
	}
	if !given || f.null {
		return types.Null, given, nil
	}
	value, err := codec.ParseValue(env, column.Type, f.value)
	if err != nil {
		return value, true, tabular.Placed(tabular.InColumn(sqlerr.From(err).WithHint("That value is from the file's path. "+ignoreFoldersHint), column.Name), file, 0)
	}
	return value, true, nil
}

const ignoreFoldersHint = "Folders are not columns if the option hive_partitioning is false."

// Prune returns the files whose paths leave room for a row to pass a condition on some columns, which may be nil.
func Prune(env *function.Env, files *plan.Files, condition *expr.Expr, columns []plan.ScanColumn) []plan.File {
	columns = slices.DeleteFunc(slices.Clone(columns), func(c plan.ScanColumn) bool {
		return files.Folders[c.Stored.Name] == "" && c.Stored.Name != files.Filename
	})
	var input []expr.Column
	for _, column := range columns {
		input = append(input, column.Column)
	}
	terms := slices.DeleteFunc(slices.Clone(condition.Conjuncts()), func(term *expr.Expr) bool {
		return term.IsVolatile() || !term.Columns().SubsetOf(expr.SetOf(input))
	})
	if len(terms) == 0 {
		return files.List
	}
	filter, row := expr.NewFilter(env, expr.And(terms...), input), &vector.Batch{Len: 1, Columns: make([]*vector.Vector, len(columns))}
	// An error keeps the file, and comes again if it has a row to raise it.
	return slices.DeleteFunc(slices.Clone(files.List), func(file plan.File) bool {
		for i, column := range columns {
			value, given, err := fromPath(env, files, file.Path, column.Stored)
			if !given || err != nil {
				return false
			}
			row.Columns[i] = vector.FromValues(column.Type, value)
		}
		passed, err := filter.Rows(row)
		return err == nil && len(passed) == 0
	})
}
