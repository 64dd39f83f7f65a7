package state

import (
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// roleFolder is the parent of every role. No entry has this id.
const roleFolder catalog.ID = 1

// RoleDefinition returns the stored form of a role.
func RoleDefinition(role *access.Role) *Definition {
	attributes := role.Attributes
	return &Definition{ID: role.ID, Kind: KindRole, Parent: roleFolder, Name: role.Name, Comment: role.Comment, Role: &attributes}
}

// withInitialRoles adds the roles that no record creates.
func (s *Snapshot) withInitialRoles() *Snapshot {
	for _, role := range access.InitialRoles() {
		s.add(&Entry{Definition: RoleDefinition(role), keys: [][]byte{key(roleFolder, byName+role.Name)}})
	}
	return s
}

// NamedRoles returns those that have rights on d or, if it is a role, are in its memberships and default privileges.
func (d *Definition) NamedRoles() []catalog.ID {
	named := d.Roles()
	if d.Role != nil {
		for _, m := range d.Role.MemberOf {
			named = append(named, m.Role, m.Grantor)
		}
		for _, e := range d.Role.DefaultACLs {
			named = append(named, access.Rights{Grants: e.Grants}.Roles()...)
		}
	}
	return named
}

// checkRoles fails if a definition names a role that is gone, or makes one a member of itself.
func (s *Snapshot) checkRoles(d *Definition) error {
	named, roles := d.Roles(), s.Access()
	if d.Role != nil {
		for _, m := range d.Role.MemberOf {
			named = append(named, m.Role, m.Grantor)
			if (access.Actor{Catalog: roles, ID: m.Role}).Joins(d.ID) {
				return sqlerr.New(sqlerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, s.Get(m.Role).Name, d.Name)
			}
		}
		for _, e := range d.Role.DefaultACLs {
			if e.Stands(roles) {
				named = append(named, access.Rights{Grants: e.Grants}.Roles()...)
			}
		}
	}
	for _, id := range named {
		if id != access.Public && roles.Role(id) == nil {
			return ErrGone(id)
		}
	}
	return nil
}

// checkUnused fails while anything names a role.
func (s *Snapshot) checkUnused(role *Entry) error {
	roles := s.Access()
	reasons := access.Dependencies(roles, role.ID)
	for _, member := range roles.Roles() {
		if slices.ContainsFunc(member.MemberOf, func(m access.Membership) bool { return m.Role == role.ID }) {
			reasons = append(reasons, "membership of role "+member.Name)
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	const shown = 100
	return sqlerr.New(sqlerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
		WithDetail("%s", strings.Join(reasons[:min(len(reasons), shown)], "\n"))
}
