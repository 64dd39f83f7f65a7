package coordinator

import (
	"math"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/value/types"
)

func sampleFragments() (*plan.Scan, []plan.Fragment) {
	x, y := expr.Column{ID: 1, Type: types.Float8, Name: "x"}, expr.Column{ID: 2, Type: types.Float8, Name: "y"}
	zero := func(sign float64) *expr.Expr {
		return expr.Const(types.Float8, types.Value{Float: math.Copysign(0, sign)})
	}
	scan := &plan.Scan{Source: &plan.Stored{Table: &catalog.Table{}, Contents: &catalog.Contents{Rows: 1}}, Output: []expr.Column{x}}
	project := plan.Keep(scan, scan.Output)
	times := function.Scalars.Must("*", types.Float8, types.Float8)
	project.Add(y, expr.Coalesce(types.Float8, expr.Call(times, types.Float8, x.Ref(), zero(-1)), zero(1)))
	return scan, []plan.Fragment{
		{Root: &plan.Aggregate{Unary: plan.Over(&plan.Receive{From: 1, Output: project.Output}), Keys: project.Output}},
		{Root: &plan.Exchange{Unary: plan.Over(project)}},
	}
}

func TestShippedPlanIsTheSame(t *testing.T) {
	scan, fragments := sampleFragments()
	env := function.NewEnv(t.Context())
	encoded, err := encodePlan(fragments, env.Facts)
	if err != nil {
		t.Fatal(err)
	}
	shipped, err := decodePlan(encoded)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := explain.Tree(shipped.Fragments[1].Root), explain.Tree(fragments[1].Root); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if shipped.Facts.Settings != env.Settings || !shipped.Facts.TransactionStart.Equal(env.TransactionStart) {
		t.Errorf("the facts became %+v", shipped.Facts)
	}
	if scansOf(shipped.Fragments[1].Root)[0].Contents() != nil || scan.Contents() == nil {
		t.Error("a table's contents must stay with the coordinator, and only there")
	}
}

func BenchmarkShipPlan(b *testing.B) {
	_, fragments := sampleFragments()
	facts := function.NewEnv(b.Context()).Facts
	for b.Loop() {
		encoded, err := encodePlan(fragments, facts)
		if err == nil {
			_, err = decodePlan(encoded)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
