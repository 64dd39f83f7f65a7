package random_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/shoaldb/shoal/tests/rig"
)

// A role must not be able to tell apart two databases that differ only in what is hidden from it.

// twin is one of those databases.
type twin struct {
	admin, tenant *rig.Client
	// shown draws what the role may read, alike in both. hidden draws the rest.
	shown, hidden *rand.Rand
}

// guardedTables have the same columns. doc has a simple policy and a hidden column, note a policy with a subquery, and ledger only views.
var guardedTables = []string{"doc", "note", "ledger"}

// shownRows never fail a probe, but for the one word in mixed.
func (w *twin) shownRows(count int) (rows []string) {
	for range count {
		mixed := []string{"1", "2", "3", "4", "5", "6", "7", "bad"}[w.shown.IntN(8)]
		rows = append(rows, fmt.Sprintf("(%d, 'mine', %d, '%d', '%s', %d, 'secret %d')",
			w.shown.IntN(40), w.shown.IntN(6), w.shown.IntN(9), mixed, 1+w.shown.IntN(9), w.hidden.Int()))
	}
	return rows
}

// hiddenRows fail every probe, each with words of its own, and have the keys of the others.
func (w *twin) hiddenRows(tenant string, firstID int) (rows []string) {
	for range 1 + w.hidden.IntN(60) {
		rows = append(rows, fmt.Sprintf("(%d, '%s', %d, 'name %d', 'mixed %d', %d, 'secret %d')",
			firstID+w.hidden.IntN(40), tenant, w.hidden.IntN(8), w.hidden.Int(), w.hidden.Int(), w.hidden.IntN(2)*math.MaxInt32, w.hidden.Int()))
	}
	return rows
}

func (w *twin) insert(table string, rows ...string) {
	w.hidden.Shuffle(len(rows), reflect.Swapper(rows))
	w.admin.Run("INSERT INTO " + table + " (id, tenant, k, name, mixed, n, secret) VALUES " + strings.Join(rows, ", "))
}

// stages build a twin. The role may later read the snapshot after each.
var stages = []func(w *twin){
	// Nothing is granted yet, and there are columns and rows that will go before anything is.
	func(w *twin) {
		w.admin.Run("CREATE TABLE member AS SELECT 'tenant'::name AS who, 'mine' AS tenant; CREATE TABLE open AS SELECT i AS id, i % 7 AS k FROM generate_series(0, 20) i")
		for _, table := range guardedTables {
			w.admin.Run(fmt.Sprintf(`CREATE TABLE %s (id int, tenant text, k int, name text, mixed text, n int, secret text, salary bigint DEFAULT %d)
				DISTRIBUTED BY (id) BUCKETS 3 WITH (rows_per_block = 8)`, table, w.hidden.Int64()))
			w.insert(table, slices.Concat(w.shownRows(20), w.hiddenRows("theirs", 0), w.hiddenRows("mine", 100))...)
		}
	},
	// The policies admit other tenants' rows, which today's do not, and hide some that today's would admit.
	func(w *twin) {
		for _, table := range guardedTables {
			w.admin.Run("ALTER TABLE " + table + " DROP salary")
		}
		w.admin.Run(`DELETE FROM ledger WHERE id >= 100;
			ALTER TABLE doc ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON doc USING (id < 100);
			ALTER TABLE note ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON note USING (id < 100);
			CREATE VIEW plain AS SELECT id, k, name, mixed, n FROM ledger l WHERE EXISTS (SELECT FROM member m WHERE m.tenant = l.tenant AND who = current_user);
			CREATE VIEW barred WITH (security_barrier) AS SELECT id, k, name, mixed, n FROM ledger JOIN member USING (tenant) WHERE who = current_user;
			CREATE VIEW invoked WITH (security_invoker) AS SELECT id, k, name, mixed, n FROM doc;
			GRANT SELECT ON member, open, plain, barred, invoked TO tenant; GRANT UPDATE, DELETE ON doc, note TO tenant;
			GRANT SELECT (id, tenant, k, name, mixed, n) ON doc, note TO tenant`)
	},
	func(w *twin) {
		w.admin.Run(`DELETE FROM doc WHERE id >= 100; ALTER POLICY p ON doc USING (tenant = current_setting('app.tenant'));
			DELETE FROM note WHERE id >= 100; ALTER POLICY p ON note USING (tenant IN (SELECT tenant FROM member WHERE who = current_user))`)
		for _, table := range guardedTables {
			w.insert(table, slices.Concat(w.shownRows(5), w.hiddenRows("theirs", 0))...)
		}
	},
}

// prober writes statements that try to make a hidden row fail.
type prober struct{ *rand.Rand }

func (p prober) one(choices ...string) string { return choices[p.IntN(len(choices))] }

func (p prober) relation() string { return p.one("doc", "note", "plain", "barred", "invoked") }

// value is an integer that fails on hidden rows alone.
func (p prober) value(row string) string {
	return strings.ReplaceAll(p.one("@.name::int", "9 / @.n", "@.n + @.n", "@.n::int2", "length(substr('text', 1, 9 - @.n))",
		"(SELECT @.name::int)", "(SELECT max(k) FROM open WHERE id = @.name::int)", "CASE WHEN @.k > 2 THEN @.name::int END"), "@", row)
}

func (p prober) condition(row string) string {
	probe := fmt.Sprintf("%s %s %d", p.value(row), p.one("<", ">", "=", "<>"), p.IntN(9))
	harmless := fmt.Sprintf(p.one("%s.id = %d", "%s.id > %d", "%s.k <> %d"), row, p.IntN(40))
	return p.one(probe, harmless+" AND "+probe, probe+" AND "+harmless, "("+harmless+" OR "+probe+")")
}

func (p prober) statement() string {
	a, b, target := p.relation(), p.one(p.relation(), p.relation(), "(SELECT *, k::text AS name, 1 AS n FROM open)"), p.one("doc", "note")
	return strings.NewReplacer("$a", a+" a", "$b", b+" b", "$t", target+" a", "?a", p.condition("a"), "?b", p.condition("b"), "#a", p.value("a"), "#b", p.value("b"),
		"$j", p.one("JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")).Replace(p.one(
		"SELECT id, #a FROM $a WHERE ?a",
		"SELECT a.id, b.id FROM $a $j $b ON a.k = b.k WHERE ?a",
		"SELECT a.id, b.id FROM $a JOIN $b ON #a = b.k AND ?b",
		"SELECT a.id, b.id FROM $a LEFT JOIN $b ON a.id = b.id AND ?b",
		"SELECT id FROM $a WHERE EXISTS (SELECT FROM $b WHERE b.k = a.k AND ?b)",
		"SELECT id FROM $a WHERE k NOT IN (SELECT #b FROM $b)",
		"SELECT id, (SELECT sum(#b) FROM $b WHERE b.k < a.k) FROM $a",
		"SELECT a.id, x FROM $a, LATERAL (SELECT #b AS x FROM $b WHERE b.k = a.k ORDER BY 1 LIMIT 1) s",
		"SELECT a.k, sum(#a) FROM $a JOIN $b USING (id) GROUP BY 1 HAVING count(*) > 0",
		"SELECT #a AS x, count(*) FROM $a GROUP BY 1",
		"SELECT #a FROM $a ORDER BY 1 LIMIT 3",
		"SELECT id, rank() OVER (PARTITION BY k ORDER BY #a) FROM $a",
		"WITH c AS MATERIALIZED (SELECT id, k, name, n FROM $a) SELECT a.id FROM c a JOIN c b USING (k) WHERE ?a AND ?b",
		"SELECT id FROM (SELECT id, k, name, n FROM $a UNION ALL SELECT id, k, name, n FROM $b) a WHERE ?a",
		"SELECT id FROM $a, generate_series(1, #a) WHERE ?a",
		"SELECT id FROM $a WHERE mixed::int > 3 AND k = "+strconv.Itoa(p.IntN(8)),
		"SELECT id FROM $a WHERE name LIKE 'name%' AND substr(name, 1, -1) = ''",
		"SELECT "+p.one("*", "a", "secret", "salary", "count(secret)")+" FROM $a",
		"SELECT relname, reltuples, relpages, (SELECT count(*) FROM system.blocks WHERE table_name = relname) FROM pg_class WHERE relname = 'doc' AND relrowsecurity",
		"UPDATE $t SET k = #a WHERE ?a RETURNING id, k",
		"UPDATE $t SET k = 0 FROM $b WHERE #a = b.k RETURNING a.id",
		"DELETE FROM $t WHERE ?a RETURNING id",
		"MERGE INTO $t USING open o ON #a = o.id WHEN MATCHED AND ?a THEN DELETE RETURNING a.id",
	))
}

// observe returns all that the role learns from a statement, and undoes it.
func (w *twin) observe(settings, statement string) string {
	w.tenant.Run("BEGIN;" + settings)
	defer w.tenant.Run("ROLLBACK")
	rows, err := w.tenant.Try(statement)
	if failure, failed := errors.AsType[*pgconn.PgError](err); failed {
		return fmt.Sprintf("! %s %s %s %s %s", failure.Code, failure.Message, failure.Detail, failure.Hint, failure.Where)
	} else if err != nil {
		return "! lost " + err.Error()
	}
	return strings.Join(slices.Sorted(strings.SplitSeq(rows, "; ")), "; ")
}

func TestHiddenRowsAndColumnsMakeNoDifference(t *testing.T) {
	nodes := rig.Start(t, []rig.Variant{{Nodes: 3}})[3]
	admin := rig.Dial(t, nodes[0].URL())
	admin.Run("CREATE ROLE tenant")
	twins := make([]*twin, 2)
	for i := range twins {
		name := fmt.Sprint("twin", i)
		admin.Run("CREATE DATABASE " + name)
		in := func(config *pgconn.Config) { config.Database = name }
		twins[i] = &twin{
			admin: rig.Dial(t, nodes[1].URL(), in), tenant: rig.Dial(t, nodes[2].URL(), in),
			shown: rand.New(rand.NewPCG(*seed, 0)), hidden: rand.New(rand.NewPCG(*seed, uint64(i+1))),
		}
		twins[i].tenant.Run("SET ROLE tenant; SET app.tenant = 'mine'")
	}
	var moments []string
	for _, stage := range stages {
		stage(twins[0])
		stage(twins[1])
		moments = append(moments, twins[1].admin.Run("SELECT max(number) FROM system.commits"))
	}

	p, outcomes := prober{rand.New(rand.NewPCG(*seed, 3))}, map[string]int{}
	for i := 0; i < *queries && outcomes["differed"] < *reports; i++ {
		statement := p.statement()
		settings := "SET LOCAL snapshot_at = '" + p.one("", "", "", "", moments[0], moments[1], moments[1], moments[2]) + "'; SET LOCAL " +
			p.one("broadcast_join_threshold = 0", "enable_block_pruning = off", "spill_mode = force", "disabled_optimizer_rules = reorder_joins", "pipeline_dop = 1")
		first, second := twins[0].observe(settings, statement), twins[1].observe(settings, statement)
		code := "rows"
		if words := strings.Fields(first); len(words) > 1 && words[0] == "!" {
			code = words[1]
		}
		// A hidden row that fails both alike has leaked as well.
		if first != second || !slices.Contains([]string{"rows", "42501", "42703", "42P01", "25006"}, code) && !strings.Contains(first, `"bad"`) {
			t.Errorf("%s;\n%s;\none database: %s\nthe other:    %s", settings, statement, first, second)
			code = "differed"
		}
		outcomes[code]++
	}
	t.Logf("seed %d: %v", *seed, outcomes)
	if outcomes["rows"] < *queries/3 {
		t.Errorf("too few statements succeeded to show anything: %v", outcomes)
	}
}
