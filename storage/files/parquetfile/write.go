package parquetfile

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/files/bytestream"
)

// groupBytes is about how much of a file waits in memory, as one row group.
const groupBytes = 32 << 20

// Writer writes one file. A type that Parquet cannot hold exactly, such as an
// interval or a numeric without a precision, is written as its text.
type Writer struct {
	out      *parquet.GenericWriter[any]
	columns  []catalog.Column
	encoders []encoder
	values   []parquet.Value
	pending  int
}

// encoder gives the stored form of a value that is not null.
type encoder func(types.Value) (parquet.Value, error)

// ordered is a group whose fields are not sorted by name.
type ordered struct {
	parquet.Group
	fields []parquet.Field
}

func (o ordered) Fields() []parquet.Field { return o.fields }

// NewWriter starts a file of the columns. Its pages are compressed with Snappy unless another way is given.
func NewWriter(env *function.Env, out io.Writer, columns []catalog.Column, compression bytestream.Compression) (*Writer, error) {
	w, root := &Writer{columns: columns}, ordered{Group: parquet.Group{}}
	pages := map[bytestream.Compression]compress.Codec{"": &parquet.Snappy, bytestream.Gzip: &parquet.Gzip, bytestream.Zstd: &parquet.Zstd}[compression]
	// The library's defaults, version 2 pages and strings with delta lengths, are beyond many versions of Spark.
	options := []parquet.WriterOption{parquet.Compression(pages), parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain), parquet.DataPageStatistics(false)}
	for _, column := range columns {
		if root.Group[column.Name] != nil {
			return nil, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" specified more than once`, column.Name)
		}
		leaf := column.Type
		if IsList(leaf) {
			leaf = leaf.Element()
		}
		node, encode := storedForm(env, leaf)
		path := []string{column.Name}
		node = parquet.Optional(node)
		if IsList(column.Type) {
			node, path = parquet.Optional(parquet.List(node)), append(path, "list", "element")
		}
		// Bounds of floats would leave NaN out, and readers that trust them lose rows.
		if leaf.Layout() == types.LayoutFloat64 {
			options = append(options, parquet.SkipPageBounds(path...))
		}
		root.Group[column.Name], w.encoders = node, append(w.encoders, encode)
		root.fields = append(root.fields, parquet.Group{column.Name: node}.Fields()...)
	}
	if len(columns) == 0 {
		return nil, sqlerr.Unsupported("a Parquet file without columns")
	}
	w.out = parquet.NewGenericWriter[any](out, append(options, parquet.NewSchema("shoal", root))...)
	return w, nil
}

// IsList reports whether t is written as a list. An int2vector or oidvector, which counts from 0, is text.
func IsList(t types.Type) bool { return t.Array && !t.Mod.Vector }

func plainly(store func(types.Value) parquet.Value) encoder {
	return func(v types.Value) (parquet.Value, error) { return store(v), nil }
}

func storedForm(env *function.Env, t types.Type) (parquet.Node, encoder) {
	asText := plainly(func(v types.Value) parquet.Value { return parquet.ByteArrayValue([]byte(codec.FormatValue(env, t, v))) })
	if t.Array {
		return parquet.String(), asText
	}
	// DuckDB's negative infinities are one above the least integer.
	asInt32 := plainly(func(v types.Value) parquet.Value { return parquet.Int32Value(int32(v.Int)) })
	asInt64 := plainly(func(v types.Value) parquet.Value { return parquet.Int64Value(v.Int) })
	asBytes := plainly(func(v types.Value) parquet.Value { return parquet.ByteArrayValue([]byte(v.Bytes)) })
	switch t.Kind {
	case types.KindBool:
		return parquet.Leaf(parquet.BooleanType), plainly(func(v types.Value) parquet.Value { return parquet.BooleanValue(v.Int != 0) })
	case types.KindInt2, types.KindInt4:
		return parquet.Int(8 * int(t.Kind.Info().Size)), asInt32
	case types.KindInt8:
		return parquet.Int(64), asInt64
	case types.KindFloat4:
		return parquet.Leaf(parquet.FloatType), plainly(func(v types.Value) parquet.Value { return parquet.FloatValue(float32(v.Float)) })
	case types.KindFloat8:
		return parquet.Leaf(parquet.DoubleType), plainly(func(v types.Value) parquet.Value { return parquet.DoubleValue(v.Float) })
	case types.KindDate:
		return parquet.Date(), plainly(func(v types.Value) parquet.Value { return parquet.Int32Value(int32(max(v.Int, -math.MaxInt32))) })
	case types.KindTime:
		return parquet.TimeAdjusted(parquet.Microsecond, false), asInt64
	case types.KindTimestamp, types.KindTimestampTZ:
		return parquet.TimestampAdjusted(parquet.Microsecond, t.Kind == types.KindTimestampTZ),
			plainly(func(v types.Value) parquet.Value { return parquet.Int64Value(max(v.Int, -math.MaxInt64)) })
	case types.KindBytea:
		return parquet.Leaf(parquet.ByteArrayType), asBytes
	case types.KindJSON, types.KindJSONB:
		return parquet.JSON(), asBytes
	case types.KindUUID:
		return parquet.UUID(), plainly(func(v types.Value) parquet.Value { return parquet.FixedLenByteArrayValue([]byte(v.Bytes)) })
	case types.KindText, types.KindVarchar, types.KindChar, types.KindName:
		return parquet.String(), asBytes
	}
	if mod := t.Mod; t.Kind == types.KindNumeric && mod.Set && mod.Size <= types.MaxScale && mod.Scale >= 0 && int32(mod.Scale) <= mod.Size {
		return parquet.Decimal(int(mod.Scale), int(mod.Size), parquet.FixedLenByteArrayType(16)), decimalEncoder(int(mod.Scale))
	}
	return parquet.String(), asText
}

func decimalEncoder(scale int) encoder {
	return func(v types.Value) (parquet.Value, error) {
		d := types.DecodeDecimal(v.Bytes)
		if d.Class != types.Finite {
			return parquet.Value{}, sqlerr.New(sqlerr.NumericValueOutOfRange, "a Parquet decimal cannot be %s", d).WithHint("Cast the column to numeric, which is written as text.")
		}
		coef, _ := types.Int128FromBig(d.Round(scale, types.Nearest).Coef)
		return parquet.FixedLenByteArrayValue(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(coef.Hi)), coef.Lo)), nil
	}
}

// Write adds the rows of a batch.
func (w *Writer) Write(b *vector.Batch) (err error) {
	for position, column := range w.out.ColumnWriters() {
		w.values = slices.Grow(w.values[:0], b.Len)
		for row := 0; row < b.Len && err == nil; row++ {
			err = w.appendRow(position, b.Columns[position].Peek(row))
		}
		if err == nil {
			_, err = column.WriteRowValues(w.values)
		}
		if err != nil {
			return err
		}
	}
	w.pending += b.Size()
	if w.pending < groupBytes {
		return nil
	}
	w.pending = 0
	return w.out.Flush()
}

func (w *Writer) appendRow(position int, v types.Value) error {
	t := w.columns[position].Type
	if v.Null || !IsList(t) {
		return w.appendValue(position, v, 0, 0)
	}
	array := types.DecodeArray(v.Bytes, t.Element())
	if len(array.Dims) == 0 {
		return w.appendValue(position, types.Null, 0, 1)
	}
	if len(array.Dims) > 1 || array.Dims[0].Lower != 1 {
		return sqlerr.Unsupported("writing to Parquet an array that is not a list counted from 1")
	}
	for i, element := range array.Elements {
		if err := w.appendValue(position, element, min(i, 1), 2); err != nil {
			return err
		}
	}
	return nil
}

// appendValue takes the definition level that a null would have.
func (w *Writer) appendValue(position int, v types.Value, repetition, definition int) (err error) {
	var stored parquet.Value
	if !v.Null {
		stored, err = w.encoders[position](v)
		definition++
	}
	w.values = append(w.values, stored.Level(repetition, definition, position))
	return err
}

// Close writes what is left, and the footer.
func (w *Writer) Close() error { return w.out.Close() }
