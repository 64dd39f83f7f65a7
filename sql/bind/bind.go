// Package bind gives a parsed statement its meaning: it resolves names and types as
// PostgreSQL 17 does, and returns a plain struct with no syntax left in it.
//
// A query becomes the naive plan tree, for the optimizer to improve. Binding reads
// the catalog and changes nothing. A plan holds its snapshot's contents and its
// parameters' values, so a prepared statement is bound anew each time it runs.
package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Context is what a statement's meaning depends on.
type Context struct {
	// Catalog may be nil unless ReadsCatalog.
	Catalog catalog.Catalog
	// SearchPath, unless nil, lists the schemas of search_path that exist. pg_catalog is implied.
	SearchPath func() []string
	Env        *function.Env
	// Actor is whose permissions are checked. With nil none are.
	Actor *access.Actor
	// Needs, unless nil, gains the privileges that the statement must keep while it runs.
	Needs *[]access.Need
	// ParamTypes are the types of $1 onwards. Describe infers those that are Unknown or missing.
	ParamTypes  []types.Type
	ParamValues []types.Value
	// Literals, unless nil, is kept from one binding of a prepared statement to the next.
	Literals *Literals
	// Prepared, unless nil, returns the parameter types of a prepared statement.
	Prepared func(name string) ([]types.Type, bool)
	// DescribeFiles, unless nil, finds the files of read_csv or read_parquet, and their columns.
	DescribeFiles func(format plan.FileFormat, pattern string, options map[string]string) (*plan.Files, error)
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
	b := newBinder(stmt, ctx)
	b.recallLiterals()
	bound, err := b.statement(stmt.Tree)
	if err != nil {
		return nil, err
	}
	return bound, b.checkNeeds()
}

// Describe returns the types of all parameters, and a statement that shows the
// result's columns but must not be run. It gives no notices.
func Describe(stmt parse.Statement, ctx Context) (Statement, []types.Type, error) {
	ctx.ParamTypes, ctx.Notify = slices.Clone(ctx.ParamTypes), nil
	b := newBinder(stmt, ctx)
	b.untypedParams = map[*expr.Expr]int{}
	b.recallLiterals()
	bound, err := b.statement(stmt.Tree)
	if err != nil {
		return nil, nil, err
	}
	if i := slices.Index(b.ParamTypes, types.Unknown); i >= 0 {
		return nil, nil, sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1)
	}
	return bound, b.ParamTypes, nil
}

// ParseType reads a type's name as SQL writes it.
func ParseType(ctx Context, text string) (types.Type, error) {
	parsed, err := parse.Split("PREPARE p (" + text + ") AS SELECT")
	if err != nil {
		return types.Type{}, unlocated(err)
	} else if len(parsed) != 1 || len(parsed[0].Tree.GetPrepareStmt().Argtypes) != 1 {
		return types.Type{}, sqlerr.New(sqlerr.SyntaxError, `invalid type name "%s"`, text)
	}
	t, err := newBinder(parsed[0], ctx).typeName(parsed[0].Tree.GetPrepareStmt().Argtypes[0].GetTypeName())
	return t, unlocated(err)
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

// binder is what all the scopes of one statement share.
type binder struct {
	Context
	stmt parse.Statement
	// tokens is nil until they are needed.
	tokens []*pg.ScanToken
	ids    *plan.IDs
	// at says where each expression was written.
	at map[*expr.Expr]int32
	// owners gives the query that each nameable column, and each aggregate, belongs to.
	owners   map[expr.ColumnID]*scope
	deferred map[expr.ColumnID]*deferred
	// untypedParams, nil unless describing, gives the index of each parameter that was met before its type was known.
	untypedParams map[*expr.Expr]int
	origins       map[expr.ColumnID]Origin
	// models gives the constructors of the records that a column holds.
	models map[expr.ColumnID][]*model
	// collations has those that were written, and asciiColumns the columns computed under one that knows only ASCII.
	collations   map[*expr.Expr]collation
	asciiColumns expr.ColumnSet
	// wholeRows gives the source of each whole-row reference.
	wholeRows map[*expr.Expr]*source
	// subqueryLabels names the one column of each scalar subquery.
	subqueryLabels map[*pg.SubLink]string
	// literals is nil unless the statement keeps its Literals.
	literals *Literals
	// scopes counts the scopes made so far.
	scopes int
	// barriers names the enclosing constructs from which a recursive query cannot read itself.
	barriers []string
	// definition, unless nil, is the stored text being bound.
	definition *definition
	// views are those being expanded, outermost first.
	views []catalog.ID
	// user is the Actor outside any view.
	user  *access.Actor
	needs []access.Need
	// watched gives the table of each column that takes SELECT only if it is mentioned.
	watched map[expr.ColumnID]catalog.Relation
	// parts is nil unless the statement has writes in its WITH.
	parts []*Part
	// neverRuns is set while binding a query only to store it.
	neverRuns bool
	// future, unless nil, has relations by the names that stored text is to give them.
	future future
	// sequences are those of the statement's serial and identity columns: see withSequences.
	sequences      []columnSequence
	sequencesExist bool
}

func newBinder(stmt parse.Statement, ctx Context) *binder {
	return &binder{
		Context: ctx, user: ctx.Actor, stmt: stmt, ids: &plan.IDs{}, at: map[*expr.Expr]int32{},
		owners: map[expr.ColumnID]*scope{}, deferred: map[expr.ColumnID]*deferred{},
		origins: map[expr.ColumnID]Origin{}, models: map[expr.ColumnID][]*model{}, wholeRows: map[*expr.Expr]*source{},
		subqueryLabels: map[*pg.SubLink]string{}, collations: map[*expr.Expr]collation{},
	}
}

func (b *binder) describing() bool { return b.untypedParams != nil }

func (b *binder) notify(severity Severity, code sqlerr.Code, format string, args ...any) {
	if b.Notify != nil {
		b.Notify(severity, sqlerr.New(code, format, args...))
	}
}

func (b *binder) statement(tree *pg.Node) (Statement, error) {
	if heldQueries(tree) > 0 {
		return b.withWrites(tree)
	}
	if stmt, err := b.administration(tree); stmt != nil || err != nil {
		return stmt, err
	}
	switch n := tree.Node.(type) {
	case *pg.Node_SelectStmt:
		return b.selectStatement(n.SelectStmt)
	case *pg.Node_InsertStmt:
		return b.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		return b.update(n.UpdateStmt)
	case *pg.Node_DeleteStmt:
		return b.delete(n.DeleteStmt)
	case *pg.Node_MergeStmt:
		return b.merge(n.MergeStmt)
	case *pg.Node_CopyStmt:
		return b.copy(n.CopyStmt)
	case *pg.Node_CreateSchemaStmt:
		return b.createSchema(n.CreateSchemaStmt)
	case *pg.Node_CreateStmt:
		return b.withSequences("CREATE TABLE", func(b *binder) (Statement, error) { return b.createTable(n.CreateStmt) })
	case *pg.Node_CreateTableAsStmt:
		return b.createTableAs(n.CreateTableAsStmt)
	case *pg.Node_ViewStmt:
		return b.createView(n.ViewStmt)
	case *pg.Node_AlterTableStmt:
		return b.withSequences("ALTER TABLE", func(b *binder) (Statement, error) { return b.alterTable(n.AlterTableStmt) })
	case *pg.Node_CreateSeqStmt:
		return b.createSequence(n.CreateSeqStmt)
	case *pg.Node_AlterSeqStmt:
		return b.alterSequence(n.AlterSeqStmt)
	case *pg.Node_CreateEnumStmt:
		return b.createEnum(n.CreateEnumStmt)
	case *pg.Node_AlterEnumStmt:
		return b.alterEnum(n.AlterEnumStmt)
	case *pg.Node_RefreshMatViewStmt:
		return b.refresh(n.RefreshMatViewStmt)
	case *pg.Node_CreatedbStmt:
		return b.createDatabase(n.CreatedbStmt)
	case *pg.Node_DropdbStmt:
		return b.dropDatabase(n.DropdbStmt)
	case *pg.Node_RenameStmt:
		return b.rename(n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return b.setSchema(n.AlterObjectSchemaStmt)
	case *pg.Node_CommentStmt:
		return b.comment(n.CommentStmt)
	case *pg.Node_LockStmt:
		return b.lock(n.LockStmt)
	case *pg.Node_UnlistenStmt: // nothing can have listened
		return &Nothing{Tag: "UNLISTEN"}, nil
	case *pg.Node_CreateStatsStmt:
		b.skipStorage("CREATE STATISTICS")
		return &Nothing{Tag: "CREATE STATISTICS"}, nil
	case *pg.Node_IndexStmt:
		return b.createIndex(n.IndexStmt)
	case *pg.Node_DropStmt:
		return b.drop(n.DropStmt)
	case *pg.Node_TruncateStmt:
		return b.truncate(n.TruncateStmt)
	case *pg.Node_VacuumStmt:
		return b.vacuum(n.VacuumStmt)
	case *pg.Node_VariableSetStmt:
		return set(n.VariableSetStmt)
	case *pg.Node_VariableShowStmt:
		return &Show{Name: n.VariableShowStmt.Name}, nil
	case *pg.Node_TransactionStmt:
		return transaction(n.TransactionStmt)
	case *pg.Node_ExplainStmt:
		return b.explain(n.ExplainStmt)
	case *pg.Node_PrepareStmt:
		return b.prepare(n.PrepareStmt)
	case *pg.Node_ExecuteStmt:
		return b.execute(n.ExecuteStmt)
	case *pg.Node_DeallocateStmt:
		return &Deallocate{Name: n.DeallocateStmt.Name}, nil
	case *pg.Node_DeclareCursorStmt:
		return b.declareCursor(n.DeclareCursorStmt)
	case *pg.Node_FetchStmt:
		return fetch(n.FetchStmt)
	case *pg.Node_ClosePortalStmt:
		return &CloseCursor{Name: n.ClosePortalStmt.Portalname}, nil
	case *pg.Node_DiscardStmt:
		return &Discard{What: strings.TrimPrefix(n.DiscardStmt.Target.String(), "DISCARD_")}, nil
	}
	return nil, sqlerr.Unsupported("%s", b.commandName())
}

func (b *binder) selectStatement(stmt *pg.SelectStmt) (Statement, error) {
	if into, query := splitInto(stmt); into != nil {
		return b.tableFromQuery(into, query, false)
	}
	query, err := b.plan(stmt)
	if err != nil {
		return nil, err
	}
	result := &Select{Query: query}
	for _, column := range query.Root.Columns() {
		result.Origins = append(result.Origins, b.origins[column.ID])
	}
	return result, nil
}

// plan binds a statement's outermost query.
func (b *binder) plan(stmt *pg.SelectStmt) (*plan.Query, error) {
	rel, err := b.newScope(nil).query(stmt)
	if err != nil {
		return nil, err
	}
	return &plan.Query{Root: rel.node, Names: rel.names, IDs: b.ids}, nil
}
