package join

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// assembler makes batches of a layout from rows of the two sides.
type assembler struct {
	layout
	pickers []vector.Picker
	batch   vector.Batch
}

// picks is some rows of one side. Without columns it stands for nulls.
type picks struct {
	columns []*vector.Vector
	rows    []int32
	// whole says that rows is every row, in order.
	whole bool
}

func newAssembler(l layout) assembler {
	n := len(l.sources)
	return assembler{layout: l, pickers: make([]vector.Picker, n), batch: vector.Batch{Columns: make([]*vector.Vector, n)}}
}

func (a *assembler) assemble(n int, probe, build picks, mark *vector.Vector) *vector.Batch {
	a.batch.Len = n
	for i, source := range a.sources {
		switch {
		case source.probe >= 0:
			a.batch.Columns[i] = a.pick(i, probe, source.probe)
		case source.build >= 0:
			a.batch.Columns[i] = a.pick(i, build, source.build)
		case source.mark:
			a.batch.Columns[i] = mark
		default:
			a.batch.Columns[i] = a.pick(i, picks{}, 0)
		}
	}
	return &a.batch
}

func (a *assembler) pick(i int, from picks, position int) *vector.Vector {
	switch {
	case from.columns == nil:
		return a.pickers[i].Repeat(vector.FromValues(a.columns[i].Type, types.Null), 0, a.batch.Len)
	case from.whole:
		return from.columns[position]
	}
	return a.pickers[i].Pick(from.columns[position], from.rows)
}
