package expr

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// branches merges results that were computed for separate rows of a scope.
//
// While those are constant strings or have small dictionaries, it keeps their entries
// from batch to batch, so that what it gives has a dictionary too and no row is copied.
type branches struct {
	results *vector.Builder
	places  []int32 // for each row, where its result is
	open    []int32 // the rows that have none yet
	rows    []int32
	picker  vector.Picker

	// adopted lists the dictionaries whose entries are in results.
	adopted []adoption
	// dictionary names the results, unless some are for this batch alone.
	dictionary vector.DictionaryID
	transient  bool
	null       int32 // the place of a null, or noPlace
}

// adoption is a branch's dictionary whose entries have been copied into the results, from some place on.
type adoption struct {
	dictionary vector.DictionaryID
	first      int32
}

const (
	noPlace = -1
	// maxAdopted is the most entries of a dictionary that is worth adopting.
	maxAdopted = vector.BatchSize / 8
)

func newBranches(t types.Type) branches {
	return branches{results: vector.NewBuilder(t, nil), null: noPlace}
}

func (b *branches) start(n int) {
	// Each block brings dictionaries of its own, so old ones pile up.
	if b.transient || b.results.Len() > vector.BatchSize {
		b.results.Reset()
		b.adopted, b.transient, b.null = b.adopted[:0], false, noPlace
	}
	b.places = vector.Sized(b.places, n)
	b.open = append(b.open[:0], vector.AllRows(n)...)
}

// assign makes result the answer for rows.
func (b *branches) assign(rows []int32, result *vector.Vector) {
	if first := b.adopt(result); first != noPlace {
		b.assignCodes(rows, result, first)
		return
	}
	first, stride := int32(b.results.Len()), int32(1)
	b.transient = true
	if result.Constant {
		stride = 0
		b.results.AppendRows(result, vector.AllRows(1))
	} else {
		b.results.AppendVector(result)
	}
	for i, row := range rows {
		b.places[row] = first + int32(i)*stride
	}
}

// adopt returns the place of the first entry of v's dictionary, or noPlace if it has none that suits.
func (b *branches) adopt(v *vector.Vector) int32 {
	if !v.HasSmallDictionary() || v.Type.Is(types.KindNumeric) {
		return noPlace
	}
	for _, known := range b.adopted {
		if known.dictionary == v.Dictionary {
			return known.first
		}
	}
	entries, first := v.Entries(), int32(b.results.Len())
	if entries.Len > min(maxAdopted, len(b.places)) {
		return noPlace
	}
	b.results.AppendVector(&entries)
	b.adopted, b.dictionary = append(b.adopted, adoption{v.Dictionary, first}), vector.NewDictionaryID()
	return first
}

func (b *branches) assignCodes(rows []int32, result *vector.Vector, first int32) {
	for i, code := range result.Codes[:len(rows)] {
		b.places[rows[i]] = first + code
	}
	if result.Nulls == nil {
		return
	}
	if b.null == noPlace {
		b.null, b.dictionary = int32(b.results.Len()), vector.NewDictionaryID()
		b.results.AppendNull()
	}
	for i, null := range result.Nulls[:len(rows)] {
		if null {
			b.places[rows[i]] = b.null
		}
	}
}

func (b *branches) merged() *vector.Vector {
	merged := b.picker.Pick(b.results.Vector(), b.places)
	if !b.transient {
		merged.Dictionary = b.dictionary
	}
	return merged
}
