package state

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// NumberColumns returns a new relation's columns, with ids from 1 and no rows to fill.
func NumberColumns(columns []catalog.Column) []catalog.Column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].ID, columns[i].Fill = catalog.ColumnID(i+1), nil
	}
	return columns
}

// SetColumns takes Fill only for the columns that d does not have yet. One whose type changes loses its own.
func (d *Definition) SetColumns(columns []catalog.Column) {
	stored := make([]Column, len(columns))
	for i, c := range columns {
		stored[i] = Column{Field: block.FieldOf(c), Name: c.Name, NotNull: c.NotNull, Default: c.Default, Comment: c.Comment}
		stored[i].Generated, stored[i].Uses, stored[i].Collation, stored[i].Reads = c.Generated, c.Uses, c.Collation, c.Reads
		if c.Domain != nil {
			stored[i].Domain = catalog.ID(c.Domain.OID)
		}
		if at := d.PositionOf(c.ID); at < 0 && c.Fill != nil {
			stored[i].Fill = block.EncodeValues([]types.Type{c.Type}, *c.Fill)
		} else if at >= 0 && d.Columns[at].OID == stored[i].OID {
			stored[i].Fill = d.Columns[at].Fill
		}
	}
	d.Columns = stored
}

// SetTable takes all that can be altered of a table, less what refers to columns that it no longer has.
func (d *Definition) SetTable(table *catalog.Table) {
	d.SetColumns(table.Columns)
	d.OfType = table.OfType
	if m := table.Materialized; m != nil {
		d.Query, d.Unpopulated = m.Query, !m.Populated
	}
	for _, c := range table.Columns {
		d.LastColumn = max(d.LastColumn, c.ID)
	}
	d.RowsPerBlock = cmp.Or(table.RowsPerBlock, catalog.DefaultRowsPerBlock)
	d.BlocksPerSegment = cmp.Or(table.BlocksPerSegment, catalog.DefaultBlocksPerSegment)
	dropped := func(id catalog.ColumnID) bool { return d.PositionOf(id) < 0 }
	d.ManualCompaction, d.SortBy, d.Constraints = table.ManualCompaction, d.IDsAt(table.SortBy), nil
	d.SetPartitioning(table.Partitioning)
	for _, c := range table.Constraints {
		if !slices.ContainsFunc(c.Columns, dropped) {
			d.Constraints = append(d.Constraints, Constraint(c))
		}
	}
}

// IDsAt returns the ids of the columns at some positions.
func (d *Definition) IDsAt(positions []int) (ids []catalog.ColumnID) {
	for _, position := range positions {
		ids = append(ids, d.Columns[position].ID)
	}
	return ids
}

// SetOwn takes what a partition, given as a table, does not have from its own table.
// Types are the table's alone, so each column is stored as text, which no DROP TYPE can take away.
func (d *Definition) SetOwn(member *catalog.Table) {
	columns, checks, verified := member.Own()
	d.Columns, d.Constraints = nil, nil
	for i, c := range columns {
		d.Columns = append(d.Columns, Column{
			Field: block.Field{ID: c.ID, OID: types.Text.OID()},
			Name:  member.Columns[i].Name, NotNull: c.NotNull, Default: c.Default, Uses: c.Uses,
		})
	}
	for _, c := range checks {
		d.Constraints = append(d.Constraints, Constraint(c))
	}
	d.AddVerified(verified)
}

// AddVerified records that a partition meets some checks of its table, each as a check without a condition.
func (d *Definition) AddVerified(names []string) {
	for _, name := range names {
		d.Constraints = append(d.Constraints, Constraint{Name: name, Kind: catalog.Check})
	}
}

// SetObject takes all that can be altered of a sequence, an index or a type.
func (d *Definition) SetObject(relation catalog.Relation) {
	switch r := relation.(type) {
	case *catalog.Sequence:
		d.Kind, d.Series, d.BelongsTo, d.OfColumns, d.Identity = KindSequence, new(r.Series), r.Table, nil, r.Identity
		if r.Table != 0 {
			d.OfColumns = []catalog.ColumnID{r.Column}
		}
	case *catalog.Extension:
		d.Kind = KindExtension
	case *catalog.Routine:
		d.Kind, d.Routine, d.Reads = kindRoutine, new(r.RoutineShape), r.Uses
	case *catalog.Index:
		d.Kind, d.Index, d.BelongsTo, d.OfColumns, d.Reads = kindIndex, new(r.IndexShape), r.Table, r.OfColumns, r.Uses
	case *catalog.Type:
		d.setType(r)
	}
}

// Without returns a table or a type less the columns, defaults and checks that need what is doomed, and names those.
// It returns nil if it cannot do without them.
func (e *Entry) Without(doomed map[catalog.ID]bool) (_ *Definition, lost []string) {
	d, isDoomed := *e.Definition, func(id catalog.ID) bool { return doomed[id] }
	if doomed[d.OfType] || d.IsType() && doomed[d.BelongsTo] || (d.Kind == KindDomain || d.Kind == kindRange) && slices.ContainsFunc(d.Columns[0].needs(), isDoomed) {
		return nil, nil
	}
	if slices.ContainsFunc(d.KeyExpressions, func(part KeyExpression) bool { return slices.ContainsFunc(part.Uses, isDoomed) }) {
		return nil, nil
	}
	d.Columns = nil
	for _, c := range e.Columns {
		switch uses := slices.ContainsFunc(c.Uses, isDoomed); {
		case doomed[c.userType()] || doomed[c.Domain] || uses && c.Generated == catalog.Computed:
			if e.Rows != nil && e.Partitioning().Reads(c.ID) || slices.Contains(d.DistributedBy, c.ID) {
				return nil, nil
			}
			lost = append(lost, "column "+c.Name+" of "+e.Label())
			continue
		case uses:
			c.Default, c.Uses, c.Generated = "", nil, ""
			lost = append(lost, "default value for column "+c.Name+" of "+e.Label())
		}
		d.Columns = append(d.Columns, c)
	}
	dropped := func(id catalog.ColumnID) bool { return d.PositionOf(id) < 0 }
	d.SortBy = slices.DeleteFunc(slices.Clone(d.SortBy), dropped)
	d.Constraints = slices.DeleteFunc(slices.Clone(d.Constraints), func(c Constraint) bool {
		if slices.ContainsFunc(c.Uses, isDoomed) {
			lost = append(lost, "constraint "+c.Name+" on "+e.Label())
			return true
		}
		return slices.ContainsFunc(c.Columns, dropped)
	})
	return &d, lost
}

// CheckBuckets refuses a number of buckets that a table cannot have.
func CheckBuckets(buckets int, distributed bool) error {
	if buckets < 1 || buckets > catalog.MaxBuckets {
		return sqlerr.New(sqlerr.InvalidParameterValue, "the number of buckets must be between 1 and %d", catalog.MaxBuckets)
	}
	if buckets > 1 && !distributed {
		return sqlerr.New(sqlerr.InvalidTableDefinition, "only a table that is distributed by columns can have buckets")
	}
	return nil
}

// SetLayout copies a new table's distribution and partitioning.
func (d *Definition) SetLayout(table *catalog.Table) error {
	spread := table.Distribution
	d.DistributedBy, d.Buckets, d.ColocateWith = d.IDsAt(spread.Columns), cmp.Or(spread.Buckets, 1), spread.Group
	d.SetPartitioning(table.Partitioning)
	switch {
	case len(spread.Columns) > 0:
		d.Buckets = cmp.Or(spread.Buckets, catalog.DefaultBuckets)
	case spread.Group != "":
		return sqlerr.New(sqlerr.InvalidTableDefinition, "only a table that is distributed by columns can be in a colocation group")
	}
	return CheckBuckets(d.Buckets, len(spread.Columns) > 0)
}
