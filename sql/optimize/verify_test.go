package optimize

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

func TestVerifierNamesTheRuleAtFault(t *testing.T) {
	a, b := expr.Column{ID: 1, Name: "a", Type: types.Int4}, expr.Column{ID: 2, Name: "b", Type: types.Int4}
	rows := func(columns ...expr.Column) plan.Node { return &plan.Values{Output: columns} }
	reader := func(from expr.ColumnID) plan.Node {
		return &plan.SharedScan{Shared: 1, Output: []expr.Column{b}, From: []expr.ColumnID{from}}
	}
	twice := unit()
	for want, broken := range map[string]plan.Node{
		"Filter reads the column b":        &plan.Filter{Unary: plan.Over(rows(a)), Condition: expr.IsNull(b.Ref())},
		"Sort reads the column b":          &plan.Sort{Unary: plan.Over(rows(a)), Keys: []plan.SortKey{{Column: b}}},
		"Project reads the column a":       &plan.Join{Left: rows(a), Right: &plan.Project{Unary: plan.Over(unit()), Output: []expr.Column{b}, Values: []*expr.Expr{a.Ref()}}},
		"defines the column a (1) a":       &plan.Join{Left: rows(a), Right: rows(a)},
		"is in the tree twice":             &plan.Join{Left: twice, Right: twice},
		"a condition of type integer":      &plan.Filter{Unary: plan.Over(rows(a)), Condition: a.Ref()},
		"a value for b of type boolean":    &plan.Project{Unary: plan.Over(rows(a)), Output: []expr.Column{b}, Values: []*expr.Expr{expr.True}},
		"Union has 0 values for 1 columns": &plan.Union{Output: []expr.Column{b}, Branches: []plan.Node{rows(a), rows()}},
		"a key that reads the wrong side":  &plan.Join{Left: rows(a), Right: rows(b), Keys: []plan.JoinKey{{Left: b.Ref(), Right: a.Ref()}}},
		"is not beneath its producer":      reader(a.ID),
		"its producer does not give":       &plan.With{Shared: 1, Producer: rows(a), Body: reader(9)},
	} {
		o := &optimizer{env: function.NewEnv(t.Context()), ids: &plan.IDs{}}
		o.run([]step{{rule: ruleTopN, apply: func(*optimizer, plan.Node) plan.Node { return broken }}}, unit())
		if o.err == nil || !strings.Contains(o.err.Error(), "after the rule top_n: ") || !strings.Contains(o.err.Error(), want) {
			t.Errorf("got %v, want %s", o.err, want)
		}
	}
}
