package arrowio

import (
	"encoding/binary"
	"slices"
	"unsafe"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Encoder writes batches of one list of types. It is not safe for concurrent use.
type Encoder struct {
	builder *flatbuffers.Builder
	header  header
	columns []extent
}

// extent is what must be known of a column before its header can be written.
type extent struct{ nulls, dataSize int }

// NewEncoder returns an encoder for batches of the given types.
func NewEncoder(columns []types.Type) *Encoder {
	return &Encoder{builder: flatbuffers.NewBuilder(0), columns: make([]extent, len(columns))}
}

// Append adds to dst all of batch, which may have any length.
func (e *Encoder) Append(dst []byte, batch *vector.Batch) []byte {
	id := 0
	for _, column := range batch.Columns[:len(e.columns)] {
		if keepsCodes(column) {
			entries := column.Entries()
			dst = e.appendMessage(dst, id, entries.Len, []*vector.Vector{&entries})
			id++
		}
	}
	return e.appendMessage(dst, -1, batch.Len, batch.Columns[:len(e.columns)])
}

// keepsCodes leaves out the codes that only select some of many strings.
func keepsCodes(v *vector.Vector) bool { return v.Codes != nil && len(v.Offsets) <= v.Len }

func (e *Encoder) appendMessage(dst []byte, dictionary, rows int, columns []*vector.Vector) []byte {
	h := &e.header
	*h = header{dictionary: int64(dictionary), rows: int64(rows), arrays: h.arrays[:0], buffers: h.buffers[:0], forms: h.forms[:0]}
	for i, column := range columns {
		e.columns[i] = measure(column)
		h.describe(column, e.columns[i])
	}
	dst = slices.Grow(h.appendTo(dst, e.builder), int(h.bodySize))
	for i, column := range columns {
		dst = appendColumn(dst, column, e.columns[i])
	}
	return dst
}

func measure(v *vector.Vector) (size extent) {
	if v.Nulls != nil {
		for _, null := range bytesOf(v.Nulls[:v.Len]) {
			size.nulls += int(null)
		}
	}
	switch {
	case v.Layout != types.LayoutBytes || v.Len == 0:
		size.dataSize = v.Len * v.Layout.Width()
	case keepsCodes(v):
		size.dataSize = 4 * v.Len
	case v.Codes == nil:
		size.dataSize = int(v.Offsets[v.Len] - v.Offsets[0])
	default:
		for _, code := range v.Codes[:v.Len] {
			size.dataSize += int(v.Offsets[code+1] - v.Offsets[code])
		}
	}
	return size
}

// describe lists the buffers that appendColumn writes.
func (h *header) describe(v *vector.Vector, size extent) {
	h.addArray(size.nulls)
	var flags byte
	if keepsCodes(v) {
		flags = hasCodes
	} else if v.Layout == types.LayoutBytes {
		h.addBuffer(8 * (v.Len + 1))
	}
	h.addBuffer(size.dataSize)
	if v.Shown != nil {
		flags |= hasShown
		h.addArray(0)
		h.addBuffer(v.Len)
	}
	h.forms = append(h.forms, byte(v.Layout), v.Scale, flags)
}

func (h *header) addArray(nulls int) {
	h.arrays = append(h.arrays, pair{h.rows, int64(nulls)})
	if nulls == 0 {
		h.addBuffer(0)
	} else {
		h.addBuffer(int(h.rows+7) / 8)
	}
}

func (h *header) addBuffer(size int) {
	h.buffers = append(h.buffers, pair{h.bodySize, int64(size)})
	h.bodySize += int64(padded(size))
}

func appendColumn(dst []byte, v *vector.Vector, size extent) []byte {
	if size.nulls > 0 {
		dst = appendValidity(dst, v.Nulls[:v.Len])
	}
	switch {
	case keepsCodes(v):
		dst = append(dst, vector.Of(types.Int4, v.Codes[:v.Len]).Data...)
	case v.Layout == types.LayoutBytes:
		dst = appendStrings(dst, v)
	default:
		dst = append(dst, v.Data[:size.dataSize]...)
	}
	dst = pad(dst, size.dataSize)
	if v.Shown != nil {
		dst = pad(append(dst, v.Shown[:v.Len]...), v.Len)
	}
	return dst
}

func appendValidity(dst []byte, nulls []bool) []byte {
	// Multiplying by this moves the low bit of each of eight bytes into the top byte.
	const gatherBits = 0x0102040810204080
	marks := bytesOf(nulls)
	for len(marks) > 0 {
		var eight [8]byte
		marks = marks[copy(eight[:], marks):]
		dst = append(dst, ^byte(binary.LittleEndian.Uint64(eight[:])*gatherBits>>56))
	}
	return pad(dst, (len(nulls)+7)/8)
}

// appendStrings writes offsets from zero, then the bytes. Coded strings are spelled out.
func appendStrings(dst []byte, v *vector.Vector) []byte {
	dst = binary.LittleEndian.AppendUint64(dst, 0)
	if v.Len == 0 {
		return dst
	}
	if v.Codes == nil {
		first := v.Offsets[0]
		for _, end := range v.Offsets[1 : v.Len+1] {
			dst = binary.LittleEndian.AppendUint64(dst, uint64(end-first))
		}
		return append(dst, v.Data[first:v.Offsets[v.Len]]...)
	}
	var end int64
	for _, code := range v.Codes[:v.Len] {
		end += v.Offsets[code+1] - v.Offsets[code]
		dst = binary.LittleEndian.AppendUint64(dst, uint64(end))
	}
	for _, code := range v.Codes[:v.Len] {
		dst = append(dst, v.Entry(int(code))...)
	}
	return dst
}

func bytesOf(marks []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(marks))), len(marks))
}
