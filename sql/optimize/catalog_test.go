package optimize_test

import (
	"context"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// shop has statistics and no rows. Each id is NOT NULL, and an integer takes the values from 1 on.
var shop = tables{
	newTable("regions", 25, field{"id", types.Int4, 25}, field{"name", types.Text, 25}),
	newTable("customers", 100_000, field{"id", types.Int4, 100_000}, field{"name", types.Text, 100_000}, field{"region", types.Int4, 25}),
	newTable("orders", 1_000_000, field{"id", types.Int4, 1_000_000}, field{"customer", types.Int4, 100_000},
		field{"day", types.Date, 2000}, field{"total", types.Numeric, 500_000}, field{"note", types.Varchar, 1000}),
	newTable("items", 4_000_000, field{"order_id", types.Int4, 1_000_000}, field{"product", types.Int4, 200_000},
		field{"supplier", types.Int4, 10_000}, field{"quantity", types.Int4, 50}),
	newTable("stock", 800_000, field{"product", types.Int4, 200_000}, field{"supplier", types.Int4, 10_000}, field{"held", types.Int4, 1000}),
	newTable("events", 1_000_000, field{"doc", types.JSONB, 1_000_000}),
	visits,
}

// visits alone has a sample. A quarter of its rows have the visitor 1, and half have both the page and the referrer 1.
var visits = newTable("visits", 2_000_000, field{"visitor", types.Int4, 100_000}, field{"page", types.Int4, 1000}, field{"referrer", types.Int4, 1000})

type visitsSample struct{}

func (s visitsSample) Sample(_ context.Context, contents *catalog.Contents, _ bool) (catalog.Sample, error) {
	if contents != &visits.contents {
		return nil, nil
	}
	return s, nil
}

func (visitsSample) Blocks() []uint8 { return make([]uint8, 2000) }
func (visitsSample) Partial() bool   { return false }

func (s visitsSample) Column(_ context.Context, column catalog.Column) (*vector.Vector, error) {
	values, period := make([]int32, len(s.Blocks())), 2
	if column.Name == "visitor" {
		period = 4
	}
	for row := range values {
		values[row] = 1
		if row%period != 0 {
			values[row] = int32(2 + row/2)
		}
	}
	return vector.Of(column.Type, values), nil
}

type field struct {
	name     string
	typ      types.Type
	distinct int64
}

type table struct {
	catalog.Table
	contents catalog.Contents
}

func newTable(name string, rows int64, fields ...field) *table {
	t := &table{contents: catalog.Contents{Rows: rows, Stats: map[catalog.ColumnID]catalog.ColumnStats{}}}
	t.Name = catalog.Name{Schema: "public", Name: name}
	for i, f := range fields {
		id := catalog.ColumnID(i + 1)
		t.Columns = append(t.Columns, catalog.Column{ID: id, Name: f.name, Type: f.typ, NotNull: f.name == "id"})
		stats := catalog.ColumnStats{Min: types.Null, Max: types.Null, Distinct: float64(f.distinct)}
		if f.typ.Layout() == types.LayoutInt32 {
			stats.Min, stats.Max = types.Value{Int: 1}, types.Value{Int: f.distinct}
		}
		t.contents.Stats[id] = stats
	}
	return t
}

// tables is a catalog in which a table's id is its position.
type tables []*table

func (tables) HasSchema(name string) bool { return name == "public" }

func (all tables) Relation(name catalog.Name) catalog.Relation {
	for i, t := range all {
		if t.Name == name {
			found := t.Table
			found.ID = catalog.ID(i)
			return &found
		}
	}
	return nil
}

func (all tables) Contents(id catalog.ID) *catalog.Contents { return &all[id].contents }

func (tables) Dependents(catalog.ID) []*catalog.View    { return nil }
func (tables) Routines(catalog.Name) []*catalog.Routine { return nil }

func (tables) Attached(catalog.ID) []catalog.Relation { return nil }
func (tables) ByID(catalog.ID) catalog.Relation       { return nil }
func (tables) RelationsIn(string) []catalog.Relation  { return nil }
