package arrowio

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Decoder reads what an Encoder of the same types wrote. It is not safe for concurrent use.
type Decoder struct {
	header  header
	vectors []vector.Vector
	nulls   [][]bool
	batch   vector.Batch
}

// NewDecoder returns a decoder for batches of the given types.
func NewDecoder(columns []types.Type) *Decoder {
	d := &Decoder{vectors: make([]vector.Vector, len(columns)), nulls: make([][]bool, len(columns))}
	for i, column := range columns {
		d.vectors[i].Type = column
		d.batch.Columns = append(d.batch.Columns, &d.vectors[i])
	}
	return d
}

// Decode returns the batch in one message, which should start at a multiple of 8
// bytes. The batch is a view of the message, and lasts until the next call.
func (d *Decoder) Decode(message []byte) (*vector.Batch, error) {
	if len(message) < prefixSize || binary.LittleEndian.Uint32(message) != continuation {
		return nil, damaged("It is not an Arrow message")
	}
	h, end := &d.header, prefixSize+int(binary.LittleEndian.Uint32(message[4:]))
	switch {
	case end > len(message) || !h.parse(message[prefixSize:end]):
		return nil, damaged("Its header cannot be read")
	case h.bodySize != int64(len(message)-end):
		return nil, damaged("Its body has the wrong length")
	case h.rows < 0 || h.rows > math.MaxInt32:
		return nil, damaged("Its row count is out of range")
	case len(h.forms) != formSize*len(d.vectors):
		return nil, damaged("It has the wrong number of columns")
	}
	rest := body{data: message[end:], buffers: h.buffers}
	d.batch.Len = int(h.rows)
	for i := range d.vectors {
		if err := d.decodeColumn(i, h.forms[formSize*i:], &rest); err != nil {
			return nil, err
		}
	}
	return &d.batch, nil
}

func damaged(how string) error {
	return sqlerr.New(sqlerr.DataCorrupted, "a batch of rows is damaged").WithDetail("%s.", how)
}

// body hands out a message's buffers in turn.
type body struct {
	data    []byte
	buffers []pair
	// short is set once a buffer is missing, lies outside the data or is too small.
	short bool
}

func (b *body) next() []byte {
	if len(b.buffers) == 0 {
		b.short = true
		return nil
	}
	start, size := b.buffers[0].first, b.buffers[0].second
	b.buffers = b.buffers[1:]
	if start < 0 || size < 0 || size > int64(len(b.data))-start {
		b.short = true
		return nil
	}
	return b.data[start : start+size : start+size]
}

// first returns the start of a buffer.
func (b *body) first(buffer []byte, size int) []byte {
	if size > len(buffer) {
		b.short = true
		return nil
	}
	return buffer[:size]
}

func (d *Decoder) decodeColumn(i int, form []byte, rest *body) error {
	v, rows := &d.vectors[i], d.batch.Len
	*v = vector.Vector{Type: v.Type, Len: rows, Layout: types.Layout(form[0]), Scale: form[1]}
	scaled := v.Type.Is(types.KindNumeric) && (v.Layout == types.LayoutInt64 || v.Layout == types.LayoutInt128)
	if !scaled && v.Layout != v.Type.Layout() {
		return damaged("A column has the wrong layout")
	}
	if validity := rest.next(); len(validity) > 0 {
		d.nulls[i] = expandValidity(d.nulls[i], rest.first(validity, (rows+7)/8))
		v.Nulls = d.nulls[i][:min(rows, len(d.nulls[i]))]
	}
	size := rows * v.Layout.Width()
	if v.Layout == types.LayoutBytes {
		offsets := rest.first(rest.next(), 8*(rows+1))
		v.Offsets = vector.Values[int64](&vector.Vector{Len: len(offsets) / 8, Data: offsets})
		if rest.short || v.Offsets[0] != 0 || !slices.IsSorted(v.Offsets) {
			return damaged("Its offsets are missing or out of order")
		}
		size = int(v.Offsets[rows])
	}
	v.Data = rest.first(rest.next(), size)
	if form[2] != 0 {
		rest.next()
		v.Shown = rest.first(rest.next(), rows)
	}
	if rest.short {
		return damaged("A column is cut short")
	}
	return nil
}

// nullMarks holds the eight null marks that each byte of a validity bitmap stands for.
var nullMarks = func() (marks [256][8]bool) {
	for bits := range marks {
		for bit := range 8 {
			marks[bits][bit] = bits>>bit&1 == 0
		}
	}
	return marks
}()

func expandValidity(scratch []bool, validity []byte) []bool {
	nulls := vector.Sized(scratch, 8*len(validity))
	for i, bits := range validity {
		*(*[8]bool)(nulls[8*i:]) = nullMarks[bits]
	}
	return nulls
}
