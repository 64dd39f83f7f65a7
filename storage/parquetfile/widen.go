package parquetfile

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// DuckDB takes the deltas of a 32-bit column in 64 bits, so that one can be wider than
// its values, and parquet-go's 32-bit decoder then gives wrong ones. The encoding is
// the same at either width, so such a chunk is decoded as 64 bits and cut down.

// needsWidening reports whether a chunk is 32-bit integers that are all stored as deltas.
func needsWidening(chunk *format.ColumnMetaData) bool {
	isOther := func(e format.Encoding) bool {
		return e != format.DeltaBinaryPacked && e != format.RLE && e != format.BitPacked
	}
	return chunk.Type == format.Int32 && slices.Contains(chunk.Encoding, format.DeltaBinaryPacked) && !slices.ContainsFunc(chunk.Encoding, isOther)
}

// widened opens the file again, behind a footer that calls every 32-bit column a plain 64-bit one.
func widened(narrow *parquet.File) (*parquet.File, error) {
	footer := *narrow.Metadata()
	footer.Schema = slices.Clone(footer.Schema)
	for i, e := range footer.Schema {
		if e.Type.Valid && e.Type.V == format.Int32 {
			footer.Schema[i] = format.SchemaElement{Name: e.Name, RepetitionType: e.RepetitionType, Type: thrift.New(format.Int64)}
		}
	}
	tail, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		return nil, err
	}
	tail = append(binary.LittleEndian.AppendUint32(tail, uint32(len(tail))), "PAR1"...)
	return openFile(extended{narrow, tail}, narrow.Size()+int64(len(tail)))
}

// extended is a file with more bytes after its end. No read spans the two.
type extended struct {
	*parquet.File
	tail []byte
}

func (e extended) ReadAt(dst []byte, offset int64) (int, error) {
	if offset < e.Size() {
		return e.File.ReadAt(dst, offset)
	}
	n := copy(dst, e.tail[min(offset-e.Size(), int64(len(e.tail))):])
	if n < len(dst) {
		return n, io.EOF
	}
	return n, nil
}
