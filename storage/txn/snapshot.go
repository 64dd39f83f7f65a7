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

	entries *iradix.Tree[*entry]     // by id
	names   *iradix.Tree[catalog.ID] // by parent and name
	readers *iradix.Tree[catalog.ID] // views, by what they read and their own id
}

// entry is something that has a name. It is immutable.
type entry struct {
	*definition
	relation catalog.Relation // nil for a database or schema
	rows     *rows            // nil but for a table
	// These are the records that last changed the definition, and the rows.
	defined, written uint64
}

// label returns the entry as messages name it.
func (e *entry) label() string {
	if e.relation == nil {
		return string(e.Kind) + " " + e.Name
	}
	if name := e.relation.Describe().Name; name.Schema != defaultSchema {
		return string(e.Kind) + " " + name.String()
	}
	return string(e.Kind) + " " + e.Name
}

func emptySnapshot() *snapshot {
	return &snapshot{nextID: firstUserID, entries: iradix.New[*entry](), names: iradix.New[catalog.ID](), readers: iradix.New[catalog.ID]()}
}

func key(id catalog.ID, suffix string) []byte {
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(suffix)), uint32(id)), suffix...)
}

func readerKey(read, view catalog.ID) []byte {
	return binary.BigEndian.AppendUint32(key(read, ""), uint32(view))
}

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

// child returns nil if parent has nothing by that name.
func (s *snapshot) child(parent catalog.ID, name string) *entry {
	if id, found := s.names.Get(key(parent, name)); found {
		return s.get(id)
	}
	return nil
}

// children are in the order of their names.
func (s *snapshot) children(parent catalog.ID) []*entry { return s.beneath(s.names, parent) }

// dependents returns what cannot outlive id: its children, and the views that read it.
func (s *snapshot) dependents(id catalog.ID) []*entry {
	return append(s.children(id), s.beneath(s.readers, id)...)
}

func (s *snapshot) beneath(index *iradix.Tree[catalog.ID], id catalog.ID) (found []*entry) {
	index.Root().WalkPrefix(key(id, ""), func(_ []byte, id catalog.ID) bool {
		found = append(found, s.get(id))
		return false
	})
	return found
}

// update replaces an entry with one of the same definition.
func (s *snapshot) update(e *entry) { s.entries, _, _ = s.entries.Insert(key(e.ID, ""), e) }

func (s *snapshot) add(e *entry) {
	s.update(e)
	s.names, _, _ = s.names.Insert(key(e.Parent, e.Name), e.ID)
	for _, read := range e.Reads {
		s.readers, _, _ = s.readers.Insert(readerKey(read, e.ID), e.ID)
	}
}

func (s *snapshot) remove(e *entry) {
	s.entries, _, _ = s.entries.Delete(key(e.ID, ""))
	s.names, _, _ = s.names.Delete(key(e.Parent, e.Name))
	for _, read := range e.Reads {
		s.readers, _, _ = s.readers.Delete(readerKey(read, e.ID))
	}
}
