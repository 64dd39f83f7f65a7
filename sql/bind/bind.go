// Package bind gives a parsed statement its meaning: it resolves names and types as
// PostgreSQL 17 does, and returns a plain struct with no syntax left in it.
//
// A query becomes the naive plan tree, for the optimizer to improve. Binding reads
// the catalog and changes nothing. A plan holds its snapshot's contents and its
// parameters' values, so a prepared statement is bound anew each time it runs.
package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/types"
)

// TempSchema holds a session's temporary relations. It is searched first, if the catalog has it.
const TempSchema = "pg_temp"

// Context is what a statement's meaning depends on.
type Context struct {
	// Catalog may be nil unless ReadsCatalog.
	Catalog catalog.Catalog
	// SearchPath lists the schemas of search_path that exist. pg_catalog is implied.
	SearchPath []string
	Env        *function.Env
	// ParamTypes are the types of $1 onwards. Describe infers those that are Unknown or missing.
	ParamTypes  []types.Type
	ParamValues []types.Value
	// Prepared, unless nil, returns the parameter types of a prepared statement.
	Prepared func(name string) ([]types.Type, bool)
	// Notify, unless nil, is given each NOTICE and WARNING.
	Notify func(severity Severity, notice *sqlerr.Error)
}

// Severity is how much a message that is not an error matters.
type Severity string

// The severities.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// Bind returns a statement that is ready to run, with its parameters' values as constants.
func Bind(stmt parse.Statement, ctx Context) (Statement, error) {
	return nil, sqlerr.Unsupported("binding")
}

// Describe returns the types of all parameters, and a statement that shows the
// result's columns but must not be run. It gives no notices.
func Describe(stmt parse.Statement, ctx Context) (Statement, []types.Type, error) {
	return nil, nil, sqlerr.Unsupported("binding")
}

// ReadsCatalog reports whether binding the statement needs a snapshot.
func ReadsCatalog(stmt parse.Statement) bool {
	switch stmt.Tree.Node.(type) {
	case *pg.Node_TransactionStmt, *pg.Node_VariableSetStmt, *pg.Node_VariableShowStmt, *pg.Node_DeallocateStmt,
		*pg.Node_FetchStmt, *pg.Node_ClosePortalStmt, *pg.Node_DiscardStmt:
		return false
	}
	return true
}
