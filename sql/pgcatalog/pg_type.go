package pgcatalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/shoaldb/shoal/sql/function/cast"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_type"] = listTypes
	listers["pg_catalog.pg_cast"] = listCasts
}

// allTypes lists every type that has an OID.
var allTypes = sync.OnceValue(func() []types.Type {
	all := []types.Type{types.Int2Vector, types.OIDVector}
	for _, kind := range types.Kinds() {
		all = append(all, types.Type{Kind: kind})
		if kind.Info().ArrayOID != 0 {
			all = append(all, types.Type{Kind: kind, Array: true})
		}
	}
	return all
})

// valueless lists the pseudo-types that clients ask for by name, and that nothing here has.
var valueless = []struct {
	id   uint32
	name string
}{{2275, "cstring"}, {2279, "trigger"}, {2281, "internal"}, {2776, "anynonarray"}, {3500, "anyenum"}, {5079, "anycompatiblenonarray"}, {3838, "event_trigger"}}

func isVector(t types.Type) bool { return t == types.Int2Vector || t == types.OIDVector }

// typeName returns pg_type.typname.
func typeName(t types.Type) string {
	name := t.Kind.Info().Name
	if t.UserOID() != 0 {
		return choose(isArray(t), "_", "") + cmp.Or(t.Domain, t.Defined).Name
	}
	switch {
	case isVector(t):
		return name + "vector"
	case t.Array && t.Kind >= types.KindAny:
		return strings.TrimSuffix(name, "element") + "array"
	case t.Array:
		return "_" + name
	}
	return name
}

// form is how PostgreSQL would store a type. Clients read it, though Shoal stores nothing so.
type form struct {
	size               int16
	byValue            bool
	alignment, storage string
	collation          int
}

func formOf(t types.Type) form {
	size := t.Kind.Info().Size
	f := form{size: size, byValue: size > 0 && size <= 8 && size != 6 && t.Kind != types.KindMAC8, alignment: "i", storage: choose(size == -1, "x", "p")}
	switch {
	case size == 1 || t.Kind == types.KindName || t.Kind == types.KindUUID:
		f.alignment = "c"
	case size == 2 || t.Kind == types.KindTID:
		f.alignment = "s"
	case size >= 8 && t.Kind != types.KindMAC8, t.Kind == types.KindRecord:
		f.alignment = "d"
	case t.Kind == types.KindNumeric || t.Element().Category() == types.CategoryNetwork:
		f.storage = "m"
	}
	if t.Element().Category() == types.CategoryString {
		f.collation = choose(t.Kind == types.KindName, cCollationID, defaultCollationID)
	}
	if t.Array {
		return form{-1, false, choose(f.alignment == "d", "d", "i"), choose(isVector(t), "p", "x"), f.collation}
	}
	return f
}

// plainStems are the types whose I/O functions PostgreSQL names without an underscore: int4in, but date_in.
var plainStems = strings.Fields("bool bytea char name int2 int4 int8 text oid xid float4 float8 unknown aclitem bpchar varchar int2vector oidvector tid cid xid8 tsvector tsquery")

// ioStem returns what a type's I/O functions are named after. Drivers identify types by those names.
func ioStem(t types.Type) string {
	name := typeName(t.Plain())
	switch {
	case t.IsComposite():
		return "record_"
	case t.Is(types.KindEnum):
		return "enum_"
	case t.Category() == types.CategoryRange:
		return choose(t.IsRange(), "range_", "multirange_")
	case t == types.Money:
		return "cash_"
	case t.Is(types.KindPolygon):
		return "poly_"
	case t == types.Refcursor, t.Is(types.KindCIText):
		return "text"
	case t.Array && strings.HasPrefix(name, "_"):
		return "array_"
	case slices.Contains(plainStems, name) || t.NamesObject():
		return name
	}
	return name + "_"
}

func ioRoutine(name string) types.Value { return num(routines().byName[name][0].id) }

// typeRow returns a row of pg_type as it is for a type that is built in.
func typeRow(t types.Type) row {
	info, f, stem := t.Kind.Info(), formOf(t), ioStem(t)
	pseudo := info.Category == types.CategoryPseudo && t.UserOID() == 0 || t == types.Unknown
	r := row{
		"oid": num(t.OID()), "typname": str(typeName(t)), "typnamespace": num(catalogSchemaID), "typowner": num(ownerID),
		"typlen": num(f.size), "typbyval": types.BoolValue(f.byValue), "typalign": str(f.alignment), "typstorage": str(f.storage),
		"typtype": str(choose(pseudo, "p", typeLetter(t))), "typcategory": str(string(choose(pseudo, info.Category, t.Category()))),
		"typisdefined": yes, "typdelim": str(t.Delimiter()), "typtypmod": num(-1), "typcollation": num(f.collation),
		"typinput": ioRoutine(stem + "in"), "typoutput": ioRoutine(stem + "out"),
	}
	if t.Kind < types.KindAny && t != types.ACLItem {
		r["typreceive"], r["typsend"] = ioRoutine(stem+"recv"), ioRoutine(stem+"send")
	}
	switch {
	case t.Kind >= types.KindAny:
	case isArray(t):
		r["typelem"] = num(t.Element().OID())
	case !t.Array:
		r["typarray"], r["typispreferred"] = num(types.ArrayOf(t).OID()), types.BoolValue(info.Preferred)
	}
	if t == types.Name { // which PostgreSQL holds as an array of fixed length
		r["typelem"] = num(types.Byte.OID())
	}
	return r
}

// typeLetter returns pg_type.typtype.
func typeLetter(t types.Type) string {
	if defined := cmp.Or(t.Domain, t.Defined); defined != nil && !isArray(t) {
		return string(defined.Class)
	}
	return choose(t.IsRange(), "r", choose(t.IsMultirange(), "m", "b"))
}

func listTypes(d *Database, add func(row)) {
	for _, t := range allTypes() {
		add(typeRow(t))
	}
	listUserTypes(d, add)
	for _, t := range valueless {
		add(row{
			"oid": num(t.id), "typname": str(t.name), "typnamespace": num(catalogSchemaID), "typowner": num(ownerID), "typlen": num(4), "typtypmod": num(-1),
			"typalign": str("i"), "typstorage": str("p"), "typtype": str("p"), "typcategory": str("P"), "typisdefined": yes, "typdelim": str(","),
		})
	}
}

func listCasts(_ *Database, add func(row)) {
	var casts []row
	cast.Each(func(from, to types.Type, in cast.Context) {
		casts = append(casts, row{
			"castsource": num(from.OID()), "casttarget": num(to.OID()), "castcontext": str("iae"[in : in+1]), "castmethod": str("f"),
		})
	})
	slices.SortFunc(casts, func(a, b row) int {
		return int(a["castsource"].Int<<20 + a["casttarget"].Int - b["castsource"].Int<<20 - b["casttarget"].Int)
	})
	const firstCastID = 10000
	for i, r := range casts {
		r["oid"] = num(firstCastID + i)
		add(r)
	}
}
