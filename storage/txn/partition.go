package txn

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// maxNameBytes is the longest name that SQL can refer to.
const maxNameBytes = 63

func checkBuckets(buckets int, distributed bool) error {
	if buckets < 1 || buckets > catalog.MaxBuckets {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the number of buckets must be between 1 and %d", catalog.MaxBuckets)
	}
	if buckets > 1 && !distributed {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "only a table that is distributed by columns can have buckets")
	}
	return nil
}

// setLayout copies a new table's distribution and partitioning.
func (d *definition) setLayout(table *catalog.Table) error {
	spread, cut := table.Distribution, table.Partitioning
	d.DistributedBy, d.Buckets, d.ColocateWith = d.idsAt(spread.Columns), cmp.Or(spread.Buckets, 1), spread.Group
	d.Strategy, d.PartitionBy, d.AutoPartition = strategyNames[cut.Strategy], d.idsAt(cut.Columns), cut.Automatic
	switch {
	case cut.Strategy == catalog.ByRange && len(cut.Columns) != 1:
		return sqlerr.Unsupported("partitioning by a range of several columns")
	case cut.Automatic && cut.Strategy != catalog.ByList:
		return sqlerr.New(sqlerr.InvalidTableDefinition, "auto_partition needs PARTITION BY LIST")
	case len(spread.Columns) > 0:
		d.Buckets = cmp.Or(spread.Buckets, catalog.DefaultBuckets)
	case spread.Group != "":
		return sqlerr.New(sqlerr.InvalidTableDefinition, "only a table that is distributed by columns can be in a colocation group")
	}
	return checkBuckets(d.Buckets, len(spread.Columns) > 0)
}

// SetBuckets changes the number of buckets of the partitions that a table gets from
// now on. A table or partition that holds rows of its own keeps the number that it has.
func (t *Txn) SetBuckets(id catalog.ID, buckets int) error {
	e, err := t.read().table(id)
	if err != nil {
		return err
	}
	if err := checkBuckets(buckets, len(t.tableOf(e).Distribution.Columns) > 0); err != nil || buckets == e.Buckets {
		return err
	}
	if e.Strategy == "" && t.Contents(id).Rows > 0 {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `cannot change the buckets of "%s" while it has rows`, e.Name).
			WithHint("Create a table with the new number, and insert the rows into it.")
	}
	d := *e.definition
	d.Buckets = buckets
	return t.take(step{change: change{Replace: &d, inspected: e.Strategy == ""}, action: "alter " + e.label()})
}

func (t *Txn) tableOf(e *entry) *catalog.Table { return t.view.relationOf(e).(*catalog.Table) }

// partitioned returns a table that can have a partition with the bound.
func (t *Txn) partitioned(id catalog.ID, bound catalog.Bound) (*entry, error) {
	e, err := t.read().table(id)
	if err != nil {
		return nil, err
	}
	if e.Strategy == "" {
		return nil, sqlerr.New(sqlerr.InvalidObjectDefinition, `table "%s" is not partitioned`, e.Name)
	}
	if !bound.Default && (len(bound.Keys) > 0) != (e.table().Partitioning.Strategy == catalog.ByList) {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "invalid bound specification for a %s partition", e.Strategy)
	}
	return e, nil
}

func partitionDefinition(parent *entry, schema catalog.ID, name string, bound catalog.Bound) *definition {
	d := &definition{
		Kind: kindPartition, Parent: schema, Name: name,
		PartitionOf: parent.ID, Bound: encodeBound(parent.table(), bound), Buckets: parent.Buckets,
	}
	d.addVerified(parent.table().UnverifiedChecks())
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
	if err := checkBuckets(d.Buckets, len(parent.DistributedBy) > 0); err != nil {
		return nil, err
	}
	if err := t.define(ctx, d); err != nil {
		return nil, err
	}
	created := t.tableOf(t.view.get(d.ID))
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
	e, err := t.view.table(joining)
	if err == nil {
		err = checkAttachable(parent, e)
	}
	if err != nil {
		return nil, false, err
	}
	d := partitionDefinition(parent, e.Parent, e.Name, bound)
	d.ID, d.Comment = e.ID, e.Comment
	ids := renumber(e.definition, parent.definition)
	member := ids.table(t.tableOf(e))
	member.Parent = t.tableOf(parent)
	d.setOwn(member)
	action := "attach " + e.label() + " to " + parent.label()
	steps := []step{{change: change{Replace: d, inspected: true}, action: action, moves: []catalog.ID{parent.ID, e.ID}}}
	if reload = !sameLayout(parent, e); reload {
		steps = slices.Insert(steps, 0, step{change: change{Truncate: e.ID}, action: action})
	} else {
		d.Buckets = e.Buckets
	}
	for _, part := range t.view.dependents(e.ID) {
		if reload && part.BelongsTo == e.ID {
			steps = append(steps, step{change: change{Replace: ids.part(*part.definition)}, action: action})
		}
	}
	if err := t.take(steps...); err != nil {
		return nil, false, err
	}
	attached := t.tableOf(t.view.get(d.ID))
	if fits, err := t.holdsOnlyItsOwn(ctx, blocks, attached.Parent, attached.ID); err != nil {
		return nil, false, err
	} else if !fits {
		return nil, false, sqlerr.New(sqlerr.CheckViolation, `partition constraint of relation "%s" is violated by some row`, e.Name)
	}
	return attached, reload, t.verifyDefault(ctx, blocks, attached)
}

func checkAttachable(parent, e *entry) error {
	if e.partition != nil {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is already a partition`, e.Name)
	}
	if e.Query != "" {
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is not a table`, e.Name)
	}
	if e.Strategy != "" {
		return sqlerr.Unsupported("a partition that has partitions")
	}
	wanted, own := parent.table().Columns, e.table().Columns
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
		if c.Kind == catalog.Check && !slices.ContainsFunc(e.Constraints, func(own storedConstraint) bool { return own.Name == c.Name }) {
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table is missing constraint "%s"`, c.Name)
		}
	}
	return nil
}

// sameLayout reports whether a table's blocks could be those of a partition of parent.
func sameLayout(parent, e *entry) bool {
	alike := func(a, b storedColumn) bool { return a.ID == b.ID && a.Name == b.Name && bytes.Equal(a.Fill, b.Fill) }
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
	e, err := t.view.table(partition)
	if err != nil {
		return err
	}
	if e.PartitionOf != table {
		return sqlerr.New(sqlerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, e.Name, parent.Name)
	}
	d := *parent.definition
	d.ID, d.Parent, d.Name, d.Comment, d.Buckets = e.ID, e.Parent, e.Name, e.Comment, e.Buckets
	d.Strategy, d.PartitionBy, d.AutoPartition = "", nil, false
	detached := catalog.Copy(t.tableOf(e)).(*catalog.Table)
	for i := range detached.Columns {
		if c := &detached.Columns[i]; c.Generation.IsIdentity() { // its sequence stays with the table
			c.Generation, c.Default, c.Uses = "", "", nil
		}
	}
	d.setTable(detached)
	return t.take(step{change: change{Replace: &d}, action: "detach " + e.label() + " from " + parent.label(), moves: []catalog.ID{parent.ID, e.ID}})
}

// createAutomatic finds or makes the partitions that a write lacked, and returns their ids by slot.
func (t *Txn) createAutomatic(ctx context.Context, parent *entry, wanted []block.NewPartition) (map[int32]catalog.ID, error) {
	ids, table := make(map[int32]catalog.ID, len(wanted)), t.tableOf(parent)
	for _, w := range wanted {
		values, err := block.DecodeValues(keyTypes(table), w.Key)
		if err != nil {
			return nil, err
		}
		// Another node's part of the same write may have brought the key already.
		if e := t.view.find(listKey(table, values)); e != nil {
			ids[w.Slot] = e.ID
			continue
		}
		d := partitionDefinition(parent, parent.Parent, "", catalog.Bound{Keys: [][]types.Value{values}})
		if d.ID, err = t.manager.newID(ctx); err != nil {
			return nil, err
		}
		d.Name = automaticName(function.NewEnv(ctx), table, values)
		if len(d.Name) > maxNameBytes || t.view.child(d.Parent, d.Name) != nil {
			d.Name = uniqueName(d)
		}
		if err := t.take(step{change: change{Create: d, automatic: values}, action: "create partitions of " + parent.label()}); err != nil {
			return nil, err
		}
		ids[w.Slot] = d.ID
	}
	return ids, nil
}

// automaticName returns a name that needs no quotes, such as sales_2026_01_31.
func automaticName(env *function.Env, table *catalog.Table, values []types.Value) string {
	words := []string{table.Name.Name}
	for i, t := range keyTypes(table) {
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

// uniqueName returns as much of d's name as leaves room for its id.
func uniqueName(d *definition) string {
	suffix := fmt.Sprint("_p", d.ID)
	return strings.ToValidUTF8(d.Name[:min(len(d.Name), maxNameBytes-len(suffix))], "") + suffix
}

// partitionContents returns the part of its table's contents that a partition has.
func (s *snapshot) partitionContents(e *entry) *catalog.Contents {
	parent, bound := s.get(e.PartitionOf), e.partition.Bound
	contents := parent.rows.contents().Keeping(func(t catalog.Tablet) bool { return t.Partition == e.ID })
	for _, id := range parent.PartitionBy {
		if stats, known := contents.Stats[id]; known && len(bound.Keys) > 0 {
			stats.Distinct = min(stats.Distinct, float64(len(bound.Keys)))
			contents.Stats[id] = stats
		}
	}
	return contents
}
