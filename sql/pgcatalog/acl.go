package pgcatalog

import (
	"regexp"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

func init() {
	declare("acldefault", types.ArrayOf(types.ACLItem), defaultACL, types.Byte, types.OID)
	explode := function.DeclareSet("aclexplode", types.Record, function.Listed(explodeACL), types.ArrayOf(types.ACLItem))
	explode.Volatility, explode.OnCoordinator = function.Stable, true
	explode.Columns = []function.Column{
		{Name: "grantor", Type: types.OID}, {Name: "grantee", Type: types.OID}, {Name: "privilege_type", Type: types.Text}, {Name: "is_grantable", Type: types.Bool},
	}
	for name, class := range map[string]access.Class{"table_privileges": access.Table, "usage_privileges": access.Sequence} {
		listers["information_schema."+name] = func(d *Database, add func(row)) { listPrivileges(d, class, true, add) }
	}
	listers["information_schema.role_table_grants"] = func(d *Database, add func(row)) { listPrivileges(d, access.Table, false, add) }
	listers["information_schema.column_privileges"] = func(d *Database, add func(row)) { listColumnPrivileges(d, true, add) }
	listers["information_schema.role_column_grants"] = func(d *Database, add func(row)) { listColumnPrivileges(d, false, add) }
}

// rightsOn returns the owner and grants of a relation. An index has its table's owner.
func (d *Database) rightsOn(relation catalog.Relation) *access.Object {
	if i, isIndex := relation.(*index); isIndex {
		return &access.Object{Class: access.Table, Rights: access.Rights{Owner: d.rightsOn(i.table).Owner}}
	}
	return access.OfRelation(d.Actor.Catalog, relation)
}

func (d *Database) rightsOnSchema(schema catalog.Schema) *access.Object {
	if stored := d.Actor.Object(schema.ID); stored != nil {
		return stored
	}
	o := &access.Object{Kind: "schema", Name: schema.Name, Class: access.Schema, Rights: access.Rights{Owner: access.BootstrapSuperuser}}
	if IsBuiltin(schema.Name) {
		o.Grants = append(o.ACL(), access.Grant{Grantor: access.BootstrapSuperuser, Privileges: access.Usage})
	}
	return o
}

func (d *Database) rightsOnType(t types.Type) *access.Object {
	if defined := d.definitionOfType(t); catalog.IsType(defined) {
		return d.rightsOn(defined)
	} else if defined != nil {
		return &access.Object{Class: access.Type, Rights: access.Rights{Owner: d.rightsOn(defined).Owner}}
	}
	return &access.Object{Class: access.Type, Rights: access.Rights{Owner: access.BootstrapSuperuser}}
}

// listedACL returns an acl column. It is null for what is built in, or pg_dump would grant on that.
func (d *Database) listedACL(o *access.Object) types.Value {
	return choose(d.Actor.Object(o.ID) == nil, types.Null, d.aclOf(o.Grants))
}

func (d *Database) ownerName(relation catalog.Relation) types.Value {
	return str(d.roleName(d.rightsOn(relation).Owner))
}

// concerns reports whether information_schema shows the user a relation.
func (d *Database) concerns(relation catalog.Relation) bool {
	o := d.rightsOn(relation)
	return d.Actor.Inherits(o.Owner) || d.Actor.CanOnColumns(o.Class.All(), o)
}

// concernsColumn is concerns for one of its columns.
func (d *Database) concernsColumn(relation catalog.Relation, column catalog.ColumnID) bool {
	o := d.rightsOn(relation)
	return d.Actor.Inherits(o.Owner) || d.Actor.CanOnColumns(access.ColumnPrivileges, o, column)
}

func (d *Database) aclOf(acl access.ACL) types.Value {
	if acl == nil {
		return types.Null
	}
	return types.List(mapped(acl, func(g access.Grant) types.Value {
		return str(d.nameInACL(g.Grantee) + "=" + g.Privileges.Letters(g.Grantable) + "/" + d.nameInACL(g.Grantor))
	})).Value(types.ACLItem)
}

var (
	plainRoleName = regexp.MustCompile(`^\w+$`)
	aclItem       = regexp.MustCompile(`^(\w*|(?:"[^"]*")+)=([A-Za-z*]*)/(\w+|(?:"[^"]*")+)$`)
)

func (d *Database) nameInACL(role catalog.ID) string {
	if role == access.Public {
		return ""
	}
	name := d.roleName(role)
	return choose(plainRoleName.MatchString(name), name, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
}

func (d *Database) roleInACL(written string) (catalog.ID, error) {
	if written == "" {
		return access.Public, nil
	} else if written[0] == '"' {
		written, _ = cutName(written)
	}
	return d.findRole(written)
}

func (d *Database) findRole(name string) (catalog.ID, error) {
	role, err := access.FindRole(d.Actor.Catalog, name)
	if err != nil {
		return 0, err
	}
	return role.ID, nil
}

func (d *Database) parseGrant(item string) (g access.Grant, err error) {
	parts := aclItem.FindStringSubmatch(item)
	if parts != nil {
		g.Privileges, g.Grantable, err = access.ParseLetters(parts[2])
	}
	if parts == nil || err != nil {
		return g, sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type aclitem: "%s"`, item)
	}
	g.Grantee, err = d.roleInACL(parts[1])
	if err == nil {
		g.Grantor, err = d.roleInACL(parts[3])
	}
	return g, err
}

func explodeACL(env *function.Env, args []*vector.Vector, row int) (values []types.Value, _ error) {
	d, ok := env.Objects.(*Database)
	if !ok {
		return nil, sqlerr.Unsupported("calling aclexplode away from the catalog")
	}
	for _, item := range types.DecodeArray(args[0].String(row), types.ACLItem).Elements {
		g, err := d.parseGrant(item.Bytes)
		if err != nil {
			return nil, err
		}
		for _, privilege := range g.Privileges.Each() {
			values = append(values, num(g.Grantor), num(g.Grantee), str(privilege.String()), types.BoolValue(g.Grantable&privilege != 0))
		}
	}
	return values, nil
}

// defaultACL returns the privileges that PostgreSQL gives a new object of a kind.
func defaultACL(d *Database, args []types.Value) (types.Value, error) {
	granted, known := map[string][2]string{
		"r": {"arwdDxtm"}, "s": {"rwU"}, "n": {"UC"}, "t": {"C"}, "c": {}, "L": {"rw"}, "F": {"U"}, "S": {"U"}, "p": {"sA"},
		"d": {"CTc", "Tc"}, "f": {"X", "X"}, "l": {"U", "U"}, "T": {"U", "U"},
	}[args[0].Bytes]
	if !known {
		return types.Null, sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized object type abbreviation: %s", args[0].Bytes)
	}
	owner := d.nameInACL(catalog.ID(args[1].Int))
	var items []types.Value
	if granted[1] != "" {
		items = append(items, str("="+granted[1]+"/"+owner))
	}
	if granted[0] != "" {
		items = append(items, str(owner+"="+granted[0]+"/"+owner))
	}
	return types.List(items).Value(types.ACLItem), nil
}

// eachPrivilege visits those of the wanted privileges in an ACL of a relation that were granted by or to one of the user's roles.
func eachPrivilege(d *Database, relation catalog.Relation, acl access.ACL, wanted access.Privileges, withPublic bool, visit func(access.Privileges, row)) {
	o := d.rightsOn(relation)
	for _, g := range acl {
		public := g.Grantee == access.Public
		if !d.Actor.Inherits(g.Grantor) && !choose(public, withPublic, d.Actor.Inherits(g.Grantee)) {
			continue
		}
		for _, privilege := range (g.Privileges & wanted).Each() {
			grantable := g.Grantable&privilege != 0 || !public && d.Actor.As(g.Grantee).Inherits(o.Owner)
			visit(privilege, d.about(choose(o.Class == access.Table, "table", "object"), relation, row{
				"grantor": str(d.roleName(g.Grantor)), "grantee": str(choose(public, "PUBLIC", d.roleName(g.Grantee))),
				"privilege_type": str(privilege.String()), "is_grantable": yesOrNo(grantable),
			}))
		}
	}
}

func listPrivileges(d *Database, class access.Class, withPublic bool, add func(row)) {
	wanted := choose(class == access.Table, class.All()&^access.Maintain, access.Usage)
	each(d, func(relation catalog.Relation) {
		o := d.rightsOn(relation)
		if o.Class != class || class == access.Table && !isStandard(relation) {
			return
		}
		eachPrivilege(d, relation, o.ACL(), wanted, withPublic, func(privilege access.Privileges, r row) {
			if class == access.Table {
				r["with_hierarchy"] = yesOrNo(privilege == access.Select)
			} else {
				r["object_type"] = str("SEQUENCE")
			}
			add(r)
		})
	})
}

func listColumnPrivileges(d *Database, withPublic bool, add func(row)) {
	eachColumn(d, func(relation catalog.Relation, _ int, column catalog.Column) {
		if isStandard(relation) {
			eachPrivilege(d, relation, d.rightsOn(relation).ACLWithColumn(column.ID), access.ColumnPrivileges, withPublic, func(_ access.Privileges, r row) {
				r["column_name"] = str(column.Name)
				add(r)
			})
		}
	})
}
