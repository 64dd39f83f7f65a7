package pgcatalog

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_policy"] = func(d *Database, add func(row)) {
		eachPolicy(d, func(table *catalog.Table, p access.Policy) {
			add(row{
				"oid": num(p.ID), "polname": str(p.Name), "polrelid": num(table.ID), "polpermissive": types.BoolValue(!p.Restrictive),
				"polcmd":   str(choose(p.Commands == access.AllCommands, "*", p.Commands.Letters(0))),
				"polroles": types.List(mapped(p.Roles, num)).Value(types.OID),
				"polqual":  d.policyCondition(table, p.Using), "polwithcheck": d.policyCondition(table, p.Check),
			})
		})
	}
	listers["pg_catalog.pg_policies"] = func(d *Database, add func(row)) {
		eachPolicy(d, func(table *catalog.Table, p access.Policy) {
			roles := mapped(p.Roles, func(id catalog.ID) string { return choose(id == access.Public, "public", d.roleName(id)) })
			slices.Sort(roles)
			add(row{
				"schemaname": str(table.Name.Schema), "tablename": str(table.Name.Name), "policyname": str(p.Name),
				"permissive": str(choose(p.Restrictive, "RESTRICTIVE", "PERMISSIVE")), "roles": types.List(mapped(slices.Compact(roles), str)).Value(types.Name),
				"cmd":  str(choose(p.Commands == access.AllCommands, "ALL", p.Commands.String())),
				"qual": d.policyCondition(table, p.Using), "with_check": d.policyCondition(table, p.Check),
			})
		})
	}
	keys["pg_catalog.pg_policy"] = map[string]key{"polrelid": byID}
	keys["pg_catalog.pg_policies"] = map[string]key{"schemaname": bySchema, "tablename": byOwnName}

	active := func(d *Database, args []types.Value) (types.Value, error) {
		o := d.Actor.Object(catalog.ID(args[0].Int))
		return types.BoolValue(o != nil && !d.Actor.SeesAllRows(o)), nil
	}
	declare("row_security_active", types.Bool, active, types.OID)
	declare("row_security_active", types.Bool, byName(active), types.Text)
}

func eachPolicy(d *Database, visit func(*catalog.Table, access.Policy)) {
	each(d, func(table *catalog.Table) {
		for _, p := range d.rowSecurityOf(table).Policies {
			visit(table, p)
		}
	})
}

// rowSecurityOf returns that of the snapshot, whose columns and relations its policies name.
func (d *Database) rowSecurityOf(relation catalog.Relation) access.RowSecurity {
	if o := cmp.Or(d.Actor.Past, d.Actor.Catalog).Object(relation.Describe().ID); o != nil {
		return o.RowSecurity
	}
	return access.RowSecurity{}
}

func (d *Database) policyCondition(table *catalog.Table, condition access.Condition) types.Value {
	if condition.Text == "" {
		return types.Null
	}
	return str(d.SpellPolicy(&table.Header, condition))
}

// policyComment returns the comment on the policy that has an OID, or nothing.
func (d *Database) policyComment(id int64) (comment string) {
	eachPolicy(d, func(_ *catalog.Table, p access.Policy) { comment = choose(int64(p.ID) == id, p.Comment, comment) })
	return comment
}

// showsSize reports whether the user may learn how many rows a table has: whether no policy hides any, there or in a table that it is a partition of.
func (d *Database) showsSize(table *catalog.Table) bool {
	return table == nil || d.Actor.SeesAllRows(d.rightsOn(table)) && d.showsSize(table.Parent)
}
