package txn

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

func keyTypes(table *catalog.Table) []types.Type { return table.TypesOf(table.Partitioning.Columns) }

func listKey(table *catalog.Table, values []types.Value) []byte {
	return catalog.AppendKey(key(table.ID, byListKey), keyTypes(table), values)
}

func groupKey(database catalog.ID, group string) []byte { return key(database, byGroup+group+"\x00") }

func encodeBound(table *catalog.Table, bound catalog.Bound) []byte {
	switch {
	case bound.Default:
		return nil
	case table.Partitioning.Strategy == catalog.ByRange:
		return block.EncodeValues(keyTypes(table), bound.From, bound.To)
	default:
		return block.EncodeValues(keyTypes(table), slices.Concat(bound.Keys...)...)
	}
}

// decodePartition gives a new entry its partition, and the keys that find it.
func (s *snapshot) decodePartition(e *entry) error {
	parent, err := s.table(e.PartitionOf)
	if err != nil || parent.Strategy == "" {
		return errGone(e.PartitionOf)
	}
	table := parent.table()
	values, err := block.DecodeValues(keyTypes(table), e.Bound)
	e.partition = &catalog.Partition{ID: e.ID, Name: e.table().Name, Buckets: e.Buckets}
	e.partition.Columns, e.partition.Checks, e.partition.Verified = e.own()
	switch bound := &e.partition.Bound; {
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

// placeOf returns where p is, or belongs, in a table's partitions.
func placeOf(table *catalog.Table, p *catalog.Partition) int {
	t := keyTypes(table)[0]
	place, _ := slices.BinarySearchFunc(table.Partitioning.Partitions, p, func(a, b *catalog.Partition) int {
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
	})
	return place
}

func (s *snapshot) listPartition(e *entry) {
	s.editPartitions(e, func(all []*catalog.Partition, place int) []*catalog.Partition {
		return slices.Concat(all[:place], []*catalog.Partition{e.partition}, all[place:])
	})
}

func (s *snapshot) unlistPartition(e *entry) {
	s.editPartitions(e, func(all []*catalog.Partition, place int) []*catalog.Partition {
		return slices.Concat(all[:place], all[place+1:])
	})
}

func (s *snapshot) editPartitions(e *entry, edited func(all []*catalog.Partition, place int) []*catalog.Partition) {
	s.edit(e.PartitionOf, func(parent *entry) {
		table := *parent.table()
		table.Partitioning.Partitions = edited(table.Partitioning.Partitions, placeOf(&table, e.partition))
		parent.relation = &table
	})
}

// holder returns the list partition that holds a key, which may be the default one, or nil.
func (s *snapshot) holder(table *catalog.Table, values []types.Value) *catalog.Partition {
	if e := s.find(listKey(table, values)); e != nil {
		return e.partition
	}
	return table.Partitioning.Default()
}

// checkPartition refuses a partition, which is not in s yet, that does not fit beside its table's others.
func (s *snapshot) checkPartition(e *entry) error {
	table, bound := s.get(e.PartitionOf).table(), e.partition.Bound
	if group := table.Distribution.Group; group != "" && e.Buckets != table.Distribution.Buckets {
		return errMisfit(e, group, "It has %d buckets, and the group has %d.", e.Buckets, table.Distribution.Buckets)
	}
	if other := table.Partitioning.Default(); bound.Default && other != nil {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `partition "%s" conflicts with existing default partition "%s"`, e.Name, other.Name.Name)
	}
	var overlapped *catalog.Partition
	for _, listed := range bound.Keys {
		if other := s.find(listKey(table, listed)); other != nil {
			overlapped = cmp.Or(overlapped, other.partition)
		}
	}
	if table.Partitioning.Strategy == catalog.ByRange && !bound.Default {
		t, all, place := keyTypes(table)[0], table.Partitioning.Partitions, placeOf(table, e.partition)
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
func (s *snapshot) checkGroup(e *entry) error {
	table, group := e.table(), e.ColocateWith
	for _, p := range table.Partitioning.Partitions {
		if p.Buckets != e.Buckets {
			return errMisfit(e, group, "Its partition %s has %d buckets, not %d.", p.Name.Name, p.Buckets, e.Buckets)
		}
	}
	members := s.findAll(groupKey(s.get(e.Parent).Parent, group))
	if len(members) == 0 {
		return nil
	}
	other := members[0].table()
	if e.Buckets != other.Distribution.Buckets {
		return errMisfit(e, group, "It has %d buckets, and %s has %d.", e.Buckets, members[0].label(), other.Distribution.Buckets)
	}
	mine, theirs := table.TypesOf(table.Distribution.Columns), other.TypesOf(other.Distribution.Columns)
	if !slices.EqualFunc(mine, theirs, func(a, b types.Type) bool { return a.Base() == b.Base() }) {
		return errMisfit(e, group, "Its distribution key has the types %v, and that of %s has %v.", mine, members[0].label(), theirs)
	}
	return nil
}

func errMisfit(e *entry, group, detail string, args ...any) error {
	return sqlerr.New(sqlerr.InvalidTableDefinition, `table "%s" does not fit colocation group "%s"`, e.Name, group).WithDetail(detail, args...)
}

// emptyPartition takes a partition's rows out of its table.
func (s *snapshot) emptyPartition(e *entry) {
	s.write(e.PartitionOf, s.get(e.PartitionOf).rows.without(e.ID))
}

// moveRows follows the replacement of a table by a partition, which attaches it, or the reverse, which detaches it.
func (s *snapshot) moveRows(old, now *entry) {
	switch {
	case old.partition == nil && now.partition != nil:
		s.write(now.PartitionOf, s.get(now.PartitionOf).rows.adopting(old.rows, 0, now.ID))
		s.write(now.ID, old.rows.emptied().finished())
	case old.partition != nil && now.partition == nil:
		rows := old.rows.adopting(s.get(old.PartitionOf).rows, old.ID, 0)
		s.edit(now.ID, func(e *entry) { e.rows = rows })
		s.emptyPartition(old)
	}
}
