package txn

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
	"github.com/shoaldb/shoal/storage/state"
)

// SetBuckets changes the number of buckets of the partitions that a table gets from
// now on. A table or partition that holds rows of its own keeps the number that it has.
func (t *Txn) SetBuckets(id catalog.ID, buckets int) error {
	e, err := t.read().Table(id)
	if err != nil {
		return err
	}
	if err := state.CheckBuckets(buckets, len(t.tableOf(e).Distribution.Columns) > 0); err != nil || buckets == e.Buckets {
		return err
	}
	if e.Strategy == "" && t.Contents(id).Rows > 0 {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot change the buckets of "%s" while it has rows`, e.Name).
			WithHint("Create a table with the new number, and insert the rows into it.")
	}
	d := *e.Definition
	d.Buckets = buckets
	return t.addSteps(step{Change: state.Change{Replace: &d, Inspected: e.Strategy == ""}, action: "alter " + e.Label()})
}

func (t *Txn) tableOf(e *state.Entry) *catalog.Table { return t.working.RelationOf(e).(*catalog.Table) }

// partitioned returns a table that can have a partition with the bound.
func (t *Txn) partitioned(id catalog.ID, bound catalog.Bound) (*state.Entry, error) {
	e, err := t.read().Table(id)
	if err != nil {
		return nil, err
	}
	if e.Strategy == "" {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `table "%s" is not partitioned`, e.Name)
	}
	if !bound.Default && (len(bound.Keys) > 0) != (e.Table().Partitioning.Strategy == catalog.ByList) {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "invalid bound specification for a %s partition", e.Strategy)
	}
	return e, nil
}

func partitionDefinition(parent *state.Entry, schema catalog.ID, name string, bound catalog.Bound) *state.Definition {
	d := &state.Definition{
		Kind: state.KindPartition, Parent: schema, Name: name,
		PartitionOf: parent.ID, Bound: state.EncodeBound(parent.Table(), bound), Buckets: parent.Buckets,
	}
	d.AddVerified(parent.Table().UnverifiedChecks())
	return d
}

// CreatePartition adds an empty partition, with its table's number of buckets if
// buckets is 0. It reads the default partition, which must have no rows within the bound.
func (t *Txn) CreatePartition(ctx context.Context, blocks *block.Reader, table catalog.ID, name catalog.Name, bound catalog.Bound, buckets int) (_ *catalog.Table, err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	parent, err := t.partitioned(table, bound)
	if err != nil {
		return nil, err
	}
	schema, err := t.schema(name.Schema)
	if err != nil {
		return nil, err
	}
	d := partitionDefinition(parent, schema.ID, name.Name, bound)
	d.Buckets = cmp.Or(buckets, d.Buckets)
	if err := state.CheckBuckets(d.Buckets, len(parent.DistributedBy) > 0); err != nil {
		return nil, err
	}
	if err := t.define(ctx, d); err != nil {
		return nil, err
	}
	created := t.tableOf(t.working.Get(d.ID))
	return created, t.verifyDefault(ctx, blocks, created)
}

// AttachPartition makes a table a partition of another. If their layouts match, the rows
// stay where they are, once they are found to be within the bound. If not, reload is set
// and the partition is empty: the caller must insert what the table had.
func (t *Txn) AttachPartition(ctx context.Context, blocks *block.Reader, table, joining catalog.ID, bound catalog.Bound) (_ *catalog.Table, reload bool, err error) {
	defer t.undoOnError(t.Savepoint(), &err)
	parent, err := t.partitioned(table, bound)
	if err != nil {
		return nil, false, err
	}
	e, err := t.working.Table(joining)
	if err == nil {
		err = checkAttachable(parent, e)
	}
	if err != nil {
		return nil, false, err
	}
	d := partitionDefinition(parent, e.Parent, e.Name, bound)
	d.ID, d.Comment = e.ID, e.Comment
	ids := renumber(e.Definition, parent.Definition)
	member := ids.table(t.tableOf(e))
	member.Parent = t.tableOf(parent)
	d.SetOwn(member)
	action := "attach " + e.Label() + " to " + parent.Label()
	steps := []step{{Change: state.Change{Replace: d, Inspected: true}, action: action, moves: []catalog.ID{parent.ID, e.ID}}}
	if reload = !sameLayout(parent, e); reload {
		steps = slices.Insert(steps, 0, step{Change: state.Change{Truncate: e.ID}, action: action})
	} else {
		d.Buckets = e.Buckets
	}
	for _, part := range t.working.Dependents(e.ID) {
		if reload && part.BelongsTo == e.ID {
			steps = append(steps, step{Change: state.Change{Replace: ids.part(*part.Definition)}, action: action})
		}
	}
	if err := t.addSteps(steps...); err != nil {
		return nil, false, err
	}
	attached := t.tableOf(t.working.Get(d.ID))
	if fits, err := t.holdsOnlyItsOwn(ctx, blocks, attached.Parent, attached.ID); err != nil {
		return nil, false, err
	} else if !fits {
		return nil, false, sqlerr.New(sqlerr.CheckViolation, `partition constraint of relation "%s" is violated by some row`, e.Name)
	}
	return attached, reload, t.verifyDefault(ctx, blocks, attached)
}

func checkAttachable(parent, e *state.Entry) error {
	if e.Partition != nil {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is already a partition`, e.Name)
	}
	if e.Query != "" {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, e.Name)
	}
	if e.Strategy != "" {
		return sqlerr.Unsupported("a partition that has partitions")
	}
	wanted, own := parent.Table().Columns, e.Table().Columns
	named := func(name string) func(catalog.Column) bool {
		return func(c catalog.Column) bool { return c.Name == name }
	}
	for _, c := range own {
		if !slices.ContainsFunc(wanted, named(c.Name)) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `table "%s" contains column "%s" not found in parent "%s"`, e.Name, c.Name, parent.Name)
		}
	}
	for _, c := range wanted {
		switch at := slices.IndexFunc(own, named(c.Name)); {
		case at < 0:
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table is missing column "%s"`, c.Name)
		case own[at].Type != c.Type:
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table "%s" has different type for column "%s"`, e.Name, c.Name)
		case c.NotNull && !own[at].NotNull:
			return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" in child table must be marked NOT NULL`, c.Name)
		}
	}
	for _, c := range parent.Constraints {
		if c.Kind == catalog.Check && !slices.ContainsFunc(e.Constraints, func(own state.Constraint) bool { return own.Name == c.Name }) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table is missing constraint "%s"`, c.Name)
		}
	}
	return nil
}

// sameLayout reports whether a table's blocks could be those of a partition of parent.
func sameLayout(parent, e *state.Entry) bool {
	alike := func(a, b state.Column) bool { return a.ID == b.ID && a.Name == b.Name && bytes.Equal(a.Fill, b.Fill) }
	// The blocks may still hold a dropped column, whose id the parent must never give to a new one.
	return slices.EqualFunc(parent.Columns, e.Columns, alike) && e.LastColumn <= parent.LastColumn &&
		slices.Equal(parent.DistributedBy, e.DistributedBy) && (parent.ColocateWith == "" || parent.Buckets == e.Buckets)
}

// DetachPartition makes a partition a table of its own, with its rows where they are.
func (t *Txn) DetachPartition(table, partition catalog.ID) error {
	parent, err := t.partitioned(table, catalog.Bound{Default: true})
	if err != nil {
		return err
	}
	e, err := t.working.Table(partition)
	if err != nil {
		return err
	}
	if e.PartitionOf != table {
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, e.Name, parent.Name)
	}
	d := *parent.Definition
	d.ID, d.Parent, d.Name, d.Comment, d.Buckets = e.ID, e.Parent, e.Name, e.Comment, e.Buckets
	d.Strategy, d.PartitionBy, d.AutoPartition = "", nil, false
	detached := catalog.Copy(t.tableOf(e)).(*catalog.Table)
	for i := range detached.Columns {
		if c := &detached.Columns[i]; c.Generation.IsIdentity() { // its sequence stays with the table
			c.Generation, c.Default, c.Uses = "", "", nil
		}
	}
	d.SetTable(detached)
	return t.addSteps(step{Change: state.Change{Replace: &d}, action: "detach " + e.Label() + " from " + parent.Label(), moves: []catalog.ID{parent.ID, e.ID}})
}

// createAutomatic finds or makes the partitions that a write lacked, and returns their ids by slot.
func (t *Txn) createAutomatic(ctx context.Context, parent *state.Entry, wanted []block.NewPartition) (map[int32]catalog.ID, error) {
	ids, table := make(map[int32]catalog.ID, len(wanted)), t.tableOf(parent)
	for _, w := range wanted {
		values, err := block.DecodeValues(state.KeyTypes(table), w.Key)
		if err != nil {
			return nil, err
		}
		// Another node's part of the same write may have brought the key already.
		if e := t.working.ListPartition(table, values); e != nil {
			ids[w.Slot] = e.ID
			continue
		}
		d := partitionDefinition(parent, parent.Parent, "", catalog.Bound{Keys: [][]types.Value{values}})
		if d.ID, err = t.manager.newID(ctx); err != nil {
			return nil, err
		}
		d.Name = automaticName(function.NewEnv(ctx), table, values)
		if len(d.Name) > state.MaxNameBytes || t.working.Child(d.Parent, d.Name) != nil {
			d.Name = state.UniqueName(d)
		}
		if err := t.addSteps(step{Change: state.Change{Create: d, Automatic: values}, action: "create partitions of " + parent.Label()}); err != nil {
			return nil, err
		}
		ids[w.Slot] = d.ID
	}
	return ids, nil
}

// automaticName returns a name that needs no quotes, such as sales_2026_01_31.
func automaticName(env *function.Env, table *catalog.Table, values []types.Value) string {
	words := []string{table.Name.Name}
	for i, t := range state.KeyTypes(table) {
		text := "null"
		if !values[i].Null {
			text = strings.ToLower(codec.FormatValue(env, t, values[i]))
		}
		words = append(words, strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return '_'
		}, text))
	}
	return strings.Join(words, "_")
}
