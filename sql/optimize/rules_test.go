package optimize_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/settings"
	"github.com/shoaldb/shoal/sql/explain"
	"github.com/shoaldb/shoal/sql/expr"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/sql/plan"
	"github.com/shoaldb/shoal/sql/sqlerr"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// planWithout returns the plan of a query, or its error.
func planWithout(t *testing.T, rules, query string) string {
	t.Helper()
	state := settings.NewState(settings.Names{})
	if err := state.Set("disabled_optimizer_rules", rules, settings.ForSession); err != nil {
		t.Fatal(err)
	}
	env := function.NewEnv(t.Context())
	env.Settings = *state.Values()
	q, err := optimized(t, env, query)
	if err == nil {
		return explain.Tree(q.Root)
	}
	if sqlerr.From(err).Code == sqlerr.InternalError {
		t.Errorf("%s\nwithout %s: %v", query, rules, err)
	}
	return err.Error()
}

func TestRuleExamples(t *testing.T) {
	examples := regexp.MustCompile(`changes: (.*)\n(?:.*leaves: +(.*)\n)?.*DeclareRule\("(\w+)"\)`).FindAllStringSubmatch(read(t, "rules.go"), -1)
	if len(examples) != len(optimize.Rules()) {
		t.Errorf("%d of %d rules have an example", len(examples), len(optimize.Rules()))
	}
	manual := read(t, "../../docs/planner.md")
	for _, example := range examples {
		changed, left, rule := example[1], example[2], example[3]
		if with := planWithout(t, "", changed); with == planWithout(t, rule, changed) {
			t.Errorf("%s does not change %s\n%s", rule, changed, with)
		}
		if left != "" && planWithout(t, "", left) != planWithout(t, rule, left) {
			t.Errorf("%s changes %s\n%s", rule, left, planWithout(t, "", left))
		}
		if !strings.Contains(manual, "| `"+rule+"` |") {
			t.Errorf("docs/planner.md does not list %s", rule)
		}
	}
}

func TestPlansAreSoundWithoutAnyRule(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.plans")
	for _, path := range paths {
		for c := range strings.SplitSeq(strings.TrimSpace(read(t, path)), "\n\n") {
			query, _, _ := strings.Cut(c, planFollows)
			for _, rules := range append(optimize.Rules(), strings.Join(optimize.Rules(), ",")) {
				planWithout(t, rules, query)
			}
		}
	}
}

// unknown is a kind of node that no rule has heard of, and that has an effect.
type unknown struct{ plan.Filter }

func (*unknown) IsPure() bool                  { return false }
func (*unknown) Heading(bool) (string, string) { return "Unknown", "" }
func (*unknown) Describe(plan.Printer)         {}
func (u *unknown) Clone() plan.Node            { return new(*u) }

// withUnknown puts an unknown node in the place of each OFFSET 99.
func withUnknown(node plan.Node) plan.Node {
	for _, input := range node.Inputs() {
		*input = withUnknown(*input)
	}
	if limit, ok := node.(*plan.Limit); ok && limit.Offset != nil && strings.HasPrefix(explain.Expr(limit.Offset), "99") {
		return &unknown{plan.Filter{Unary: limit.Unary, Condition: expr.True}}
	}
	return node
}

func TestRulesLeaveAnUnknownNodeAlone(t *testing.T) {
	const marked = "(select id, name from regions order by name offset 99)"
	const want = "Unknown Sort order: name Scan regions columns: id, name"
	for _, query := range []string{
		"select id from " + marked + " r where id = 1",
		"select id from " + marked + " r where false",
		"select 1 from (select count(*) from " + marked + " r) c",
		"select 1 from " + marked + " r join (select 1 as n where false) e on n = id",
		"select 1 from items left join (select distinct id from " + marked + " r) r on id = product",
		"select 1 from " + marked + " r join items on id = product where supplier = 1",
		"with r as " + marked + " select 1 from r where false",
		"with r as " + marked + " select 1 from r a, r b where a.id = 1 and b.id = 2",
	} {
		env := function.NewEnv(t.Context())
		q := bound(t, env, query)
		q.Root = withUnknown(q.Root)
		if err := optimize.Query(env, q); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		tree := explain.Tree(q.Root)
		if words := strings.Join(strings.Fields(tree), " "); strings.Count(words, want) != 1 || strings.Contains(words, want+" filter") || strings.Contains(words, want+" dynamic") {
			t.Errorf("%s\n%s", query, tree)
		}
	}
	env := function.NewEnv(t.Context())
	q := bound(t, env, "select (select max(id) from (select id from regions where id = product offset 99) r) from items")
	q.Root = withUnknown(q.Root)
	if err := optimize.Query(env, q); err == nil || sqlerr.From(err).Code != sqlerr.FeatureNotSupported {
		t.Errorf("in a correlated subquery: %v", err)
	}
}
