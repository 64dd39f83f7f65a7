package csv

import (
	"bytes"
	"encoding/binary"
	"strings"

	"github.com/shoaldb/shoal/sql/value/vector"
)

// A binary file is the signature, 32 bits of flags, an extension, the rows, and a
// field count of -1. A row is a 16-bit count of fields. A field, like the extension,
// is a 32-bit length and that many bytes; a length of -1 is null.
const binarySignature = "PGCOPY\n\xff\r\n\x00"

// IsBinary reports whether the format is COPY's binary one.
func (f *Format) IsBinary() bool { return f.binary }

func lengthAt(data []byte) int { return int(int32(binary.BigEndian.Uint32(data))) }

// binaryHeaderSize checks the header, which must lie within data.
func binaryHeaderSize(data []byte) (int, error) {
	const withOIDs = 1 << 16
	rest, recognized := bytes.CutPrefix(data, []byte(binarySignature))
	switch {
	case !recognized:
		return 0, malformed("COPY file signature not recognized")
	case len(rest) < 4:
		return 0, malformed("invalid COPY file header (missing flags)")
	case lengthAt(rest)&withOIDs != 0:
		return 0, malformed("invalid COPY file header (WITH OIDS)")
	case lengthAt(rest)>>16 != 0:
		return 0, malformed("unrecognized critical flags in COPY file header")
	case len(rest) < 8 || lengthAt(rest[4:]) < 0:
		return 0, malformed("invalid COPY file header (missing length)")
	case lengthAt(rest[4:]) > len(rest)-8:
		return 0, malformed("invalid COPY file header (wrong length)")
	}
	return len(binarySignature) + 8 + lengthAt(rest[4:]), nil
}

func (s *rowScanner) binaryRow(data []byte, final bool) (extent, error) {
	incomplete := func() (extent, error) {
		if final && len(data) > 0 {
			return extent{}, malformed("unexpected EOF in COPY data")
		}
		return extent{}, nil
	}
	if len(data) < 2 {
		return incomplete()
	}
	switch count := int(int16(binary.BigEndian.Uint16(data))); {
	case count == -1 && len(data) > 2:
		return extent{}, malformed("received copy data after EOF marker")
	case count == -1:
		return extent{}, nil // the end, unless more input comes
	case count != len(s.columns):
		return extent{}, malformed("row field count is %d, expected %d", count, len(s.columns))
	}
	size := 2
	for range s.columns {
		if size+4 > len(data) {
			return incomplete()
		}
		length := lengthAt(data[size:])
		if length < -1 {
			return extent{}, malformed("invalid field size")
		}
		size += 4 + max(length, 0)
	}
	if size > len(data) {
		return incomplete()
	}
	return extent{length: size, size: size}, nil
}

// splitBinary finds the fields of rows that binaryRow has checked.
func (s *splitter) splitBinary(data []byte, rows []span) {
	s.text = data
	for row, bounds := range rows {
		at := bounds.start + 2
		for column := range s.columns {
			field, length := span{start: fieldNull}, lengthAt(data[at:])
			at += 4
			if length >= 0 {
				field = span{at, at + uint32(length)}
				at = field.end
			}
			s.fields[column*s.stride+row] = field
		}
	}
}

func appendBinaryHeader(dst []byte) []byte {
	return append(dst, binarySignature+strings.Repeat("\x00", 8)...)
}

func (w *Writer) appendBinaryRow(dst []byte, batch *vector.Batch, row int) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(w.printers)))
	for i, printer := range w.printers {
		dst = append(dst, "\xff\xff\xff\xff"...)
		if start := len(dst); !batch.Columns[i].IsNull(row) {
			dst = printer.Append(dst, batch.Columns[i], row)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}

// AppendTrailer appends what follows the last row, which is nothing unless the format is binary.
func (w *Writer) AppendTrailer(dst []byte) []byte {
	if w.format.binary {
		return append(dst, "\xff\xff"...)
	}
	return dst
}
