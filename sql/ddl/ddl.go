// Package ddl binds the statements that define objects and administer them: CREATE, ALTER, DROP, GRANT and their kin.
//
// It holds PostgreSQL's rules for what may be defined, and changes nothing itself. Each statement becomes
// edits of the catalog and, where rows must be rewritten or tested, ordinary plans. What a statement takes
// is declared as its needs, and checked at once, so that no later error describes an object that is not the user's.
package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

type binder struct {
	*bind.Binder
	// sequences are those that the statement makes for its serial and identity columns.
	sequences []columnSequence
	// queries has the stored views that have been resolved.
	queries map[catalog.ID]*bind.Query
	// followsType is set once typed tables are being altered with their type.
	followsType bool
	// released has the relations that have lost an expression with a composite's field.
	released map[catalog.ID]catalog.Relation
}

// Bind is bind.Context's Define.
func Bind(base *bind.Binder, tree *pg.Node) (*statement.Statement, error) {
	b := &binder{Binder: base, queries: map[catalog.ID]*bind.Query{}, released: map[catalog.ID]catalog.Relation{}}
	if stmt, err := b.typeStatement(tree); stmt != nil || err != nil {
		return stmt, err
	}
	if stmt, err := b.routineStatement(tree); stmt != nil || err != nil {
		return stmt, err
	}
	if stmt, err := b.subscriptionStatement(tree); stmt != nil || err != nil {
		return stmt, err
	}
	if stmt, err := b.administration(tree); stmt != nil || err != nil {
		return stmt, err
	}
	if stmt, err := b.rowSecurity(tree); stmt != nil || err != nil {
		return stmt, err
	}
	if stmt, err := b.creation(tree); stmt != nil || err != nil {
		return stmt, err
	}
	switch n := tree.Node.(type) {
	case *pg.Node_AlterTableStmt:
		return b.alterTable(n.AlterTableStmt)
	case *pg.Node_AlterSeqStmt:
		return b.alterSequence(n.AlterSeqStmt)
	case *pg.Node_AlterEnumStmt:
		return b.alterEnum(n.AlterEnumStmt)
	case *pg.Node_RenameStmt:
		return b.rename(n.RenameStmt)
	case *pg.Node_AlterObjectSchemaStmt:
		return b.setSchema(n.AlterObjectSchemaStmt)
	case *pg.Node_CommentStmt:
		return b.comment(n.CommentStmt)
	case *pg.Node_RefreshMatViewStmt:
		return b.refresh(n.RefreshMatViewStmt)
	case *pg.Node_DropStmt:
		return b.drop(n.DropStmt)
	case *pg.Node_DropdbStmt:
		return b.dropDatabase(n.DropdbStmt)
	case *pg.Node_TruncateStmt:
		return b.truncate(n.TruncateStmt)
	case *pg.Node_LockStmt:
		return b.lock(n.LockStmt)
	case *pg.Node_VacuumStmt:
		return b.vacuum(n.VacuumStmt)
	}
	return nil, sqlerr.Unsupported("%s", b.CommandName())
}

// creation binds CREATE. It returns nil and no error for any other statement.
func (b *binder) creation(tree *pg.Node) (*statement.Statement, error) {
	switch n := tree.Node.(type) {
	case *pg.Node_CreatedbStmt:
		return b.createDatabase(n.CreatedbStmt)
	case *pg.Node_CreateSchemaStmt:
		return b.createSchema(n.CreateSchemaStmt)
	case *pg.Node_CreateStmt:
		return b.createTable(n.CreateStmt)
	case *pg.Node_CreateTableAsStmt:
		return b.createTableAs(n.CreateTableAsStmt)
	case *pg.Node_SelectStmt:
		return b.selectInto(n.SelectStmt)
	case *pg.Node_ViewStmt:
		return b.createView(n.ViewStmt)
	case *pg.Node_CreateSeqStmt:
		return b.createSequence(n.CreateSeqStmt)
	case *pg.Node_CreateEnumStmt:
		return b.createEnum(n.CreateEnumStmt)
	case *pg.Node_CreateExtensionStmt:
		return b.createExtension(n.CreateExtensionStmt)
	case *pg.Node_CreateRangeStmt:
		return b.createRange(n.CreateRangeStmt)
	case *pg.Node_IndexStmt:
		return b.createIndex(n.IndexStmt)
	case *pg.Node_CreateStatsStmt:
		b.skipStorage("CREATE STATISTICS")
		return statement.New("CREATE STATISTICS"), nil
	}
	return nil, nil
}

func create(relation catalog.Relation) statement.Step  { return &statement.Create{Relation: relation} }
func replace(relation catalog.Relation) statement.Step { return &statement.Replace{Relation: relation} }

// giveID gives a new relation its id, so that later steps of the statement can name it.
func (b *binder) giveID(relation *catalog.Header) (err error) {
	if !b.Describing() {
		relation.ID, err = b.Host.NewID(relation.Name.Schema == catalog.TempSchema)
	}
	return err
}

// isNew reports whether a table is the one that the statement creates.
func (b *binder) isNew(table *catalog.Table) bool { return b.Catalog.ByID(table.ID) == nil }

// skipIf turns an error into a notice, as IF EXISTS and IF NOT EXISTS do.
func (b *binder) skipIf(tolerated bool, err *sqlerr.Error) error {
	if !tolerated {
		return err
	}
	b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "%s, skipping", err)
	return nil
}

func rangeVar(name catalog.Name) *pg.RangeVar {
	return &pg.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: parse.Nowhere}
}

// creationName says where a new relation goes, if the user may create one there.
func (b *binder) creationName(rv *pg.RangeVar) (catalog.Name, error) {
	name, err := b.RelationName(rv)
	switch temporary := rv.Relpersistence == "t"; {
	case err != nil:
		return name, err
	case name.Schema == catalog.TempSchema && rv.Relpersistence == "u":
		return name, sqlerr.At(rv.Location, sqlerr.InvalidTableDefinition, "only temporary relations may be created in temporary schemas")
	case name.Schema == catalog.TempSchema:
	case name.Schema != "" && !b.Catalog.HasSchema(name.Schema):
		return name, bind.UndefinedSchema(name.Schema).At(rv.Location)
	case temporary && name.Schema != "":
		return name, sqlerr.At(rv.Location, sqlerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema")
	case temporary:
		name.Schema = catalog.TempSchema
	case name.Schema == "" && len(b.Schemas()) == 0:
		return name, sqlerr.At(rv.Location, sqlerr.InvalidSchemaName, "no schema has been selected to create in")
	case name.Schema == "":
		name.Schema = b.Schemas()[0]
	}
	return name, b.requireToCreateIn(name.Schema)
}
