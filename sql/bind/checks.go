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

// validRow returns a condition that is true of a row that keeps a table's NOT NULLs and checks, and raises the error of any other.
// That shows the row as the statement has it, which for a partition may be in another order.
func (b *Binder) validRow(table *catalog.Table, row, shown []expr.Column) (*expr.Expr, error) {
	var branches []*expr.Expr
	refuse := func(when *expr.Expr, code sqlerr.Code, message string) {
		args := append([]*expr.Expr{textConst(string(code)), textConst(message)}, refs(shown)...)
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
