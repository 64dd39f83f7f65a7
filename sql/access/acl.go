package access

import (
	"cmp"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
)

// Grant is what one role has given another.
type Grant struct {
	Grantee    catalog.ID `json:"grantee,omitempty"`
	Grantor    catalog.ID `json:"grantor"`
	Privileges Privileges `json:"privileges"`
	// Grantable are those of them that the grantee may pass on.
	Grantable Privileges `json:"grantable,omitempty"`
}

// ACL is the grants on one object, with one for each pair of roles. Its methods change only copies, which are never nil.
type ACL []Grant

// Initial returns the grants of an object whose grants have never been changed.
func (c Class) Initial(owner catalog.ID) ACL {
	return ACL{}.with(Grant{Grantor: owner, Privileges: classes[c].public}).with(Grant{Grantee: owner, Grantor: owner, Privileges: c.All()})
}

func (acl ACL) roles() (roles []catalog.ID) {
	for _, g := range acl {
		roles = append(roles, g.Grantee, g.Grantor)
	}
	return roles
}

// edit changes the grant between two roles, and leaves it out if nothing is left of it.
func (acl ACL) edit(grantee, grantor catalog.ID, change func(*Grant)) ACL {
	acl = append(ACL{}, acl...)
	at := slices.IndexFunc(acl, func(g Grant) bool { return g.Grantee == grantee && g.Grantor == grantor })
	if at < 0 {
		at, acl = len(acl), append(acl, Grant{Grantee: grantee, Grantor: grantor})
	}
	change(&acl[at])
	if acl[at].Privileges == 0 {
		return slices.Delete(acl, at, at+1)
	}
	return acl
}

func (acl ACL) with(added Grant) ACL {
	return acl.edit(added.Grantee, added.Grantor, func(g *Grant) {
		g.Privileges, g.Grantable = g.Privileges|added.Privileges, g.Grantable|added.Grantable
	})
}

// without also returns the grant options that went.
func (acl ACL) without(taken Grant) (_ ACL, lost Privileges) {
	acl = acl.edit(taken.Grantee, taken.Grantor, func(g *Grant) {
		lost = g.Grantable & (taken.Privileges | taken.Grantable)
		g.Privileges, g.Grantable = g.Privileges&^taken.Privileges, g.Grantable&^lost
	})
	return acl, lost
}

// held returns what the roles have between them, with what everyone has.
func (acl ACL) held(owner catalog.ID, roles ...catalog.ID) (privileges, grantable Privileges) {
	for _, g := range acl {
		if g.Grantee == Public || slices.Contains(roles, g.Grantee) {
			privileges, grantable = privileges|g.Privileges, grantable|g.Grantable
		}
	}
	if slices.Contains(roles, owner) {
		grantable = ^Privileges(0)
	}
	return privileges, grantable
}

// Transferred puts a new owner in the place of the old one.
func (r Rights) Transferred(owner catalog.ID) Rights {
	former := r.Owner
	r.Owner = owner
	return r.editACLs(func(acl ACL) ACL {
		moved := ACL{}
		for _, g := range acl {
			for _, role := range []*catalog.ID{&g.Grantee, &g.Grantor} {
				if *role == former {
					*role = owner
				}
			}
			moved = moved.with(g)
		}
		return moved
	})
}

// WithoutRoles leaves out the grants by and to some roles, and takes those off the policies. What one of them owns goes to the first superuser.
func (r Rights) WithoutRoles(gone func(catalog.ID) bool) Rights {
	if gone(r.Owner) {
		r = r.Transferred(BootstrapSuperuser)
	}
	r.RowSecurity = r.RowSecurity.WithoutRoles(gone)
	return r.editACLs(func(acl ACL) ACL {
		return slices.DeleteFunc(slices.Clone(acl), func(g Grant) bool { return gone(g.Grantee) || gone(g.Grantor) })
	})
}

// editACLs changes the grants on the object, unless they are still the initial ones, and those on each column.
func (r Rights) editACLs(edit func(ACL) ACL) Rights {
	if r.Grants != nil {
		r.Grants = edit(r.Grants)
	}
	return r.editColumnACLs(edit)
}

func (acl ACL) sorted() ACL {
	acl = append(ACL{}, acl...)
	slices.SortFunc(acl, func(a, b Grant) int {
		return cmp.Or(cmp.Compare(a.Grantee, b.Grantee), cmp.Compare(a.Grantor, b.Grantor))
	})
	return acl
}

// InitialRights returns the rights on a new object of the role's, which is in a schema unless that is 0.
func (r *Role) InitialRights(class Class, database, schema catalog.ID) Rights {
	usual := class.Initial(r.ID)
	grants := usual
	if at := r.defaultACLAt(class, database, 0); at >= 0 {
		grants = r.DefaultACLs[at].Grants
	}
	if at := r.defaultACLAt(class, database, schema); at >= 0 {
		for _, g := range r.DefaultACLs[at].Grants {
			grants = grants.with(g)
		}
	}
	grants = grants.sorted()
	if slices.Equal(grants, usual) {
		grants = nil
	}
	return Rights{Owner: r.ID, Grants: grants}
}

func (r *Role) defaultACLAt(class Class, database, schema catalog.ID) int {
	return slices.IndexFunc(r.DefaultACLs, func(e DefaultACL) bool { return e.Class == class && e.Database == database && e.Schema == schema })
}
