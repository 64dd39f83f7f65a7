package bind

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// A write to a simple view is a write to its table. The statement's names see the view's columns, which are computed
// from the table's row wherever there is one: the stored row, the new one, or the one that an upsert proposes.

// writtenView is one of the views between a write and its table.
type writtenView struct {
	*simpleView
	// namer is who has named the view, and reader whose rights its base is used with.
	namer, reader access.Actor
	// inTable says which of the table's columns each of the view's is, or has -1.
	inTable []int
	// through has, by a place in the table, the view's column that stands for it. Of several it is the last that was assigned.
	through map[int]catalog.ColumnID
}

// viewsDownFrom returns a view and those beneath it, down to the one whose base is a table.
func (b *Binder) viewsDownFrom(relation catalog.Relation, privilege access.Privileges) (views []*writtenView, _ error) {
	for namer := b.Actor; ; {
		view, isView := relation.(*catalog.View)
		if !isView {
			break
		} else if slices.ContainsFunc(views, func(v *writtenView) bool { return v.ID == view.ID }) {
			return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name.Name)
		}
		simple, found, err := b.asSimple(view)
		if simple != nil && !simple.hasUpdatableColumn() && privilege&(access.Insert|access.Update) != 0 {
			found = noUpdatableColumn
		}
		if found != "" {
			return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot %s view "%s"`, verbOf(privilege), view.Name.Name).WithDetail("%s", found)
		} else if err != nil {
			return nil, err
		}
		v := &writtenView{simpleView: simple, namer: namer, reader: b.readerOf(view), inTable: slices.Clone(simple.places), through: map[int]catalog.ColumnID{}}
		views, relation, namer = append(views, v), v.base, v.reader
	}
	for i, v := range slices.Backward(views) {
		for at, place := range slices.Backward(v.places) {
			if place >= 0 && i+1 < len(views) {
				v.inTable[at] = views[i+1].inTable[place]
			}
			v.through[v.inTable[at]] = v.Columns[at].ID
		}
	}
	return views, nil
}

func verbOf(privilege access.Privileges) string {
	return cmp.Or(map[access.Privileges]string{access.Insert: "insert into", access.Update: "update", access.Delete: "delete from"}[privilege], "merge into")
}

// needAs returns what it takes for an actor to use a relation, without declaring it.
func (b *Binder) needAs(actor access.Actor, anyOf access.Privileges, relation catalog.Relation) access.Need {
	return b.byColumnIfNeedBe(access.Need{Kind: access.NeedPrivilege, Role: actor.ID, AnyOf: anyOf, Object: access.OfRelation(actor.Catalog, relation)})
}

// enterViews has a write that names a view go to its table, with the rights of whoever reads that.
func (in *inserter) enterViews(view *catalog.View, privilege access.Privileges) (err error) {
	if in.beneath, err = in.viewsDownFrom(view, privilege); err != nil {
		return err
	}
	for _, v := range in.beneath {
		in.stamp = in.needAs(v.reader, privilege, v.base)
		in.needs = append(in.needs, in.stamp)
		in.table, _ = v.base.(*catalog.Table)
	}
	return nil
}

// named returns the table or view that the statement names.
func (in *inserter) named() catalog.Relation {
	if len(in.beneath) > 0 {
		return in.beneath[0].View
	}
	return in.table
}

// needOnViews is needOnTarget for the views on the way.
func (in *inserter) needOnViews(privilege access.Privileges, places []int) {
	for _, v := range in.beneath {
		var columns []catalog.ColumnID
		for _, place := range places {
			if id, shown := v.through[place]; shown {
				columns = append(columns, id)
			}
		}
		in.needOnColumns(in.needAs(v.namer, privilege, v.View), columns...)
	}
}

// placesInTable returns which of the table's columns some of the named relation's are. They are about to be assigned.
func (in *inserter) placesInTable(privilege access.Privileges, listed []int, targets []*pg.ResTarget) ([]int, error) {
	if len(in.beneath) == 0 {
		return listed, nil
	}
	places := make([]int, len(listed))
	for i, place := range listed {
		at := place
		for _, v := range in.beneath {
			if v.places[at] < 0 {
				return nil, sqlerr.New(sqlerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, verbOf(privilege), v.Columns[at].Name, v.Name.Name).
					WithDetail("View columns that are not columns of their base relation are not updatable.")
			}
			v.through[v.inTable[at]], at = v.Columns[at].ID, v.places[at]
		}
		places[i] = at
		if earlier := slices.Index(places[:i], at); earlier >= 0 && (len(targets) == 0 || targets[i].Indirection == nil || targets[earlier].Indirection == nil) {
			return nil, sqlerr.New(sqlerr.SyntaxError, `multiple assignments to same column "%s"`, in.table.Columns[at].Name)
		}
	}
	return places, nil
}

// defaultInViews binds the default that the outermost of some views to have one gives a column of the table. It returns nil if none does.
func (in *inserter) defaultInViews(views []*writtenView, place int) (*expr.Expr, error) {
	for _, v := range views {
		for at, column := range v.Columns {
			if v.inTable[at] == place && column.Default != "" {
				value, err := in.storedDefault(column)
				if err != nil {
					return nil, sqlerr.Unlocated(err)
				}
				return in.assign(value, in.table.Columns[place], "default expression")
			}
		}
	}
	return nil, nil
}

// viewedRows is some rows of a view's base, with what the view makes of each.
type viewedRows struct {
	*scope
	view *writtenView
	// rows have the columns of the base. values and condition, which may be nil, are over those.
	rows      plan.Node
	values    []*expr.Expr
	condition *expr.Expr
	// needs are those of reading the view.
	needs []access.Need
}

// view binds a view's query over rows of its base. id is that of each, or zero if they are not stored.
func (in *inserter) view(v *writtenView, rows plan.Node, row []expr.Column, id expr.Column) (*viewedRows, error) {
	actor, mentions, views, declared := in.Actor, in.mentions, in.views, len(in.needs)
	// It is the view that reads the row, and not the user.
	in.Actor, in.mentions, in.views = v.reader, nil, append(slices.Clip(views), v.ID)
	defer func() { in.Actor, in.mentions, in.views = actor, mentions, views }()
	defer in.readStored(nil)()
	// The base gets columns of its own, since those of the row belong to the statement's scope.
	s, base, renamed := in.newScope(nil), v.base.Describe(), plan.Keep(rows, rows.Columns())
	columns := in.newColumns(base.Columns)
	for i, column := range columns {
		renamed.Add(column, row[i].Ref())
	}
	rv := v.query.FromClause[0].GetRangeVar()
	item, err := s.storedItem(rv, relationPinOf(rv), v.base, &relation{node: renamed, columns: columns, names: catalog.Names(base.Columns)})
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	s.visible, item.sources[0].address = item.sources, address{scope: s, id: id, written: id.ID == 0}
	list, condition, err := s.listAndCondition(v.query)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	values, err := parse.Map(list.values[:len(v.Columns)], s.typed)
	if item.node != plan.Node(renamed) { // ONLY, of a table whose rows are all in its partitions
		condition = expr.False
	}
	return &viewedRows{s, v, renamed, values, condition, append(slices.Clone(in.needs[declared:]), in.needAs(v.reader, access.Select, v.base))}, err
}

// extended returns the rows with the view's columns added, and those.
func (r *viewedRows) extended() (plan.Node, []expr.Column) {
	rows := r.supply(r.rows, r.values...)
	project, columns := plan.Keep(rows, rows.Columns()), r.newColumns(r.view.Columns)
	for i, column := range columns {
		project.Add(column, r.values[i])
	}
	return project, columns
}

// asNamed extends rows of the table with the columns of the relation that the statement names, and returns those.
// Unless nil, narrow is given each view's rows before its columns are computed, the innermost view's first.
func (in *inserter) asNamed(rows plan.Node, row []expr.Column, id expr.Column, narrow func(*viewedRows)) (plan.Node, []expr.Column, error) {
	for _, v := range slices.Backward(in.beneath) {
		viewed, err := in.view(v, rows, row, id)
		if err != nil {
			return nil, nil, err
		} else if narrow != nil {
			narrow(viewed)
		}
		rows, row = viewed.extended()
	}
	return rows, row, nil
}

// keepShown drops the rows that the view does not show.
func keepShown(r *viewedRows) {
	actor := r.Actor
	r.Actor = r.view.namer
	r.rows = r.guardView(r.view.View, r.filter(r.rows, r.condition), r.needs)
	r.Actor = actor
}

// unshownRows finds, for an upsert, the stored rows that a view keeps from its user. A key may still conflict with one.
type unshownRows []rowCheck

// mark is a narrow for asNamed that drops no row.
func (checks *unshownRows) mark(r *viewedRows) {
	if r.condition == nil || !r.hidesFrom(r.view.namer, r.needs) {
		return
	}
	plan.Conceal(r.rows)
	var shown []expr.Column
	r.rows, shown = r.extend(r.rows, []*expr.Expr{expr.Coalesce(types.Bool, r.condition, expr.False)})
	message := fmt.Sprintf(`permission denied to update a conflicting row that view "%s" does not show`, r.view.Name.Name)
	*checks = append(*checks, rowCheck{holds: shown[0].Ref(), code: sqlerr.InsufficientPrivilege, message: message})
}

// refuseUnshown fails at a conflict with such a row, before DO UPDATE can read it.
func (u *upserter) refuseUnshown(rows plan.Node) plan.Node {
	if len(u.unshown) == 0 {
		return rows
	}
	for i, check := range u.unshown {
		u.unshown[i].holds = expr.Or(expr.IsNull(u.rowID.Ref()), check.holds)
	}
	return &plan.Barrier{Unary: plan.Over(u.requireRows(rows, u.unshown...)), Sealed: true}
}

// leaveViews declares what it takes to read the views, if the statement has, and holds the rows that it stores to their check options.
func (in *inserter) leaveViews(rows plan.Node, c *change) (plan.Node, error) {
	checked, cascades := map[catalog.ID]bool{}, false
	for _, v := range in.beneath {
		if in.reads {
			in.needOnColumns(in.needAs(v.reader, access.Select, v.base), v.reads...)
		}
		cascades = cascades || v.Options.CheckOption == catalog.CascadedCheck
		if cascades || v.Options.CheckOption != "" {
			checked[v.ID] = true
		}
	}
	if len(checked) == 0 || len(c.row) == 0 {
		return rows, nil
	}
	in.passMatched(rows)
	rows, row := in.extend(rows, c.row)
	c.row = refs(row)
	rows, _, err := in.asNamed(rows, row, expr.Column{}, func(r *viewedRows) {
		if !checked[r.view.ID] || r.condition == nil {
			return
		}
		holds := r.condition
		if c.replaces != nil { // MERGE stores nothing for a row that it deletes
			holds = expr.Case(types.Bool, isComplemented(c.replaces), expr.True, holds)
		}
		message := fmt.Sprintf(`new row violates check option for view "%s"`, r.view.Name.Name)
		r.rows = r.requireRows(r.rows, rowCheck{holds: holds, code: sqlerr.WithCheckOptionViolation, message: message, row: row})
	})
	return rows, err
}

// namedOver returns a scope in which the named relation's columns are those of a row of the table. One that a view computes is none of them.
func (in *inserter) namedOver(row []expr.Column) *scope {
	if len(in.beneath) == 0 {
		return in.rowScope(&in.table.Header, row)
	}
	v := in.beneath[0]
	columns := in.newColumns(v.Columns)
	for at, place := range v.inTable {
		if place >= 0 {
			columns[at] = row[place]
		}
	}
	return in.rowScope(&v.Header, columns)
}
