package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// KeyTypes returns the types of a table's partition key.
func KeyTypes(table *catalog.Table) []types.Type { return table.TypesOf(table.Partitioning.Columns) }

func listKey(table *catalog.Table, values []types.Value) []byte {
	return catalog.AppendKey(key(table.ID, byListKey), KeyTypes(table), values)
}

func groupKey(database catalog.ID, group string) []byte { return key(database, byGroup+group+"\x00") }

// EncodeBound returns the stored form of a partition's bound.
func EncodeBound(table *catalog.Table, bound catalog.Bound) []byte {
	switch {
	case bound.Default:
		return nil
	case table.Partitioning.Strategy == catalog.ByRange:
		return block.EncodeValues(KeyTypes(table), bound.From, bound.To)
	default:
		return block.EncodeValues(KeyTypes(table), slices.Concat(bound.Keys...)...)
	}
}

// decodePartition gives a new entry its partition, and the keys that find it.
func (s *Snapshot) decodePartition(e *Entry) error {
	parent, err := s.Table(e.PartitionOf)
	if err != nil || parent.Strategy == "" {
		return ErrGone(e.PartitionOf)
	}
	table := parent.Table()
	values, err := block.DecodeValues(KeyTypes(table), e.Bound)
	e.Partition = &catalog.Partition{ID: e.ID, Name: e.Table().Name, Buckets: e.Buckets}
	e.Partition.Columns, e.Partition.Checks, e.Partition.Verified = e.own()
	switch bound := &e.Partition.Bound; {
	case len(values) == 0:
		bound.Default = true
	case table.Partitioning.Strategy == catalog.ByRange:
		bound.From, bound.To = values[0], values[len(values)-1]
	default:
		bound.Keys = slices.Collect(slices.Chunk(values, len(table.Partitioning.Columns)))
		for _, listed := range bound.Keys {
			e.keys = append(e.keys, listKey(table, listed))
		}
	}
	return err
}

// partitionOrder is that of a table's list: ranges by their bounds, lists by id, and the default last.
func partitionOrder(table *catalog.Table) func(a, b *catalog.Partition) int {
	t := KeyTypes(table)[0]
	return func(a, b *catalog.Partition) int {
		switch {
		case a.ID == b.ID:
			return 0
		case a.Bound.Default:
			return 1
		case b.Bound.Default:
			return -1
		case table.Partitioning.Strategy == catalog.ByList:
			return cmp.Compare(a.ID, b.ID)
		case a.Bound.From.Null:
			return -1
		case b.Bound.From.Null:
			return 1
		default:
			return types.Compare(t, a.Bound.From, b.Bound.From)
		}
	}
}

// placeOf returns where p is, or belongs, in a table's partitions.
func placeOf(table *catalog.Table, p *catalog.Partition) int {
	place, _ := slices.BinarySearchFunc(table.Partitioning.Partitions, p, partitionOrder(table))
	return place
}

func (s *Snapshot) listPartition(e *Entry) {
	s.editPartitions(e, func(all []*catalog.Partition, place int) []*catalog.Partition {
		return slices.Concat(all[:place], []*catalog.Partition{e.Partition}, all[place:])
	})
}

func (s *Snapshot) unlistPartition(e *Entry) {
	s.editPartitions(e, func(all []*catalog.Partition, place int) []*catalog.Partition {
		return slices.Concat(all[:place], all[place+1:])
	})
}

func (s *Snapshot) editPartitions(e *Entry, edited func(all []*catalog.Partition, place int) []*catalog.Partition) {
	table := s.Get(e.PartitionOf).Table()
	s.setPartitions(table.ID, edited(table.Partitioning.Partitions, placeOf(table, e.Partition)))
}

func (s *Snapshot) setPartitions(id catalog.ID, all []*catalog.Partition) {
	s.edit(id, func(parent *Entry) {
		table := *parent.Table()
		table.Partitioning.SetPartitions(all)
		parent.Relation = &table
	})
}

// ListPartition returns the partition whose list has a key, or nil.
func (s *Snapshot) ListPartition(table *catalog.Table, values []types.Value) *Entry {
	return s.find(listKey(table, values))
}

// partitionFor returns the list partition that holds a key, which may be the default one, or nil.
func (s *Snapshot) partitionFor(table *catalog.Table, values []types.Value) *catalog.Partition {
	if e := s.ListPartition(table, values); e != nil {
		return e.Partition
	}
	return table.Partitioning.Default()
}

// checkPartition refuses a partition, which is not in s yet, that does not fit beside its table's others.
func (s *Snapshot) checkPartition(e *Entry) error {
	table, bound := s.Get(e.PartitionOf).Table(), e.Partition.Bound
	if group := table.Distribution.Group; group != "" && e.Buckets != table.Distribution.Buckets {
		return errMisfit(e, group, "It has %d buckets, and the group has %d.", e.Buckets, table.Distribution.Buckets)
	}
	if other := table.Partitioning.Default(); bound.Default && other != nil {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `partition "%s" conflicts with existing default partition "%s"`, e.Name, other.Name.Name)
	}
	var overlapped *catalog.Partition
	for _, listed := range bound.Keys {
		if other := s.find(listKey(table, listed)); other != nil {
			overlapped = cmp.Or(overlapped, other.Partition)
		}
	}
	if table.Partitioning.Strategy == catalog.ByRange && !bound.Default {
		t, all, place := KeyTypes(table)[0], table.Partitioning.Partitions, placeOf(table, e.Partition)
		below := func(from, to types.Value) bool { return from.Null || to.Null || types.Compare(t, from, to) < 0 }
		if !below(bound.From, bound.To) {
			return sqlerr.New(sqlerr.InvalidObjectDefinition, `empty range bound specified for partition "%s"`, e.Name)
		}
		for _, other := range all[max(place-1, 0):min(place+1, len(all))] {
			if !other.Bound.Default && below(bound.From, other.Bound.To) && below(other.Bound.From, bound.To) {
				overlapped = cmp.Or(overlapped, other)
			}
		}
	}
	if overlapped != nil {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `partition "%s" would overlap partition "%s"`, e.Name, overlapped.Name.Name)
	}
	return nil
}

// checkGroup refuses a table, which is not in s yet, that differs from the others of its colocation group.
func (s *Snapshot) checkGroup(e *Entry) error {
	table, group := e.Table(), e.ColocateWith
	for _, p := range table.Partitioning.Partitions {
		if p.Buckets != e.Buckets {
			return errMisfit(e, group, "Its partition %s has %d buckets, not %d.", p.Name.Name, p.Buckets, e.Buckets)
		}
	}
	members := s.findAll(groupKey(s.Get(e.Parent).Parent, group))
	if len(members) == 0 {
		return nil
	}
	other := members[0].Table()
	if e.Buckets != other.Distribution.Buckets {
		return errMisfit(e, group, "It has %d buckets, and %s has %d.", e.Buckets, members[0].Label(), other.Distribution.Buckets)
	}
	mine, theirs := table.TypesOf(table.Distribution.Columns), other.TypesOf(other.Distribution.Columns)
	if !slices.EqualFunc(mine, theirs, func(a, b types.Type) bool { return a.Base() == b.Base() }) {
		return errMisfit(e, group, "Its distribution key has the types %v, and that of %s has %v.", mine, members[0].Label(), theirs)
	}
	return nil
}

func errMisfit(e *Entry, group, detail string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, `table "%s" does not fit colocation group "%s"`, e.Name, group).WithDetail(detail, args...)
}

// emptyPartition takes a partition's rows out of its table.
func (s *Snapshot) emptyPartition(e *Entry) {
	s.write(e.PartitionOf, s.Get(e.PartitionOf).Rows.without(e.ID))
}

// moveRows follows the replacement of a table by a partition, which attaches it, or the reverse, which detaches it.
func (s *Snapshot) moveRows(old, now *Entry) {
	switch {
	case old.Partition == nil && now.Partition != nil:
		s.write(now.PartitionOf, s.Get(now.PartitionOf).Rows.adopting(old.Rows, 0, now.ID))
		s.write(now.ID, old.Rows.emptied().finished())
	case old.Partition != nil && now.Partition == nil:
		rows := old.Rows.adopting(s.Get(old.PartitionOf).Rows, old.ID, 0)
		s.edit(now.ID, func(e *Entry) { e.Rows = rows })
		s.emptyPartition(old)
	}
}

// MaxNameBytes is the longest name that SQL can refer to.
const MaxNameBytes = 63

// UniqueName returns as much of d's name as leaves room for its id.
func UniqueName(d *Definition) string {
	suffix := fmt.Sprint("_p", d.ID)
	return strings.ToValidUTF8(d.Name[:min(len(d.Name), MaxNameBytes-len(suffix))], "") + suffix
}

// PartitionContents returns the part of its table's contents that a partition has.
func (s *Snapshot) PartitionContents(e *Entry) *catalog.Contents {
	parent, bound := s.Get(e.PartitionOf), e.Partition.Bound
	contents := parent.Rows.Contents().InPartitions([]catalog.ID{e.ID})
	for _, id := range parent.PartitionBy {
		if stats, known := contents.Stats[id]; known && len(bound.Keys) > 0 {
			stats.Distinct = min(stats.Distinct, float64(len(bound.Keys)))
			contents.Stats[id] = stats
		}
	}
	return contents
}
