package access

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Catalog is the roles of a store, and the rights on its objects. What it returns is the caller's to
// change, but for the slices inside, which must be replaced. What does not exist is nil.
type Catalog interface {
	Role(id catalog.ID) *Role
	RoleNamed(name string) *Role
	Roles() []*Role
	Object(id catalog.ID) *Object
	// Child finds an object of a schema, a schema of a database, or a database if parent is 0.
	Child(parent catalog.ID, name string) *Object
	Children(parent catalog.ID) []*Object
	// WithPoliciesUsing returns the tables whose policies name an object.
	WithPoliciesUsing(id catalog.ID) []*Object
}

// The roles that every store has, with PostgreSQL's OIDs.
const (
	// Public stands for every role.
	Public catalog.ID = 0
	// BootstrapSuperuser is the first superuser. It owns what is built in.
	BootstrapSuperuser catalog.ID = 10
	// DatabaseOwner has one member: the owner of the database that is being used.
	DatabaseOwner catalog.ID = 6171
	ReadAllData   catalog.ID = 6181
	WriteAllData  catalog.ID = 6182
	// Monitor is a member of ReadAllStats without any grant.
	Monitor       catalog.ID = 3373
	ReadAllStats  catalog.ID = 3375
	SignalBackend catalog.ID = 4200
)

// MonitoringFormat is the first format of a store that may name the roles for monitoring.
const MonitoringFormat = 2

// IsForMonitoring reports whether a role is one of those.
func IsForMonitoring(id catalog.ID) bool {
	return id == Monitor || id == ReadAllStats || id == SignalBackend
}

// BootstrapName is the name of the bootstrap superuser, which never changes.
const BootstrapName = "shoal"

// InitialRoles returns the roles of a new store.
func InitialRoles() []*Role {
	return []*Role{
		{ID: BootstrapSuperuser, Name: BootstrapName, Attributes: Attributes{
			Superuser: true, CreateRole: true, CreateDB: true, Login: true, Replication: true, BypassRLS: true,
		}},
		{ID: DatabaseOwner, Name: "pg_database_owner"},
		{ID: ReadAllData, Name: "pg_read_all_data"},
		{ID: WriteAllData, Name: "pg_write_all_data"},
		{ID: Monitor, Name: "pg_monitor"},
		{ID: ReadAllStats, Name: "pg_read_all_stats"},
		{ID: SignalBackend, Name: "pg_signal_backend"},
	}
}

func isInitial(id catalog.ID) bool { return id <= WriteAllData }

// Role is a user or a group of them.
type Role struct {
	ID      catalog.ID
	Name    string
	Comment string
	Attributes
}

// Attributes is all of a role but its name.
type Attributes struct {
	Superuser  bool `json:"superuser,omitempty"`
	CreateRole bool `json:"create_role,omitempty"`
	CreateDB   bool `json:"create_db,omitempty"`
	Login      bool `json:"login,omitempty"`
	// NoInherit is how new memberships start.
	NoInherit bool `json:"no_inherit,omitempty"`
	// Replication is kept for dumps. Shoal has nothing that it would allow.
	Replication bool `json:"replication,omitempty"`
	BypassRLS   bool `json:"bypass_rls,omitempty"`
	// ConnectionLimit is nil for none.
	ConnectionLimit *int `json:"connection_limit,omitempty"`
	// Verifier names the secret that checks the password. It is empty if there is no password.
	Verifier string `json:"verifier,omitempty"`
	// ValidUntil, unless nil, is when the password expires, as a timestamptz.
	ValidUntil *int64 `json:"valid_until,omitempty"`

	MemberOf []Membership `json:"member_of,omitempty"`
	// DefaultACLs are the default privileges on what the role creates.
	DefaultACLs []DefaultACL `json:"default_privileges,omitempty"`
}

// Membership is one grant of a role.
type Membership struct {
	Role    catalog.ID `json:"role"`
	Grantor catalog.ID `json:"grantor"`
	Admin   bool       `json:"admin,omitempty"`
	Inherit bool       `json:"inherit,omitempty"`
	Set     bool       `json:"set,omitempty"`
}

// DefaultACL is the privileges that new objects of a class start with. One for the whole
// database takes the place of the usual ones, and one for a schema adds to those.
type DefaultACL struct {
	Database catalog.ID `json:"database"`
	Schema   catalog.ID `json:"schema,omitempty"`
	Class    Class      `json:"class"`
	Grants   ACL        `json:"grants"`
}

// Stands reports whether the database and schema that it is for still exist.
func (e DefaultACL) Stands(c Catalog) bool {
	return c.Object(e.Database) != nil && (e.Schema == 0 || c.Object(e.Schema) != nil)
}

// Rights is who owns an object, and who else may use it.
type Rights struct {
	Owner catalog.ID `json:"owner,omitempty"`
	// Grants is nil until they are first changed.
	Grants ACL `json:"grants,omitzero"`
	// These are of format 2.
	ColumnGrants []ColumnGrants `json:"column_grants,omitempty"`
	RowSecurity  RowSecurity    `json:"row_security,omitzero"`
}

// PublicSchemaRights are those of the schema that a database starts with.
func PublicSchemaRights() Rights { return Rights{Owner: DatabaseOwner, Grants: publicSchemaGrants} }

var publicSchemaGrants = slices.Clip(append(Schema.Initial(DatabaseOwner), Grant{Grantor: DatabaseOwner, Privileges: Usage}))

// TempSchemaRights let every role that a session becomes use its temporary schema.
func TempSchemaRights() Rights {
	return Rights{Owner: BootstrapSuperuser, Grants: append(Schema.Initial(BootstrapSuperuser), Grant{Grantor: BootstrapSuperuser, Privileges: Schema.All()})}
}

// Roles returns those that the rights name.
func (r Rights) Roles() []catalog.ID {
	return append(slices.Concat(r.grantRoles(), r.RowSecurity.roles()), r.Owner)
}

// grantRoles returns those that have given or been given a privilege on the object or on a column.
func (r Rights) grantRoles() []catalog.ID {
	roles := r.Grants.roles()
	for _, c := range r.ColumnGrants {
		roles = append(roles, c.Grants.roles()...)
	}
	return roles
}

// Object is anything that has an owner.
type Object struct {
	ID, Parent catalog.ID
	// Kind is the word for it in messages.
	Kind  string
	Name  string
	Class Class
	Rights
	// PartOf is the table of an index or a column's sequence, whose owner it always has.
	PartOf catalog.ID
	// Relation is nil unless it is one.
	Relation catalog.Relation
	// Secret keeps it from pg_read_all_data too.
	Secret bool
}

// ACL returns the grants in force.
func (o *Object) ACL() ACL {
	if o.Grants == nil {
		return o.Class.Initial(o.Owner)
	}
	return o.Grants
}

// OfRelation returns the rights on a relation. Everyone may read one that is computed, unless it is secret.
// One that only an older snapshot has is left to superusers, since its rights can no longer be changed.
func OfRelation(c Catalog, relation catalog.Relation) *Object {
	header := relation.Describe()
	if stored := c.Object(header.ID); stored != nil {
		return stored
	}
	o := &Object{ID: header.ID, Kind: "table", Name: header.Name.Name, Class: Table, Rights: Rights{Owner: BootstrapSuperuser}}
	if computed, is := relation.(*catalog.Virtual); is && computed.Secret {
		o.Secret = true
	} else if is {
		o.Grants = append(Table.Initial(BootstrapSuperuser), Grant{Grantor: BootstrapSuperuser, Privileges: Select})
	}
	return o
}

// Within returns what a database or schema holds, at any depth; with 0, everything.
func Within(c Catalog, parent catalog.ID) (objects []*Object) {
	for _, o := range c.Children(parent) {
		objects = append(objects, o)
		if o.Class == Database || o.Class == Schema {
			objects = append(objects, Within(c, o.ID)...)
		}
	}
	return objects
}

// Dependencies says, a line each, what keeps a role from being dropped. Its memberships do not.
func Dependencies(c Catalog, role catalog.ID) (reasons []string) {
	for _, o := range Within(c, 0) {
		if o.Owner == role {
			reasons = append(reasons, "owner of "+o.Kind+" "+o.Name)
		} else if slices.Contains(o.grantRoles(), role) {
			reasons = append(reasons, "privileges for "+o.Kind+" "+o.Name)
		}
		for _, p := range o.RowSecurity.Policies {
			if slices.Contains(p.Roles, role) {
				reasons = append(reasons, "target of policy "+p.Name+" on table "+o.Name)
			}
		}
	}
	for _, other := range c.Roles() {
		for _, e := range other.DefaultACLs {
			if e.Stands(c) && (other.ID == role || slices.Contains(e.Grants.roles(), role)) {
				reasons = append(reasons, "default privileges on new "+string(e.Class)+"s belonging to role "+other.Name)
			}
		}
		for _, m := range other.MemberOf {
			if m.Grantor == role && m.Role != role && other.ID != role {
				reasons = append(reasons, "privileges for membership of role "+other.Name+" in role "+c.Role(m.Role).Name)
			}
		}
	}
	return reasons
}

// FindRole is RoleNamed for a role that must exist.
func FindRole(c Catalog, name string) (*Role, error) {
	if role := c.RoleNamed(name); role != nil {
		return role, nil
	}
	return nil, sqlerr.New(sqlerr.UndefinedObject, `role "%s" does not exist`, name)
}
