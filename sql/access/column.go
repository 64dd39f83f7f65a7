package access

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/catalog"
)

// ColumnPrivileges are those that can be granted on a column. One that is held on a table is held on all of its columns.
const ColumnPrivileges = Select | Insert | Update | References

// ColumnGrants is the grants on one column, of which there is at least one.
type ColumnGrants struct {
	Column catalog.ColumnID `json:"column"`
	Grants ACL              `json:"grants"`
}

// ColumnACL returns the grants on a column itself, or nil.
func (r Rights) ColumnACL(column catalog.ColumnID) ACL {
	for _, c := range r.ColumnGrants {
		if c.Column == column {
			return c.Grants
		}
	}
	return nil
}

// ACLWithColumn returns the grants on a relation together with those on one of its columns.
func (o *Object) ACLWithColumn(column catalog.ColumnID) ACL {
	acl := o.ACL()
	for _, g := range o.ColumnACL(column) {
		acl = acl.with(g)
	}
	return acl
}

func (r Rights) withColumnACL(column catalog.ColumnID, acl ACL) Rights {
	r.ColumnGrants = slices.DeleteFunc(slices.Clone(r.ColumnGrants), func(c ColumnGrants) bool { return c.Column == column })
	if len(acl) > 0 {
		r.ColumnGrants = append(r.ColumnGrants, ColumnGrants{column, acl})
	}
	return r
}

func (r Rights) editColumnACLs(edit func(ACL) ACL) Rights {
	for _, c := range r.ColumnGrants {
		r = r.withColumnACL(c.Column, edit(c.Grants))
	}
	return r
}

// HoldsOnColumn is Holds for one column of a relation.
func (a Actor) HoldsOnColumn(o *Object, column catalog.ColumnID) (privileges, grantable Privileges) {
	privileges, grantable = a.Holds(o)
	own, ownGrantable := o.ColumnACL(column).held(o.Owner, a.inherited()...)
	return (privileges | own) & ColumnPrivileges, (grantable | ownGrantable) & ColumnPrivileges
}

// HoldsOnAnyColumn is Holds for a relation and all its columns together.
func (a Actor) HoldsOnAnyColumn(o *Object) (privileges, grantable Privileges) {
	privileges, grantable = a.Holds(o)
	for _, c := range o.ColumnGrants {
		own, ownGrantable := a.HoldsOnColumn(o, c.Column)
		privileges, grantable = privileges|own, grantable|ownGrantable
	}
	return privileges, grantable
}

// CanOnColumns reports whether the actor has one of the privileges on each of some columns, or if none is listed, on any.
func (a Actor) CanOnColumns(anyOf Privileges, o *Object, columns ...catalog.ColumnID) bool {
	if len(columns) == 0 {
		held, _ := a.HoldsOnAnyColumn(o)
		return held&anyOf != 0
	}
	return !slices.ContainsFunc(columns, func(column catalog.ColumnID) bool {
		held, _ := a.HoldsOnColumn(o, column)
		return held&anyOf == 0
	})
}

// GrantOnColumns grants or revokes privileges on some columns of a relation.
type GrantOnColumns struct {
	Relation catalog.ID
	Columns  []catalog.Column
	Granting
}

func (c GrantOnColumns) Make(a *Admin) error {
	return forEach(c.Columns, func(column catalog.Column) error {
		o, err := a.object(c.Relation)
		if err != nil {
			return err
		}
		wanted, name := cmp.Or(c.Privileges, ColumnPrivileges), fmt.Sprintf(`column "%s" of relation "%s"`, column.Name, o.Name)
		if held, grantable := a.HoldsOnColumn(o, column.ID); held|grantable == 0 {
			return denied("permission denied for %s", name)
		}
		allowed, err := a.grantOnColumn(o, column.ID, wanted, c.Granting)
		a.warnOfShortfall(c.Granting, wanted, allowed, name)
		return err
	})
}

// grantOnColumn returns those of the wanted privileges that the actor had a say over.
func (a *Admin) grantOnColumn(o *Object, column catalog.ColumnID, wanted Privileges, g Granting) (Privileges, error) {
	own := o.ColumnACL(column)
	grantor, allowed := a.bestGrantor(o.Owner, o.ACLWithColumn(column), wanted)
	grants, err := a.regrant(own, o.Owner, grantor, allowed, g)
	if err != nil || slices.Equal(grants, own) {
		return allowed, err
	}
	return allowed, a.secure(o, o.withColumnACL(column, grants))
}

// revokeOnEachColumn follows a REVOKE on a relation, which also takes the privileges that were granted on its columns.
func (a *Admin) revokeOnEachColumn(o *Object, g Granting) error {
	return forEach(o.ColumnGrants, func(c ColumnGrants) error {
		_, err := a.grantOnColumn(a.Object(o.ID), c.Column, g.on(o.Class)&ColumnPrivileges, g)
		return err
	})
}

// MoveColumns has a table's grants and policies follow columns that get other ids. One that gets 0 is dropped, and no policy may read it.
type MoveColumns struct {
	Table catalog.ID
	To    map[catalog.ColumnID]catalog.ColumnID
}

func (c MoveColumns) Make(a *Admin) error {
	moved := func(id catalog.ColumnID) catalog.ColumnID {
		if to, moves := c.To[id]; moves {
			return to
		}
		return id
	}
	return a.editRights(c.Table, func(r *Rights) {
		was := r.ColumnGrants
		r.ColumnGrants = nil
		for _, column := range was {
			if to := moved(column.Column); to != 0 {
				*r = r.withColumnACL(to, column.Grants)
			}
		}
		for i := range r.RowSecurity.Policies {
			for _, condition := range []*Condition{&r.RowSecurity.Policies[i].Using, &r.RowSecurity.Policies[i].Check} {
				condition.Reads = slices.Clone(condition.Reads)
				for j, id := range condition.Reads {
					condition.Reads[j] = moved(id)
				}
			}
		}
	})
}
