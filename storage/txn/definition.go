package txn

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// kind says what a definition defines.
type kind string

const (
	kindDatabase  kind = "database"
	kindSchema    kind = "schema"
	kindTable     kind = "table"
	kindPartition kind = "partition"
	kindView      kind = "view"
	kindSequence  kind = "sequence"
	kindIndex     kind = "index"
	kindEnum      kind = "enum"
)

// strategyNames are the stored forms of the ways of partitioning.
var strategyNames = []string{catalog.Unpartitioned: "", catalog.ByList: "list", catalog.ByRange: "range"}

// definition is the stored form of anything that has a name. Names form a tree:
// a relation's parent is its schema, a schema's its database, and a database's 0.
type definition struct {
	ID      catalog.ID     `json:"id"`
	Kind    kind           `json:"kind"`
	Parent  catalog.ID     `json:"parent,omitempty"`
	Name    string         `json:"name"`
	Columns []storedColumn `json:"columns,omitempty"`
	Comment string         `json:"comment,omitempty"`

	// A role has this, and all else has the rights. Those of a replacement are ignored: only a securing changes them.
	Role *access.Attributes `json:"role,omitempty"`
	access.Rights

	// A table has these.
	RowsPerBlock     int                `json:"rows_per_block,omitempty"`
	BlocksPerSegment int                `json:"blocks_per_segment,omitempty"`
	ManualCompaction bool               `json:"manual_compaction,omitempty"`
	SortBy           []catalog.ColumnID `json:"sort_by,omitempty"`
	LastColumn       catalog.ColumnID   `json:"last_column,omitempty"`
	Constraints      []storedConstraint `json:"constraints,omitempty"`
	DistributedBy    []catalog.ColumnID `json:"distributed_by,omitempty"`
	Buckets          int                `json:"buckets,omitempty"`
	ColocateWith     string             `json:"colocate_with,omitempty"`
	Strategy         string             `json:"strategy,omitempty"`
	PartitionBy      []catalog.ColumnID `json:"partition_by,omitempty"`
	AutoPartition    bool               `json:"auto_partition,omitempty"`

	// A partition has these, Buckets, and any Columns and Constraints of its own. Bound is a list's keys or a range's ends, and empty for the default.
	PartitionOf catalog.ID `json:"partition_of,omitempty"`
	Bound       []byte     `json:"bound,omitempty"`

	// A view has these, and so does a table that is a materialized view. An index has Reads.
	Query       string       `json:"query,omitempty"`
	Reads       []catalog.ID `json:"reads,omitempty"`
	Unpopulated bool         `json:"unpopulated,omitempty"`

	// An index, and a sequence that is owned, go when the table or any of the columns does.
	BelongsTo catalog.ID          `json:"belongs_to,omitempty"`
	OfColumns []catalog.ColumnID  `json:"of_columns,omitempty"`
	Index     *catalog.IndexShape `json:"index,omitempty"`
	Series    *catalog.Series     `json:"series,omitempty"`
	Identity  bool                `json:"identity,omitempty"`

	// An enum has these.
	Members []types.Member `json:"members,omitempty"`
}

type storedColumn struct {
	block.Field
	Name    string `json:"name"`
	NotNull bool   `json:"not_null,omitempty"`
	Default string `json:"default,omitempty"`
	Comment string `json:"comment,omitempty"`
	Fill    []byte `json:"fill,omitempty"`

	Generation catalog.Generation `json:"generation,omitempty"`
	Uses       []catalog.ID       `json:"uses,omitempty"`
}

type storedConstraint struct {
	Name              string                 `json:"name"`
	Kind              catalog.ConstraintKind `json:"kind"`
	Columns           []catalog.ColumnID     `json:"columns,omitempty"`
	Condition         string                 `json:"condition,omitempty"`
	References        catalog.ID             `json:"references,omitempty"`
	ReferencedColumns []catalog.ColumnID     `json:"referenced_columns,omitempty"`
	Uses              []catalog.ID           `json:"uses,omitempty"`
	NullsEqual        bool                   `json:"nulls_equal,omitempty"`
	Unverified        bool                   `json:"unverified,omitempty"`
	Comment           string                 `json:"comment,omitempty"`
}

func (c *storedColumn) column() (catalog.Column, error) {
	t, err := c.Type()
	column := catalog.Column{ID: c.ID, Name: c.Name, Type: t, NotNull: c.NotNull, Default: c.Default, Comment: c.Comment}
	column.Generation, column.Uses = c.Generation, c.Uses
	if err != nil || len(c.Fill) == 0 {
		return column, err
	}
	fill, err := block.DecodeValues([]types.Type{t}, c.Fill)
	column.Fill = &fill[0]
	return column, err
}

// numbered returns a new relation's columns, with ids from 1 and no rows to fill.
func numbered(columns []catalog.Column) []catalog.Column {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].ID, columns[i].Fill = catalog.ColumnID(i+1), nil
	}
	return columns
}

// setColumns takes Fill only for the columns that d does not have yet. One whose type changes loses its own.
func (d *definition) setColumns(columns []catalog.Column) {
	stored := make([]storedColumn, len(columns))
	for i, c := range columns {
		stored[i] = storedColumn{Field: block.FieldOf(c), Name: c.Name, NotNull: c.NotNull, Default: c.Default, Comment: c.Comment}
		stored[i].Generation, stored[i].Uses = c.Generation, c.Uses
		if at := d.positionOf(c.ID); at < 0 && c.Fill != nil {
			stored[i].Fill = block.EncodeValues([]types.Type{c.Type}, *c.Fill)
		} else if at >= 0 && d.Columns[at].OID == stored[i].OID {
			stored[i].Fill = d.Columns[at].Fill
		}
	}
	d.Columns = stored
}

// setTable takes all that can be altered of a table, less what refers to columns that it no longer has.
func (d *definition) setTable(table *catalog.Table) {
	d.setColumns(table.Columns)
	if m := table.Materialized; m != nil {
		d.Query, d.Unpopulated = m.Query, !m.Populated
	}
	for _, c := range table.Columns {
		d.LastColumn = max(d.LastColumn, c.ID)
	}
	d.RowsPerBlock = cmp.Or(table.RowsPerBlock, catalog.DefaultRowsPerBlock)
	d.BlocksPerSegment = cmp.Or(table.BlocksPerSegment, catalog.DefaultBlocksPerSegment)
	dropped := func(id catalog.ColumnID) bool { return d.positionOf(id) < 0 }
	d.ManualCompaction, d.SortBy, d.Constraints = table.ManualCompaction, slices.DeleteFunc(slices.Clone(d.SortBy), dropped), nil
	for _, c := range table.Constraints {
		if !slices.ContainsFunc(c.Columns, dropped) {
			d.Constraints = append(d.Constraints, storedConstraint(c))
		}
	}
}

func (d *definition) idsAt(positions []int) (ids []catalog.ColumnID) {
	for _, position := range positions {
		ids = append(ids, d.Columns[position].ID)
	}
	return ids
}

func (d *definition) positionOf(id catalog.ColumnID) int {
	return slices.IndexFunc(d.Columns, func(c storedColumn) bool { return c.ID == id })
}

func (d *definition) positionsOf(ids []catalog.ColumnID) (positions []int) {
	for _, id := range ids {
		positions = append(positions, d.positionOf(id))
	}
	return positions
}

// newEntry returns what d defines, without rows. All that it refers to must exist.
func (s *snapshot) newEntry(d *definition) (*entry, error) {
	e := &entry{definition: d, stamps: stamps{Defined: s.number}, keys: [][]byte{key(d.Parent, byName+d.Name)}}
	if d.Kind == kindRole {
		return e, nil
	}
	parent := s.get(d.Parent)
	if parent == nil && d.Kind != kindDatabase {
		return nil, errGone(d.Parent)
	}
	if d.Kind == kindDatabase || d.Kind == kindSchema {
		return e, nil
	}
	header := catalog.Header{ID: d.ID, Name: catalog.Name{Schema: parent.Name, Name: d.Name}, Comment: d.Comment}
	for _, c := range d.Columns {
		column, err := c.column()
		if err != nil {
			return nil, err
		}
		header.Columns = append(header.Columns, column)
	}
	switch strategy := slices.Index(strategyNames, d.Strategy); {
	case d.Kind == kindTable && strategy >= 0:
		e.relation, e.rows = d.table(header, catalog.Strategy(strategy)), rows{}.emptied().finished()
		if d.ColocateWith != "" {
			e.keys = append(e.keys, append(groupKey(parent.Parent, d.ColocateWith), key(d.ID, "")...))
		}
	case d.Kind == kindPartition:
		e.relation, e.rows = &catalog.Table{Header: header}, rows{}.emptied().finished()
		e.dependOn(append(d.needs(), d.PartitionOf)...)
		return e, s.decodePartition(e)
	case d.Kind == kindView:
		e.relation = &catalog.View{Header: header, Query: d.Query, Reads: d.Reads}
	default:
		if e.relation = d.object(header); e.relation == nil {
			return nil, sqlerr.Unsupported("the stored definition of %s", e.label())
		}
	}
	e.dependOn(d.needs()...)
	return e, nil
}

func (e *entry) dependOn(ids ...catalog.ID) {
	for _, id := range ids {
		e.keys = append(e.keys, append(key(id, byDependency), key(e.ID, "")...))
	}
}

func (d *definition) table(header catalog.Header, strategy catalog.Strategy) *catalog.Table {
	var constraints []catalog.Constraint
	for _, c := range d.Constraints {
		constraints = append(constraints, catalog.Constraint(c))
	}
	var materialized *catalog.Materialization
	if d.Query != "" {
		materialized = &catalog.Materialization{Query: d.Query, Reads: d.Reads, Populated: !d.Unpopulated}
	}
	return &catalog.Table{
		Header: header, RowsPerBlock: d.RowsPerBlock, BlocksPerSegment: d.BlocksPerSegment, ManualCompaction: d.ManualCompaction,
		SortBy: d.positionsOf(d.SortBy), LastColumn: d.LastColumn, Constraints: constraints, Materialized: materialized,
		Distribution: catalog.Distribution{Columns: d.positionsOf(d.DistributedBy), Buckets: d.Buckets, Group: d.ColocateWith},
		Partitioning: catalog.Partitioning{Strategy: strategy, Columns: d.positionsOf(d.PartitionBy), Automatic: d.AutoPartition},
	}
}
