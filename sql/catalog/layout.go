package catalog

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"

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
	ByRange
	ByHash
)

// String returns the word for a strategy, which is also its stored form.
func (s Strategy) String() string {
	return [...]string{Unpartitioned: "", ByList: "list", ByRange: "range", ByHash: "hash"}[s]
}

// Partitioning is one level of a tree of partitions. Its leaves have the rows, and every level knows a column by the same id.
type Partitioning struct {
	Strategy Strategy
	Key      []KeyPart
	// Automatic has a write create a partition for each key that has none, not even a default one. A range is then one Interval long.
	Automatic bool
	Interval  Period
	// Retention, unless zero, is how long after its end a range of time is dropped.
	Retention Period
	// Partitions are in the order that Table.ComparePartitions gives.
	Partitions []*Partition

	index *partitionIndex
}

// KeyPart is a Column of a partition key, or else an Expression.
type KeyPart struct {
	Column ColumnID
	// Expression is stored SQL of the given Type, which calls Reads $1 onwards and names the objects in Uses.
	Expression string
	Type       types.Type
	Reads      []ColumnID
	Uses       []ID
}

// Same reports whether two parts have one value in every row.
func (k KeyPart) Same(other KeyPart) bool {
	return k.Column == other.Column && k.Expression == other.Expression && slices.Equal(k.Reads, other.Reads)
}

// RenumberKey returns a key whose columns have other ids.
func RenumberKey(key []KeyPart, ids map[ColumnID]ColumnID) []KeyPart {
	key = slices.Clone(key)
	for i, part := range key {
		key[i].Column, key[i].Reads = ids[part.Column], nil
		for _, id := range part.Reads {
			key[i].Reads = append(key[i].Reads, ids[id])
		}
	}
	return key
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
	// Partitioning is the level beneath it, if it has one.
	Partitioning Partitioning
}

// Bound is the keys that a partition holds. Its values have the types of the partitioning's columns.
type Bound struct {
	// Default holds every key that no other partition does.
	Default bool
	// Keys are those of a list partition. Null is a value like any other.
	Keys [][]types.Value
	// A range partition holds [From, To). A key with a null in it is in no range.
	From, To RangeEnd
	// A hash partition holds the keys whose HashKey leaves Remainder when divided by Modulus.
	Modulus, Remainder int
}

// RangeEnd has Values for the first parts of a key. The others are all MINVALUE, or with Max, all MAXVALUE.
type RangeEnd struct {
	Values []types.Value
	Max    bool
}

// Compare orders two ends of ranges.
func (e RangeEnd) Compare(keyTypes []types.Type, other RangeEnd) int {
	shared := min(len(e.Values), len(other.Values))
	for i := range shared {
		if order := types.Compare(keyTypes[i], e.Values[i], other.Values[i]); order != 0 {
			return order
		}
	}
	rank := func(end RangeEnd) int {
		if len(end.Values) > shared {
			return 0
		}
		return 2*vector.Bit(end.Max) - 1
	}
	return cmp.Compare(rank(e), rank(other))
}

// ComparePartitions orders those of one level: lists by id, the others by their bounds, and the default last.
func (t *Table) ComparePartitions() func(a, b *Partition) int {
	keyTypes := t.KeyTypes(t.Partitioning.Key)
	return func(a, b *Partition) int {
		switch {
		case a.Bound.Default || b.Bound.Default:
			return vector.Bit(a.Bound.Default) - vector.Bit(b.Bound.Default)
		case t.Partitioning.Strategy == ByList:
			return cmp.Compare(a.ID, b.ID)
		case t.Partitioning.Strategy == ByHash:
			return cmp.Or(cmp.Compare(a.Bound.Modulus, b.Bound.Modulus), cmp.Compare(a.Bound.Remainder, b.Bound.Remainder))
		}
		return a.Bound.From.Compare(keyTypes, b.Bound.From)
	}
}

// Bounded returns the partitions of the level other than the default one.
func (p *Partitioning) Bounded() []*Partition {
	return p.Partitions[:len(p.Partitions)-vector.Bit(p.Default() != nil)]
}

// All yields the partitions at every depth, each before its own.
func (p *Partitioning) All() iter.Seq[*Partition] {
	return func(yield func(*Partition) bool) { p.walk(yield) }
}

func (p *Partitioning) walk(yield func(*Partition) bool) bool {
	for _, each := range p.Partitions {
		if !yield(each) || !each.Partitioning.walk(yield) {
			return false
		}
	}
	return true
}

// IsLeaf reports whether a partition holds rows itself.
func (p *Partition) IsLeaf() bool { return p.Partitioning.Strategy == Unpartitioned }

// KeyTypes returns the types of some parts of the table's partition keys.
func (h *Header) KeyTypes(key []KeyPart) []types.Type {
	keyTypes := make([]types.Type, len(key))
	for i, part := range key {
		keyTypes[i] = part.Type
		if part.Column != 0 {
			keyTypes[i] = h.Columns[h.Position(part.Column)].Type
		}
	}
	return keyTypes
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

var columnNumber = regexp.MustCompile(`\$\d+`)

// DescribeKeyPart returns a part of a key as a message shows it. That need not be SQL.
func (h *Header) DescribeKeyPart(part KeyPart) string {
	if part.Column != 0 {
		return h.Columns[h.Position(part.Column)].Name
	}
	return columnNumber.ReplaceAllStringFunc(part.Expression, func(written string) string {
		if n, _ := strconv.Atoi(written[1:]); 1 <= n && n <= len(part.Reads) {
			return h.Columns[h.Position(part.Reads[n-1])].Name
		}
		return written
	})
}
