package parquetfile

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// readAll returns a file's values as text, row by row.
func readAll(content []byte) (values []string, _ error) {
	env := function.NewEnv(context.Background())
	f, err := Open(env, "f", bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	var positions []int
	for position, column := range f.Columns() {
		if column.Type != types.Unknown {
			positions = append(positions, position)
		}
	}
	for group := 0; group < f.Groups() && err == nil; group++ {
		for _, position := range positions {
			f.Bounds(group, position)
		}
		err = f.ReadGroup(group, positions, func(b *vector.Batch) error {
			for row := range b.Len {
				for _, column := range b.Columns {
					if v := column.Peek(row); v.Null {
						values = append(values, "NULL")
					} else {
						values = append(values, strings.Clone(codec.FormatValue(env, column.Type, v)))
					}
				}
			}
			return nil
		})
	}
	return values, err
}

var codecs = []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw}

// sample has a column of each encoding.
type sample struct {
	Plain    *int64  `parquet:"plain,plain"`
	Flag     bool    `parquet:"flag"`
	Delta    int64   `parquet:"delta,delta"`
	Narrow   int32   `parquet:"narrow,delta"`
	Split    float64 `parquet:"split,split"`
	Repeated string  `parquet:"repeated,dict"`
	Lengths  string  `parquet:"lengths"`
	Prefixes string  `parquet:"prefixes,delta"`
	List     []int32 `parquet:"list,list"`
}

func writeSamples(rows int, options ...parquet.WriterOption) (content []byte, values []string) {
	var out bytes.Buffer
	w := parquet.NewGenericWriter[sample](&out, options...)
	for i := range rows {
		s := sample{nil, i%3 == 0, int64(uint64(i) * 0x9e3779b97f4a7c15), int32(uint32(i) * 0x9e3779b9), float64(i) / 4,
			fmt.Sprint("r", i/20%5), strings.Repeat("l", i%7), fmt.Sprint("prefix", i), []int32{int32(i), 1, 2}[:i%4]}
		plain := "NULL"
		if i%5 > 0 {
			s.Plain, plain = new(int64(-i)), fmt.Sprint(-i)
		}
		must(w.Write([]sample{s}))
		values = append(values, plain, fmt.Sprint(s.Flag)[:1], fmt.Sprint(s.Delta), fmt.Sprint(s.Narrow), fmt.Sprint(s.Split),
			s.Repeated, s.Lengths, s.Prefixes, strings.NewReplacer("[", "{", "]", "}", " ", ",").Replace(fmt.Sprint(s.List)))
	}
	must(0, w.Close())
	return out.Bytes(), values
}

func TestEveryCodecEncodingAndPageVersion(t *testing.T) {
	for _, compression := range codecs {
		for _, version := range []int{1, 2} {
			content, want := writeSamples(2500, parquet.Compression(compression), parquet.DataPageVersion(version),
				parquet.PageBufferSize(4000), parquet.MaxRowsPerRowGroup(2200))
			if got, err := readAll(content); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, version %d: %d of %d values, which differ: %v", compression, version, len(got), len(want), err)
			}
		}
	}
}

// page is a required int32 column's one page in one row group, under a header that may be wrong.
type page struct {
	codec  format.CompressionCodec
	header format.PageHeader
	stored []byte
}

func newPage(compression compress.Codec, encoding format.Encoding, values int32, data []byte) page {
	stored := must(compression.Encode(nil, data))
	return page{compression.CompressionCodec(), format.PageHeader{
		Type: format.DataPage, UncompressedPageSize: int32(len(data)), CompressedPageSize: int32(len(stored)),
		DataPageHeader: thrift.New(format.DataPageHeader{NumValues: values, Encoding: encoding}),
	}, stored}
}

// assemble writes no checksums, so that damage reaches the codecs.
func assemble(rows int64, pages ...page) []byte {
	content, footer := []byte("PAR1"), format.FileMetaData{Schema: []format.SchemaElement{
		{Name: "root", NumChildren: thrift.New[int32](1)},
		{Name: "n", Type: thrift.New(format.Int32), RepetitionType: thrift.New(format.Required)},
	}}
	for _, p := range pages {
		chunk := append(must(thrift.Marshal(new(thrift.CompactProtocol), &p.header)), p.stored...)
		footer.RowGroups = append(footer.RowGroups, format.RowGroup{NumRows: rows, Columns: []format.ColumnChunk{{MetaData: format.ColumnMetaData{
			Type: format.Int32, Codec: p.codec, NumValues: rows, DataPageOffset: int64(len(content)), TotalCompressedSize: int64(len(chunk)),
			Encoding: []format.Encoding{format.Plain}, PathInSchema: []string{"n"},
		}}}})
		content = append(content, chunk...)
	}
	return withFooter(content, must(thrift.Marshal(new(thrift.CompactProtocol), &footer)))
}

func withFooter(content, footer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(content, footer...), uint32(len(footer))), "PAR1"...)
}

var sevens = bytes.Repeat([]byte{7, 0, 0, 0}, 50)

func pageOfEachCodec() (pages []page) {
	for _, compression := range codecs {
		pages = append(pages, newPage(compression, format.Plain, 50, sevens))
	}
	bare := newPage(&parquet.Lz4Raw, format.Plain, 50, sevens)
	bare.codec = format.Lz4
	framed := bare
	framed.stored = append([]byte{0, 0, 0, byte(len(sevens)), 0, 0, 0, byte(len(bare.stored))}, bare.stored...)
	framed.header.CompressedPageSize += 8
	return append(pages, bare, framed)
}

func TestEachChunkHasItsOwnCodec(t *testing.T) {
	pages := pageOfEachCodec()
	if got, err := readAll(assemble(50, pages...)); err != nil || !slices.Equal(got, slices.Repeat([]string{"7"}, 50*len(pages))) {
		t.Errorf("got %v, %v", got, err)
	}
}

// readDamaged fails the test if reading takes much memory, or gives an error that does not blame the file.
func readDamaged(t *testing.T, what string, content []byte) error {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readAll(content)
	runtime.ReadMemStats(&after)
	if after.TotalAlloc-before.TotalAlloc > 64<<20 {
		t.Fatalf("%s: %d bytes were allocated for a file of %d", what, after.TotalAlloc-before.TotalAlloc, len(content))
	}
	if err != nil && (!strings.HasPrefix(sqlerr.From(err).Message, "f") || strings.Contains(err.Error(), "runtime error")) {
		t.Errorf("%s: %v", what, err)
	}
	return err
}

func TestEveryByteMayBeDamaged(t *testing.T) {
	files := map[string][]byte{}
	for i, p := range pageOfEachCodec() {
		files[fmt.Sprint(p.codec, i)] = assemble(50, p)
	}
	files["samples"], _ = writeSamples(12, parquet.DataPageStatistics(false))
	files["nested"] = writeNested()
	for name, good := range files {
		for at := range good {
			for _, b := range []byte{0xff, good[at] ^ 1, good[at] ^ 0x40} {
				bad := bytes.Clone(good)
				bad[at] = b
				_ = readDamaged(t, fmt.Sprintf("%s with %#x at %d", name, b, at), bad) // damage to a value need not show
			}
		}
	}
}

func TestWhatIsDeclaredIsNotBelieved(t *testing.T) {
	const huge = 1<<31 - 1
	many := binary.AppendUvarint(nil, huge)
	files := map[string][]byte{
		"a long list":      withFooter([]byte("PAR1"), append([]byte{0x15, 2, 0x19, 0xfc}, many...)),
		"deep lists":       withFooter([]byte("PAR1"), append([]byte{0xf9}, bytes.Repeat([]byte{0x19}, 8<<20)...)),
		"many rows":        assemble(1<<60, newPage(&parquet.Uncompressed, format.Plain, 50, sevens)),
		"many deltas":      assemble(50, newPage(&parquet.Uncompressed, format.DeltaBinaryPacked, 50, slices.Concat([]byte{128, 1, 4}, many, []byte{0}))),
		"a run of indexes": assemble(50, newPage(&parquet.Uncompressed, format.RLEDictionary, 50, slices.Concat([]byte{1}, binary.AppendUvarint(nil, 2*huge), []byte{0}))),
	}
	for i, good := range pageOfEachCodec() {
		for what, spoil := range map[string]func(p *page){
			"stored size":  func(p *page) { p.header.CompressedPageSize = huge },
			"count":        func(p *page) { p.header.DataPageHeader.V.NumValues = huge },
			"cut short":    func(p *page) { p.header.CompressedPageSize -= 3 },
			"huge size":    func(p *page) { p.header.UncompressedPageSize = huge },
			"greater size": func(p *page) { p.header.UncompressedPageSize++ },
			"smaller size": func(p *page) { p.header.UncompressedPageSize-- },
		} {
			// An uncompressed page has only its stored size.
			if p := good; p.codec != format.Uncompressed || what == "stored size" || !strings.HasSuffix(what, "size") {
				spoil(&p)
				files[fmt.Sprint(p.codec, i, what)] = assemble(50, p)
			}
		}
	}
	for name, content := range files {
		if err := readDamaged(t, name, content); !sqlerr.Is(err, sqlerr.BadCopyFileFormat) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
