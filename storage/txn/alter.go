package txn

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/state"
)

// Alter replaces a relation with an edited copy. Columns are matched by id; a table's new
// ones take those after LastColumn. Its distribution and its partition key stay as they are,
// and of a partition only what is its own changes.
//
// The caller verifies any new NOT NULL or CHECK, and the transaction then conflicts with whatever else writes the table.
// A column's type can change only while the table is empty.
func (t *Txn) Alter(changed catalog.Relation) (err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	header := changed.Describe()
	old := t.read().Get(header.ID)
	if old == nil || old.Relation == nil {
		return state.ErrGone(header.ID)
	}
	schema, err := t.schema(header.Name.Schema)
	if err != nil {
		return err
	}
	d := *old.Definition
	d.Parent, d.Name, d.Comment = schema.ID, header.Name.Name, header.Comment
	s := step{Change: state.Change{Replace: &d}, action: "alter " + old.Label()}
	var partitions []step
	switch changed := changed.(type) {
	case *catalog.View:
		t.setView(&d, changed)
	case *catalog.Table:
		if s.Inspected, err = t.alterTable(old, &d, changed); err != nil {
			return err
		}
		partitions = t.alteredPartitions(changed, s.action)
	default:
		d.SetObject(changed)
		if d.Kind == state.KindEnum && !slices.Contains(t.alteredEnums, d.ID) {
			t.alteredEnums = append(t.alteredEnums, d.ID)
		}
	}
	if err := cmp.Or(t.checkFormat(&d), t.working.CheckFieldsKept(old.Definition, &d)); err != nil {
		return err
	}
	if err := t.addSteps(append([]step{s}, partitions...)...); err != nil || d.Kind != state.KindTable {
		return err
	}
	return t.dropOrphans(&d, false)
}

// alterTable edits d. inspected is set if the new definition holds only for the rows that are there now.
func (t *Txn) alterTable(old *state.Entry, d *state.Definition, changed *catalog.Table) (inspected bool, _ error) {
	was := t.tableOf(old)
	for i, c := range changed.Columns {
		at := was.Position(c.ID)
		retyped := at >= 0 && (was.Columns[at].Type.OID() != c.Type.OID() || was.Columns[at].Type.Mod != c.Type.Mod)
		if changed.Position(c.ID) != i || at < 0 && c.ID <= was.LastColumn || retyped && t.Contents(was.ID).Rows > 0 {
			return false, sqlerr.Internal("the blocks of %s would be misread as column %q", old.Label(), c.Name)
		}
		inspected = inspected || retyped || c.NotNull && (at < 0 || !was.Columns[at].NotNull)
	}
	if old.Partition == nil {
		d.SetTable(changed)
	} else {
		d.SetOwn(changed)
	}
	added := func(c catalog.Constraint) bool {
		verified := func(had catalog.Constraint) bool { return had.Name == c.Name && !had.Unverified }
		return c.Kind == catalog.Check && !c.Unverified && !slices.ContainsFunc(was.Constraints, verified)
	}
	return inspected || slices.ContainsFunc(changed.Constraints, added), nil
}

// Inspect makes the transaction conflict with whatever else writes a table, as one that has given it a new check does.
func (t *Txn) Inspect(table catalog.ID) error {
	e, err := t.read().Table(table)
	if err != nil {
		return err
	}
	return t.addSteps(step{Change: state.Change{Replace: new(*e.Definition), Inspected: true}, action: "verify " + e.Label()})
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
