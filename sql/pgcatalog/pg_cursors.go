package pgcatalog

import (
	"time"

	"github.com/shoaldb/shoal/sql/value/types"
)

// Named is what a session keeps by name.
type Named struct {
	Statements []Prepared
	Cursors    []Cursor
}

// Prepared describes a prepared statement. Results is nil if it returns no rows.
type Prepared struct {
	Name, Text          string
	Time                time.Time
	Parameters, Results []types.Type
	FromSQL             bool
}

// Cursor describes a cursor, or a portal that has a name.
type Cursor struct {
	Name, Text           string
	Time                 time.Time
	Hold, Binary, Scroll bool
}

func init() {
	list := func(all []types.Type) types.Value { return types.List(mapped(all, typeID)).Value(types.RegType) }
	listers["pg_catalog.pg_prepared_statements"] = func(d *Database, add func(row)) {
		for _, s := range d.named.Statements {
			add(row{
				"name": str(s.Name), "statement": str(s.Text), "prepare_time": num(s.Time.UnixMicro()), "from_sql": types.BoolValue(s.FromSQL),
				"parameter_types": list(s.Parameters), "result_types": choose(s.Results == nil, types.Null, list(s.Results)),
			})
		}
	}
	listers["pg_catalog.pg_cursors"] = func(d *Database, add func(row)) {
		for _, c := range d.named.Cursors {
			add(row{
				"name": str(c.Name), "statement": str(c.Text), "creation_time": num(c.Time.UnixMicro()),
				"is_holdable": types.BoolValue(c.Hold), "is_binary": types.BoolValue(c.Binary), "is_scrollable": types.BoolValue(c.Scroll),
			})
		}
	}
}

// capture copies what a relation shows of the session, whose own goroutine is the only one that may look.
func (d *Database) capture(relation string) {
	if relation == "pg_prepared_statements" || relation == "pg_cursors" {
		d.named = d.Named()
	}
}
