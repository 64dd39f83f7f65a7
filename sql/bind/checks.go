package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// check binds a CHECK constraint over the columns of a row.
func (b *Binder) check(table *catalog.Table, row []expr.Column, c catalog.Constraint) (*expr.Expr, error) {
	e, err := b.storedExpression(&table.Header, row, c.Condition, c.Columns)
	if err == nil {
		e, err = b.require(e, types.Bool, "CHECK")
	}
	return e, sqlerr.Unlocated(err)
}

// checks binds all of a table's, in the order in which they are tested.
func (b *Binder) checks(table *catalog.Table, row []expr.Column) (checks []plan.Check, _ error) {
	for _, c := range table.Constraints {
		if c.Kind != catalog.Check {
			continue
		}
		condition, err := b.check(table, row, c)
		if err != nil {
			return nil, err
		}
		checks = append(checks, plan.Check{Name: c.Name, Condition: condition})
	}
	slices.SortFunc(checks, func(a, b plan.Check) int { return strings.Compare(a.Name, b.Name) })
	return checks, nil
}

// writeChecks returns all the conditions that a row must meet to be written to a table.
func (b *Binder) writeChecks(table *catalog.Table, columns []expr.Column) ([]plan.Check, error) {
	checks, err := b.checks(table, columns)
	if err != nil {
		return nil, err
	}
	further, err := b.partitionChecks(table, columns)
	return append(checks, further...), err
}

// partitionChecks holds each row of a table to the NOT NULLs and checks of the partition that it goes to.
func (b *Binder) partitionChecks(table *catalog.Table, columns []expr.Column) (checks []plan.Check, _ error) {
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
			holds := withinBound(&table.Partitioning, p.Bound, refs(pick(columns, table.Partitioning.Columns)))
			checks = append(checks, plan.Check{Name: p.Name.Name, Condition: expr.Case(types.Bool, holds, valid, expr.True)})
		}
	}
	return checks, nil
}

// withinBound returns a condition that is true of the keys that a partition holds, and false of the others.
func withinBound(partitioning *catalog.Partitioning, bound catalog.Bound, key []*expr.Expr) *expr.Expr {
	var terms []*expr.Expr
	switch {
	case bound.Default:
		for _, other := range partitioning.Partitions {
			if !other.Bound.Default {
				terms = append(terms, withinBound(partitioning, other.Bound, key))
			}
		}
		return expr.Not(expr.Or(terms...))
	case partitioning.Strategy == catalog.ByList:
		for _, listed := range bound.Keys {
			equal := expr.True
			for i, value := range listed {
				if value.Null {
					equal = expr.And(equal, expr.IsNull(key[i]))
				} else { // in a form by which blocks can be pruned
					equal = expr.And(equal, expr.Not(expr.IsNull(key[i])), expr.Compare(vector.Equal, key[i], expr.Const(key[i].Type, value)))
				}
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
func (b *Binder) validRow(table *catalog.Table, row []expr.Column) (*expr.Expr, error) {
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
