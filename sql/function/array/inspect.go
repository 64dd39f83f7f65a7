package array

import (
	"math"
	"slices"
	"unsafe"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declare("cardinality", int4, cardinality, anyArray).Fails(function.NeverFails).Takes(function.InPlace)
	declare("array_ndims", int4, ofShape(func(dims []types.Dimension) types.Value { return types.Value{Int: int64(len(dims))} }), anyArray).Takes(function.InPlace)
	declare("array_dims", types.Text, ofShape(func(dims []types.Dimension) types.Value {
		return types.Value{Bytes: string(codec.AppendBounds(nil, dims))}
	}), anyArray).Takes(function.InPlace)
	declare("array_length", int4, ofDimension(func(d types.Dimension) int32 { return d.Length }), anyArray, int4).Fails(function.NeverFails).Takes(function.InPlace)
	declare("array_lower", int4, ofDimension(func(d types.Dimension) int32 { return d.Lower }), anyArray, int4).Takes(function.InPlace)
	declare("array_upper", int4, ofDimension(types.Dimension.Upper), anyArray, int4).Takes(function.InPlace)
	for _, args := range [][]types.Type{{anyArray, types.Text}, {anyArray, types.Text, types.Text}} {
		f := declare("array_to_string", types.Text, join, args...)
		f.CalledOnNull, f.Volatility = true, function.Stable
	}
	unnest := function.DeclareSet("unnest", types.AnyElement, func() function.Generator { return new(unnester) }, anyArray)
	unnest.NeverFails, unnest.Unnests = true, true
	unnest.Scratch = function.Scratch{function.InPlace}
	function.DeclareSet("generate_subscripts", int4, function.Listed(subscripts), anyArray, int4)
	function.DeclareSet("generate_subscripts", int4, function.Listed(subscripts), anyArray, int4, types.Bool)
}

type unnester struct{ function.Elements }

func (u *unnester) Start(_ *function.Env, args []*vector.Vector, row int) error {
	u.Open(args[0].String(row))
	return nil
}

func cardinality(s *site) (types.Value, error) {
	dims, _ := s.undecoded(0)
	count := min(len(dims), 1)
	for _, dim := range dims {
		count *= int(dim.Length)
	}
	return integer(count)
}

func ofShape(describe func([]types.Dimension) types.Value) func(*site) (types.Value, error) {
	return func(s *site) (types.Value, error) {
		if dims, _ := s.undecoded(0); len(dims) > 0 {
			return describe(dims), nil
		}
		return types.Null, nil
	}
}

func ofDimension(measure func(types.Dimension) int32) func(*site) (types.Value, error) {
	return func(s *site) (types.Value, error) {
		dims, _ := s.undecoded(0)
		if n := s.int(1); n >= 1 && n <= len(dims) {
			return integer(measure(dims[n-1]))
		}
		return types.Null, nil
	}
}

func join(s *site) (types.Value, error) {
	if s.null(0) || s.null(1) {
		return types.Null, nil
	}
	if s.printer == nil {
		t := s.Args[0].Type.Element()
		s.printer, s.elements = codec.NewPrinter(s.Env, t), vector.NewBuilder(t, nil)
	}
	var source function.Elements
	source.Open(s.Args[0].String(s.row))
	s.elements.Reset()
	if _, err := source.Next([]*vector.Builder{s.elements}, math.MaxInt); err != nil {
		return types.Null, err
	}
	elements, text, separator := s.elements.Vector(), s.encoded[:0], ""
	for i := range elements.Len {
		if len(text) > function.LongValue && s.canceled() {
			break
		}
		text = memory.Grow(text, len(separator))
		switch {
		case !elements.IsNull(i):
			text = s.printer.Append(append(text, separator...), elements, i)
		case len(s.Args) > 2 && !s.null(2):
			text = append(memory.Grow(append(text, separator...), len(s.value(2).Bytes)), s.value(2).Bytes...)
		default:
			continue
		}
		separator = s.Args[1].String(s.row)
	}
	s.encoded = text
	return types.Value{Bytes: unsafe.String(unsafe.SliceData(text), len(text))}, nil
}

func subscripts(_ *function.Env, args []*vector.Vector, row int) (list []types.Value, _ error) {
	dims, n := types.DecodeArray(args[0].String(row), args[0].Type.Element()).Dims, int(args[1].Peek(row).Int)
	if n < 1 || n > len(dims) {
		return nil, nil
	}
	for i := range dims[n-1].Length {
		list = append(list, types.Value{Int: int64(dims[n-1].Lower + i)})
	}
	if len(args) > 2 && args[2].Peek(row).Int != 0 {
		slices.Reverse(list)
	}
	return list, nil
}
