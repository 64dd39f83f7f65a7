package block

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// boundTypes returns the types of the values that store a bound, which for a list repeat with each key.
func boundTypes(table *catalog.Table) []types.Type {
	keyTypes := table.KeyTypes(table.Partitioning.Key)
	switch strategy := table.Partitioning.Strategy; {
	case strategy == catalog.ByHash:
		return []types.Type{types.Int4, types.Int4}
	case strategy == catalog.ByRange && len(keyTypes) > 1:
		return slices.Concat(keyTypes, keyTypes, []types.Type{types.Bool, types.Bool})
	case strategy == catalog.ByRange:
		return slices.Concat(keyTypes, keyTypes)
	}
	return keyTypes
}

// EncodeBound returns the stored form of the bound of one of a table's partitions. That of the default one is empty.
func EncodeBound(table *catalog.Table, bound catalog.Bound) []byte {
	values, width := slices.Concat(bound.Keys...), len(table.Partitioning.Key)
	switch strategy := table.Partitioning.Strategy; {
	case bound.Default:
	case strategy == catalog.ByHash:
		values = []types.Value{{Int: int64(bound.Modulus)}, {Int: int64(bound.Remainder)}}
	case strategy == catalog.ByRange:
		values = slices.Repeat([]types.Value{types.Null}, 2*width)
		copy(values, bound.From.Values)
		copy(values[width:], bound.To.Values)
		if width > 1 { // with one part, the range would be empty unless a null is MINVALUE below and MAXVALUE above
			values = append(values, types.BoolValue(bound.From.Max), types.BoolValue(bound.To.Max))
		}
	}
	return EncodeValues(boundTypes(table), values...)
}

// DecodeBound reverses EncodeBound.
func DecodeBound(table *catalog.Table, encoded []byte) (bound catalog.Bound, _ error) {
	values, err := DecodeValues(boundTypes(table), encoded)
	width := len(table.Partitioning.Key)
	switch strategy := table.Partitioning.Strategy; {
	case err != nil:
		return bound, err
	case len(values) == 0:
		bound.Default = true
	case strategy == catalog.ByList:
		bound.Keys = slices.Collect(slices.Chunk(values, width))
	case strategy == catalog.ByHash:
		bound.Modulus, bound.Remainder = int(values[0].Int), int(values[1].Int)
		if bound.Modulus < 1 {
			return bound, errMalformed
		}
	default:
		finite := func(end []types.Value) []types.Value {
			return slices.DeleteFunc(slices.Clone(end), func(value types.Value) bool { return value.Null })
		}
		bound.From.Values, bound.To.Values, bound.To.Max = finite(values[:width]), finite(values[width:2*width]), values[width].Null
		if width > 1 {
			bound.From.Max, bound.To.Max = values[2*width].Int != 0, values[2*width+1].Int != 0
		}
	}
	return bound, nil
}
