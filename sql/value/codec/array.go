package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// unpacker spreads one array at a time into a vector of its elements.
type unpacker struct {
	Dims     []types.Dimension
	elements *vector.Builder
}

func newUnpacker(t types.Type) *unpacker {
	return &unpacker{elements: vector.NewBuilder(t.Element(), nil)}
}

func (u *unpacker) unpack(encoded string) *vector.Vector {
	var rest types.EncodedElements
	u.Dims, rest = types.CutDimensions(encoded, u.Dims[:0])
	for u.elements.Reset(); rest != ""; {
		u.elements.AppendValue(rest.Next(u.elements.Type()))
	}
	return u.elements.Vector()
}

// appendArray appends the encoded array that has these dimensions and elements.
func appendArray(dst []byte, dims []types.Dimension, elements *vector.Vector) []byte {
	if elements.Len == 0 {
		dims = nil
	}
	dst = memory.Grow(types.AppendDimensions(dst, dims), elements.Size()+elements.Len)
	for row := range elements.Len {
		dst = types.AppendElement(dst, elements.Type, elements.Peek(row))
	}
	return dst
}

func arrayPrinter(env *function.Env, t types.Type) *Printer {
	array, printer := newUnpacker(t), NewPrinter(env, t.Element())
	punctuation := "{" + t.Element().Delimiter() + "}"
	var text []byte
	return bytesPrinter(func(dst []byte, encoded string) []byte {
		elements := array.unpack(encoded)
		if slices.ContainsFunc(array.Dims, func(d types.Dimension) bool { return d.Lower != 1 }) {
			dst = append(AppendBounds(dst, array.Dims), '=')
		}
		return appendNested(dst, array.Dims, punctuation, func(dst []byte, row int) []byte {
			if elements.IsNull(row) {
				return append(dst, "NULL"...)
			}
			text = printer.Append(text[:0], elements, row)
			return appendArrayElement(dst, text, punctuation)
		})
	})
}

// AppendBounds appends an array's bounds, as in [1:2][0:3].
func AppendBounds(dst []byte, dims []types.Dimension) []byte {
	for _, dim := range dims {
		dst = fmt.Appendf(dst, "[%d:%d]", dim.Lower, dim.Upper())
	}
	return dst
}

// appendNested appends an array's elements in nested lists. The punctuation is an
// opening bracket, the separator and a closing bracket.
func appendNested(dst []byte, dims []types.Dimension, punctuation string, element func(dst []byte, index int) []byte) []byte {
	last, index := len(punctuation)-1, 0
	var list func(dims []types.Dimension)
	list = func(dims []types.Dimension) {
		dst = append(dst, punctuation[0])
		for i := int32(0); len(dims) > 0 && i < dims[0].Length; i++ {
			if i > 0 {
				dst = append(dst, punctuation[1:last]...)
			}
			if len(dims) > 1 {
				list(dims[1:])
			} else {
				dst = element(dst, index)
				index++
			}
		}
		dst = append(dst, punctuation[last])
	}
	list(dims)
	return dst
}

func appendArrayElement(dst, text []byte, punctuation string) []byte {
	dst = roomToQuote(dst, text)
	if len(text) > 0 && !bytes.ContainsAny(text, punctuation+`"\`+spaces) && !bytes.EqualFold(text, []byte("null")) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func binaryArrayPrinter(env *function.Env, t types.Type) *Printer {
	array, printer := newUnpacker(t), NewBinaryPrinter(env, t.Element())
	return bytesPrinter(func(dst []byte, encoded string) []byte {
		elements := array.unpack(encoded)
		dst = appendInt32(appendInt32(dst, int32(len(array.Dims))), int32(vector.Bit(elements.Nulls != nil)))
		dst = appendInt32(dst, int32(t.Element().OID()))
		for _, dim := range array.Dims {
			dst = appendInt32(appendInt32(dst, dim.Length), dim.Lower)
		}
		for row := range elements.Len {
			dst = printer.appendSized(dst, elements, row)
		}
		return dst
	})
}

// appendSized appends a row after its length, which is -1 for null.
func (p *Printer) appendSized(dst []byte, v *vector.Vector, row int) []byte {
	start := len(dst)
	dst = appendInt32(dst, -1)
	if !v.IsNull(row) {
		dst = p.Append(dst, v, row)
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	}
	return dst
}

func binaryArrayParser(env *function.Env, t types.Type) *Parser {
	parser, elements := NewBinaryParser(env, t.Element()), vector.NewBuilder(t.Element(), nil)
	return bytesParser(func(dst []byte, data string) ([]byte, error) {
		w := &wire{rest: data}
		dims, count, err := readArrayHeader(w, t.Element())
		for elements.Reset(); err == nil && elements.Len() < count; {
			if size := w.int32(); size == -1 {
				elements.AppendNull()
			} else if element := w.take(int(size)); w.short {
				err = errShortBinary
			} else {
				err = parser.Parse(element, elements)
			}
		}
		if err != nil {
			return dst, err
		}
		return appendArray(dst, dims, elements.Vector()), w.finish()
	})
}

func readArrayHeader(w *wire, element types.Type) (dims []types.Dimension, count int, err error) {
	rank, flags, oid := w.int32(), w.uint(4), uint32(w.uint(4))
	switch {
	case w.short:
		return nil, 0, errShortBinary
	case rank < 0:
		return nil, 0, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid number of dimensions: %d", rank)
	case flags > 1:
		return nil, 0, sqlerr.New(sqlerr.InvalidBinaryRepresentation, "invalid array flags")
	case isOtherType(oid, element):
		return nil, 0, sqlerr.New(sqlerr.DatatypeMismatch, "binary data has array element type %d instead of expected %d (%s)", oid, element.OID(), element.Base())
	}
	for range min(rank, types.MaxDimensions+1) {
		dims = append(dims, types.Dimension{Length: w.int32(), Lower: w.int32()})
	}
	count, err = CountElements(dims)
	return dims, count, err
}

// maxElements is PostgreSQL's limit on the size of an array.
const maxElements = 1<<27 - 1

// CountElements returns how many elements an array of these dimensions has, or why there can be no such array.
func CountElements(dims []types.Dimension) (int, error) {
	if len(dims) > types.MaxDimensions {
		return 0, errTooManyDimensions
	}
	count := min(len(dims), 1)
	for _, dim := range dims {
		count *= int(dim.Length)
		if dim.Length < 0 || count > maxElements {
			return 0, errArrayTooLarge
		}
		if int64(dim.Lower)+int64(dim.Length) > math.MaxInt32 {
			return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "array lower bound is too large: %d", dim.Lower)
		}
	}
	return count, nil
}

var (
	errTooManyDimensions = sqlerr.New(sqlerr.ProgramLimitExceeded, "number of array dimensions exceeds the maximum allowed (%d)", types.MaxDimensions)
	errArrayTooLarge     = sqlerr.New(sqlerr.ProgramLimitExceeded, "array size exceeds the maximum allowed (%d)", maxElements)
)
