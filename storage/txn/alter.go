package txn

import (
	"context"
	"reflect"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// Alter replaces a relation with an edited copy. Columns are matched by id; a table's new
// ones take those after LastColumn. Its distribution, partitioning and SortBy stay as they are,
// and of a partition only the name and comment change. The caller verifies any new CHECK.
//
// If a column's type has changed, reload is set and the table is empty: the caller must insert what it had.
func (t *Txn) Alter(ctx context.Context, blocks *block.Reader, changed catalog.Relation) (reload bool, err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	header := changed.Describe()
	old := t.read().get(header.ID)
	if old == nil || old.relation == nil {
		return false, errGone(header.ID)
	}
	schema, err := t.schema(header.Name.Schema)
	if err != nil {
		return false, err
	}
	d := *old.definition
	d.Parent, d.Name, d.Comment = schema.ID, header.Name.Name, header.Comment
	s := step{change: change{Replace: &d}, action: "alter " + old.label()}
	switch changed := changed.(type) {
	case *catalog.View:
		t.setView(&d, changed)
	case *catalog.Table:
		if reload, s.inspected, err = t.alterTable(ctx, blocks, old, &d, changed); err != nil {
			return false, err
		}
	default:
		d.setObject(changed)
	}
	steps := []step{s}
	if reload {
		steps = []step{{change: change{Truncate: d.ID}, action: s.action}, s}
	}
	if err := t.take(steps...); err != nil || d.Kind != kindTable {
		return reload, err
	}
	return reload, t.dropOrphans(&d, false)
}

// alterTable edits d. inspected is set if the new definition holds only for the rows that are there now.
func (t *Txn) alterTable(ctx context.Context, blocks *block.Reader, old *entry, d *definition, changed *catalog.Table) (reload, inspected bool, err error) {
	was := t.tableOf(old)
	if old.partition != nil {
		if !reflect.DeepEqual(was.Columns, changed.Columns) || !reflect.DeepEqual(was.Constraints, changed.Constraints) {
			err = sqlerr.New(sqlerr.WrongObjectType, `cannot alter the columns or constraints of partition "%s"`, old.Name).
				WithHint("Alter its table, %s.", was.Parent.Name)
		}
		return false, false, err
	}
	if reload, err = checkColumns(was, changed); err != nil {
		return false, false, err
	}
	d.setTable(changed)
	for _, c := range changed.Columns {
		if at := positionOf(was.Columns, c.ID); c.NotNull && (at < 0 || !was.Columns[at].NotNull) && !reload {
			if inspected, err = true, t.verifyNotNull(ctx, blocks, was, c); err != nil {
				return false, false, err
			}
		}
	}
	added := func(c catalog.Constraint) bool {
		verified := func(had catalog.Constraint) bool { return had.Name == c.Name && !had.Unverified }
		return c.Kind == catalog.Check && !c.Unverified && !slices.ContainsFunc(was.Constraints, verified)
	}
	return reload, inspected || reload || slices.ContainsFunc(changed.Constraints, added), nil
}

func positionOf(columns []catalog.Column, id catalog.ColumnID) int {
	return slices.IndexFunc(columns, func(c catalog.Column) bool { return c.ID == id })
}

// checkColumns refuses changes that stored rows could not follow, and reports whether a type has changed.
func checkColumns(was, changed *catalog.Table) (retyped bool, err error) {
	for position, c := range was.Columns {
		at, verb := positionOf(changed.Columns, c.ID), "drop"
		if at >= 0 && changed.Columns[at].Type.OID() == c.Type.OID() && changed.Columns[at].Type.Mod == c.Type.Mod {
			continue
		} else if at >= 0 {
			retyped, verb = true, "alter"
		}
		const refusal = `cannot %s column "%s" because it is part of the %s key of relation "%s"`
		if slices.Contains(was.Partitioning.Columns, position) {
			return false, sqlerr.New(sqlerr.InvalidTableDefinition, refusal, verb, c.Name, "partition", was.Name.Name)
		} else if slices.Contains(was.Distribution.Columns, position) {
			return false, sqlerr.New(sqlerr.InvalidTableDefinition, refusal, verb, c.Name, "distribution", was.Name.Name)
		}
	}
	for i, c := range changed.Columns {
		if slices.ContainsFunc(changed.Columns[:i], func(other catalog.Column) bool { return other.Name == c.Name }) {
			return false, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, c.Name, was.Name.Name)
		}
		if positionOf(changed.Columns, c.ID) != i || positionOf(was.Columns, c.ID) < 0 && c.ID <= was.LastColumn {
			return false, sqlerr.Internal("column %q reuses the id %d", c.Name, c.ID)
		}
	}
	return retyped, nil
}

// Comment sets the comment on a schema or relation, or unless column is 0, on one of its columns.
func (t *Txn) Comment(id catalog.ID, column catalog.ColumnID, text string) error {
	e := t.read().get(id)
	if e == nil {
		return errGone(id)
	}
	d := *e.definition
	if at := slices.IndexFunc(d.Columns, func(c storedColumn) bool { return c.ID == column }); at >= 0 {
		d.Columns = slices.Clone(d.Columns)
		d.Columns[at].Comment = text
	} else if column == 0 {
		d.Comment = text
	} else {
		return sqlerr.Unsupported("a comment on a column of a partition")
	}
	return t.take(step{change: change{Replace: &d}, action: "comment on " + e.label()})
}

// Dependents returns the views that read a relation directly.
func (t *Txn) Dependents(id catalog.ID) (views []*catalog.View) {
	for _, e := range t.read().dependents(id) {
		switch relation := t.view.relationOf(e).(type) {
		case *catalog.View:
			views = append(views, relation)
		case *catalog.Table:
			if relation.Materialized != nil {
				views = append(views, relation.AsView())
			}
		}
	}
	return views
}
