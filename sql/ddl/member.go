package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

// A partition has its table's columns and checks. Its own are their order, its defaults, and any further NOT NULLs and checks.

// editPartitions gives a copy of a table edited copies of its partitions, at every depth.
func editPartitions(table *catalog.Table, edit func(*catalog.Partition)) {
	editLevel(&table.Partitioning, edit)
}

func editLevel(level *catalog.Partitioning, edit func(*catalog.Partition)) {
	partitions := slices.Clone(level.Partitions)
	for i, p := range partitions {
		partitions[i] = new(*p)
		partitions[i].Columns, partitions[i].Checks, partitions[i].Verified = slices.Clone(p.Columns), slices.Clone(p.Checks), slices.Clone(p.Verified)
		editLevel(&partitions[i].Partitioning, edit)
		edit(partitions[i])
	}
	level.SetPartitions(partitions)
}

// passOn applies a change to one of the table's columns to the partitions that have their own form of it.
func (a *alteration) passOn(id catalog.ColumnID, edit func(*catalog.PartitionColumn)) {
	editPartitions(a.table, func(p *catalog.Partition) {
		for i := range p.Columns {
			if p.Columns[i].ID == id {
				edit(&p.Columns[i])
			}
		}
	})
}

// mergeChecks has the table's checks take the place of those that its partitions have by the same names.
func (a *alteration) mergeChecks() (err error) {
	editPartitions(a.table, func(p *catalog.Partition) {
		p.Checks = slices.DeleteFunc(p.Checks, func(own catalog.Constraint) bool {
			at := a.table.FindConstraint(own.Name)
			if at >= 0 && !a.sameCheck(a.table, own, a.table, a.table.Constraints[at]) {
				err = duplicateConstraint(a.table.Member(p), own.Name)
			} else if at >= 0 && !own.Unverified {
				p.Verified = append(p.Verified, own.Name)
			}
			return at >= 0
		})
	})
	return err
}

// forgetVerified is for checks that are dropped or made anew, which no partition is then known to meet.
func (a *alteration) forgetVerified(which func(catalog.Constraint) bool) {
	editPartitions(a.table, func(p *catalog.Partition) {
		p.Verified = slices.DeleteFunc(p.Verified, func(name string) bool {
			at := a.table.FindConstraint(name)
			return at < 0 || which(a.table.Constraints[at])
		})
	})
}

// sameCheck reports whether the checks of two tables mean the same of columns with the same names.
func (b *binder) sameCheck(x *catalog.Table, ofX catalog.Constraint, y *catalog.Table, ofY catalog.Constraint) bool {
	return ofX.Kind == ofY.Kind && b.SameExpression(
		&x.Header, bind.Expression{Text: ofX.Condition, Reads: ofX.Columns}, &y.Header, bind.Expression{Text: ofY.Condition, Reads: ofY.Columns})
}

// checkInheritance refuses an action that would leave a partition and its table in disagreement.
func (a *alteration) checkInheritance(n *pg.AlterTableCmd) error {
	parent, alone := a.old.Parent, a.only && len(a.old.Partitioning.Partitions) > 0
	ofIdentity := n.Subtype == pg.AlterTableType_AT_AddIdentity || n.Subtype == pg.AlterTableType_AT_SetIdentity || n.Subtype == pg.AlterTableType_AT_DropIdentity
	if ofIdentity && (parent != nil || a.only && a.old.Partitioning.Strategy != catalog.Unpartitioned) {
		return inheritanceError(a.old, actionName(n))
	} else if parent == nil && !alone {
		return nil
	}
	column, constraint := a.table.Find(n.Name), a.table.FindConstraint(n.Name)
	var refused bool
	switch n.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		if parent != nil {
			return sqlerr.New(sqlerr.WrongObjectType, "cannot add column to a partition")
		}
		refused = true
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_AlterColumnType, pg.AlterTableType_AT_DropExpression:
		refused = column >= 0
	case pg.AlterTableType_AT_AddConstraint:
		refused = alone && n.Def.GetConstraint().Contype == pg.ConstrType_CONSTR_CHECK
	case pg.AlterTableType_AT_DropConstraint:
		refused = constraint >= 0 && (a.old.Inherits(n.Name) || alone && a.table.Constraints[constraint].Kind == catalog.Check)
	case pg.AlterTableType_AT_DropNotNull:
		refused = column >= 0 && (alone || !a.table.Columns[column].Generated.IsIdentity() && parent.Columns[parent.Find(n.Name)].NotNull)
	case pg.AlterTableType_AT_SetNotNull:
		refused = column >= 0 && alone && slices.ContainsFunc(slices.Collect(a.table.Members()), func(member *catalog.Table) bool {
			return !member.Columns[member.Find(n.Name)].NotNull
		})
	}
	if refused {
		return inheritanceError(a.old, actionName(n))
	}
	return nil
}

func inheritanceError(table *catalog.Table, action string) error {
	if table.Parent != nil {
		return sqlerr.New(sqlerr.InvalidTableDefinition, `cannot apply %s to what partition "%s" inherits`, action, table.Name.Name).
			WithHint("Alter its table, %s.", table.Parent.Name)
	}
	return sqlerr.New(sqlerr.InvalidTableDefinition, `%s must be applied to the partitions of "%s" too`, action, table.Name.Name).
		WithHint("Do not specify the ONLY keyword.")
}
