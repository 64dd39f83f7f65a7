package write

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
	"github.com/shoaldb/shoal/storage/block"
)

// maxAscents bounds a receipt. A load in order has one for each morsel.
const maxAscents = 1 << 14

// ascents follows one worker's values of a key for as long as they rise within each morsel, which proves them distinct at little cost.
type ascents struct {
	list []block.Ascent
	// broken is set once the list no longer accounts for every value.
	broken bool

	morsel int
	last   *vector.Table
}

func (a *ascents) add(key []*vector.Vector, rows, morsel int) {
	for row := 1; row < rows && !a.broken; row++ {
		a.broken = !precedes(key, row-1, key, row)
	}
	a.broken = a.broken || len(a.list) == maxAscents
	if a.broken {
		return
	}
	keyTypes := make([]types.Type, len(key))
	for i, v := range key {
		keyTypes[i] = v.Type
	}
	encode := func(row int) []byte {
		values := make([]types.Value, len(key))
		for i, v := range key {
			values[i] = v.Peek(row)
		}
		return block.EncodeValues(keyTypes, values...)
	}
	if a.last == nil || morsel != a.morsel || !precedes(a.last.Batch().Columns, 0, key, 0) {
		a.list = append(a.list, block.Ascent{First: encode(0)})
	}
	a.list[len(a.list)-1].Last, a.morsel, a.last = encode(rows-1), morsel, vector.NewTable(keyTypes, nil)
	a.last.AppendRows(key, []int32{int32(rows - 1)})
}

// precedes reports whether row i of a sorts before row j of b.
func precedes(a []*vector.Vector, i int, b []*vector.Vector, j int) bool {
	for k := range a {
		if order := vector.CompareRows(a[k], i, b[k], j); order != 0 {
			return order < 0
		}
	}
	return false
}
