package access

import "github.com/shoaldb/shoal/sql/catalog"

// Change is one change to roles, owners or privileges.
type Change interface {
	// Make carries it out, as far as the admin is allowed to.
	Make(a *Admin) error
}

// CreateRole adds a role that is a member of Groups, and has Members and Admins.
type CreateRole struct {
	Name string
	RoleOptions
	Groups, Members, Admins []catalog.ID
}

func (c CreateRole) Make(a *Admin) error {
	id, err := a.createRole(c.Name, c.RoleOptions)
	if err != nil {
		return err
	}
	created := []catalog.ID{id}
	return forEach([]Memberships{
		{Roles: c.Groups, Members: created},
		{Roles: created, Members: c.Members},
		{Roles: created, Members: c.Admins, MemberOptions: MemberOptions{Admin: new(true)}},
	}, func(m Memberships) error { return m.Make(a) })
}

// AlterRole changes a role's attributes.
type AlterRole struct {
	Role catalog.ID
	RoleOptions
}

func (c AlterRole) Make(a *Admin) error { return a.alterRole(c.Role, c.RoleOptions) }

// RenameRole renames a role.
type RenameRole struct {
	Role catalog.ID
	Name string
}

func (c RenameRole) Make(a *Admin) error { return a.renameRole(c.Role, c.Name) }

// CommentOnRole sets a comment, or removes it with empty text.
type CommentOnRole struct {
	Role catalog.ID
	Text string
}

func (c CommentOnRole) Make(a *Admin) error { return a.commentOnRole(c.Role, c.Text) }

// DropRole removes a role.
type DropRole struct {
	Name      string
	MissingOK bool
}

func (c DropRole) Make(a *Admin) error { return a.dropRole(c.Name, c.MissingOK) }

// Memberships grants or revokes each of the roles for each of the members.
type Memberships struct {
	Revoke         bool
	Roles, Members []catalog.ID
	MemberOptions
}

func (c Memberships) Make(a *Admin) error {
	change := a.grantRole
	if c.Revoke {
		change = a.revokeRole
	}
	return forEach(c.Roles, func(role catalog.ID) error {
		return forEach(c.Members, func(member catalog.ID) error { return change(role, member, c.MemberOptions) })
	})
}

// GrantOn grants or revokes privileges on objects.
type GrantOn struct {
	Objects []catalog.ID
	Granting
}

func (c GrantOn) Make(a *Admin) error {
	return forEach(c.Objects, func(id catalog.ID) error { return a.grant(id, c.Granting) })
}

// GrantByDefault is ALTER DEFAULT PRIVILEGES. A schema of 0 stands for all.
type GrantByDefault struct {
	Creators, Schemas []catalog.ID
	Class             Class
	Granting
}

func (c GrantByDefault) Make(a *Admin) error {
	return forEach(c.Creators, func(creator catalog.ID) error {
		return forEach(c.Schemas, func(schema catalog.ID) error { return a.grantByDefault(creator, schema, c.Class, c.Granting) })
	})
}

// SetOwner gives an object away.
type SetOwner struct{ Object, Owner catalog.ID }

func (c SetOwner) Make(a *Admin) error { return a.setOwner(c.Object, c.Owner) }

// ReassignOwned gives away all that some roles own.
type ReassignOwned struct {
	Roles []catalog.ID
	Owner catalog.ID
}

func (c ReassignOwned) Make(a *Admin) error { return a.reassignOwned(c.Roles, c.Owner) }

// DropOwned drops what some roles own, and revokes what they have been granted.
type DropOwned struct {
	Roles   []catalog.ID
	Cascade bool
}

func (c DropOwned) Make(a *Admin) error { return a.dropOwned(c.Roles, c.Cascade) }
