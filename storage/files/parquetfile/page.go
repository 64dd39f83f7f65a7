package parquetfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/vector"
)

const (
	// readSize is the least that is read at once, short of a chunk's end.
	readSize = 256 << 10
	// A page's header can be large, since it may hold a least and a greatest value.
	usualHeader, largestHeader = 1 << 10, 16 << 20
	// usualPage is a size that needs no second witness.
	usualPage = 16 << 20
)

// pageReader reads the pages of one column chunk. What it returns lasts until its next call.
type pageReader struct {
	input io.ReaderAt
	chunk *chunkMetadata
	// unread is the part of buffer that ends at offset in the file, whose length is size.
	buffer, unread []byte
	offset, size   int64
	// end is where the chunk says that it ends. Early writers left a header out of that, so it only limits reading ahead.
	end      int64
	expanded []byte
	// held is the memory that the pages and dictionaries of one row group have taken.
	held *memory.Meter
}

func newPageReader(input io.ReaderAt, size int64, chunk *chunkMetadata, held *memory.Meter) (*pageReader, error) {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 && (chunk.DictionaryPageOffset < start || start == 0) {
		start = chunk.DictionaryPageOffset
	}
	if start < 0 || chunk.TotalCompressedSize < 0 || chunk.TotalCompressedSize > size-start {
		return nil, fmt.Errorf("a chunk of %d bytes at byte %d does not fit in it", chunk.TotalCompressedSize, start)
	}
	return &pageReader{input: input, chunk: chunk, offset: start, size: size, end: start + chunk.TotalCompressedSize, held: held}, nil
}

// fill reads until n bytes are unread.
func (r *pageReader) fill(n int) error {
	lacking := int64(n - len(r.unread))
	if lacking <= 0 {
		return nil
	} else if lacking > r.size-r.offset {
		return errShort
	}
	kept, more := len(r.unread), int(max(lacking, min(readSize, r.end-r.offset)))
	if err := r.held.Add(max(kept+more-cap(r.buffer), 0)); err != nil {
		return err
	}
	r.buffer = slices.Grow(r.buffer[:0], kept+more)[:kept+more]
	copy(r.buffer, r.unread)
	r.unread, r.offset = r.buffer, r.offset+int64(more)
	return readAt(r.input, r.buffer[kept:], r.offset-int64(more))
}

func (r *pageReader) readHeader() (header format.PageHeader, err error) {
	for wanted := 1; ; wanted = max(2*len(r.unread), usualHeader) {
		left := int64(len(r.unread)) + r.size - r.offset
		if err := r.fill(int(min(int64(wanted), left))); err != nil {
			return header, err
		}
		s := source{data: r.unread}
		err = decodeThrift(&s, &header)
		if !errors.Is(err, errShort) || int64(len(r.unread)) == left || len(r.unread) >= largestHeader {
			r.unread = s.data
			return header, err
		}
	}
}

// next returns a page's header, and its bytes as they are stored.
func (r *pageReader) next() (header format.PageHeader, stored []byte, err error) {
	if header, err = r.readHeader(); err != nil {
		return header, nil, err
	}
	size := int(header.CompressedPageSize)
	if size < 0 {
		return header, nil, errPageSize
	}
	if err := r.fill(size); err != nil {
		return header, nil, err
	}
	stored, r.unread = r.unread[:size], r.unread[size:]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(stored) {
		return header, nil, errors.New("a page's checksum does not match")
	}
	return header, stored, nil
}

// expand decompresses some of a page, which is to give size bytes.
func (r *pageReader) expand(stored []byte, size int64) ([]byte, error) {
	switch {
	case r.chunk.Codec == format.Uncompressed:
		return stored, nil
	case size == 0:
		return nil, nil
	case size < 0, size > max(r.chunk.TotalUncompressedSize, usualPage):
		return nil, errPageSize
	}
	if err := r.held.Add(max(int(size)-cap(r.expanded), 0)); err != nil {
		return nil, err
	}
	r.expanded = vector.Sized(r.expanded, int(size))
	return r.expanded, decompress(r.chunk.Codec, r.expanded, stored)
}
