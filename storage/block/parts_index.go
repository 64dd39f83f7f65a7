package block

import (
	"unsafe"

	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/shred"
	"github.com/shoaldb/shoal/sql/value/types"
)

// shreddedChunk is what an index says of the parts of one jsonb chunk. Both lists are by number, and are empty if it has none.
type shreddedChunk struct {
	layout shred.Layout
	chunks []placedChunk
}

func (s *shreddedChunk) size() int {
	size := int(unsafe.Sizeof(*s)) + len(s.layout)*int(unsafe.Sizeof(shred.Part{})+unsafe.Sizeof(placedChunk{}))
	for number, part := range s.layout {
		size += len(part.Label) + len(s.chunks[number].bounds)
	}
	return size
}

// addParts reverses shredding.pack for each block of a column.
func (x *Index) addParts(c *indexedColumn, packed []byte) error {
	if !c.typ.Is(types.KindJSONB) {
		return nil
	}
	if len(packed) == 0 {
		for i := range x.Blocks {
			x.Blocks[i].Unshredded = true
		}
		return nil
	}
	in := cursor{rest: packed}
	c.shredded = make([]shreddedChunk, len(c.chunks))
	for place := range c.shredded {
		count := in.unsigned()
		if count > shred.MaxParts {
			return errMalformed
		}
		s := shreddedChunk{make(shred.Layout, count), make([]placedChunk, count)}
		for number := range s.layout {
			part := &s.layout[number]
			part.Kinds, s.chunks[number] = shred.Kinds(in.unsigned()), c.chunks[place]
			if number == 0 {
				continue
			}
			parent := in.unsigned()
			part.Parent, part.Label = int(parent), string(in.take(in.unsigned()))
			s.chunks[number] = unpackPart(&in)
			if form := s.chunks[number].form; parent >= uint64(number) || part.Label == "" || form.isWide() || form.Scale > form.Precision {
				return errMalformed
			}
		}
		c.shredded[place] = s
	}
	return in.err
}

// unpackPart keeps the chunk's bounds as they are packed.
func unpackPart(in *cursor) placedChunk {
	c := unpackChunk(in)
	bounds := in.rest
	in.value(c.partType())
	in.value(c.partType())
	c.bounds = slices.Clone(bounds[:len(bounds)-len(in.rest)])
	return c
}

func (c *placedChunk) partType() types.Type {
	if c.form.isText() {
		return types.JSONB
	}
	return types.Numeric
}

func (c *indexedColumn) isShredded(place int32) bool {
	return c != nil && c.shredded != nil && len(c.shredded[place].layout) > 0
}

// chunksFor returns those that reading a path of a block takes. The zero path is the whole column, of any type.
func (c *indexedColumn) chunksFor(place int32, path shred.Path) (chunks []*placedChunk) {
	if !c.isShredded(place) {
		return []*placedChunk{&c.chunks[place]}
	}
	s := &c.shredded[place]
	for _, number := range s.layout.Recipe(path).Parts {
		chunks = append(chunks, &s.chunks[number])
	}
	return chunks
}

// PartBounds describes the scalars that a block has at a path.
type PartBounds struct {
	// Min and Max are numerics of at most Scale digits after the point if Numeric is set, and otherwise bound what ->> gives. Each may be null.
	Min, Max types.Value
	Numeric  bool
	Scale    uint8
	Kinds    shred.Kinds
	// Missing counts the rows that lack the path.
	Missing int64
}

// PartBounds returns false unless x.Blocks[block] has a part for the path.
func (x *Index) PartBounds(column catalog.ColumnID, block int, steps []shred.Step) (PartBounds, bool) {
	stored, place := x.columns[column], x.Blocks[block].place
	if !stored.isShredded(place) {
		return PartBounds{}, false
	}
	s := &stored.shredded[place]
	number, rest, _ := s.layout.Find(steps)
	if number == 0 || len(rest) > 0 {
		return PartBounds{}, false
	}
	c := &s.chunks[number]
	in := cursor{rest: c.bounds}
	least, greatest := in.value(c.partType()), in.value(c.partType())
	return PartBounds{least, greatest, !c.form.isText(), c.form.Scale, s.layout[number].Kinds, c.nulls}, true
}
