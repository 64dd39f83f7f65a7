package ddl

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// restoration is RESTORE TABLE.
type restoration struct {
	*binder
	past   catalog.Catalog
	commit uint64
	name   catalog.Name
	// was is the table then, and now the one that has its name, or nil.
	was, now *catalog.Table
}

func (b *binder) restore(rv *pg.RangeVar) (_ *statement.Statement, err error) {
	stmt, moment := statement.New("RESTORE TABLE"), b.Syntax().Clauses.Moment
	if b.Describing() {
		return stmt, nil
	}
	r := &restoration{binder: b}
	if r.name, err = b.RelationName(rv); err != nil {
		return nil, err
	}
	if r.past, r.commit, err = b.Host.At(moment); err != nil {
		return nil, err
	}
	if err := r.find(); err != nil {
		return nil, err
	}
	if err := r.declareNeeds(); err != nil {
		return nil, err
	}
	if r.now != nil && r.now.Parent == nil {
		if stmt.Steps, err = r.keepViews(); err != nil {
			return nil, err
		}
		moves, err := r.followColumns(r.now, r.was)
		if err != nil {
			return nil, err
		}
		stmt.Steps = append(stmt.Steps, moves...)
	}
	if r.now != nil {
		if err := r.keepReferences(); err != nil {
			return nil, err
		}
		stmt.Steps = append(stmt.Steps, &statement.ClaimRows{Table: r.now.ID, Leaving: true})
	}
	checks, err := r.verifyBound()
	stmt.Steps = slices.Concat(stmt.Steps, []statement.Step{&statement.Restore{Name: r.name, Source: r.was.ID, Moment: moment}}, checks)
	return stmt, err
}

// find takes the first schema of the search path in which the name means something now, or did then.
func (r *restoration) find() error {
	schemas := []string{r.name.Schema}
	if r.name.Schema == "" {
		schemas = append([]string{catalog.TempSchema}, r.Schemas()...)
	}
	var was, now catalog.Relation
	for i := 0; i < len(schemas) && was == nil && now == nil; i++ {
		r.name.Schema = schemas[i]
		was, now = r.past.Relation(r.name), r.Catalog.Relation(r.name)
	}
	if was == nil && now != nil {
		was = r.past.ByID(now.Describe().ID)
	}
	r.was, _ = was.(*catalog.Table)
	r.now, _ = now.(*catalog.Table)
	switch {
	case now != nil && r.name.Schema == catalog.TempSchema:
		return sqlerr.New(sqlerr.FeatureNotSupported, "temporary tables have no history")
	case was == nil:
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" did not exist at commit %d`, r.name.Name, r.commit)
	case r.was == nil || now != nil && r.now == nil:
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, r.name.Name)
	case r.now != nil && parentOf(r.now) != parentOf(r.was):
		return r.errChanged("It has been attached or detached.").WithHint("Rename it, and then restore the old name.")
	}
	return nil
}

func parentOf(table *catalog.Table) catalog.ID {
	if table.Parent == nil {
		return 0
	}
	return table.Parent.ID
}

func (r *restoration) errChanged(detail string) *sqlerr.Error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot restore "%s" to commit %d`, r.name.Name, r.commit).WithDetail("%s", detail)
}

// declareNeeds asks that the user own today both what is replaced and what is read. A dropped
// table has no owner, so it is for superusers; a dropped partition is for its table's.
func (r *restoration) declareNeeds() error {
	source := cmp.Or(r.Actor.Object(r.was.ID), r.Actor.Object(parentOf(r.was)))
	if source == nil {
		return r.requireSuperuser("restore a table that has been dropped")
	}
	if err := r.require(r.ownership(source)); err != nil {
		return err
	}
	if r.now == nil {
		return r.requireToCreateIn(r.name.Schema)
	}
	return cmp.Or(r.CheckUsage(r.name, r.now), r.requireOwner(r.now))
}

// keepViews returns the steps by which the views of the table that there is go on to read the restored one.
func (r *restoration) keepViews() ([]statement.Step, error) {
	if !slices.EqualFunc(r.now.Columns, r.was.Columns, func(a, b catalog.Column) bool { return a.ID == b.ID && a.Type.OID() == b.Type.OID() }) {
		if err := r.checkRowsUnstored(r.now); err != nil {
			return nil, err
		}
	}
	views := r.Catalog.Dependents(r.now.ID)
	for _, c := range r.now.Columns {
		at := r.was.Find(c.Name)
		if len(views) > 0 && (at < 0 || r.was.Columns[at].Type.OID() != c.Type.OID() || r.was.Columns[at].Type.Mod != c.Type.Mod) {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot restore "%s" because other objects depend on it`, r.name.Name).
				WithDetail(`View %s may read column "%s", which the table did not have in that form.`, views[0].Name.Name, c.Name)
		}
	}
	for _, view := range views {
		query, err := r.resolveView(view)
		if err != nil {
			return nil, err
		} else if query.UsesPrimaryKey(r.now.ID) && !slices.Equal(keyNames(r.now), keyNames(r.was)) {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot restore "%s" because other objects depend on it`, r.name.Name).
				WithDetail("View %s relies on its primary key, which the table did not have.", view.Name.Name)
		}
	}
	if slices.EqualFunc(r.now.Columns, r.was.Columns, func(a, b catalog.Column) bool { return a.ID == b.ID && a.Name == b.Name }) {
		return nil, nil
	}
	return r.spellViewsOn(r.now)
}

func keyNames(table *catalog.Table) (names []string) {
	for _, id := range table.PrimaryKey() {
		names = append(names, table.Columns[table.Position(id)].Name)
	}
	return names
}

// verifyBound returns the steps that fail unless a restored partition and its siblings still agree on which rows are whose.
func (r *restoration) verifyBound() ([]statement.Step, error) {
	parent, _ := r.Catalog.ByID(parentOf(r.was)).(*catalog.Table)
	if parent == nil || parent.Parent != nil { // the store refuses those
		return nil, nil
	}
	bound := r.was.Bound()
	if !bound.Default {
		return r.keepOutOfDefault(parent, bound)
	}
	then := *r.was.Parent
	then.Partitioning.Partitions = parent.Partitioning.Partitions
	rows := r.RowsOf(r.was.Parent, r.past.Contents(r.was.ID), access.Need{Kind: access.NeedNothing, Role: r.Actor.ID}) // no row is shown
	step, err := rows.RequireWithin(&then, bound, true, r.errChanged("Some of its rows now belong in another partition."))
	return []statement.Step{step}, err
}
