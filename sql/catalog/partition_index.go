package catalog

import (
	"slices"
	"sync"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// partitionIndex is the ways of searching one list of partitions. Each is built when it is first needed,
// and shared by all copies of the table, so that a statement's time does not grow with the list.
type partitionIndex struct {
	of []*Partition

	routing, naming, sorting sync.Once
	router                   *Router
	byID                     map[ID]*Partition
	keys                     []ListedKey
}

// ListedKey is one of the keys of a list partition.
type ListedKey struct {
	Values    []types.Value
	Partition ID
}

// SetPartitions is for a list that many statements will search. It must not be changed afterwards.
func (p *Partitioning) SetPartitions(all []*Partition) {
	p.Partitions, p.index = all, &partitionIndex{of: all}
}

// hasIndex is false once Partitions has been replaced other than by SetPartitions.
func (p *Partitioning) hasIndex() bool {
	return p.index != nil && len(p.index.of) == len(p.Partitions) && len(p.Partitions) > 0 && &p.index.of[0] == &p.Partitions[0]
}

func (p *Partitioning) indexed() *partitionIndex {
	if p.hasIndex() {
		return p.index
	}
	return &partitionIndex{of: p.Partitions}
}

func (x *partitionIndex) partitionsByID() map[ID]*Partition {
	x.naming.Do(func() {
		x.byID = make(map[ID]*Partition, len(x.of))
		for _, each := range x.of {
			x.byID[each.ID] = each
		}
	})
	return x.byID
}

// Partition returns the partition that has the id, or nil.
func (p *Partitioning) Partition(id ID) *Partition {
	if p.hasIndex() {
		return p.index.partitionsByID()[id]
	}
	if at := slices.IndexFunc(p.Partitions, func(each *Partition) bool { return each.ID == id }); at >= 0 {
		return p.Partitions[at]
	}
	return nil
}

// Router returns the router of a partitioned table.
func (t *Table) Router() *Router {
	x := t.Partitioning.indexed()
	x.routing.Do(func() { x.router = newRouter(t) })
	return x.router
}

// ListedKeys returns the keys of all of a table's list partitions, in the order of their first values, nulls first.
func (t *Table) ListedKeys() []ListedKey {
	x := t.Partitioning.indexed()
	x.sorting.Do(func() {
		for _, each := range x.of {
			for _, key := range each.Bound.Keys {
				x.keys = append(x.keys, ListedKey{key, each.ID})
			}
		}
		first := t.Columns[t.Partitioning.Columns[0]].Type
		slices.SortFunc(x.keys, func(a, b ListedKey) int {
			left, right := a.Values[0], b.Values[0]
			if left.Null || right.Null {
				return vector.Bit(right.Null) - vector.Bit(left.Null)
			}
			return types.Compare(first, left, right)
		})
	})
	return x.keys
}

// BucketCounts returns a function that gives the number of buckets in the partition of one of t's tablets.
func (t *Table) BucketCounts() func(Tablet) int {
	if t.Partitioning.Strategy == Unpartitioned {
		return func(Tablet) int { return t.Distribution.Buckets }
	}
	byID := t.Partitioning.indexed().partitionsByID()
	return func(tablet Tablet) int {
		if partition := byID[tablet.Partition]; partition != nil {
			return partition.Buckets
		}
		return 0
	}
}
