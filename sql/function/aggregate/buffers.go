package aggregate

import (
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// buffers is a growing string of bytes for each group, all in one array. One
// that outgrows its place moves to the end, with room to double.
type buffers struct {
	account *memory.Account
	data    []byte
	extents []extent
}

// extent has a capacity from the first time that it is extended, even by nothing.
type extent struct {
	start            int
	length, capacity uint32
}

// maxBufferBytes is the size of PostgreSQL's largest value.
const maxBufferBytes = 1<<30 - 1

func (b *buffers) Resize(groups int) {
	if groups == 0 {
		b.data = b.data[:0]
	}
	b.extents = memory.ResizeZeroed(b.account, b.extents, groups)
}

func (b *buffers) started(g int) bool { return b.extents[g].capacity > 0 }

// bytes returns the buffer of a group, which lasts until any is extended.
func (b *buffers) bytes(g int) []byte {
	e := b.extents[g]
	return b.data[e.start:][:e.length]
}

// extend lengthens the buffer of a group by n bytes, and returns them to be filled.
func (b *buffers) extend(g, n int) ([]byte, error) {
	e := &b.extents[g]
	length := int(e.length) + n
	if length > maxBufferBytes {
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "out of memory").
			WithDetail("Cannot enlarge string buffer containing %d bytes by %d more bytes.", e.length, n)
	}
	if length >= int(e.capacity) {
		start, capacity := len(b.data), max(length+1, 2*int(e.length))
		if e.capacity > 0 && e.start+int(e.capacity) == start {
			start, capacity = e.start, length+1 // the last grows where it is
		}
		if start+capacity > cap(b.data) {
			if err := b.account.Require(int64(start + capacity)); err != nil {
				return nil, err
			}
		}
		b.data = memory.Resize(b.account, b.data, start+capacity)
		if start != e.start {
			copy(b.data[start:], b.bytes(g))
		}
		e.start, e.capacity = start, uint32(capacity)
	}
	e.length = uint32(length)
	return b.bytes(g)[length-n:], nil
}

// set replaces the buffer of a group with content, which lies elsewhere.
func (b *buffers) set(g int, content []byte) error {
	b.extents[g].length = 0
	room, err := b.extend(g, len(content))
	copy(room, content)
	return err
}

// Emit gives null for a buffer that was never extended.
func (b *buffers) Emit(from, to int, out *vector.Builder) error {
	for g := from; g < to; g++ {
		if b.started(g) {
			out.AppendBytes(b.bytes(g))
		} else {
			out.AppendNull()
		}
	}
	return nil
}
