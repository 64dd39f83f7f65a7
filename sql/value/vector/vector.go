// Package vector holds columns of values, and the operations that every operator
// shares: copying, selecting, comparing and hashing rows.
//
// A Vector is a read-only view. A Builder owns memory and lends views of it, which
// last until the builder next changes. A batch that is pushed to an operator is
// borrowed until the push returns; to keep rows, append them to a Builder.
//
// Fixed-width values are always a dense array, whatever was filtered or joined on
// the way, so kernels are plain loops. Strings are selected by codes and not copied.
package vector

import (
	"strings"
	"sync/atomic"
	"unsafe"

	"github.com/shoaldb/shoal/sql/value/types"
)

// BatchSize is the most rows that one batch of a pipeline holds.
const BatchSize = 2048

// Vector is Len values of one type.
type Vector struct {
	Type   types.Type
	Layout types.Layout
	Len    int
	// Nulls marks the null rows; nil means none. A null's slot holds some
	// readable value, so kernels may compute over it and ignore the result.
	Nulls []bool
	// Data is the array of fixed-width values, or the bytes that Offsets cut up.
	Data []byte
	// Constant promises that all rows are alike. They are all present regardless.
	Constant bool

	// In LayoutBytes entry e is Data[Offsets[e]:Offsets[e+1]], and row i is entry
	// Codes[i], or entry i when Codes is nil. Entries need not be distinct.
	Offsets []int64
	Codes   []int32
	// Dictionary, unless zero, names these entries: vectors with the same one have
	// the same entries, so work done on an entry can be remembered.
	Dictionary DictionaryID

	// A numeric in LayoutInt64 or LayoutInt128 is that integer × 10^-Scale. Shown,
	// unless nil, gives each row's own scale, beyond which its digits are zero.
	// A numeric in LayoutBytes is an encoded types.Decimal.
	Scale uint8
	Shown []uint8
}

// DictionaryID identifies a list of entries within the process.
type DictionaryID uint64

var lastDictionary atomic.Uint64

// NewDictionaryID returns an id that has never been used.
func NewDictionaryID() DictionaryID { return DictionaryID(lastDictionary.Add(1)) }

// Fixed is the Go type of a fixed-width layout.
type Fixed interface {
	bool | int32 | int64 | float64 | types.Int128 | types.Span
}

// Values returns the array of v, whose layout must be that of T.
func Values[T Fixed](v *Vector) []T { return view[T](v.Data)[:v.Len] }

func view[T Fixed](data []byte) []T {
	var element T
	if len(data) < int(unsafe.Sizeof(element)) {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(element)))
}

// Of returns a view of values as a vector of t.
func Of[T Fixed](t types.Type, values []T) *Vector {
	size := len(values) * t.Layout().Width()
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size)
	return &Vector{Type: t, Layout: t.Layout(), Len: len(values), Data: data}
}

// IsNull reports whether a row is null.
func (v *Vector) IsNull(row int) bool { return v.Nulls != nil && v.Nulls[row] }

// String returns a row of LayoutBytes. The result shares v's memory: clone it to keep it.
func (v *Vector) String(row int) string {
	if v.Codes != nil {
		row = int(v.Codes[row])
	}
	return v.Entry(row)
}

// Entry returns an entry of LayoutBytes, under the same terms as String.
func (v *Vector) Entry(entry int) string {
	bytes := v.Data[v.Offsets[entry]:v.Offsets[entry+1]]
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

// Entries returns the entries of LayoutBytes as a vector of their own.
func (v *Vector) Entries() Vector {
	return Vector{Type: v.Type, Len: len(v.Offsets) - 1, Data: v.Data, Offsets: v.Offsets}
}

// Value returns a copy of one row.
func (v *Vector) Value(row int) types.Value {
	value := v.Peek(row)
	if v.Layout == types.LayoutBytes { // the bytes of a scaled numeric are its own already
		value.Bytes = strings.Clone(value.Bytes)
	}
	return value
}

// Peek is Value without the copy: the result's Bytes share v's memory.
func (v *Vector) Peek(row int) types.Value {
	if v.IsNull(row) {
		return types.Null
	}
	if v.IsScaled() {
		return v.scaledValue(row)
	}
	switch v.Layout {
	case types.LayoutBool:
		return types.BoolValue(Values[bool](v)[row])
	case types.LayoutInt32:
		return types.Value{Int: int64(Values[int32](v)[row])}
	case types.LayoutInt64:
		return types.Value{Int: Values[int64](v)[row]}
	case types.LayoutFloat64:
		return types.Value{Float: Values[float64](v)[row]}
	case types.LayoutInterval:
		return types.Value{Span: Values[types.Span](v)[row]}
	default:
		return types.Value{Bytes: v.String(row)}
	}
}

// Slice returns a view of rows [from, to).
func (v *Vector) Slice(from, to int) Vector {
	part := *v
	part.Len = to - from
	if v.Nulls != nil {
		part.Nulls = v.Nulls[from:to]
	}
	if v.Shown != nil {
		part.Shown = v.Shown[from:to]
	}
	switch width := v.Layout.Width(); {
	case width > 0:
		part.Data = v.Data[from*width : to*width]
	case v.Codes != nil:
		part.Codes = v.Codes[from:to]
	default:
		part.Offsets, part.Dictionary = v.Offsets[from:to+1], 0
	}
	return part
}

// Size returns about the bytes that a copy of v would take.
func (v *Vector) Size() int {
	size := len(v.Nulls) + len(v.Shown)
	if width := v.Layout.Width(); width > 0 || v.Len == 0 {
		return size + v.Len*width
	}
	entries := len(v.Offsets) - 1
	return size + v.Len*(8+int(v.Offsets[entries]-v.Offsets[0])/entries)
}

// Batch is some rows, column by column. It may have rows and no columns.
type Batch struct {
	Len     int
	Columns []*Vector
}

// Size returns about the bytes that a copy of b would take.
func (b *Batch) Size() int {
	size := 0
	for _, column := range b.Columns {
		size += column.Size()
	}
	return size
}
