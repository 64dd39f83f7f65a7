package txn

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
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

// partitioned returns a table or partition that has a strategy.
func (t *Txn) partitioned(id catalog.ID) (*state.Entry, error) {
	e, err := t.read().Table(id)
	if err == nil && e.Strategy == "" {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `table "%s" is not partitioned`, e.Name)
	}
	return e, err
}

func (t *Txn) partitionDefinition(parent *state.Entry, schema catalog.ID, name string, bound catalog.Bound) *state.Definition {
	table := t.tableOf(parent)
	d := &state.Definition{
		Kind: state.KindPartition, Parent: schema, Name: name,
		PartitionOf: parent.ID, Bound: block.EncodeBound(table, bound), Buckets: parent.Buckets,
	}
	d.AddVerified(table.UnverifiedChecks())
	return d
}

// CreatePartition adds an empty partition with p's name, bound and strategy. It gets a new id, and its table's number of
// buckets, where p has 0. The caller verifies that the default partition has no rows within the bound.
func (t *Txn) CreatePartition(ctx context.Context, table catalog.ID, p *catalog.Partition) error {
	parent, err := t.partitioned(table)
	if err != nil {
		return err
	}
	schema, err := t.schemaFor(p.Name.Schema)
	if err != nil {
		return err
	}
	d := t.partitionDefinition(parent, schema.ID, p.Name.Name, p.Bound)
	d.ID, d.Buckets = p.ID, cmp.Or(p.Buckets, d.Buckets)
	d.SetPartitioning(p.Partitioning)
	if err := cmp.Or(t.checkFormat(d), state.CheckBuckets(d.Buckets, len(t.working.Root(parent).DistributedBy) > 0)); err != nil {
		return err
	}
	return t.define(ctx, d)
}

// AttachPartition makes a table a partition of another that has columns of the same names. The caller verifies its rows and those
// of the default partition. Unless the table's blocks have the other's layout it must be emptied, and its columns then change their ids.
func (t *Txn) AttachPartition(table, joining catalog.ID, bound catalog.Bound, emptied bool) error {
	parent, err := t.partitioned(table)
	if err != nil {
		return err
	}
	e, err := t.working.Table(joining)
	if err != nil {
		return err
	}
	root := t.working.Root(parent)
	d := t.partitionDefinition(parent, e.Parent, e.Name, bound)
	d.ID, d.Comment = e.ID, e.Comment
	ids := renumber(e.Definition, root.Definition)
	member := ids.table(t.tableOf(e))
	member.Parent = t.tableOf(parent)
	member.Constraints = slices.DeleteFunc(member.Constraints, func(c catalog.Constraint) bool {
		return slices.ContainsFunc(member.Parent.Constraints, func(inherited catalog.Constraint) bool { return !inherited.Unenforced && c.SameKey(inherited) })
	})
	d.SetOwn(member)
	d.SetPartitioning(member.Partitioning)
	if err := t.checkFormat(d); err != nil {
		return err
	}
	action := "attach " + e.Label() + " to " + parent.Label()
	attach := step{Change: state.Change{Replace: d, Inspected: true}, action: action, moves: []catalog.ID{root.ID, e.ID}}
	if !emptied {
		d.Buckets = e.Buckets
		return t.addSteps(attach)
	}
	steps := append([]step{{Change: state.Change{Truncate: e.ID}, action: action}, attach}, t.renumberedParts(e.ID, ids, action)...)
	for p := range e.Partitioning().All() {
		beneath := ids.partition(*t.working.Get(p.ID).Definition, p.Partitioning)
		beneath.Buckets = d.Buckets
		steps = append(append(steps, step{Change: state.Change{Replace: beneath}, action: action}), t.renumberedParts(p.ID, ids, action)...)
	}
	return t.addSteps(steps...)
}

// renumberedParts returns the replacements of a table's indexes and sequences.
func (t *Txn) renumberedParts(table catalog.ID, ids renumbering, action string) (steps []step) {
	for _, part := range t.working.Dependents(table) {
		if part.BelongsTo == table {
			steps = append(steps, step{Change: state.Change{Replace: ids.part(*part.Definition)}, action: action})
		}
	}
	return steps
}

// DetachPartition makes a partition a table of its own, with its rows and its partitions where they are.
func (t *Txn) DetachPartition(table, partition catalog.ID) error {
	parent, err := t.partitioned(table)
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
	root := t.working.Root(parent)
	d := *root.Definition
	d.ID, d.Parent, d.Name, d.Comment, d.Buckets = e.ID, e.Parent, e.Name, e.Comment, e.Buckets
	detached := catalog.Copy(t.tableOf(e)).(*catalog.Table)
	for i := range detached.Columns {
		if c := &detached.Columns[i]; c.Generated.IsIdentity() { // its sequence stays with the table
			c.Generated, c.Default, c.Uses = "", "", nil
		}
	}
	d.SetTable(detached)
	return t.addSteps(step{Change: state.Change{Replace: &d}, action: "detach " + e.Label() + " from " + parent.Label(), moves: []catalog.ID{root.ID, e.ID}})
}

// createAutomatic finds or makes the partitions that a write lacked, and returns their ids by slot.
func (t *Txn) createAutomatic(ctx context.Context, parent *state.Entry, wanted []block.NewPartition) (map[int32]catalog.ID, error) {
	ids := make(map[int32]catalog.ID, len(wanted))
	for _, w := range wanted {
		table := t.tableOf(t.working.Get(parent.ID))
		bound, err := block.DecodeBound(table, w.Bound)
		if err != nil {
			return nil, err
		}
		// Another node's part of the same write may have brought the key already.
		if p := t.working.Holder(table, bound); p != nil {
			ids[w.Slot] = p.ID
			continue
		}
		d := t.partitionDefinition(parent, parent.Parent, "", bound)
		if d.ID, err = t.NewID(ctx, isTemp(parent.ID)); err != nil {
			return nil, err
		}
		d.Name = automaticName(function.NewEnv(ctx), table, bound)
		if len(d.Name) > state.MaxNameBytes || t.working.Child(d.Parent, d.Name) != nil {
			d.Name = state.UniqueName(d)
		}
		if err := t.addSteps(step{Change: state.Change{Create: d, Automatic: true}, action: "create partitions of " + parent.Label()}); err != nil {
			return nil, err
		}
		ids[w.Slot] = d.ID
	}
	return ids, nil
}

// automaticName returns a name that needs no quotes, such as sales_2026_01_31.
func automaticName(env *function.Env, table *catalog.Table, bound catalog.Bound) string {
	words, values := []string{table.Name.Name}, slices.Concat(append(bound.Keys, bound.From.Values)...)
	for i, t := range table.KeyTypes(table.Partitioning.Key) {
		text := "null"
		switch {
		case i == len(values):
			text = "minvalue"
		case bound.Keys == nil && catalog.IsTime(t): // a period starts in UTC, and mostly at midnight
			text = strings.TrimSuffix(strings.TrimSuffix(codec.FormatValue(env, t, values[i]), "+00"), " 00:00:00")
		case !values[i].Null:
			text = codec.FormatValue(env, t, values[i])
		}
		words = append(words, strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return '_'
		}, strings.ToLower(text)))
	}
	return strings.Join(words, "_")
}

// ExpiredPartition names a partition that its table's retention no longer keeps.
type ExpiredPartition struct {
	Database string
	Name     catalog.Name
}

// ExpiredPartitions returns those of every database, as far as this node has read the log.
func (m *Manager) ExpiredPartitions(now time.Time) (expired []ExpiredPartition) {
	head := m.Head()
	for _, e := range head.ExpiringTables() {
		for _, p := range e.Table().Expired(now.UnixMicro()) {
			expired = append(expired, ExpiredPartition{head.Get(head.Get(e.Parent).Parent).Name, p.Name})
		}
	}
	return expired
}
