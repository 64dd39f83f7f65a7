// Package state is what a store contains as of one commit record, and the rules for getting to the next. It does no I/O.
//
// A Snapshot has an Entry for everything with a name: its stored Definition and, for a table, its Rows. Snapshots are
// persistent radix trees, so a new version shares all but the paths that changed. A Change is one step between two
// versions. The same code applies it inside its transaction, validates it at commit, and replays it on every node.
//
// Concurrency control is optimistic, and the first committer wins. Each entry is stamped with the records that last
// changed it, and Proposal.Rebase applies a transaction's changes to a later snapshot unless the stamps show a conflict.
//
// All that is reachable from a snapshot is immutable and safe for concurrent use, exported fields included. Only the
// owner of a Draft may Apply changes to it, and only until it shares it. To edit a Definition, copy it first.
// The JSON of Record and Checkpoint is the stored format: see docs/storage-format.md.
package state

import (
	"encoding/binary"
	"iter"
	"time"

	iradix "github.com/hashicorp/go-immutable-radix/v2"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/storage/envelope"
	"github.com/shoaldb/shoal/storage/leader"
)

// Named returns nil if no relation has the name.
func (s *Snapshot) Named(database catalog.ID, name catalog.Name) *Entry {
	if schema := s.Child(database, name.Schema); schema != nil {
		return s.Child(schema.ID, name.Name)
	}
	return nil
}

// firstUserID is where PostgreSQL's OIDs of user objects start. Those below are for system relations.
const firstUserID = 16384

// Snapshot is the whole store as of one record. Its trees are persistent, so a
// Draft can be changed, at a cost that does not grow with the store, until it is shared.
type Snapshot struct {
	// Number and Time are those of the record.
	Number uint64
	Time   time.Time
	// Format is what a process must be able to read to use the store. It never falls.
	Format int
	// Term says which node leads.
	Term leader.Term
	// nextID is the first that no node has reserved.
	nextID catalog.ID
	lineage
	// Footprint is the sum of those of the entries.
	Footprint

	entries *iradix.Tree[*Entry]
	// index finds entries by their keys.
	index *iradix.Tree[catalog.ID]

	defaults defaults
	journal  journal

	// base is set in a working snapshot. deferring then has the tables whose Rows are deferred.
	base      *Snapshot
	deferring []catalog.ID
}

// Entry is something that has a name. It is immutable.
type Entry struct {
	*Definition
	// Relation is nil for a database or schema. Of a partition's only the id and name count.
	Relation  catalog.Relation
	Partition *catalog.Partition
	// Rows is a table's. A partition's are among its table's, and it keeps this only for its numbering.
	Rows *Rows
	keys [][]byte
	// Counter is a sequence's, and claims are the latest that upserts have made on a table.
	Counter *Counter
	claims  *pastClaim
	// appended is set in a working snapshot if those appends are all that the transaction has done to a table of its base.
	appended *list[*Addition]
	stamps
}

// stamps are the records that last changed an entry. They tell a transaction whether another got there first.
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

// Table returns the relation of an entry that has Rows.
func (e *Entry) Table() *catalog.Table { return e.Relation.(*catalog.Table) }

// Label returns the entry as messages name it.
func (e *Entry) Label() string {
	word := string(e.Kind)
	if e.Relation != nil {
		word = catalog.Noun(e.Relation)
	}
	if e.Relation != nil && e.Relation.Describe().Name.Schema != DefaultSchema {
		return word + " " + e.Relation.Describe().Name.String()
	}
	return word + " " + e.Name
}

// Empty returns the snapshot before the first record.
func Empty() *Snapshot {
	s := &Snapshot{Format: envelope.OldestFormat, nextID: firstUserID, entries: iradix.New[*Entry](), index: iradix.New[catalog.ID]()}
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

// Draft returns a copy to change.
func (s *Snapshot) Draft() *Snapshot {
	copied := *s
	return &copied
}

// Get returns nil if nothing has the id.
func (s *Snapshot) Get(id catalog.ID) *Entry {
	e, _ := s.entries.Get(key(id, ""))
	return e
}

// find returns nil if nothing has the key.
func (s *Snapshot) find(key []byte) *Entry {
	if id, found := s.index.Get(key); found {
		return s.Get(id)
	}
	return nil
}

func (s *Snapshot) findAll(prefix []byte) (found []*Entry) {
	s.index.Root().WalkPrefix(prefix, func(_ []byte, id catalog.ID) bool {
		found = append(found, s.Get(id))
		return false
	})
	return found
}

// Child returns nil if parent has nothing by that name.
func (s *Snapshot) Child(parent catalog.ID, name string) *Entry {
	return s.find(key(parent, byName+name))
}

// Children are in the order of their names.
func (s *Snapshot) Children(parent catalog.ID) []*Entry { return s.findAll(key(parent, byName)) }

// Dependents returns what cannot outlive id: its children, its partitions and the views that read it.
func (s *Snapshot) Dependents(id catalog.ID) []*Entry {
	return append(s.Children(id), s.Users(id)...)
}

// SegmentsInFiles returns those of every table that are not inline.
func (s *Snapshot) SegmentsInFiles() (segments []*catalog.Segment) {
	for _, e := range valuesOf(s.entries) {
		if e.Rows == nil {
			continue
		}
		for _, h := range e.Rows.All() {
			if h.Path != "" {
				segments = append(segments, h.Described())
			}
		}
	}
	return segments
}

// edit replaces an entry that exists with an altered copy that has the same keys.
func (s *Snapshot) edit(id catalog.ID, alter func(e *Entry)) {
	e := *s.Get(id)
	e.appended = nil
	alter(&e)
	s.put(&e)
	s.journal.note(s.Number, id)
}

// put stores an entry under its id, and leaves the index alone.
func (s *Snapshot) put(e *Entry) {
	var old *Entry
	s.entries, old, _ = s.entries.Insert(key(e.ID, ""), e)
	s.exchange(old.footprint(), e.footprint())
}

func (s *Snapshot) add(e *Entry) {
	s.addUnlisted(e)
	if e.Partition != nil {
		s.listPartition(e)
	}
}

// addUnlisted is add, but leaves a partition out of its table's list.
func (s *Snapshot) addUnlisted(e *Entry) {
	s.put(e)
	for _, k := range e.keys {
		s.index, _, _ = s.index.Insert(k, e.ID)
	}
}

func (s *Snapshot) remove(e *Entry) {
	s.exchange(e.footprint(), Footprint{})
	s.entries, _, _ = s.entries.Delete(key(e.ID, ""))
	for _, k := range e.keys {
		s.index, _, _ = s.index.Delete(k)
	}
	if e.Partition != nil && s.Get(e.PartitionOf) != nil {
		s.unlistPartition(e)
	}
}

// RelationOf returns e's relation, completed if it is a partition's.
func (s *Snapshot) RelationOf(e *Entry) catalog.Relation {
	if e.Partition == nil {
		return s.withMembers(e)
	}
	table := s.withMembers(s.Get(e.PartitionOf)).(*catalog.Table).Member(e.Partition)
	table.Comment = e.Comment
	return table
}

// Users returns what needs id and is not its child: views, partitions, indexes, and tables that use a sequence or an enum.
func (s *Snapshot) Users(id catalog.ID) []*Entry { return s.findAll(key(id, byDependency)) }

// CompactableTables yields, by id, the tables that compaction might improve. None is a partition.
func (s *Snapshot) CompactableTables() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		s.entries.Root().Walk(func(_ []byte, e *Entry) bool { return e.Kind == KindTable && !e.Rows.isSmall() && !yield(e) })
	}
}
