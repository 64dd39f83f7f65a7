package function

import (
	"strings"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// LongValue is the length up to which a value is not worth estimating for.
const LongValue = 64 << 10

// Scratch has, for each argument, the bytes of heap that a body takes for each byte of it, apart from the result. The
// last figure serves for any further arguments. A body that declares none is taken to decode its arguments, and to copy them a few times.
type Scratch []int

// Takes declares f's Scratch, and returns f.
func (f *Scalar) Takes(perByte ...int) *Scalar {
	f.Scratch = perByte
	return f
}

// InPlace is the figure for an argument that is read where it lies.
const InPlace = 0

// What a decoded part of a value takes, with the slack of a growing slice.
const (
	copiesOfText    = 3
	bytesPerElement = 128
	bytesPerMember  = 48
)

// Demand estimates the scratch of a value of a call's argument.
type Demand func(arg int, t types.Type, value string) int

// Demand returns the function's.
func (s *Signature) Demand() Demand {
	copies := copiesOfText
	if s.Result.Kind < types.KindAny && s.Result.Layout() != types.LayoutBytes {
		copies = 1
	}
	return func(arg int, t types.Type, value string) int {
		perByte := copies
		if s.Scratch != nil {
			perByte = s.Scratch[min(arg, len(s.Scratch)-1)]
		}
		if perByte == InPlace {
			return 0
		}
		return perByte*len(value) + DecodedSize(t, value)
	}
}

// CastDemand returns that of a cast to a type.
func CastDemand(to types.Type) Demand {
	return func(_ int, from types.Type, value string) int {
		switch {
		case from.Category() == types.CategoryString || from.Is(types.KindUnknown):
			return ParsedSize(to, value)
		case from.Is(types.KindJSONB): // which is printed as it is
			return copiesOfText * len(value)
		}
		return copiesOfText*len(value) + DecodedSize(from, value)
	}
}

// DecodedSize estimates the heap that the parts of a value take once they are listed.
func DecodedSize(t types.Type, value string) int {
	switch {
	case t.Array:
		var dims [types.MaxDimensions]types.Dimension
		shape, elements := types.CutDimensions(value, dims[:0])
		count := 1
		for _, dim := range shape {
			count *= int(dim.Length)
		}
		return bytesPerElement*count + DecodedSize(t.Element(), string(elements))
	case t.Kind == types.KindJSON || t.Kind == types.KindJSONB:
		return len(value) + bytesPerMember*(strings.Count(value, ",")+strings.Count(value, ":"))
	case t.IsMultirange(), t.Kind == types.KindJSONPath, t.Kind == types.KindTSQuery:
		return 48 * len(value)
	case t.Kind == types.KindRecord, t.Kind == types.KindPath, t.Kind == types.KindPolygon:
		return 4 * len(value)
	}
	return 0
}

// ParsedSize estimates the heap that reading a text as a type takes.
func ParsedSize(t types.Type, text string) int {
	switch category := t.Category(); {
	case t.Array && !t.Mod.Vector, t.Is(types.KindJSON), t.Is(types.KindJSONB):
		return copiesOfText*len(text) + bytesPerMember*strings.Count(text, ",")
	case category == types.CategoryString, category == types.CategoryBitString, t.Is(types.KindBytea), t.Is(types.KindUnknown):
		return copiesOfText * len(text)
	}
	return 32 * len(text) // for a token or a node at every other byte
}

// weigh returns about the most scratch that a row from one to another needs, and how many bytes it has.
func (d Demand) weigh(args []*vector.Vector, from, to int) (scratch, length int) {
	for i, arg := range args {
		if arg.Layout != types.LayoutBytes {
			continue
		}
		most, longest := 0, 0
		for row := from; row < to && (row == from || !arg.Constant); row++ {
			if value := arg.String(row); len(value) > LongValue && !arg.IsNull(row) {
				most, longest = max(most, d(i, arg.Type, value)), max(longest, len(value))
			}
		}
		scratch, length = scratch+most, length+longest
	}
	return scratch, length
}
