package txn

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/storage/block"
)

const (
	kindRole kind = "role"
	// roleFolder is the parent of every role. No entry has this id.
	roleFolder catalog.ID = 1
)

func roleDefinition(role *access.Role) *definition {
	attributes := role.Attributes
	return &definition{ID: role.ID, Kind: kindRole, Parent: roleFolder, Name: role.Name, Comment: role.Comment, Role: &attributes}
}

// withInitialRoles adds the roles that no record creates.
func (s *snapshot) withInitialRoles() *snapshot {
	for _, role := range access.InitialRoles() {
		s.add(&entry{definition: roleDefinition(role), keys: [][]byte{key(roleFolder, byName+role.Name)}})
	}
	return s
}

// checkRoles fails if a definition names a role that is gone, or makes one a member of itself.
func (s *snapshot) checkRoles(d *definition) error {
	named, roles := d.Roles(), accessOf(s)
	if d.Role != nil {
		for _, m := range d.Role.MemberOf {
			if named = append(named, m.Role, m.Grantor); (access.Actor{Catalog: roles, ID: m.Role}).Joins(d.ID) {
				return sqlerr.New(sqlerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, s.get(m.Role).Name, d.Name)
			}
		}
		for _, e := range d.Role.Endowments {
			if e.Stands(roles) {
				named = append(named, access.Rights{Grants: e.Grants}.Roles()...)
			}
		}
	}
	for _, id := range named {
		if id != access.Public && roles.Role(id) == nil {
			return errGone(id)
		}
	}
	return nil
}

// checkUnused fails while anything names a role.
func (s *snapshot) checkUnused(role *entry) error {
	roles := accessOf(s)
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

// PutRole replaces a role, or adds it and sets its ID if that is 0.
func (t *Txn) PutRole(ctx context.Context, role *access.Role) error {
	d := roleDefinition(role)
	if d.ID != 0 {
		return t.take(step{change: change{Replace: d}, action: "alter role " + d.Name})
	}
	err := t.define(ctx, d)
	role.ID = d.ID
	return err
}

// SetPassword gives a role a verifier, or none if that is nil. Each is a secret of its own that the
// log only names, so that a password changes exactly when its transaction commits.
func (t *Txn) SetPassword(ctx context.Context, id catalog.ID, verifier []byte) error {
	role := accessOf(t.read()).Role(id)
	if role == nil {
		return errGone(id)
	}
	s := step{action: "alter role " + role.Name, retires: role.Verifier}
	if role.Verifier = ""; verifier != nil {
		role.Verifier = fmt.Sprintf("%s%d-%s", passwordFolder, id, strings.ToLower(rand.Text()))
		if err := t.manager.store.Put(ctx, role.Verifier, verifier); err != nil {
			return err
		}
		s.objects = []string{role.Verifier}
	}
	s.Replace = roleDefinition(role)
	err := t.take(s)
	if err != nil {
		block.Discard(t.manager.store, s.objects)
	}
	return err
}

// DropRole removes a role that nothing names.
func (t *Txn) DropRole(id catalog.ID) error {
	role := accessOf(t.read()).Role(id)
	if role == nil {
		return errGone(id)
	}
	return t.take(step{change: change{Drop: []catalog.ID{id}}, action: "drop role " + role.Name, retires: role.Verifier})
}

// retirePasswords deletes the verifiers that the steps, which have committed, replaced.
func (t *Txn) retirePasswords() {
	for _, s := range t.steps {
		if s.retires != "" {
			block.Discard(t.manager.store, []string{s.retires})
		}
	}
}
