package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// simpleView is a view that has one row for each of some rows of one table or view, its base, and so can be written through.
type simpleView struct {
	*catalog.View
	query *pg.SelectStmt
	base  catalog.Relation
	// places says which of the base's columns each of the view's is, or has -1 for one that is computed.
	places []int
	// reads has the base's columns that the query mentions.
	reads []catalog.ColumnID
}

// obstacle is why a view is not simple.
type obstacle string

const (
	notOneRelation    obstacle = "Views that do not select from a single table or view are not automatically updatable."
	noUpdatableColumn obstacle = "Views that have no updatable columns are not automatically updatable."
)

func obstacleIn(query *pg.SelectStmt) obstacle {
	var clause string
	switch {
	case query.DistinctClause != nil:
		clause = "DISTINCT"
	case query.GroupClause != nil:
		clause = "GROUP BY"
	case query.HavingClause != nil:
		clause = "HAVING"
	case query.Op != pg.SetOperation_SETOP_NONE:
		clause = "UNION, INTERSECT, or EXCEPT"
	case query.WithClause != nil:
		clause = "WITH"
	case query.LimitCount != nil || query.LimitOffset != nil:
		clause = "LIMIT or OFFSET"
	case len(query.FromClause) != 1 || query.FromClause[0].GetRangeVar() == nil:
		return notOneRelation
	default:
		return ""
	}
	return obstacle("Views containing " + clause + " are not automatically updatable.")
}

// asSimple returns a view as a simple one, or else what keeps it from being that.
func (b *Binder) asSimple(view *catalog.View) (*simpleView, obstacle, error) {
	parsed, err := parse.Split(view.Query)
	if err != nil {
		return nil, "", sqlerr.Unlocated(err)
	}
	v := &simpleView{View: view, query: parsed[0].Tree.GetSelectStmt()}
	if found := obstacleIn(v.query); found != "" {
		return nil, found, nil
	}
	s := b.storedResolver().newScope(nil)
	if _, err := s.from(v.query.FromClause); err != nil {
		return nil, "", sqlerr.Unlocated(err)
	}
	src := s.visible[0]
	list, _, err := s.listAndCondition(v.query)
	_, computed := src.stored.(*catalog.Virtual)
	switch noun := catalog.Noun(src.stored); {
	case err != nil:
		return nil, "", sqlerr.Unlocated(err)
	case computed || noun != "table" && noun != "view":
		return nil, notOneRelation, nil
	case len(s.aggregates) > 0:
		return nil, "Views that return aggregate functions are not automatically updatable.", nil
	case s.findDeferred(deferredWindow, list.values...) != nil:
		return nil, "Views that return window functions are not automatically updatable.", nil
	case s.findDeferred(deferredSet, list.values...) != nil:
		return nil, "Views that return set-returning functions are not automatically updatable.", nil
	}
	v.base = src.stored
	for _, value := range list.values[:len(view.Columns)] {
		v.places = append(v.places, slices.IndexFunc(src.row, func(f field) bool { return f.value.Equal(value) }))
	}
	for _, column := range v.base.Describe().Columns {
		if s.resolution.uses[statement.Origin{Relation: v.base.Describe().ID, Column: column.ID}] {
			v.reads = append(v.reads, column.ID)
		}
	}
	return v, "", nil
}

// listAndCondition binds the select list and any WHERE of a query whose FROM is visible.
func (s *scope) listAndCondition(query *pg.SelectStmt) (*selectList, *expr.Expr, error) {
	if err := s.windowClause(query.WindowClause); err != nil {
		return nil, nil, err
	}
	list, err := s.selectList(inSelectList, query.TargetList)
	if err != nil {
		return nil, nil, err
	}
	condition, err := s.condition(inWhere, "WHERE", query.WhereClause)
	return list, condition, err
}

func (v *simpleView) hasUpdatableColumn() bool {
	return slices.ContainsFunc(v.places, func(place int) bool { return place >= 0 })
}

// RequireUpdatable refuses WITH CHECK OPTION for a view through which no row could be written.
func (b *Binder) RequireUpdatable(view *catalog.View) error {
	v, found, err := b.asSimple(view)
	if v != nil && !v.hasUpdatableColumn() {
		found = noUpdatableColumn
	}
	if found != "" {
		return sqlerr.New(sqlerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").WithHint("%s", found)
	}
	return err
}

// ViewInspector answers the catalog's questions about stored views.
type ViewInspector struct{ *Context }

// Uses returns a test of whether a view reads a column of a relation. One that cannot be bound reads none.
func (in ViewInspector) Uses(view *catalog.View) func(catalog.ID, catalog.ColumnID) bool {
	query, err := newBinder(parse.Statement{}, *in.Context).ResolveView(view)
	return func(relation catalog.ID, column catalog.ColumnID) bool {
		return err == nil && query.Uses(relation, column)
	}
}

// UpdatableColumns says which of a view's columns can be written through it. It reports false if not even a DELETE can go through.
func (in ViewInspector) UpdatableColumns(view *catalog.View) (updatable []bool, deletable bool) {
	views, err := newBinder(parse.Statement{}, *in.Context).viewsDownFrom(view, access.Delete)
	if err != nil {
		return nil, false
	}
	for _, place := range views[0].inTable {
		updatable = append(updatable, place >= 0)
	}
	return updatable, true
}
