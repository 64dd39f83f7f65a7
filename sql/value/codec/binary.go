package codec

import (
	"cmp"
	"encoding/binary"
	"math"
	"strings"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

var (
	errShortBinary = sqlerr.New(sqlerr.ProtocolViolation, "insufficient data left in message")
	errLongBinary  = sqlerr.New(sqlerr.InvalidBinaryRepresentation, "incorrect binary data format")
)

// NewBinaryParser returns a parser of t's binary format.
func NewBinaryParser(env *function.Env, t types.Type) *Parser {
	if t.Array {
		return binaryArrayParser(env, t)
	}
	if t.IsOID() {
		return wireParser(func(w *wire) (int64, error) { return int64(w.uint(4)), nil })
	}
	if parser := formats[t.Kind].binaryParser; parser != nil {
		return parser(env, t)
	}
	switch t.Kind {
	case types.KindBool:
		return wireParser(func(w *wire) (bool, error) { return w.uint(1) != 0, nil })
	case types.KindInt2:
		return wireParser(func(w *wire) (int32, error) { return int32(int16(w.uint(2))), nil })
	case types.KindInt4:
		return wireParser(func(w *wire) (int32, error) { return w.int32(), nil })
	case types.KindInt8:
		return wireParser(func(w *wire) (int64, error) { return w.int64(), nil })
	case types.KindFloat4:
		return wireParser(func(w *wire) (float64, error) { return float64(math.Float32frombits(uint32(w.uint(4)))), nil })
	case types.KindFloat8:
		return wireParser(func(w *wire) (float64, error) { return math.Float64frombits(w.uint(8)), nil })
	case types.KindNumeric:
		return binaryNumericParser(t)
	case types.KindDate:
		return wireParser(readDate)
	case types.KindTime:
		return wireParser(func(w *wire) (int64, error) { return readTime(w, t.Mod) })
	case types.KindTimeTZ:
		return wireParser(func(w *wire) (int64, error) { return readTimeTZ(w, t.Mod) })
	case types.KindTimestamp, types.KindTimestampTZ:
		return wireParser(func(w *wire) (int64, error) { return readTimestamp(w, t.Mod) })
	case types.KindInterval:
		return wireParser(func(w *wire) (types.Span, error) { return readInterval(w, t.Mod) })
	case types.KindUUID:
		return bytesParser(func(dst []byte, data string) ([]byte, error) {
			w := wire{rest: data}
			return append(dst, w.take(uuidSize)...), w.finish()
		})
	case types.KindByte:
		return bytesParser(func(dst []byte, data string) ([]byte, error) {
			w := wire{rest: data}
			return append(dst, strings.Trim(w.take(1), "\x00")...), w.finish()
		})
	case types.KindRecord:
		return binaryRecordParser(env, t)
	case types.KindBytea:
		return stringParser(t)
	}
	text := NewParser(env, t)
	return &Parser{one: func(data string, out *vector.Builder) error {
		if t.Kind == types.KindJSONB || t.Kind == types.KindJSONPath {
			var known bool
			data, known = strings.CutPrefix(data, jsonbVersion)
			if !known {
				return sqlerr.New(sqlerr.InvalidBinaryRepresentation, "unsupported %s version number", t)
			}
		}
		if err := CheckEncoding(data); err != nil {
			return err
		}
		return text.one(data, out)
	}}
}

// NewBinaryPrinter returns a printer of t's binary format, without the length that precedes it.
func NewBinaryPrinter(env *function.Env, t types.Type) *Printer {
	if t.Array {
		return binaryArrayPrinter(env, t)
	}
	if t.IsOID() {
		return fixedPrinter(func(dst []byte, n int64) []byte { return appendInt32(dst, int32(n)) })
	}
	if printer := formats[t.Kind].binaryPrinter; printer != nil {
		return printer(env, t)
	}
	switch t.Kind {
	case types.KindBool:
		return fixedPrinter(func(dst []byte, b bool) []byte { return append(dst, byte(vector.Bit(b))) })
	case types.KindInt2:
		return fixedPrinter(func(dst []byte, n int32) []byte { return appendInt16(dst, int(n)) })
	case types.KindInt4:
		return fixedPrinter(appendInt32)
	case types.KindInt8, types.KindTime:
		return fixedPrinter(appendInt64)
	case types.KindFloat4:
		return fixedPrinter(func(dst []byte, f float64) []byte { return appendInt32(dst, int32(math.Float32bits(float32(f)))) })
	case types.KindFloat8:
		return fixedPrinter(func(dst []byte, f float64) []byte { return appendInt64(dst, int64(math.Float64bits(f))) })
	case types.KindDate:
		return fixedPrinter(appendBinaryDate)
	case types.KindTimeTZ:
		return fixedPrinter(appendBinaryTimeTZ)
	case types.KindTimestamp, types.KindTimestampTZ:
		return fixedPrinter(appendBinaryTimestamp)
	case types.KindInterval:
		return fixedPrinter(appendBinaryInterval)
	case types.KindByte:
		return bytesPrinter(func(dst []byte, value string) []byte { return append(dst, byteAt(value, 0)) })
	case types.KindJSONB, types.KindJSONPath:
		return bytesPrinter(func(dst []byte, value string) []byte { return append(append(dst, jsonbVersion...), value...) })
	case types.KindRecord:
		return binaryRecordPrinter(env, t)
	case types.KindEnum:
		return enumPrinter(t)
	case types.KindNumeric:
		return binaryNumericPrinter()
	}
	return &Printer{appendVerbatim}
}

func appendInt16(dst []byte, n int) []byte   { return binary.BigEndian.AppendUint16(dst, uint16(n)) }
func appendInt32(dst []byte, n int32) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }
func appendInt64(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)) }

// wire reads big-endian fields. Past the end it gives zeros, and finish reports that.
type wire struct {
	rest  string
	short bool
}

func (w *wire) take(size int) string {
	if size < 0 || size > len(w.rest) {
		w.rest, w.short = "", true
		return ""
	}
	field := w.rest[:size]
	w.rest = w.rest[size:]
	return field
}

func (w *wire) uint(size int) (n uint64) {
	for _, c := range []byte(w.take(size)) {
		n = n<<8 | uint64(c)
	}
	return n
}

func (w *wire) int32() int32 { return int32(w.uint(4)) }
func (w *wire) int64() int64 { return int64(w.uint(8)) }

func (w *wire) finish() error {
	switch {
	case w.short:
		return errShortBinary
	case w.rest != "":
		return errLongBinary
	}
	return nil
}

func wireParser[T vector.Fixed](read func(*wire) (T, error)) *Parser {
	var w wire
	return fixedParser(func(data string) (T, error) {
		w = wire{rest: data}
		value, err := read(&w)
		return value, cmp.Or(w.finish(), err)
	})
}
