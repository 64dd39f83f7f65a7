package array

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	declare("@>", types.Bool, func(s *site) (types.Value, error) { return types.BoolValue(!s.someElement(1, 0, false)), nil }, anyArray, anyArray).Fails(function.NeverFails)
	declare("<@", types.Bool, func(s *site) (types.Value, error) { return types.BoolValue(!s.someElement(0, 1, false)), nil }, anyArray, anyArray).Fails(function.NeverFails)
	declare("&&", types.Bool, func(s *site) (types.Value, error) { return types.BoolValue(s.someElement(0, 1, true)), nil }, anyArray, anyArray).Fails(function.NeverFails)
	// These find null elements, but give null for a null array.
	searching := func(name string, result types.Type, f func(*site) (types.Value, error), args ...types.Type) {
		declare(name, result, func(s *site) (types.Value, error) {
			if s.null(0) {
				return types.Null, nil
			}
			return f(s)
		}, append([]types.Type{compatibleArray, compatible}, args...)...).CalledOnNull = true
	}
	searching("array_position", int4, position)
	searching("array_position", int4, position, int4)
	searching("array_positions", int4Array, func(s *site) (types.Value, error) {
		found, err := s.positions()
		return types.List(found).Value(int4), err
	})
	searching("array_remove", compatibleArray, remove)
	searching("array_replace", compatibleArray, replace, compatible)
	declare("width_bucket", int4, bucket, compatible, compatibleArray)
	declare("trim_array", anyArray, trim, anyArray, int4)
	declare("array_shuffle", anyArray, sample, anyArray).Volatility = function.Volatile
	declare("array_sample", anyArray, sample, anyArray, int4).Volatility = function.Volatile
}

// someElement reports whether an element of one argument is, or is not, in another. Null is in nothing.
func (s *site) someElement(of, in int, present bool) bool {
	others := s.array(in).Elements
	return slices.ContainsFunc(s.array(of).Elements, func(a types.Value) bool {
		return s.canceled() || present == (!a.Null && slices.ContainsFunc(others, func(b types.Value) bool { return s.same(a, b) }))
	})
}

func (s *site) positions() (found []types.Value, err error) {
	a, sought := s.array(0), s.value(1)
	if len(a.Dims) > 1 {
		return nil, sqlerr.Unsupported("searching for elements in multidimensional arrays")
	}
	for i, element := range a.Elements {
		if s.same(element, sought) {
			found = append(found, types.Value{Int: int64(a.Dims[0].Lower) + int64(i)})
		}
	}
	return found, nil
}

func position(s *site) (types.Value, error) {
	found, err := s.positions()
	hopeless := len(found) == 0 && (s.null(1) || len(s.arrays[0].Dims) != 1)
	if len(s.Args) > 2 && s.null(2) && !hopeless {
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "initial position must not be null")
	}
	for _, at := range found {
		if len(s.Args) == 2 || at.Int >= s.value(2).Int {
			return at, nil
		}
	}
	return types.Null, err
}

func remove(s *site) (types.Value, error) {
	a, unwanted := s.array(0), s.value(1)
	if len(a.Dims) > 1 {
		return types.Null, sqlerr.Unsupported("removing elements from multidimensional arrays")
	}
	return s.extended(a, slices.DeleteFunc(a.Elements, func(element types.Value) bool { return s.same(element, unwanted) }))
}

func replace(s *site) (types.Value, error) {
	a, unwanted := s.array(0), s.value(1)
	for i, element := range a.Elements {
		if s.same(element, unwanted) {
			a.Elements[i] = s.value(2)
		}
	}
	return s.result(*a)
}

func bucket(s *site) (types.Value, error) {
	thresholds, operand := s.array(1), s.value(0)
	switch {
	case len(thresholds.Dims) > 1:
		return types.Null, subscriptError("thresholds must be one-dimensional array")
	case slices.Contains(thresholds.Elements, types.Null):
		return types.Null, sqlerr.New(sqlerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	}
	return integer(sort.Search(len(thresholds.Elements), func(i int) bool {
		return types.Compare(s.Args[0].Type, operand, thresholds.Elements[i]) < 0
	}))
}

// layers returns the parts of an array along its first dimension.
func layers(a *types.Array) [][]types.Value {
	if len(a.Dims) == 0 {
		return nil
	}
	return slices.Collect(slices.Chunk(a.Elements, len(a.Elements)/int(a.Dims[0].Length)))
}

func (s *site) ofLayers(a *types.Array, kept [][]types.Value) (types.Value, error) {
	if len(a.Dims) > 0 {
		a.Dims[0].Length = int32(len(kept))
	}
	return s.result(types.Array{Dims: a.Dims, Elements: slices.Concat(kept...)})
}

func trim(s *site) (types.Value, error) {
	a, n := s.array(0), s.int(1)
	all := layers(a)
	if n < 0 || n > len(all) {
		return types.Null, subscriptError("number of elements to trim must be between 0 and %d", len(all))
	}
	for i := range a.Dims {
		a.Dims[i].Lower = 1
	}
	return s.ofLayers(a, all[:len(all)-n])
}

func sample(s *site) (types.Value, error) {
	a := s.array(0)
	all := layers(a)
	rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	n := int(function.Optional(s.Call, 1, s.row, int32(len(all))))
	if n < 0 || n > len(all) {
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "sample size must be between 0 and %d", len(all))
	}
	if len(s.Args) > 1 && n > 0 {
		a.Dims[0].Lower = 1
	}
	return s.ofLayers(a, all[:n])
}
