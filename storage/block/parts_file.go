package block

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"cmp"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// partKey tells the Parquet columns of parts apart.
type partKey struct {
	column int
	name   string
}

// addParts adds those of one column to a row group, and to the schema any that it lacks. So blocks of any shapes can share a file.
func (f *file) addParts(group *format.RowGroup, column int, s *shredding, start int64) {
	if s == nil {
		return
	}
	if f.parts == nil {
		f.parts = map[partKey]int{}
	}
	// What has holes is not JSON. A file that has none says the same, so that a table's files can be read together.
	root := &f.footer.Schema[1+column]
	root.LogicalType.Value = &format.StringType{}
	root.ConvertedType.Set(deprecated.UTF8)
	for _, c := range s.chunks[min(1, len(s.chunks)):] {
		key := partKey{column, c.column.Name}
		place, known := f.parts[key]
		if !known {
			place = len(f.forms) + len(f.parts)
			f.parts[key], f.footer.Schema = place, append(f.footer.Schema, schemaElement(c.column, c.form))
		}
		widen(group, place+1)
		group.Columns[place].MetaData = c.metadata(start)
	}
}

func widen(group *format.RowGroup, columns int) {
	group.Columns = append(group.Columns, make([]format.ColumnChunk, max(columns-len(group.Columns), 0))...)
}

// fillGaps writes a chunk of nulls for each part that the schema has and a row group lacks. Only other programs read those.
func (f *file) fillGaps() error {
	if len(f.parts) == 0 {
		return nil
	}
	columns, e := f.footer.Schema[1:], &Encoder{}
	f.footer.Schema[0].NumChildren.Set(int32(len(columns)))
	for i := range f.footer.RowGroups {
		group := &f.footer.RowGroups[i]
		widen(group, len(columns))
		for place, element := range columns {
			if m := &group.Columns[place].MetaData; m.PathInSchema == nil {
				c, _ := e.encodeChunk(catalog.Column{Name: element.Name, Type: types.Text}, int(group.NumRows), nil, vector.FromValues(types.Text))
				*m = c.metadata(f.size)
				m.Type = element.Type.V
				group.TotalByteSize += m.TotalUncompressedSize
			}
		}
	}
	_, err := f.buffered.Write(e.block.data)
	return cmp.Or(e.err, err)
}
