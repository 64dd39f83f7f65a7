package statement

import "github.com/shoaldb/shoal/sql/catalog"

// Validate has the statement fail, once its other steps are done, if any row breaks a key.
type Validate struct {
	anEdit
	Key catalog.Key
}

// ClaimRows claims the keys of all the rows that a table or partition has at this step, for DDL that moves them without a write.
type ClaimRows struct {
	anEdit
	Table catalog.ID
	// Leaving says that they are about to go. Otherwise they have just come.
	Leaving bool
	// OnlyValid leaves out the keys that are not, and Columns, unless nil, those that have none of them.
	OnlyValid bool
	Columns   []catalog.ColumnID
}

// SetConstraints says when deferrable keys are checked for the rest of the transaction.
type SetConstraints struct {
	Keys          []catalog.Key
	All, Deferred bool
}

func (*SetConstraints) step() {}
