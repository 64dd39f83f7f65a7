package pgcatalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/types"
)

func init() {
	listers["pg_catalog.pg_enum"] = func(d *Database, add func(row)) {
		id := firstUserID
		for _, enum := range d.list().enums {
			for i, member := range enum.Members {
				id++
				add(row{"oid": num(id), "enumtypid": num(enum.ID), "enumsortorder": {Float: float64(i + 1)}, "enumlabel": str(member.Label)})
			}
		}
	}
}

// enumOf returns the enum that a type is, or is an array of, or nil.
func (d *Database) enumOf(t types.Type) *catalog.Enum {
	if t.Enum == "" {
		return nil
	}
	enum, _ := d.ByID(catalog.ID(t.Enum.OID())).(*catalog.Enum)
	return enum
}

// typeOf returns the type that has an OID, unless it is one without values.
func (d *Database) typeOf(id int64) (types.Type, bool) {
	if at := slices.IndexFunc(allTypes(), func(t types.Type) bool { return int64(t.OID()) == id }); at >= 0 {
		return allTypes()[at], true
	}
	t := types.EnumByOID(uint32(id))
	if enum := d.enumOf(t); enum != nil {
		t.Enum = enum.Type.Enum
		return t, true
	}
	return types.Type{}, false
}

// isTypeVisible reports whether a type's name finds it without a schema.
func (d *Database) isTypeVisible(t types.Type) bool {
	enum := d.enumOf(t)
	if enum == nil {
		return true
	}
	_, shadowed := types.ByName(enum.Name.Name)
	return !shadowed && d.search(enum.Name.Name, true) == enum
}

// formatType is Type.Format, with an enum named as the search path would find it.
func (d *Database) formatType(t types.Type) string {
	if enum := d.enumOf(t); enum != nil {
		return choose(d.isTypeVisible(t), text.QuoteIdentifier(enum.Name.Name), qualified(enum.Name)) + choose(t.Array, "[]", "")
	}
	return t.Format()
}

func (d *Database) schemaOfType(t types.Type) string {
	if enum := d.enumOf(t); enum != nil {
		return enum.Name.Schema
	}
	return catalogSchema
}
