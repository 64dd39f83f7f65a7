package block

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const uuidBytes = 16

// decoder turns one chunk, whose checksum has matched, into a vector.
//
// It decodes the values that are present into the front of arrays that have room
// for every row, and then spreads them out among the nulls.
type decoder struct {
	// kept pays for the result, and scratch for all that is dropped at the end.
	kept, scratch *memory.Account
	in            cursor
	v             *vector.Vector
	// present is the number of rows that are not null.
	present    int
	dictionary []byte
	entries    int
	// dense leaves the null rows out of the result, and their marks in nulls unless unmarked is set too.
	dense, unmarked bool
	nulls           []bool
}

func (d *decoder) decode(data []byte, t types.Type, form decimalForm, rows int) (*vector.Vector, error) {
	d.in = cursor{rest: data}
	d.v = &vector.Vector{Type: t, Layout: t.Layout(), Len: rows, Scale: form.Scale}
	header, body := d.readPage()
	if header.Type == format.DictionaryPage {
		d.dictionary, d.entries = body, int(header.DictionaryPageHeader.V.NumValues)
		header, body = d.readPage()
	}
	details, scales := header.DataPageHeader.V, d.in.rest
	if !d.check(int(details.NumValues) == rows) {
		return nil, d.in.err
	}
	d.in.rest = body
	d.readNulls(int(details.Statistics.NullCount))
	if d.dense && d.in.err == nil {
		d.nulls, d.v.Nulls, d.v.Len = d.v.Nulls, nil, d.present
	}
	if len(scales) > 0 {
		d.v.Shown = decodeInto(d, memory.Make[uint8](d.kept, d.v.Len), scales, scaleRuns.DecodeLevels)
		spread(d, d.v.Shown, form.Scale)
	}
	if d.in.err != nil {
		return nil, d.in.err
	}
	return d.decodeValues(form, details.Encoding)
}

// decodePlain takes some of a plain page's values, where there are no nulls.
func (d *decoder) decodePlain(values []byte, t types.Type, form decimalForm, rows int) (*vector.Vector, error) {
	d.in, d.present = cursor{rest: values}, rows
	d.v = &vector.Vector{Type: t, Layout: t.Layout(), Len: rows, Scale: form.Scale}
	return d.decodeValues(form, format.Plain)
}

func (d *decoder) decodeValues(form decimalForm, encoding format.Encoding) (*vector.Vector, error) {
	switch t := d.v.Type; {
	case t.Is(types.KindNumeric) && form.isText():
		kept := d.kept
		d.kept = d.scratch
		d.readValues(format.ByteArray, encoding)
		d.parseNumerics(kept)
	case form == standardInterval:
		d.readStandardIntervals()
	case t.Is(types.KindUUID) && encoding == format.RLEDictionary:
		d.readCodedStrings()
	case t.Is(types.KindUUID):
		d.readStrings()
	default:
		d.readValues(physicalType(t, form), encoding)
	}
	return d.v, d.in.err
}

// check notes a failure unless ok, and reports whether all is well so far.
func (d *decoder) check(ok bool) bool {
	if !ok {
		d.fail(errMalformed)
	}
	return d.in.err == nil
}

func (d *decoder) fail(err error) {
	if d.in.err == nil {
		d.in.err = err
	}
}

func (d *decoder) readPage() (header format.PageHeader, body []byte) {
	reader := compactThrift.NewReaderFromBytes(d.in.rest)
	d.fail(thrift.NewDecoder(reader).Decode(&header))
	d.in.take(uint64(reader.BytesRead()))
	body = d.in.take(uint64(header.CompressedPageSize))
	if size := int(header.UncompressedPageSize); d.in.err == nil && size > len(body) {
		expanded := memory.Make[byte](d.scratch, size)
		n, err := lz4.UncompressBlock(body, expanded)
		d.check(err == nil && n == size)
		body = expanded
	}
	return header, body
}

// decodeInto has a library's decoder fill the front of dst with the values that are present.
func decodeInto[T uint8 | int32 | int64](d *decoder, dst []T, src []byte, decode func([]T, []byte) ([]T, error)) []T {
	decoded, err := decode(dst[:0], src)
	d.fail(err)
	if d.check(len(decoded) >= d.present) && d.present > 0 && &decoded[0] != &dst[0] {
		copy(dst, decoded)
	}
	return dst
}

func (d *decoder) readNulls(nulls int) {
	levels := d.in.take(uint64(d.in.uint32()))
	d.present = d.v.Len
	if nulls == 0 {
		return
	} else if d.unmarked {
		d.check(0 < nulls && nulls <= d.present)
		d.present -= nulls
		return
	}
	marks := decodeInto(d, memory.Make[uint8](d.kept, d.v.Len), levels, levelRuns.DecodeLevels)
	for i := range marks {
		marks[i] = ^marks[i] & 1
	}
	d.v.Nulls, d.present = recast[bool](marks), d.v.Len-nulls
	d.check(vector.CountMarks(d.v.Nulls) == nulls)
}

// spread moves the values at the front of rows to their places, and puts filler in those of the nulls.
func spread[T any](d *decoder, rows []T, filler T) {
	if d.in.err != nil {
		return
	}
	for row, from := len(rows)-1, d.present-1; row > from; row-- {
		if d.v.Nulls[row] {
			rows[row] = filler
		} else {
			rows[row] = rows[from]
			from--
		}
	}
}

// fixed gives the result an array of T, and has fill put the values that are present at its front.
func fixed[T vector.Fixed](d *decoder, fill func(values []T)) {
	rows := memory.Make[T](d.kept, d.v.Len)
	if d.in.err == nil && d.present > 0 {
		fill(rows[:d.present])
	}
	var zero T
	spread(d, rows, zero)
	d.v.Data = recast[byte](rows)
}

func (d *decoder) readValues(physical format.Type, encoding format.Encoding) {
	switch {
	case physical == format.Int32:
		readIntegers(d, encoding, deltas.DecodeInt32)
	case physical == format.Int64:
		d.v.Layout = types.LayoutInt64
		readIntegers(d, encoding, deltas.DecodeInt64)
	case physical == format.ByteArray && encoding == format.RLEDictionary:
		d.readCodedStrings()
	case physical == format.ByteArray && (encoding == format.DeltaLengthByteArray || d.present == 0):
		d.readStrings()
	case physical != format.ByteArray && encoding == format.Plain:
		d.readPlain(physical)
	default:
		d.fail(fmt.Errorf("it has %s values in the encoding %s", physical, encoding))
	}
}

func readIntegers[T int32 | int64](d *decoder, encoding format.Encoding, decodeDeltas func([]T, []byte) ([]T, error)) {
	fixed(d, func(values []T) {
		if encoding != format.RLEDictionary {
			d.check(encoding == format.DeltaBinaryPacked)
			decodeInto(d, values, d.in.rest, decodeDeltas)
			return
		}
		entries := make([]T, d.entries)
		copy(recast[byte](entries), d.dictionary)
		if codes := d.readCodes(d.scratch); d.in.err == nil {
			vector.Gather(values, entries, codes[:d.present])
		}
	})
}

func (d *decoder) readCodes(account *memory.Account) []int32 {
	runs := rle.Encoding{BitWidth: int(d.in.unsigned())}
	return decodeInto(d, memory.Make[int32](account, d.v.Len), d.in.rest, runs.DecodeInt32)
}

func (d *decoder) readCodedStrings() {
	v, entries := d.v, cursor{rest: d.dictionary}
	if !d.check(d.entries > 0 && len(d.dictionary) >= 4*d.entries) {
		return
	}
	v.Data, v.Offsets = memory.Make[byte](d.kept, len(d.dictionary))[:0], memory.Make[int64](d.kept, d.entries+1)
	v.Offsets[0] = 0
	for i := range d.entries {
		size := uint64(uuidBytes)
		if !v.Type.Is(types.KindUUID) {
			size = uint64(entries.uint32())
		}
		v.Data = append(v.Data, entries.take(size)...)
		v.Offsets[i+1] = int64(len(v.Data))
	}
	d.fail(entries.err)
	v.Codes, v.Dictionary = d.readCodes(d.kept), vector.NewDictionaryID()
	spread(d, v.Codes, 0)
}

func (d *decoder) readStrings() {
	lengths := memory.Make[int32](d.scratch, d.v.Len)
	if d.v.Type.Is(types.KindUUID) {
		for i := range lengths {
			lengths[i] = uuidBytes
		}
	} else if d.present > 0 {
		decodeInto(d, lengths, d.in.rest, deltas.DecodeInt32)
	}
	spread(d, lengths, 0)
	offsets, end := memory.Make[int64](d.kept, d.v.Len+1), int64(0)
	offsets[0] = 0
	for i, length := range lengths {
		end += int64(uint32(length))
		offsets[i+1] = end
	}
	if d.check(end <= int64(len(d.in.rest))) {
		d.v.Offsets, d.v.Data = offsets, memory.Make[byte](d.kept, int(end))
		copy(d.v.Data, d.in.rest[int64(len(d.in.rest))-end:])
	}
}

func (d *decoder) readPlain(physical format.Type) {
	stored := d.in.rest
	switch {
	case physical == format.Boolean:
		d.check(len(stored) == (d.present+7)/8)
		fixed(d, func(values []bool) {
			for i := range values {
				values[i] = stored[i/8]>>(i%8)&1 != 0
			}
		})
	case physical == format.Float:
		d.check(len(stored) == 4*d.present)
		fixed(d, func(values []float64) {
			for i := range values {
				values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:])))
			}
		})
	case physical == format.Double:
		readVerbatim[float64](d)
	case d.v.Layout == types.LayoutInterval:
		readVerbatim[types.Span](d)
	case d.check(len(stored) == 16*d.present):
		d.readWideDecimals(recast[[16]byte](stored))
	}
}

func readVerbatim[T vector.Fixed](d *decoder) {
	d.check(len(d.in.rest) == d.present*d.v.Layout.Width())
	fixed(d, func(values []T) { copy(recast[byte](values), d.in.rest) })
}

func (d *decoder) readWideDecimals(stored [][16]byte) {
	narrow := true
	for i := 0; i < len(stored) && narrow; i++ {
		narrow = wideDecimal(stored[i]).IsInt64()
	}
	if narrow {
		d.v.Layout = types.LayoutInt64
		fixed(d, func(values []int64) {
			for i := range values {
				values[i] = int64(wideDecimal(stored[i]).Lo)
			}
		})
		return
	}
	d.v.Layout = types.LayoutInt128
	fixed(d, func(values []types.Int128) {
		for i := range values {
			values[i] = wideDecimal(stored[i])
		}
	})
}

// parseNumerics replaces the result, which holds text, with what the text says.
func (d *decoder) parseNumerics(account *memory.Account) {
	text, numerics := d.v, vector.NewBuilder(d.v.Type, account)
	for row := 0; row < text.Len && d.in.err == nil; row++ {
		if text.IsNull(row) {
			numerics.AppendNull()
		} else if value, ok := parseDecimal(text.String(row)); d.check(ok) {
			numerics.AppendDecimal(value)
		}
	}
	d.v = numerics.Vector()
}
