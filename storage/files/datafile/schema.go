package datafile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/jsonfile"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// TypeParser reads a type's name as SQL writes it.
type TypeParser func(name string) (types.Type, error)

// Unite gives files the columns that hold all of some outlines, and those that their paths and the options add.
func (o *Options) Unite(files *plan.Files, outlines []Outline, parseType TypeParser) (err error) {
	if files.Fields, err = unite(outlines); err != nil {
		return err
	}
	files.Whole = slices.ContainsFunc(outlines, func(file Outline) bool { return file.Whole })
	if files.Whole && len(files.Fields) > 1 {
		return tabular.Malformed("%s: some of the files have records that are not objects", files.Pattern).WithHint("Take all records whole, with the option whole.")
	}
	files.Inside = catalog.Names(files.Fields)
	o.addFolders(files)
	if err := o.chooseTypes(files, outlines[0].Format == plan.JSON, parseType); err != nil {
		return err
	}
	if err := o.chooseColumns(files); err != nil {
		return err
	}
	if o.filename != "" {
		if slices.Contains(catalog.Names(files.Fields), o.filename) {
			return sqlerr.New(sqlerr.DuplicateColumn, `%s: it already has a column "%s"`, files.Pattern, o.filename).WithHint("Give the option filename another name.")
		}
		files.Filename, files.Fields = o.filename, append(files.Fields, catalog.Column{Name: o.filename, Type: types.Text})
	}
	if len(files.Fields) > tabular.MaxColumns {
		return sqlerr.New(sqlerr.TooManyColumns, "%s: it has more than the %d columns that a table can have", files.Pattern, tabular.MaxColumns).
			WithHint("Pick some with the option columns, or take records of JSON whole with the option whole.")
	}
	files.Notices = noticesOf(files, outlines)
	return nil
}

// unite matches columns by name, and by position in files that name none.
func unite(outlines []Outline) (columns []catalog.Column, _ error) {
	widen := widenerOf(outlines)
	for _, positional := range []bool{false, true} {
		for _, file := range outlines {
			if file.Positional != positional {
				continue
			}
			names, err := namesWithin(file, catalog.Names(columns))
			if err != nil {
				return nil, err
			}
			for i, position := range tabular.Match(catalog.Names(columns), names) {
				column := file.Columns[i]
				if position < 0 {
					columns = append(columns, column)
					continue
				}
				wide, ok := widen(columns[position].Type, column.Type)
				if !ok {
					return nil, sqlerr.New(sqlerr.DatatypeMismatch, `%s: column "%s" is of type %s, and of type %s in the files before it`, file.Name, column.Name, column.Type, columns[position].Type)
				}
				columns[position].Type = wide
			}
		}
	}
	return columns, nil
}

func widenerOf(outlines []Outline) func(a, b types.Type) (types.Type, bool) {
	allOf := func(format plan.FileFormat) bool {
		return !slices.ContainsFunc(outlines, func(file Outline) bool { return file.Format != format })
	}
	switch {
	case allOf(plan.Parquet):
		return tabular.Widen
	case allOf(plan.JSON):
		return func(a, b types.Type) (types.Type, bool) { return jsonfile.Widen(a, b), true }
	}
	return tabular.WidenWritten
}

// namesWithin returns the names that a file's columns go by, beside others.
func namesWithin(file Outline, others []string) ([]string, error) {
	switch {
	case !file.Positional || len(others) == 0:
		return catalog.Names(file.Columns), nil
	case len(file.Columns) != len(others):
		return nil, tabular.Malformed("%s: it has no header, and %d columns where %d are expected", file.Name, len(file.Columns), len(others))
	}
	return others, nil
}

// chooseTypes makes text of what nothing has typed. Of JSON, the option can name a key that no sample had.
func (o *Options) chooseTypes(files *plan.Files, isJSON bool, parseType TypeParser) error {
	for i := range files.Fields {
		files.Fields[i].Type = cmp.Or(files.Fields[i].Type, types.Text)
	}
	names := slices.Sorted(maps.Keys(o.types))
	files.Chosen = map[string]bool{}
	for i, position := range tabular.Match(catalog.Names(files.Fields), names) {
		t, err := parseType(o.types[names[i]])
		if err != nil {
			return fmt.Errorf(`the type of column "%s": %w`, names[i], err)
		}
		if position < 0 && (!isJSON || files.Whole) {
			return errNoColumn(files.Pattern, names[i])
		} else if position < 0 {
			position, files.Fields, files.Inside = len(files.Fields), append(files.Fields, catalog.Column{Name: names[i]}), append(files.Inside, names[i])
		}
		files.Fields[position].Type, files.Chosen[files.Fields[position].Name] = t, true
	}
	return nil
}

func (o *Options) chooseColumns(files *plan.Files) error {
	if o.columns == nil {
		return nil
	}
	var chosen []catalog.Column
	for i, position := range tabular.Match(catalog.Names(files.Fields), o.columns) {
		if position < 0 {
			return errNoColumn(files.Pattern, o.columns[i])
		}
		chosen = append(chosen, files.Fields[position])
	}
	files.Fields = chosen
	return nil
}

func errNoColumn(file, column string) error {
	return sqlerr.New(sqlerr.UndefinedColumn, `%s: it has no column "%s"`, file, column)
}

// noticesOf keeps the first notice of each column that is left to be text, and of each other kind.
func noticesOf(files *plan.Files, outlines []Outline) (notices []string) {
	open := map[string]bool{}
	for _, column := range files.Fields {
		open[tabular.Likeness(column.Name)] = !files.Chosen[column.Name]
	}
	told := map[string]bool{}
	for _, file := range outlines {
		for _, notice := range file.Notices {
			subject := cmp.Or(notice.Column, notice.Text)
			if !told[subject] && (notice.Column == "" || open[tabular.Likeness(notice.Column)]) {
				told[subject], notices = true, append(notices, file.Name+": "+notice.Text)
			}
		}
	}
	return notices
}
