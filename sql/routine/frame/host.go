// Package frame is what a routine runs in, whatever its language: its variables, its expressions and its statements.
//
// An expression that needs no plan is bound once, compiled to closures over the variables, and evaluated a row at a
// time. Any other SQL goes to the Host with the variables' values as constants. Nothing here does I/O.
//
// A frame belongs to one goroutine at a time, and is used for one call after another.
package frame

import (
	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// Caller is the Env.Session in which a routine can be called.
type Caller interface {
	// Enter runs work, which may make many calls of the routine, with its owner's rights and its settings if it has those.
	Enter(env *function.Env, routine *catalog.Routine, work func(Host) error) error
}

// Host is the session as the calls of a routine see it.
type Host interface {
	// Stack returns what all the routines of the client's statement share.
	Stack() *Stack
	// Env returns what expressions are evaluated with. It shows what statements have done so far.
	Env() *function.Env
	// Context returns what SQL is bound against, and Version changes whenever that could give it another meaning.
	Context() (bind.Context, error)
	Version() Version

	// Run runs a statement. Once that is bound, open gives the sink for its rows. It returns how many it has processed.
	Run(request Request, open func(*statement.Statement) (func(*vector.Batch) error, error)) (int64, error)
	// Try undoes the effects of work if that fails.
	Try(work func() error) error
	// EndTransaction commits or rolls back, and begins another.
	EndTransaction(commit, chain bool) error
	Notify(severity bind.Severity, notice *sqlerr.Error)
	NewCursorName() string
	// NewSpool returns nil if rows must stay in memory.
	NewSpool(columns []function.Column) Spool
}

// Version is what the meaning of SQL depends on.
type Version struct {
	Settings *settings.State
	Role     catalog.ID
	// Edits counts the changes of the catalog.
	Edits int
}

// Request is a statement of a routine.
type Request struct {
	Statement parse.Statement
	// Embedding is nil if it sees no variables.
	Embedding *bind.Embedding
	// MayCommit passes the right to end the transaction, if this routine has it, to a procedure that the statement calls.
	MayCommit bool
	// Check, unless nil, may refuse the statement before it runs.
	Check func(*statement.Statement) error
}

// Spool holds rows outside memory. All are appended before any is read.
type Spool interface {
	Append(*vector.Batch) error
	// Read lends the rows numbered [from, to).
	Read(from, to int64, backward bool, emit func(*vector.Batch) error) error
	Free()
}
