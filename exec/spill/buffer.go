package spill

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// chunkSize is the bytes at which a buffer starts another chunk.
const chunkSize = 1 << 20

// Buffer is a list of rows that keeps their order. One goroutine uses it at a time.
type Buffer struct {
	spiller *Spiller
	columns []types.Type
	chunks  []*Chunk
	spilled int // how many leading chunks are on disk
	tail    *vector.CodedTable
}

// NewBuffer returns an empty buffer.
func (s *Spiller) NewBuffer(columns []types.Type) *Buffer {
	return &Buffer{spiller: s, columns: columns}
}

// Append adds every row of a batch.
func (b *Buffer) Append(rows *vector.Batch) { b.room().Append(rows) }

// AppendRows adds the listed rows of the columns.
func (b *Buffer) AppendRows(columns []*vector.Vector, rows []int32) {
	b.room().AppendRows(columns, rows)
}

func (b *Buffer) room() *vector.CodedTable {
	// The margin keeps the last append from doubling a slab that was nearly right.
	if b.tail != nil && b.tail.Size()+b.tail.Len > chunkSize*7/8 {
		b.Seal()
	}
	if b.tail == nil {
		b.tail = b.spiller.NewCodedTable(b.columns)
	}
	return b.tail
}

// Seal ends the last chunk. Until the next append, b may then be read by several goroutines.
func (b *Buffer) Seal() {
	if b.tail != nil {
		b.chunks, b.tail = append(b.chunks, b.spiller.NewChunk(b.columns, b.tail)), nil
	}
}

// Take moves all of other's rows to the end of b.
func (b *Buffer) Take(other *Buffer) {
	b.chunks = append(b.Chunks(), other.Chunks()...)
	other.chunks, other.spilled = nil, 0
}

// Chunks returns all the rows.
func (b *Buffer) Chunks() []*Chunk {
	b.Seal()
	return b.chunks
}

// Extent returns the number of rows, and the bytes that they take when in memory.
func (b *Buffer) Extent() (rows int, size int64) {
	for _, chunk := range b.Chunks() {
		rows, size = rows+chunk.Rows, size+int64(chunk.Size)
	}
	return rows, size
}

// Spill moves every row to disk.
func (b *Buffer) Spill() error {
	for b.Seal(); b.spilled < len(b.chunks); b.spilled++ {
		if err := b.chunks[b.spilled].Spill(); err != nil {
			return err
		}
	}
	return nil
}

// Relieve spills if the spiller wants it.
func (b *Buffer) Relieve() error { return b.RelieveWith(0) }

// RelieveWith is Relieve for an operator that will need more bytes later.
func (b *Buffer) RelieveWith(later int64) error {
	if wanted, err := b.spiller.WantedWith(later); !wanted {
		return err
	}
	return b.Spill()
}

// Scan lends the rows to use, a vector.BatchSize at a time.
func (b *Buffer) Scan(use func(*vector.Batch) error) error { return b.scan(use, func(*Chunk) {}) }

// Drain is Scan that empties b as it goes.
func (b *Buffer) Drain(use func(*vector.Batch) error) error {
	defer b.Free()
	return b.scan(use, (*Chunk).Free)
}

func (b *Buffer) scan(use func(*vector.Batch) error, after func(*Chunk)) error {
	var picker vector.BatchPicker
	for _, chunk := range b.Chunks() {
		err := chunk.Read(func(rows *vector.Batch) error {
			err := b.spiller.task.Err()
			for from := 0; from < rows.Len && err == nil; from += vector.BatchSize {
				err = use(picker.Slice(rows.Columns, from, min(from+vector.BatchSize, rows.Len)))
			}
			return err
		})
		if err != nil {
			return err
		}
		after(chunk)
	}
	return nil
}

// Free empties b.
func (b *Buffer) Free() {
	for _, chunk := range b.Chunks() {
		chunk.Free()
	}
	b.chunks, b.spilled = nil, 0
}
