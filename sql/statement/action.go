package statement

import (
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Action is a step that only a client's session can take.
type Action interface {
	Step
	action()
}

type anAction struct{}

func (anAction) step()   {}
func (anAction) action() {}

// Set is SET or RESET. SET TRANSACTION and SET SESSION CHARACTERISTICS assign to
// transaction_isolation, default_transaction_read_only and the like.
type Set struct {
	anAction
	Assignments []Assignment
	Local       bool
}

// Assignment gives a setting a value, as set_config would take it, or its default.
type Assignment struct {
	Name    string
	Value   string
	Default bool
}

// ResetAll restores every setting's default.
type ResetAll struct{ anAction }

// Show returns a setting, or all of them if Name is empty.
type Show struct {
	anAction
	Name string
}

// Begin starts a transaction block.
type Begin struct {
	anAction
	// Modes assign to transaction_isolation, transaction_read_only and transaction_deferrable.
	Modes []Assignment
}

// End commits or abandons a transaction block, and with Chain starts another like it.
type End struct {
	anAction
	Commit, Chain bool
}

// Savepoint marks a point in a transaction block.
type Savepoint struct {
	anAction
	Name string
}

// Release forgets a savepoint and the later ones.
type Release struct {
	anAction
	Name string
}

// RollbackTo undoes what followed a savepoint.
type RollbackTo struct {
	anAction
	Name string
}

// Prepare names a statement. ParamTypes are those that were declared.
type Prepare struct {
	anAction
	Name       string
	Statement  parse.Statement
	ParamTypes []types.Type
}

// Deallocate forgets a prepared statement, or all of them if Name is empty.
type Deallocate struct {
	anAction
	Name string
}

// Fetch moves a cursor.
type Fetch struct {
	anAction
	Name   string
	Motion Motion
	// Count is negative for going backward, or for counting from the end. ALL is math.MaxInt64, or minus that.
	Count int64
	// Move is set if the rows are only counted.
	Move bool
}

// Motion says what a Fetch counts.
type Motion uint8

// The motions.
const (
	// Each takes every row on the way.
	Each Motion = iota
	// Relative and Absolute take the one row that is so far from the cursor, or from an end.
	Relative
	Absolute
)

// KeepCursor makes a cursor of the execution in which a routine has bound a DECLARE.
type KeepCursor struct{ anAction }

// NextTransaction is a procedure's COMMIT or ROLLBACK. With Chain the next transaction is like the last.
type NextTransaction struct {
	anAction
	Commit, Chain bool
}

// CloseCursor closes a cursor, or all of them if Name is empty.
type CloseCursor struct {
	anAction
	Name string
}

// Discard drops some of the session's state. With All that is everything.
type Discard struct {
	anAction
	All, Sequences, Temporary bool
}
