package txn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/state"
)

// CreateSchema adds an empty schema.
func (t *Txn) CreateSchema(ctx context.Context, name string) error {
	if name == catalog.TempSchema {
		return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name)
	}
	return t.define(ctx, &state.Definition{Kind: state.KindSchema, Parent: t.database, Name: name})
}

// CreateTable adds an empty table, and returns it with its ids and with defaults for the options that were 0.
// A foreign key whose References is 0 refers to the table itself.
func (t *Txn) CreateTable(ctx context.Context, table *catalog.Table) (*catalog.Table, error) {
	d, err := t.relationDefinition(state.KindTable, &table.Header)
	if err != nil {
		return nil, err
	}
	own := *table
	own.Columns = state.NumberColumns(table.Columns)
	if table.Materialized != nil {
		t.setView(d, table.AsView())
	}
	d.SetTable(&own)
	d.SortBy = d.IDsAt(table.SortBy)
	if err := d.SetLayout(table); err != nil {
		return nil, err
	}
	if err := t.define(ctx, d); err != nil {
		return nil, err
	}
	return t.tableOf(t.working.Get(d.ID)), nil
}

// CreateView adds a view, or if allowed to, replaces one whose columns it starts with.
func (t *Txn) CreateView(ctx context.Context, view *catalog.View, replace bool) error {
	d, err := t.relationDefinition(state.KindView, &view.Header)
	if err != nil {
		return err
	}
	t.setView(d, view)
	if old := t.working.Child(d.Parent, d.Name); old != nil && replace {
		if err := checkReplacement(old, view.Columns); err != nil {
			return err
		}
		d.ID, d.Comment = old.ID, old.Comment
		for i, c := range old.Columns {
			d.Columns[i].Comment = c.Comment
		}
	}
	return t.define(ctx, d)
}

func (t *Txn) setView(d *state.Definition, view *catalog.View) {
	d.SetColumns(state.NumberColumns(view.Columns))
	d.Query, d.Reads = view.Query, nil
	for _, read := range view.Reads {
		// System relations are not stored, and never go away.
		if e := t.working.Get(read); e != nil && e.Relation != nil {
			d.Reads = append(d.Reads, read)
		}
	}
}

func checkReplacement(old *state.Entry, columns []catalog.Column) error {
	if old.Kind != state.KindView {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a view`, old.Name)
	}
	if len(columns) < len(old.Columns) {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "cannot drop columns from view")
	}
	for i, was := range old.Relation.Describe().Columns {
		if is := columns[i]; is.Name != was.Name {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, is.Name)
		} else if is.Type.OID() != was.Type.OID() || is.Type.Mod != was.Type.Mod {
			return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, is.Type)
		}
	}
	return nil
}

func (t *Txn) schema(name string) (*state.Entry, error) {
	if schema := t.read().Child(t.database, name); schema != nil {
		return schema, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

func (t *Txn) relationDefinition(k state.Kind, header *catalog.Header) (*state.Definition, error) {
	schema, err := t.schemaFor(header.Name.Schema)
	if err != nil {
		return nil, err
	}
	return &state.Definition{Kind: k, Parent: schema.ID, Name: header.Name.Name, Comment: header.Comment}, nil
}

// define gives d an id, unless it has that of what it replaces.
func (t *Txn) define(ctx context.Context, d *state.Definition) (err error) {
	verb, c := "replace ", state.Change{Replace: d}
	if d.ID == 0 {
		verb, c = "create ", state.Change{Create: d}
		if isTemp(d.Parent) {
			d.ID = t.manager.newTempID()
		} else if d.ID, err = t.manager.newID(ctx); err != nil {
			return err
		}
	}
	for i, constraint := range d.Constraints {
		if constraint.Kind == catalog.ForeignKey && constraint.References == 0 {
			d.Constraints[i].References = d.ID
		}
	}
	if err := t.addSteps(step{Change: c}); err != nil {
		return err
	}
	t.steps[len(t.steps)-1].action = verb + t.working.Get(d.ID).Label()
	return nil
}

// DropSchemas is Drop for schemas, on which their relations depend.
func (t *Txn) DropSchemas(names []string, cascade bool) (cascaded []string, err error) {
	var ids []catalog.ID
	for _, name := range names {
		schema, err := t.schema(name)
		if err != nil {
			return nil, err
		}
		ids = append(ids, schema.ID)
	}
	return t.Drop(ids, cascade)
}

// Drop removes relations, with their partitions, indexes and sequences. With cascade it also removes, and
// names, all that depends on them, which of a table may be just a part; without, that gives 2BP01.
func (t *Txn) Drop(ids []catalog.ID, cascade bool) (cascaded []string, err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	working, doomed := t.read(), map[catalog.ID]bool{}
	var all []catalog.ID
	var labels, reasons []string
	for _, id := range ids {
		if e := working.Get(id); e == nil {
			return nil, state.ErrGone(id)
		} else if !doomed[id] {
			doomed[id], all, labels = true, append(all, id), append(labels, e.Label())
		}
	}
	// users has the tables that can do without something doomed, and that.
	users := map[catalog.ID]catalog.ID{}
	lose := func(part string, cause catalog.ID) {
		cascaded, reasons = append(cascaded, part), append(reasons, part+" depends on "+working.Get(cause).Label())
	}
	for i := 0; i < len(all); i++ {
		dependents := working.Dependents(all[i])
		slices.SortFunc(dependents, func(a, b *state.Entry) int { return cmp.Compare(a.ID, b.ID) })
		for _, e := range dependents {
			if doomed[e.ID] {
				continue
			}
			if e.Rows != nil && e.Query == "" && !doomed[e.Parent] && !doomed[e.PartitionOf] {
				if rest, _ := e.Without(doomed); rest != nil {
					users[e.ID] = all[i]
					continue
				}
			}
			if doomed[e.ID], all = true, append(all, e.ID); !doomed[e.PartitionOf] && !doomed[e.BelongsTo] {
				lose(e.Label(), all[i])
			}
		}
	}
	var steps []step
	action := "drop " + strings.Join(labels, ", ")
	for _, id := range slices.Sorted(maps.Keys(users)) {
		if rest, lost := working.Get(id).Without(doomed); !doomed[id] {
			for _, part := range lost {
				lose(part, users[id])
			}
			steps = append(steps, step{Change: state.Change{Replace: rest}, action: action})
		}
	}
	if len(cascaded) > 0 && !cascade {
		return nil, errDependents(labels, reasons)
	} else if len(all) == 0 {
		return nil, nil
	}
	err = t.addSteps(append(steps, step{Change: state.Change{Drop: all}, action: action})...)
	for i := 0; i < len(steps) && err == nil; i++ {
		if table := steps[i].Replace; table.Kind == state.KindTable {
			err = t.dropOrphans(table, true)
		}
	}
	return cascaded, err
}

func errDependents(labels, reasons []string) error {
	err := sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", labels[0])
	if len(labels) > 1 {
		err.Message = "cannot drop desired object(s) because other objects depend on them"
	}
	return err.WithDetail("%s", strings.Join(reasons, "\n")).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}
