// Package lock is the table of locks that the leader keeps for the whole cluster. It is a state machine: it does no I/O,
// reads no clock and never blocks. Package txn carries requests to it, and fences commits by its epoch.
//
// Every lock is a mode on a set of numbers within a resource: ids of a table's rows, hashes of a key's values, or the
// keys of advisory locks. A request for several locks is granted whole, and requests that conflict go in order of arrival.
//
// Waiting for a holder is a hard edge of the waits-for graph, and a request that would close a cycle of those is refused.
// Waiting out of fairness, or for a conflict that is only possible, is a soft edge. It gives way if it is on a cycle.
package lock

import "github.com/shoaldb/shoal/sql/catalog"

// Mode is one of PostgreSQL's modes of a table lock, under its number there. Other locks borrow those that conflict alike.
type Mode uint8

// The modes.
const (
	AccessShare Mode = iota + 1
	RowShare
	RowExclusive
	ShareUpdateExclusive
	Share
	ShareRowExclusive
	Exclusive
	AccessExclusive
)

// conflicts has a row and a column for each mode, in order.
var conflicts = [...]string{
	".......X",
	"......XX",
	"....XXXX",
	"...XXXXX",
	"..XX.XXX",
	"..XXXXXX",
	".XXXXXXX",
	"XXXXXXXX",
}

// Conflicts reports whether two owners cannot have one thing in the two modes.
func (m Mode) Conflicts(other Mode) bool { return conflicts[m-1][other-1] == 'X' }

// String returns the name that pg_locks gives the mode.
func (m Mode) String() string {
	return [...]string{"AccessShare", "RowShare", "RowExclusive", "ShareUpdateExclusive", "Share", "ShareRowExclusive", "Exclusive", "AccessExclusive"}[m-1] + "Lock"
}

// Kind says what a resource's numbers mean.
type Kind uint8

// The kinds. They are bits, so that a Kind can also be a set of them.
const (
	// Relation is an object of the catalog. It is locked whole.
	Relation Kind = 1 << iota
	// Rows are those of a table that is no partition, by their ids.
	Rows
	// Keys are the hashes of the values of a table's unique keys.
	Keys
	// Names are the hashes of the names within a schema, a database or the store.
	Names
	// Rights are an object's owner and privileges, which change apart from its definition. They are locked whole.
	Rights
	// Advisory locks are a database's. Their Part counts the integers that name one.
	Advisory
	// Turn holds back others' requests for a table's rows and keys, so that a statement that has lost them can run again and win.
	Turn

	AnyKind = 1<<iota - 1
)

// Resource is a space of things to lock.
type Resource struct {
	Kind   Kind
	Object catalog.ID
	Part   uint32
}

// Lock is a mode on some of a resource.
type Lock struct {
	Resource
	Mode Mode
	// Set is nil for the whole resource.
	Set Set
	// Approximate says that it covers more than its owner needs, and that the log will catch a true conflict. Its edges are soft.
	Approximate bool
	// Session has it outlast its transaction.
	Session bool
}

func (l Lock) conflictsWith(other Lock) bool {
	return l.Resource == other.Resource && l.Mode.Conflicts(other.Mode) && l.Set.overlaps(other.Set)
}

// Owner is a session, for one stretch of time in which it holds locks.
type Owner struct {
	// Node names a run of a process, which never gives out an ID twice.
	Node     string
	ID       uint64
	PID      int32
	Database catalog.ID
}

// Request asks for locks, all or none.
type Request struct {
	Locks []Lock
	// Serial is positive, and rises with each of an owner's requests. A rollback to a savepoint releases by it.
	Serial int
	// NoWait has it refused where it would have to wait. It does not heed a Turn.
	NoWait bool
}

// Status is what has become of a request.
type Status uint8

// The statuses.
const (
	Granted Status = iota + 1
	Waiting
	Refused
	Deadlocked
)

// Entry describes a lock that is held or awaited. Only an advisory one has a Set, which is of one key.
type Entry struct {
	Owner Owner
	Lock
	// Blockers is nil if it is held, and otherwise has the PIDs of those that its request waits for.
	Blockers []int32
}
