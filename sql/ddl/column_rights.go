package ddl

import (
	"cmp"
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

// Grants and policies name columns by id, so a statement that drops, retypes or renumbers one must see to them.

// dependentPolicy is a policy that reads a column.
type dependentPolicy struct {
	access.Policy
	table *access.Object
	// inSubquery is set if it does so other than in its own row.
	inSubquery bool
}

func (p dependentPolicy) dependsOn(column string) string {
	return fmt.Sprintf(`policy %s on table %s depends on column "%s"`, p.Name, p.table.Name, column)
}

// policiesReading returns the policies of any table that read a column of this one, or of its partitions.
func (b *binder) policiesReading(table *catalog.Table, column catalog.ColumnID) (found []dependentPolicy) {
	for _, id := range familyIDs(table) {
		for _, o := range b.Actor.WithPoliciesUsing(id) {
			for _, p := range o.RowSecurity.Policies {
				if p.SubqueryReads(access.RelationColumn{Relation: id, Column: column}) {
					found = append(found, dependentPolicy{p, o, true})
				}
			}
		}
		if o := b.Actor.Object(id); o != nil {
			for _, p := range o.RowSecurity.Policies {
				if p.Reads(column) {
					found = append(found, dependentPolicy{p, o, false})
				}
			}
		}
	}
	return found
}

// moveColumns returns the steps by which the grants and policies of a table and its partitions follow columns to other ids.
func (b *binder) moveColumns(table *catalog.Table, to map[catalog.ColumnID]catalog.ColumnID) (steps []statement.Step) {
	for _, id := range familyIDs(table) {
		if o := b.Actor.Object(id); o != nil && len(to) > 0 && len(o.ColumnGrants)+len(o.RowSecurity.Policies) > 0 {
			steps = append(steps, b.administer(access.MoveColumns{Table: id, To: to}))
		}
	}
	return steps
}

// dropRightsOn takes the grants on a column that is dropped, and with cascade the policies that read it.
func (a *alteration) dropRightsOn(column catalog.Column, cascade bool) error {
	for _, p := range a.policiesReading(a.old, column.ID) {
		if !cascade {
			return sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot drop column %s of table %s because other objects depend on it", column.Name, a.old.Name.Name).
				WithDetail("%s", p.dependsOn(column.Name)).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
		}
		a.Notify(bind.Notice, sqlerr.SuccessfulCompletion, "drop cascades to policy %s on table %s", p.Name, p.table.Name)
		a.after = append(a.after, a.administer(access.DropPolicy{Table: p.table.ID, Policy: p.ID}))
	}
	a.after = append(a.after, a.moveColumns(a.old, map[catalog.ColumnID]catalog.ColumnID{column.ID: 0})...)
	return nil
}

func (a *alteration) checkUnpoliced(column catalog.Column) error {
	if policies := a.policiesReading(a.old, column.ID); len(policies) > 0 {
		return sqlerr.New(sqlerr.FeatureNotSupported, "cannot alter type of a column used in a policy definition").
			WithDetail("%s", policies[0].dependsOn(column.Name))
	}
	return nil
}

// followColumns returns the steps for a table that is about to get the columns of another definition. Each
// becomes the one that has its id if the definition is an older one of the same table, and otherwise its namesake.
func (b *binder) followColumns(table, into *catalog.Table) ([]statement.Step, error) {
	to := map[catalog.ColumnID]catalog.ColumnID{}
	for _, column := range table.Columns {
		place := into.Position(column.ID)
		if into.ID != table.ID || place < 0 {
			place = into.Find(column.Name)
		}
		var successor catalog.Column
		if place >= 0 {
			successor = into.Columns[place]
		}
		moves, differs := successor.ID != column.ID, place < 0 || successor.Type.OID() != column.Type.OID()
		if moves {
			to[column.ID] = successor.ID
		}
		for _, p := range b.policiesReading(table, column.ID) {
			if differs || moves && p.inSubquery {
				return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, `cannot change the columns of "%s" because other objects depend on them`, table.Name.Name).
					WithDetail("%s", p.dependsOn(column.Name)).WithHint("Drop the policy first, and create it again afterwards.")
			}
		}
	}
	return b.moveColumns(table, to), nil
}

// grantOnColumns returns the steps for the privileges of a GRANT or REVOKE that have lists of columns.
func (b *binder) grantOnColumns(n *pg.GrantStmt, g access.Granting, objects []*access.Object) (steps []statement.Step, _ error) {
	for _, node := range n.Privileges {
		written := node.GetAccessPriv()
		if written.Cols == nil {
			continue
		}
		g.Privileges = access.Named(written.PrivName)
		if g.Privileges&^access.ColumnPrivileges != 0 {
			return nil, sqlerr.New(sqlerr.InvalidGrantOperation, "invalid privilege type %s for column", g.Privileges)
		}
		for _, o := range objects {
			// The relation in a partition's rights has no columns.
			change, relation := access.GrantOnColumns{Relation: o.ID, Granting: g}, cmp.Or(b.Catalog.ByID(o.ID), o.Relation).Describe()
			for _, name := range parse.Words(written.Cols) {
				column := catalog.Column{ID: catalog.SystemColumnID(name), Name: name}
				if place := relation.Find(name); place >= 0 {
					column = relation.Columns[place]
				} else if column.ID == 0 || o.Kind == "view" {
					return nil, bind.UndefinedColumn(relation, name)
				}
				change.Columns = append(change.Columns, column)
			}
			steps = append(steps, b.administer(change))
		}
	}
	return steps, nil
}

// requireOnColumns is requireOn for a privilege that may have been granted on just some columns.
func (b *binder) requireOnColumns(privilege access.Privileges, relation catalog.Relation, columns []catalog.ColumnID) error {
	need := b.privilege(privilege, b.objectOf(relation))
	need.ByColumn, need.Columns = true, columns
	return b.require(need)
}
