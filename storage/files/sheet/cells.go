package sheet

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/shoaldb/shoal/storage/files/tabular"
)

// Cells is a sheet of a workbook.
type Cells interface {
	// Next returns each row in turn, also those that are empty, and then io.EOF.
	Next() ([]string, error)
	// IsDecimal reports whether a cell is a number in which a point is the decimal mark, whatever other cells use.
	IsDecimal(cell string) bool
}

// sampleCells reads a sample of a workbook's rows, and returns a source of all of them. Both leave
// out the empty columns to the left of the table.
func sampleCells(cells Cells, size int64) (sample []record, all rowSource, whole bool, _ error) {
	line, margin := 0, math.MaxInt
	read := func() (record, error) {
		texts, err := cells.Next()
		line++
		r := record{line: line, cells: make([]cell, len(texts))}
		for i, text := range texts {
			r.cells[i], r.size = cell{text: text, plain: cells.IsDecimal(text)}, r.size+len(text)+1
		}
		return r, err
	}
	for size > 0 && !whole {
		r, err := read()
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, nil, false, err
		}
		sample, size, whole = append(sample, r), size-int64(r.size+r.overhead()/16), err != nil
		if !r.isBlank() {
			margin = min(margin, r.firstFilled())
		}
	}
	if margin == math.MaxInt {
		margin = 0
	}
	for i, r := range sample {
		sample[i].cells = r.cells[min(margin, len(r.cells)):]
	}
	ahead := slices.Clone(sample)
	return sample, func() (r record, err error) {
		switch {
		case len(ahead) > 0:
			r, ahead = ahead[0], ahead[1:]
			return r, nil
		case whole:
			return record{line: line}, io.EOF
		}
		r, err = read()
		if !r.isBlank() && r.firstFilled() < margin {
			return r, tabular.Malformed("the row has a value to the left of the table")
		}
		r.cells = r.cells[min(margin, len(r.cells)):]
		return r, err
	}, whole, nil
}
