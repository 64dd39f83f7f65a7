package txn

import (
	"context"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// Alter replaces a relation with an edited copy. Columns are matched by id; a table's new
// ones take those after LastColumn. Its distribution, partitioning and SortBy stay as they are,
// and of a partition only what is its own changes. The caller verifies any new CHECK.
//
// If a column's type has changed, reload is set and the table is empty: the caller must insert what it had.
func (t *Txn) Alter(ctx context.Context, blocks *block.Reader, changed catalog.Relation) (reload bool, err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	header := changed.Describe()
	old := t.read().Get(header.ID)
	if old == nil || old.Relation == nil {
		return false, state.ErrGone(header.ID)
	}
	schema, err := t.schema(header.Name.Schema)
	if err != nil {
		return false, err
	}
	d := *old.Definition
	d.Parent, d.Name, d.Comment = schema.ID, header.Name.Name, header.Comment
	s := step{Change: state.Change{Replace: &d}, action: "alter " + old.Label()}
	var partitions []step
	switch changed := changed.(type) {
	case *catalog.View:
		t.setView(&d, changed)
	case *catalog.Table:
		if reload, s.Inspected, err = t.alterTable(ctx, blocks, old, &d, changed); err != nil {
			return false, err
		}
		partitions = t.alteredPartitions(changed, s.action)
	default:
		d.SetObject(changed)
		if d.Kind == state.KindEnum && !slices.Contains(t.alteredEnums, d.ID) {
			t.alteredEnums = append(t.alteredEnums, d.ID)
		}
	}
	steps := []step{s}
	if reload {
		steps = []step{{Change: state.Change{Truncate: d.ID}, action: s.action}, s}
	}
	if err := t.addSteps(append(steps, partitions...)...); err != nil || d.Kind != state.KindTable {
		return reload, err
	}
	return reload, t.dropOrphans(&d, false)
}

// alterTable edits d. inspected is set if the new definition holds only for the rows that are there now.
func (t *Txn) alterTable(ctx context.Context, blocks *block.Reader, old *state.Entry, d *state.Definition, changed *catalog.Table) (reload, inspected bool, err error) {
	was := t.tableOf(old)
	if reload, err = checkColumns(was, changed); err != nil {
		return false, false, err
	}
	if old.Partition == nil {
		d.SetTable(changed)
	} else if reload || len(changed.Columns) != len(was.Columns) {
		return false, false, sqlerr.New(sqlerr.WrongObjectType, `cannot alter the columns of partition "%s"`, old.Name)
	} else {
		d.SetOwn(changed)
	}
	for _, c := range changed.Columns {
		if at := was.Position(c.ID); c.NotNull && (at < 0 || !was.Columns[at].NotNull) && !reload {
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

// checkColumns refuses changes that stored rows could not follow, and reports whether a type has changed.
func checkColumns(was, changed *catalog.Table) (retyped bool, err error) {
	for position, c := range was.Columns {
		at, verb := changed.Position(c.ID), "drop"
		if at >= 0 && changed.Columns[at].Type.OID() == c.Type.OID() && changed.Columns[at].Type.Mod == c.Type.Mod {
			continue
		} else if at >= 0 {
			retyped, verb = true, "alter"
		}
		const refusal = `cannot %s column "%s" because it is part of the %s key of relation "%s"`
		if slices.Contains(was.Partitioning.Columns, position) {
			return false, sqlerr.New(sqlerr.InvalidTableDefinition, refusal, verb, c.Name, "partition", was.Name.Name)
		} else if at < 0 && slices.Contains(was.Distribution.Columns, position) {
			return false, sqlerr.New(sqlerr.FeatureNotSupported, refusal, verb, c.Name, "distribution", was.Name.Name)
		}
	}
	for i, c := range changed.Columns {
		if slices.ContainsFunc(changed.Columns[:i], func(other catalog.Column) bool { return other.Name == c.Name }) {
			return false, sqlerr.New(sqlerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, c.Name, was.Name.Name)
		}
		if changed.Position(c.ID) != i || was.Position(c.ID) < 0 && c.ID <= was.LastColumn {
			return false, sqlerr.Internal("column %q reuses the id %d", c.Name, c.ID)
		}
	}
	return retyped, nil
}

// Comment sets the comment on a schema or relation, or unless column is 0, on one of its columns.
func (t *Txn) Comment(id catalog.ID, column catalog.ColumnID, text string) error {
	e := t.read().Get(id)
	if e == nil {
		return state.ErrGone(id)
	}
	d := *e.Definition
	if at := slices.IndexFunc(d.Columns, func(c state.Column) bool { return c.ID == column }); at >= 0 && e.Partition == nil {
		d.Columns = slices.Clone(d.Columns)
		d.Columns[at].Comment = text
	} else if column == 0 {
		d.Comment = text
	} else {
		return sqlerr.Unsupported("a comment on a column of a partition")
	}
	return t.addSteps(step{Change: state.Change{Replace: &d}, action: "comment on " + e.Label()})
}

// Dependents returns the views that read a relation directly.
func (t *Txn) Dependents(id catalog.ID) (views []*catalog.View) {
	for _, e := range t.read().Dependents(id) {
		switch relation := t.working.RelationOf(e).(type) {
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
