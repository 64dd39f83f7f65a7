package parquetfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

var errPageSize = errors.New("a page does not have the size that it declares")

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

// decompress fills dst, and fails if src has more or less in it.
func decompress(codec format.CompressionCodec, dst, src []byte) error {
	switch codec {
	case format.Snappy:
		if err := filled(dst)(snappy.DecodedLen(src)); err != nil {
			return err
		}
		_, err := snappy.Decode(dst, src)
		return err
	case format.Gzip:
		stream, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return err
		}
		return readExactly(dst, stream)
	case format.Brotli:
		return readExactly(dst, brotli.NewReader(bytes.NewReader(src)))
	case format.Zstd:
		decoder, err := zstdDecoder()
		if err != nil {
			return err
		}
		decoded, err := decoder.DecodeAll(src, dst[:0:len(dst)])
		return filled(dst)(len(decoded), err)
	case format.Lz4:
		// Hadoop frames its blocks. Other writers have used the same codec for a bare one.
		if decompressHadoop(dst, src) {
			return nil
		}
		return decompress(format.Lz4Raw, dst, src)
	case format.Lz4Raw:
		return filled(dst)(lz4.UncompressBlock(src, dst))
	}
	return sqlerr.Unsupported("the compression codec %s", codec)
}

// filled returns a check of what a decompressor says that it wrote to dst.
func filled(dst []byte) func(n int, err error) error {
	return func(n int, err error) error {
		if err == nil && n != len(dst) {
			return errPageSize
		}
		return err
	}
}

// readExactly reads on to the stream's end, where its checksum is.
func readExactly(dst []byte, stream io.Reader) error {
	if _, err := io.ReadFull(stream, dst); err != nil {
		return err
	}
	extra, err := io.Copy(io.Discard, io.LimitReader(stream, 1))
	return filled(dst)(len(dst)+int(extra), err)
}

// decompressHadoop reports whether src is LZ4 blocks that fill dst, each after its two sizes.
func decompressHadoop(dst, src []byte) bool {
	for len(src) >= 8 {
		size, stored := uint64(binary.BigEndian.Uint32(src)), uint64(binary.BigEndian.Uint32(src[4:]))
		src = src[8:]
		if size > uint64(len(dst)) || stored > uint64(len(src)) || decompress(format.Lz4Raw, dst[:size:size], src[:stored]) != nil {
			return false
		}
		dst, src = dst[size:], src[stored:]
	}
	return len(dst) == 0 && len(src) == 0
}
