package access

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Actor is a role at work in a database. One that has been dropped has what everyone has.
type Actor struct {
	Catalog
	ID, Database catalog.ID
	// Past, unless nil, has the roles and rights as of the older snapshot that is being read.
	Past Catalog
}

// As returns another role in the same place.
func (a Actor) As(role catalog.ID) Actor {
	a.ID = role
	return a
}

// Self returns the actor's role, which is blank if it has been dropped.
func (a Actor) Self() *Role {
	if role := a.Role(a.ID); role != nil {
		return role
	}
	return &Role{ID: a.ID}
}

// IsSuperuser reports whether the actor passes every check. That is never inherited.
func (a Actor) IsSuperuser() bool { return a.Self().Superuser }

// reach returns the actor and the roles that chains of the chosen memberships lead to, nearest first.
func (a Actor) reach(follows func(Membership) bool) []catalog.ID {
	roles, database := []catalog.ID{a.ID}, a.Object(a.Database)
	for i := 0; i < len(roles); i++ {
		for _, m := range a.As(roles[i]).Self().MemberOf {
			if follows(m) && !slices.Contains(roles, m.Role) {
				roles = append(roles, m.Role)
			}
		}
		if database != nil && database.Owner == roles[i] && !slices.Contains(roles, DatabaseOwner) {
			roles = append(roles, DatabaseOwner)
		}
		if roles[i] == Monitor && !slices.Contains(roles, ReadAllStats) {
			roles = append(roles, ReadAllStats)
		}
	}
	return roles
}

func (a Actor) inherited() []catalog.ID { return a.reach(func(m Membership) bool { return m.Inherit }) }
func (a Actor) groups() []catalog.ID    { return a.reach(func(Membership) bool { return true }) }

// Inherits reports whether the actor has the privileges of a role.
func (a Actor) Inherits(role catalog.ID) bool {
	return a.ID == role || a.IsSuperuser() || slices.Contains(a.inherited(), role)
}

// Joins reports whether the actor is a role, or a member of it by any chain of grants.
func (a Actor) Joins(role catalog.ID) bool { return slices.Contains(a.groups(), role) }

// CanBecome reports whether the actor may SET ROLE.
func (a Actor) CanBecome(role catalog.ID) bool {
	return a.IsSuperuser() || slices.Contains(a.reach(func(m Membership) bool { return m.Set }), role)
}

// Administers reports whether the actor has the ADMIN option on a role.
func (a Actor) Administers(role catalog.ID) bool {
	return a.IsSuperuser() || a.administrator(a.groups(), role) != 0
}

// administrator returns the first of the candidates that has been given the ADMIN option on a role, or 0.
func (a Actor) administrator(candidates []catalog.ID, role catalog.ID) catalog.ID {
	for _, id := range candidates {
		if slices.ContainsFunc(a.As(id).Self().MemberOf, func(m Membership) bool { return m.Role == role && m.Admin }) {
			return id
		}
	}
	return 0
}

// Oversees reports whether the actor has all rights over the statements of a user. A superuser's are for superusers.
func (a Actor) Oversees(user catalog.ID) bool {
	return a.IsSuperuser() || a.Inherits(user) && !a.As(user).IsSuperuser()
}

// Monitors reports whether the actor may see that a user has run a statement, with its text and figures.
func (a Actor) Monitors(user catalog.ID) bool { return a.Oversees(user) || a.Inherits(ReadAllStats) }

// MaySignal reports whether the actor may cancel the statements of a user, and end their sessions.
func (a Actor) MaySignal(user catalog.ID) bool {
	return a.Oversees(user) || a.Inherits(SignalBackend) && !a.As(user).IsSuperuser()
}

// Holds returns the actor's privileges on an object, and those of them that it may grant.
func (a Actor) Holds(o *Object) (privileges, grantable Privileges) {
	all := o.Class.All()
	if a.IsSuperuser() {
		return all, all
	}
	roles := a.inherited()
	privileges, grantable = o.ACL().held(o.Owner, roles...)
	for role, given := range map[catalog.ID]Privileges{ReadAllData: Select, WriteAllData: Insert | Update | Delete} {
		if o.Class == Schema {
			given = Usage
		}
		if slices.Contains(roles, role) && !o.Secret {
			privileges |= given
		}
	}
	return privileges & all, grantable & all
}

// Can reports whether the actor has any of the privileges.
func (a Actor) Can(anyOf Privileges, o *Object) bool {
	held, _ := a.Holds(o)
	return held&anyOf != 0
}

// Require is Can as an error.
func (a Actor) Require(anyOf Privileges, o *Object) error {
	if a.Can(anyOf, o) {
		return nil
	}
	return denied("permission denied for %s %s", o.Kind, o.Name)
}

// RequireOwner fails unless the actor has the privileges of the object's owner.
func (a Actor) RequireOwner(o *Object) error {
	if a.Inherits(o.Owner) {
		return nil
	}
	return denied("must be owner of %s %s", o.Kind, o.Name)
}

// RequireSuperuser fails for anyone else, saying what was refused.
func (a Actor) RequireSuperuser(to string) error {
	if a.IsSuperuser() {
		return nil
	}
	return denied("permission denied to %s", to).WithDetail("Only roles with the SUPERUSER attribute may do that.")
}

// RequireCanBecome guards the giving of an object to a role.
func (a Actor) RequireCanBecome(role catalog.ID) error {
	if a.CanBecome(role) {
		return nil
	}
	return denied(`must be able to SET ROLE "%s"`, a.As(role).Self().Name)
}

func denied(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InsufficientPrivilege, format, args...)
}
