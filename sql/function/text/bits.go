package text

import (
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/aggregate"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A bit string is held as the characters 0 and 1, and so shares what bytea has for finding and cutting.
func init() {
	bit := types.Bit
	function.Declare("substring", bit, function.Stateless(rawBytes.substrings), bit, int4)
	function.Declare("substring", bit, function.Stateless(rawBytes.substrings), bit, int4, int4)
	function.Declare("overlay", bit, function.RowWise(rawBytes.overlay), bit, bit, int4)
	function.Declare("overlay", bit, function.RowWise(rawBytes.overlay), bit, bit, int4, int4)
	function.Declare("position", int4, function.Pure2(func(bits, sought string) int32 {
		return min(rawBytes.position(bits, sought), octets(bits)) // nothing is found in no bits, not even none
	}), bit, bit).Fails(function.NeverFails)
	function.Declare("length", int4, function.Pure1(octets), bit).Fails(function.NeverFails)
	function.Declare("bit_length", int4, function.Pure1(octets), bit).Fails(function.NeverFails)
	function.Declare("octet_length", int4, function.Pure1(func(bits string) int32 { return (octets(bits) + 7) / 8 }), bit).Fails(function.NeverFails)
	function.Declare("bit_count", types.Int8, function.Pure1(func(bits string) int64 { return int64(strings.Count(bits, "1")) }), bit).Fails(function.NeverFails)
	function.Declare("get_bit", int4, function.Try2(bitAt), bit, int4)
	function.Declare("set_bit", bit, function.Try3(withBit), bit, int4, int4)
	function.Declare("||", types.Varbit, function.Try2(func(a, b string) (string, error) {
		if err := function.CheckLength(len(a) + len(b)); err != nil {
			return "", err
		}
		return a + b, nil
	}), types.Varbit, types.Varbit)
	function.Declare("~", bit, function.Pure1(strings.NewReplacer("0", "1", "1", "0").Replace), bit).Fails(function.NeverFails)
	function.Declare("<<", bit, function.Pure2(func(bits string, n int32) string { return shiftLeft(bits, int(n)) }), bit, int4).Fails(function.NeverFails)
	function.Declare(">>", bit, function.Pure2(func(bits string, n int32) string { return shiftLeft(bits, -int(n)) }), bit, int4).Fails(function.NeverFails)
	declareBitwise("&", "and", func(a, b byte) byte { return a & b })
	declareBitwise("|", "or", func(a, b byte) byte { return a | b })
	declareBitwise("#", "xor", func(a, b byte) byte { return a ^ b | '0' })
}

// declareBitwise declares an operator, and the aggregate that repeats it.
func declareBitwise(symbol, name string, combine func(a, b byte) byte) {
	appendCombined := func(dst []byte, a, b string) ([]byte, error) {
		if len(a) != len(b) {
			return dst, sqlerr.New(sqlerr.StringDataLengthMismatch, "cannot %s bit strings of different sizes", strings.ToUpper(name))
		}
		for i := range len(a) {
			dst = append(dst, combine(a[i], b[i]))
		}
		return dst, nil
	}
	function.Declare(symbol, types.Bit, function.EachRow(func(scratch *[]byte, call *function.Call, row int) (err error) {
		*scratch, err = appendCombined((*scratch)[:0], call.Args[0].String(row), call.Args[1].String(row))
		call.Out.AppendBytes(*scratch)
		return err
	}), types.Bit, types.Bit)
	aggregate.DeclareFold("bit_"+name, types.Bit, func(types.Type) aggregate.Combiner { return appendCombined })
}

func shiftLeft(bits string, n int) string {
	zeros := strings.Repeat("0", min(max(n, -n), len(bits)))
	if n < 0 {
		return zeros + bits[:len(bits)-len(zeros)]
	}
	return bits[len(zeros):] + zeros
}

func bitAt(bits string, i int32) (int32, error) {
	if i < 0 || i >= octets(bits) {
		return 0, sqlerr.New(sqlerr.ArraySubscriptError, "bit index %d out of valid range (0..%d)", i, len(bits)-1)
	}
	return int32(bits[i] & 1), nil
}

func withBit(bits string, i, value int32) (string, error) {
	if _, err := bitAt(bits, i); err != nil {
		return "", err
	} else if value&^1 != 0 {
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "new bit must be 0 or 1")
	}
	return bits[:i] + "01"[value:value+1] + bits[i+1:], nil
}
