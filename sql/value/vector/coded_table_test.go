package vector_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/sql/value/vector/vectortest"
)

func TestACodedTableHasTheRowsOfAPlainOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		typ := rapid.SampledFrom([]types.Type{types.Text, types.Text, types.Numeric}).Draw(t, "type")
		coded, plain := vector.NewCodedTable([]types.Type{typ}, nil), vector.NewTable([]types.Type{typ}, nil)
		var source *vector.Vector
		for range rapid.IntRange(1, 6).Draw(t, "appends") {
			if values := vectortest.Column(typ, 8).Draw(t, "values"); source == nil || rapid.Bool().Draw(t, "another") {
				source = rapid.SampledFrom([]*vector.Vector{vectortest.Coded(typ, values), vector.FromValues(typ, values...)}).Draw(t, "form")
			}
			batch := &vector.Batch{Len: source.Len, Columns: []*vector.Vector{source}}
			if rows := rapid.SliceOf(rapid.Int32Range(0, 7)).Draw(t, "rows"); len(rows) > 0 {
				coded.AppendRows(batch.Columns, rows)
				plain.AppendRows(batch.Columns, rows)
			} else {
				coded.Append(batch)
				plain.Append(batch)
			}
			got, want := coded.Batch().Columns[0], plain.Batch().Columns[0]
			if got.Len != want.Len || coded.Size() < plain.Size() {
				t.Fatalf("%d rows in %d bytes, want %d in at least %d", got.Len, coded.Size(), want.Len, plain.Size())
			}
			for row := range want.Len {
				if got.Value(row) != want.Value(row) {
					t.Fatalf("row %d is %v, want %v", row, got.Value(row), want.Value(row))
				}
			}
		}
	})
}

func TestACodedTableCopiesEachUsedEntryOnce(t *testing.T) {
	long := func(letter string) types.Value { return types.Value{Bytes: strings.Repeat(letter, 100)} }
	entries := vector.FromValues(types.Text, long("a"), long("b"), long("c"))
	entries.Dictionary = vector.NewDictionaryID()
	source := new(vector.Picker).Pick(entries, []int32{2, 0, 2, 2, 0})
	table := vector.NewCodedTable([]types.Type{types.Text}, nil)
	for range 10 {
		table.Append(&vector.Batch{Len: source.Len, Columns: []*vector.Vector{source}})
	}
	if v := table.Batch().Columns[0]; v.Len != 50 || len(v.Data) != 200 || !v.HasSmallDictionary() {
		t.Errorf("%d rows have %d bytes, and the codes %v", v.Len, len(v.Data), v.Codes)
	}
}
