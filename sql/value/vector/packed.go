package vector

import (
	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Packed is a long vector at rest, whose integers or codes may be held in fewer bytes. More of those fit
// in the cache, and a scan, which waits for memory more than it computes, has less to fetch.
// Its rows are read through a Picker.
type Packed struct {
	// rest lacks the Data, or for strings the Codes, that integers has unless its Width is 0.
	rest     Vector
	integers kernel.Packed
	// first is the number of rest's first row. It is 0 if integers are used.
	first int
}

// AsPacked returns v as it is.
func AsPacked(v *Vector) Packed { return Packed{rest: *v} }

// AsPackedFrom returns a vector of which v is the rows from first on. Only those may be read.
func AsPackedFrom(first int, v *Vector) Packed { return Packed{rest: *v, first: first} }

// Pack takes over a vector whose arrays are from account, and frees the one that it can hold in less.
func Pack(v *Vector, account *memory.Account) Packed {
	p, smaller := AsPacked(v), false
	allocate := func(bytes int) []byte { return memory.Make[byte](account, bytes) }
	switch v.Layout {
	case types.LayoutInt32:
		p.integers, smaller = kernel.Pack(Values[int32](v), allocate)
	case types.LayoutInt64:
		p.integers, smaller = kernel.Pack(Values[int64](v), allocate)
	case types.LayoutBytes:
		p.integers, smaller = kernel.Pack(v.Codes, allocate)
	}
	if smaller && v.Layout == types.LayoutBytes {
		memory.Free(account, v.Codes)
		p.rest.Codes = nil
	} else if smaller {
		memory.Free(account, v.Data)
		p.rest.Data = nil
	}
	return p
}

// Relabel gives p another description of the same type.
func (p *Packed) Relabel(t types.Type) {
	if t.Defined != p.rest.Type.Defined {
		p.rest.Type = t
	}
}

// Whole returns all the rows. What it has to unpack goes on the Go heap.
func (p Packed) Whole() *Vector { return new(Picker).unpack(&p, p.first, p.first+p.rest.Len) }

// unpack returns the rows [from, to) of src.
func (p *Picker) unpack(src *Packed, from, to int) *Vector {
	if src.integers.Width == 0 {
		p.view = src.rest
		if to-from < src.rest.Len {
			p.view = src.rest.Slice(from-src.first, to-src.first)
		}
		return &p.view
	}
	p.shape(&src.rest, to-from)
	switch p.view.Layout {
	case types.LayoutInt32:
		kernel.Unpack(view[int32](p.view.Data), src.integers, from)
	case types.LayoutInt64:
		kernel.Unpack(view[int64](p.view.Data), src.integers, from)
	default:
		kernel.Unpack(p.view.Codes, src.integers, from)
	}
	if p.view.Nulls != nil {
		p.view.Nulls = p.view.Nulls[from:to]
	}
	if p.view.Shown != nil {
		p.view.Shown = p.view.Shown[from:to]
	}
	return &p.view
}

// PickPacked is Pick from a packed vector.
func (p *Picker) PickPacked(src *Packed, rows []int32) *Vector {
	if src.first > 0 {
		p.shifted = Sized(p.shifted, len(rows))
		for i, row := range rows {
			p.shifted[i] = row - int32(src.first)
		}
		rows = p.shifted
	}
	if src.integers.Width == 0 {
		return p.Pick(&src.rest, rows)
	}
	p.shape(&src.rest, len(rows))
	switch p.view.Layout {
	case types.LayoutInt32:
		kernel.GatherPacked(view[int32](p.view.Data), src.integers, rows)
	case types.LayoutInt64:
		kernel.GatherPacked(view[int64](p.view.Data), src.integers, rows)
	default:
		kernel.GatherPacked(p.view.Codes, src.integers, rows)
	}
	return p.pickMarks(&src.rest, rows)
}

// PickPacked is Pick from packed columns.
func (p *BatchPicker) PickPacked(columns []*Packed, rows []int32) *Batch {
	p.prepare(len(columns), len(rows))
	for i, column := range columns {
		picked := p.pickers[i].PickPacked(column, rows)
		if picked.Nulls != nil && CountMarks(picked.Nulls) == 0 { // filters often leave none, and operators are quicker then
			picked.Nulls = nil
		}
		p.batch.Columns[i] = picked
	}
	return &p.batch
}

// SlicePacked is Slice of packed columns.
func (p *BatchPicker) SlicePacked(columns []*Packed, from, to int) *Batch {
	p.prepare(len(columns), to-from)
	for i, column := range columns {
		p.batch.Columns[i] = p.pickers[i].unpack(column, from, to)
	}
	return &p.batch
}
