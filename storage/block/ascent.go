package block

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Ascent is some rows whose values of a key strictly rise. First and Last are from EncodeValues.
type Ascent struct {
	First []byte `json:"first"`
	Last  []byte `json:"last"`
}

// rangeOf returns what some ascents of a key's columns span, or nil if they overlap, and so may share a value.
func rangeOf(ascents []Ascent, columns []catalog.Column) (*catalog.DistinctRange, error) {
	keyTypes := make([]types.Type, len(columns))
	for i, column := range columns {
		keyTypes[i] = column.Type
	}
	compare := func(a, b []types.Value) (order int) {
		for i := 0; i < len(keyTypes) && order == 0; i++ {
			order = types.Compare(keyTypes[i], a[i], b[i])
		}
		return order
	}
	type ends struct{ first, last []types.Value }
	all := make([]ends, len(ascents))
	for i, a := range ascents {
		values, err := DecodeValues(keyTypes, slices.Concat(a.First, a.Last))
		if err != nil {
			return nil, err
		}
		all[i] = ends{values[:len(keyTypes)], values[len(keyTypes):]}
	}
	slices.SortFunc(all, func(a, b ends) int { return compare(a.first, b.first) })
	for i := 1; i < len(all); i++ {
		if compare(all[i-1].last, all[i].first) >= 0 {
			return nil, nil
		}
	}
	return &catalog.DistinctRange{Least: all[0].first[0], Greatest: all[len(all)-1].last[0]}, nil
}
