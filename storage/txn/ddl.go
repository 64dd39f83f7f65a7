package txn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/state"
)

// CreateSchema adds an empty schema.
func (t *Txn) CreateSchema(ctx context.Context, name string) error {
	if name == catalog.TempSchema {
		return sqlerr.New(sqlerr.ReservedName, `unacceptable schema name "%s"`, name)
	}
	return t.define(ctx, &state.Definition{Kind: state.KindSchema, Parent: t.database, Name: name})
}

// NewID returns an id for Create.
func (t *Txn) NewID(ctx context.Context, temporary bool) (catalog.ID, error) {
	if temporary {
		return t.manager.newTempID(), nil
	}
	return t.manager.newID(ctx)
}

// Create adds a relation, under a new id if it has none. A table is empty, and gets defaults for the options that are 0.
func (t *Txn) Create(ctx context.Context, relation catalog.Relation) (err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	header := relation.Describe()
	schema, err := t.schemaFor(header.Name.Schema)
	if err != nil {
		return err
	}
	d := &state.Definition{ID: header.ID, Parent: schema.ID, Name: header.Name.Name, Comment: header.Comment}
	switch relation := relation.(type) {
	case *catalog.Table:
		err = t.setNewTable(d, *relation)
	case *catalog.View:
		d.Kind = state.KindView
		t.setView(d, relation)
	default:
		d.SetObject(relation)
	}
	if err := cmp.Or(err, t.checkFormat(d)); err != nil {
		return err
	}
	if err := t.define(ctx, d); err != nil || d.Kind != state.KindSequence {
		return err
	}
	start := &state.Counter{Sequence: d.ID, Position: catalog.Position{Last: d.Series.Start}}
	return t.addSteps(step{Change: state.Change{Advance: start}, action: "create " + t.working.Get(d.ID).Label()})
}

func (t *Txn) setNewTable(d *state.Definition, table catalog.Table) error {
	d.Kind, table.Columns = state.KindTable, state.NumberColumns(table.Columns)
	if table.Materialized != nil {
		t.setView(d, table.AsView())
	}
	d.SetTable(&table)
	return d.SetLayout(&table)
}

// checkFormat refuses what a store of format 1 has no field for.
func (t *Txn) checkFormat(d *state.Definition) error {
	if err := t.fitKeys(d); err != nil {
		return err
	}
	if !d.HasFormat1Partitioning() {
		return t.RequireFormat(2, "this way of partitioning")
	}
	if d.Multirange.OID != 0 {
		return t.RequireFormat(2, "a range type")
	} else if d.Kind == state.KindExtension {
		return t.RequireFormat(2, "an extension")
	}
	if d.ViewOptions != (catalog.ViewOptions{}) {
		return t.RequireFormat(2, "a view's option")
	} else if d.Kind == state.KindView && slices.ContainsFunc(d.Columns, func(c state.Column) bool { return c.Default != "" }) {
		return t.RequireFormat(2, "a default for a view's column")
	}
	if d.Kind == state.KindDomain || d.Kind == state.KindComposite || slices.ContainsFunc(d.Columns, func(c state.Column) bool { return c.Composite }) {
		return t.RequireFormat(2, "a domain or a composite type")
	}
	if d.Routine != nil {
		return t.RequireFormat(2, "a routine")
	}
	for _, c := range d.Columns {
		if stored, _ := c.Type(); stored.Kind >= types.KindInet && stored.Kind != types.KindEnum {
			return t.RequireFormat(2, "a column of type "+stored.String())
		} else if c.Collation != "" {
			return t.RequireFormat(2, "a column's COLLATE")
		} else if c.Reads != nil {
			return t.RequireFormat(2, "an expression that names columns by id")
		}
	}
	return nil
}

func (t *Txn) setView(d *state.Definition, view *catalog.View) {
	d.SetColumns(state.NumberColumns(view.Columns))
	d.Query, d.Reads, d.ViewOptions = view.Query, nil, view.Options
	for _, read := range view.Reads {
		// System relations are not stored, and never go away.
		if e := t.working.Get(read); e != nil && e.Relation != nil {
			d.Reads = append(d.Reads, read)
		}
	}
}

func (t *Txn) schema(name string) (*state.Entry, error) {
	if schema := t.read().Child(t.database, name); schema != nil {
		return schema, nil
	}
	return nil, sqlerr.New(sqlerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}

// define adds an entry, under a new id if it has none.
func (t *Txn) define(ctx context.Context, d *state.Definition) (err error) {
	if d.ID == 0 {
		if d.ID, err = t.NewID(ctx, isTemp(d.Parent)); err != nil {
			return err
		}
	}
	if err := t.addSteps(step{Change: state.Change{Create: d}}); err != nil {
		return err
	}
	t.steps[len(t.steps)-1].action = "create " + t.working.Get(d.ID).Label()
	return nil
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
	// users has the tables and types that can do without something doomed, and that.
	users := map[catalog.ID]catalog.ID{}
	lose := func(part string, cause catalog.ID) {
		cascaded, reasons = append(cascaded, part), append(reasons, part+" depends on "+working.Get(cause).Label())
	}
	for i := 0; i < len(all); i++ {
		dependents := working.Dependents(all[i])
		slices.SortFunc(dependents, func(a, b *state.Entry) int { return cmp.Compare(a.ID, b.ID) })
		for _, e := range dependents {
			if doomed[e.ID] || e.OnlyRefersTo(all[i]) {
				continue
			}
			if (e.Rows != nil || e.IsType()) && e.Query == "" && !doomed[e.Parent] && !doomed[e.PartitionOf] {
				if rest, _ := e.Without(doomed); rest != nil {
					users[e.ID] = all[i]
					continue
				}
			}
			doomed[e.ID], all = true, append(all, e.ID)
			if !doomed[e.PartitionOf] && !doomed[e.BelongsTo] {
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
	references := t.lostReferences(all, doomed)
	for _, r := range references {
		lose("constraint "+r.name+" on "+working.Get(r.table).Label(), r.cause)
	}
	for _, c := range t.withoutPoliciesUsing(doomed, lose) {
		steps = append(steps, step{Change: c, action: action})
	}
	if len(cascaded) > 0 && !cascade {
		return nil, errDependents(labels, reasons)
	} else if len(all) == 0 {
		return nil, nil
	}
	before := t.working.Draft()
	err = t.addSteps(append(steps, step{Change: state.Change{Drop: all}, action: action})...)
	for i := 0; i < len(steps) && err == nil; i++ {
		if table := steps[i].Replace; table != nil && table.Kind == state.KindTable {
			err = t.dropOrphans(table, true)
		}
		if rest := steps[i].Replace; rest != nil && err == nil {
			err = t.working.CheckFieldsKept(before.Get(rest.ID).Definition, rest)
		}
	}
	for i := 0; i < len(references) && err == nil; i++ {
		err = t.dropReference(references[i], action)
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
