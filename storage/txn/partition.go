package txn

import (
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
// buckets is 0. The caller verifies that the default partition has no rows within the bound.
func (t *Txn) CreatePartition(ctx context.Context, table catalog.ID, name catalog.Name, bound catalog.Bound, buckets int) error {
	parent, err := t.partitioned(table, bound)
	if err != nil {
		return err
	}
	schema, err := t.schemaFor(name.Schema)
	if err != nil {
		return err
	}
	d := partitionDefinition(parent, schema.ID, name.Name, bound)
	d.Buckets = cmp.Or(buckets, d.Buckets)
	if err := state.CheckBuckets(d.Buckets, len(parent.DistributedBy) > 0); err != nil {
		return err
	}
	return t.define(ctx, d)
}

// AttachPartition makes a table a partition of another that has columns of the same names. The caller verifies its rows and those
// of the default partition. Unless the table's blocks have the other's layout it must be emptied, and its columns then change their ids.
func (t *Txn) AttachPartition(table, joining catalog.ID, bound catalog.Bound, emptied bool) error {
	parent, err := t.partitioned(table, bound)
	if err != nil {
		return err
	}
	e, err := t.working.Table(joining)
	if err != nil {
		return err
	}
	d := partitionDefinition(parent, e.Parent, e.Name, bound)
	d.ID, d.Comment = e.ID, e.Comment
	ids := renumber(e.Definition, parent.Definition)
	member := ids.table(t.tableOf(e))
	member.Parent = t.tableOf(parent)
	member.Constraints = slices.DeleteFunc(member.Constraints, func(c catalog.Constraint) bool {
		return slices.ContainsFunc(member.Parent.Constraints, func(inherited catalog.Constraint) bool { return !inherited.Unenforced && c.SameKey(inherited) })
	})
	d.SetOwn(member)
	action := "attach " + e.Label() + " to " + parent.Label()
	attach := step{Change: state.Change{Replace: d, Inspected: true}, action: action, moves: []catalog.ID{parent.ID, e.ID}}
	if !emptied {
		d.Buckets = e.Buckets
		return t.addSteps(attach)
	}
	steps := []step{{Change: state.Change{Truncate: e.ID}, action: action}, attach}
	for _, part := range t.working.Dependents(e.ID) {
		if part.BelongsTo == e.ID {
			steps = append(steps, step{Change: state.Change{Replace: ids.part(*part.Definition)}, action: action})
		}
	}
	return t.addSteps(steps...)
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
		if c := &detached.Columns[i]; c.Generated.IsIdentity() { // its sequence stays with the table
			c.Generated, c.Default, c.Uses = "", "", nil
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
