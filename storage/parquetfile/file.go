// Package parquetfile reads the Parquet files of other writers, and writes files for them.
//
// Unlike package block it assumes nothing of a file: any codec, encoding and page
// version will do, and lists of primitive values become arrays. A damaged file is
// an error that names it, and never a panic.
package parquetfile

import (
	"fmt"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
	"github.com/shoaldb/shoal/sql/vector"
)

// File is an open Parquet file. It is safe for concurrent use.
type File struct {
	name    string
	env     *function.Env
	file    *parquet.File
	wide    func() (*parquet.File, error)
	columns []catalog.Column
	fields  []field
}

// field is one of the file's own columns: a primitive, or a list of them.
type field struct {
	// refusal, unless nil, is why it cannot be read. The other fields still can.
	refusal error
	values  *parquet.Column
	element *format.SchemaElement
	// listed is the definition level from which a list has an element; it is 0 for a primitive.
	listed int
}

// Open reads a file's footer. Errors give name as the file's.
func Open(env *function.Env, name string, input io.ReaderAt, size int64) (_ *File, err error) {
	f := &File{name: name, env: env}
	defer f.explain(&err, "")
	if f.file, err = openFile(input, size); err != nil {
		return nil, err
	}
	f.wide = sync.OnceValues(func() (*parquet.File, error) { return widened(f.file) })
	var leaves []*format.SchemaElement
	for i, schema := 1, f.file.Metadata().Schema; i < len(schema); i++ {
		if schema[i].Type.Valid && schema[i].NumChildren.V == 0 {
			leaves = append(leaves, &schema[i])
		}
	}
	for _, column := range f.file.Root().Columns() {
		described, t := describeField(env, column, leaves)
		f.fields, f.columns = append(f.fields, described), append(f.columns, catalog.Column{Name: column.Name(), Type: t})
	}
	return f, nil
}

func openFile(input io.ReaderAt, size int64) (*parquet.File, error) {
	const readSize = 256 << 10
	return parquet.OpenFile(input, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readSize))
}

func describeField(env *function.Env, column *parquet.Column, leaves []*format.SchemaElement) (field, types.Type) {
	f := field{values: column}
	// A list is a group of one repeated field, which is the element or a group of just that.
	for depth := 0; ; depth++ {
		if f.values.Repeated() {
			f.listed = f.values.MaxDefinitionLevel()
		}
		if len(f.values.Columns()) != 1 || depth == 2 || depth == 1 && f.listed == 0 {
			break
		}
		f.values = f.values.Columns()[0]
	}
	if !f.values.Leaf() || f.values.MaxRepetitionLevel() > 1 || f.values != column && f.listed == 0 {
		return field{refusal: sqlerr.Unsupported("reading a struct, a map or a nested list")}, types.Text
	}
	f.element = leaves[f.values.Index()]
	l, err := leafOf(env, f.element)
	if err != nil {
		return field{refusal: err}, types.Text
	}
	l.typ.Array = f.listed > 0
	return f, l.typ
}

// explain is deferred by all that touches the file's bytes. It names the file and the place.
func (f *File) explain(err *error, place string) {
	if cause := recover(); cause != nil {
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
func (f *File) Rows() int64 { return f.file.NumRows() }

// Groups returns the number of row groups.
func (f *File) Groups() int { return len(f.file.Metadata().RowGroups) }

// Bounds returns values between which a row group's lie in one column, or nulls if that is not known.
func (f *File) Bounds(group, position int) (least, greatest types.Value) {
	field := &f.fields[position]
	if field.refusal != nil || field.listed > 0 {
		return types.Null, types.Null
	}
	// The older Min and Max were compared as signed bytes, whatever the type.
	statistics := &f.file.Metadata().RowGroups[group].Columns[field.values.Index()].MetaData.Statistics
	return f.bound(field, statistics.MinValue), f.bound(field, statistics.MaxValue)
}

func (f *File) bound(field *field, plain []byte) (bound types.Value) {
	defer func() {
		if recover() != nil {
			bound = types.Null
		}
	}()
	l, _ := leafOf(f.env, field.element)
	value := vector.NewBuilder(l.typ, nil)
	if !l.ordered || len(plain) == 0 || l.append(field.values.Type().Kind().Value(plain), value) != nil {
		return types.Null
	}
	return value.Vector().Value(0)
}
