package statement

import (
	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
)

// Edit is a step that changes the catalog.
type Edit interface {
	Step
	edit()
}

type anEdit struct{}

func (anEdit) step() {}
func (anEdit) edit() {}

// Create adds a relation that has its id, and whose name is free.
type Create struct {
	anEdit
	Relation catalog.Relation
	// OnCommit is set only for a temporary table.
	OnCommit OnCommit
}

// OnCommit is what happens to a temporary table at the end of each transaction.
type OnCommit uint8

// The actions.
const (
	KeepRows OnCommit = iota
	DeleteRows
	DropTable
)

// Replace puts an edited copy in the place of a relation, unless an earlier step has dropped that.
type Replace struct {
	anEdit
	Relation catalog.Relation
}

// Drop removes relations or schemas. What depends on them has not been checked.
type Drop struct {
	anEdit
	IDs     []catalog.ID
	Cascade bool
}

// Truncate empties a table.
type Truncate struct {
	anEdit
	Table catalog.ID
	// Rearranges says that the statement goes on to write the same values again.
	Rearranges bool
}

// Inspect says that the statement holds only for the rows that a table has now, so it conflicts with whatever else writes that.
type Inspect struct {
	anEdit
	Table catalog.ID
}

// Restart has a sequence go on from Value, or if that is nil, from where it stands.
type Restart struct {
	anEdit
	Sequence catalog.ID
	Value    *int64
}

// SetBuckets changes the number of buckets that a table's new partitions get, or that an empty table has.
type SetBuckets struct {
	anEdit
	Table   catalog.ID
	Buckets int
}

// CreatePartition adds an empty partition whose name is free.
type CreatePartition struct {
	anEdit
	Table catalog.ID
	// Partition has its id, and no rules of its own yet. Its Buckets is 0 for the table's number.
	Partition *catalog.Partition
	OnCommit  OnCommit
}

// Attach makes a table a partition of another.
type Attach struct {
	anEdit
	Table, Partition catalog.ID
	Bound            catalog.Bound
	// Emptied leaves the partition without rows, since its blocks do not have the table's layout.
	Emptied bool
}

// Detach makes a partition a table.
type Detach struct {
	anEdit
	Table, Partition catalog.ID
}

// Restore gives a table the definition and rows that one had at a moment, and creates it if need be.
type Restore struct {
	anEdit
	Name catalog.Name
	// Source is the table's id at that moment.
	Source catalog.ID
	Moment string
}

// Comment describes an object, or unless Column is 0, one of its columns. Empty text removes the comment.
type Comment struct {
	anEdit
	Object catalog.ID
	Column catalog.ColumnID
	Text   string
}

// CreateSchema adds a schema.
type CreateSchema struct {
	anEdit
	Name  string
	Owner catalog.ID
}

// RenameSchema renames one.
type RenameSchema struct {
	anEdit
	ID   catalog.ID
	Name string
}

// CreateDatabase adds an empty database.
type CreateDatabase struct {
	anEdit
	Name  string
	Owner catalog.ID
	// Collation is empty for code point order.
	Collation string
}

// DropDatabase removes a database that nobody is connected to. With Force its sessions are ended first.
type DropDatabase struct {
	anEdit
	Database *access.Object
	Force    bool
}

// RestoreDatabase brings back the dropped database that had a name at a moment.
type RestoreDatabase struct {
	anEdit
	Name, Moment string
}

// RenameDatabase renames a database that nobody is connected to.
type RenameDatabase struct {
	anEdit
	Database *access.Object
	Name     string
}

// Configure stores or removes a setting's default.
type Configure struct {
	anEdit
	// Role and Database say for whose sessions; 0 is all.
	Role, Database catalog.ID
	// Assignment has no name for RESET ALL.
	Assignment
	// System marks ALTER SYSTEM, which a read-only transaction may run: or a default of read-only could not be taken back.
	System bool
}

// ChangeWorkloadGroup creates a workload group, drops it, or sets some of its options.
type ChangeWorkloadGroup struct {
	anEdit
	Name         string
	Create, Drop bool
	Options      map[string]string
	// Tolerant is IF EXISTS or IF NOT EXISTS.
	Tolerant bool
}

// Administer changes roles, owners or privileges. An access.Admin allows or refuses each change as it is made,
// since what the next one takes depends on it.
type Administer struct {
	anEdit
	Change access.Change
}
