package pgcatalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/sql/value/types"
)

// Each type that has an order has one operator class, for B-trees, in a family of its own. Tools join an index's columns to them.
func init() {
	listers["pg_catalog.pg_opclass"] = func(_ *Database, add func(row)) {
		for _, class := range operatorClasses() {
			add(row{
				"oid": class.id(), "opcmethod": num(btreeID), "opcname": str(class.name), "opcnamespace": num(catalogSchemaID), "opcowner": num(ownerID),
				"opcfamily": class.id(), "opcintype": num(class.input), "opcdefault": yes,
			})
		}
	}
	derive("pg_catalog.pg_opfamily", "pg_catalog.pg_opclass", func(_ *Database, r row) bool {
		r["opfmethod"], r["opfname"], r["opfnamespace"], r["opfowner"] = r["opcmethod"], r["opcname"], r["opcnamespace"], r["opcowner"]
		return true
	})
	declare("pg_indexam_has_property", types.Bool, func(_ *Database, args []types.Value) (types.Value, error) {
		for method, id := range methodIDs {
			if int64(id) == args[0].Int {
				return hasProperty(methodProperties, method, args[1].Bytes), nil
			}
		}
		return types.Null, nil
	}, types.OID, types.Text)
	declare("pg_index_has_property", types.Bool, ofRelation(func(_ *Database, x *index, args []types.Value) types.Value {
		return hasProperty(indexProperties, x.Method, args[0].Bytes)
	}), types.RegClass, types.Text)
	declare("pg_index_column_has_property", types.Bool, ofRelation(columnHasProperty), types.RegClass, types.Int4, types.Text)
}

type operatorClass struct {
	name string
	// input is the OID of its type.
	input uint32
}

// id is above those of what is built in and has its own, and below those of users' objects.
func (c operatorClass) id() types.Value {
	const firstClassID = 10000
	return num(firstClassID + slices.Index(operatorClasses(), c))
}

func classFor(t types.Type) operatorClass {
	const anyArray, anyEnum = 2277, 3500
	switch {
	case t.Array:
		return operatorClass{"array_ops", anyArray}
	case t.Is(types.KindEnum):
		return operatorClass{"enum_ops", anyEnum}
	case t.Is(types.KindVarchar):
		t = types.Text
	}
	return operatorClass{t.Kind.Info().Name + "_ops", t.Kind.Info().OID}
}

var operatorClasses = sync.OnceValue(func() (all []operatorClass) {
	for _, t := range append(slices.Clone(allTypes()), types.Type{Kind: types.KindEnum}) {
		if class := classFor(t); t.Kind < types.KindAny && t != types.Unknown && t.Ordered() && !slices.Contains(all, class) {
			all = append(all, class)
		}
	}
	return all
})

// classesOf returns an oidvector of the classes of some columns, with 0 for a type that has none.
func classesOf(columns []types.Type) types.Value {
	return fromZero(types.OID, mapped(columns, func(t types.Type) types.Value {
		return choose(slices.Contains(operatorClasses(), classFor(t)), classFor(t).id(), num(0))
	}))
}

// These list the access methods that have each property in PostgreSQL. They describe an index as it was declared.
var (
	methodProperties = map[string]string{
		"can_order": "btree", "can_unique": "btree", "can_multi_col": "btree gist gin brin", "can_exclude": "btree hash gist spgist", "can_include": "btree gist spgist",
	}
	indexProperties = map[string]string{
		"clusterable": "btree gist", "index_scan": "btree hash gist spgist", "bitmap_scan": "btree hash gist spgist gin brin", "backward_scan": "btree hash",
	}
	columnProperties = map[string]string{
		"orderable": "btree", "distance_orderable": "", "returnable": "btree spgist", "search_array": "btree", "search_nulls": "btree gist spgist brin",
	}
)

func hasProperty(known map[string]string, method, property string) types.Value {
	methods, exists := known[strings.ToLower(property)]
	return choose(exists, types.BoolValue(slices.Contains(strings.Fields(methods), method)), types.Null)
}

func columnHasProperty(_ *Database, x *index, args []types.Value) types.Value {
	number, property := args[0].Int, strings.ToLower(args[1].Bytes)
	switch {
	case number < 1 || number > int64(len(x.Columns)):
		return types.Null
	case number > int64(len(x.Keys)): // an included column
		return hasProperty(map[string]string{"orderable": "", "distance_orderable": "", "returnable": x.Method}, x.Method, property)
	}
	key := x.Keys[number-1]
	if holds, ofOrder := map[string]bool{"asc": !key.Descending, "desc": key.Descending, "nulls_first": key.NullsFirst, "nulls_last": !key.NullsFirst}[property]; ofOrder {
		return types.BoolValue(holds && x.Method == "btree")
	}
	return hasProperty(columnProperties, x.Method, property)
}
