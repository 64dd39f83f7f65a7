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
	"github.com/shoaldb/shoal/storage/files/csv"
)

// copyFileFormat returns plan.CSV for all of PostgreSQL's formats. Parquet takes no other option.
func copyFileFormat(options []plan.CopyOption) (plan.FileFormat, error) {
	at := slices.IndexFunc(options, func(o plan.CopyOption) bool { return o.Name == "format" && o.Value == string(plan.Parquet) })
	switch {
	case at < 0:
		return plan.CSV, nil
	case len(options) > 1:
		return "", sqlerr.New(sqlerr.SyntaxError, `COPY option "%s" cannot be used with FORMAT parquet`, options[vector.Bit(at == 0)].Name)
	}
	return plan.Parquet, nil
}

func textFormat(direction csv.Direction, columns []csv.Column, options []plan.CopyOption) (*csv.Format, error) {
	converted := make([]csv.Option, len(options))
	for i, option := range options {
		converted[i] = csv.Option(option)
	}
	return csv.NewFormat(direction, columns, converted)
}

// CopyFromFormat returns how to read the input of a COPY that is not Parquet.
func CopyFromFormat(env *function.Env, fields []catalog.Column, how plan.Copy) (*csv.Format, error) {
	columns := make([]csv.Column, len(fields))
	for i, field := range fields {
		columns[i] = csv.Column{Name: field.Name, Type: field.Type, NotNull: field.NotNull}
	}
	for i, value := range how.Defaults {
		if value != nil {
			columns[i].Default = func() (types.Value, error) { return expr.EvalConstant(env, value) }
		}
	}
	return textFormat(csv.From, columns, how.Options)
}

// DescribeCopy checks the options of COPY FROM, and returns its source: the files of a path, or without one, the client.
func (a Access) DescribeCopy(env *function.Env, path string, fields []catalog.Column, how plan.Copy) (plan.Source, error) {
	kind, err := copyFileFormat(how.Options)
	if err != nil {
		return nil, err
	}
	binary := true
	if kind != plan.Parquet {
		format, err := CopyFromFormat(env, fields, how)
		if err != nil {
			return nil, err
		}
		binary = format.IsBinary()
	}
	if path == "" {
		return &plan.Stdin{Fields: fields, Format: kind, Copy: how, Binary: binary}, nil
	}
	files := &plan.Files{Pattern: path, Format: kind, Fields: fields, Copy: &how}
	if files.List, err = a.Glob(env.Context, path); err != nil {
		return nil, err
	}
	// One file keeps its order by staying on one node. A default may need the session.
	files.Everywhere = IsShared(path) && len(files.List) > 1 && how.Defaults == nil
	files.Rows = float64(files.Bytes()) / float64(bytesPerCell*max(len(fields), 1))
	return files, nil
}
