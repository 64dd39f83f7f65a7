package block

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// useBounds reads every bound of an index, as pruning does.
func useBounds(index *Index) {
	for _, column := range index.columns {
		for b := range index.Blocks {
			if least, greatest := column.bounds.Min.Peek(b), column.bounds.Max.Peek(b); !least.Null && !greatest.Null {
				types.Compare(column.typ, least, greatest)
			}
		}
	}
}

// isNested reports whether a type's values have parts. Like the contents of a chunk, those are left to the checksum.
func isNested(t types.Type) bool { return t.Array || t.Is(types.KindJSONB) || t.Is(types.KindRecord) }

// The packed forms inside stored objects give an error or something usable, even with a checksum that vouches for nonsense.
func FuzzMetadata(f *testing.F) {
	table, rows := sample(3)
	written := WriteInline(table, Tablet{}, rows)
	f.Add([]byte(written.Inline), uint32(0))
	for i, column := range table.Columns {
		bounds := EncodeValues([]types.Type{column.Type}, rows.Columns[i].Value(1), rows.Columns[i].Value(2))
		f.Add(bounds, column.Type.OID())
		f.Add((&placedChunk{offset: 4, size: 100, bounds: bounds}).appendPacked(nil), column.Type.OID())
	}
	encoded := must(NewEncoder(documentTable, nil).InFormat(ShreddingFormat).Encode(documents(40, event)))
	f.Add(encoded.chunks[0].shredding.pack(4), uint32(0))
	f.Fuzz(func(t *testing.T, packed []byte, oid uint32) {
		parted := &indexedColumn{typ: types.JSONB, chunks: make([]placedChunk, 1)}
		if index := (&Index{Blocks: make([]Info, 1), columns: map[catalog.ColumnID]*indexedColumn{1: parted}}); index.addParts(parted, packed) == nil {
			parted.chunksFor(0, shred.Path{Only: shred.Selection{Partial: true}})
			index.PartBounds(1, 0, keys("id"))
		}
		field := Field{ID: 1, OID: oid}
		typ, unknown := field.Type()
		inline, undecoded := Inline(packed).decode()
		if isNested(typ) || inline != nil && slices.ContainsFunc(inline.columns, func(c catalog.Column) bool { return isNested(c.Type) }) {
			return
		}
		stored := &storedIndex{Files: []string{"f"}, Blocks: []storedBlock{{Rows: 3}}, Columns: []storedColumn{{Field: field, Chunks: packed}}}
		if index := (&Index{columns: map[catalog.ColumnID]*indexedColumn{}}); index.addStored(stored) == nil {
			useBounds(index)
		}
		if index := (&Index{columns: map[catalog.ColumnID]*indexedColumn{}}); undecoded == nil && index.addInline(&catalog.Segment{Rows: 3, Inline: packed}, inline) == nil {
			useBounds(index)
		}
		summary, _ := Inline(packed).Summary()
		summary = summary.Merge(Summary{{Field: field, Range: packed, Sketch: packed, Rows: 3, Values: 3}})
		summary.Merge(summary).Stats(3)
		if unknown == nil {
			if values, err := DecodeValues([]types.Type{typ}, packed); err == nil {
				vector.FromValues(typ, values...)
			}
		}
		if text, err := json.Marshal(packed); err == nil && json.Unmarshal(text, new(Bitmap)) == nil {
			_, _ = new(Reader).MarkDeleted(t.Context(), &catalog.Deleted{Rows: packed}, 1, 3, nil)
		}
	})
}
