package vector

import (
	"slices"
	"unsafe"

	"github.com/shoaldb/shoal/sql/value/types"
)

// MayHaveLonger is false only if no row has more than so many bytes. It reads few offsets unless some are nearly that far apart.
func (v *Vector) MayHaveLonger(size int64) bool {
	const stride = 128
	entries := len(v.Offsets) - 1
	switch {
	case v.Layout != types.LayoutBytes || v.Len == 0 || v.Offsets[entries]-v.Offsets[0] <= size:
		return false
	case v.Codes != nil && entries > stride*v.Len/4:
		return slices.ContainsFunc(v.Codes[:v.Len], func(e int32) bool { return v.Offsets[e+1]-v.Offsets[e] > size })
	}
	for from := 0; from < entries; from += stride {
		to := min(from+stride, entries)
		for e := from; e < to && v.Offsets[to]-v.Offsets[e] > size; e++ {
			if v.Offsets[e+1]-v.Offsets[e] > size {
				return true
			}
		}
	}
	return false
}

// Clone returns v in memory of its own, on the Go heap.
func (v *Vector) Clone() *Vector {
	b := NewBuilder(v.Type, nil)
	if v.Codes == nil || v.Type.Is(types.KindNumeric) || v.rowBytes() <= v.Offsets[len(v.Offsets)-1]-v.Offsets[0] {
		b.AppendVector(v)
		clone := b.Vector()
		clone.Constant = v.Constant
		return clone
	}
	b.AppendVector(new(v.Entries()))
	clone := v.CloneView()
	clone.Data, clone.Offsets = b.Vector().Data, b.Vector().Offsets
	return clone
}

// CloneView is Clone for a v whose strings will never change. Those are shared.
func (v *Vector) CloneView() *Vector {
	if v.Layout != types.LayoutBytes {
		return v.Clone()
	}
	clone := *v
	clone.Codes, clone.Nulls = slices.Clone(v.Codes), slices.Clone(v.Nulls)
	return &clone
}

func (v *Vector) rowBytes() (sum int64) {
	for row := range v.Len {
		sum += int64(len(v.String(row)))
	}
	return sum
}

// OfValue is FromValues for one value whose bytes will never change. Those of a string are shared.
func OfValue(t types.Type, value types.Value) *Vector {
	if t.Layout() != types.LayoutBytes || t.Is(types.KindNumeric) || value.Bytes == "" || value.Null {
		return FromValues(t, value)
	}
	data := unsafe.Slice(unsafe.StringData(value.Bytes), len(value.Bytes))
	return &Vector{Type: t, Layout: types.LayoutBytes, Len: 1, Data: data, Offsets: []int64{0, int64(len(data))}}
}
