package pgcatalog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

// The views of information_schema that are about routines. They have those that users define.
func init() {
	listers["information_schema.routines"] = listStandardRoutines
	listers["information_schema.parameters"] = listStandardParameters
	listers["information_schema.routine_privileges"] = func(d *Database, add func(row)) { listRoutinePrivileges(d, true, add) }
	listers["information_schema.role_routine_grants"] = func(d *Database, add func(row)) { listRoutinePrivileges(d, false, add) }
	listers["information_schema.view_routine_usage"] = func(d *Database, add func(row)) {
		each(d, func(view *catalog.View) {
			d.addOwnedRoutines(view.Reads, add, func() row { return d.about("table", view, row{}) })
		})
	}
	listers["information_schema.check_constraint_routine_usage"] = func(d *Database, add func(row)) {
		each(d, func(table *catalog.Table) {
			for _, c := range table.Constraints {
				d.addOwnedRoutines(c.Uses, add, func() row {
					return row{"constraint_catalog": str(d.Database), "constraint_schema": str(table.Name.Schema), "constraint_name": str(c.Name)}
				})
			}
		})
	}
	for _, used := range []string{"routine", "sequence", "table"} {
		listers["information_schema.routine_"+used+"_usage"] = func(d *Database, add func(row)) { listRoutineUsage(d, used, add) }
	}
}

func specificName(r *catalog.Routine) types.Value {
	return str(fmt.Sprintf("%s_%d", r.Name.Name, r.ID))
}

// specific returns entry with the columns that tell a routine from its overloads.
func (d *Database) specific(r *catalog.Routine, entry row) row {
	d.about("specific", r, entry)["specific_name"] = specificName(r)
	return entry
}

// addOwnedRoutines adds a row for each of some objects that is a routine of the user's.
func (d *Database) addOwnedRoutines(used []catalog.ID, add func(row), describe func() row) {
	for _, id := range used {
		if r := d.storedRoutine(int64(id)); r != nil && d.Actor.Inherits(d.rightsOn(r).Owner) {
			add(d.specific(r, describe()))
		}
	}
}

// eachUsableRoutine visits those that the user owns or may call.
func eachUsableRoutine(d *Database, visit func(r *catalog.Routine, owned bool)) {
	for _, r := range d.storedRoutines() {
		o := access.OfRoutine(d.Actor.Catalog, r)
		if owned := d.Actor.Inherits(o.Owner); owned || d.Actor.Can(access.Execute, o) {
			visit(r, owned)
		}
	}
}

// describeSignatureType adds the columns that give a type, of which some begin with prefix.
func (d *Database) describeSignatureType(oid uint32, prefix string, entry row) {
	t, known := d.typeOf(int64(oid))
	written, name, schema := d.signatureType(oid), d.signatureType(oid), catalogSchema
	if known {
		written = choose(t.Array && t.Kind < types.KindAny, "ARRAY", choose(oid >= firstUserID, "USER-DEFINED", written))
		name, schema = typeName(t), d.schemaOfType(t)
	}
	entry["data_type"], entry[prefix+"_catalog"], entry[prefix+"_schema"], entry[prefix+"_name"] = str(written), str(d.Database), str(schema), str(name)
}

func listStandardRoutines(d *Database, add func(row)) {
	eachUsableRoutine(d, func(r *catalog.Routine, owned bool) {
		entry := d.specific(r, d.about("routine", r, row{
			"routine_type": choose(r.Kind == catalog.Aggregate, types.Null, str(strings.ToUpper(string(r.Kind)))),
			"routine_body": str(choose(r.Language == catalog.SQL, "SQL", "EXTERNAL")), "routine_definition": choose(owned, str(quotedBody(r)), types.Null),
			"external_language": str(strings.ToUpper(cmp.Or(string(r.Language), "internal"))), "parameter_style": str("GENERAL"),
			"is_deterministic": yesOrNo(r.Volatility == catalog.Immutable), "sql_data_access": str("MODIFIES"),
			"schema_level_routine": yesOrNo(true), "max_dynamic_result_sets": num(0), "as_locator": yesOrNo(false), "is_udt_dependent": yesOrNo(false),
			"security_type": str(choose(r.SecurityDefiner, "DEFINER", "INVOKER")),
		}))
		if r.Kind != catalog.Procedure {
			entry["is_null_call"], entry["dtd_identifier"] = yesOrNo(r.Strict), str("0")
			d.describeSignatureType(r.Result, "type_udt", entry)
		}
		add(entry)
	})
}

func listStandardParameters(d *Database, add func(row)) {
	eachUsableRoutine(d, func(r *catalog.Routine, owned bool) {
		for i, p := range r.Parameters {
			entry := d.specific(r, row{
				"ordinal_position": num(i + 1), "dtd_identifier": str(strconv.Itoa(i + 1)), "parameter_name": strOrNull(p.Name),
				"parameter_mode": str(choose(p.IsInput(), "IN", "") + choose(p.IsOutput(), "OUT", "")), "is_result": yesOrNo(false), "as_locator": yesOrNo(false),
				"parameter_default": strOrNull(choose(owned, d.parameterDefault(p), "")),
			})
			d.describeSignatureType(p.Type, "udt", entry)
			add(entry)
		}
	})
}

func listRoutinePrivileges(d *Database, withPublic bool, add func(row)) {
	for _, r := range d.storedRoutines() {
		o := access.OfRoutine(d.Actor.Catalog, r)
		for _, g := range o.ACL() {
			if public := g.Grantee == access.Public; d.Actor.Inherits(g.Grantor) || choose(public, withPublic, d.Actor.Inherits(g.Grantee)) {
				add(d.specific(r, d.about("routine", r, row{
					"grantor": str(d.roleName(g.Grantor)), "grantee": str(choose(public, "PUBLIC", d.roleName(g.Grantee))), "privilege_type": str("EXECUTE"),
					"is_grantable": yesOrNo(g.Grantable != 0 || !public && d.Actor.As(g.Grantee).Inherits(o.Owner)),
				})))
			}
		}
	}
}

// listRoutineUsage lists what routines depend on, of one kind, if the user owns that.
func listRoutineUsage(d *Database, kind string, add func(row)) {
	for _, r := range d.storedRoutines() {
		for _, id := range r.Uses {
			used := d.ByID(id)
			switch other, isRoutine := used.(*catalog.Routine); {
			case !d.Actor.Inherits(d.rightsOn(used).Owner):
			case kind == "routine" && isRoutine:
				entry := d.specific(r, d.about("routine", other, row{}))
				entry["routine_name"] = specificName(other)
				add(entry)
			case kind == "sequence" && catalog.Noun(used) == kind, kind == "table" && (catalog.Noun(used) == kind || catalog.Noun(used) == "view"):
				add(d.specific(r, d.about("routine", r, d.about(kind, used, row{}))))
			}
		}
	}
}
