package expr

import (
	"iter"
	"math/bits"
	"slices"
)

// ColumnSet is a set of column ids. The zero value is empty. Copies share
// storage, so Add only to a set that you made.
type ColumnSet struct{ words []uint64 }

// SetOf returns the ids of the columns.
func SetOf(columns []Column) ColumnSet {
	var set ColumnSet
	for _, column := range columns {
		set.Add(column.ID)
	}
	return set
}

// Add puts id in s.
func (s *ColumnSet) Add(id ColumnID) {
	if missing := int(id/64) + 1 - len(s.words); missing > 0 {
		s.words = append(s.words, make([]uint64, missing)...)
	}
	s.words[id/64] |= 1 << (id % 64)
}

// Has reports whether id is in s.
func (s ColumnSet) Has(id ColumnID) bool { return s.word(int(id/64))>>(id%64)&1 != 0 }

func (s ColumnSet) word(i int) uint64 {
	if i < len(s.words) {
		return s.words[i]
	}
	return 0
}

// IsEmpty reports whether s has no ids.
func (s ColumnSet) IsEmpty() bool { return s.SubsetOf(ColumnSet{}) }

// SubsetOf reports whether every id of s is in other.
func (s ColumnSet) SubsetOf(other ColumnSet) bool {
	for i, word := range s.words {
		if word&^other.word(i) != 0 {
			return false
		}
	}
	return true
}

// Intersects reports whether some id is in both sets.
func (s ColumnSet) Intersects(other ColumnSet) bool {
	for i, word := range s.words {
		if word&other.word(i) != 0 {
			return true
		}
	}
	return false
}

// Union returns a new set of the ids in either.
func (s ColumnSet) Union(other ColumnSet) ColumnSet {
	words := make([]uint64, max(len(s.words), len(other.words)))
	for i := range words {
		words[i] = s.word(i) | other.word(i)
	}
	return ColumnSet{words}
}

// Without returns a new set of the ids that are not in other.
func (s ColumnSet) Without(other ColumnSet) ColumnSet {
	words := slices.Clone(s.words)
	for i := range words {
		words[i] &^= other.word(i)
	}
	return ColumnSet{words}
}

// All yields the ids in increasing order.
func (s ColumnSet) All() iter.Seq[ColumnID] {
	return func(yield func(ColumnID) bool) {
		for i, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(ColumnID(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
