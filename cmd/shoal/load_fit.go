package main

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/datafile"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// fitAll returns how each file goes into the table that exists.
func (l *loader) fitAll() (transfers []transfer, _ error) {
	empty := 0
	for _, path := range l.paths {
		files, outlines, err := l.unite([]string{path})
		if err != nil {
			return nil, err
		}
		t := transfer{path: path, outline: outlines[0], files: files}
		if len(t.outline.Columns) == 0 && t.outline.Format != plan.JSON {
			empty++
		}
		if err := l.fit(&t); err != nil {
			return nil, err
		}
		transfers = append(transfers, t)
	}
	if empty == len(transfers) {
		return nil, fmt.Errorf("%s: it has no rows", transfers[0].outline.Name)
	}
	return transfers, nil
}

// fit finds the table's column for each of a file's fields, and the type to read it as. The other columns get their defaults.
func (l *loader) fit(t *transfer) error {
	files := t.files
	if len(t.outline.Columns) == 0 {
		return nil
	}
	for _, notice := range t.outline.Notices {
		if notice.Column == "" {
			l.report.decided(t.outline.Name, withFlags(notice.Text))
		}
	}
	names, err := l.namesInTable(t)
	if err != nil {
		return err
	}
	var fields []catalog.Column
	unfilled := catalog.Names(l.columns)
	for i, position := range tabular.Match(catalog.Names(l.columns), names) {
		field := files.Fields[i]
		if position < 0 && files.Folders[field.Name] != "" && !slices.Contains(files.Inside, field.Name) {
			l.report.decided(t.outline.Name, fmt.Sprintf("left out the folders of %q, which is not a column of the table", field.Name))
			continue
		} else if position < 0 {
			return sqlerr.New(sqlerr.UndefinedColumn, "%s: table %s has no column %q", t.outline.Name, l.table, field.Name).WithHint("To load only some of a file's columns, give the option columns.")
		}
		target := l.columns[position]
		if !files.Chosen[field.Name] {
			field.Type = carrier(field, target.Type, t.outline.Format == plan.Parquet && slices.Contains(files.Inside, field.Name))
		}
		files.Chosen[field.Name], fields, t.targets = true, append(fields, field), append(t.targets, target)
		unfilled[position] = ""
	}
	files.Fields = fields
	l.report.unfilled(t.outline.Name, slices.DeleteFunc(unfilled, func(name string) bool { return name == "" }), "left to the default")
	return nil
}

// namesInTable returns what each of a file's fields would be called in the table.
func (l *loader) namesInTable(t *transfer) ([]string, error) {
	files := t.files
	// others are the table's columns that the file's path does not fill.
	others := slices.Clone(l.columns)
	ofPath := slices.DeleteFunc(catalog.Names(files.Fields), func(name string) bool { return slices.Contains(files.Inside, name) })
	for _, position := range slices.Backward(slices.Sorted(slices.Values(tabular.Match(catalog.Names(others), ofPath)))) {
		if position >= 0 {
			others = slices.Delete(others, position, position+1)
		}
	}
	inside := files.Inside
	switch {
	case l.options.TakesWhole(t.outline, others):
		others = slices.DeleteFunc(others, func(c catalog.Column) bool { return !datafile.IsJSON(c.Type) })
		if len(others) != 1 {
			return nil, fmt.Errorf("%s: its records are taken whole, so %s must have exactly one column of JSON", t.outline.Name, l.table)
		}
		kept := slices.DeleteFunc(files.Fields, func(c catalog.Column) bool { return !slices.Contains(ofPath, c.Name) })
		files.Fields, files.Inside, files.Whole, inside = append(kept, others[0]), catalog.Names(others), true, catalog.Names(others)
		l.report.decided(t.outline.Name, fmt.Sprintf("each record goes whole into %q", others[0].Name))
	case t.outline.Positional && len(inside) != len(others):
		return nil, fmt.Errorf("%s has no header and %d columns, and %s has %d", t.outline.Name, len(inside), l.table, len(others))
	case t.outline.Positional:
		inside = catalog.Names(others)
	}
	names := catalog.Names(files.Fields)
	for i, name := range names {
		if at := slices.Index(files.Inside, name); at >= 0 {
			names[i] = inside[at]
		}
	}
	return names, nil
}

// carrier returns the type in which a field's values reach the server. They are not yet rounded to the table's.
func carrier(field catalog.Column, target types.Type, typed bool) types.Type {
	if typed && (!field.Type.Array || !datafile.IsJSON(target)) || field.Type == types.Date && target == types.Date {
		return field.Type
	}
	return unrounded(target)
}

// unrounded returns a type that has the digits, or the time of day, that another would drop.
func unrounded(t types.Type) types.Type {
	switch {
	case t == types.Date:
		return types.Timestamp
	case t.Is(types.KindNumeric):
		return types.Numeric
	}
	return t
}
