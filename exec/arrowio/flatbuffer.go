package arrowio

import "encoding/binary"

// flatbuffer reads tables and vectors by their positions in data. The library's reader checks
// nothing, and panics on damage. This one notes the damage, and reads zeros from then on.
type flatbuffer struct {
	data    []byte
	damaged bool
}

var zeros [8]byte

func (f *flatbuffer) has(at, size int) bool {
	f.damaged = f.damaged || at < 0 || size < 0 || size > len(f.data)-at
	return !f.damaged
}

// scalar returns the bytes of a number.
func (f *flatbuffer) scalar(at, size int) []byte {
	if !f.has(at, size) {
		return zeros[:]
	}
	return f.data[at:]
}

func (f *flatbuffer) uint16(at int) int { return int(binary.LittleEndian.Uint16(f.scalar(at, 2))) }
func (f *flatbuffer) int32(at int) int {
	return int(int32(binary.LittleEndian.Uint32(f.scalar(at, 4))))
}
func (f *flatbuffer) int64(at int) int64 { return int64(binary.LittleEndian.Uint64(f.scalar(at, 8))) }

// follow returns the position that an offset points to.
func (f *flatbuffer) follow(at int) int { return at + f.int32(at) }

// absent is the position of a field that a table lacks.
const absent = -1

// field finds a table's field through its vtable.
func (f *flatbuffer) field(table, field int) int {
	vtable, slot := table-f.int32(table), 4+2*field
	if slot >= f.uint16(vtable) || f.uint16(vtable+slot) == 0 {
		return absent
	}
	return table + f.uint16(vtable+slot)
}

func (f *flatbuffer) int64Field(table, field int) int64 {
	if at := f.field(table, field); at != absent {
		return f.int64(at)
	}
	return 0
}

// vector returns where a field's items start, and how many there are. They lie within the data.
func (f *flatbuffer) vector(table, field, itemSize int) (at, items int) {
	start := f.follow(f.field(table, field))
	at, items = start+4, f.int32(start)
	if !f.has(at, items*itemSize) {
		return 0, 0
	}
	return at, items
}

func (f *flatbuffer) appendPairs(pairs []pair, table, field int) []pair {
	at, items := f.vector(table, field, pairSize)
	for range items {
		pairs = append(pairs, pair{f.int64(at), f.int64(at + pairSize/2)})
		at += pairSize
	}
	return pairs
}
