// Package parquetfile reads the Parquet files of other writers, and writes files for them.
//
// Unlike package block it assumes nothing of a file: any codec, encoding and page
// version will do. Lists of primitive values become arrays, and all else that is nested
// becomes jsonb. A damaged file is an error that names it, and never a panic.
package parquetfile

import (
	"fmt"
	"io"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	name    string
	env     *function.Env
	input   io.ReaderAt
	size    int64
	footer  metadata
	leaves  []*node
	columns []catalog.Column
	fields  []field
}

// field is one of the file's own columns.
type field struct {
	*shape
	// refusal, unless nil, is why it cannot be read. The other fields still can.
	refusal error
}

// Open reads a file's footer. Errors give name as the file's.
func Open(env *function.Env, name string, input io.ReaderAt, size int64) (_ *File, err error) {
	f := &File{name: name, env: env, input: input, size: size}
	defer f.explain(&err, "")
	if err := readFooter(input, size, &f.footer); err != nil {
		return nil, err
	}
	schema := schemaReader{unread: f.footer.Schema}
	root, err := schema.read(&node{}, 0)
	if err != nil {
		return nil, err
	}
	var headings []string
	for _, column := range root.children {
		headings = append(headings, strings.Clone(column.Name))
	}
	for i, name := range tabular.Names(headings) {
		described, t := field{shape: shapeOf(root.children[i])}, types.Text
		described.refusal = described.check(env)
		if described.refusal == nil {
			t = described.sqlType(env)
		}
		f.fields, f.columns = append(f.fields, described), append(f.columns, catalog.Column{Name: name, Type: t})
	}
	f.leaves = schema.leaves
	for i := range f.footer.RowGroups {
		if err := checkGroup(&f.footer.RowGroups[i], f.leaves); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// explain is deferred by all that touches the file's bytes. It names the file and the place.
func (f *File) explain(err *error, place string) {
	switch cause := recover().(type) {
	case nil:
	case error:
		*err = cause
	default:
		*err = fmt.Errorf("%v", cause)
	}
	if *err == nil {
		return
	}
	failure := *sqlerr.From(*err)
	if failure.Code == sqlerr.InternalError {
		failure = *sqlerr.New(sqlerr.BadCopyFileFormat, "it is damaged, cut short or not Parquet: %v", *err)
	}
	failure.Message = f.name + place + ": " + failure.Message
	*err = &failure
}

// Columns returns the names and types of the columns.
func (f *File) Columns() []catalog.Column { return f.columns }

// Rows returns the number of rows.
func (f *File) Rows() int64 { return f.footer.NumRows }

// Groups returns the number of row groups.
func (f *File) Groups() int { return len(f.footer.RowGroups) }

// Bounds returns values between which a row group's lie in one column, or nulls if that is not known.
func (f *File) Bounds(group, position int) (least, greatest types.Value) {
	field, orders := &f.fields[position], f.footer.ColumnOrders
	if field.refusal != nil || field.form != primitive || len(orders) != len(f.leaves) || orders[field.node.chunk].OfType == nil {
		return types.Null, types.Null
	}
	statistics := &f.footer.RowGroups[group].Columns[field.node.chunk].MetaData.Statistics
	return f.bound(field.node.SchemaElement, statistics.MinValue), f.bound(field.node.SchemaElement, statistics.MaxValue)
}

func (f *File) bound(column *format.SchemaElement, plain []byte) types.Value {
	l, _ := leafOf(f.env, column)
	value, width := vector.NewBuilder(l.typ, nil), widthOf(column)
	if !l.ordered || len(plain) == 0 || width > 0 && width != uint64(len(plain)) || l.append(valueOf(column.Type.V, plain), value) != nil {
		return types.Null
	}
	return value.Vector().Value(0)
}
