package vector

import (
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Builder collects values of one type in memory of its own.
// It is not safe for concurrent use, and must not be appended to itself.
type Builder struct {
	account *memory.Account
	typ     types.Type
	layout  types.Layout
	scale   uint8
	n       int
	data    []byte
	offsets []int64
	// These two are filled lazily: they stop at the last row that needed them.
	nulls []bool
	shown []uint8

	view Vector
}

// NewBuilder returns an empty builder that charges account, which may be nil.
func NewBuilder(t types.Type, account *memory.Account) *Builder {
	b := &Builder{account: account, typ: t}
	b.Reset()
	return b
}

// Type returns the type of the values.
func (b *Builder) Type() types.Type { return b.typ }

// Len returns the number of rows.
func (b *Builder) Len() int { return b.n }

// Size returns the bytes that the rows take.
func (b *Builder) Size() int { return len(b.data) + 8*len(b.offsets) + len(b.nulls) + len(b.shown) }

// Reset empties b and keeps its memory.
func (b *Builder) Reset() {
	b.n, b.layout, b.scale = 0, b.typ.Layout(), 0
	b.data, b.offsets, b.nulls, b.shown = b.data[:0], b.offsets[:0], b.nulls[:0], b.shown[:0]
	if b.typ.Is(types.KindNumeric) {
		b.layout = types.LayoutInt64
		if scale := b.typ.Mod.Scale; scale > 0 && scale <= types.MaxScale {
			b.scale = uint8(scale)
		}
	}
}

// Free empties b and gives its memory back.
func (b *Builder) Free() {
	memory.Free(b.account, b.data)
	memory.Free(b.account, b.offsets)
	memory.Free(b.account, b.nulls)
	memory.Free(b.account, b.shown)
	b.data, b.offsets, b.nulls, b.shown = nil, nil, nil, nil
	b.Reset()
}

// Reserve makes room for rows more rows, holding bytes of strings between them.
func (b *Builder) Reserve(rows, bytes int) {
	if b.layout == types.LayoutBytes {
		b.offsets = memory.Resize(b.account, b.offsets, b.n+rows+1)[:len(b.offsets)]
	} else {
		bytes = rows * b.layout.Width()
	}
	b.ReserveBytes(bytes)
}

// ReserveBytes makes room for so many more bytes of values.
func (b *Builder) ReserveBytes(bytes int) {
	b.data = memory.Resize(b.account, b.data, len(b.data)+bytes)[:len(b.data)]
}

// Vector returns the rows so far. The view lasts until b next changes.
func (b *Builder) Vector() *Vector {
	b.view = Vector{Type: b.typ, Layout: b.layout, Len: b.n, Data: b.data, Scale: b.scale}
	if b.layout == types.LayoutBytes {
		b.extendOffsets(0)
		b.view.Offsets = b.offsets
	}
	if len(b.nulls) > 0 {
		b.view.Nulls = b.Nulls()
	}
	if len(b.shown) > 0 {
		b.view.Shown = b.Shown()
	}
	return &b.view
}

// Nulls returns the null marks of all rows so far, for the caller to set.
func (b *Builder) Nulls() []bool {
	b.nulls = memory.ResizeZeroed(b.account, b.nulls, b.n)
	return b.nulls
}

// Extend adds n rows to a builder in the layout of T and returns them to be filled.
// For a numeric, call SetForm first.
func Extend[T Fixed](b *Builder, n int) []T { return view[T](b.extend(n)) }

func (b *Builder) extend(n int) []byte {
	start := len(b.data)
	b.data = memory.Resize(b.account, b.data, start+n*b.layout.Width())
	b.n += n
	return b.data[start:]
}

// Append adds one value to a builder in the layout of T. For a numeric, use AppendScaled.
func Append[T Fixed](b *Builder, value T) { Extend[T](b, 1)[0] = value }

// extendOffsets adds n rows and returns their end offsets, to be filled.
func (b *Builder) extendOffsets(n int) []int64 {
	b.offsets = memory.Resize(b.account, b.offsets, b.n+n+1)
	b.offsets[0] = 0
	b.n += n
	return b.offsets[b.n-n+1:]
}

// ExtendString adds one row of LayoutBytes and returns its size bytes, to be filled.
func (b *Builder) ExtendString(size int) []byte {
	start := len(b.data)
	b.data = memory.Resize(b.account, b.data, start+size)
	b.extendOffsets(1)[0] = int64(len(b.data))
	return b.data[start:]
}

// AppendString adds one row of LayoutBytes.
func (b *Builder) AppendString(s string) { copy(b.ExtendString(len(s)), s) }

// AppendBytes is AppendString for a slice.
func (b *Builder) AppendBytes(s []byte) { copy(b.ExtendString(len(s)), s) }

// AppendNull adds a null.
func (b *Builder) AppendNull() { b.AppendNulls(1) }

// AppendNulls adds n nulls.
func (b *Builder) AppendNulls(n int) {
	if b.layout == types.LayoutBytes {
		fill(b.extendOffsets(n), int64(len(b.data)))
	} else {
		clear(b.extend(n))
	}
	fill(b.Nulls()[b.n-n:], true)
}

// AppendValue adds one value of b's type.
func (b *Builder) AppendValue(value types.Value) {
	switch {
	case value.Null:
		b.AppendNull()
	case b.typ.Is(types.KindNumeric):
		if coef, scale, ok := types.DecodeScaled(value.Bytes); ok && b.layout != types.LayoutBytes {
			b.AppendScaled(types.Int128From(coef), scale)
		} else {
			b.AppendDecimal(types.DecodeDecimal(value.Bytes))
		}
	case b.layout == types.LayoutBool:
		Append(b, value.Int != 0)
	case b.layout == types.LayoutInt32:
		Append(b, int32(value.Int))
	case b.layout == types.LayoutInt64:
		Append(b, value.Int)
	case b.layout == types.LayoutFloat64:
		Append(b, value.Float)
	case b.layout == types.LayoutInterval:
		Append(b, value.Span)
	default:
		b.AppendString(value.Bytes)
	}
}

// AppendVector adds every row of src, which has b's type.
func (b *Builder) AppendVector(src *Vector) {
	if src.Len == 0 {
		return
	}
	if !b.adoptForm(src) {
		for row := range src.Len {
			b.appendNumericRow(src, row)
		}
		return
	}
	switch {
	case b.layout != types.LayoutBytes:
		copy(b.extend(src.Len), src.Data)
	case src.Codes != nil:
		b.appendEntries(src, src.Codes[:src.Len], nil)
	default:
		first, last := src.Offsets[0], src.Offsets[src.Len]
		start := len(b.data)
		b.data = memory.Resize(b.account, b.data, start+int(last-first))
		copy(b.data[start:], src.Data[first:last])
		for i, ends := 0, b.extendOffsets(src.Len); i < len(ends); i++ {
			ends[i] = src.Offsets[i+1] - first + int64(start)
		}
	}
	if src.Nulls != nil {
		copy(b.Nulls()[b.n-src.Len:], src.Nulls)
	}
	if src.Shown != nil {
		copy(b.Shown()[b.n-src.Len:], src.Shown)
	}
}

// AppendRows adds the listed rows of src, which has b's type.
func (b *Builder) AppendRows(src *Vector, rows []int32) {
	if len(rows) == 0 {
		return
	}
	if !b.adoptForm(src) {
		for _, row := range rows {
			b.appendNumericRow(src, int(row))
		}
		return
	}
	if b.layout == types.LayoutBytes {
		b.appendEntries(src, rows, src.Codes)
	} else {
		gatherFixed(b.extend(len(rows)), src, rows)
	}
	if src.Nulls != nil {
		Gather(b.Nulls()[b.n-len(rows):], src.Nulls, rows)
	}
	if src.Shown != nil {
		Gather(b.Shown()[b.n-len(rows):], src.Shown, rows)
	}
}

// appendEntries copies entry codes[row], or entry row if codes is nil, for each of rows.
func (b *Builder) appendEntries(src *Vector, rows, codes []int32) {
	at := int64(len(b.data))
	ends, end := b.extendOffsets(len(rows)), at
	for i, entry := range rows {
		if codes != nil {
			entry = codes[entry]
		}
		end += src.Offsets[entry+1] - src.Offsets[entry]
		ends[i] = end
	}
	// Short strings move as one 16-byte word, which may run past their end.
	const word = 16
	data := memory.Resize(b.account, b.data, int(end)+word)
	for i, entry := range rows {
		if codes != nil {
			entry = codes[entry]
		}
		from := src.Data[src.Offsets[entry]:]
		if ends[i]-at <= word && len(from) >= word {
			*(*[word]byte)(data[at:]) = [word]byte(from)
		} else {
			copy(data[at:ends[i]], from)
		}
		at = ends[i]
	}
	b.data = data[:end]
}

// FromValues returns the values as a vector on the Go heap.
func FromValues(t types.Type, values ...types.Value) *Vector {
	b := NewBuilder(t, nil)
	for _, value := range values {
		b.AppendValue(value)
	}
	return b.Vector()
}

func fill[T any](s []T, value T) {
	for i := range s {
		s[i] = value
	}
}
