package ddl_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/authorize"
	"github.com/shoaldb/shoal/sql/bind"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/ddl"
	"github.com/shoaldb/shoal/sql/function"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
)

func (d *database) context() bind.Context {
	actor := access.Actor{Catalog: d, ID: access.BootstrapSuperuser, Database: databaseID}
	path := func() []string { return []string{"public"} }
	return bind.Context{Catalog: d, SearchPath: path, Env: function.NewEnv(d.t.Context()), Actor: actor, Host: d, Define: ddl.Bind}
}

func (d *database) bind(sql string) (*statement.Statement, error) {
	parsed, err := parse.Split(sql)
	if err != nil {
		return nil, err
	}
	return bind.Bind(parsed[0], d.context())
}

// apply returns the statement's steps in words.
func (d *database) apply(sql string) string {
	d.t.Helper()
	stmt, err := d.bind(sql)
	if err == nil {
		err = authorize.Statement(d.context().Actor, stmt)
	}
	if err != nil {
		d.t.Fatalf("%s: %v", sql, err)
	}
	var words []string
	for _, step := range stmt.Steps {
		word := reflect.TypeOf(step).Elem().Name()
		switch step := step.(type) {
		case *statement.Create:
			word += " " + step.Relation.Describe().Name.Name
			d.put(step.Relation)
		case *statement.Replace:
			word += " " + step.Relation.Describe().Name.Name
			d.put(step.Relation)
		case *statement.Query:
			if step.Violation != nil {
				word = "Refuse " + string(step.Violation.Code)
			}
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}

func (d *database) spelledView(name string) string {
	return d.spelled(name).(*catalog.View).Query
}

func TestAStatementIsEditsAndThenPlans(t *testing.T) {
	for sql, want := range map[string]string{
		"CREATE TABLE u (id serial)":                            "Create u_id_seq, Create u, Replace u_id_seq",
		"CREATE TABLE IF NOT EXISTS t ()":                       "",
		"CREATE TABLE u AS SELECT * FROM t":                     "Create u, Query",
		"ALTER TABLE t ADD m int DEFAULT 1":                     "Replace t",
		"ALTER TABLE t ADD m float8 DEFAULT random()":           "Truncate, Replace t, Query",
		"ALTER TABLE t ALTER n SET NOT NULL, ADD CHECK (n > 0)": "Replace t, Refuse 23502, Refuse 23514",
		"ALTER TABLE t ADD CHECK (n > 0) NOT VALID":             "Replace t",
		"ALTER TABLE t RENAME n TO m":                           "Replace t",
		"ALTER TABLE t DROP n CASCADE":                          "Drop, Replace t",
	} {
		d := newDatabase(t, "CREATE TABLE t (n bigint)", "CREATE VIEW v AS SELECT * FROM t")
		if got := d.apply(sql); got != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestAViewIsSpelledWithTheNamesOfToday(t *testing.T) {
	for _, c := range []struct{ query, change, want string }{
		{"SELECT * FROM t", "ALTER TABLE t ADD c int", "SELECT t.a, t.b FROM public.t"},
		{"SELECT a FROM t WHERE b > 0", "ALTER TABLE t RENAME a TO z", "SELECT t.z AS a FROM public.t WHERE t.b > 0"},
		{"SELECT t.a FROM t", "ALTER TABLE t RENAME TO u", "SELECT u.a FROM public.u"},
		{"SELECT a FROM t NATURAL JOIN other", "ALTER TABLE other ADD b int", "SELECT a FROM public.t JOIN public.other USING (a)"},
	} {
		d := newDatabase(t, "CREATE TABLE t (a int, b int)", "CREATE TABLE other (a int)", "CREATE VIEW v AS "+c.query, c.change)
		if got := d.spelledView("v"); got != c.want {
			t.Errorf("%s after %s:\n got %s\nwant %s", c.query, c.change, got, c.want)
		}
	}
}

func TestSQLOfFormat1IsResolvedBeforeItsNamesChange(t *testing.T) {
	d := newDatabase(t, "CREATE TABLE t (a int CHECK (a > 0))", "CREATE VIEW v AS SELECT a FROM t", "CREATE INDEX x ON t ((a + 1))")
	for _, name := range []string{"t", "v", "x"} {
		d.put(d.spelled(name))
	}
	if got, want := d.apply("ALTER TABLE t RENAME a TO b"), "Replace t, Replace v, Replace x"; got != want {
		t.Errorf("the first rename is %s, want %s", got, want)
	}
	if got, want := d.apply("ALTER TABLE t RENAME b TO c"), "Replace t"; got != want {
		t.Errorf("the second rename is %s, want %s", got, want)
	}
	check := d.spelled("t").(*catalog.Table).Constraints[0].Condition
	if got, want := check+"; "+d.spelledView("v"), "c > 0; SELECT t.c AS a FROM public.t"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A caret marks where the error should point.
func TestErrorPositions(t *testing.T) {
	d := newDatabase(t)
	for marked, code := range map[string]sqlerr.Code{
		"CREATE VIEW w AS SELECT ^$1":                     sqlerr.UndefinedParameter,
		"CREATE TABLE u (i int, j int DEFAULT ^i)":        sqlerr.FeatureNotSupported,
		"CREATE TABLE u (i int CHECK (^j > 0))":           sqlerr.UndefinedColumn,
		"CREATE TABLE u (i int) WITH (buckets = 2)":       sqlerr.InvalidTableDefinition,
		"CREATE TABLE u (i int) DISTRIBUTED BY (missing)": sqlerr.UndefinedColumn,
	} {
		_, err := d.bind(strings.Replace(marked, "^", "", 1))
		if got := sqlerr.From(err); got == nil || got.Code != code || got.Offset != strings.Index(marked, "^")+1 {
			t.Errorf("%s: got %#v, want %s", marked, got, code)
		}
	}
}

func TestLayoutSpellings(t *testing.T) {
	const want = "{[1 0] 4 g} list [a] true []"
	for _, sql := range []string{
		`CREATE TABLE u (a int, "B" int) PARTITION BY LIST (a) DISTRIBUTED BY HASH ("B", A) BUCKETS 4 PROPERTIES ('colocate_with' = 'g', 'auto_partition' = 'true')`,
		`CREATE TABLE u (a int, "B" int) PARTITION BY LIST (a) WITH (distributed_by = '"B", a', buckets = 4, colocate_with = g, auto_partition)`,
		`CREATE TABLE u PARTITION BY LIST (a) DISTRIBUTED BY ("B", a) WITH (buckets = 4, colocate_with = 'g', auto_partition = on) AS SELECT 1 a, 2 "B"`,
	} {
		table := newDatabase(t, sql).named("u").(*catalog.Table)
		if got := fmt.Sprint(table.Distribution, table.Partitioning.Strategy, []string{table.DescribeKeyPart(table.Partitioning.Key[0])}, table.Partitioning.Automatic, table.Partitioning.Partitions); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}
