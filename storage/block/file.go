package block

import (
	"bufio"
	"context"
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/storage/object"
)

const (
	parquetMagic = "PAR1"
	// A file is ended at either size. The second bounds its footer, which waits in memory.
	maxFileBytes  = 256 << 20
	maxFileChunks = 16 << 10
)

// file is a Parquet file that is being written. Its schema is that of its first block, and then the parts of any.
type file struct {
	path string
	out  object.Writer
	// buffered saves small blocks a write each.
	buffered *bufio.Writer
	size     int64
	forms    []decimalForm
	footer   format.FileMetaData
	// parts has the place of each in a row group's columns.
	parts map[partKey]int
}

func createFile(ctx context.Context, store object.Store, path string, first *Encoded) (*file, error) {
	out, err := store.Create(ctx, path)
	if err != nil {
		return nil, err
	}
	f := &file{path: path, out: out, buffered: bufio.NewWriterSize(out, 64<<10), size: int64(len(parquetMagic))}
	f.footer = format.FileMetaData{Version: 2, CreatedBy: "shoal"}
	f.footer.Schema = append(f.footer.Schema, format.SchemaElement{Name: "shoal", NumChildren: thrift.New(int32(len(first.chunks)))})
	for _, c := range first.chunks {
		f.forms, f.footer.Schema = append(f.forms, c.form), append(f.footer.Schema, schemaElement(c.column, c.form))
	}
	_, _ = f.buffered.WriteString(parquetMagic) // a bufio.Writer keeps its error for the next call
	return f, nil
}

func (f *file) accepts(b *Encoded) bool {
	return slices.EqualFunc(f.forms, b.chunks, func(form decimalForm, c chunk) bool { return form == c.form })
}

func (f *file) full() bool {
	return f.size >= maxFileBytes || len(f.footer.RowGroups)*max(1, len(f.forms)+len(f.parts)) >= maxFileChunks
}

// add writes a block as a row group, and returns where it starts.
func (f *file) add(b *Encoded) (int64, error) {
	start := f.size
	group := format.RowGroup{NumRows: int64(b.rows), Ordinal: int16(len(f.footer.RowGroups)), Columns: make([]format.ColumnChunk, len(b.chunks))}
	for i, c := range b.chunks {
		group.Columns[i].MetaData = c.metadata(start)
		f.addParts(&group, i, c.shredding, start)
	}
	for _, c := range group.Columns {
		group.TotalByteSize += c.MetaData.TotalUncompressedSize
	}
	f.footer.RowGroups = append(f.footer.RowGroups, group)
	f.footer.NumRows += group.NumRows
	f.size += int64(len(b.data))
	_, err := f.buffered.Write(b.data)
	return start, err
}

// metadata gives no bounds. The index has them, and Parquet's would leave NaN out.
func (c *chunk) metadata(blockStart int64) format.ColumnMetaData {
	size := int64(c.pagesEnd - c.start)
	m := format.ColumnMetaData{
		Type: physicalType(c.column.Type, c.form), PathInSchema: []string{c.column.Name},
		Encoding: []format.Encoding{format.RLE, c.encoding}, NumValues: int64(c.rows),
		TotalCompressedSize: size, TotalUncompressedSize: size + int64(c.saved),
		DataPageOffset: blockStart + int64(c.dataPage), Statistics: format.Statistics{NullCount: int64(c.rows - c.values)},
	}
	if c.saved > 0 {
		m.Codec = format.Lz4Raw
	}
	if c.encoding == format.RLEDictionary {
		m.DictionaryPageOffset, m.Encoding = blockStart+int64(c.start), append(m.Encoding, format.Plain)
	}
	return m
}

// finish makes the file durable, or drops it.
func (f *file) finish() error {
	defer f.out.Abort()
	if err := f.fillGaps(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(&compactThrift, &f.footer)
	if err != nil {
		return err
	}
	footer = append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...)
	_, _ = f.buffered.Write(footer)
	if err := f.buffered.Flush(); err != nil {
		return err
	}
	return f.out.Commit()
}
