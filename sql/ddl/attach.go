package ddl

import (
	"reflect"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (b *binder) attachPartition(rv *pg.RangeVar, n *pg.PartitionCmd) (*statement.Statement, error) {
	parent, err := b.partitionedTable(rv)
	if err != nil {
		return nil, err
	}
	table, err := b.ownedTable(n.Name)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	}
	bound, err := b.partitionBound(parent, n.Bound)
	if err == nil {
		err = b.checkAttachable(parent, table)
	}
	if err != nil {
		return nil, err
	}
	attach := &statement.Attach{Table: parent.ID, Partition: table.ID, Bound: bound, Emptied: !sameLayout(parent.Root(), table)}
	stmt := statement.New("ALTER TABLE")
	if attach.Emptied {
		if len(catalog.KeysOf(b.Catalog, table).Referring) > 0 {
			return nil, sqlerr.Unsupported("attaching a table that a foreign key refers to, and whose columns or distribution differ from its parent's,")
		}
		if err := b.checkRowsUnstored(table); err != nil { // its columns get the parent's ids
			return nil, err
		}
		if stmt.Steps, err = b.spellViewsOn(table); err != nil {
			return nil, err
		}
		moves, err := b.followColumns(table, parent)
		if err != nil {
			return nil, err
		}
		stmt.Steps = append(stmt.Steps, moves...)
	}
	checks, err := b.keepOutOfDefault(parent, bound)
	if err != nil {
		return nil, err
	}
	stmt.Steps = slices.Concat(stmt.Steps, []statement.Step{attach}, checks)
	contents, owns := b.Catalog.Contents(table.ID), b.ownership(b.objectOf(table))
	if contents.Rows == 0 {
		return stmt, nil
	}
	rows := b.RowsOf(table, contents, owns)
	var places []int
	for _, column := range parent.Columns {
		places = append(places, table.Find(column.Name))
	}
	rows.Arrange(places)
	outside := sqlerr.New(sqlerr.CheckViolation, `partition constraint of relation "%s" is violated by some row`, table.Name.Name)
	within, err := rows.RequireWithin(parent, bound, true, outside)
	stmt.Steps = append(stmt.Steps, within)
	arrived := &statement.ClaimRows{Table: table.ID}
	if !attach.Emptied || err != nil {
		stmt.Steps = append(stmt.Steps, arrived)
		return stmt, err
	}
	// The rows are known to meet the constraints, and to belong in this partition alone.
	ids := map[catalog.ColumnID]catalog.ColumnID{}
	for i, place := range places {
		ids[table.Columns[place].ID] = parent.Columns[i].ID
	}
	joined := bareCopy(&catalog.Partition{ID: table.ID, Name: table.Name, Bound: bound, Partitioning: table.Partitioning}, ids, parent.Distribution.Buckets)
	reload, err := rows.Store(withOnly(parent, joined).Member(joined), owns)
	stmt.Steps = append(stmt.Steps, reload, arrived)
	return stmt, err
}

// bareCopy returns a tree of partitions without their own rules, as it will be once its columns have other ids.
func bareCopy(p *catalog.Partition, ids map[catalog.ColumnID]catalog.ColumnID, buckets int) *catalog.Partition {
	bare := &catalog.Partition{ID: p.ID, Name: p.Name, Bound: p.Bound, Buckets: buckets}
	bare.Partitioning = catalog.Partitioning{Strategy: p.Partitioning.Strategy, Key: catalog.RenumberKey(p.Partitioning.Key, ids)}
	for _, child := range p.Partitioning.Partitions {
		bare.Partitioning.Partitions = append(bare.Partitioning.Partitions, bareCopy(child, ids, buckets))
	}
	return bare
}

// withOnly returns a copy of a table that has one partition and no constraints. The tables above it have only the way to it.
func withOnly(table *catalog.Table, p *catalog.Partition) *catalog.Table {
	only := *table
	only.Constraints, only.Partitioning.Partitions = nil, []*catalog.Partition{p}
	if table.Parent != nil {
		only.Parent = withOnly(table.Parent, &catalog.Partition{ID: table.ID, Name: table.Name, Bound: table.Bound(), Partitioning: only.Partitioning})
	}
	return &only
}

// keepOutOfDefault returns the step, if one is needed, that fails if a table's default partition has rows within a new bound.
func (b *binder) keepOutOfDefault(table *catalog.Table, bound catalog.Bound) ([]statement.Step, error) {
	fallback := table.Partitioning.Default()
	if fallback == nil || bound.Default || b.Catalog.Contents(fallback.ID).Rows == 0 {
		return nil, nil
	}
	violation := sqlerr.New(sqlerr.CheckViolation, `updated partition constraint for default partition "%s" would be violated by some row`, fallback.Name.Name)
	rows := b.RowsOf(table, b.Catalog.Contents(fallback.ID), access.Need{Kind: access.NeedNothing, Role: b.Actor.ID}) // no row is shown
	step, err := rows.RequireWithin(table, bound, false, violation)
	return []statement.Step{step}, err
}

// sameLayout reports whether a table's blocks could be those of a partition of parent.
func sameLayout(parent, table *catalog.Table) bool {
	alike := func(a, b catalog.Column) bool {
		return a.ID == b.ID && a.Name == b.Name && reflect.DeepEqual(a.Fill, b.Fill)
	}
	ours, theirs := parent.Distribution, table.Distribution
	// The blocks may still hold a dropped column, whose id the parent must never give to a new one.
	return slices.EqualFunc(parent.Columns, table.Columns, alike) && table.LastColumn <= parent.LastColumn &&
		slices.Equal(ours.Columns, theirs.Columns) && (ours.Group == "" || ours.Buckets == theirs.Buckets)
}

// checkAttachable refuses a table that lacks something which a partition has from its parent.
func (b *binder) checkAttachable(parent, table *catalog.Table) error {
	switch p := &table.Partitioning; {
	case table.Parent != nil:
		return sqlerr.New(sqlerr.WrongObjectType, `"%s" is already a partition`, table.Name.Name)
	case slices.ContainsFunc(parent.Constraints, func(c catalog.Constraint) bool { return slices.Contains(familyIDs(table), c.References) }):
		return sqlerr.New(sqlerr.ObjectInUse, `cannot attach "%s" to a table whose foreign key refers to it`, table.Name.Name)
	case table.OfType != 0:
		return sqlerr.New(sqlerr.WrongObjectType, "cannot attach a typed table as partition")
	case table.ID == parent.Root().ID:
		return sqlerr.New(sqlerr.DuplicateTable, "circular inheritance not allowed")
	case p.Automatic || p.Retention != catalog.Period{}:
		return sqlerr.Unsupported("auto_partition or partition_retention for one partition")
	}
	if err := checkSameLifetime(parent, table.Name); err != nil {
		return err
	}
	for _, own := range table.Columns {
		if own.Generated.IsIdentity() {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `table "%s" being attached contains an identity column "%s"`, table.Name.Name, own.Name).
				WithHint("Use ALTER COLUMN ... DROP IDENTITY first.")
		} else if parent.Find(own.Name) < 0 {
			return sqlerr.New(sqlerr.DatatypeMismatch, `table "%s" contains column "%s" not found in parent "%s"`, table.Name.Name, own.Name, parent.Name.Name)
		}
	}
	for _, column := range parent.Columns {
		if err := b.checkInheritedColumn(parent, table, column); err != nil {
			return err
		}
	}
	for _, c := range parent.Constraints {
		switch own := table.FindConstraint(c.Name); {
		case c.Kind != catalog.Check:
		case own < 0:
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table is missing constraint "%s"`, c.Name)
		case !b.sameCheck(table, table.Constraints[own], parent, c):
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table "%s" has different definition for check constraint "%s"`, table.Name.Name, c.Name)
		case table.Constraints[own].Unverified && !c.Unverified:
			return sqlerr.New(sqlerr.InvalidObjectDefinition, `constraint "%s" conflicts with NOT VALID constraint on child table "%s"`, c.Name, table.Name.Name)
		}
	}
	return nil
}

func (b *binder) checkInheritedColumn(parent, table *catalog.Table, column catalog.Column) error {
	place := table.Find(column.Name)
	if place < 0 || table.Columns[place].Declared() != column.Declared() {
		return sqlerr.New(sqlerr.DatatypeMismatch, `child table "%s" needs a column "%s" of type %s`, table.Name.Name, column.Name, column.Type)
	}
	switch own := table.Columns[place]; {
	case own.Collation != column.Collation:
		return sqlerr.New(sqlerr.CollationMismatch, `child table "%s" has different collation for column "%s"`, table.Name.Name, column.Name)
	case column.NotNull && !own.NotNull:
		return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" in child table must be marked NOT NULL`, column.Name)
	case own.IsComputed() != column.IsComputed():
		return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" must be generated in both tables or in neither`, column.Name)
	case own.IsComputed() && !b.SameExpression(&table.Header, defaultOf(own), &parent.Header, defaultOf(column)):
		return sqlerr.Unsupported("a partition with a generation expression of its own")
	}
	return nil
}

func (b *binder) detachPartition(rv *pg.RangeVar, n *pg.PartitionCmd) (*statement.Statement, error) {
	parent, err := b.partitionedTable(rv)
	if err != nil {
		return nil, err
	}
	partition, err := b.LookupTable(n.Name)
	if err != nil {
		return nil, sqlerr.Unlocated(err)
	} else if parentOf(partition) != parent.ID {
		return nil, bind.NotAPartition(n.Name.Relname, parent)
	}
	return statement.New("ALTER TABLE", &statement.ClaimRows{Table: partition.ID, Leaving: true}, &statement.Detach{Table: parent.ID, Partition: partition.ID}), nil
}
