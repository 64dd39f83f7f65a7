package block

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/cache"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

func numeric(precision int32, scale int16) types.Type {
	return types.Type{Kind: types.KindNumeric, Mod: types.Modifier{Set: true, Size: precision, Scale: scale}}
}

var storedTypes = []types.Type{
	types.Bool, types.Int2, types.Int4, types.Int8, types.Float4, types.Float8, types.Numeric, types.Numeric,
	numeric(15, 2), numeric(30, 5), numeric(60, 1), numeric(2, 4), types.Text, types.Char, types.Bytea, types.Date,
	types.Time, types.TimestampTZ, types.Interval, types.OID, {Kind: types.KindUUID},
}

func valuesOf(t types.Type) *rapid.Generator[types.Value] {
	integers := func(least, greatest int64) *rapid.Generator[types.Value] {
		near := rapid.Int64Range(max(least, -40), min(greatest, 40))
		return rapid.Map(rapid.OneOf(near, rapid.Int64Range(least, greatest)), func(i int64) types.Value { return types.Value{Int: i} })
	}
	switch layout := t.Layout(); {
	case t.Is(types.KindNumeric):
		return numericsOf(t)
	case layout == types.LayoutBool:
		return integers(0, 1)
	case t.Is(types.KindInt2):
		return integers(math.MinInt16, math.MaxInt16)
	case layout == types.LayoutInt32:
		return integers(math.MinInt32, math.MaxInt32)
	case layout == types.LayoutInt64:
		return integers(math.MinInt64, math.MaxInt64)
	case layout == types.LayoutFloat64:
		odd := rapid.SampledFrom([]float32{float32(math.NaN()), float32(math.Inf(-1)), float32(math.Copysign(0, -1))})
		return rapid.Map(rapid.OneOf(rapid.Float32(), odd), func(f float32) types.Value { return types.Value{Float: float64(f)} })
	case layout == types.LayoutInterval:
		standard := rapid.Map(rapid.Uint32(), func(n uint32) types.Span {
			return types.Span{Months: int32(n % 5), Days: int32(n / 2), Micros: 1000 * int64(n)}
		})
		return rapid.Map(rapid.OneOf(standard, rapid.Make[types.Span]()), func(s types.Span) types.Value { return types.Value{Span: s} })
	case t.Is(types.KindUUID):
		return rapid.Map(rapid.Make[[uuidBytes]byte](), func(id [uuidBytes]byte) types.Value { return types.Value{Bytes: string(id[:])} })
	}
	parts := []string{"", " ", "\x1f", "a", "é", "\U0010ffff", strings.Repeat("\x1f", 31), strings.Repeat(" ", 33), strings.Repeat("\U0010ffff", 16)}
	if t.Is(types.KindBytea) {
		parts = append(parts, "\x00", "\x80", strings.Repeat("\xff", 40))
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 5), func(s []string) types.Value { return types.Value{Bytes: strings.Join(s, "")} })
}

func numericsOf(t types.Type) *rapid.Generator[types.Value] {
	return rapid.Custom(func(r *rapid.T) types.Value {
		if rapid.IntRange(0, 30).Draw(r, "special") == 17 {
			return types.Decimal{Class: rapid.SampledFrom([]types.DecimalClass{types.NaN, types.NegativeInfinity}).Draw(r, "class")}.Value()
		}
		digits, scale := int(t.Mod.Size), int(t.Mod.Scale)
		if !t.Mod.Set {
			digits, scale = 45, rapid.SampledFrom([]int{0, 1, 2, 3, 19, 38, 50}).Draw(r, "scale")
		}
		coef := new(big.Int).Sub(types.BigPow10(rapid.IntRange(0, digits).Draw(r, "digits")), big.NewInt(1))
		coef.Quo(coef, big.NewInt(rapid.SampledFrom([]int64{1, -1, 7, -11}).Draw(r, "divisor")))
		return types.Decimal{Coef: coef, Scale: scale}.Value()
	})
}

// drawRows draws from a small pool, so that long blocks are cheap and some have dictionaries.
func drawRows(r *rapid.T, t types.Type) []types.Value {
	pool := rapid.SliceOfN(valuesOf(t), 0, 24).Draw(r, "pool")
	if len(pool) == 0 || rapid.Bool().Draw(r, "nullable") {
		pool = append(pool, types.Null)
	}
	rows, run := make([]types.Value, rapid.SampledFrom([]int{1, 2, 9, 40, 300}).Draw(r, "rows")), rapid.IntRange(1, 20).Draw(r, "run")
	for i := range rows {
		rows[i] = pool[vector.HashInt(int64(i/run))%uint64(len(pool))]
	}
	return rows
}

func tableOf(columnTypes ...types.Type) *catalog.Table {
	table := &catalog.Table{RowsPerBlock: catalog.DefaultRowsPerBlock, BlocksPerSegment: catalog.DefaultBlocksPerSegment}
	for i, t := range columnTypes {
		table.Columns = append(table.Columns, catalog.Column{ID: catalog.ColumnID(i + 1), Name: fmt.Sprint("c", i+1), Type: t})
	}
	return table
}

func batchOf(columns ...*vector.Vector) *vector.Batch {
	return &vector.Batch{Len: columns[0].Len, Columns: columns}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, store object.Store, table *catalog.Table, blocks ...*vector.Batch) *Receipt {
	w, encoder := NewWriter(t.Context(), store, table, 1), NewEncoder(table, nil).InFormat(ShreddingFormat)
	for position := len(blocks) - 1; position >= 0; position-- {
		if err := w.Add(position, Tablet{}, must(encoder.Encode(blocks[position]))); err != nil {
			panic(err)
		}
	}
	return must(DecodeReceipt(must(must(w.Finish(encoder.Summary())).Encode())))
}

func inline(table *catalog.Table, rows *vector.Batch) *Receipt {
	return &Receipt{Segments: []Written{WriteInline(table, Tablet{}, rows)}}
}

func segmentOf(r *Receipt) *catalog.Segment {
	w := r.Segments[0]
	return &catalog.Segment{Tablets: []catalog.Tablet{catalog.Tablet(w.Tablets[0])}, Blocks: w.Blocks, Rows: w.Rows, Path: w.Path, Inline: w.Inline}
}

func newReader(store object.Store) *Reader {
	return NewReader(store, cache.New(memory.NewBudget(1<<30)))
}

func TestRowsComeBackExactlyAndWithinTheirBounds(t *testing.T) {
	store := objecttest.NewStore(t)
	reader := newReader(store)
	for _, typ := range storedTypes {
		t.Run(typ.String(), rapid.MakeCheck(func(r *rapid.T) {
			table, blocks := tableOf(typ), [][]types.Value{drawRows(r, typ), drawRows(r, typ)}
			first, second := batchOf(vector.FromValues(typ, blocks[0]...)), batchOf(vector.FromValues(typ, blocks[1]...))
			receipt := inline(table, first)
			if rapid.Bool().Draw(r, "files") {
				receipt = write(t, store, table, first, second)
			}
			index := must(reader.Index(t.Context(), segmentOf(receipt)))
			for b := range index.Blocks {
				got := must(reader.Column(t.Context(), index, b, table.Columns[0], b == 0))
				checkBlock(r, blocks[b], got.Whole(), index.Bounds(table.Columns[0]), b)
				got.Release()
			}
		}))
	}
}

func checkBlock(r *rapid.T, want []types.Value, got *vector.Vector, bounds *Bounds, b int) {
	if got.Len != len(want) {
		r.Fatalf("read %d rows of %d", got.Len, len(want))
	}
	nulls := int64(0)
	for row, value := range want {
		if read := got.Value(row); !bytes.Equal(appendValue(nil, got.Type, read), appendValue(nil, got.Type, value)) {
			r.Fatalf("row %d is %#v, want %#v", row, read, value)
		}
		switch {
		case value.Null:
			nulls++
		case !bounds.Min.IsNull(b) && vector.CompareRows(bounds.Min, b, got, row) > 0:
			r.Fatalf("%#v is below the minimum %#v", value, bounds.Min.Value(b))
		case !bounds.Max.IsNull(b) && vector.CompareRows(bounds.Max, b, got, row) < 0:
			r.Fatalf("%#v is above the maximum %#v", value, bounds.Max.Value(b))
		}
	}
	if bounds.Nulls[b] != nulls || (nulls == 0) != (got.Nulls == nil) {
		r.Fatalf("counted %d nulls of %d; marks are nil: %v", bounds.Nulls[b], nulls, got.Nulls == nil)
	}
	if got.Type.Category() == types.CategoryString && !utf8.ValidString(bounds.Min.String(b)+"."+bounds.Max.String(b)) {
		r.Fatalf("a bound is not UTF-8: %q, %q", bounds.Min.String(b), bounds.Max.String(b))
	}
}

// sample is a batch with a column of each encoding.
func sample(rows int) (*catalog.Table, *vector.Batch) {
	table := tableOf(types.Int8, types.Text, types.Text, numeric(30, 2), types.Date)
	built := vector.NewTable([]types.Type{types.Int8, types.Text, types.Text, numeric(30, 2), types.Date}, nil)
	for i := range int64(rows) {
		date := types.Value{Int: i % 3, Null: i%5 == 0}
		built.AppendValues(types.Value{Int: 7 * i}, types.Value{Bytes: fmt.Sprint("kind ", i%4)},
			types.Value{Bytes: fmt.Sprint("comment number ", i)}, types.NewDecimal(i-5, 2).Value(), date)
	}
	return table, built.Batch()
}

func TestDecodedFormsAreTheFastOnes(t *testing.T) {
	store := objecttest.NewStore(t)
	table, rows := sample(20000)
	reader := newReader(store)
	index := must(reader.Index(t.Context(), segmentOf(write(t, store, table, rows))))
	column := func(i int) *vector.Vector {
		return must(reader.Column(t.Context(), index, 0, table.Columns[i], true)).Whole()
	}
	if v := column(1); !v.HasSmallDictionary() || v.Entries().Len != 4 || v.Dictionary != column(1).Dictionary {
		t.Errorf("four distinct strings did not come as one cached dictionary")
	}
	if v := column(2); v.Codes != nil || v.String(19999) != "comment number 19999" {
		t.Errorf("distinct strings came with codes, or wrong")
	}
	if v := column(3); v.Layout != types.LayoutInt64 || v.Scale != 2 || v.Shown != nil {
		t.Errorf("small values of numeric(30,2) came in layout %d at scale %d", v.Layout, v.Scale)
	}
	added := catalog.Column{ID: 9, Type: types.Text}
	if v := must(reader.Column(t.Context(), index, 0, added, true)).Whole(); vector.CountMarks(v.Nulls) != 20000 || index.Bounds(added).Nulls[0] != 20000 {
		t.Errorf("a column that the segment lacks is not all null")
	}
}

func TestAnotherReaderSeesTheSameRows(t *testing.T) {
	store := objecttest.NewStore(t)
	table, rows := sample(500)
	content := must(store.Get(t.Context(), write(t, store, table, rows, rows).Objects[0]))
	file := must(parquet.OpenFile(bytes.NewReader(content), int64(len(content))))
	if len(file.RowGroups()) != 2 || file.NumRows() != 1000 {
		t.Fatalf("the file has %d rows in %d groups", file.NumRows(), len(file.RowGroups()))
	}
	reader, row := file.RowGroups()[1].Rows(), make([]parquet.Row, 1)
	defer reader.Close()
	for i := range 500 {
		if n, err := reader.ReadRows(row); n != 1 {
			t.Fatal(err)
		}
		r := row[0]
		got := fmt.Sprint(r[0].Int64(), r[1].String(), r[2].String(), wideDecimal([16]byte(r[3].ByteArray())).Big(), r[4].IsNull())
		if want := fmt.Sprint(7*i, rows.Columns[1].String(i), rows.Columns[2].String(i), i-5, i%5 == 0); got != want {
			t.Fatalf("row %d is %s, want %s", i, got, want)
		}
	}
}

func TestDamageIsNamed(t *testing.T) {
	table, rows := sample(60)
	checkDamageIsNamed(t, table, rows)
	checkDamageIsNamed(t, documentTable, documents(40, event))
}

func checkDamageIsNamed(t *testing.T, table *catalog.Table, rows *vector.Batch) {
	store := objecttest.NewStore(t)
	receipt := write(t, store, table, rows)
	readAll := func() error {
		reader := newReader(store)
		index, err := reader.Index(t.Context(), segmentOf(receipt))
		for i := 0; err == nil && i < len(table.Columns); i++ {
			_, err = reader.Column(t.Context(), index, 0, table.Columns[i], true)
		}
		return err
	}
	for _, name := range receipt.Objects {
		expectDamage := func(how string, err error) {
			err = cmp.Or(err, readAll())
			if !sqlerr.Is(err, sqlerr.DataCorrupted) || !strings.Contains(err.Error(), name) {
				t.Fatalf("%s %s: %v", name, how, err)
			}
		}
		good := must(store.Get(t.Context(), name))
		end := len(good)
		if strings.HasSuffix(name, ".parquet") {
			end = len(parquetMagic) + int(receipt.Segments[0].Bytes)
		}
		for at := len(parquetMagic); at < end; at += 7 {
			bad := bytes.Clone(good)
			bad[at] ^= 0x40
			expectDamage(fmt.Sprint("flipped at ", at), store.Put(t.Context(), name, bad))
		}
		expectDamage("cut short", store.Put(t.Context(), name, good[:end-1]))
		expectDamage("deleted", store.Delete(t.Context(), name))
		if err := cmp.Or(store.Put(t.Context(), name, good), readAll()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSummariesMergeAcrossFilesAndInlineRows(t *testing.T) {
	table, rows := sample(30000)
	var picker vector.BatchPicker
	stored := write(t, objecttest.NewStore(t), table, picker.Slice(rows.Columns, 0, 29900)).Segments[0].Summary
	small := must(inline(table, picker.Slice(rows.Columns, 20000, 30000)).Segments[0].Inline.Summary())
	stats := stored.Merge(small).Stats(39900)
	for id, distinct := range map[catalog.ColumnID]float64{1: 30000, 2: 4, 3: 30000, 4: 30000, 5: 3} {
		if got := stats[id].Distinct; math.Abs(got-distinct) > 0.07*distinct {
			t.Errorf("column %d has %v distinct values, want about %v", id, got, distinct)
		}
	}
	if s := stats[1]; s.Min.Int != 0 || s.Max.Int != 7*29999 || s.Nulls != 0 || s.Width != 8 {
		t.Errorf("the key's statistics are %+v", s)
	}
	if stats[2].Width != 6 || stats[5].Nulls != 7980 || types.DecodeDecimal(stats[4].Min.Bytes).String() != "-0.05" {
		t.Errorf("the statistics are %+v", stats)
	}
}

func BenchmarkEncode(b *testing.B) {
	table, rows := sample(catalog.DefaultRowsPerBlock)
	encoder := NewEncoder(table, nil)
	b.SetBytes(int64(rows.Size()))
	for b.Loop() {
		must(encoder.Encode(rows))
	}
}
