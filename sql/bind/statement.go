package bind

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Statement is a pointer to one of the structs of this package that have its method.
type Statement interface{ statement() }

// Select returns the rows of a query.
type Select struct {
	Query *plan.Query
	// Origins has one for each column of the result.
	Origins []Origin
}

// Origin is the column of a relation that a result's column merely shows. It is zero for a computed one.
type Origin struct {
	Relation catalog.ID
	Column   catalog.ColumnID
}

// Insert adds rows to a table. Query's root is a *plan.Write.
type Insert struct {
	Table *catalog.Table
	Query *plan.Query
}

// Modify deletes rows of a table, and may add others.
type Modify struct {
	Insert
	Command string // UPDATE, DELETE, MERGE, or INSERT with ON CONFLICT
}

// Returning is a write that returns rows. Rows runs first; Supply then readies Write with its result.
type Returning struct {
	// Write is an *Insert or a *Modify.
	Write Statement
	Table *catalog.Table
	// Rows gives the columns to be written, and then those to be returned, which Names labels.
	Rows  *plan.Query
	Names []string

	input   *plan.External
	written int
}

// CopyFrom adds the rows that the client sends, or that files hold.
type CopyFrom struct {
	Insert
	// Path is empty for STDIN.
	Path string
	// Input is the leaf of Query that gives the fields sent. The session sets its Open.
	Input *plan.External
	// Columns are the table's columns that Input's stand for.
	Columns []catalog.Column
	// Defaults is set with the DEFAULT option. It holds nil for a column that has none.
	Defaults []*expr.Expr
	// Drawn are the defaults that draw from sequences. Input has a last column for each, so that they follow its order.
	Drawn   []*expr.Expr
	Options []Option
}

// CopyTo sends the rows of a query to the client, or to a file.
type CopyTo struct {
	// Path is empty for STDOUT.
	Path    string
	Query   *plan.Query
	Options []Option
}

// Option is one option of COPY. The older syntax gives the same names: CSV is format=csv.
type Option struct {
	Name string
	// Value is "true" if none was written, and "*" for a star.
	Value string
	// Columns is set instead for a list of names.
	Columns []string
}

// CreateSchema makes a schema that does not exist.
type CreateSchema struct {
	Name string
	// Owner is 0 for the user.
	Owner catalog.ID
}

// CreateTable makes a table whose name is free.
type CreateTable struct {
	// Table has no ID yet; its columns' count from 1. A temporary one is in catalog.TempSchema.
	Table *catalog.Table
	// Rows, unless nil, has the table's columns and fills it: see Into.
	Rows *plan.Query
	// Tag is that of a statement without Rows.
	Tag string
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

// CreatePartition makes a partition whose name is free.
type CreatePartition struct {
	Parent *catalog.Table
	Name   catalog.Name
	Bound  catalog.Bound
	// Buckets is 0 for the parent's number.
	Buckets int
}

// AttachPartition makes a table a partition. If their layouts differ, its rows must be written anew: see Into.
type AttachPartition struct {
	Parent, Table *catalog.Table
	Bound         catalog.Bound
	rows          *plan.Query
}

// DetachPartition makes a partition a table.
type DetachPartition struct{ Parent, Partition *catalog.Table }

// Alter changes a relation. Its parts take effect in this order.
type Alter struct {
	Tag string
	// Dropped are views and sequences that go, with all that depends on them.
	Dropped []catalog.ID
	// Violation, unless nil, gives the name of a new CHECK if some row breaks one.
	Violation *plan.Query
	// Relations replace those with the same IDs: the one named, and then those that must follow it.
	Relations []catalog.Relation
	Restarts  []Restart
	// Buckets, unless 0, is the number that new partitions get.
	Buckets int
	// Rewrite, unless nil, gives the rows that the table has in place of its own: see Into.
	Rewrite *Insert
}

// Comment describes a database or a schema, or else a relation, or one Column of that. Empty text removes the comment.
type Comment struct {
	Database string
	Schema   string
	Relation *catalog.Header
	Column   catalog.ColumnID
	Text     string
}

// CreateView makes a view whose name is free, or replaces one that has its leading columns.
type CreateView struct {
	// View has the ID of the one that it replaces, or none.
	View    *catalog.View
	Replace bool
	// Followers replace the views that must follow it.
	Followers []catalog.Relation
}

// DropSchemas removes schemas that exist.
type DropSchemas struct {
	Names   []string
	Cascade bool
}

// DropRelations removes relations of one kind. What depends on them has not been checked.
type DropRelations struct {
	Tag       string
	Relations []catalog.Relation
	Cascade   bool
}

// Truncate empties tables.
type Truncate struct {
	Tables   []*catalog.Table
	Restarts []Restart
}

// Nothing is a valid statement that has nothing to do, such as ANALYZE or an IF NOT EXISTS of what exists.
type Nothing struct{ Tag string }

// Set is SET or RESET. SET TRANSACTION and SET SESSION CHARACTERISTICS assign to
// transaction_isolation, default_transaction_read_only and the like.
type Set struct {
	Tag         string // SET or RESET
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
type ResetAll struct{}

// Show returns a setting, or all of them if Name is "all".
type Show struct{ Name string }

// Begin starts a transaction block.
type Begin struct {
	Tag string // BEGIN or START TRANSACTION
	// Modes assign to transaction_isolation, transaction_read_only and transaction_deferrable.
	Modes []Assignment
}

// Commit ends a transaction block, and with Chain starts another like it.
type Commit struct{ Chain bool }

// Rollback abandons a transaction block, and with Chain starts another like it.
type Rollback struct{ Chain bool }

// Savepoint marks a point in a transaction block.
type Savepoint struct{ Name string }

// Release forgets a savepoint and the later ones.
type Release struct{ Name string }

// RollbackTo undoes what followed a savepoint.
type RollbackTo struct{ Name string }

// Explain shows the plan of a *Select, an *Insert, a *Modify, an *Execute or a *CreateTable with Rows.
type Explain struct {
	Statement Statement
	JSON      bool
	explain.Options
}

// Prepare names a statement that has been checked, with the types of all its parameters.
type Prepare struct {
	Name       string
	Statement  parse.Statement
	ParamTypes []types.Type
}

// Execute runs a prepared statement. Args read no columns, and have its parameters' types.
type Execute struct {
	Name string
	Args []*expr.Expr
}

// Deallocate forgets a prepared statement, or all of them if Name is empty.
type Deallocate struct{ Name string }

// DeclareCursor opens a cursor that only moves forward.
type DeclareCursor struct {
	Name   string
	Query  *plan.Query
	Binary bool
	Hold   bool
}

// Fetch advances a cursor by Count rows, and returns them unless it is a Move.
type Fetch struct {
	Name  string
	Count int64 // positive; math.MaxInt64 for ALL
	Move  bool
}

// CloseCursor closes a cursor, or all of them if Name is empty.
type CloseCursor struct{ Name string }

// Discard drops the session's state.
type Discard struct {
	What string // ALL, PLANS, SEQUENCES or TEMP
}

func (*Select) statement()          {}
func (*Insert) statement()          {}
func (*Returning) statement()       {}
func (*CopyTo) statement()          {}
func (*CreateSchema) statement()    {}
func (*CreateTable) statement()     {}
func (*CreatePartition) statement() {}
func (*AttachPartition) statement() {}
func (*DetachPartition) statement() {}
func (*Alter) statement()           {}
func (*Comment) statement()         {}
func (*CreateView) statement()      {}
func (*DropSchemas) statement()     {}
func (*DropRelations) statement()   {}
func (*Truncate) statement()        {}
func (*Nothing) statement()         {}
func (*Set) statement()             {}
func (*ResetAll) statement()        {}
func (*Show) statement()            {}
func (*Begin) statement()           {}
func (*Commit) statement()          {}
func (*Rollback) statement()        {}
func (*Savepoint) statement()       {}
func (*Release) statement()         {}
func (*RollbackTo) statement()      {}
func (*Explain) statement()         {}
func (*Prepare) statement()         {}
func (*Execute) statement()         {}
func (*Deallocate) statement()      {}
func (*DeclareCursor) statement()   {}
func (*Fetch) statement()           {}
func (*CloseCursor) statement()     {}
func (*Discard) statement()         {}

// Into returns the statement that stores Rows in the table, once it has been created.
func (c *CreateTable) Into(table *catalog.Table) *Insert {
	return writing(&plan.Write{Unary: plan.Over(c.Rows.Root), Table: table}, c.Rows.IDs)
}

// Into returns Rewrite, aimed at the table as it is once it has been replaced.
func (a *Alter) Into(table *catalog.Table) *Insert {
	a.Rewrite.Table, a.Rewrite.Query.Root.(*plan.Write).Table = table, table
	return a.Rewrite
}
