package txn

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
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

	// A table has these.
	RowsPerBlock     int                `json:"rows_per_block,omitempty"`
	BlocksPerSegment int                `json:"blocks_per_segment,omitempty"`
	DistributedBy    []catalog.ColumnID `json:"distributed_by,omitempty"`
	Buckets          int                `json:"buckets,omitempty"`
	ColocateWith     string             `json:"colocate_with,omitempty"`
	Strategy         string             `json:"strategy,omitempty"`
	PartitionBy      []catalog.ColumnID `json:"partition_by,omitempty"`
	AutoPartition    bool               `json:"auto_partition,omitempty"`

	// A partition has these, and Buckets. Bound is a list's keys or a range's ends, and empty for the default.
	PartitionOf catalog.ID `json:"partition_of,omitempty"`
	Bound       []byte     `json:"bound,omitempty"`

	// A view has these.
	Query string       `json:"query,omitempty"`
	Reads []catalog.ID `json:"reads,omitempty"`
}

type storedColumn struct {
	block.Field
	Name    string `json:"name"`
	NotNull bool   `json:"not_null,omitempty"`
	Default string `json:"default,omitempty"`
}

// storedColumns numbers a new relation's columns from 1.
func storedColumns(columns []catalog.Column) []storedColumn {
	stored := make([]storedColumn, len(columns))
	for i, c := range columns {
		c.ID = catalog.ColumnID(i + 1)
		stored[i] = storedColumn{block.FieldOf(c), c.Name, c.NotNull, c.Default}
	}
	return stored
}

func (d *definition) idsAt(positions []int) (ids []catalog.ColumnID) {
	for _, position := range positions {
		ids = append(ids, d.Columns[position].ID)
	}
	return ids
}

func (d *definition) positionsOf(ids []catalog.ColumnID) (positions []int) {
	for _, id := range ids {
		positions = append(positions, slices.IndexFunc(d.Columns, func(c storedColumn) bool { return c.ID == id }))
	}
	return positions
}

// newEntry returns what d defines, without rows. All that it refers to must exist.
func (s *snapshot) newEntry(d *definition) (*entry, error) {
	e := &entry{definition: d, stamps: stamps{Defined: s.number}, keys: [][]byte{key(d.Parent, byName+d.Name)}}
	parent := s.get(d.Parent)
	if parent == nil && d.Kind != kindDatabase {
		return nil, errGone(d.Parent)
	}
	if d.Kind == kindDatabase || d.Kind == kindSchema {
		return e, nil
	}
	header := catalog.Header{ID: d.ID, Name: catalog.Name{Schema: parent.Name, Name: d.Name}}
	for _, c := range d.Columns {
		t, err := c.Type()
		if err != nil {
			return nil, err
		}
		header.Columns = append(header.Columns, catalog.Column{ID: c.ID, Name: c.Name, Type: t, NotNull: c.NotNull, Default: c.Default})
	}
	switch strategy := slices.Index(strategyNames, d.Strategy); {
	case d.Kind == kindTable && strategy >= 0:
		e.relation, e.rows = d.table(header, catalog.Strategy(strategy)), rows{}.emptied().finished()
		if d.ColocateWith != "" {
			e.keys = append(e.keys, append(groupKey(parent.Parent, d.ColocateWith), key(d.ID, "")...))
		}
	case d.Kind == kindPartition:
		e.relation, e.rows = &catalog.Table{Header: header}, rows{}.emptied().finished()
		e.dependOn(d.PartitionOf)
		return e, s.decodePartition(e)
	case d.Kind == kindView:
		e.relation = &catalog.View{Header: header, Query: d.Query, Reads: d.Reads}
		e.dependOn(d.Reads...)
	default:
		return nil, sqlerr.Unsupported("the stored definition of %s", e.label())
	}
	return e, nil
}

func (e *entry) dependOn(ids ...catalog.ID) {
	for _, id := range ids {
		e.keys = append(e.keys, append(key(id, byDependency), key(e.ID, "")...))
	}
}

func (d *definition) table(header catalog.Header, strategy catalog.Strategy) *catalog.Table {
	return &catalog.Table{
		Header: header, RowsPerBlock: d.RowsPerBlock, BlocksPerSegment: d.BlocksPerSegment,
		Distribution: catalog.Distribution{Columns: d.positionsOf(d.DistributedBy), Buckets: d.Buckets, Group: d.ColocateWith},
		Partitioning: catalog.Partitioning{Strategy: strategy, Columns: d.positionsOf(d.PartitionBy), Automatic: d.AutoPartition},
	}
}
