package csv

import (
	"strings"
	"unicode/utf8"

	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Writer formats a header, rows and a trailer. It is not safe for concurrent use.
type Writer struct {
	format     *Format
	printers   []*codec.Printer
	special    [256]bool // the bytes that need quotes or a backslash, or start a converted character
	transcodes bool
	null       []byte // in the encoding
	nullError  error  // if the encoding cannot hold it
	begun      bool   // a field has been written
	scratch    []byte
}

// NewWriter returns a writer of batches of the format's columns.
func (f *Format) NewWriter(env *function.Env) *Writer {
	w := &Writer{format: f, transcodes: f.transcodes()}
	w.null, w.nullError = f.encoding.AppendEncoded(nil, []byte(f.null))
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
	for c := utf8.RuneSelf; c < len(w.special); c++ {
		w.special[c] = w.transcodes
	}
	return w
}

// AppendHeader appends what precedes the first row, which may be nothing.
func (w *Writer) AppendHeader(dst []byte) (_ []byte, err error) {
	if w.format.binary {
		return appendBinaryHeader(dst), nil
	}
	if w.nullError != nil || w.format.header == headerAbsent {
		return dst, w.nullError
	}
	start := len(dst)
	for i, column := range w.format.columns {
		if i > 0 {
			dst = append(dst, w.format.delimiter)
		}
		if dst, err = w.finishField(append(dst, column.Name...), len(dst), false); err != nil {
			return dst[:start], err
		}
	}
	return append(dst, '\n'), nil
}

// AppendRow appends one row of a batch. It fails if the encoding lacks a character.
func (w *Writer) AppendRow(dst []byte, batch *vector.Batch, row int) (_ []byte, err error) {
	if w.format.binary {
		return w.appendBinaryRow(dst, batch, row), nil
	}
	start := len(dst)
	for i, printer := range w.printers {
		if i > 0 {
			dst = append(dst, w.format.delimiter)
		}
		if values := batch.Columns[i]; values.IsNull(row) {
			dst, w.begun = append(dst, w.null...), true
		} else if dst, err = w.finishField(printer.Append(dst, values, row), len(dst), w.format.forceQuote[i]); err != nil {
			return dst[:start], err
		}
	}
	return append(dst, '\n'), nil
}

// finishField converts the field dst[start:], and then protects it if it could be misread, or if
// forced. That order matters, since SJIS writes a yen sign as a backslash.
func (w *Writer) finishField(dst []byte, start int, forced bool) (_ []byte, err error) {
	f := w.format
	looksMarked := !w.begun && strings.HasPrefix(view(dst[start:]), byteOrderMark)
	forced, w.begun = forced || looksMarked || f.csv && string(dst[start:]) == f.null, true
	if w.transcodes {
		w.scratch = append(w.scratch[:0], dst[start:]...)
		if dst, err = f.encoding.AppendEncoded(dst[:start], w.scratch); err != nil {
			return dst, err
		}
	}
	if !forced && !w.isAmbiguous(dst[start:]) {
		return dst, nil
	}
	w.scratch = append(w.scratch[:0], dst[start:]...)
	if f.csv {
		return w.appendQuoted(dst[:start], w.scratch), nil
	}
	dst = dst[:start]
	if looksMarked {
		dst = append(dst, '\\')
	}
	return w.appendEscaped(dst, w.scratch), nil
}

func (w *Writer) isAmbiguous(field []byte) bool {
	for at := 0; at < len(field); at++ {
		if c := field[at]; w.special[c] {
			if c < utf8.RuneSelf {
				return true
			}
			at += w.format.encoding.Width(field[at:]) - 1
		}
	}
	return w.format.csv && len(w.format.columns) == 1 && string(field) == string(endMarker)
}

// appendWide moves the field's first character to dst whole, as its later bytes may look like ASCII.
func (w *Writer) appendWide(dst, field []byte) (_, rest []byte) {
	width := w.format.encoding.Width(field)
	return append(dst, field[:width]...), field[width:]
}

func (w *Writer) appendQuoted(dst, field []byte) []byte {
	quote, escape := w.format.quote, w.format.escape
	dst = append(dst, quote)
	for len(field) > 0 {
		c := field[0]
		if c >= utf8.RuneSelf && w.transcodes {
			dst, field = w.appendWide(dst, field)
			continue
		}
		if c == quote || c == escape {
			dst = append(dst, escape)
		}
		dst, field = append(dst, c), field[1:]
	}
	return append(dst, quote)
}

func (w *Writer) appendEscaped(dst, field []byte) []byte {
	for len(field) > 0 {
		c := field[0]
		if c >= utf8.RuneSelf && w.transcodes {
			dst, field = w.appendWide(dst, field)
			continue
		}
		if w.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controlBytes, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst, field = append(dst, c), field[1:]
	}
	return dst
}
