package state

import (
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/storage/block"
)

// Kind says what a definition defines.
type Kind string

// The kinds.
const (
	KindRole       Kind = "role"
	KindDatabase   Kind = "database"
	KindSchema     Kind = "schema"
	KindTable      Kind = "table"
	KindPartition  Kind = "partition"
	KindView       Kind = "view"
	KindSequence   Kind = "sequence"
	KindExtension  Kind = "extension"
	kindIndex      Kind = "index"
	KindEnum       Kind = "enum"
	kindRange      Kind = "range"
	kindMultirange Kind = "multirange"
	kindCIText     Kind = "citext"
	KindDomain     Kind = "domain"
	KindComposite  Kind = "composite"
	kindRoutine    Kind = "routine"
)

// Definition is the stored form of anything that has a name. Names form a tree:
// a relation's parent is its schema, a schema's its database, and a database's 0.
type Definition struct {
	ID      catalog.ID `json:"id"`
	Kind    Kind       `json:"kind"`
	Parent  catalog.ID `json:"parent,omitempty"`
	Name    string     `json:"name"`
	Columns []Column   `json:"columns,omitempty"`
	Comment string     `json:"comment,omitempty"`

	// A role has this, and all else has the rights. Those of a replacement are ignored: only a securing changes them.
	Role *access.Attributes `json:"role,omitempty"`
	access.Rights

	// A database may have this. It is of format 2.
	Collation string `json:"collation,omitempty"`

	// A table has these.
	RowsPerBlock     int                `json:"rows_per_block,omitempty"`
	BlocksPerSegment int                `json:"blocks_per_segment,omitempty"`
	ManualCompaction bool               `json:"manual_compaction,omitempty"`
	SortBy           []catalog.ColumnID `json:"sort_by,omitempty"`
	LastColumn       catalog.ColumnID   `json:"last_column,omitempty"`
	Constraints      []Constraint       `json:"constraints,omitempty"`
	DistributedBy    []catalog.ColumnID `json:"distributed_by,omitempty"`
	Buckets          int                `json:"buckets,omitempty"`
	ColocateWith     string             `json:"colocate_with,omitempty"`

	// A table or partition that has partitions has these. PartitionBy has 0 for each of KeyExpressions.
	Strategy           string             `json:"strategy,omitempty"`
	PartitionBy        []catalog.ColumnID `json:"partition_by,omitempty"`
	KeyExpressions     []KeyExpression    `json:"key_expressions,omitempty"`
	AutoPartition      bool               `json:"auto_partition,omitempty"`
	PartitionInterval  catalog.Period     `json:"partition_interval,omitzero"`
	PartitionRetention catalog.Period     `json:"partition_retention,omitzero"`

	// A partition has these, Buckets, and any Columns and Constraints of its own. Bound is from block.EncodeBound.
	PartitionOf catalog.ID `json:"partition_of,omitempty"`
	Bound       []byte     `json:"bound,omitempty"`

	// A view has these, and so does a table that is a materialized view. An index has Reads.
	Query       string       `json:"query,omitempty"`
	Reads       []catalog.ID `json:"reads,omitempty"`
	Unpopulated bool         `json:"unpopulated,omitempty"`
	// ViewOptions is of format 2.
	ViewOptions catalog.ViewOptions `json:"view_options,omitzero"`

	// A routine has this, and Reads. It is of format 2.
	Routine *catalog.RoutineShape `json:"routine,omitempty"`

	// An index, and a sequence that is owned, go when the table or any of the columns does.
	BelongsTo catalog.ID          `json:"belongs_to,omitempty"`
	OfColumns []catalog.ColumnID  `json:"of_columns,omitempty"`
	Index     *catalog.IndexShape `json:"index,omitempty"`
	Series    *catalog.Series     `json:"series,omitempty"`
	Identity  bool                `json:"identity,omitempty"`

	// A typed table has this.
	OfType catalog.ID `json:"of_type,omitempty"`

	// An enum has these. A composite has Columns and LastColumn, and a domain has one column and Constraints.
	Members []types.Member `json:"members,omitempty"`
	// A range has this, and one column. So has a multirange, which BelongsTo its range.
	Multirange types.Named `json:"multirange,omitzero"`
}

// Column is the stored form of a column.
type Column struct {
	block.Field
	Name    string `json:"name"`
	NotNull bool   `json:"not_null,omitempty"`
	Default string `json:"default,omitempty"`
	Comment string `json:"comment,omitempty"`
	Fill    []byte `json:"fill,omitempty"`

	Generated catalog.Generated `json:"generation,omitempty"`
	Uses      []catalog.ID      `json:"uses,omitempty"`

	// These are of format 2.
	Domain    catalog.ID         `json:"domain,omitempty"`
	Collation string             `json:"collation,omitempty"`
	Reads     []catalog.ColumnID `json:"reads,omitempty"`
}

// Constraint is the stored form of a constraint.
type Constraint struct {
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
	catalog.KeyOptions
}

func (c *Column) column() (catalog.Column, error) {
	t, err := c.Type()
	column := catalog.Column{ID: c.ID, Name: c.Name, Type: t, NotNull: c.NotNull, Default: c.Default, Comment: c.Comment}
	column.Generated, column.Uses, column.Collation, column.Reads = c.Generated, c.Uses, c.Collation, c.Reads
	if err != nil || len(c.Fill) == 0 {
		return column, err
	}
	fill, err := block.DecodeValues([]types.Type{t}, c.Fill)
	column.Fill = &fill[0]
	return column, err
}

// PositionOf returns where a column is among Columns, or -1.
func (d *Definition) PositionOf(id catalog.ColumnID) int {
	return expr.Locate(len(d.Columns), id, func(i int) catalog.ColumnID { return d.Columns[i].ID })
}

func (d *Definition) positionsOf(ids []catalog.ColumnID) (positions []int) {
	for _, id := range ids {
		positions = append(positions, d.PositionOf(id))
	}
	return positions
}

// newEntry returns what d defines, without rows. All that it refers to must exist.
func (s *Snapshot) newEntry(d *Definition) (*Entry, error) {
	e := &Entry{Definition: d, stamps: stamps{Defined: s.Number}, keys: append(d.policyKeys(), key(d.Parent, byName+d.indexName()))}
	if d.Kind == KindRole {
		return e, nil
	}
	parent := s.Get(d.Parent)
	if parent == nil && d.Kind != KindDatabase {
		return nil, ErrGone(d.Parent)
	}
	if d.Kind == KindDatabase || d.Kind == KindSchema {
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
	partitioning, err := d.partitioning()
	switch {
	case err != nil:
		return nil, err
	case d.Kind == KindTable:
		e.Relation, e.Rows = d.asTable(header, partitioning), Rows{}.emptied().finished()
		if d.ColocateWith != "" {
			e.keys = append(e.keys, append(groupKey(parent.Parent, d.ColocateWith), key(d.ID, "")...))
		}
		if d.PartitionRetention != (catalog.Period{}) {
			e.keys = append(e.keys, append(key(0, byRetention), key(d.ID, "")...))
		}
	case d.Kind == KindPartition:
		e.Relation, e.Rows = &catalog.Table{Header: header}, Rows{}.emptied().finished()
		e.dependOn(slices.DeleteFunc(append(d.Needs(), d.Referenced()...), func(id catalog.ID) bool { return id == d.PartitionOf })...)
		e.keys = append(e.keys, append(key(d.PartitionOf, byPartition), key(d.ID, "")...))
		return e, s.decodePartition(e, partitioning)
	case d.Kind == KindView:
		e.Relation = &catalog.View{Header: header, Query: d.Query, Reads: d.Reads, Options: d.ViewOptions}
	default:
		e.Relation = d.object(header)
		if e.Relation == nil {
			return nil, sqlerr.Unsupported("the stored definition of %s", e.Label())
		}
	}
	e.dependOn(append(d.Needs(), d.Referenced()...)...)
	return e, nil
}

func (e *Entry) dependOn(ids ...catalog.ID) {
	for _, id := range ids {
		e.keys = append(e.keys, dependencyKey(id, e.ID))
	}
}

func (d *Definition) asTable(header catalog.Header, partitioning catalog.Partitioning) *catalog.Table {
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
		SortBy: d.positionsOf(d.SortBy), LastColumn: d.LastColumn, Constraints: constraints, Materialized: materialized, OfType: d.OfType,
		Distribution: catalog.Distribution{Columns: d.positionsOf(d.DistributedBy), Buckets: d.Buckets, Group: d.ColocateWith},
		Partitioning: partitioning,
	}
}
