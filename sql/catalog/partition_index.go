package catalog

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// partitionIndex is the ways of searching one list of partitions. Each is built when it is first needed,
// and shared by all copies of the table, so that a statement's time does not grow with the list.
type partitionIndex struct {
	of []*Partition

	routing, surveying, sorting sync.Once
	router                      *Router
	survey                      survey
	keys                        []ListedKey
	declared                    atomic.Pointer[versionedKeys]
}

// survey is what one walk of a tree of partitions finds.
type survey struct {
	byID map[ID]*Partition
	// parts are the distinct ones in the keys of the levels beneath the top.
	parts  []KeyPart
	leaves int
	// ownRules is set if some partition has columns or checks of its own.
	ownRules bool
}

// ListedKey is one of the keys of a list partition.
type ListedKey struct {
	Values    []types.Value
	Partition *Partition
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

func (p *Partitioning) surveyed() *survey {
	x := p.indexed()
	x.surveying.Do(func() {
		s := survey{byID: make(map[ID]*Partition, len(x.of))}
		for each := range p.All() {
			s.byID[each.ID], s.parts, s.leaves = each, withParts(s.parts, each.Partitioning.Key), s.leaves+vector.Bit(each.IsLeaf())
			s.ownRules = s.ownRules || each.Columns != nil || slices.ContainsFunc(each.Checks, func(c Constraint) bool { return c.Kind == Check })
		}
		x.survey = s
	})
	return &x.survey
}

func withParts(parts, more []KeyPart) []KeyPart {
	for _, part := range more {
		if !slices.ContainsFunc(parts, part.Same) {
			parts = append(parts, part)
		}
	}
	return parts
}

// Parts returns the distinct parts of the keys at every depth, with those of the top first.
func (p *Partitioning) Parts() []KeyPart {
	if p.Strategy == Unpartitioned {
		return nil
	}
	return withParts(withParts(nil, p.Key), p.surveyed().parts)
}

// Reads reports whether a column decides a row's partition at some depth.
func (p *Partitioning) Reads(column ColumnID) bool {
	return slices.ContainsFunc(p.Parts(), func(part KeyPart) bool { return part.Column == column || slices.Contains(part.Reads, column) })
}

// Leaves counts the partitions that hold rows.
func (p *Partitioning) Leaves() int { return p.surveyed().leaves }

// HasOwnRules is false if a row need meet no more than the table's own NOT NULLs and checks, whichever partition it goes to.
func (p *Partitioning) HasOwnRules() bool { return len(p.Partitions) > 0 && p.surveyed().ownRules }

// Partition returns the partition, at any depth, that has the id, or nil.
func (p *Partitioning) Partition(id ID) *Partition {
	if p.hasIndex() {
		return p.surveyed().byID[id]
	}
	for each := range p.All() {
		if each.ID == id {
			return each
		}
	}
	return nil
}

// Router returns the router of a partitioned table.
func (t *Table) Router() *Router {
	x := t.Partitioning.indexed()
	x.routing.Do(func() { x.router = newRouter(t) })
	return x.router
}

// ListedKeys returns the keys of a level of list partitions, in the order of their first values, nulls first. first is the type of those.
func (p *Partitioning) ListedKeys(first types.Type) []ListedKey {
	x := p.indexed()
	x.sorting.Do(func() {
		for _, each := range x.of {
			for _, key := range each.Bound.Keys {
				x.keys = append(x.keys, ListedKey{key, each})
			}
		}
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
	byID := t.Partitioning.surveyed().byID
	return func(tablet Tablet) int {
		if partition := byID[tablet.Partition]; partition != nil {
			return partition.Buckets
		}
		return 0
	}
}
