package array

import (
	"iter"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A slice has a lower and an upper subscript for each dimension. One that was left out is the extreme integer.
func init() {
	declareInternal("array_element", rowWise(element)).Takes(function.InPlace)
	declareInternal("name_element", rowWise(nameElement))
	declareInternal("array_slice", rowWise(slice))
	declareInternal("array_assign", rowWise(assignElement)).CalledOnNull = true
	declareInternal("array_assign_slice", rowWise(assignSlice)).CalledOnNull = true
}

// nameElement takes a name for what it is in PostgreSQL: 64 bytes, padded with zeros.
func nameElement(s *site) (types.Value, error) {
	name, i := s.value(0).Bytes, s.int(1)
	if i < 0 || i >= 64 {
		return types.Null, nil
	}
	return types.Value{Bytes: name[min(i, len(name)):min(i+1, len(name))]}, nil
}

func element(s *site) (types.Value, error) {
	dims, elements := s.undecoded(0)
	if len(dims) != len(s.Args)-1 {
		return types.Null, nil
	}
	index, t := 0, s.Args[0].Type.Element()
	for i, dim := range dims {
		offset := s.int(i+1) - int(dim.Lower)
		if offset < 0 || offset >= int(dim.Length) {
			return types.Null, nil
		}
		index = index*int(dim.Length) + offset
	}
	for range index {
		elements.Next(t)
	}
	return elements.Next(t), nil
}

// within yields the indexes of the elements in a box that lies inside dims.
func within(dims, box []types.Dimension) iter.Seq[int] {
	return func(yield func(int) bool) {
		var visit func(depth, base int) bool
		visit = func(depth, base int) bool {
			if depth == len(dims) {
				return yield(base)
			}
			first := base*int(dims[depth].Length) + int(box[depth].Lower-dims[depth].Lower)
			for i := range int(box[depth].Length) {
				if !visit(depth+1, first+i) {
					return false
				}
			}
			return true
		}
		visit(0, 0)
	}
}

func between(lower, upper int) types.Dimension {
	return types.Dimension{Lower: int32(lower), Length: int32(min(max(upper-lower+1, 0), math.MaxInt32))}
}

func slice(s *site) (types.Value, error) {
	a, given := s.array(0), (len(s.Args)-1)/2
	if given > len(a.Dims) {
		return s.result(types.Array{})
	}
	box := slices.Clone(a.Dims)
	for i, dim := range box[:given] {
		box[i] = between(max(s.int(1+2*i), int(dim.Lower)), min(s.int(2+2*i), int(dim.Upper())))
	}
	var part types.Array
	for index := range within(a.Dims, box) {
		part.Elements = append(part.Elements, a.Elements[index])
	}
	for _, dim := range box {
		part.Dims = append(part.Dims, types.Dimension{Length: dim.Length, Lower: 1})
	}
	return s.result(part)
}

func (s *site) checkSubscripts() error {
	for arg := 2; arg < len(s.Args); arg++ {
		if s.null(arg) {
			return sqlerr.New(sqlerr.NullValueNotAllowed, "array subscript in assignment must not be null")
		}
	}
	return nil
}

func assignElement(s *site) (types.Value, error) {
	if err := s.checkSubscripts(); err != nil {
		return types.Null, err
	}
	var box []types.Dimension
	for arg := 2; arg < len(s.Args); arg++ {
		box = append(box, between(s.int(arg), s.int(arg)))
	}
	return s.assign(s.array(0), box, []types.Value{s.value(1)})
}

func assignSlice(s *site) (types.Value, error) {
	if err := s.checkSubscripts(); err != nil || s.null(1) {
		return s.value(0), err
	}
	a := s.array(0)
	var box []types.Dimension
	for i := range (len(s.Args) - 2) / 2 {
		lower, upper := s.int(2+2*i), s.int(3+2*i)
		if (lower == math.MinInt32 || upper == math.MaxInt32) && i >= len(a.Dims) {
			return types.Null, subscriptError("array slice subscript must provide both boundaries")
		}
		if lower == math.MinInt32 {
			lower = int(a.Dims[i].Lower)
		}
		if upper == math.MaxInt32 {
			upper = int(a.Dims[i].Upper())
		}
		if lower > upper {
			return types.Null, subscriptError("upper bound cannot be less than lower bound")
		}
		box = append(box, between(lower, upper))
	}
	return s.assign(a, append(box, a.Dims[min(len(box), len(a.Dims)):]...), s.array(1).Elements)
}

// assign overwrites a box. An empty array takes its shape, and a one-dimensional one grows to hold it.
func (s *site) assign(a *types.Array, box []types.Dimension, values []types.Value) (_ types.Value, err error) {
	target := *a
	switch {
	case len(a.Dims) == 0:
		target.Dims = box
		target.Elements, err = repeated(types.Null, box)
	case len(a.Dims) != len(box):
		err = subscriptError("wrong number of array subscripts")
	case len(box) == 1:
		old := a.Dims[0]
		target.Dims = []types.Dimension{between(int(min(old.Lower, box[0].Lower)), int(max(old.Upper(), box[0].Upper())))}
		target.Elements, err = repeated(types.Null, target.Dims)
		if err == nil {
			copy(target.Elements[old.Lower-target.Dims[0].Lower:], a.Elements)
		}
	}
	if err != nil {
		return types.Null, err
	}
	for i, dim := range target.Dims {
		if box[i].Lower < dim.Lower || box[i].Upper() > dim.Upper() {
			return types.Null, subscriptError("array subscript out of range")
		}
	}
	for index := range within(target.Dims, box) {
		if len(values) == 0 {
			return types.Null, subscriptError("source array too small")
		}
		target.Elements[index], values = values[0], values[1:]
	}
	return s.result(target)
}
