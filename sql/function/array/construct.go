package array

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/aggregate"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declareInternal("array_construct", rowWise(construct)).CalledOnNull = true
	for _, name := range []string{"||", "array_append"} {
		declare(name, compatibleArray, appendElement, compatibleArray, compatible).CalledOnNull = true
	}
	for _, name := range []string{"||", "array_prepend"} {
		declare(name, compatibleArray, prependElement, compatible, compatibleArray).CalledOnNull = true
	}
	for _, name := range []string{"||", "array_cat"} {
		declare(name, compatibleArray, concatenate, compatibleArray, compatibleArray).CalledOnNull = true
	}
	declare("array_fill", anyArray, fill, types.AnyElement, int4Array).CalledOnNull = true
	declare("array_fill", anyArray, fill, types.AnyElement, int4Array, int4Array).CalledOnNull = true
	ofElements := aggregate.DeclareCollector("array_agg", anyArray, collector, types.AnyElement)
	ofElements.Admits, ofElements.Yield = func(t types.Type) bool { return !t.Array }, function.YieldsArray
	aggregate.DeclareCollector("array_agg", anyArray, collector, anyArray)
}

func construct(s *site) (types.Value, error) {
	values := make([]types.Value, len(s.Args))
	for i := range values {
		values[i] = s.value(i)
	}
	if len(values) == 0 || !s.Args[0].Type.Array {
		return s.result(types.List(values))
	}
	stacked, ok := stack(values, s.Out.Type().Element())
	if !ok {
		return types.Null, subscriptError("multidimensional arrays must have array expressions with matching dimensions")
	}
	return s.result(stacked)
}

// stack makes arrays of one shape into an array of one more dimension.
func stack(arrays []types.Value, element types.Type) (stacked types.Array, ok bool) {
	for i, value := range arrays {
		layer := types.DecodeArray(value.Bytes, element)
		if i == 0 {
			stacked.Dims = append([]types.Dimension{{Length: int32(len(arrays)), Lower: 1}}, layer.Dims...)
		}
		if !slices.Equal(layer.Dims, stacked.Dims[1:]) {
			return stacked, false
		}
		stacked.Elements = append(stacked.Elements, layer.Elements...)
	}
	return stacked, true
}

func collector(_ *function.Env, args []types.Type) aggregate.Collector {
	t := args[0]
	return aggregate.Collector{
		Row: func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
			value := args[0].Peek(row)
			switch {
			case t.Array && value.Null:
				return dst, sqlerr.New(sqlerr.NullValueNotAllowed, "cannot accumulate null arrays")
			case t.Array && len(value.Bytes) <= 1:
				return dst, subscriptError("cannot accumulate empty arrays")
			}
			return types.AppendElement(memory.Grow(dst, len(value.Bytes)), t, value), nil
		},
		Finish: func(dst []byte, collected string) ([]byte, error) {
			return appendCollected(dst, t, types.EncodedElements(collected))
		},
	}
}

// appendCollected appends the array of some values of t. If those are arrays, it has one more dimension than they do.
func appendCollected(dst []byte, t types.Type, values types.EncodedElements) ([]byte, error) {
	dims := []types.Dimension{{Lower: 1}}
	var layer []types.Dimension
	for rest := values; rest != ""; dims[0].Length++ {
		value := rest.Next(t)
		if !t.Array {
			continue
		}
		layer, _ = types.CutDimensions(value.Bytes, layer[:0])
		if dims[0].Length == 0 {
			dims = append(dims, layer...)
		} else if !slices.Equal(layer, dims[1:]) {
			return dst, subscriptError("cannot accumulate arrays of different dimensionality")
		}
	}
	if _, err := codec.CountElements(dims); err != nil {
		return dst, err
	}
	dst = memory.Grow(types.AppendDimensions(dst, dims), len(values))
	if !t.Array {
		return append(dst, values...), nil
	}
	for values != "" {
		_, elements := types.CutDimensions(values.Next(t).Bytes, layer[:0])
		dst = append(dst, elements...)
	}
	return dst, nil
}

func appendElement(s *site) (types.Value, error) {
	a := s.array(0)
	return s.extended(a, append(a.Elements, s.value(1)))
}

func prependElement(s *site) (types.Value, error) {
	a := s.array(1)
	return s.extended(a, slices.Insert(a.Elements, 0, s.value(0)))
}

// extended returns a one-dimensional array with other elements, from the same lower bound.
func (s *site) extended(a *types.Array, elements []types.Value) (types.Value, error) {
	list := types.List(elements)
	if len(a.Dims) > 1 {
		return types.Null, sqlerr.New(sqlerr.DataException, "argument must be empty or one-dimensional array")
	}
	if len(a.Dims) == 1 && len(elements) > 0 {
		list.Dims[0].Lower = a.Dims[0].Lower
	}
	return s.result(list)
}

func concatenate(s *site) (types.Value, error) {
	a, b := s.array(0), s.array(1)
	switch {
	case len(a.Dims) == 0 && !s.null(1):
		return s.value(1), nil
	case len(b.Dims) == 0:
		return s.value(0), nil
	}
	outer, inner, added := a.Dims, b.Dims, int32(1)
	switch {
	case len(inner) > len(outer):
		outer, inner = inner, outer
	case len(inner) == len(outer):
		inner, added = inner[1:], inner[0].Length
	}
	if !slices.Equal(outer[1:], inner) {
		return types.Null, subscriptError("cannot concatenate incompatible arrays")
	}
	outer[0].Length += added
	return s.result(types.Array{Dims: outer, Elements: append(a.Elements, b.Elements...)})
}

func fill(s *site) (types.Value, error) {
	for arg := 1; arg < len(s.Args); arg++ {
		if s.null(arg) {
			return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension array or low bound array cannot be null")
		}
	}
	var dims []types.Dimension
	for arg := 1; arg < len(s.Args); arg++ {
		list := s.array(arg)
		switch hasNull := slices.Contains(list.Elements, types.Null); {
		case hasNull && len(list.Dims) == 1:
			return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "dimension values cannot be null")
		case len(list.Dims) > 1 || arg == 2 && len(list.Elements) != len(dims):
			return types.Null, subscriptError("wrong number of array subscripts")
		}
		for i, n := range list.Elements {
			if arg == 1 {
				dims = append(dims, types.Dimension{Length: int32(n.Int), Lower: 1})
			} else {
				dims[i].Lower = int32(n.Int)
			}
		}
	}
	elements, err := repeated(s.value(0), dims)
	if err != nil {
		return types.Null, err
	}
	return s.result(types.Array{Dims: dims, Elements: elements})
}

// repeated returns enough copies of value to fill the dimensions.
func repeated(value types.Value, dims []types.Dimension) ([]types.Value, error) {
	count, err := codec.CountElements(dims)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(function.CheckLength(count*len(value.Bytes)), function.CheckCount(count)); err != nil {
		return nil, err
	}
	return slices.Repeat([]types.Value{value}, count), nil
}
