package jsonfile

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/jsontext"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Writer formats rows as JSON Lines, each as row_to_json would. It is not safe for concurrent use.
type Writer struct {
	// keys has what comes before each value, and end what follows the last.
	keys     [][]byte
	end      string
	printers []*codec.Printer
}

// NewWriter returns a writer of batches of the columns. With whole there must be one, and its values are the records.
func NewWriter(env *function.Env, columns []catalog.Column, whole bool) *Writer {
	w, before := &Writer{end: "{}\n"}, byte('{')
	for _, column := range columns {
		w.keys, w.end, before = append(w.keys, append(jsontext.AppendQuoted([]byte{before}, column.Name), ':')), "}\n", ','
		w.printers = append(w.printers, codec.NewJSONPrinter(env, column.Type))
	}
	if whole {
		w.keys[0], w.end = nil, "\n"
	}
	return w
}

// AppendRow appends one line.
func (w *Writer) AppendRow(dst []byte, batch *vector.Batch, row int) []byte {
	start := len(dst)
	for i, printer := range w.printers {
		dst = printer.Append(append(dst, w.keys[i]...), batch.Columns[i], row)
	}
	// A value of type json keeps the line breaks that it was written with.
	for i, c := range dst[start:] {
		if c == '\n' || c == '\r' {
			dst[start+i] = ' '
		}
	}
	return append(dst, w.end...)
}
