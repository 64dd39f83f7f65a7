package vector

import (
	"slices"

	"github.com/shoaldb/shoal/sql/value/kernel"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Gather sets dst[i] to src[rows[i]].
func Gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

func gatherFixed(dst []byte, src *Vector, rows []int32) {
	switch src.Layout.Width() {
	case 1:
		kernel.GatherBytes(dst, src.Data, rows)
	case 4:
		kernel.Gather(view[int32](dst), view[int32](src.Data), rows)
	case 8:
		kernel.Gather(view[int64](dst), view[int64](src.Data), rows)
	default:
		Gather(view[types.Int128](dst), view[types.Int128](src.Data), rows)
	}
}

// Sized returns scratch with length n, reallocating if it is too small. Its contents are undefined.
func Sized[T any](scratch []T, n int) []T { return slices.Grow(scratch[:0], n)[:n] }

// Picker selects rows of a vector. Its zero value is ready, and it reuses its
// memory: a result lasts until the next call, and no longer than its source.
type Picker struct {
	words []int64
	codes []int32
	nulls []bool
	shown []uint8
	view  Vector
	// shifted is scratch for PickPacked.
	shifted []int32
}

// Pick returns the listed rows of src. Strings are not copied.
func (p *Picker) Pick(src *Vector, rows []int32) *Vector {
	p.shape(src, len(rows))
	switch {
	case src.Layout.Width() > 0:
		gatherFixed(p.view.Data, src, rows)
	case src.Codes != nil:
		kernel.Gather(p.codes, src.Codes, rows)
	default:
		copy(p.codes, rows)
	}
	return p.pickMarks(src, rows)
}

// shape makes the view like src, with room for the values or codes of n rows.
func (p *Picker) shape(src *Vector, n int) {
	p.view = *src
	p.view.Len = n
	if width := src.Layout.Width(); width > 0 {
		p.words = Sized(p.words, (n*width+7)/8)
		p.view.Data = Of(types.Int8, p.words).Data[:n*width]
	} else {
		p.codes = Sized(p.codes, max(n, 1))[:n]
		p.view.Codes = p.codes
	}
}

// pickMarks completes the view with the rows' nulls and scales.
func (p *Picker) pickMarks(src *Vector, rows []int32) *Vector {
	n := len(rows)
	if src.Nulls != nil {
		p.nulls = Sized(p.nulls, n)
		p.view.Nulls = p.nulls
		kernel.GatherBytes(bytesOf(p.nulls), bytesOf(src.Nulls), rows)
	}
	if src.Shown != nil {
		p.shown = Sized(p.shown, n)
		p.view.Shown = p.shown
		kernel.GatherBytes(p.shown, src.Shown, rows)
	}
	return &p.view
}

// Repeat returns one row of src, n times.
func (p *Picker) Repeat(src *Vector, row, n int) *Vector {
	rows := make([]int32, n)
	fill(rows, int32(row))
	repeated := p.Pick(src, rows)
	repeated.Constant = true
	return repeated
}

// BatchPicker is a Picker for every column of a batch.
type BatchPicker struct {
	pickers []Picker
	batch   Batch
}

// Pick returns the listed rows of the columns.
func (p *BatchPicker) Pick(columns []*Vector, rows []int32) *Batch {
	p.prepare(len(columns), len(rows))
	for i, column := range columns {
		p.batch.Columns[i] = p.pickers[i].Pick(column, rows)
	}
	return &p.batch
}

// Slice returns rows [from, to) of the columns.
func (p *BatchPicker) Slice(columns []*Vector, from, to int) *Batch {
	p.prepare(len(columns), to-from)
	for i, column := range columns {
		p.pickers[i].view = column.Slice(from, to)
		p.batch.Columns[i] = &p.pickers[i].view
	}
	return &p.batch
}

func (p *BatchPicker) prepare(columns, rows int) {
	p.pickers = Sized(p.pickers, columns)
	p.batch = Batch{Len: rows, Columns: Sized(p.batch.Columns, columns)}
}

var ascending = func() (rows [BatchSize]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// AllRows returns the rows 0 to n-1, which must not be modified.
func AllRows(n int) []int32 {
	if n <= BatchSize {
		return ascending[:n:n]
	}
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
