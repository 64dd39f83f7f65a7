package parquetfile

import (
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

// datum is a stored value: a boolean, an integer or a float's bits in word, and any other in bytes.
// Unlike parquet.Value it is passed in registers.
type datum struct {
	word  int64
	bytes []byte
}

func (d datum) bool() bool       { return d.word != 0 }
func (d datum) int32() int32     { return int32(d.word) }
func (d datum) int64() int64     { return d.word }
func (d datum) float32() float64 { return float64(math.Float32frombits(uint32(d.word))) }
func (d datum) float64() float64 { return math.Float64frombits(uint64(d.word)) }

// decoder gives a page's next value, which lasts until the one after it. It means nothing once its source has failed.
//
// Values are decoded as they are wanted, so no count that a page declares is ever allocated.
// parquet-go's decoders take a page at once, and a run of 6 bytes can have them ask for gigabytes.
type decoder func() datum

// widthOf returns the bytes of a value, or 0 if that is not fixed or not whole.
func widthOf(column *format.SchemaElement) uint64 {
	switch column.Type.V {
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return 12
	case format.FixedLenByteArray:
		return uint64(max(column.TypeLength.V, 0))
	}
	return 0
}

// valueOf reads a value's plain bytes, without any length before them.
func valueOf(physical format.Type, plain []byte) datum {
	switch physical {
	case format.Int32, format.Float:
		return datum{word: int64(int32(littleEndian(plain)))}
	case format.Int64, format.Double:
		return datum{word: int64(littleEndian(plain))}
	}
	return datum{bytes: plain}
}

func newDecoder(column *format.SchemaElement, encoding format.Encoding, s *source, dictionary []datum) decoder {
	physical, width := column.Type.V, widthOf(column)
	isString := physical == format.ByteArray || physical == format.FixedLenByteArray
	switch {
	case encoding == format.Plain:
		return plainDecoder(column, s)
	case encoding == format.PlainDictionary, encoding == format.RLEDictionary: //nolint:staticcheck // old files have it
		return dictionaryDecoder(s, dictionary)
	case encoding == format.RLE && physical == format.Boolean:
		s.data = s.take(s.number(4))
		bits := runs{source: s, width: 1}
		return func() datum { return datum{word: int64(bits.next())} }
	case encoding == format.DeltaBinaryPacked && physical == format.Int32:
		integers := newDeltas(s)
		return func() datum { return datum{word: int64(int32(integers.next()))} }
	case encoding == format.DeltaBinaryPacked && physical == format.Int64:
		integers := newDeltas(s)
		return func() datum { return datum{word: integers.next()} }
	case encoding == format.DeltaLengthByteArray && physical == format.ByteArray:
		length := takeLengths(s)
		return func() datum { return datum{bytes: s.take(length())} }
	case encoding == format.DeltaByteArray && isString:
		return prefixDecoder(s, width)
	case encoding == format.ByteStreamSplit && width > 0:
		return splitDecoder(s, physical, width)
	}
	s.fail(sqlerr.Unsupported("the encoding %s for %s", encoding, physical))
	return func() datum { return datum{} }
}

func plainDecoder(column *format.SchemaElement, s *source) decoder {
	physical, width := column.Type.V, widthOf(column)
	switch physical {
	case format.Boolean:
		bits := packed{data: s.data, width: 1}
		return func() datum { return datum{word: int64(bits.next(s))} }
	case format.ByteArray:
		return func() datum { return datum{bytes: s.take(s.number(4))} }
	}
	return func() datum { return valueOf(physical, s.take(width)) }
}

func dictionaryDecoder(s *source, dictionary []datum) decoder {
	indexes := runs{source: s, width: s.number(1)}
	return func() datum {
		index := indexes.next()
		if index >= uint64(len(dictionary)) {
			s.failf("a dictionary of %d values has none at %d", len(dictionary), index)
			return datum{}
		}
		return dictionary[index]
	}
}

// prefixDecoder decodes strings that start with some of the one before. A width of 0 allows any length.
func prefixDecoder(s *source, width uint64) decoder {
	prefixLength := takeLengths(s)
	suffixLength := takeLengths(s)
	var value []byte
	return func() datum {
		shared, own := prefixLength(), suffixLength()
		if shared > uint64(len(value)) || width > 0 && shared+own != width {
			s.failf("a string cannot have a prefix of %d bytes and a suffix of %d", shared, own)
			return datum{}
		}
		value = append(value[:shared], s.take(own)...)
		return datum{bytes: value}
	}
}

// splitDecoder decodes values whose first bytes are all together, then their second bytes, and so on.
func splitDecoder(s *source, physical format.Type, width uint64) decoder {
	streams, count := s.data, uint64(len(s.data))/width
	if count*width != uint64(len(streams)) {
		s.fail(errPageSize)
	}
	var value []byte
	var at uint64
	return func() datum {
		if at == count {
			s.fail(errShort)
			return datum{}
		}
		value = value[:0]
		for i := range width {
			value = append(value, streams[i*count+at])
		}
		at++
		return valueOf(physical, value)
	}
}
