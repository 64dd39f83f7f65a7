package txn

import (
	"encoding/binary"
	"time"

	iradix "github.com/hashicorp/go-immutable-radix/v2"

	"github.com/shoaldb/shoal/sql/catalog"
)

// firstUserID is where PostgreSQL's OIDs of user objects start. Those below are for system relations.
const firstUserID = 16384

// snapshot is the whole store as of one record. Its trees are persistent, so a
// copy can be changed, at a cost that does not grow with the store, until it is shared.
type snapshot struct {
	number uint64
	time   time.Time
	// nextID is the first that no node has reserved.
	nextID catalog.ID
	lineage
	// resident is the sum of that of the entries.
	resident int64

	entries *iradix.Tree[*entry]
	// index finds entries by their keys.
	index *iradix.Tree[catalog.ID]

	defaults defaults
}

// entry is something that has a name. It is immutable.
type entry struct {
	*definition
	// relation is nil for a database or schema. Of a partition's only the id and name count.
	relation  catalog.Relation
	partition *catalog.Partition
	// rows is a table's. A partition's are among its table's, and it keeps this only for its numbering.
	rows *rows
	keys [][]byte
	// counter is a sequence's, and claims are the latest that upserts have made on a table.
	counter *counter
	claims  *pastClaim
	stamps
}

// stamps are the records that last changed an entry. They tell a transaction whether it was overtaken.
type stamps struct {
	Defined uint64 `json:"defined"`
	Written uint64 `json:"written,omitempty"`
	// Repartitioned is when a table last gained a partition.
	Repartitioned uint64 `json:"repartitioned,omitempty"`
	// Secured is when its owner or privileges last changed.
	Secured   uint64 `json:"secured,omitempty"`
	Compacted uint64 `json:"compacted,omitempty"`
	Advanced  uint64 `json:"advanced,omitempty"`
	Claimed   uint64 `json:"claimed,omitempty"`
}

func (e *entry) table() *catalog.Table { return e.relation.(*catalog.Table) }

// label returns the entry as messages name it.
func (e *entry) label() string {
	word := string(e.Kind)
	if e.relation != nil {
		word = catalog.Noun(e.relation)
	}
	if e.relation != nil && e.relation.Describe().Name.Schema != defaultSchema {
		return word + " " + e.relation.Describe().Name.String()
	}
	return word + " " + e.Name
}

func emptySnapshot() *snapshot {
	s := &snapshot{nextID: firstUserID, entries: iradix.New[*entry](), index: iradix.New[catalog.ID]()}
	return s.withInitialRoles()
}

func key(id catalog.ID, suffix string) []byte {
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(suffix)), uint32(id)), suffix...)
}

// The keys of the index are an id, one of these, and more.
const (
	byName       = "n" // a parent, and a child's name
	byDependency = "d" // a relation, and the id of a view or partition that cannot outlive it
	byListKey    = "k" // a table, and a key of one of its list partitions
	byGroup      = "g" // a database, the name of a colocation group, a zero byte and a member's id
)

// draft returns a copy to change.
func (s *snapshot) draft() *snapshot {
	copied := *s
	return &copied
}

// get returns nil if nothing has the id.
func (s *snapshot) get(id catalog.ID) *entry {
	e, _ := s.entries.Get(key(id, ""))
	return e
}

// find returns nil if nothing has the key.
func (s *snapshot) find(key []byte) *entry {
	if id, found := s.index.Get(key); found {
		return s.get(id)
	}
	return nil
}

func (s *snapshot) findAll(prefix []byte) (found []*entry) {
	s.index.Root().WalkPrefix(prefix, func(_ []byte, id catalog.ID) bool {
		found = append(found, s.get(id))
		return false
	})
	return found
}

// child returns nil if parent has nothing by that name.
func (s *snapshot) child(parent catalog.ID, name string) *entry {
	return s.find(key(parent, byName+name))
}

// children are in the order of their names.
func (s *snapshot) children(parent catalog.ID) []*entry { return s.findAll(key(parent, byName)) }

// dependents returns what cannot outlive id: its children, its partitions and the views that read it.
func (s *snapshot) dependents(id catalog.ID) []*entry {
	return append(s.children(id), s.findAll(key(id, byDependency))...)
}

// segmentsInFiles returns those of every table that are not inline.
func (s *snapshot) segmentsInFiles() (segments []*catalog.Segment) {
	for _, e := range valuesOf(s.entries) {
		if e.rows == nil {
			continue
		}
		for _, h := range valuesOf(e.rows.segments) {
			if h.Path != "" {
				segments = append(segments, h.segment())
			}
		}
	}
	return segments
}

// edit replaces an entry that exists with an altered copy that has the same keys.
func (s *snapshot) edit(id catalog.ID, alter func(e *entry)) {
	e := *s.get(id)
	s.resident -= e.resident()
	alter(&e)
	s.resident += e.resident()
	s.entries, _, _ = s.entries.Insert(key(id, ""), &e)
}

func (s *snapshot) add(e *entry) {
	s.resident += e.resident()
	s.entries, _, _ = s.entries.Insert(key(e.ID, ""), e)
	for _, k := range e.keys {
		s.index, _, _ = s.index.Insert(k, e.ID)
	}
	if e.partition != nil {
		s.listPartition(e)
	}
}

func (s *snapshot) remove(e *entry) {
	s.resident -= e.resident()
	s.entries, _, _ = s.entries.Delete(key(e.ID, ""))
	for _, k := range e.keys {
		s.index, _, _ = s.index.Delete(k)
	}
	if e.partition != nil && s.get(e.PartitionOf) != nil {
		s.unlistPartition(e)
	}
}

// relationOf returns e's relation, completed if it is a partition's.
func (s *snapshot) relationOf(e *entry) catalog.Relation {
	if e.partition == nil {
		return s.withMembers(e)
	}
	table := s.withMembers(s.get(e.PartitionOf)).(*catalog.Table).Member(e.partition)
	table.Comment = e.Comment
	return table
}
