// Package state is what a store contains as of one commit record, and the rules for getting to the next. It does no I/O.
//
// A Snapshot has an Entry for everything with a name: its stored Definition and, for a table, its Rows. Snapshots are
// persistent radix trees, so a new version shares all but the paths that changed. A Change is one step between two
// versions. The same code applies it inside its transaction, validates it at commit, and replays it on every node.
//
// Beneath the trees lie the pages of the checkpoint that a node started from, in which small tables stay compressed until they are used.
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
	"slices"
	"strings"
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

	// entries has nil for one that has been removed, if it is among the paged.
	entries *iradix.Tree[*Entry]
	// index finds entries by their keys.
	index *iradix.Tree[catalog.ID]
	paged *pagedEntries
	// compactable has the ids of the tables that are not small. A working snapshot does not keep it up.
	compactable *iradix.Tree[catalog.ID]

	defaults  defaults
	workloads workloads
	journal   journal
	// subscriptions are outside the entries, since each is replaced several times a second.
	subscriptions *subscriptions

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
	// Rows is a table's. A partition's are among its root's, and it keeps this only for its numbering.
	Rows *Rows
	keys [][]byte
	// Counter is a sequence's, and claims are the latest that have been made on a table's keys.
	Counter *Counter
	claims  *pastClaim
	// appended is set in a working snapshot if those appends are all that the transaction has done to a table of its base.
	appended *list[*Addition]
	// shaped, unless 0, is what Defined was before the definition changed in nothing but its comments.
	shaped uint64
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
	if e.Relation != nil && e.Kind != KindExtension && e.Relation.Describe().Name.Schema != DefaultSchema {
		return word + " " + e.Relation.Describe().Name.String()
	}
	return word + " " + e.Name
}

// Empty returns the snapshot before the first record.
func Empty() *Snapshot {
	s := &Snapshot{Format: envelope.OldestFormat, nextID: firstUserID, entries: iradix.New[*Entry](), index: iradix.New[catalog.ID](), paged: &pagedEntries{}}
	s.compactable, s.subscriptions = iradix.New[catalog.ID](), &subscriptions{}
	return s.withInitialRoles()
}

func key(id catalog.ID, suffix string) []byte {
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(suffix)), uint32(id)), suffix...)
}

// The keys of the index are an id, one of these, and more.
const (
	byName       = "n" // a parent, and a child's name
	byDependency = "d" // a relation, and the id of a view or the like that cannot outlive it
	byPartition  = "p" // a table, and the id of one of its partitions
	byListKey    = "k" // a table, and a key of one of its list partitions
	byGroup      = "g" // a database, the name of a colocation group, a zero byte and a member's id
	byRetention  = "r" // 0, and the id of a table whose partitions expire
)

func dependencyKey(needed, user catalog.ID) []byte {
	return append(key(needed, byDependency), key(user, "")...)
}

// Draft returns a copy to change.
func (s *Snapshot) Draft() *Snapshot {
	copied := *s
	return &copied
}

// Get returns nil if nothing has the id.
func (s *Snapshot) Get(id catalog.ID) *Entry {
	if e, found := s.entries.Get(key(id, "")); found {
		return e
	}
	return s.paged.get(id)
}

// find returns nil if nothing has the key.
func (s *Snapshot) find(key []byte) *Entry {
	if id, found := s.index.Get(key); found {
		return s.Get(id)
	}
	if keys := s.paged.keysFrom(key); len(keys) > 0 && keys[0].key == string(key) {
		return s.withKey(keys[0])
	}
	return nil
}

// withKey returns the entry that a key of the pages leads to, unless that has lost the key since.
func (s *Snapshot) withKey(k slotKey) *Entry {
	e := s.Get(k.id)
	if e == nil || !slices.ContainsFunc(e.keys, func(own []byte) bool { return string(own) == k.key }) {
		return nil
	}
	return e
}

// findAll returns the entries whose keys have a prefix, in the order of those.
func (s *Snapshot) findAll(prefix []byte) (found []*Entry) {
	paged := s.paged.keysFrom(prefix)
	takePagedWhile := func(wanted func(key string) bool) {
		for ; len(paged) > 0 && wanted(paged[0].key); paged = paged[1:] {
			if e := s.withKey(paged[0]); e != nil {
				found = append(found, e)
			}
		}
	}
	s.index.Root().WalkPrefix(prefix, func(own []byte, id catalog.ID) bool {
		takePagedWhile(func(key string) bool { return key < string(own) })
		if len(paged) > 0 && paged[0].key == string(own) {
			paged = paged[1:]
		}
		found = append(found, s.Get(id))
		return false
	})
	takePagedWhile(func(key string) bool { return strings.HasPrefix(key, string(prefix)) })
	return found
}

// unpaged yields, by id, the entries of the snapshot's own tree.
func (s *Snapshot) unpaged() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		s.entries.Root().Walk(func(_ []byte, e *Entry) bool { return e != nil && !yield(e) })
	}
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
	add := func(e *Entry) {
		for _, h := range e.Rows.All() {
			if h.Path != "" {
				segments = append(segments, h.Described())
			}
		}
	}
	for e := range s.unpaged() {
		if e.Rows != nil {
			add(e)
		}
	}
	for _, paged := range s.unchangedSlots() {
		if paged.Files {
			add(s.paged.decode(paged))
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
	if s.base == nil {
		s.setCompactable(e.ID, e.Kind == KindTable && !e.Rows.isSmall())
	}
}

func (s *Snapshot) setCompactable(id catalog.ID, is bool) {
	switch _, was := s.compactable.Get(key(id, "")); {
	case is && !was:
		s.compactable, _, _ = s.compactable.Insert(key(id, ""), id)
	case was && !is:
		s.compactable, _, _ = s.compactable.Delete(key(id, ""))
	}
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
	var old *Entry
	if s.paged.slotOf(e.ID) != nil {
		s.entries, old, _ = s.entries.Insert(key(e.ID, ""), nil)
	} else {
		s.entries, old, _ = s.entries.Delete(key(e.ID, ""))
	}
	s.exchange(old.footprint(), Footprint{})
	s.setCompactable(e.ID, false)
	for _, k := range e.keys {
		s.index, _, _ = s.index.Delete(k)
	}
	if e.Partition != nil {
		s.unlistPartition(e)
	}
}

// RelationOf returns e's relation, completed if it is a partition's.
func (s *Snapshot) RelationOf(e *Entry) catalog.Relation {
	if e.Partition == nil {
		return s.withTypes(e)
	}
	table := s.RelationOf(s.Get(e.PartitionOf)).(*catalog.Table).Member(e.Partition)
	table.Comment = e.Comment
	return table
}

// Users returns what needs id and is not its child: views, partitions, indexes, and tables that use a sequence or a type.
func (s *Snapshot) Users(id catalog.ID) []*Entry {
	return append(s.OtherUsers(id), s.findAll(key(id, byPartition))...)
}

// OtherUsers is Users less a table's partitions, in a time that does not grow with their number.
func (s *Snapshot) OtherUsers(id catalog.ID) []*Entry { return s.findAll(key(id, byDependency)) }

// CompactableTables yields, by id, the tables that compaction might improve. None is a partition.
func (s *Snapshot) CompactableTables() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		s.compactable.Root().Walk(func(_ []byte, id catalog.ID) bool { return !yield(s.Get(id)) })
	}
}
