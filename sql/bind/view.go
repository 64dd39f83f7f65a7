package bind

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// viewDefinition collects the edits that keep a view's text meaning what it means
// now, whatever the search path and whatever columns its relations gain.
type viewDefinition struct {
	// edits are by the location at which they start.
	edits     map[int32]edit
	reads     []catalog.ID
	temporary bool
}

// edit replaces the text up to end.
type edit struct {
	end  int32
	text string
}

func (d *viewDefinition) pinRelation(rv *pg.RangeVar, relation *catalog.Header) {
	if rv.Schemaname == "" {
		d.edits[rv.Location] = edit{rv.Location, quoteName(relation.Name.Schema) + "."}
	}
	if !slices.Contains(d.reads, relation.ID) {
		d.reads = append(d.reads, relation.ID)
	}
	d.temporary = d.temporary || relation.Name.Schema == catalog.TempSchema
}

// pinStar spells out a star, unless one of its columns has no name that would find it again.
func (s *scope) pinStar(ref *pg.ColumnRef) {
	fields, _ := s.starFields(ref)
	tokens, _ := s.tokensFrom(ref.Location)
	if len(fields) == 0 || ref.Location == nowhere {
		return
	}
	names := make([]string, len(fields))
	for i, f := range fields {
		path := []*pg.Node{pg.MakeStrNode(f.name)}
		if names[i] = quoteName(f.name); f.table != "" {
			path, names[i] = slices.Insert(path, 0, pg.MakeStrNode(f.table)), quoteName(f.table)+"."+names[i]
		}
		if found, err := s.columnRef(&pg.ColumnRef{Fields: path}); err != nil || !found.Equal(f.value) {
			return
		}
	}
	star := tokens[slices.IndexFunc(tokens, func(token *pg.ScanToken) bool { return token.Token == parse.Asterisk })]
	s.definition.edits[ref.Location] = edit{star.End, strings.Join(names, ", ")}
}

func (b *binder) createView(n *pg.ViewStmt) (Statement, error) {
	switch {
	case n.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION:
		return nil, sqlerr.Unsupported("WITH CHECK OPTION")
	case len(n.Options) > 0:
		return nil, sqlerr.Unsupported("a view's option").At(location(n.Options[0]))
	}
	b.definition = &viewDefinition{edits: map[int32]edit{}}
	query, err := b.plan(n.Query.GetSelectStmt())
	if err != nil {
		return nil, err
	} else if len(n.Aliases) > len(query.Names) {
		return nil, sqlerr.New(sqlerr.SyntaxError, "CREATE VIEW specifies more column names than columns")
	}
	view := &catalog.View{Reads: b.definition.reads}
	if view.Name, err = b.viewName(n.View); err != nil {
		return nil, err
	}
	if view.Columns, err = resultColumns(query, n.Aliases); err != nil {
		return nil, err
	}
	if view.Query, err = b.viewText(n, view.Columns); err != nil {
		return nil, err
	}
	old := b.Catalog.Relation(view.Name)
	switch _, isView := old.(*catalog.View); {
	case old == nil:
		return &CreateView{View: view}, nil
	case !n.Replace:
		return nil, duplicateRelation(view.Name)
	case !isView:
		return nil, sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, view.Name.Name)
	}
	view.ID = old.Describe().ID
	return &CreateView{View: view, Replace: true}, checkReplacement(old.Describe().Columns, view.Columns)
}

// viewName makes a view temporary if it reads something that is.
func (b *binder) viewName(rv *pg.RangeVar) (catalog.Name, error) {
	if b.definition.temporary && rv.Relpersistence != "t" {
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
func (b *binder) viewText(n *pg.ViewStmt, columns []catalog.Column) (string, error) {
	tokens, err := b.tokensAfter(n.View.Location, pg.Token_AS)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	copied := tokens[0].Start
	for _, start := range slices.Sorted(maps.Keys(b.definition.edits)) {
		edit := b.definition.edits[start]
		text.WriteString(b.stmt.Between(copied, start) + edit.text)
		copied = edit.end
	}
	text.WriteString(b.stmt.Between(copied, tokens[len(tokens)-1].End))
	if len(n.Aliases) == 0 {
		return text.String(), nil
	}
	names := storedNames(columns)
	for i, name := range names {
		names[i] = quoteName(name)
	}
	form := "SELECT %[2]s FROM (%[3]s) %[1]s(%[2]s)"
	if n.Query.GetSelectStmt().WithClause.GetLocation() == nowhere { // the grammar made it up, for CREATE RECURSIVE VIEW
		form = "WITH RECURSIVE %[1]s(%[2]s) AS (%[3]s) SELECT %[2]s FROM %[1]s"
	}
	return fmt.Sprintf(form, quoteName(n.View.Relname), strings.Join(names, ", "), &text), nil
}

func (b *binder) expandView(view *catalog.View) (*relation, error) {
	if slices.Contains(b.views, view.ID) {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
	}
	parsed, err := parse.Split(view.Query)
	if err != nil {
		return nil, unlocated(err)
	}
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
