package access

import (
	"math"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// RoleOptions is what CREATE ROLE or ALTER ROLE says. What is nil stays as it is.
type RoleOptions struct {
	Superuser, CreateRole, CreateDB, Login, Inherit, Replication, BypassRLS *bool
	// ConnectionLimit is -1 for none.
	ConnectionLimit *int
	// Password is empty for none.
	Password   *string
	ValidUntil *int64
}

func assign[T any](to, from *T) {
	if from != nil {
		*to = *from
	}
}

func (o RoleOptions) applyTo(role *Role) {
	assign(&role.Superuser, o.Superuser)
	assign(&role.CreateRole, o.CreateRole)
	assign(&role.CreateDB, o.CreateDB)
	assign(&role.Login, o.Login)
	assign(&role.Replication, o.Replication)
	assign(&role.BypassRLS, o.BypassRLS)
	if o.Inherit != nil {
		role.NoInherit = !*o.Inherit
	}
	if o.ValidUntil != nil {
		role.ValidUntil = o.ValidUntil
	}
	if o.ConnectionLimit != nil {
		role.ConnectionLimit = o.ConnectionLimit
		if *o.ConnectionLimit < 0 {
			role.ConnectionLimit = nil
		}
	}
}

// checkAttributes refuses to let a role hand out an attribute that it lacks, or change it at all in an existing role.
func (a *Admin) checkAttributes(o RoleOptions, verb string) error {
	self := a.Self()
	for _, attribute := range []struct {
		name   string
		wanted *bool
		held   bool
	}{
		{"SUPERUSER", o.Superuser, false}, {"CREATEDB", o.CreateDB, self.CreateDB},
		{"REPLICATION", o.Replication, self.Replication}, {"BYPASSRLS", o.BypassRLS, self.BypassRLS},
	} {
		if attribute.wanted != nil && (*attribute.wanted || verb == "alter") && !attribute.held && !self.Superuser {
			return denied("permission denied to %s role", verb).
				WithDetail("Only roles with the %[1]s attribute may set the %[1]s attribute.", attribute.name)
		}
	}
	return nil
}

func (a *Admin) requireCreateRole(verb string) error {
	if self := a.Self(); !self.Superuser && !self.CreateRole {
		return denied("permission denied to %s role", verb).WithDetail("Only roles with the CREATEROLE attribute may %s roles.", verb)
	}
	return nil
}

// RequireManager fails unless the actor may alter, rename or drop a role.
func (a Actor) RequireManager(role *Role, verb string) error {
	switch self := a.Self(); {
	case self.Superuser:
		return nil
	case role.Superuser:
		return denied("permission denied to %s role", verb).
			WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case !self.CreateRole || !a.Administers(role.ID):
		return denied("permission denied to %s role", verb).
			WithDetail(`Only roles with the CREATEROLE attribute and the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	return nil
}

// CheckUnreserved refuses the names of predefined roles.
func CheckUnreserved(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.ReservedName, `role name "%s" is reserved`, name).WithDetail(`Role names starting with "pg_" are reserved.`)
	}
	return nil
}

// createRole adds a role. A creator who is not a superuser gets the ADMIN option on it.
func (a *Admin) createRole(name string, o RoleOptions) (catalog.ID, error) {
	role := &Role{Name: name}
	o.applyTo(role)
	for _, err := range []error{a.requireCreateRole("create"), a.checkAttributes(o, "create"), CheckUnreserved(name)} {
		if err != nil {
			return 0, err
		}
	}
	if err := a.put(role); err != nil {
		return 0, err
	}
	if self := a.Self(); !self.Superuser {
		self.MemberOf = append(slices.Clone(self.MemberOf), Membership{Role: role.ID, Grantor: BootstrapSuperuser, Admin: true})
		if err := a.put(self); err != nil {
			return 0, err
		}
	}
	return role.ID, a.setPassword(role.ID, o.Password)
}

// alterRole changes attributes. Any role may change its own password.
func (a *Admin) alterRole(id catalog.ID, o RoleOptions) error {
	role, err := a.role(id)
	if err != nil {
		return err
	}
	if err := CheckUnreserved(role.Name); err != nil {
		return err
	}
	if o != (RoleOptions{Password: o.Password}) || id != a.ID {
		if err := a.RequireManager(role, "alter"); err != nil {
			return err
		}
	}
	if err := a.checkAttributes(o, "alter"); err != nil {
		return err
	}
	// No other way leads into a store, so one must stay open.
	o.applyTo(role)
	if id == BootstrapSuperuser && (!role.Superuser || !role.Login || role.ValidUntil != nil && *role.ValidUntil != math.MaxInt64) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "permission denied to alter role").
			WithDetail("The first superuser must keep the SUPERUSER and LOGIN attributes, and its password cannot expire.")
	}
	if err := a.put(role); err != nil {
		return err
	}
	return a.setPassword(id, o.Password)
}

func (a *Admin) setPassword(role catalog.ID, password *string) (err error) {
	var verifier []byte
	if password == nil {
		return nil
	} else if *password != "" {
		if verifier, err = a.Hash(*password); err != nil {
			return err
		}
	}
	return a.changed(a.Store.SetPassword(a.Context, role, verifier))
}

// renameRole keeps the password, whose verifier does not depend on the name.
func (a *Admin) renameRole(id catalog.ID, name string) error {
	role, err := a.role(id)
	if err != nil {
		return err
	} else if slices.Contains(a.InUse, id) {
		return sqlerr.New(sqlerr.FeatureNotSupported, "session user cannot be renamed")
	}
	for _, err := range []error{CheckUnreserved(role.Name), CheckUnreserved(name), a.RequireManager(role, "rename")} {
		if err != nil {
			return err
		}
	}
	if id == BootstrapSuperuser {
		return sqlerr.Unsupported("renaming the first superuser")
	}
	role.Name = name
	return a.put(role)
}

// commentOnRole sets a comment, or removes it with empty text.
func (a *Admin) commentOnRole(id catalog.ID, text string) error {
	role, err := a.role(id)
	if err == nil {
		err = a.RequireManager(role, "alter")
	}
	if err != nil {
		return err
	}
	role.Comment = text
	return a.put(role)
}

// dropRole removes a role that owns nothing and has been granted nothing, and its memberships with it.
func (a *Admin) dropRole(name string, missingOK bool) error {
	if err := a.requireCreateRole("drop"); err != nil {
		return err
	}
	role, err := FindRole(a.Catalog, name)
	switch {
	case err != nil && missingOK:
		a.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, "%s, skipping", err))
		return nil
	case err != nil:
		return err
	case slices.Contains(a.InUse, role.ID):
		return sqlerr.New(sqlerr.ObjectInUse, "current user cannot be dropped")
	}
	if err := a.RequireManager(role, "drop"); err != nil {
		return err
	} else if isInitial(role.ID) {
		return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", name)
	}
	if err := a.dropMemberships(func(m Membership) bool { return m.Role == role.ID }); err != nil {
		return err
	}
	return a.changed(a.Store.DropRole(role.ID))
}
