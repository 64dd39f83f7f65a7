package pgcatalog

import (
	"cmp"

	"github.com/shoaldb/shoal/sql/value/types"
)

func init() { listers["pg_catalog.pg_range"] = listRanges }

// eachRange visits the range types, each with the collation of its subtype.
func eachRange(d *Database, visit func(t types.Type, collation string)) {
	for _, t := range allTypes() {
		if t.IsRange() {
			visit(t, "")
		}
	}
	for _, made := range d.userTypes(types.ClassRange) {
		visit(made.Type, made.Base().Collation)
	}
}

func listRanges(d *Database, add func(row)) {
	eachRange(d, func(t types.Type, collation string) {
		add(row{
			"rngtypid": typeID(t), "rngsubtype": typeID(t.Subtype()), "rngmultitypid": typeID(t.Multirange()),
			"rngcollation": num(cmp.Or(collationID(collation), formOf(t.Subtype()).collation)), "rngsubopc": classFor(t.Subtype()).id(),
		})
	})
}
