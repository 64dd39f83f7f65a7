package txn

import (
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

// kind says what a definition defines.
type kind string

const (
	kindDatabase kind = "database"
	kindSchema   kind = "schema"
	kindTable    kind = "table"
	kindView     kind = "view"
)

// definition is the stored form of anything that has a name. Names form a tree:
// a relation's parent is its schema, a schema's its database, and a database's 0.
type definition struct {
	ID      catalog.ID     `json:"id"`
	Kind    kind           `json:"kind"`
	Parent  catalog.ID     `json:"parent,omitempty"`
	Name    string         `json:"name"`
	Columns []storedColumn `json:"columns,omitempty"`

	RowsPerBlock     int `json:"rows_per_block,omitempty"`
	BlocksPerSegment int `json:"blocks_per_segment,omitempty"`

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

// describe returns d as the planner sees it, or nil if it is not a relation.
func (d *definition) describe(schema string) (catalog.Relation, error) {
	header := catalog.Header{ID: d.ID, Name: catalog.Name{Schema: schema, Name: d.Name}}
	for _, c := range d.Columns {
		t, err := c.Type()
		if err != nil {
			return nil, err
		}
		header.Columns = append(header.Columns, catalog.Column{ID: c.ID, Name: c.Name, Type: t, NotNull: c.NotNull, Default: c.Default})
	}
	switch d.Kind {
	case kindDatabase, kindSchema:
		return nil, nil
	case kindTable:
		return &catalog.Table{Header: header, RowsPerBlock: d.RowsPerBlock, BlocksPerSegment: d.BlocksPerSegment}, nil
	case kindView:
		return &catalog.View{Header: header, Query: d.Query, Reads: d.Reads}, nil
	default:
		return nil, sqlerr.Unsupported("a stored object of the kind %q", d.Kind)
	}
}
