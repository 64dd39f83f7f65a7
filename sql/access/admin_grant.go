package access

import (
	"math/bits"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// Granting is a GRANT or a REVOKE of privileges.
type Granting struct {
	Revoke bool
	// Privileges is 0 for ALL.
	Privileges Privileges
	Grantees   []catalog.ID
	// Option is WITH GRANT OPTION, or GRANT OPTION FOR.
	Option  bool
	Cascade bool
}

var errDependentGrants = sqlerr.New(sqlerr.DependentObjectsStillExist, "dependent privileges exist").WithHint("Use CASCADE to revoke them too.")

func (g Granting) on(class Class) Privileges {
	if g.Privileges == 0 {
		return class.All()
	}
	return g.Privileges & class.All()
}

// grant changes the privileges on an object. Those that the actor may not grant only give a warning, unless it has none at all.
func (a *Admin) grant(id catalog.ID, g Granting) error {
	o, err := a.object(id)
	if err != nil {
		return err
	}
	wanted := g.on(o.Class)
	grantor, allowed := a.bestGrantor(o.Owner, o.ACL(), wanted)
	if held, grantable := a.Holds(o); held|grantable == 0 {
		return a.Require(wanted, o)
	}
	a.warnOfShortfall(g, wanted, allowed, `"`+o.Name+`"`)
	rights := o.Rights
	if rights.Grants, err = a.regrant(o.ACL(), o.Owner, grantor, allowed, g); err != nil {
		return err
	}
	if err := a.secure(o, rights); err != nil || !g.Revoke {
		return err
	}
	return a.revokeOnEachColumn(o, g)
}

func (a *Admin) warnOfShortfall(g Granting, wanted, allowed Privileges, object string) {
	code, done := sqlerr.PrivilegeNotGranted, `were granted for`
	if g.Revoke {
		code, done = sqlerr.PrivilegeNotRevoked, `could be revoked for`
	}
	if allowed == 0 {
		a.Warn(sqlerr.New(code, `no privileges %s %s`, done, object))
	} else if allowed != wanted && g.Privileges != 0 {
		a.Warn(sqlerr.New(code, `not all privileges %s %s`, done, object))
	}
}

// bestGrantor returns the role, of those whose privileges the actor has, that may grant the most of what is wanted.
func (a *Admin) bestGrantor(owner catalog.ID, acl ACL, wanted Privileges) (grantor catalog.ID, allowed Privileges) {
	if a.IsSuperuser() {
		return owner, wanted
	}
	grantor = a.ID
	for _, role := range a.inherited() {
		if _, grantable := acl.held(owner, role); bits.OnesCount16(uint16(grantable&wanted)) > bits.OnesCount16(uint16(allowed)) {
			grantor, allowed = role, grantable&wanted
		}
	}
	return grantor, allowed
}

func (a *Admin) regrant(acl ACL, owner, grantor catalog.ID, privileges Privileges, g Granting) (_ ACL, err error) {
	for _, grantee := range g.Grantees {
		change := Grant{Grantee: grantee, Grantor: grantor, Privileges: privileges}
		if g.Option {
			change.Grantable = privileges
		}
		switch {
		case g.Revoke && g.Option:
			change.Privileges = 0
			fallthrough
		case g.Revoke:
			acl, err = a.revoke(acl, owner, change, g.Cascade)
		case g.Option:
			err = a.checkOption(acl, owner, change)
			fallthrough
		default:
			acl = acl.with(change)
		}
		if err != nil {
			return nil, err
		}
	}
	return acl, nil
}

// revoke also takes back what the grantee has passed on and could no longer.
func (a *Admin) revoke(acl ACL, owner catalog.ID, taken Grant, cascade bool) (_ ACL, err error) {
	acl, lost := acl.without(taken)
	_, kept := acl.held(owner, a.As(taken.Grantee).inherited()...)
	for _, g := range acl {
		if g.Grantor != taken.Grantee || g.Privileges&lost&^kept == 0 {
			continue
		} else if !cascade {
			return nil, errDependentGrants
		}
		if acl, err = a.revoke(acl, owner, Grant{Grantee: g.Grantee, Grantor: g.Grantor, Privileges: lost &^ kept}, true); err != nil {
			return nil, err
		}
	}
	return acl, nil
}

// checkOption refuses a grant option that would hold itself up once its source is revoked.
func (a *Admin) checkOption(acl ACL, owner catalog.ID, given Grant) error {
	if given.Grantee == Public {
		return sqlerr.New(sqlerr.InvalidGrantOperation, "grant options can only be granted to roles")
	}
	if _, kept := a.strip(acl, owner, given.Grantee).held(owner, a.As(given.Grantor).inherited()...); given.Grantable&^kept != 0 {
		return sqlerr.New(sqlerr.InvalidGrantOperation, "grant options cannot be granted back to your own grantor")
	}
	return nil
}

// strip takes all that a role has been granted, by anyone, and all that depends on that.
func (a *Admin) strip(acl ACL, owner, role catalog.ID) ACL {
	for _, g := range acl {
		if g.Grantee == role {
			acl, _ = a.revoke(acl, owner, g, true) // a cascade cannot fail
		}
	}
	return acl
}

// grantByDefault is ALTER DEFAULT PRIVILEGES, for what a role creates in one schema, or anywhere if that is 0.
func (a *Admin) grantByDefault(creator, schema catalog.ID, class Class, g Granting) error {
	role, err := a.role(creator)
	if err != nil {
		return err
	} else if !a.Inherits(creator) {
		return denied("permission denied to change default privileges")
	}
	return a.editDefaultACL(role, schema, class, func(acl ACL) (ACL, error) { return a.regrant(acl, creator, creator, g.on(class), g) })
}

// editDefaultACL keeps a default ACL only while it makes a difference.
func (a *Admin) editDefaultACL(role *Role, schema catalog.ID, class Class, edit func(ACL) (ACL, error)) error {
	var usual ACL
	if schema == 0 {
		usual = class.Initial(role.ID)
	}
	role.DefaultACLs = slices.DeleteFunc(slices.Clone(role.DefaultACLs), func(e DefaultACL) bool { return !e.Stands(a.Catalog) })
	grants := usual
	if at := role.defaultACLAt(class, a.Database, schema); at >= 0 {
		grants = role.DefaultACLs[at].Grants
		role.DefaultACLs = slices.Delete(role.DefaultACLs, at, at+1)
	}
	grants, err := edit(grants)
	if err != nil {
		return err
	}
	grants = grants.sorted()
	if !slices.Equal(grants, usual) {
		role.DefaultACLs = append(role.DefaultACLs, DefaultACL{a.Database, schema, class, grants})
	}
	return a.put(role)
}
