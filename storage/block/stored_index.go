package block

import (
	"encoding/binary"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
)

// storedIndex is the content of a segment's object. The details of chunks are
// packed, since a segment may have tens of thousands.
type storedIndex struct {
	Files   []string       `json:"files"`
	Blocks  []storedBlock  `json:"blocks"`
	Columns []storedColumn `json:"columns"`
}

type storedBlock struct {
	File   int   `json:"file"`
	Rows   int   `json:"rows"`
	Bytes  int64 `json:"bytes"`
	Slot   int32 `json:"slot,omitempty"`
	Bucket int32 `json:"bucket,omitempty"`
}

type storedColumn struct {
	Field
	// Chunks has a placedChunk for each block.
	Chunks []byte `json:"chunks"`
	// Parts, of format 2, has the parts of each block of a jsonb column.
	Parts []byte `json:"parts,omitempty"`
}

// placedBlock is a block that is in a file.
type placedBlock struct {
	path string
	// tablet counts just this block.
	tablet Tablet
	chunks []placedChunk
	bytes  int64
}

// placedChunk is a chunk that is in a file.
type placedChunk struct {
	offset, size, nulls int64
	checksum            uint64
	form                decimalForm
	// bounds is two values. It is the last part of the packed form, and is not kept when that is read.
	bounds []byte
	// parts is its share of a storedColumn's Parts. That too is kept only while writing.
	parts []byte
}

// placed returns c in a block that starts at an offset of its file.
func (c *chunk) placed(start int64, bounds []byte) placedChunk {
	return placedChunk{
		offset: start + int64(c.start), size: int64(c.end - c.start), nulls: int64(c.rows - c.values),
		checksum: c.checksum, form: c.form, bounds: bounds, parts: c.shredding.pack(start),
	}
}

func (c *placedChunk) appendPacked(dst []byte) []byte {
	for _, number := range []int64{c.offset, c.size, c.nulls, int64(c.form.Precision), int64(c.form.Scale)} {
		dst = binary.AppendUvarint(dst, uint64(number))
	}
	return append(binary.LittleEndian.AppendUint64(dst, c.checksum), c.bounds...)
}

// unpackChunk leaves the cursor at the chunk's bounds.
func unpackChunk(in *cursor) placedChunk {
	return placedChunk{
		offset: int64(in.unsigned()), size: int64(in.unsigned()), nulls: int64(in.unsigned()),
		form:     decimalForm{uint8(in.unsigned()), uint8(in.unsigned())},
		checksum: uint64(in.uint32()) | uint64(in.uint32())<<32,
	}
}

func newStoredIndex(columns []catalog.Column, blocks []placedBlock) *storedIndex {
	index := &storedIndex{Columns: make([]storedColumn, len(columns))}
	for i, column := range columns {
		index.Columns[i].Field = FieldOf(column)
	}
	for _, b := range blocks {
		stored := storedBlock{File: slices.Index(index.Files, b.path), Rows: int(b.tablet.Rows), Bytes: b.bytes, Slot: b.tablet.Slot, Bucket: b.tablet.Bucket}
		if stored.File < 0 {
			stored.File, index.Files = len(index.Files), append(index.Files, b.path)
		}
		for i, c := range b.chunks {
			index.Columns[i].Chunks = c.appendPacked(index.Columns[i].Chunks)
			index.Columns[i].Parts = append(index.Columns[i].Parts, c.parts...)
		}
		index.Blocks = append(index.Blocks, stored)
	}
	return index
}
