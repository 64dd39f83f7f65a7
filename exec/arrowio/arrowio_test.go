package arrowio

import (
	"bytes"
	"math/big"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var someTypes = []types.Type{types.Bool, types.Int4, types.Int8, types.Float8, types.Numeric, types.Text, types.Interval}

func drawValue(t *rapid.T, of types.Type) types.Value {
	n := rapid.Int32().Draw(t, "n")
	switch {
	case n%5 == 0:
		return types.Null
	case of == types.Bool:
		return types.BoolValue(n > 0)
	case of == types.Float8:
		return types.Value{Float: float64(n) / 3}
	case of == types.Numeric:
		digits := types.BigPow10(rapid.SampledFrom([]int{0, 0, 0, 20, 50}).Draw(t, "digits"))
		return types.Decimal{Coef: new(big.Int).Mul(digits, big.NewInt(int64(n))), Scale: int(n & 3)}.Value()
	case of == types.Text:
		return types.Value{Bytes: rapid.String().Draw(t, "text")}
	case of == types.Interval:
		return types.Value{Span: types.Span{Months: n, Days: -n, Micros: 7}}
	}
	return types.Value{Int: int64(n)}
}

func drawBatch(t *rapid.T, columns []types.Type) *vector.Batch {
	table := vector.NewTable(columns, nil)
	for range rapid.IntRange(0, 20).Draw(t, "rows") {
		var row []types.Value
		for _, column := range columns {
			row = append(row, drawValue(t, column))
		}
		table.AppendValues(row...)
	}
	var picker vector.BatchPicker
	if table.Len > 0 && rapid.Bool().Draw(t, "picked") {
		return picker.Pick(table.Batch().Columns, rapid.SliceOf(rapid.Int32Range(0, int32(table.Len-1))).Draw(t, "picks"))
	}
	return picker.Slice(table.Batch().Columns, rapid.IntRange(0, table.Len).Draw(t, "from"), table.Len)
}

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.SampledFrom(someTypes), 0, 4).Draw(t, "types")
		encoder, decoder := NewEncoder(columns), NewDecoder(columns)
		var stream []byte
		for range 3 {
			want, start := drawBatch(t, columns), len(stream)
			stream = encoder.Append(stream, want)
			got, err := decoder.Decode(stream[start:])
			if err != nil || got.Len != want.Len || len(stream)%8 != 0 {
				t.Fatalf("decoded %v, %v from %d rows in %d bytes", got, err, want.Len, len(stream)-start)
			}
			for i := range columns {
				for row := range want.Len {
					if a, b := got.Columns[i].Value(row), want.Columns[i].Value(row); a != b {
						t.Fatalf("column %d row %d is %v, want %v", i, row, a, b)
					}
				}
			}
		}
	})
}

func sample() ([]types.Type, []byte) {
	columns := []types.Type{types.Int8, types.Text, types.Text}
	batch := &vector.Batch{Len: 2, Columns: []*vector.Vector{
		vector.FromValues(types.Int8, types.Value{Int: 7}, types.Null),
		vector.FromValues(types.Text, types.Null, types.Value{Bytes: "cod"}),
		new(vector.Picker).Pick(vector.FromValues(types.Text, types.Value{Bytes: "ling"}), []int32{0, 0}),
	}}
	return columns, NewEncoder(columns).Append(nil, batch)
}

func TestArrowReadsIt(t *testing.T) {
	var stream bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "n", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		{Name: "s", Type: arrow.BinaryTypes.LargeString, Nullable: true},
		{Name: "d", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.BinaryTypes.LargeString}},
	}, nil)
	if err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close(); err != nil {
		t.Fatal(err)
	}
	stream.Truncate(stream.Len() - prefixSize) // the end-of-stream mark
	_, message := sample()
	stream.Write(message)
	reader, err := ipc.NewReader(&stream)
	if err != nil || !reader.Next() {
		t.Fatal(err, reader.Err())
	}
	batch := reader.RecordBatch()
	if got := batch.Column(0).String() + batch.Column(1).String() + batch.Column(2).ValueStr(1); got != `[7 (null)][(null) "cod"]ling` {
		t.Errorf("Arrow read %s", got)
	}
}

func TestDamageIsAnError(t *testing.T) {
	columns, message := sample()
	for size := range message {
		if _, err := NewDecoder(columns).Decode(message[:size]); !sqlerr.Is(err, sqlerr.DataCorrupted) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
	// A change to a value goes unseen, but no change may make the decoder panic.
	for at := range message {
		for _, flip := range []byte{0x01, 0x10, 0x80, 0xFF} {
			changed := slices.Clone(message)
			changed[at] ^= flip
			if _, err := NewDecoder(columns).Decode(changed); err != nil && !sqlerr.Is(err, sqlerr.DataCorrupted) {
				t.Errorf("byte %d changed: %v", at, err)
			}
		}
	}
	if _, err := NewDecoder([]types.Type{types.Text, types.Int8, types.Text}).Decode(message); !sqlerr.Is(err, sqlerr.DataCorrupted) {
		t.Errorf("other types: %v", err)
	}
}
