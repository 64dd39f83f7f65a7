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
func (d *Decoder) Decode(message []byte) (batch *vector.Batch, err error) {
	// Flatbuffers reports damage by indexing out of range, so the checks here do too.
	defer func() {
		if cause := recover(); cause != nil {
			batch, err = nil, sqlerr.New(sqlerr.DataCorrupted, "a batch of rows is damaged").WithDetail("%v.", cause)
		}
	}()
	message = slices.Clip(message)
	require(binary.LittleEndian.Uint32(message) == continuation, "It is not an Arrow message")
	end := prefixSize + int(binary.LittleEndian.Uint32(message[4:]))
	h := &d.header
	h.parse(message[prefixSize:end:end])
	require(h.bodySize == int64(len(message)-end), "Its body has the wrong length")
	require(h.rows >= 0 && h.rows <= math.MaxInt32, "Its row count is out of range")
	require(len(h.forms) == formSize*len(d.vectors), "It has the wrong number of columns")
	rest := body{data: message[end:], buffers: h.buffers}
	d.batch.Len = int(h.rows)
	for i := range d.vectors {
		d.decodeColumn(i, h.forms[formSize*i:], &rest)
	}
	return &d.batch, nil
}

func require(holds bool, otherwise string) {
	if !holds {
		panic(otherwise)
	}
}

// body hands out a message's buffers in turn.
type body struct {
	data    []byte
	buffers []pair
}

func (b *body) next() []byte {
	start, size := b.buffers[0].first, b.buffers[0].second
	b.buffers = b.buffers[1:]
	return b.data[start : start+size : start+size]
}

func (d *Decoder) decodeColumn(i int, form []byte, rest *body) {
	v, rows := &d.vectors[i], d.batch.Len
	*v = vector.Vector{Type: v.Type, Len: rows, Layout: types.Layout(form[0]), Scale: form[1]}
	scaled := v.Type.Is(types.KindNumeric) && (v.Layout == types.LayoutInt64 || v.Layout == types.LayoutInt128)
	require(scaled || v.Layout == v.Type.Layout(), "A column has the wrong layout")
	if validity := rest.next(); len(validity) > 0 {
		d.nulls[i] = expandValidity(d.nulls[i], validity[:(rows+7)/8])
		v.Nulls = d.nulls[i][:rows]
	}
	if v.Layout == types.LayoutBytes {
		v.Offsets = vector.Values[int64](&vector.Vector{Len: rows + 1, Data: rest.next()})
		require(v.Offsets[0] == 0 && slices.IsSorted(v.Offsets), "Its offsets are out of order")
		v.Data = rest.next()[:v.Offsets[rows]]
	} else {
		v.Data = rest.next()[:rows*v.Layout.Width()]
	}
	if form[2] != 0 {
		rest.next()
		v.Shown = rest.next()[:rows]
	}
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
