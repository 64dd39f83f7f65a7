package state

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// KeyExpression is the stored form of a part of a partition key that is not a column. Its Field gives its type.
type KeyExpression struct {
	block.Field
	Text  string             `json:"text"`
	Reads []catalog.ColumnID `json:"reads,omitempty"`
	Uses  []catalog.ID       `json:"uses,omitempty"`
}

// SetPartitioning takes how a table or a partition is divided, but not into what.
func (d *Definition) SetPartitioning(p catalog.Partitioning) {
	d.Strategy, d.PartitionBy, d.KeyExpressions = p.Strategy.String(), nil, nil
	d.AutoPartition, d.PartitionInterval, d.PartitionRetention = p.Automatic, p.Interval, p.Retention
	for _, part := range p.Key {
		d.PartitionBy = append(d.PartitionBy, part.Column)
		if part.Column == 0 {
			d.KeyExpressions = append(d.KeyExpressions, KeyExpression{block.FieldOf(catalog.Column{Type: part.Type}), part.Expression, part.Reads, part.Uses})
		}
	}
}

// partitioning reverses SetPartitioning.
func (d *Definition) partitioning() (p catalog.Partitioning, err error) {
	p = catalog.Partitioning{Automatic: d.AutoPartition, Interval: d.PartitionInterval, Retention: d.PartitionRetention}
	for p.Strategy.String() != d.Strategy {
		if p.Strategy == catalog.ByHash {
			return p, sqlerr.Unsupported(`the stored partitioning of "%s"`, d.Name)
		}
		p.Strategy++
	}
	computed := d.KeyExpressions
	for i := 0; i < len(d.PartitionBy) && err == nil; i++ {
		part := catalog.KeyPart{Column: d.PartitionBy[i]}
		if part.Column == 0 && len(computed) > 0 {
			part.Expression, part.Reads, part.Uses = computed[0].Text, computed[0].Reads, computed[0].Uses
			part.Type, err = computed[0].Type()
			computed = computed[1:]
		}
		p.Key = append(p.Key, part)
	}
	return p, err
}

// HasFormat1Partitioning reports whether a node that reads only format 1 would know where d's rows go, and for how long.
func (d *Definition) HasFormat1Partitioning() bool {
	plain := d.Strategy == catalog.ByList.String() || d.Strategy == catalog.ByRange.String() && len(d.PartitionBy) == 1 && !d.AutoPartition
	return d.Strategy == "" || plain && d.Kind == KindTable && d.KeyExpressions == nil && d.PartitionRetention == catalog.Period{}
}

// Partitioning returns the level beneath a table or a partition.
func (e *Entry) Partitioning() *catalog.Partitioning {
	if e.Partition != nil {
		return &e.Partition.Partitioning
	}
	return &e.Table().Partitioning
}

// Root returns the table that has the rows of a table or partition. That is nil for a partition whose ancestors are being dropped.
func (s *Snapshot) Root(e *Entry) *Entry {
	for e != nil && e.Partition != nil {
		e = s.Get(e.PartitionOf)
	}
	return e
}

// upFrom yields a partition and those that it is in. For anything else it yields nothing.
func (s *Snapshot) upFrom(id catalog.ID) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for e := s.Get(id); e != nil && e.Partition != nil; e = s.Get(e.PartitionOf) {
			if !yield(e) {
				return
			}
		}
	}
}

// levelOf returns as much of a partitioned table or partition as it takes to read and order its bounds, or nil if it has no root.
func (s *Snapshot) levelOf(id catalog.ID) *catalog.Table {
	e := s.Get(id)
	root := s.Root(e)
	if root == nil || e.Strategy == "" {
		return nil
	}
	level := *root.Table()
	level.ID, level.Partitioning = id, *e.Partitioning()
	return &level
}

func listKey(table *catalog.Table, values []types.Value) []byte {
	return catalog.AppendKey(key(table.ID, byListKey), table.KeyTypes(table.Partitioning.Key), values)
}

func groupKey(database catalog.ID, group string) []byte { return key(database, byGroup+group+"\x00") }

// decodePartition gives a new entry its partition, and the keys that find it.
func (s *Snapshot) decodePartition(e *Entry, beneath catalog.Partitioning) (err error) {
	level := s.levelOf(e.PartitionOf)
	if level == nil {
		return ErrGone(e.PartitionOf)
	}
	e.Partition = &catalog.Partition{ID: e.ID, Name: e.Table().Name, Buckets: e.Buckets, Partitioning: beneath}
	e.Partition.Columns, e.Partition.Checks, e.Partition.Verified = e.own()
	e.Partition.Bound, err = block.DecodeBound(level, e.Bound)
	for _, listed := range e.Partition.Bound.Keys {
		e.keys = append(e.keys, listKey(level, listed))
	}
	return err
}

// placeOf returns where p is, or belongs, in a table's partitions.
func placeOf(table *catalog.Table, p *catalog.Partition) int {
	place, _ := slices.BinarySearchFunc(table.Partitioning.Partitions, p, table.ComparePartitions())
	return place
}

func (s *Snapshot) listPartition(e *Entry)   { s.splice(e, 0, e.Partition) }
func (s *Snapshot) unlistPartition(e *Entry) { s.splice(e, 1) }

// splice replaces so many partitions at e's place in its level by others.
func (s *Snapshot) splice(e *Entry, removed int, added ...*catalog.Partition) {
	if level := s.levelOf(e.PartitionOf); level != nil {
		all, place := level.Partitioning.Partitions, placeOf(level, e.Partition)
		s.setPartitions(level.ID, slices.Concat(all[:place], added, all[place+removed:]))
		if parent := s.Get(level.ID); parent.Partition != nil {
			s.splice(parent, 1, parent.Partition)
		}
	}
}

// setPartitions leaves the levels above as they were.
func (s *Snapshot) setPartitions(id catalog.ID, all []*catalog.Partition) {
	s.edit(id, func(parent *Entry) {
		if parent.Partition != nil {
			parent.Partition = new(*parent.Partition)
		} else {
			parent.Relation = new(*parent.Table())
		}
		parent.Partitioning().SetPartitions(all)
	})
}

// listAll gives a table or partition, and those beneath it, their lists. children has the ids in each.
func (s *Snapshot) listAll(id catalog.ID, children map[catalog.ID][]catalog.ID) {
	var all []*catalog.Partition
	for _, child := range children[id] {
		s.listAll(child, children)
		all = append(all, s.Get(child).Partition)
	}
	if all != nil {
		slices.SortFunc(all, s.levelOf(id).ComparePartitions())
		s.setPartitions(id, all)
	}
}

// Holder returns the partition of a table that holds all the keys of an automatic bound, or nil.
func (s *Snapshot) Holder(table *catalog.Table, bound catalog.Bound) *catalog.Partition {
	if bound.Keys != nil {
		if e := s.find(listKey(table, bound.Keys[0])); e != nil {
			return e.Partition
		}
		return table.Partitioning.Default()
	}
	keyTypes, other := table.KeyTypes(table.Partitioning.Key), s.overlapped(table, &catalog.Partition{Bound: bound})
	if other == nil {
		return table.Partitioning.Default()
	} else if other.Bound.From.Compare(keyTypes, bound.From) > 0 || other.Bound.To.Compare(keyTypes, bound.To) < 0 {
		return nil
	}
	return other
}

// checkPartition refuses a partition, which is not in s yet, that does not fit beside its table's others.
func (s *Snapshot) checkPartition(e *Entry) error {
	table, bound := s.levelOf(e.PartitionOf), e.Partition.Bound
	switch level, group := &table.Partitioning, table.Distribution.Group; {
	case group != "" && e.Buckets != table.Distribution.Buckets:
		return errMisfit(e, group, "It has %d buckets, and the group has %d.", e.Buckets, table.Distribution.Buckets)
	case bound.Default && level.Default() != nil:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `partition "%s" conflicts with existing default partition "%s"`, e.Name, level.Default().Name.Name)
	case bound.Default:
		return nil
	case level.Strategy == catalog.ByRange && bound.From.Compare(table.KeyTypes(level.Key), bound.To) >= 0:
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `empty range bound specified for partition "%s"`, e.Name)
	case level.Strategy == catalog.ByHash:
		for _, other := range level.Partitions {
			if theirs := other.Bound.Modulus; max(theirs, bound.Modulus)%min(theirs, bound.Modulus) != 0 {
				return sqlerr.New(sqlerr.InvalidObjectDefinition, "every hash partition modulus must be a factor of the next larger modulus").
					WithDetail(`The new modulus is %d, and that of partition "%s" is %d.`, bound.Modulus, other.Name.Name, theirs)
			}
		}
	}
	if other := s.overlapped(table, e.Partition); other != nil {
		return sqlerr.New(sqlerr.InvalidObjectDefinition, `partition "%s" would overlap partition "%s"`, e.Name, other.Name.Name)
	}
	return nil
}

// overlapped returns one of a table's partitions, other than the default, that has some key of p's, or nil.
func (s *Snapshot) overlapped(table *catalog.Table, p *catalog.Partition) *catalog.Partition {
	level, bound := &table.Partitioning, p.Bound
	for _, listed := range bound.Keys {
		if other := s.find(listKey(table, listed)); other != nil {
			return other.Partition
		}
	}
	switch all := level.Bounded(); level.Strategy {
	case catalog.ByRange:
		keyTypes, place := table.KeyTypes(level.Key), placeOf(table, p)
		for _, other := range all[max(place-1, 0):min(place+1, len(all))] {
			if bound.From.Compare(keyTypes, other.Bound.To) < 0 && other.Bound.From.Compare(keyTypes, bound.To) < 0 {
				return other
			}
		}
	case catalog.ByHash:
		for _, other := range all {
			if lesser := min(bound.Modulus, other.Bound.Modulus); bound.Remainder%lesser == other.Bound.Remainder%lesser {
				return other
			}
		}
	}
	return nil
}

// checkGroup refuses a table, which is not in s yet, that differs from the others of its colocation group.
func (s *Snapshot) checkGroup(e *Entry) error {
	table, group := e.Table(), e.ColocateWith
	for p := range table.Partitioning.All() {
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

// notePartitionWritten stamps a partition, and those that it is in.
func (s *Snapshot) notePartitionWritten(id catalog.ID) {
	for p := range s.upFrom(id) {
		if p.Written != s.Number {
			s.write(p.ID, p.Rows)
		}
	}
}

// holding returns a test of whether a tablet's partition is e, or beneath it.
func holding(e *Entry) func(catalog.ID) bool {
	return func(id catalog.ID) bool { return id == e.ID || e.Partitioning().Partition(id) != nil }
}

// emptyPartition takes a partition's rows out of its root, if it still has one.
func (s *Snapshot) emptyPartition(e *Entry) {
	if root := s.Root(e); root != nil {
		s.write(root.ID, root.Rows.without(holding(e)))
		s.notePartitionWritten(e.PartitionOf)
	}
}

// moveRows follows the replacement of a table by a partition, which attaches it, or the reverse, which detaches it.
func (s *Snapshot) moveRows(old, now *Entry) {
	switch {
	case old.Partition == nil && now.Partition != nil:
		root := s.Root(now)
		s.write(root.ID, root.Rows.adopting(old.Rows, func(catalog.ID) bool { return true }, 0, now.ID))
		s.write(now.ID, old.Rows.emptied().finished())
		s.notePartitionWritten(now.PartitionOf)
	case old.Partition != nil && now.Partition == nil:
		rows := old.Rows.adopting(s.Root(old).Rows, holding(old), old.ID, 0)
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

// PartitionContents returns the part of its root's contents that a partition has.
func (s *Snapshot) PartitionContents(e *Entry) *catalog.Contents {
	ids, keys := []catalog.ID{e.ID}, e.Partition.Bound.Keys
	for p := range e.Partitioning().All() {
		ids = append(ids, p.ID)
	}
	slices.Sort(ids)
	contents := s.Root(e).Rows.Contents().InPartitions(ids)
	for _, id := range s.Get(e.PartitionOf).PartitionBy {
		if stats, known := contents.Stats[id]; known && len(keys) > 0 {
			stats.Distinct = min(stats.Distinct, float64(len(keys)))
			contents.Stats[id] = stats
		}
	}
	return contents
}

// ExpiringTables returns those, in any database, whose partitions have a retention.
func (s *Snapshot) ExpiringTables() []*Entry { return s.findAll(key(0, byRetention)) }
