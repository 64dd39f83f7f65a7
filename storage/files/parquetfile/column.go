package parquetfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// appender adds one stored value, which is not null, to a vector of its SQL type.
type appender func(v datum, out *vector.Builder) error

// leaf is how the values of a primitive column become SQL's.
type leaf struct {
	typ    types.Type
	append appender
	// ordered says that the column's statistics are in the order of typ.
	ordered bool
}

// leafOf reads a schema element, by its logical type or else by the older converted one.
func leafOf(env *function.Env, e *format.SchemaElement) (leaf, error) {
	logical := e.LogicalType.Value
	if logical == nil && e.ConvertedType.Valid {
		logical = logicalOf(e).Value
	}
	if e.Type.V < format.Boolean || e.Type.V > format.FixedLenByteArray || e.Type.V == format.FixedLenByteArray && e.TypeLength.V <= 0 {
		return leaf{}, fmt.Errorf("its type is %d, of length %d", e.Type.V, e.TypeLength.V)
	} else if !annotates(logical, e) {
		return physicalLeaf(e.Type.V), nil
	}
	switch t := logical.(type) {
	case *format.StringType, *format.EnumType:
		return parsed(env, types.Text, true), nil
	case *format.JsonType:
		return parsed(env, types.JSON, false), nil
	case *format.UUIDType:
		return leaf{types.UUID, appendBytes, false}, nil
	case *format.DecimalType:
		return decimalLeaf(t, e.Type.V)
	case *format.DateType:
		return leaf{types.Date, appendDate, true}, nil
	case *format.TimeType:
		return leaf{types.Time, inMicros(t.Unit, 0, types.MicrosPerDay), true}, nil
	case *format.TimestampType:
		if t.IsAdjustedToUTC {
			return leaf{types.TimestampTZ, inMicros(t.Unit, firstMicro, math.MaxInt64), true}, nil
		}
		return leaf{types.Timestamp, inMicros(t.Unit, firstMicro, math.MaxInt64), true}, nil
	case *format.IntType:
		return integerLeaf(t), nil
	case *format.Float16Type:
		return leaf{types.Float4, appendHalf, false}, nil
	}
	if e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval && e.Type.V == format.FixedLenByteArray && widthOf(e) == 12 {
		return leaf{types.Interval, appendInterval, false}, nil
	}
	return physicalLeaf(e.Type.V), nil
}

// annotates reports whether a logical type can be stored as the element is. One that cannot is ignored.
func annotates(logical format.LogicalTypeValue, e *format.SchemaElement) bool {
	physical := e.Type.V
	isInteger, isFixed := physical == format.Int32 || physical == format.Int64, physical == format.FixedLenByteArray
	switch t := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		return isFixed || physical == format.ByteArray
	case *format.UUIDType:
		return isFixed && widthOf(e) == 16
	case *format.Float16Type:
		return isFixed && widthOf(e) == 2
	case *format.DecimalType:
		return isInteger || isFixed || physical == format.ByteArray
	case *format.DateType:
		return physical == format.Int32
	case *format.TimeType, *format.TimestampType:
		return isInteger
	case *format.IntType:
		return isInteger && (t.BitWidth == 64) == (physical == format.Int64)
	}
	return true
}

func logicalOf(e *format.SchemaElement) (t format.LogicalType) {
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := e.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum:
		t.Value = &format.StringType{}
	case deprecated.Json:
		t.Value = &format.JsonType{}
	case deprecated.Decimal:
		t.Value = &format.DecimalType{Scale: e.Scale.V, Precision: e.Precision.V}
	case deprecated.Date:
		t.Value = &format.DateType{}
	case deprecated.TimeMillis:
		t.Value = &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		t.Value = &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		t.Value = &format.TimestampType{Unit: millis, IsAdjustedToUTC: true}
	case deprecated.TimestampMicros:
		t.Value = &format.TimestampType{Unit: micros, IsAdjustedToUTC: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		t.Value = &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		t.Value = &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return t
}

func fixed[T vector.Fixed](read func(datum) T) appender {
	return func(v datum, out *vector.Builder) error {
		vector.Append(out, read(v))
		return nil
	}
}

// physicalLeaf trusts no statistics of floats: they leave NaN out.
func physicalLeaf(physical format.Type) leaf {
	switch physical {
	case format.Boolean:
		return leaf{types.Bool, fixed(datum.bool), false}
	case format.Int32:
		return leaf{types.Int4, fixed(datum.int32), true}
	case format.Int64:
		return leaf{types.Int8, fixed(datum.int64), true}
	case format.Int96:
		return leaf{types.Timestamp, appendInt96, false}
	case format.Float:
		return leaf{types.Float4, fixed(datum.float32), false}
	case format.Double:
		return leaf{types.Float8, fixed(datum.float64), false}
	}
	return leaf{types.Bytea, appendBytes, false}
}

// integerLeaf gives an unsigned integer the next wider type.
func integerLeaf(t *format.IntType) leaf {
	switch {
	case t.BitWidth == 64 && t.IsSigned:
		return physicalLeaf(format.Int64)
	case t.BitWidth == 64:
		digits := types.Type{Kind: types.KindNumeric, Mod: types.Modifier{Set: true, Size: 20}}
		return leaf{digits, func(v datum, out *vector.Builder) error {
			out.AppendScaled(types.Int128{Lo: uint64(v.word)}, 0)
			return nil
		}, true}
	case t.BitWidth == 32 && !t.IsSigned:
		return leaf{types.Int8, fixed(func(v datum) int64 { return int64(uint32(v.word)) }), true}
	case t.BitWidth == 8, t.BitWidth == 16 && t.IsSigned:
		return leaf{types.Int2, fixed(datum.int32), true}
	}
	return physicalLeaf(format.Int32)
}

func decimalLeaf(t *format.DecimalType, physical format.Type) (leaf, error) {
	const maxPrecision = 1000
	if t.Scale < 0 || t.Scale > maxPrecision || t.Precision < 1 || t.Precision > maxPrecision {
		return leaf{}, sqlerr.Unsupported("a decimal of precision %d and scale %d", t.Precision, t.Scale)
	}
	typ := types.Type{Kind: types.KindNumeric, Mod: types.Modifier{Set: true, Size: t.Precision, Scale: int16(t.Scale)}}
	return leaf{typ, func(v datum, out *vector.Builder) error {
		if physical == format.Int32 || physical == format.Int64 {
			out.AppendScaled(types.Int128From(v.word), uint8(min(t.Scale, types.MaxScale)))
			return nil
		}
		bytes := v.bytes
		coef := new(big.Int).SetBytes(bytes)
		if len(bytes) > 0 && int8(bytes[0]) < 0 {
			coef.Sub(coef, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(bytes))))
		}
		out.AppendDecimal(types.Decimal{Coef: coef, Scale: int(t.Scale)})
		return nil
	}, true}, nil
}

func parsed(env *function.Env, t types.Type, ordered bool) leaf {
	parser := codec.NewParser(env, t)
	return leaf{t, func(v datum, out *vector.Builder) error {
		text := string(v.bytes)
		if err := codec.CheckEncoding(text); err != nil {
			return err
		}
		return parser.Parse(text, out)
	}, ordered}
}

func appendBytes(v datum, out *vector.Builder) error {
	out.AppendBytes(v.bytes)
	return nil
}

// PostgreSQL's calendar starts on Julian day 0.
const (
	unixJulianDay = 2440588
	firstMicro    = -unixJulianDay * types.MicrosPerDay
)

var errTimeRange = sqlerr.New(sqlerr.DatetimeFieldOverflow, "date or time out of range")

// appendDate takes the extremes for the infinities, as DuckDB writes them.
func appendDate(v datum, out *vector.Builder) error {
	day := v.int32()
	if day <= -math.MaxInt32 {
		day = math.MinInt32
	} else if day < -unixJulianDay {
		return errTimeRange
	}
	vector.Append(out, day)
	return nil
}

// inMicros drops what is finer than a microsecond, rounding down.
func inMicros(unit format.TimeUnit, least, greatest int64) appender {
	return func(v datum, out *vector.Builder) error {
		stored := v.word
		if infinite := stored == math.MaxInt64 || stored <= -math.MaxInt64; infinite && least < 0 {
			vector.Append(out, stored>>63^math.MaxInt64)
			return nil
		}
		micros := types.Int128From(stored)
		switch unit.Value.(type) {
		case *format.MilliSeconds:
			micros = types.Mul64(stored, 1000)
		case *format.NanoSeconds:
			micros = types.Int128From(stored/1000 + stored%1000>>63)
		}
		if value := int64(micros.Lo); !micros.IsInt64() || value < least || value > greatest {
			return errTimeRange
		}
		vector.Append(out, int64(micros.Lo))
		return nil
	}
}

// appendInt96 never goes through nanoseconds since 1970, which reach only from 1677 to 2262.
// The sum may wrap, which undoes the same overflow in Spark when it writes a year near the last.
func appendInt96(v datum, out *vector.Builder) error {
	nanos, day := int64(binary.LittleEndian.Uint64(v.bytes)), int64(int32(binary.LittleEndian.Uint32(v.bytes[8:])))
	micros := (day-unixJulianDay)*types.MicrosPerDay + nanos/1000 + nanos%1000>>63
	if micros < firstMicro {
		return errTimeRange
	}
	vector.Append(out, micros)
	return nil
}

func appendInterval(v datum, out *vector.Builder) error {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(v.bytes[4*i:]) }
	vector.Append(out, types.Span{Months: int32(word(0)), Days: int32(word(1)), Micros: 1000 * int64(word(2))})
	return nil
}

func appendHalf(v datum, out *vector.Builder) error {
	bits := binary.LittleEndian.Uint16(v.bytes)
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	value := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		value = math.Inf(1)
	case exponent == 31:
		value = math.NaN()
	}
	vector.Append(out, math.Copysign(value, float64(int16(bits)|1)))
	return nil
}
