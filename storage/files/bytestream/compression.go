// Package bytestream turns a file's bytes into UTF-8 text, through any compression, and compresses what is written.
package bytestream

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Compression is the ending of a compressed file's name, or empty.
type Compression string

// The kinds of compression.
const (
	Gzip Compression = ".gz"
	Zstd Compression = ".zst"
)

// CompressionOf returns what a file's name asks for.
func CompressionOf(name string) Compression {
	if c := Compression(strings.ToLower(filepath.Ext(name))); c == Gzip || c == Zstd {
		return c
	}
	return ""
}

// NewWriter returns a writer to out, which must be closed. That does not close out.
func (c Compression) NewWriter(out io.Writer) (io.WriteCloser, error) {
	switch c {
	case Gzip:
		return gzip.NewWriter(out), nil
	case Zstd:
		return zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	}
	return plain{out}, nil
}

type plain struct{ io.Writer }

func (plain) Close() error { return nil }

// largestWindow is also what the zstd program accepts unless it is told otherwise.
const largestWindow = 128 << 20

// Decompress returns what input holds, if its first bytes say that it is gzip or zstd, and otherwise its bytes.
func Decompress(input io.Reader) (*bufio.Reader, error) {
	buffered := bufio.NewReader(input)
	magic, err := buffered.Peek(4)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		input, err = gzip.NewReader(buffered)
	case string(magic) == "\x28\xb5\x2f\xfd", string(magic) == "\x50\x2a\x4d\x18": // pzstd starts with a skippable frame
		// With a concurrency of 1 it starts no goroutine, and need not be closed.
		input, err = zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
	default:
		return buffered, nil
	}
	return bufio.NewReader(input), err
}
