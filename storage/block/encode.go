package block

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
	"github.com/zeebo/xxh3"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Parquet's encodings. They hold no state.
var (
	compactThrift thrift.CompactProtocol
	deltas        delta.BinaryPackedEncoding
	levelRuns     = rle.Encoding{BitWidth: 1}
	scaleRuns     = rle.Encoding{BitWidth: 6}
)

// minCompressed is the smallest page that is worth trying to compress.
const minCompressed = 512

// Encoded is a block that is ready to be stored.
type Encoded struct {
	rows   int
	data   []byte
	chunks []chunk
}

// chunk is one column of an Encoded: a dictionary page or none, a data page, and
// for a numeric whose rows differ in display scale, those scales.
type chunk struct {
	description
	form     decimalForm
	encoding format.Encoding
	// These are positions in the block's data.
	start, dataPage, pagesEnd, end int
	// saved is the bytes that compression took off the data page.
	saved    int
	checksum uint64
	// shredding is nil unless the column is jsonb and the encoder shreds.
	shredding *shredding
}

// Encoder turns rows into blocks, reusing its memory. It is not safe for concurrent use.
type Encoder struct {
	tallies []tally // for each column
	account *memory.Account
	charged int64
	// paths is nil unless it shreds jsonb.
	paths map[pathKey]*tally

	block      Encoded
	describer  describer
	dictionary dictionary
	compressor lz4.Compressor
	spares     []*vector.Builder
	// page gathers a page's body, and scratch takes what a library encodes.
	page, scratch, levels []byte
	lengths               []int32
	err                   error
}

// NewEncoder returns an encoder of a table's rows that charges account.
func NewEncoder(table *catalog.Table, account *memory.Account) *Encoder {
	return &Encoder{tallies: newTallies(table.Columns), account: account}
}

// Encode makes a block of a batch of any length. The result lasts until the next call.
func (e *Encoder) Encode(b *vector.Batch) (*Encoded, error) {
	e.block = Encoded{rows: b.Len, data: e.block.data[:0], chunks: e.block.chunks[:0]}
	for i := range e.tallies {
		e.encodeColumn(&e.tallies[i], b.Columns[i])
		e.freeSpares()
	}
	held := int64(cap(e.block.data) + cap(e.page) + cap(e.scratch) + 4*(cap(e.lengths)+cap(e.dictionary.codes)))
	e.account.Charge(held - e.charged)
	e.charged = held
	return &e.block, e.err
}

// Summary describes all the rows that have been encoded.
func (e *Encoder) Summary() Summary { return append(summarize(e.tallies), e.pathSummary()...) }

// spare returns a builder that lasts until the end of the column.
func (e *Encoder) spare(t types.Type) *vector.Builder {
	e.spares = append(e.spares, vector.NewBuilder(t, e.account))
	return e.spares[len(e.spares)-1]
}

func (e *Encoder) freeSpares() {
	for _, spare := range e.spares {
		spare.Free()
	}
	e.spares = e.spares[:0]
}

// keep takes the result of a library's encoder that was given e.scratch. It holds the first error for Encode.
func (e *Encoder) keep(encoded []byte, err error) []byte {
	e.scratch = encoded
	if e.err == nil {
		e.err = err
	}
	return encoded
}

func (e *Encoder) encodeColumn(total *tally, v *vector.Vector) {
	t := total.column.Type
	values := present(v, e.spare(t), &e.describer.rows)
	if t.Is(types.KindJSONB) && e.paths != nil {
		e.encodeDocuments(total, v, values)
		return
	} else if t.Is(types.KindNumeric) {
		values = narrowest(values, e.spare(t))
	}
	c, distinct := e.encodeChunk(total.column, v.Len, v.Nulls, values)
	c.description = e.describer.describe(total, v.Len, values, distinct)
	e.block.chunks = append(e.block.chunks, c)
}

// encodeChunk writes the values of the rows that are not null. It also returns them, or their dictionary if they have one.
func (e *Encoder) encodeChunk(column catalog.Column, rows int, nulls []bool, values *vector.Vector) (c chunk, distinct *vector.Vector) {
	c.description, c.start = description{column: column, rows: rows, values: values.Len}, len(e.block.data)
	stored := values
	if column.Type.Is(types.KindNumeric) {
		c.form = chooseForm(column.Type, values)
		if c.form.isText() {
			stored = e.numericsAsText(values)
		}
	} else if column.Type.Is(types.KindInterval) {
		c.form = intervalForm(values)
	}
	physical, distinct := physicalType(column.Type, c.form), values
	coded := e.code(physical, stored)
	if coded {
		distinct = e.writeDictionary(stored, values)
	}
	c.dataPage = len(e.block.data)

	e.startDataPage(rows, nulls, values.Len)
	if coded {
		c.encoding = e.appendCodes()
	} else {
		c.encoding = e.appendValues(physical, c.form, stored)
	}
	c.saved = e.writeDataPage(c.encoding, rows, rows-values.Len)
	c.pagesEnd = len(e.block.data)
	if slices.ContainsFunc(stored.Shown, func(shown uint8) bool { return shown != stored.Scale }) {
		e.block.data = append(e.block.data, e.keep(scaleRuns.EncodeLevels(e.scratch, stored.Shown))...)
	}
	c.end, c.checksum = len(e.block.data), xxh3.Hash(e.block.data[c.start:])
	return c, distinct
}

func (e *Encoder) numericsAsText(values *vector.Vector) *vector.Vector {
	text := e.spare(types.Text)
	for row := range values.Len {
		text.AppendString(values.Decimal(row).String())
	}
	return text.Vector()
}

// code reports whether e.dictionary now holds the codes of v.
func (e *Encoder) code(physical format.Type, v *vector.Vector) bool {
	switch physical {
	case format.Int32:
		return codeIntegers(&e.dictionary, vector.Values[int32](v))
	case format.Int64:
		return codeIntegers(&e.dictionary, vector.Values[int64](v))
	case format.ByteArray:
		return e.dictionary.codeStrings(v)
	default:
		return v.Type.Is(types.KindUUID) && e.dictionary.codeStrings(v)
	}
}

// writeDictionary writes the entries of stored, and returns the rows of values that they stand for.
func (e *Encoder) writeDictionary(stored, values *vector.Vector) *vector.Vector {
	firsts, distinct := e.dictionary.firsts, e.spare(values.Type)
	distinct.AppendRows(values, firsts)
	body := distinct.Vector().Data
	if stored.Layout == types.LayoutBytes {
		e.page = e.page[:0]
		for _, row := range firsts {
			entry := stored.Entry(int(row))
			if !stored.Type.Is(types.KindUUID) {
				e.page = binary.LittleEndian.AppendUint32(e.page, uint32(len(entry)))
			}
			e.page = append(e.page, entry...)
		}
		body = e.page
	}
	details := format.DictionaryPageHeader{NumValues: int32(len(firsts)), Encoding: format.Plain}
	e.writePage(&format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(details)}, body, len(body))
	return distinct.Vector()
}

// startDataPage begins e.page with the definition levels: 1 for a value, 0 for a null.
func (e *Encoder) startDataPage(rows int, nulls []bool, values int) {
	if values == rows || values == 0 {
		e.scratch = append(binary.AppendUvarint(e.scratch[:0], uint64(rows)<<1), byte(min(values, 1)))
	} else {
		e.levels = vector.Sized(e.levels, rows)
		for i, null := range nulls {
			e.levels[i] = byte(1 - vector.Bit(null))
		}
		e.keep(levelRuns.EncodeLevels(e.scratch, e.levels))
	}
	e.page = append(binary.LittleEndian.AppendUint32(e.page[:0], uint32(len(e.scratch))), e.scratch...)
}

func (e *Encoder) appendCodes() format.Encoding {
	runs := rle.Encoding{BitWidth: max(1, bits.Len(uint(len(e.dictionary.firsts)-1)))}
	e.page = append(append(e.page, byte(runs.BitWidth)), e.keep(runs.EncodeInt32(e.scratch, e.dictionary.codes))...)
	return format.RLEDictionary
}

func (e *Encoder) appendValues(physical format.Type, form decimalForm, v *vector.Vector) format.Encoding {
	switch {
	case v.Len == 0:
	case physical == format.Int32:
		e.page = append(e.page, e.keep(deltas.EncodeInt32(e.scratch, vector.Values[int32](v)))...)
		return format.DeltaBinaryPacked
	case physical == format.Int64:
		e.page = append(e.page, e.keep(deltas.EncodeInt64(e.scratch, vector.Values[int64](v)))...)
		return format.DeltaBinaryPacked
	case physical == format.ByteArray:
		e.lengths = vector.Sized(e.lengths, v.Len)
		for i := range e.lengths {
			e.lengths[i] = int32(v.Offsets[i+1] - v.Offsets[i])
		}
		e.page = append(e.page, e.keep(deltas.EncodeInt32(e.scratch, e.lengths))...)
		e.page = append(e.page, v.Data[v.Offsets[0]:v.Offsets[v.Len]]...)
		return format.DeltaLengthByteArray
	case physical == format.Boolean:
		e.page = appendBits(e.page, vector.Values[bool](v))
	case physical == format.Float:
		for _, value := range vector.Values[float64](v) {
			e.page = binary.LittleEndian.AppendUint32(e.page, math.Float32bits(float32(value)))
		}
	case form == standardInterval:
		e.page = appendStandardIntervals(e.page, v)
	case v.Type.Is(types.KindUUID):
		e.page = append(e.page, v.Data[v.Offsets[0]:v.Offsets[v.Len]]...)
	case v.IsScaled():
		e.page = appendWideDecimals(e.page, v)
	default:
		e.page = append(e.page, v.Data[:v.Len*v.Layout.Width()]...)
	}
	return format.Plain
}

func appendBits(dst []byte, values []bool) []byte {
	for eight := range slices.Chunk(values, 8) {
		packed := 0
		for i, value := range eight {
			packed |= vector.Bit(value) << i
		}
		dst = append(dst, byte(packed))
	}
	return dst
}

// writeDataPage writes e.page, compressed if that is worth decompressing, and returns the bytes saved.
func (e *Encoder) writeDataPage(encoding format.Encoding, rows, nulls int) int {
	body := e.page
	if len(body) >= minCompressed && (encoding == format.Plain || encoding == format.DeltaLengthByteArray) {
		e.scratch = vector.Sized(e.scratch, lz4.CompressBlockBound(len(body)))
		if n, err := e.compressor.CompressBlock(body, e.scratch); err == nil && n > 0 && n < len(body)-len(body)/8 {
			body = e.scratch[:n]
		}
	}
	details := format.DataPageHeader{
		NumValues: int32(rows), Encoding: encoding, Statistics: format.Statistics{NullCount: int64(nulls)},
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	}
	e.writePage(&format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(details)}, body, len(e.page))
	return len(e.page) - len(body)
}

func (e *Encoder) writePage(header *format.PageHeader, body []byte, uncompressed int) {
	header.CompressedPageSize, header.UncompressedPageSize = int32(len(body)), int32(uncompressed)
	encoded, err := thrift.Marshal(&compactThrift, header)
	if uncompressed > math.MaxInt32 {
		err = sqlerr.New(sqlerr.ProgramLimitExceeded, "a column of one block exceeds 2 GB").WithHint("Lower the table's rows_per_block.")
	}
	if e.err == nil {
		e.err = err
	}
	e.block.data = append(append(e.block.data, encoded...), body...)
}
