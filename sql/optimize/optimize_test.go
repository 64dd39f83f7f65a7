package optimize_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata")

const planFollows = "\n----\n"

// TestPlans reads files of cases, each a commented query, a line of dashes and its plan, with blank lines between.
func TestPlans(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.plans")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no plans: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { checkPlans(t, path) })
	}
}

func checkPlans(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	cases := strings.Split(strings.TrimSpace(string(text)), "\n\n")
	for i, c := range cases {
		query, want, _ := strings.Cut(c, planFollows)
		var got string
		if q, err := optimized(t, function.NewEnv(t.Context()), query); err != nil {
			got = "error: " + err.Error()
		} else {
			got = strings.TrimSpace(explain.Tree(q.Root))
		}
		cases[i] = query + planFollows + got
		if got != want && !*update {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", query, got, want)
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(cases, "\n\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func bound(t testing.TB, env *function.Env, query string) *plan.Query {
	t.Helper()
	statements, err := parse.Split(query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	bound, err := bind.Bind(statements[0], bind.Context{Actor: access.System, Catalog: shop, SearchPath: func() []string { return []string{"public"} }, Env: env})
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	q := bound.Steps[0].(*statement.Query).Plan
	q.Sampler = visitsSample{}
	return q
}

// optimized has the plan verified after each step, and checks its estimates.
func optimized(t *testing.T, env *function.Env, query string) (*plan.Query, error) {
	t.Helper()
	q := bound(t, env, query)
	if err := optimize.Query(env, q); err != nil {
		return nil, err
	}
	plan.Walk(q.Root, func(node plan.Node) {
		if rows := node.Info().Rows; !(rows >= 1) {
			t.Errorf("%s\n%T has the estimate %v", query, node, rows)
		}
	})
	return q, nil
}

func TestEstimates(t *testing.T) {
	for query, want := range map[string]float64{
		"select * from orders where customer = 7":                                             10,
		"select * from orders where id between 1001 and 3000":                                 2000,
		"select * from orders where customer in (1, 2, 3)":                                    30,
		"select * from orders o join customers c on o.customer = c.id where region = 1":       40_000,
		"select * from items i join stock s using (product, supplier)":                        4_000_000,
		"select c.id, name from orders o join customers c on customer = c.id group by 1, 2":   100_000,
		"select * from customers where id in (select customer from orders where id <= 50)":    50,
		"select * from visits join customers on visitor = id where page = 1 and referrer = 1": 1_000_000,
		"select * from visits join customers on visitor = id where page = 7":                  2000,
		"select * from visits a join visits b using (visitor)":                                500_000 * 500_000,
	} {
		q, err := optimized(t, function.NewEnv(t.Context()), query)
		if err != nil {
			t.Fatal(err)
		}
		if got := q.Root.Info().Rows; got < 0.9*want || got > 1.1*want {
			t.Errorf("%s: %.0f rows, want about %.0f", query, got, want)
		}
	}
}

func TestHiddenRowsAreNotSampled(t *testing.T) {
	env := function.NewEnv(t.Context())
	q := bound(t, env, "select * from visits join customers on visitor = id where page = 1 and referrer = 1")
	plan.Conceal(q.Root)
	if err := optimize.Query(env, q); err != nil || q.Root.Info().Rows > 10 {
		t.Errorf("%.0f rows, and the error %v", q.Root.Info().Rows, err)
	}
}

func TestDynamicFiltersCanBeDisabled(t *testing.T) {
	for _, enabled := range []bool{true, false} {
		env := function.NewEnv(t.Context())
		env.Settings.EnableDynamicFilters = enabled
		q, err := optimized(t, env, "select count(*) from orders o join customers c on customer = c.id where region = 1")
		if err != nil {
			t.Fatal(err)
		}
		found := false
		plan.Walk(q.Root, func(node plan.Node) {
			if scan, ok := node.(*plan.Scan); ok && len(scan.Dynamic) > 0 {
				found = true
			}
		})
		if found != enabled {
			t.Errorf("enabled is %v, but a filter was found: %v", enabled, found)
		}
	}
}

// chain joins so many tables, each to the next, having listed them so that no two neighbours are joined.
func chain(tables int) string {
	var from, where []string
	for i := range tables {
		from = append(from, fmt.Sprintf("orders t%d", i*7%tables))
		if i > 0 {
			where = append(where, fmt.Sprintf("t%d.id = t%d.customer", i-1, i))
		}
	}
	return "select count(*) from " + strings.Join(from, ", ") + " where " + strings.Join(where, " and ")
}

func TestLongChainsNeedNoProduct(t *testing.T) {
	for _, tables := range []int{10, 20, 64} {
		q, err := optimized(t, function.NewEnv(t.Context()), chain(tables))
		if err != nil {
			t.Fatal(err)
		}
		keyed := 0
		plan.Walk(q.Root, func(node plan.Node) {
			if j, ok := node.(*plan.Join); ok && len(j.Keys) == 1 {
				keyed++
			}
		})
		if keyed != tables-1 {
			t.Errorf("%d tables have %d joins with a key", tables, keyed)
		}
	}
}

func TestNestedExpressionsStaySmall(t *testing.T) {
	query := "select id from regions"
	for range 20 {
		query = "select z.id + z.id - z.id as id from (" + query + ") z join regions r on r.id = z.id where z.id > 0"
	}
	q, err := optimized(t, function.NewEnv(t.Context()), query)
	if err != nil {
		t.Fatal(err)
	}
	if size := len(explain.Tree(q.Root)); size > 1<<20 {
		t.Errorf("the plan takes %d bytes", size)
	}
}

func TestCancelEndsPlanning(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	env := function.NewEnv(ctx)
	q := bound(t, env, chain(20))
	cancel()
	if err := optimize.Query(env, q); err == nil || sqlerr.From(err).Code != sqlerr.QueryCanceled {
		t.Errorf("got %v", err)
	}
}

func BenchmarkChain(b *testing.B) {
	optimize.SkipVerifying(b)
	for _, tables := range []int{1, 8, 64} {
		b.Run(fmt.Sprint(tables), func(b *testing.B) {
			env := function.NewEnv(b.Context())
			for b.Loop() {
				b.StopTimer()
				q := bound(b, env, strings.TrimSuffix(chain(tables), " where "))
				b.StartTimer()
				if err := optimize.Query(env, q); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
