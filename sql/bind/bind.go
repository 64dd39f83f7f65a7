// Package bind gives a parsed statement its meaning: it resolves names and types as
// PostgreSQL 17 does, and returns a statement.Statement with no syntax left in it.
//
// A query or a write becomes the naive plan tree, for the optimizer to improve. Statements that define
// objects are left to package ddl, which builds on a Binder. Binding reads the catalog and changes nothing.
// A plan holds its snapshot's contents and its parameters' values, so a prepared statement is bound anew each time it runs.
package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/function/system"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
	"github.com/shoaldb/shoal/sql/value/memory"
	"github.com/shoaldb/shoal/sql/value/types"
)

// Context is what a statement's meaning depends on.
type Context struct {
	// Catalog may be nil unless ReadsCatalog.
	Catalog catalog.Catalog
	// Present, unless nil, is the catalog of today, when Catalog is that of snapshot_at.
	Present catalog.Catalog
	// amidPast is set while Catalog is today's in a statement that reads the past.
	amidPast bool
	// SearchPath, unless nil, lists the schemas of search_path that exist. pg_catalog is implied.
	SearchPath func() []string
	Env        *function.Env
	// Collation is the database's, or empty for code point order.
	Collation string
	// Extensions, unless nil, lists the database's.
	Extensions func() []*catalog.Extension
	// Actor is whose needs the statement declares. Work that is no user's has access.System.
	Actor access.Actor
	// ParamTypes are the types of $1 onwards. Describe infers those that are Unknown or missing.
	ParamTypes  []types.Type
	ParamValues []types.Value
	// Literals, unless nil, is kept from one binding of a prepared statement to the next.
	Literals *Literals
	// Host may be nil for a query that reads no file.
	Host Host
	// Define, unless nil, binds the statements that this package does not.
	Define func(b *Binder, tree *pg.Node) (*statement.Statement, error)
	// Link, unless nil, gives the function of a routine's call its body.
	Link func(ctx Context, call *RoutineCall, declared function.Declared)
	// Embedding is nil except for SQL within a routine.
	Embedding *Embedding
}

// Host is what binding asks of the server, beyond the catalog.
type Host interface {
	Notify(severity Severity, notice *sqlerr.Error)
	// Prepared returns the parameter types and the columns of a prepared statement.
	Prepared(name string) ([]types.Type, []statement.Column, error)
	// Cursor returns a cursor's columns, or nil.
	Cursor(name string) []statement.Column

	// DescribeFiles finds the files of read_csv and its like, and their columns.
	DescribeFiles(call plan.FileCall) (*plan.Files, error)
	// DescribeCopy checks the options of COPY FROM, and finds the files of a path. Without a path the source is the client.
	DescribeCopy(path string, columns []catalog.Column, how plan.Copy) (plan.Source, error)

	// TakenRows returns the ids of a table's rows that could not be locked so without waiting.
	TakenRows(table catalog.ID, strength system.RowStrength) (system.RowRanges, error)

	// StorableSetting returns an assignment as a routine's SET clause keeps it.
	StorableSetting(statement.Assignment) (name, value string, _ error)
	// Subscriptions returns those of every database.
	Subscriptions() []*catalog.Subscription
	// NewID returns an id that nothing else will have.
	NewID(temporary bool) (catalog.ID, error)
	// As returns the context of a step that runs for another role.
	As(role catalog.ID) Context
	// At returns the catalog as it was at a commit or a time, and that commit.
	At(moment string) (catalog.Catalog, uint64, error)
}

// Severity is how much a message that is not an error matters.
type Severity string

// The severities.
const (
	Notice  Severity = "NOTICE"
	Warning Severity = "WARNING"
)

// Bind returns a statement with its parameters' values as constants. It has yet to be authorized.
func Bind(stmt parse.Statement, ctx Context) (*statement.Statement, error) {
	bound, _, err := bindWithFiles(func() *Binder { return newBinder(stmt, ctx) })
	return bound, err
}

// Describe returns the types of all parameters, and a statement that shows the
// result's columns but must not be run. It gives no notices.
func Describe(stmt parse.Statement, ctx Context) (*statement.Statement, []types.Type, error) {
	bound, b, err := bindWithFiles(func() *Binder {
		b := newBinder(stmt, ctx)
		b.ParamTypes, b.untypedParams = slices.Clone(ctx.ParamTypes), map[*expr.Expr]int{}
		return b
	})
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
	if len(text) > parse.LongText {
		return types.Type{}, sqlerr.New(sqlerr.SyntaxError, `invalid type name "%.63s..."`, text)
	}
	parsed, err := parse.Split("PREPARE p (" + text + ") AS SELECT")
	if err != nil {
		return types.Type{}, sqlerr.Unlocated(err)
	} else if len(parsed) != 1 || len(parsed[0].Tree.GetPrepareStmt().Argtypes) != 1 {
		return types.Type{}, sqlerr.New(sqlerr.SyntaxError, `invalid type name "%s"`, text)
	}
	t, err := newBinder(parsed[0], ctx).TypeName(parsed[0].Tree.GetPrepareStmt().Argtypes[0].GetTypeName())
	return t, sqlerr.Unlocated(err)
}

// ReadsCatalog reports whether binding the statement needs a snapshot.
func ReadsCatalog(stmt parse.Statement) bool {
	switch stmt.Tree.GetNode().(type) {
	case nil, *pg.Node_TransactionStmt, *pg.Node_VariableSetStmt, *pg.Node_VariableShowStmt, *pg.Node_DeallocateStmt,
		*pg.Node_FetchStmt, *pg.Node_ClosePortalStmt, *pg.Node_DiscardStmt:
		return false
	}
	return true
}

// EndsFailure reports whether the statement is one that a failed transaction block accepts.
func EndsFailure(stmt parse.Statement) bool {
	kind := stmt.Tree.GetTransactionStmt().GetKind()
	return kind == pg.TransactionStmtKind_TRANS_STMT_COMMIT || kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK ||
		kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO
}

// Binder is what all the scopes of one statement share.
type Binder struct {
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
	origins       map[expr.ColumnID]statement.Origin
	// models gives the constructors of the records that a column holds.
	models map[expr.ColumnID][]*model
	// lostRecords has the anonymous records whose fields PostgreSQL does not know, and lostColumns the columns that hold them.
	lostRecords map[*expr.Expr]bool
	lostColumns expr.ColumnSet
	// sortsClashing is set once the statement sorts or groups records that might not be comparable.
	sortsClashing bool
	// domains gives the domain that a column has, or has an array of. domainConditions has the constraints that have been bound.
	domains          map[expr.ColumnID]*types.Definition
	domainConditions map[catalog.ID][]expr.Condition
	// collations has those that were written, and columnCollations those of the columns that do not have the database's.
	collations       map[*expr.Expr]derivation
	columnCollations map[expr.ColumnID]derivation
	// wholeRows gives the source of each whole-row reference.
	wholeRows map[*expr.Expr]*source
	// subqueryLabels names the one column of each scalar subquery.
	subqueryLabels map[*pg.SubLink]string
	// literals is nil unless the statement keeps its Literals.
	literals *Literals
	// scopes counts the scopes made so far, and ctesRead the queries of WITH clauses.
	scopes, ctesRead int
	meter            memory.Meter
	// barriers names the enclosing constructs from which a recursive query cannot read itself.
	barriers []string
	// folders says whether WHERE chooses the files that give a read_ function its columns.
	folders folderUse
	// topWith is the one WITH whose queries may write.
	topWith *pg.WithClause

	// stored, unless nil, is the stored SQL that is being read, and resolution what is learned of SQL that is to be stored.
	stored     *storedSQL
	resolution *resolution
	// locksRowsOf has the tables of the locking clauses.
	locksRowsOf []*catalog.Table
	// views are those being expanded, outermost first.
	views []catalog.ID
	// expanding has the routines whose bodies or defaults are being bound, and linked those that are called, by RoutineCall.Key.
	expanding []catalog.ID
	linked    map[string]linkedRoutine

	// user is the Actor outside any view.
	user  access.Actor
	needs []access.Need
	// mentions has the columns that bring a need only if they are mentioned.
	mentions map[expr.ColumnID]mentionNeed
	// policies are those being expanded, outermost first.
	policies []expansion
}

func newBinder(stmt parse.Statement, ctx Context) *Binder {
	return &Binder{
		Context: ctx, user: ctx.Actor, stmt: stmt, ids: &plan.IDs{}, at: map[*expr.Expr]int32{},
		owners: map[expr.ColumnID]*scope{}, deferred: map[expr.ColumnID]*deferred{},
		origins: map[expr.ColumnID]statement.Origin{}, models: map[expr.ColumnID][]*model{}, wholeRows: map[*expr.Expr]*source{},
		lostRecords: map[*expr.Expr]bool{}, domains: map[expr.ColumnID]*types.Definition{}, domainConditions: map[catalog.ID][]expr.Condition{},
		subqueryLabels: map[*pg.SubLink]string{}, collations: map[*expr.Expr]derivation{}, columnCollations: map[expr.ColumnID]derivation{},
	}
}

// Syntax returns the statement that is being bound.
func (b *Binder) Syntax() parse.Statement { return b.stmt }

// Describing reports whether the statement is bound only for its parameters and columns.
func (b *Binder) Describing() bool { return b.untypedParams != nil }

// Notify sends the client a notice or a warning.
func (b *Binder) Notify(severity Severity, code sqlerr.Code, format string, args ...any) {
	if b.Host != nil && !b.Describing() {
		b.Host.Notify(severity, sqlerr.New(code, format, args...))
	}
}

// proceed fails if the statement has been canceled, or has outgrown the heap. Nested views, and
// the like, can take exponential time, and a star stands for any number of columns.
func (b *Binder) proceed() error {
	const bytesPerNode = 256
	if err := b.Env.Context.Err(); err != nil {
		return err
	}
	return b.meter.Reach(b.ids.Footprint() + (len(b.at)+b.scopes)*bytesPerNode)
}

func (b *Binder) bind() (*statement.Statement, error) {
	if b.stmt.Tree == nil {
		return statement.New(""), nil
	}
	b.recallLiterals()
	bound, err := b.statement(b.stmt.Tree)
	if err == nil && b.Embedding != nil && b.Embedding.Returns != nil {
		err = b.returnRows(bound, b.Embedding.Returns)
	}
	if err != nil {
		return nil, err
	}
	bound.Needs, bound.LocksRowsOf = b.needs, b.locksRowsOf
	return bound, nil
}

func (b *Binder) statement(tree *pg.Node) (*statement.Statement, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_SelectStmt:
		if FirstSelect(n.SelectStmt).IntoClause == nil {
			return b.selectStatement(n.SelectStmt)
		}
	case *pg.Node_InsertStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt:
		return b.writeStatement(tree)
	case *pg.Node_CallStmt:
		return b.callStatement(n.CallStmt.Funccall)
	case *pg.Node_DoStmt:
		return b.do(n.DoStmt)
	case *pg.Node_CopyStmt:
		return b.copy(n.CopyStmt)
	case *pg.Node_ExplainStmt:
		return b.explain(n.ExplainStmt)
	}
	if stmt, err := b.sessionStatement(tree); stmt != nil || err != nil {
		b.needNothing()
		return stmt, err
	}
	if b.Define == nil {
		return nil, sqlerr.Unsupported("%s", b.CommandName())
	}
	return b.Define(b, tree)
}

func (b *Binder) selectStatement(stmt *pg.SelectStmt) (*statement.Statement, error) {
	b.topWith = stmt.WithClause
	return b.rowsOf(stmt)
}

// rowsOf binds a statement that returns the rows of a query.
func (b *Binder) rowsOf(stmt *pg.SelectStmt) (*statement.Statement, error) {
	rel, err := b.newScope(nil).query(stmt)
	if err != nil {
		return nil, err
	}
	b.needNothing() // but what its relations do
	bound := statement.New("SELECT", b.step(rel.node))
	bound.Count, bound.Columns = statement.RowsReturned, b.resultColumns(rel.columns, rel.names)
	return bound, nil
}

func (b *Binder) step(root plan.Node) *statement.Query {
	b.guardRecords(root)
	return &statement.Query{Plan: &plan.Query{Root: root, IDs: b.ids}}
}

func (b *Binder) resultColumns(columns []expr.Column, names []string) []statement.Column {
	result := make([]statement.Column, len(names))
	for i, name := range names {
		result[i] = statement.Column{Name: name, Type: columns[i].Type, Domain: b.domains[columns[i].ID], Origin: b.origins[columns[i].ID]}
	}
	return result
}

// FirstSelect returns the leftmost operand of a set operation, which labels its columns.
func FirstSelect(stmt *pg.SelectStmt) *pg.SelectStmt {
	for stmt.Larg != nil {
		stmt = stmt.Larg
	}
	return stmt
}
