package write

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/codec"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// constraints enforces NOT NULL and CHECK for one local sink.
type constraints struct {
	env    *function.Env
	node   *plan.Write
	checks *expr.Program // nil if there are none
}

func newConstraints(env *function.Env, node *plan.Write, columns []expr.Column) constraints {
	c := constraints{env: env, node: node}
	if len(node.Checks) > 0 {
		conditions := make([]*expr.Expr, len(node.Checks))
		for i, check := range node.Checks {
			conditions[i] = check.Condition
		}
		c.checks = expr.Compile(env, conditions, columns)
	}
	return c
}

// enforce reports the first row of the input that breaks a constraint.
func (c constraints) enforce(b *vector.Batch) error {
	table, first := c.node.Table, b.Len
	var failure *sqlerr.Error
	for i, column := range table.Columns {
		if nulls := b.Columns[i].Nulls; column.NotNull && vector.CountMarks(nulls) > 0 {
			if row := slices.Index(nulls, true); row < first {
				first, failure = row, sqlerr.New(sqlerr.NotNullViolation,
					`null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, table.Name.Name)
			}
		}
	}
	if c.checks != nil {
		verdicts, err := c.checks.Eval(b)
		if err != nil {
			return err
		}
		for i, verdict := range verdicts {
			if row := firstFalse(verdict); row < first {
				first, failure = row, sqlerr.New(sqlerr.CheckViolation,
					`new row for relation "%s" violates check constraint "%s"`, table.Name.Name, c.node.Checks[i].Name)
			}
		}
	}
	if failure == nil {
		return nil
	}
	return failure.WithDetail("Failing row contains (%s).", codec.DescribeRow(c.env, c.node.AsDeclared(b.Columns), first))
}

// firstFalse returns v.Len if every row is true or null.
func firstFalse(v *vector.Vector) int {
	for row, holds := range vector.Values[bool](v) {
		if !holds && !v.IsNull(row) {
			return row
		}
	}
	return v.Len
}
