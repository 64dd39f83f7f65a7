package bind

import "github.com/shoaldb/shoal/sql/catalog"

// Steps is a statement whose later part can be bound only once the first has run.
type Steps struct {
	Tag   string
	First Statement
	Next  func(Context) (Statement, error)
	// As, unless 0, is the role for which the later part is bound and run.
	As catalog.ID
}

// Create makes sequences, indexes or enums whose names are free.
type Create struct {
	Tag       string
	Relations []catalog.Relation
}

// Restart has a sequence go on from Value, or if that is nil, from where it stands.
type Restart struct {
	Sequence catalog.ID
	Value    *int64
}

// CreateDatabase makes an empty database.
type CreateDatabase struct {
	Name string
	// Owner is 0 for the user.
	Owner catalog.ID
}

// DropDatabase removes a database. With Force its sessions are ended first.
type DropDatabase struct {
	Name             string
	MissingOK, Force bool
}

// RenameDatabase renames a database that nobody is connected to.
type RenameDatabase struct{ From, To string }

// RenameSchema renames a schema, and then replaces the relations that name what is in it.
type RenameSchema struct {
	From, To  string
	Followers []catalog.Relation
}

func (*Steps) statement()          {}
func (*Create) statement()         {}
func (*CreateDatabase) statement() {}
func (*DropDatabase) statement()   {}
func (*RenameDatabase) statement() {}
func (*RenameSchema) statement()   {}
