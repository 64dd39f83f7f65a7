package plan

import "slices"

// Split keeps a join's hot keys from piling up on one node. The top Bits of a key's hash choose its partition.
// One side of the join deals a hot partition's rows to all receivers in turn, and the other copies its own to each.
// A Split is immutable.
type Split struct {
	Bits int
	// Dealt and Copied list partitions, in order.
	Dealt, Copied []uint16
	// Anchored deals a row only if one with the same key has gone where the hash says. That node then
	// knows whether the key has any row, which decides the fate of the other side's unmatched rows.
	Anchored bool
	// NullsMatch is false if a row with a null key matches nothing, and so needs no copies.
	NullsMatch bool
}

// Copies reports whether the rows with a hash go to every receiver.
func (s *Split) Copies(hash uint64) bool {
	_, found := slices.BinarySearch(s.Copied, uint16(hash>>(64-s.Bits)))
	return found
}
