package csv

import (
	"strings"

	"github.com/shoaldb/shoal/sql/codec"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/vector"
)

// Writer formats a header, rows and a trailer. It is not safe for concurrent use.
type Writer struct {
	format   *Format
	printers []*codec.Printer
	special  [256]bool // the bytes that need quotes or a backslash
	scratch  []byte
}

// NewWriter returns a writer of batches of the format's columns.
func (f *Format) NewWriter(env *function.Env) *Writer {
	w := &Writer{format: f}
	newPrinter := codec.NewPrinter
	if f.binary {
		newPrinter = codec.NewBinaryPrinter
	}
	for _, column := range f.columns {
		w.printers = append(w.printers, newPrinter(env, column.Type))
	}
	special := controlBytes + `\`
	if f.csv {
		special = "\r\n" + string(f.quote)
	}
	for _, c := range append([]byte(special), f.delimiter) {
		w.special[c] = true
	}
	return w
}

// AppendHeader appends what precedes the first row, which may be nothing.
func (w *Writer) AppendHeader(dst []byte) ([]byte, error) {
	if w.format.binary {
		return appendBinaryHeader(dst), nil
	}
	if w.format.header == headerAbsent {
		return dst, nil
	}
	start := len(dst)
	for i, column := range w.format.columns {
		if i > 0 {
			dst = append(dst, w.format.delimiter)
		}
		dst = w.protect(append(dst, column.Name...), len(dst), false)
	}
	return w.endLine(dst, start)
}

// AppendRow appends one row of a batch. It fails if the encoding lacks a character.
func (w *Writer) AppendRow(dst []byte, batch *vector.Batch, row int) ([]byte, error) {
	if w.format.binary {
		return w.appendBinaryRow(dst, batch, row), nil
	}
	start := len(dst)
	for i, printer := range w.printers {
		if i > 0 {
			dst = append(dst, w.format.delimiter)
		}
		if values := batch.Columns[i]; values.IsNull(row) {
			dst = append(dst, w.format.null...)
		} else {
			dst = w.protect(printer.Append(dst, values, row), len(dst), w.format.forceQuote[i])
		}
	}
	return w.endLine(dst, start)
}

func (w *Writer) endLine(dst []byte, start int) ([]byte, error) {
	if charset := w.format.charset; charset != nil {
		line, err := charset.encode(dst[start:])
		if err != nil {
			return dst[:start], err
		}
		dst = dst[:start+len(line)]
	}
	return append(dst, '\n'), nil
}

// protect rewrites the field dst[start:] if it could be misread, or if forced.
func (w *Writer) protect(dst []byte, start int, forced bool) []byte {
	if !forced && !w.isAmbiguous(dst[start:]) {
		return dst
	}
	w.scratch = append(w.scratch[:0], dst[start:]...)
	if w.format.csv {
		return w.appendQuoted(dst[:start], w.scratch)
	}
	return w.appendEscaped(dst[:start], w.scratch)
}

func (w *Writer) isAmbiguous(field []byte) bool {
	for _, c := range field {
		if w.special[c] {
			return true
		}
	}
	f := w.format
	return f.csv && (string(field) == f.null || len(f.columns) == 1 && string(field) == string(endMarker))
}

func (w *Writer) appendQuoted(dst, field []byte) []byte {
	quote, escape := w.format.quote, w.format.escape
	dst = append(dst, quote)
	for _, c := range field {
		if c == quote || c == escape {
			dst = append(dst, escape)
		}
		dst = append(dst, c)
	}
	return append(dst, quote)
}

func (w *Writer) appendEscaped(dst, field []byte) []byte {
	for _, c := range field {
		if w.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controlBytes, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
