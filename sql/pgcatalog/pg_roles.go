package pgcatalog

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/value/types"
)

func init() {
	listers["pg_catalog.pg_roles"] = eachRole(func(d *Database, role *access.Role, add func(row)) {
		r := d.describeRole(role)
		r["rolconfig"] = d.configOf(role.ID, 0)
		add(r)
	})
	listers["pg_catalog.pg_user"] = eachRole(func(d *Database, role *access.Role, add func(row)) {
		if role.Login {
			add(d.describeUser(role))
		}
	})
	listers["pg_catalog.pg_group"] = eachRole(func(d *Database, group *access.Role, add func(row)) {
		var members []types.Value
		for _, r := range d.Actor.Roles() {
			if slices.ContainsFunc(r.MemberOf, func(m access.Membership) bool { return m.Role == group.ID }) {
				members = append(members, num(r.ID))
			}
		}
		if !group.Login {
			add(row{"groname": str(group.Name), "grosysid": num(group.ID), "grolist": types.List(members).Value(types.OID)})
		}
	})
	listers["pg_catalog.pg_shdescription"] = listSharedComments
	listers["pg_catalog.pg_auth_members"] = listMemberships
	listers["pg_catalog.pg_default_acl"] = listDefaultACLs
	listers["pg_catalog.pg_db_role_setting"] = listRoleSettings
	listers["information_schema.enabled_roles"] = eachRole(func(d *Database, r *access.Role, add func(row)) {
		if d.Actor.Inherits(r.ID) {
			add(row{"role_name": str(r.Name)})
		}
	})
	listers["information_schema.applicable_roles"] = eachRole(func(d *Database, r *access.Role, add func(row)) {
		for _, m := range choose(d.Actor.Inherits(r.ID), r.MemberOf, nil) {
			add(row{"grantee": str(r.Name), "role_name": str(d.roleName(m.Role)), "is_grantable": yesOrNo(m.Admin)})
		}
	})
	declare("pg_get_userbyid", types.Name, func(d *Database, args []types.Value) (types.Value, error) {
		return str(d.roleName(catalog.ID(args[0].Int))), nil
	}, types.OID)
	declare("shobj_description", types.Text, func(d *Database, args []types.Value) (types.Value, error) {
		for _, database := range d.Source.Databases() {
			if int64(database.ID) == args[0].Int && args[1].Bytes == "pg_database" {
				return strOrNull(database.Comment), nil
			}
		}
		return choose(args[1].Bytes == "pg_authid", strOrNull(d.Actor.As(catalog.ID(args[0].Int)).Self().Comment), types.Null), nil
	}, types.OID, types.Name)
}

const (
	authidID = 1260
	// Memberships and default privileges are numbered from here as they are listed.
	firstListedID = 1 << 30
)

var maskedPassword = str("********")

func (*Database) describeRole(r *access.Role) row {
	limit := -1
	if r.ConnectionLimit != nil {
		limit = *r.ConnectionLimit
	}
	return row{
		"oid": num(r.ID), "rolname": str(r.Name), "rolsuper": types.BoolValue(r.Superuser), "rolinherit": types.BoolValue(!r.NoInherit),
		"rolcreaterole": types.BoolValue(r.CreateRole), "rolcreatedb": types.BoolValue(r.CreateDB), "rolcanlogin": types.BoolValue(r.Login),
		"rolreplication": types.BoolValue(r.Replication), "rolbypassrls": types.BoolValue(r.BypassRLS), "rolconnlimit": num(limit),
		"rolpassword": maskedPassword, "rolvaliduntil": expiryOf(r),
	}
}

// describeUser returns nil for a role that cannot log in.
func (d *Database) describeUser(r *access.Role) row {
	if !r.Login {
		return nil
	}
	return row{
		"usename": str(r.Name), "usesysid": num(r.ID), "usecreatedb": types.BoolValue(r.CreateDB), "usesuper": types.BoolValue(r.Superuser),
		"userepl": types.BoolValue(r.Replication), "usebypassrls": types.BoolValue(r.BypassRLS),
		"passwd": maskedPassword, "valuntil": expiryOf(r), "useconfig": d.configOf(r.ID, 0),
	}
}

func eachRole(list func(d *Database, role *access.Role, add func(row))) lister {
	return func(d *Database, add func(row)) {
		for _, role := range d.Actor.Roles() {
			list(d, role, add)
		}
	}
}

func (d *Database) roleName(id catalog.ID) string {
	if role := d.Actor.Role(id); role != nil {
		return role.Name
	}
	return fmt.Sprintf("unknown (OID=%d)", id)
}

func expiryOf(role *access.Role) types.Value {
	if role.ValidUntil == nil {
		return types.Null
	}
	return num(*role.ValidUntil)
}

func (d *Database) configOf(role, database catalog.ID) types.Value {
	var config []types.Value
	for _, stored := range d.Defaults() {
		if stored.Role == role && stored.Database == database {
			config = append(config, str(stored.Name+"="+stored.Value))
		}
	}
	return listOrNull(types.Text, config)
}

func listRoleSettings(d *Database, add func(row)) {
	listed := map[[2]catalog.ID]bool{{}: true} // those for everyone are ALTER SYSTEM's
	for _, stored := range d.Defaults() {
		if pair := [2]catalog.ID{stored.Role, stored.Database}; !listed[pair] {
			listed[pair] = true
			add(row{"setrole": num(stored.Role), "setdatabase": num(stored.Database), "setconfig": d.configOf(stored.Role, stored.Database)})
		}
	}
}

func listMemberships(d *Database, add func(row)) {
	id := firstListedID
	for _, member := range d.Actor.Roles() {
		for _, m := range member.MemberOf {
			id++
			add(row{
				"oid": num(id), "roleid": num(m.Role), "member": num(member.ID), "grantor": num(m.Grantor),
				"admin_option": types.BoolValue(m.Admin), "inherit_option": types.BoolValue(m.Inherit), "set_option": types.BoolValue(m.Set),
			})
		}
	}
}

func listDefaultACLs(d *Database, add func(row)) {
	letters := map[access.Class]string{access.Table: "r", access.Sequence: "S", access.Function: "f", access.Type: "T", access.Schema: "n"}
	id := firstListedID
	for _, creator := range d.Actor.Roles() {
		for _, e := range creator.DefaultACLs {
			id++
			if e.Database == d.ID && e.Stands(d.Actor.Catalog) {
				add(row{
					"oid": num(id), "defaclrole": num(creator.ID), "defaclnamespace": num(e.Schema),
					"defaclobjtype": str(letters[e.Class]), "defaclacl": d.aclOf(e.Grants),
				})
			}
		}
	}
}

func listSharedComments(d *Database, add func(row)) {
	comment := func(class, id catalog.ID, text string) {
		if text != "" {
			add(row{"objoid": num(id), "classoid": num(class), "description": str(text)})
		}
	}
	eachRole(func(_ *Database, r *access.Role, _ func(row)) { comment(authidID, r.ID, r.Comment) })(d, add)
	for _, database := range d.Source.Databases() {
		comment(catalogID("pg_database"), database.ID, database.Comment)
	}
}
