package bind

import (
	"fmt"
	"slices"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
	"github.com/shoaldb/shoal/sql/value/vector"
)

// policyTest holds some of a write's rows to the policies of a command.
type policyTest struct {
	// when says which rows, and is never null.
	when    *expr.Expr
	command access.Privileges
	part    func(access.Policy) access.Condition
}

// The messages of a row that fails one, which take the name of any restrictive policy, and that of the table.
const (
	newRowRefused      = `new row violates row-level security policy%s for table "%s"`
	conflictingRefused = `new row violates row-level security policy%s (USING expression) for table "%s"`
	targetRowRefused   = `target row violates row-level security policy%s (USING expression) for table "%s"`
)

// requirePolicies passes on all the rows, and fails at one whose columns do not pass a test.
func (in *inserter) requirePolicies(rows plan.Node, columns []expr.Column, message string, tests ...policyTest) (plan.Node, error) {
	if policed, err := in.isPoliced(in.stamp); !policed {
		return rows, err
	}
	row, leave := in.policedRow(in.table, columns, in.stamp)
	defer leave()
	var checks []rowCheck
	for _, test := range tests {
		terms, err := row.terms(test.command, test.part)
		if err != nil {
			return nil, err
		}
		for _, term := range terms {
			if term.name != "" {
				term.name = ` "` + term.name + `"`
			}
			checks = append(checks, rowCheck{
				holds: expr.Case(types.Bool, test.when, term.holds, expr.True),
				code:  sqlerr.InsufficientPrivilege, message: fmt.Sprintf(message, term.name, in.table.Name.Name),
			})
		}
	}
	return row.requireRows(rows, checks...), nil
}

// testsOf returns the test of a command and, if the statement reads the table, that the rows are visible too.
func testsOf(when *expr.Expr, command access.Privileges, part func(access.Policy) access.Condition, reads bool) []policyTest {
	tests := []policyTest{{when, command, part}}
	if reads {
		tests = append(tests, policyTest{when, access.Select, usingOf})
	}
	return tests
}

// policeNewRows holds the rows that a change stores to the policies of INSERT or of UPDATE, whichever each has had.
func (in *inserter) policeNewRows(command string, rows plan.Node, c *change) (plan.Node, error) {
	if policed, err := in.isPoliced(in.stamp); !policed || len(c.row) == 0 {
		return rows, err
	}
	in.passMatched(rows)
	rows, row := in.extend(rows, c.row)
	c.row = refs(row)
	inserts, updates := expr.True, expr.True
	if c.replaces != nil && command != "UPDATE" {
		inserts, updates = expr.IsNull(c.replaces), expr.Coalesce(types.Bool, expr.Not(isComplemented(c.replaces)), expr.False)
	}
	var tests []policyTest
	if in.commands&access.Insert != 0 {
		tests = testsOf(inserts, access.Insert, checkOf, in.reads && (command != "MERGE" || len(c.returned) > 0))
	}
	if in.commands&access.Update != 0 {
		tests = append(tests, testsOf(updates, access.Update, checkOf, in.reads)...)
	}
	return in.requirePolicies(rows, row, newRowRefused, tests...)
}

// policeTargets hides rows from a write, once it is known whether that reads them. UPDATE and DELETE pass over those that
// they may not change, where MERGE fails. An upsert must conflict even with a row that is hidden.
func (m *modifier) policeTargets(command string) (err error) {
	var commands []access.Privileges
	if command == "UPDATE" || command == "DELETE" {
		commands = append(commands, access.Named(command))
	}
	if m.reads && command != "INSERT" {
		commands = append(commands, access.Select)
	}
	for i := 0; i < len(m.opened) && err == nil; i++ {
		m.opened[i].Input, err = m.visibleRows(m.opened[i].Input, m.table, m.stamp, commands...)
	}
	return err
}

// targetRow returns the columns of the row that is changed, as it was.
func (m *modifier) targetRow() []expr.Column { return m.opened[0].Output[:len(m.table.Columns)] }

// policeActions fails at a row that a MERGE may see, and may not give the action that it has chosen.
func (m *merger) policeActions(rows plan.Node, actions []mergeAction) (plan.Node, error) {
	var tests []policyTest
	for _, command := range []access.Privileges{access.Update, access.Delete} {
		if slices.ContainsFunc(actions, func(a mergeAction) bool { return actionPrivileges[a.command] == command }) {
			tests = append(tests, policyTest{expr.Compare(vector.Equal, m.action, textConst(command.String())), command, usingOf})
		}
	}
	return m.requirePolicies(rows, m.targetRow(), targetRowRefused, tests...)
}

// policeProposals holds every row of an upsert to the policies of INSERT, before it can learn whether that conflicts.
func (u *upserter) policeProposals(rows plan.Node) (plan.Node, error) {
	return u.requirePolicies(rows, u.proposed, newRowRefused, testsOf(expr.True, access.Insert, checkOf, u.reads)...)
}

// policeConflicts fails at a conflict with a row that the user may not update. It does so before DO UPDATE's WHERE, which could probe that row.
func (u *upserter) policeConflicts(rows plan.Node) (plan.Node, error) {
	conflicts := expr.Not(expr.IsNull(u.rowID.Ref()))
	checked, err := u.requirePolicies(rows, u.targetRow(), conflictingRefused, testsOf(conflicts, access.Update, usingOf, u.reads)...)
	if checked == rows || err != nil {
		return rows, err
	}
	return &plan.Barrier{Unary: plan.Over(checked), Sealed: true}, nil
}
