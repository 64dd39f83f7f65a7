// Package parquetfile reads the Parquet files of other writers, and writes files for them.
//
// Unlike package block it assumes nothing of a file: any codec, encoding and page
// version will do, and lists of primitive values become arrays. A damaged file is
// an error that names it, and never a panic.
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
)

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	name    string
	env     *function.Env
	input   io.ReaderAt
	size    int64
	footer  format.FileMetaData
	columns []catalog.Column
	fields  []field
}

// field is one of the file's own columns: a primitive, or a list of them.
type field struct {
	// refusal, unless nil, is why it cannot be read. The other fields still can.
	refusal error
	values  *node
	// listed is the definition level from which a list has an element; it is 0 for a primitive.
	listed uint64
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
	for _, column := range root.children {
		described, t := describeField(env, column)
		f.fields, f.columns = append(f.fields, described), append(f.columns, catalog.Column{Name: strings.Clone(column.Name), Type: t})
	}
	for i := range f.footer.RowGroups {
		if err := checkGroup(&f.footer.RowGroups[i], schema.leaves, f.fields); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func describeField(env *function.Env, column *node) (field, types.Type) {
	f := field{values: column}
	// A list is a group of one repeated field, which is the element or a group of just that.
	for depth := 0; ; depth++ {
		if f.values.isRepeated() {
			f.listed = f.values.definition
		}
		if len(f.values.children) != 1 || depth == 2 || depth == 1 && f.listed == 0 {
			break
		}
		f.values = f.values.children[0]
	}
	if !f.values.isLeaf() || f.values.repetition > 1 || f.values != column && f.listed == 0 {
		return field{refusal: sqlerr.Unsupported("reading a struct, a map or a nested list")}, types.Text
	}
	l, err := leafOf(env, f.values.SchemaElement)
	if err != nil {
		return field{refusal: err}, types.Text
	}
	l.typ.Array = f.listed > 0
	return f, l.typ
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
	field := &f.fields[position]
	if field.refusal != nil || field.listed > 0 {
		return types.Null, types.Null
	}
	// The older Min and Max were compared as signed bytes, whatever the type.
	statistics := &f.footer.RowGroups[group].Columns[field.values.chunk].MetaData.Statistics
	return f.bound(field.values.SchemaElement, statistics.MinValue), f.bound(field.values.SchemaElement, statistics.MaxValue)
}

func (f *File) bound(column *format.SchemaElement, plain []byte) types.Value {
	l, _ := leafOf(f.env, column)
	value, width := vector.NewBuilder(l.typ, nil), widthOf(column)
	if !l.ordered || len(plain) == 0 || width > 0 && width != uint64(len(plain)) || l.append(valueOf(column.Type.V, plain), value) != nil {
		return types.Null
	}
	return value.Vector().Value(0)
}
