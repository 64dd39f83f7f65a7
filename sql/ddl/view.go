package ddl

import (
	"cmp"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) createView(n *pg.ViewStmt) (*statement.Statement, error) {
	query, err := b.ResolveQuery(n.Query)
	if err != nil {
		return nil, err
	} else if len(n.Aliases) > len(query.Columns) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	view := &catalog.View{Header: catalog.Header{Columns: query.Columns}, Query: query.Text, Reads: query.Reads}
	if view.Name, err = b.viewName(n.View, query.Temporary); err != nil {
		return nil, err
	}
	if err := cmp.Or(nameColumns(view.Columns, n.Aliases), b.requireTypes(view.Columns...), b.optionsOfView(view, n)); err != nil {
		return nil, err
	}
	old := b.Catalog.Relation(view.Name)
	switch _, isView := old.(*catalog.View); {
	case old == nil:
		return statement.New("CREATE VIEW", create(view)), b.giveID(&view.Header)
	case !n.Replace || catalog.IsType(old):
		return nil, nameTaken("view", old)
	case !isView:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, view.Name.Name)
	}
	return b.replaceView(old.(*catalog.View), view)
}

func (b *binder) replaceView(old, view *catalog.View) (*statement.Statement, error) {
	if err := cmp.Or(b.requireOwner(old), checkReplacement(old.Columns, view.Columns), checkNotWithinItself(&catalog.Header{ID: old.ID, Name: old.Name, Columns: view.Columns})); err != nil {
		return nil, err
	}
	view.ID, view.Comment = old.ID, old.Comment
	for i, column := range old.Columns {
		view.Columns[i].Comment, view.Columns[i].Default, view.Columns[i].Uses = column.Comment, column.Default, column.Uses
	}
	if len(view.Columns) == len(old.Columns) {
		return statement.New("CREATE VIEW", replace(view)), nil
	}
	steps, err := b.replaceWithDependents(view)
	return statement.New("CREATE VIEW", steps...), err
}

// viewName makes a view temporary if it reads something that is.
func (b *binder) viewName(rv *pg.RangeVar, temporary bool) (catalog.Name, error) {
	if temporary && rv.Relpersistence != "t" {
		b.Notify(bind.Notice, sqlerr.SuccessfulCompletion, `view "%s" will be a temporary view`, rv.Relname)
		rv = &pg.RangeVar{Catalogname: rv.Catalogname, Schemaname: rv.Schemaname, Relname: rv.Relname, Relpersistence: "t", Location: rv.Location}
	}
	return b.creationName(rv)
}

func checkReplacement(old, replacement []catalog.Column) error {
	if len(replacement) < len(old) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old {
		if now := replacement[i]; now.Name != was.Name {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name)
		} else if now.Declared() != was.Declared() {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, was.Name, was.Declared(), now.Declared())
		}
	}
	return nil
}

// changeViewDefault binds SET DEFAULT or DROP DEFAULT on a copy of a view.
func (b *binder) changeViewDefault(view *catalog.View, n *pg.AlterTableCmd) error {
	place := view.Find(n.Name)
	if place < 0 {
		return bind.UndefinedColumn(&view.Header, n.Name)
	} else if n.Def != nil {
		return b.setDefault(&view.Columns[place], n.Def)
	}
	view.Columns[place].Default, view.Columns[place].Uses = "", nil
	return nil
}
