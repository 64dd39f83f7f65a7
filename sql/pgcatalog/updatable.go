package pgcatalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	const update, insert, remove = 4, 8, 16
	declare("pg_relation_is_updatable", types.Int4, func(d *Database, args []types.Value) (types.Value, error) {
		taken := d.writesOf(d.relationOf(args[0].Int))
		return num(choose(taken.insertable(), update|insert, 0) | choose(taken.deletable, remove, 0)), nil
	}, types.RegClass, types.Bool)
	declare("pg_column_is_updatable", types.Bool, func(d *Database, args []types.Value) (types.Value, error) {
		return types.BoolValue(d.writesOf(d.relationOf(args[0].Int)).updatable(int(args[1].Int))), nil
	}, types.RegClass, types.Int2, types.Bool)
}

// writes says which a relation takes.
type writes struct {
	of        catalog.ID
	deletable bool
	// columns is nil for a table, all of whose columns can be written.
	columns []bool
}

func (d *Database) writesOf(relation catalog.Relation) (w writes) {
	switch r := relation.(type) {
	case *catalog.Table:
		w.of, w.deletable = r.ID, r.Materialized == nil
	case *catalog.View:
		w.of = r.ID
		w.columns, w.deletable = d.Views.UpdatableColumns(r)
	}
	return w
}

func (w writes) insertable() bool {
	return w.deletable && (w.columns == nil || slices.Contains(w.columns, true))
}

// updatable takes a column's number, from 1.
func (w writes) updatable(number int) bool {
	return w.deletable && number >= 1 && (w.columns == nil || number <= len(w.columns) && w.columns[number-1])
}
