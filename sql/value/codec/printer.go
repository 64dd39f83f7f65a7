package codec

import (
	"strconv"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Printer writes values of one type.
type Printer struct {
	print func(dst []byte, v *vector.Vector, row int) []byte
}

// NewPrinter returns a printer of t's text format.
func NewPrinter(env *function.Env, t types.Type) *Printer {
	switch {
	case t.Mod.Vector:
		return vectorPrinter(t)
	case t.Array:
		return arrayPrinter(env, t)
	case t.NamesObject():
		return objectPrinter(env, t)
	case formats[t.Kind].printer != nil:
		return formats[t.Kind].printer(env, t)
	}
	switch t.Kind {
	case types.KindBool:
		return fixedPrinter(func(dst []byte, b bool) []byte { return append(dst, "ft"[vector.Bit(b)]) })
	case types.KindInt2, types.KindInt4:
		return fixedPrinter(func(dst []byte, n int32) []byte { return strconv.AppendInt(dst, int64(n), 10) })
	case types.KindInt8, types.KindOID, types.KindXID, types.KindCID:
		return fixedPrinter(func(dst []byte, n int64) []byte { return strconv.AppendInt(dst, n, 10) })
	case types.KindFloat4:
		return fixedPrinter(floatFormat{bits: 32, digits: 6, extra: env.Settings.ExtraFloatDigits}.append)
	case types.KindFloat8:
		return fixedPrinter(floatFormat{bits: 64, digits: 15, extra: env.Settings.ExtraFloatDigits}.append)
	case types.KindNumeric:
		return &Printer{appendNumeric}
	case types.KindDate:
		return fixedPrinter(newDateStyle(env, false).appendDate)
	case types.KindTime:
		return fixedPrinter(appendClock)
	case types.KindTimeTZ:
		return fixedPrinter(appendTimeTZ)
	case types.KindTimestamp, types.KindTimestampTZ:
		return fixedPrinter(newDateStyle(env, t.Kind == types.KindTimestampTZ).appendTimestamp)
	case types.KindInterval:
		return intervalPrinter(env.Settings.IntervalStyle)
	case types.KindUUID:
		return bytesPrinter(appendUUID)
	case types.KindByte:
		return bytesPrinter(appendByte)
	case types.KindJSONPath:
		return bytesPrinter(appendJSONPath)
	case types.KindEnum:
		return enumPrinter(t)
	case types.KindRecord:
		return recordPrinter(env, t)
	case types.KindBytea:
		if env.Settings.ByteaOutput == "escape" {
			return bytesPrinter(appendEscapedBytea)
		}
		return bytesPrinter(appendHexBytea)
	}
	return &Printer{appendVerbatim}
}

// Append appends a row of v, which has the printer's type. The row must not be null.
func (p *Printer) Append(dst []byte, v *vector.Vector, row int) []byte {
	if len(dst) > function.LongValue { // only here, and where a long value is printed, does a long text grow
		const usualText = 1 << 10
		dst = memory.Grow(dst, usualText)
	}
	return p.print(dst, v, row)
}

// FormatValue returns the text format of a value of t that is not null.
func FormatValue(env *function.Env, t types.Type, value types.Value) string {
	return string(NewPrinter(env, t).Append(nil, vector.OfValue(t, value), 0))
}

func fixedPrinter[T vector.Fixed](format func([]byte, T) []byte) *Printer {
	return &Printer{func(dst []byte, v *vector.Vector, row int) []byte { return format(dst, vector.Values[T](v)[row]) }}
}

func bytesPrinter(format func([]byte, string) []byte) *Printer {
	return &Printer{func(dst []byte, v *vector.Vector, row int) []byte { return format(dst, v.String(row)) }}
}

func appendVerbatim(dst []byte, v *vector.Vector, row int) []byte {
	value := v.String(row)
	return append(memory.Grow(dst, len(value)), value...)
}
