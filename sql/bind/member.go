package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// A partition has its table's columns and checks. Its own are their order, its defaults, and any further NOT NULLs and checks.

// editPartitions gives a copy of a table edited copies of its partitions.
func editPartitions(table *catalog.Table, edit func(*catalog.Partition)) {
	partitions := slices.Clone(table.Partitioning.Partitions)
	for i, p := range partitions {
		partitions[i] = new(*p)
		partitions[i].Columns, partitions[i].Checks, partitions[i].Verified = slices.Clone(p.Columns), slices.Clone(p.Checks), slices.Clone(p.Verified)
		edit(partitions[i])
	}
	table.Partitioning.Partitions = partitions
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
			at := constraintPosition(a.table, own.Name)
			if at >= 0 && !a.sameCheck(a.table, own, a.table.Constraints[at]) {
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
			at := constraintPosition(a.table, name)
			return at < 0 || which(a.table.Constraints[at])
		})
	})
}

// sameCheck reports whether two checks mean the same of a table's rows, however they are spaced.
func (b *binder) sameCheck(table *catalog.Table, x, y catalog.Constraint) bool {
	row := refs(b.newColumns(table.Columns))
	first, firstErr := b.overRow(&table.Header, row, x.Condition)
	second, secondErr := b.overRow(&table.Header, row, y.Condition)
	return firstErr == nil && secondErr == nil && b.same(first, second)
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
	column, constraint := columnPosition(a.table.Columns, n.Name), constraintPosition(a.table, n.Name)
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
		refused = column >= 0 && (alone || !a.table.Columns[column].Generation.IsIdentity() && parent.Columns[columnPosition(parent.Columns, n.Name)].NotNull)
	case pg.AlterTableType_AT_SetNotNull:
		refused = column >= 0 && slices.ContainsFunc(a.family(a.table)[1:], func(member *catalog.Header) bool {
			return !member.Columns[columnPosition(member.Columns, n.Name)].NotNull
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

// checkAttachable refuses a table that lacks something which a partition has from its parent.
func (b *binder) checkAttachable(parent, table *catalog.Table) error {
	for _, own := range table.Columns {
		if own.Generation.IsIdentity() {
			return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, `table "%s" being attached contains an identity column "%s"`, table.Name.Name, own.Name).
				WithHint("Use ALTER COLUMN ... DROP IDENTITY first.")
		}
	}
	for _, column := range parent.Columns {
		place := columnPosition(table.Columns, column.Name)
		if place < 0 || table.Columns[place].Type != column.Type {
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table "%s" needs a column "%s" of type %s`, table.Name.Name, column.Name, column.Type)
		}
		switch own := table.Columns[place]; {
		case isComputed(own) != isComputed(column):
			return sqlerr.New(sqlerr.DatatypeMismatch, `column "%s" must be generated in both tables or in neither`, column.Name)
		case isComputed(own) && !b.sameCheck(table, catalog.Constraint{Condition: own.Default}, catalog.Constraint{Condition: column.Default}):
			return sqlerr.Unsupported("a partition with a generation expression of its own")
		}
	}
	for _, c := range parent.Constraints {
		switch own := constraintPosition(table, c.Name); {
		case c.Kind != catalog.Check:
		case own < 0:
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table is missing constraint "%s"`, c.Name)
		case !b.sameCheck(table, table.Constraints[own], c):
			return sqlerr.New(sqlerr.DatatypeMismatch, `child table "%s" has different definition for check constraint "%s"`, table.Name.Name, c.Name)
		case table.Constraints[own].Unverified && !c.Unverified:
			return sqlerr.New(sqlerr.InvalidObjectDefinition, `constraint "%s" conflicts with NOT VALID constraint on child table "%s"`, c.Name, table.Name.Name)
		}
	}
	return nil
}

// partitionChecks holds each row of a table to the NOT NULLs and checks of the partition that it goes to.
func (b *binder) partitionChecks(table *catalog.Table, columns []expr.Column) (checks []plan.Check, _ error) {
	for _, p := range table.Partitioning.Partitions {
		if p.Columns == nil && p.Checks == nil {
			continue
		}
		member := table.Member(p)
		member.Constraints = slices.DeleteFunc(slices.Clone(member.Constraints), func(c catalog.Constraint) bool { return member.Inherits(c.Name) })
		row := make([]expr.Column, len(member.Columns))
		for i, column := range member.Columns {
			row[i] = columns[table.Position(column.ID)]
		}
		valid, err := b.validRow(member, row)
		if err != nil {
			return nil, err
		} else if valid != expr.True {
			holds := inPartition(&table.Partitioning, p, refs(pick(columns, table.Partitioning.Columns)))
			checks = append(checks, plan.Check{Name: p.Name.Name, Condition: expr.Case(types.Bool, holds, valid, expr.True)})
		}
	}
	return checks, nil
}

// inPartition returns a condition that is true of the keys that a partition holds.
func inPartition(partitioning *catalog.Partitioning, p *catalog.Partition, key []*expr.Expr) *expr.Expr {
	var terms []*expr.Expr
	switch bound := p.Bound; {
	case bound.Default:
		for _, other := range partitioning.Partitions[:len(partitioning.Partitions)-1] {
			terms = append(terms, inPartition(partitioning, other, key))
		}
		return expr.Not(expr.Or(terms...))
	case partitioning.Strategy == catalog.ByList:
		for _, listed := range bound.Keys {
			equal := expr.True
			for i, value := range listed {
				equal = expr.And(equal, expr.NotDistinct(key[i], expr.Const(key[i].Type, value)))
			}
			terms = append(terms, equal)
		}
		return expr.Or(terms...)
	default:
		terms = append(terms, expr.Not(expr.IsNull(key[0])))
		if !bound.From.Null {
			terms = append(terms, expr.Not(expr.Compare(vector.Less, key[0], expr.Const(key[0].Type, bound.From))))
		}
		if !bound.To.Null {
			terms = append(terms, expr.Compare(vector.Less, key[0], expr.Const(key[0].Type, bound.To)))
		}
		return expr.And(terms...)
	}
}

// validRow returns a condition that is true of a row that keeps a table's NOT NULLs and checks, and raises the error of any other.
func (b *binder) validRow(table *catalog.Table, row []expr.Column) (*expr.Expr, error) {
	var branches []*expr.Expr
	refuse := func(when *expr.Expr, code sqlerr.Code, message string) {
		args := append([]*expr.Expr{textConst(string(code)), textConst(message)}, refs(row)...)
		branches = append(branches, when, internalCall("refuse_row", types.Bool, args...))
	}
	for i, column := range table.Columns {
		if column.NotNull {
			refuse(expr.IsNull(row[i].Ref()), sqlerr.NotNullViolation,
				fmt.Sprintf(`null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, table.Name.Name))
		}
	}
	checks, err := b.checks(table, row)
	for _, check := range checks {
		refuse(expr.Not(check.Condition), sqlerr.CheckViolation,
			fmt.Sprintf(`new row for relation "%s" violates check constraint "%s"`, table.Name.Name, check.Name))
	}
	if len(branches) == 0 {
		return expr.True, err
	}
	return expr.Case(types.Bool, append(branches, expr.True)...), err
}
