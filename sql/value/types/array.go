package types

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/value/memory"
)

// MaxDimensions is the most dimensions that an array has.
const MaxDimensions = 6

// Dimension is the extent of an array along one subscript.
type Dimension struct{ Length, Lower int32 }

// Upper returns the last subscript.
func (d Dimension) Upper() int32 { return d.Lower + d.Length - 1 }

// Array is a decoded array. An empty one has no dimensions.
type Array struct {
	Dims     []Dimension
	Elements []Value // the last subscript varies fastest
}

// List returns the one-dimensional array of elements, counted from 1.
func List(elements []Value) Array {
	if len(elements) == 0 {
		return Array{}
	}
	return Array{Dims: []Dimension{{Length: int32(len(elements)), Lower: 1}}, Elements: elements}
}

// AppendEncoded appends the pointer-free form of a, which is also stored: a byte
// for the number of dimensions, the length and lower bound of each in four
// little-endian bytes, and then the elements as AppendElement writes them.
func (a Array) AppendEncoded(dst []byte, element Type) []byte {
	if len(a.Elements) == 0 {
		return AppendDimensions(dst, nil)
	}
	dst = AppendDimensions(dst, a.Dims)
	size := len(a.Elements) * (1 + max(element.Layout().Width(), 4))
	for i := range a.Elements {
		size += len(a.Elements[i].Bytes)
	}
	dst = memory.Grow(dst, size)
	for _, value := range a.Elements {
		dst = AppendElement(dst, element, value)
	}
	return dst
}

// AppendDimensions appends the part of an encoded array that precedes its elements.
func AppendDimensions(dst []byte, dims []Dimension) []byte {
	dst = append(dst, byte(len(dims)))
	for _, dim := range dims {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(dim.Length))
		dst = binary.LittleEndian.AppendUint32(dst, uint32(dim.Lower))
	}
	return dst
}

// Value returns a as a Value.
func (a Array) Value(element Type) Value { return Value{Bytes: string(a.AppendEncoded(nil, element))} }

// DecodeArray reverses AppendEncoded. Elements share encoded's memory.
func DecodeArray(encoded string, element Type) Array {
	var a Array
	a.Decode(encoded, element)
	return a
}

// Decode is DecodeArray into the memory that a already has.
func (a *Array) Decode(encoded string, element Type) {
	var rest EncodedElements
	a.Dims, rest = CutDimensions(encoded, a.Dims[:0])
	count := min(len(a.Dims), 1)
	for _, dim := range a.Dims {
		count *= int(dim.Length)
	}
	for a.Elements = slices.Grow(a.Elements[:0], min(max(count, 0), len(rest))); rest != ""; {
		a.Elements = append(a.Elements, rest.Next(element))
	}
}

// CutDimensions appends the dimensions of an encoded array to dims, and returns its elements undecoded.
// The empty string, which a null's slot may hold, is the empty array.
func CutDimensions(encoded string, dims []Dimension) ([]Dimension, EncodedElements) {
	if encoded == "" {
		return dims, ""
	}
	rest := encoded[1:]
	for range encoded[0] {
		dims, rest = append(dims, Dimension{int32(word32(rest)), int32(word32(rest[4:]))}), rest[8:]
	}
	return dims, EncodedElements(rest)
}

// EncodedElements is values as AppendElement writes them, one after another.
type EncodedElements string

// Next removes the first element, which has type t, and returns it.
func (e *EncodedElements) Next(t Type) Value {
	value, rest := cutElement(string(*e), t)
	*e = EncodedElements(rest)
	return value
}

// NextBytes is Next for a type in LayoutBytes.
func (e *EncodedElements) NextBytes() (bytes string, null bool) {
	s := string(*e)
	if s[0] == 1 {
		*e = EncodedElements(s[1:])
		return "", true
	}
	end := 5 + word32(s[1:])
	*e = EncodedElements(s[end:])
	return s[5:end], false
}

// AppendElement appends a byte that is 1 for null, and otherwise the value after it:
// little-endian in its layout's width, or bytes after their length in four.
func AppendElement(dst []byte, t Type, v Value) []byte {
	if v.Null {
		return append(dst, 1)
	}
	if t.Layout() == LayoutBytes {
		return AppendBytesElement(dst, v.Bytes)
	}
	dst = append(dst, 0)
	switch order := binary.LittleEndian; t.Layout() {
	case LayoutBool:
		return append(dst, byte(v.Int))
	case LayoutInt32:
		return order.AppendUint32(dst, uint32(v.Int))
	case LayoutInt64:
		return order.AppendUint64(dst, uint64(v.Int))
	case LayoutFloat64:
		return order.AppendUint64(dst, math.Float64bits(v.Float))
	default:
		dst = order.AppendUint32(order.AppendUint32(dst, uint32(v.Span.Months)), uint32(v.Span.Days))
		return order.AppendUint64(dst, uint64(v.Span.Micros))
	}
}

// AppendBytesElement is AppendElement for a value of LayoutBytes that is not null.
func AppendBytesElement(dst []byte, bytes string) []byte {
	n := len(bytes)
	return append(append(dst, 0, byte(n), byte(n>>8), byte(n>>16), byte(n>>24)), bytes...)
}

func cutElement(s string, t Type) (Value, string) {
	if s[0] == 1 {
		return Null, s[1:]
	}
	s = s[1:]
	switch t.Layout() {
	case LayoutBool:
		return Value{Int: int64(s[0])}, s[1:]
	case LayoutInt32:
		return Value{Int: int64(int32(word32(s)))}, s[4:]
	case LayoutInt64:
		return Value{Int: int64(word64(s))}, s[8:]
	case LayoutFloat64:
		return Value{Float: math.Float64frombits(word64(s))}, s[8:]
	case LayoutInterval:
		return Value{Span: Span{int32(word32(s)), int32(word32(s[4:])), int64(word64(s[8:]))}}, s[16:]
	default:
		end := 4 + word32(s)
		return Value{Bytes: s[4:end]}, s[end:]
	}
}

func word32(s string) uint32 { return binary.LittleEndian.Uint32([]byte(s[:4])) }
func word64(s string) uint64 { return binary.LittleEndian.Uint64([]byte(s[:8])) }

// appendArrayKey orders arrays by their elements, then by their shape, then by their bounds.
func appendArrayKey(dst []byte, element Type, encoded string) []byte {
	var room [MaxDimensions]Dimension
	dims, rest := CutDimensions(encoded, room[:0])
	for rest != "" {
		dst = appendMemberKey(memory.Grow(dst, usualKey), element, rest.Next(element))
	}
	dst = append(dst, 0, byte(len(dims)))
	for _, dim := range dims {
		dst = binary.BigEndian.AppendUint32(dst, uint32(dim.Length))
	}
	for _, dim := range dims {
		dst = binary.BigEndian.AppendUint32(dst, uint32(dim.Lower)^1<<31)
	}
	return dst
}

// appendMemberKey sorts above a zero byte, and nulls last.
func appendMemberKey(dst []byte, t Type, v Value) []byte {
	if v.Null {
		return append(dst, 2)
	}
	return AppendKey(append(dst, 1), t, v)
}
