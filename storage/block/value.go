package block

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"github.com/shoaldb/shoal/sql/value/types"
)

var errMalformed = errors.New("its contents are malformed")

// appendValue appends the form that bounds and inline rows give a value: a varint
// that is 0 for null and otherwise one more than the length of what follows.
func appendValue(dst []byte, t types.Type, v types.Value) []byte {
	if v.Null {
		return append(dst, 0)
	}
	var scratch [3 * binary.MaxVarintLen64]byte
	body := scratch[:0]
	switch t.Layout() {
	case types.LayoutBytes:
		return append(binary.AppendUvarint(dst, uint64(len(v.Bytes))+1), v.Bytes...)
	case types.LayoutFloat64:
		body = binary.LittleEndian.AppendUint64(body, math.Float64bits(v.Float))
	case types.LayoutInterval:
		body = binary.AppendVarint(body, int64(v.Span.Months))
		body = binary.AppendVarint(body, int64(v.Span.Days))
		body = binary.AppendVarint(body, v.Span.Micros)
	default:
		body = binary.AppendVarint(body, v.Int)
	}
	return append(append(dst, byte(len(body)+1)), body...)
}

// EncodeValues returns the stored form of values, which have the types in turn, over and over.
func EncodeValues(valueTypes []types.Type, values ...types.Value) (encoded []byte) {
	for i, value := range values {
		encoded = appendValue(encoded, valueTypes[i%len(valueTypes)], value)
	}
	return encoded
}

// DecodeValues reverses EncodeValues.
func DecodeValues(valueTypes []types.Type, encoded []byte) (values []types.Value, err error) {
	in := cursor{rest: encoded}
	for len(in.rest) > 0 || len(values)%len(valueTypes) != 0 {
		values = append(values, in.value(valueTypes[len(values)%len(valueTypes)]))
	}
	return values, in.err
}

// cursor reads varints and values. After a failure it is empty and gives zeros.
type cursor struct {
	rest []byte
	err  error
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.rest)) {
		c.rest, c.err = nil, errMalformed
		return nil
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) unsigned() uint64 {
	value, n := binary.Uvarint(c.rest)
	if n <= 0 {
		c.rest, c.err = nil, errMalformed
		return 0
	}
	c.rest = c.rest[n:]
	return value
}

func (c *cursor) signed() int64 {
	zigzag := c.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (c *cursor) uint32() uint32 {
	if word := c.take(4); word != nil {
		return binary.LittleEndian.Uint32(word)
	}
	return 0
}

// value reverses appendValue. The result shares the cursor's memory.
func (c *cursor) value(t types.Type) (v types.Value) {
	size := c.unsigned()
	if size == 0 {
		return types.Null
	}
	switch t.Layout() {
	case types.LayoutBytes:
		body := c.take(size - 1)
		if t.Is(types.KindNumeric) && !isDecimal(body) {
			c.rest, c.err = nil, errMalformed
			return types.Null
		}
		v.Bytes = unsafe.String(unsafe.SliceData(body), len(body))
	case types.LayoutFloat64:
		v.Float = math.Float64frombits(uint64(c.uint32()) | uint64(c.uint32())<<32)
	case types.LayoutInterval:
		v.Span = types.Span{Months: int32(c.signed()), Days: int32(c.signed()), Micros: c.signed()}
	default:
		v.Int = c.signed()
	}
	return v
}

// isDecimal reports whether types.DecodeDecimal can read the bytes.
func isDecimal(encoded []byte) bool {
	const header = 4
	if len(encoded) != 1 {
		return len(encoded) >= header && types.DecimalClass(encoded[0]) == types.Finite
	}
	class := types.DecimalClass(encoded[0])
	return class == types.NaN || class == types.PositiveInfinity || class == types.NegativeInfinity
}

// recast views a slice as one of another element type. Like Parquet's plain
// encoding, which is what it is used for, it takes the machine to be little-endian.
func recast[To, From any](s []From) []To {
	var from From
	var to To
	wide, narrow := int(unsafe.Sizeof(from)), int(unsafe.Sizeof(to))
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*wide/narrow)[:len(s)*wide/narrow]
}
