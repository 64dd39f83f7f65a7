package access

import (
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// setOwner gives an object away, to a role that the actor could become and that could have created it.
func (a *Admin) setOwner(id, owner catalog.ID) error {
	o, err := a.object(id)
	if err != nil || o.Owner == owner {
		return err
	}
	if err := a.checkTransfer(o, owner); err != nil {
		return err
	} else if o.PartOf != 0 {
		return sqlerr.New(sqlerr.FeatureNotSupported, `cannot change owner of %s "%s"`, o.Kind, o.Name).WithHint("Change the owner of its table instead.")
	}
	return a.secure(o, o.Transferred(owner))
}

func (a *Admin) checkTransfer(o *Object, owner catalog.ID) error {
	if a.IsSuperuser() {
		return nil
	} else if err := a.RequireOwner(o); err != nil {
		return err
	} else if err := a.RequireCanBecome(owner); err != nil {
		return err
	}
	switch parent := a.Object(o.Parent); {
	case o.Class == Database && !a.Self().CreateDB:
		return denied("permission denied to change owner of database")
	case o.Class == Database:
		return nil
	case o.Class == Schema:
		return a.Require(Create, parent)
	default:
		return a.As(owner).Require(Create, parent)
	}
}

// inReach returns what REASSIGN OWNED and DROP OWNED look at: the databases, and all that this one holds.
func (a *Admin) inReach(roles []catalog.ID, verb string) ([]*Object, error) {
	for _, role := range roles {
		if !a.Inherits(role) {
			return nil, denied("permission denied to %s objects", verb).
				WithDetail(`Only roles with privileges of role "%s" may %s its objects.`, a.As(role).Self().Name, verb)
		} else if isInitial(role) {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist,
				"cannot %s objects owned by role %s because they are required by the database system", verb, a.As(role).Self().Name)
		}
	}
	return append(a.Children(0), Within(a.Catalog, a.Database)...), nil
}

// reassignOwned gives away all that the roles own.
func (a *Admin) reassignOwned(roles []catalog.ID, owner catalog.ID) error {
	objects, err := a.inReach(roles, "reassign")
	if err != nil {
		return err
	} else if !a.Inherits(owner) {
		return denied("permission denied to reassign objects")
	}
	return forEach(objects, func(o *Object) error {
		if !slices.Contains(roles, o.Owner) || o.PartOf != 0 {
			return nil
		}
		return a.setOwner(o.ID, owner)
	})
}

// dropOwned drops what the roles own, but for databases, and revokes what they have been granted.
func (a *Admin) dropOwned(roles []catalog.ID, cascade bool) error {
	objects, err := a.inReach(roles, "drop")
	if err != nil {
		return err
	}
	var owned []catalog.ID
	for _, o := range objects {
		if !slices.Contains(roles, o.Owner) {
			err = a.dismiss(o, roles)
		} else if o.Class != Database {
			owned = append(owned, o.ID)
		}
		if err != nil {
			return err
		}
	}
	if err := forEach(roles, a.dropDefaultACLs); err != nil {
		return err
	}
	if err := a.dropMemberships(func(m Membership) bool { return slices.Contains(roles, m.Grantor) }); err != nil {
		return err
	}
	return a.changed(a.Drop(owned, cascade))
}

// dismiss takes the roles off an object's policies, and off its grants if the actor has the owner's say over those.
func (a *Admin) dismiss(o *Object, roles []catalog.ID) error {
	listed := func(role catalog.ID) bool { return slices.Contains(roles, role) }
	if slices.ContainsFunc(o.RowSecurity.roles(), listed) {
		o.RowSecurity = o.RowSecurity.WithoutRoles(listed)
		if err := a.secure(o, o.Rights); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(o.grantRoles(), listed) {
		return nil
	} else if !a.Inherits(o.Owner) {
		return a.grant(o.ID, Granting{Revoke: true, Grantees: roles, Cascade: true})
	}
	stripped := o.editACLs(func(acl ACL) ACL {
		for _, role := range roles {
			acl = a.strip(acl, o.Owner, role)
		}
		return acl
	})
	return a.secure(o, stripped.WithoutRoles(listed))
}

// dropDefaultACLs removes the default privileges in this database that are a role's own, or given to it.
func (a *Admin) dropDefaultACLs(role catalog.ID) error {
	for _, creator := range a.Roles() {
		for _, e := range creator.DefaultACLs {
			if e.Database != a.Database || creator.ID != role && !slices.Contains(e.Grants.roles(), role) {
				continue
			}
			err := a.editDefaultACL(creator, e.Schema, e.Class, func(acl ACL) (ACL, error) {
				switch {
				case creator.ID != role:
					return a.strip(acl, creator.ID, role), nil
				case e.Schema == 0:
					return e.Class.Initial(role), nil
				}
				return nil, nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
