package datafile

import (
	"io"
	"maps"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/files/jsonfile"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// Bounds gives values between which those of a requested column lie, in some rows. They are null where unknown.
type Bounds func(column int) (least, greatest types.Value)

// Request is what is wanted of one of some files.
type Request struct {
	Files *plan.Files
	// Columns are some of the files' Fields.
	Columns []catalog.Column
	// Keep, unless nil, chooses Parquet's row groups.
	Keep func(Bounds) bool
}

// Read opens a file and returns its feed, and what closes it.
func (r Request) Read(env *function.Env, name string, input io.Reader, options *Options) (_ plan.Feed, closeFile func(), _ error) {
	file, err := Open(env, name, r.Files.Format, input, options)
	if err != nil {
		return nil, nil, err
	}
	feed, err := file.Feed(env, r)
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return feed, file.Close, nil
}

// PathBounds returns what a file's path says of the columns.
func (r Request) PathBounds(env *function.Env, file string) Bounds {
	return func(column int) (least, greatest types.Value) {
		value, _, err := fromPath(env, r.Files, file, r.Columns[column])
		if err != nil {
			return types.Null, types.Null
		}
		return value, value
	}
}

// Feed returns the requested columns. One that neither the file nor its path has is null.
func (f *File) Feed(env *function.Env, r Request) (plan.Feed, error) {
	files, outline := r.Files, f.outline()
	own := slices.DeleteFunc(slices.Clone(files.Fields), func(c catalog.Column) bool { return c.Name == files.Filename || files.Folders[c.Name] != "" })
	whole := files.Whole || files.Copy != nil && f.options.TakesWhole(outline, own)
	if whole && len(own) > 1 {
		return nil, tabular.Malformed("%s: records that are taken whole, or are not objects, need exactly one column to go to", f.Name)
	}
	names, err := namesWithin(outline, files.Inside)
	if err != nil {
		return nil, err
	}
	positions := map[string]int{}
	for i, position := range tabular.Match(names, files.Inside) {
		positions[files.Inside[i]] = position
	}
	if files.Copy != nil && !whole {
		if err := checkCopied(files, outline, positions); err != nil {
			return nil, err
		}
	}
	var wanted []tabular.Wanted
	out, err := newCompleter(env, r, f.Name, func(column catalog.Column) bool {
		position, inside := positions[column.Name]
		// A key of JSON may come after the sample, and Parquet has a type for columns that can only be null.
		if f.json == nil && inside {
			inside = position >= 0 && (f.parquet == nil || outline.Columns[position].Type != types.Unknown)
		}
		inside = inside && (!whole || files.Folders[column.Name] == "")
		if inside {
			wanted = append(wanted, tabular.Wanted{Position: position, Name: column.Name, Type: column.Type, Guessed: !files.Chosen[column.Name]})
		}
		return inside
	})
	switch {
	case err != nil:
	case f.parquet != nil:
		out.inner, err = f.groupFeed(env, wanted, out.keeping(r.Keep))
	case f.json != nil:
		// A key that came too late to be a column is a loss only to whoever asked for all of them.
		closed := len(wanted) == len(files.Inside) && f.options.columns == nil && (files.Copy == nil || f.options.strict)
		known := slices.AppendSeq(slices.Clone(files.Inside), maps.Keys(files.Folders))
		out.inner = f.json.Feed(env, jsonfile.Request{Wanted: wanted, Known: known, Closed: closed, Whole: whole})
	default:
		out.inner, err = f.sheet.Feed(env, wanted)
	}
	return out, err
}

// checkCopied refuses a file that would give COPY only nulls, and a lone one that lacks a column. JSON need not have them all.
func checkCopied(files *plan.Files, file Outline, positions map[string]int) error {
	lacking := slices.DeleteFunc(slices.Clone(files.Inside), func(name string) bool { return positions[name] >= 0 })
	switch {
	case len(lacking) == 0, file.Format == plan.JSON && len(file.Columns) == 0:
		return nil
	case len(lacking) == len(files.Inside), files.List == nil && file.Format != plan.JSON:
		return errNoColumn(file.Name, lacking[0])
	}
	return nil
}
