package pgcatalog

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function/text"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_enum"] = func(d *Database, add func(row)) {
		id := firstUserID
		for _, enum := range d.enums() {
			orders := sortOrders(enum.Members)
			for i, member := range enum.Members {
				id++
				add(row{"oid": num(id), "enumtypid": num(enum.ID), "enumsortorder": {Float: float64(orders[i])}, "enumlabel": str(member.Label)})
			}
		}
	}
}

// sortOrders numbers members as PostgreSQL would have when each was added: one beyond an end, or midway between its
// neighbours. A key is longer than its neighbours' were then, or follows one of its own length, so the keys tell what those were.
func sortOrders(members []types.Member) []float32 {
	arrivals := make([]int, len(members))
	for i := range arrivals {
		arrivals[i] = i
	}
	slices.SortStableFunc(arrivals, func(a, b int) int { return len(members[a].Key) - len(members[b].Key) })
	orders := make([]float32, len(members))
	var present []int
	for _, member := range arrivals {
		at, _ := slices.BinarySearch(present, member)
		midway := func() float32 { return (orders[present[at-1]] + orders[present[at]]) / 2 }
		switch {
		case len(present) == 0:
			orders[member] = 1
		case at == 0:
			orders[member] = orders[present[0]] - 1
		case at == len(present):
			orders[member] = orders[present[at-1]] + 1
		default:
			if midway() == orders[present[at-1]] || midway() == orders[present[at]] {
				for i, other := range present {
					orders[other] = float32(i + 1)
				}
			}
			orders[member] = midway()
		}
		present = slices.Insert(present, at, member)
	}
	return orders
}

// enumOf returns the enum that a type is, or is an array of, or nil.
func (d *Database) enumOf(t types.Type) *catalog.Type {
	if t.Defined == nil {
		return nil
	}
	enum, _ := d.ByID(catalog.ID(t.UserOID())).(*catalog.Type)
	return enum
}

// typeOf returns the type that has an OID, unless it is one without values.
func (d *Database) typeOf(id int64) (types.Type, bool) {
	if at := slices.IndexFunc(allTypes(), func(t types.Type) bool { return int64(t.OID()) == id }); at >= 0 {
		return allTypes()[at], true
	}
	t := types.Undescribed(uint32(id))
	if enum := d.enumOf(t); enum != nil {
		t.Defined = enum.Type.Defined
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
