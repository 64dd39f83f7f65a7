package access

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// MemberOptions is what GRANT or REVOKE of a role says. What is nil stays as it is.
type MemberOptions struct {
	Admin, Inherit, Set *bool
	// Grantor is 0 unless there is a GRANTED BY.
	Grantor catalog.ID
	Cascade bool
}

func (o MemberOptions) any() bool { return o.Admin != nil || o.Inherit != nil || o.Set != nil }

func (o MemberOptions) applyTo(m *Membership) {
	assign(&m.Admin, o.Admin)
	assign(&m.Inherit, o.Inherit)
	assign(&m.Set, o.Set)
}

// memberGrantor checks that the actor may grant or revoke a role, and returns in whose name it does.
func (a *Admin) memberGrantor(role *Role, named catalog.ID, verb string) (catalog.ID, error) {
	refusal := denied(`permission denied to %s role "%s"`, verb, role.Name)
	grantor := a.administrator(a.inherited(), role.ID)
	switch {
	case a.IsSuperuser():
		grantor = BootstrapSuperuser
	case role.Superuser:
		return 0, refusal.WithDetail("Only roles with the SUPERUSER attribute may %s roles with the SUPERUSER attribute.", verb)
	case grantor == 0:
		return 0, refusal.WithDetail(`Only roles with the ADMIN option on role "%s" may %s this role.`, role.Name, verb)
	}
	switch {
	case named == 0:
		return grantor, nil
	case !a.Inherits(named):
		return 0, refusal.WithDetail("Only roles with the privileges of the grantor may name it.")
	case verb == "grant" && named != BootstrapSuperuser && a.administrator([]catalog.ID{named}, role.ID) == 0:
		return 0, refusal.WithDetail(`The grantor must have the ADMIN option on role "%s".`, role.Name)
	}
	return named, nil
}

// membership returns the two roles, the grantor, and the place of its grant among the member's, or -1.
func (a *Admin) membership(roleID, memberID, named catalog.ID, verb string) (role, member *Role, grantor catalog.ID, at int, err error) {
	if role, err = a.role(roleID); err != nil {
		return
	}
	if member, err = a.role(memberID); err != nil {
		return
	}
	grantor, err = a.memberGrantor(role, named, verb)
	member.MemberOf = slices.Clone(member.MemberOf)
	at = slices.IndexFunc(member.MemberOf, func(m Membership) bool { return m.Role == roleID && m.Grantor == grantor })
	return role, member, grantor, at, err
}

// grantRole makes a member, or changes the options of one. The store refuses a circle.
func (a *Admin) grantRole(roleID, memberID catalog.ID, o MemberOptions) error {
	role, member, grantor, at, err := a.membership(roleID, memberID, o.Grantor, "grant")
	switch {
	case err != nil:
		return err
	case roleID == DatabaseOwner || memberID == DatabaseOwner:
		return sqlerr.New(sqlerr.FeatureNotSupported, `role "pg_database_owner" cannot have explicit members, or be a member`)
	case o.Admin != nil && *o.Admin && grantor != BootstrapSuperuser && !a.adminWithout(roleID, grantor, memberID):
		return sqlerr.New(sqlerr.InvalidGrantOperation, "ADMIN option cannot be granted back to your own grantor")
	case at < 0:
		m := Membership{Role: roleID, Grantor: grantor, Inherit: !member.NoInherit, Set: true}
		o.applyTo(&m)
		member.MemberOf = append(member.MemberOf, m)
		return a.put(member)
	}
	was := member.MemberOf[at]
	o.applyTo(&member.MemberOf[at])
	if member.MemberOf[at] == was {
		a.Notice(sqlerr.New(sqlerr.SuccessfulCompletion, `role "%s" has already been granted membership in role "%s" by role "%s"`,
			member.Name, role.Name, a.As(grantor).Self().Name))
		return nil
	}
	return a.weaken(member, roleID, false)
}

// adminWithout reports whether a role's ADMIN option comes from the bootstrap superuser by some chain that avoids another.
func (a *Admin) adminWithout(role, admin, avoided catalog.ID) bool {
	for chain, i := []catalog.ID{admin}, 0; i < len(chain); i++ {
		if chain[i] == BootstrapSuperuser {
			return true
		}
		for _, m := range a.As(chain[i]).Self().MemberOf {
			if chain[i] != avoided && m.Role == role && m.Admin && !slices.Contains(chain, m.Grantor) {
				chain = append(chain, m.Grantor)
			}
		}
	}
	return false
}

// revokeRole ends a membership, or if the options name any, only takes those away.
func (a *Admin) revokeRole(roleID, memberID catalog.ID, o MemberOptions) error {
	role, member, grantor, at, err := a.membership(roleID, memberID, o.Grantor, "revoke")
	switch {
	case err != nil:
		return err
	case at < 0:
		a.Warn(sqlerr.New(sqlerr.Warning, `role "%s" has not been granted membership in role "%s" by role "%s"`,
			member.Name, role.Name, a.As(grantor).Self().Name))
		return nil
	case o.any():
		o.applyTo(&member.MemberOf[at])
	default:
		member.MemberOf = slices.Delete(member.MemberOf, at, at+1)
	}
	return a.weaken(member, roleID, o.Cascade)
}

// weaken stores a member that may have lost its ADMIN option on a role, on which the grants that it made depend.
func (a *Admin) weaken(member *Role, role catalog.ID, cascade bool) error {
	if err := a.put(member); err != nil || a.adminWithout(role, member.ID, 0) {
		return err
	}
	for _, other := range a.Roles() {
		other = a.Role(other.ID) // an earlier round may have changed it
		kept := slices.DeleteFunc(slices.Clone(other.MemberOf), func(m Membership) bool { return m.Role == role && m.Grantor == member.ID })
		if len(kept) == len(other.MemberOf) {
			continue
		} else if !cascade {
			return errDependentGrants
		}
		other.MemberOf = kept
		if err := a.weaken(other, role, true); err != nil {
			return err
		}
	}
	return nil
}

func (a *Admin) dropMemberships(chosen func(Membership) bool) error {
	return forEach(a.Roles(), func(member *Role) error {
		if !slices.ContainsFunc(member.MemberOf, chosen) {
			return nil
		}
		member.MemberOf = slices.DeleteFunc(slices.Clone(member.MemberOf), chosen)
		return a.put(member)
	})
}
