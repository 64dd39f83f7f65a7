package catalog

import (
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// MaxBuckets is the most buckets that a table or partition may have.
const MaxBuckets = 4096

// Distribution says which bucket a row is in: vector.Hasher's hash of its Columns, modulo Buckets.
type Distribution struct {
	// Columns are positions in the table's. A table that has none is distributed randomly, in one bucket.
	Columns []int
	// Buckets is, for a partitioned table, what new partitions get. Each has its own number.
	Buckets int
	// Group names the tables that are bound to agree with this one in Buckets and in the types of Columns.
	Group string
}

// Strategy is a way of partitioning.
type Strategy uint8

// The strategies.
const (
	Unpartitioned Strategy = iota
	ByList
	ByRange // of one column
)

// Partitioning says which partition a row is in.
type Partitioning struct {
	Strategy Strategy
	// Columns are positions in the table's.
	Columns []int
	// Automatic has a write create a list partition for each key that has none, not even a default one.
	Automatic bool
	// Partitions has ranges in their order and lists in that of their ids, and then the default, if any.
	Partitions []*Partition

	index *partitionIndex
}

// Partition is a partition as its table sees it. By its name it is also a Table.
type Partition struct {
	ID      ID
	Name    Name
	Bound   Bound
	Buckets int
	// Columns are in the partition's order. They are nil if it has them just as its table does.
	Columns []PartitionColumn
	// Checks are the constraints, keys among them, that it has beyond its table's.
	Checks []Constraint
	// Verified names those of its table's NOT VALID checks that all of its own rows meet.
	Verified []string
}

// Bound is the keys that a partition holds. Its values have the types of the partitioning's columns.
type Bound struct {
	// Default holds every key that no other partition does.
	Default bool
	// Keys are those of a list partition. Null is a value like any other.
	Keys [][]types.Value
	// A range partition holds [From, To). A null end is MINVALUE or MAXVALUE; a null key is in no range.
	From, To types.Value
}

// Default returns the default partition, or nil.
func (p *Partitioning) Default() *Partition {
	if n := len(p.Partitions); n > 0 && p.Partitions[n-1].Bound.Default {
		return p.Partitions[n-1]
	}
	return nil
}

// TypesOf returns the types of the columns at some positions.
func (h *Header) TypesOf(positions []int) []types.Type {
	columnTypes := make([]types.Type, len(positions))
	for i, position := range positions {
		columnTypes[i] = h.Columns[position].Type
	}
	return columnTypes
}

// AppendKey appends bytes that are equal for equal partition keys, and that sort as the keys do, nulls first.
func AppendKey(dst []byte, keyTypes []types.Type, key []types.Value) []byte {
	for i, value := range key {
		dst = append(dst, byte(vector.Bit(!value.Null)))
		if !value.Null {
			dst = types.AppendKey(dst, keyTypes[i], value)
		}
	}
	return dst
}
