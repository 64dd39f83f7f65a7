package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func (b *binder) createView(n *pg.ViewStmt) (Statement, error) {
	switch {
	case n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION:
		return nil, sqlerr.Unsupported("WITH CHECK OPTION")
	case len(n.Options) > 0:
		return nil, sqlerr.Unsupported("a view's option").At(location(n.Options[0]))
	}
	defer b.store()()
	b.neverRuns = true
	query, err := b.plan(n.Query.GetSelectStmt())
	if err != nil {
		return nil, err
	} else if len(n.Aliases) > len(query.Names) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	b.needs = nil // they are checked whenever the view is read
	view := &catalog.View{}
	var temporary bool
	view.Reads, temporary = b.pinRelations()
	if view.Name, err = b.viewName(n.View, temporary); err != nil {
		return nil, err
	}
	if view.Columns, err = b.resultColumns(query, n.Aliases); err != nil {
		return nil, err
	}
	if view.Query, err = b.viewText(n, &view.Header); err != nil {
		return nil, err
	}
	return b.placeView(view, n.Replace)
}

func (b *binder) placeView(view *catalog.View, replace bool) (Statement, error) {
	old := b.Catalog.Relation(view.Name)
	switch _, isView := old.(*catalog.View); {
	case old == nil:
		return &CreateView{View: view}, nil
	case !replace || isEnum(old):
		return nil, nameTaken("view", old)
	case !isView:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, view.Name.Name)
	}
	if err := b.requireOwner(old); err != nil {
		return nil, err
	}
	view.ID = old.Describe().ID
	create := &CreateView{View: view, Replace: true}
	err := checkReplacement(old.Describe().Columns, view.Columns)
	if err == nil && len(view.Columns) > len(old.Describe().Columns) {
		create.Followers, err = b.followers(old, view)
		create.Followers = slices.DeleteFunc(create.Followers, func(other catalog.Relation) bool { return other.Describe().ID == view.ID })
	}
	return create, err
}

// viewName makes a view temporary if it reads something that is.
func (b *binder) viewName(rv *pg.RangeVar, temporary bool) (catalog.Name, error) {
	if temporary && rv.Relpersistence != "t" {
		b.notify(Notice, sqlerr.SuccessfulCompletion, `view "%s" will be a temporary view`, rv.Relname)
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
		} else if now.Type != was.Type {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, now.Type)
		}
	}
	return nil
}

// viewText returns the query as it was written, with the definition's edits.
func (b *binder) viewText(n *pg.ViewStmt, view *catalog.Header) (string, error) {
	tokens, err := b.tokensAfter(n.View.Location, pg.Token_AS)
	if err != nil {
		return "", err
	}
	text := b.storedText(tokens[0].Start, tokens[len(tokens)-1].End)
	switch {
	case n.Query.GetSelectStmt().WithClause.GetLocation() == nowhere: // the grammar made it up, for CREATE RECURSIVE VIEW
		name, columns := quoteName(view.Name.Name), quoteNames(storedNames(view.Columns))
		return fmt.Sprintf("WITH RECURSIVE %s(%s) AS (%s) SELECT %s FROM %s", name, columns, text, columns, name), nil
	case len(n.Aliases) > 0:
		return withColumnNames(text, view), nil
	}
	return text, nil
}

// withColumnNames returns a query that gives the rows of another under a view's column names.
func withColumnNames(query string, view *catalog.Header) string {
	columns := quoteNames(storedNames(view.Columns))
	return fmt.Sprintf("SELECT %s FROM (%s) %s(%s)", columns, query, quoteName(view.Name.Name), columns)
}

func (b *binder) expandView(view *catalog.View) (*relation, error) {
	if slices.Contains(b.views, view.ID) {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
	}
	parsed, err := parse.Split(view.Query)
	if err != nil {
		return nil, unlocated(err)
	}
	defer b.inView(view)()
	definition := b.definition
	b.definition, b.views = nil, append(b.views, view.ID)
	rel, err := b.newScope(nil).query(parsed[0].Tree.GetSelectStmt())
	b.definition, b.views = definition, b.views[:len(b.views)-1]
	if err != nil {
		return nil, unlocated(err)
	}
	columns := rel.columns[:len(view.Columns)]
	return &relation{node: plan.Keep(rel.node, columns), columns: columns, names: storedNames(view.Columns)}, nil
}
