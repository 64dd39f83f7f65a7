package block

import (
	"encoding/binary"
	"strconv"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// ShreddingFormat is the first format in which jsonb is shredded.
const ShreddingFormat = 2

// InFormat lets e write what a format of the store has, and returns e. Without it, e keeps to the oldest.
func (e *Encoder) InFormat(format int) *Encoder {
	if format >= ShreddingFormat {
		e.paths = map[pathKey]*tally{}
	}
	return e
}

// shredding is the parts of a jsonb chunk, which is itself part 0. It has none if no path was frequent.
type shredding struct {
	layout shred.Layout
	// These are by number, and the first of each is unused.
	chunks []chunk
	bounds [][]byte
}

// encodeDocuments writes a jsonb column, whose rows that are not null are also given.
func (e *Encoder) encodeDocuments(total *tally, v, documents *vector.Vector) {
	scratch := e.account.Child("a block being shredded", 0)
	defer scratch.Close()
	whole, s := e.describer.describe(total, v.Len, documents, documents), &shredding{}
	var columns []shred.Column
	if layout := shred.Choose(v); len(layout) > 1 {
		columns = shred.Split(v, layout, scratch)
		s.layout, s.chunks, s.bounds, documents = layout, make([]chunk, len(layout)), make([][]byte, len(layout)), columns[0].Values
	}
	root, _ := e.encodeChunk(total.column, v.Len, v.Nulls, documents)
	root.description, root.shredding = whole, s
	e.block.chunks = append(e.block.chunks, root)

	nulls := memory.Make[bool](scratch, v.Len)
	for number := 1; number < len(columns); number++ {
		e.freeSpares()
		values := columns[number].Values
		vector.SetMarks(nulls)
		for _, row := range columns[number].Rows {
			nulls[row] = false
		}
		c, distinct := e.encodeChunk(partColumn(total.column, number, values), v.Len, nulls, values)
		c.least, c.greatest = types.Null, types.Null
		if s.layout[number].Kinds&shred.Containers == 0 {
			c.least, c.greatest = e.describePart(total.column.ID, s.layout.Name(number), v.Len, values, distinct)
		}
		s.chunks[number], s.bounds[number] = c, c.appendBounds(nil)
	}
}

// partColumn names a part after its holes and, since a Parquet column has only one, the scale of its numbers.
func partColumn(of catalog.Column, number int, values *vector.Vector) catalog.Column {
	name := of.Name + "." + shred.HoleName(number)
	if values.IsScaled() {
		name += "." + strconv.Itoa(int(values.Scale))
	}
	return catalog.Column{Name: name, Type: values.Type}
}

// pack returns the parts as an index has them, for a block that starts at an offset of its file.
func (s *shredding) pack(start int64) []byte {
	if s == nil {
		return nil
	}
	packed := binary.AppendUvarint(nil, uint64(len(s.layout)))
	for number, part := range s.layout {
		packed = append(packed, byte(part.Kinds))
		if number > 0 {
			packed = binary.AppendUvarint(binary.AppendUvarint(packed, uint64(part.Parent)), uint64(len(part.Label)))
			placed := s.chunks[number].placed(start, s.bounds[number])
			packed = placed.appendPacked(append(packed, part.Label...))
		}
	}
	return packed
}
