package bind

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/value/types"
)

// These tests cover what the scripts in tests/sql cannot see. Their values are PostgreSQL 17's.

// tables is a catalog of one schema.
type tables struct {
	catalog.Catalog
	byName map[string]catalog.Relation
}

func (c tables) HasSchema(name string) bool            { return name == "public" }
func (c tables) Contents(catalog.ID) *catalog.Contents { return &catalog.Contents{} }

func (tables) RelationsIn(string) []catalog.Relation  { return nil }
func (tables) Attached(catalog.ID) []catalog.Relation { return nil }
func (tables) ByID(catalog.ID) catalog.Relation       { return nil }

func (c tables) Relation(name catalog.Name) catalog.Relation {
	if !c.HasSchema(name.Schema) {
		return nil
	}
	return c.byName[name.Name]
}

func describe(t *testing.T, sql string) (Statement, []types.Type, error) {
	t.Helper()
	known := tables{byName: map[string]catalog.Relation{}}
	ctx := Context{Catalog: known, SearchPath: func() []string { return []string{"public"} }, Env: function.NewEnv(t.Context())}
	parsed, err := parse.Split(sql + "\n; CREATE TABLE t (i int, n numeric(5,2), v varchar(4), c char(3), a int[])")
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	create, err := Bind(parsed[1], ctx)
	if err != nil {
		t.Fatal(err)
	}
	known.byName["t"] = create.(*CreateTable).Table
	return Describe(parsed[0], ctx)
}

func mustDescribe[S Statement](t *testing.T, sql string) S {
	t.Helper()
	bound, _, err := describe(t, sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return bound.(S)
}

func TestResultColumns(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT 1, 'a', NULL, -i, true::text, i::text FROM t":                        "?column? integer, ?column? text, ?column? text, ?column? integer, text text, i text",
		"SELECT coalesce(n, n), coalesce(n, 0), nullif(n, 1), min(n) OVER () FROM t": "coalesce numeric(5,2), coalesce numeric, nullif numeric(5,2), min numeric",
		"SELECT CASE WHEN true THEN v ELSE v END, CASE WHEN true THEN v END FROM t":  "v character varying(4), case character varying",
		"SELECT (SELECT n FROM t), EXISTS (SELECT), a[1], ARRAY[v] FROM t":           "n numeric(5,2), exists boolean, a integer, array character varying(4)[]",
		"SELECT n, v FROM t UNION SELECT n, 'a' FROM t":                              "n numeric(5,2), v character varying",
		"SELECT max(v), max(c), sum(i), avg(i), current_date FROM t":                 "max text, max character, sum bigint, avg numeric, current_date date",
		"SELECT * FROM generate_series(1, 2) g, unnest(ARRAY[1.5]) WITH ORDINALITY":  "g integer, unnest numeric, ordinality bigint",
	} {
		query := mustDescribe[*Select](t, sql).Query
		var columns []string
		for i, column := range query.Root.Columns() {
			columns = append(columns, query.Names[i]+" "+column.Type.String())
		}
		if got := strings.Join(columns, ", "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestParameterTypes(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT $1, $2 + 1, $3 = 1.5, length($4)":                   "[text integer numeric text]",
		"SELECT FROM t WHERE v = $1 AND c = $2 AND i = ANY ($3)":    "[text character integer[]]",
		"SELECT FROM t WHERE i IN ($1, $2) OR $1 IS NULL LIMIT $3":  "[integer integer bigint]",
		"INSERT INTO t VALUES ($1, $2, $3)":                         "[integer numeric character varying]",
		"INSERT INTO t (a, i) SELECT $1, $2":                        "[integer[] integer]",
		"SELECT $1 UNION SELECT 1":                                  "[integer]",
		"SELECT sum(i) OVER (ORDER BY i RANGE $1 PRECEDING) FROM t": "[integer]",
	} {
		if _, got, err := describe(t, sql); fmt.Sprint(got) != want {
			t.Errorf("%s: got %v (%v), want %s", sql, got, err, want)
		}
	}
}

// A caret marks where the error should point.
func TestErrorPositions(t *testing.T) {
	for marked, code := range map[string]sqlerr.Code{
		"SELECT 'é', ^missing FROM t":                     sqlerr.UndefinedColumn,
		"SELECT FROM t, ^missing":                         sqlerr.UndefinedTable,
		"SELECT i ^+ v FROM t":                            sqlerr.UndefinedFunction,
		"SELECT ^missing(1)":                              sqlerr.UndefinedFunction,
		"SELECT ^to_tsvector('a')":                        sqlerr.FeatureNotSupported,
		"SELECT 1 + ^'one'":                               sqlerr.InvalidTextRepresentation,
		"SELECT a^::date FROM t":                          sqlerr.CannotCoerce,
		"SELECT FROM t WHERE ^i + 1":                      sqlerr.DatatypeMismatch,
		"SELECT i, 1 + ^n FROM t GROUP BY i":              sqlerr.GroupingError,
		"SELECT (SELECT ^t.n) FROM t GROUP BY i":          sqlerr.GroupingError,
		"SELECT FROM t WHERE ^rank() OVER () = 1":         sqlerr.WindowingError,
		"SELECT i FROM t UNION SELECT ^v FROM t":          sqlerr.DatatypeMismatch,
		"INSERT INTO t (i) VALUES (1, ^2)":                sqlerr.SyntaxError,
		"INSERT INTO t (i, ^missing) VALUES (1, 2)":       sqlerr.UndefinedColumn,
		"SELECT ^$1, $1::int":                             sqlerr.AmbiguousParameter,
		"SELECT $2::int":                                  sqlerr.IndeterminateDatatype,
		"CREATE VIEW w AS SELECT ^$1":                     sqlerr.UndefinedParameter,
		"CREATE TABLE u (i int, j int DEFAULT ^i)":        sqlerr.FeatureNotSupported,
		"CREATE TABLE u (i int) WITH (buckets = 2)":       sqlerr.InvalidTableDefinition,
		"CREATE TABLE u (i int) DISTRIBUTED BY (missing)": sqlerr.UndefinedColumn,
	} {
		_, _, err := describe(t, strings.Replace(marked, "^", "", 1))
		if got := sqlerr.From(err); got == nil || got.Code != code || got.Offset != strings.Index(marked, "^")+1 {
			t.Errorf("%s: got %#v, want %s", marked, got, code)
		}
	}
}

func TestViewText(t *testing.T) {
	for sql, want := range map[string]string{
		`CREATE VIEW w AS SELECT s . *, count(*) FROM (SELECT i FROM t) s GROUP BY 1 -- note`: `SELECT s.i, count(*) FROM (SELECT i FROM public.t) s GROUP BY 1`,
		`CREATE VIEW w AS WITH t AS (SELECT 1 x) SELECT * FROM t JOIN t u USING (x)`:          `WITH t AS (SELECT 1 x) SELECT x FROM t JOIN t u USING (x)`,
		`CREATE VIEW w (p) AS SELECT * FROM (SELECT 1 x, 2 x) s`:                              `SELECT p, x FROM (SELECT * FROM (SELECT 1 x, 2 x) s) w(p, x)`,
	} {
		if got := mustDescribe[*CreateView](t, sql).View.Query; got != want {
			t.Errorf("%s:\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestLayoutSpellings(t *testing.T) {
	const want = "{[1 0] 4 g} {1 [0] true []}"
	for _, sql := range []string{
		`CREATE TABLE u (a int, "B" int) PARTITION BY LIST (a) DISTRIBUTED BY HASH ("B", A) BUCKETS 4 PROPERTIES ('colocate_with' = 'g', 'auto_partition' = 'true')`,
		`CREATE TABLE u (a int, "B" int) PARTITION BY LIST (a) WITH (distributed_by = '"B", a', buckets = 4, colocate_with = g, auto_partition)`,
		`CREATE TABLE u PARTITION BY LIST (a) DISTRIBUTED BY ("B", a) WITH (buckets = 4, colocate_with = 'g', auto_partition = on) AS SELECT 1 a, 2 "B"`,
	} {
		table := mustDescribe[*CreateTable](t, sql).Table
		if got := fmt.Sprint(table.Distribution, table.Partitioning); got != want {
			t.Errorf("%s: got %s, want %s", sql, got, want)
		}
	}
}
