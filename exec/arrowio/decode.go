package arrowio

import (
	"cmp"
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
	// dictionaries has those that no column has taken yet.
	dictionaries []vector.Vector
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

// Decode returns the batch that one call of Append wrote, which should start at a multiple of 8
// bytes. The batch is a view of those, and lasts until the next call.
func (d *Decoder) Decode(messages []byte) (*vector.Batch, error) {
	h := &d.header
	d.dictionaries = d.dictionaries[:0]
	for {
		content, rest, err := h.open(messages)
		switch {
		case err != nil:
			return nil, err
		case h.dictionary < 0 && len(rest) > 0:
			return nil, damaged("Its body has the wrong length")
		case h.dictionary < 0:
			return d.decodeRows(&content)
		}
		content.next() // entries are never null
		var entries vector.Vector
		if err := content.strings(&entries, int(h.rows)); err != nil {
			return nil, err
		}
		d.dictionaries, messages = append(d.dictionaries, entries), rest
	}
}

// open reads the header of the first message, and returns its body and what follows.
func (h *header) open(messages []byte) (_ body, rest []byte, _ error) {
	if len(messages) < prefixSize || binary.LittleEndian.Uint32(messages) != continuation {
		return body{}, nil, damaged("It is not an Arrow message")
	}
	end := prefixSize + int(binary.LittleEndian.Uint32(messages[4:]))
	switch {
	case end > len(messages) || !h.parse(messages[prefixSize:end]):
		return body{}, nil, damaged("Its header cannot be read")
	case h.bodySize < 0 || h.bodySize > int64(len(messages)-end):
		return body{}, nil, damaged("Its body has the wrong length")
	case h.rows < 0 || h.rows > math.MaxInt32:
		return body{}, nil, damaged("Its row count is out of range")
	}
	return body{data: messages[end:][:h.bodySize], buffers: h.buffers}, messages[end:][h.bodySize:], nil
}

func (d *Decoder) decodeRows(content *body) (*vector.Batch, error) {
	if len(d.header.forms) != formSize*len(d.vectors) {
		return nil, damaged("It has the wrong number of columns")
	}
	d.batch.Len = int(d.header.rows)
	for i := range d.vectors {
		if err := d.decodeColumn(i, d.header.forms[formSize*i:], content); err != nil {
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

// strings gives v so many entries.
func (b *body) strings(v *vector.Vector, entries int) error {
	offsets := b.first(b.next(), 8*(entries+1))
	v.Offsets = vector.Values[int64](&vector.Vector{Len: len(offsets) / 8, Data: offsets})
	if b.short || v.Offsets[0] != 0 || !slices.IsSorted(v.Offsets) {
		return damaged("Its offsets are missing or out of order")
	}
	v.Data = b.first(b.next(), int(v.Offsets[entries]))
	return b.check()
}

// codes gives v its rows, among the entries that it has.
func (b *body) codes(v *vector.Vector) error {
	codes := b.first(b.next(), 4*v.Len)
	v.Codes, v.Dictionary = vector.Values[int32](&vector.Vector{Len: len(codes) / 4, Data: codes}), vector.NewDictionaryID()
	if len(v.Codes) == 0 || slices.Min(v.Codes) < 0 || int(slices.Max(v.Codes)) >= len(v.Offsets)-1 {
		return damaged("Its codes are missing or out of range")
	}
	return nil
}

func (b *body) check() error {
	if b.short {
		return damaged("A column is cut short")
	}
	return nil
}

func (d *Decoder) decodeColumn(i int, form []byte, rest *body) (err error) {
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
	switch {
	case v.Layout != types.LayoutBytes:
		v.Data = rest.first(rest.next(), rows*v.Layout.Width())
	case form[2]&hasCodes == 0:
		err = rest.strings(v, rows)
	case len(d.dictionaries) == 0:
		return damaged("A dictionary is missing")
	default:
		v.Offsets, v.Data, d.dictionaries = d.dictionaries[0].Offsets, d.dictionaries[0].Data, d.dictionaries[1:]
		err = rest.codes(v)
	}
	if form[2]&hasShown != 0 {
		rest.next()
		v.Shown = rest.first(rest.next(), rows)
	}
	return cmp.Or(err, rest.check())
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
