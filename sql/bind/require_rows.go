package bind

import (
	"slices"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// rowCheck is a condition that a row must meet on its way to a Write: a policy's, or that of a view WITH CHECK OPTION.
// Unlike a CHECK constraint it may have subqueries, and null breaks it.
type rowCheck struct {
	holds   *expr.Expr
	code    sqlerr.Code
	message string
	// row, unless nil, is shown in the error's detail.
	row []expr.Column
}

// requireRows passes on all the rows, and fails at one that breaks a check, with the error of the first that it breaks.
func (s *scope) requireRows(rows plan.Node, checks ...rowCheck) plan.Node {
	valid := expr.True
	for _, check := range slices.Backward(checks) {
		refusal := internalCall("refuse_row", types.Bool, append([]*expr.Expr{textConst(string(check.code)), textConst(check.message)}, refs(check.row)...)...)
		valid = expr.Case(types.Bool, check.holds, valid, refusal)
	}
	if len(checks) == 0 {
		return rows
	}
	return s.filter(rows, valid)
}
