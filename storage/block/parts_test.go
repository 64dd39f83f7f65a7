package block

import (
	"bytes"
	"fmt"
	"regexp"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/object"
	"github.com/shoaldb/shoal/storage/object/objecttest"
)

var documentTable = tableOf(types.JSONB)

// documents takes an empty one for null.
func documents(rows int, document func(row int) string) *vector.Batch {
	b := vector.NewBuilder(types.JSONB, nil)
	for row := range rows {
		text := document(row)
		b.AppendValue(types.Value{Bytes: text, Null: text == ""})
	}
	return batchOf(b.Vector())
}

func event(row int) string {
	switch {
	case row%19 == 18:
		return ""
	case row == 7:
		return `{"id": 7, "kind": "k3", "rare": [true]}`
	}
	return fmt.Sprintf(`{"id": %d, "kind": "k%d", "tags": ["a", %d], "price": %d.%s}`, row, row%4, row%3, row, "050"[:1+row%3])
}

func keys(names ...string) (steps []shred.Step) {
	for _, name := range names {
		steps = append(steps, shred.Step{Key: `"` + name + `"`})
	}
	return steps
}

func TestShreddedDocumentsComeBackWholeAndByPath(t *testing.T) {
	store, rows := objecttest.NewStore(t), documents(3000, event)
	receipt, reader := write(t, store, documentTable, rows), newReader(store)
	index, column := must(reader.Index(t.Context(), segmentOf(receipt))), documentTable.Columns[0]
	whole := must(reader.Column(t.Context(), index, 0, column, true)).Whole()
	for row := range rows.Len {
		if got, want := whole.Value(row), rows.Columns[0].Value(row); got != want {
			t.Fatalf("row %d is %v, want %v", row, got, want)
		}
	}
	find := func(name string) Found {
		return must(reader.Find(t.Context(), nil, index, 0, Wanted{Column: column, Path: shred.Path{Steps: keys(name)}}, true, true, nil))
	}
	if f := find("kind"); f.Entries.Len != 4 || f.Entries.Entry(int(f.Codes[5])) != `"k1"` || f.Codes[18] != Missing {
		t.Errorf("kind has %d entries, and the codes %v", f.Entries.Len, f.Codes[:20])
	}
	if f := find("price"); !f.Entries.IsScaled() || f.Entries.Decimal(int(f.Codes[20])).String() != "20.050" {
		t.Errorf("price did not come as numerics with their own scales")
	}
	if f := find("rare"); f.Entries.Len != 1 || f.Codes[7] != 0 || f.Codes[8] != Missing {
		t.Errorf("a rare path has %d entries, and the codes %v", f.Entries.Len, f.Codes[:20])
	}
	if b, known := index.PartBounds(column.ID, 0, keys("kind")); !known || b.Min.Bytes != "k0" || b.Max.Bytes != "k3" || b.Missing != 3000/19 {
		t.Errorf("the bounds of kind are %+v", b)
	}
	stats := receipt.Segments[0].Summary.Stats(3000)[column.ID].Paths
	if id := stats[`."id"`]; !id.OnlyIntegers || stats[`."price"`].OnlyIntegers || stats[`."kind"`].Distinct != 4 || types.DecodeDecimal(id.Max.Bytes).String() != "2999" {
		t.Errorf("the statistics are %+v", stats)
	}
}

func TestFormatOneKeepsDocumentsAsText(t *testing.T) {
	store := objecttest.NewStore(t)
	w, encoder := NewWriter(t.Context(), store, documentTable, 1), NewEncoder(documentTable, nil).InFormat(1)
	if err := w.Add(0, Tablet{}, must(encoder.Encode(documents(100, event)))); err != nil {
		t.Fatal(err)
	}
	receipt, reader := must(w.Finish(encoder.Summary())), newReader(store)
	if bytes.Contains(must(store.Get(t.Context(), receipt.Segments[0].Path)), []byte(`"parts"`)) || len(receipt.Segments[0].Summary) != 1 {
		t.Error("format 1 has something that its readers would refuse")
	}
	index := must(reader.Index(t.Context(), segmentOf(receipt)))
	found := must(reader.Find(t.Context(), nil, index, 0, Wanted{Column: documentTable.Columns[0], Path: shred.Path{Steps: keys("id")}}, true, true, nil))
	if !index.Blocks[0].Unshredded || found.Entries.Entry(int(found.Codes[42])) != "42" || found.Codes[18] != Missing {
		t.Errorf("the block is %+v, and its ids have the codes %v", index.Blocks[0], found.Codes)
	}
}

// Blocks of different shapes share a file, in which another reader finds each part by the name in its holes.
func TestAnotherReaderCanFillTheHoles(t *testing.T) {
	store := objecttest.NewStore(t)
	blocks := []*vector.Batch{
		documents(20, func(row int) string { return fmt.Sprintf(`{"a": {"b": "x%d"}, "c": [true]}`, row) }),
		documents(3, func(int) string { return `"unshredded"` }),
		documents(20, func(row int) string { return fmt.Sprintf(`{"a": %d}`, row) }),
	}
	receipt := write(t, store, documentTable, blocks...)
	content := must(store.Get(t.Context(), receipt.Objects[0]))
	file := must(parquet.OpenFile(bytes.NewReader(content), int64(len(content))))
	if len(file.RowGroups()) != len(blocks) {
		t.Fatalf("the file has %d of the blocks", len(file.RowGroups()))
	}
	hole := regexp.MustCompile("..\x01")
	for i, group := range file.RowGroups() {
		want, rows := blocks[len(blocks)-1-i].Columns[0], make([]parquet.Row, group.NumRows())
		reader := group.Rows()
		if n, err := reader.ReadRows(rows); n != want.Len {
			t.Fatal(err)
		}
		for row, values := range rows {
			parts := map[string]string{}
			for _, value := range values[1:] {
				if !value.IsNull() {
					parts[file.Schema().Fields()[value.Column()].Name()[len("c1."):][:2]] = value.String()
				}
			}
			got := values[0].String()
			for hole.MatchString(got) {
				got = hole.ReplaceAllStringFunc(got, func(name string) string { return parts[name[:2]] })
			}
			if got != want.String(row) {
				t.Errorf("row %d of group %d is %s, want %s", row, i, got, want.String(row))
			}
		}
		_ = reader.Close()
	}
	if !must(Mirrors(t.Context(), store, object.Info{Name: receipt.Objects[0], Size: int64(len(content))}, 43, documentTable.Columns)) {
		t.Error("the file is taken to have other columns than its table")
	}
}

func BenchmarkShred(b *testing.B) {
	rows, encoder := documents(catalog.DefaultRowsPerBlock, event), NewEncoder(documentTable, nil).InFormat(ShreddingFormat)
	b.SetBytes(int64(rows.Size()))
	for b.Loop() {
		must(encoder.Encode(rows))
	}
}
