package expr

import (
	"cmp"
	"sort"
)

// Position returns where the column is among columns, or -1.
func Position(columns []Column, id ColumnID) int {
	return Locate(len(columns), id, func(i int) ColumnID { return columns[i].ID })
}

// Locate returns which of n columns has an id, or -1. Ids mostly ascend, so it tries a binary
// search first: looking up each column of a wide table must not take quadratic time.
func Locate[ID cmp.Ordered](n int, id ID, idAt func(int) ID) int {
	const few = 32
	if n > few {
		if i := sort.Search(n, func(i int) bool { return idAt(i) >= id }); i < n && idAt(i) == id {
			return i
		}
	}
	for i := range n {
		if idAt(i) == id {
			return i
		}
	}
	return -1
}
