package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/storage/files/tabular"
)

const (
	firstBytes     = 16 << 10
	chunkBytes     = 1 << 20
	maxRecordBytes = 64 << 20
)

// chunk is some whole records. In an array, each chunk but the first starts with a comma.
type chunk struct {
	data []byte
	// line and offset are where it starts.
	line    int
	offset  int64
	inArray bool
	isLast  bool
}

// placed gives an error the place of the record that starts at an offset of the chunk.
func (c *chunk) placed(err error, file string, start int) error {
	failure := sqlerr.From(tabular.Placed(err, file, c.line+bytes.Count(c.data[:start], []byte("\n"))))
	if c.inArray {
		failure.Where = fmt.Sprintf("the record that starts %d bytes into the text", c.offset+int64(start))
	}
	return failure
}

func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// cutter cuts text into chunks. In text that is not JSON it may cut anywhere, and the scanner then finds the fault.
type cutter struct {
	input io.Reader
	// rest has been read and is in no chunk. It starts at line and offset.
	rest    []byte
	line    int
	offset  int64
	inArray bool
	ended   bool
	spare   chan []byte
}

func newCutter(input io.Reader) cutter {
	return cutter{input: input, line: 1, spare: make(chan []byte, 8)}
}

// recycle takes back a chunk's memory. Any goroutine may call it.
func (t *cutter) recycle(c *chunk) {
	select {
	case t.spare <- c.data:
	default:
	}
}

// next returns nil after the last chunk.
func (t *cutter) next() (*chunk, error) {
	if t.ended {
		return nil, nil
	}
	var data []byte
	select {
	case data = <-t.spare:
	default:
	}
	data = append(data[:0], t.rest...)
	end := 0
	for size := chunkBytes; end == 0 && !t.ended; size *= 2 {
		if size > maxRecordBytes {
			return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "a record is longer than %d MB", maxRecordBytes>>20)
		}
		var err error
		if data, err = t.fill(data, size); err != nil {
			return nil, err
		}
		if t.offset == 0 {
			t.inArray = isOneArray(data)
		}
		end = t.lastBoundary(data)
	}
	c := &chunk{data: data[:end], line: t.line, offset: t.offset, inArray: t.inArray, isLast: t.ended}
	t.rest = append(t.rest[:0], data[end:]...)
	t.line, t.offset = t.line+bytes.Count(c.data, []byte("\n")), t.offset+int64(end)
	return c, nil
}

// fill reads until data has a size. It starts small, since many files are.
func (t *cutter) fill(data []byte, size int) ([]byte, error) {
	if err := memory.RequireHeap(size); err != nil {
		return nil, err
	}
	for len(data) < size && !t.ended {
		if len(data) == 0 && t.offset == 0 {
			data = slices.Grow(data, firstBytes)
		} else if len(data) == cap(data) {
			data = slices.Grow(data, size-len(data))
		}
		n, err := t.input.Read(data[len(data):min(size, cap(data))])
		data, t.ended = data[:len(data)+n], errors.Is(err, io.EOF)
		if err != nil && !t.ended {
			return nil, err
		}
	}
	return data, nil
}

const spaces = " \t\r\n"

// isOneArray reports whether text starts with an array that nothing is seen to follow.
func isOneArray(data []byte) bool {
	text := strings.TrimLeft(view(data), spaces)
	if !strings.HasPrefix(text, "[") {
		return false
	}
	length, _ := jsontext.ContainerLength(text)
	return length < 0 || !strings.HasPrefix(strings.TrimLeft(text[length:], spaces), "[")
}

// lastBoundary returns an offset between two records, near the end of data, or 0.
func (t *cutter) lastBoundary(data []byte) int {
	if t.ended {
		return len(data)
	}
	text := view(data)
	if !t.inArray {
		if end := lastLineBoundary(text); end > 0 {
			return end
		}
	}
	return lastRecordEnd(text, t.inArray, t.offset == 0)
}

// lastLineBoundary finds a line break with no punctuation on either side. Within a value there is none, and a string has no line breaks.
func lastLineBoundary(text string) int {
	for end := len(text); ; {
		at := strings.LastIndexByte(text[:end], '\n')
		before := strings.TrimRight(text[:at+1], spaces)
		if before == "" {
			return 0
		}
		after := strings.TrimLeft(text[at:], spaces)
		if after != "" && strings.IndexByte(",:[{", before[len(before)-1]) < 0 && strings.IndexByte(",:]}", after[0]) < 0 {
			return at + 1
		}
		end = len(before)
	}
}

// lastRecordEnd passes over the records of a chunk by their brackets and quotes alone.
func lastRecordEnd(text string, inArray, first bool) (end int) {
	at := 0
	if inArray && first {
		at = strings.IndexByte(text, '[') + 1
	}
	for at < len(text) {
		length := 1
		switch text[at] {
		case '"':
			length = jsontext.QuotedLength(text[at:])
		case '{', '[':
			length, _ = jsontext.ContainerLength(text[at:])
			if length > 0 && !inArray {
				end = at + length
			}
		case ',':
			end = at
		}
		if length < 0 {
			break
		}
		at += length
	}
	return end
}
