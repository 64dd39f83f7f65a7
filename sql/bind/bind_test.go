package bind

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/access"
	"github.com/shoaldb/shoal/sql/catalog"
	"github.com/shoaldb/shoal/sql/function"
	_ "github.com/shoaldb/shoal/sql/function/builtin"
	"github.com/shoaldb/shoal/sql/parse"
	"github.com/shoaldb/shoal/sql/sqlerr"
	"github.com/shoaldb/shoal/sql/statement"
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

func (tables) RelationsIn(string) []catalog.Relation    { return nil }
func (tables) Routines(catalog.Name) []*catalog.Routine { return nil }

func (tables) Attached(catalog.ID) []catalog.Relation { return nil }
func (tables) ByID(catalog.ID) catalog.Relation       { return nil }

func (c tables) Relation(name catalog.Name) catalog.Relation {
	if !c.HasSchema(name.Schema) {
		return nil
	}
	return c.byName[name.Name]
}

func describe(t *testing.T, sql string) (*statement.Statement, []types.Type, error) {
	t.Helper()
	table := &catalog.Table{Header: catalog.Header{ID: 1, Name: catalog.Name{Schema: "public", Name: "t"}}}
	ctx := Context{
		Catalog: tables{byName: map[string]catalog.Relation{"t": table}}, SearchPath: func() []string { return []string{"public"} },
		Env: function.NewEnv(t.Context()), Actor: access.System,
	}
	for i, definition := range []string{"i int", "n numeric(5,2)", "v varchar(4)", "c char(3)", "a int[]"} {
		name, typeName, _ := strings.Cut(definition, " ")
		columnType, err := ParseType(ctx, typeName)
		if err != nil {
			t.Fatal(err)
		}
		table.Columns = append(table.Columns, catalog.Column{ID: catalog.ColumnID(i + 1), Name: name, Type: columnType})
	}
	parsed, err := parse.Split(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return Describe(parsed[0], ctx)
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
		bound, _, err := describe(t, sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		var columns []string
		for _, column := range bound.Columns {
			columns = append(columns, column.Name+" "+column.Type.String())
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
		"SELECT 'é', ^missing FROM t":               sqlerr.UndefinedColumn,
		"SELECT FROM t, ^missing":                   sqlerr.UndefinedTable,
		"SELECT i ^+ v FROM t":                      sqlerr.UndefinedFunction,
		"SELECT ^missing(1)":                        sqlerr.UndefinedFunction,
		"SELECT ^to_tsvector('a')":                  sqlerr.FeatureNotSupported,
		"SELECT 1 + ^'one'":                         sqlerr.InvalidTextRepresentation,
		"SELECT a^::date FROM t":                    sqlerr.CannotCoerce,
		"SELECT FROM t WHERE ^i + 1":                sqlerr.DatatypeMismatch,
		"SELECT i, 1 + ^n FROM t GROUP BY i":        sqlerr.GroupingError,
		"SELECT (SELECT ^t.n) FROM t GROUP BY i":    sqlerr.GroupingError,
		"SELECT FROM t WHERE ^rank() OVER () = 1":   sqlerr.WindowingError,
		"SELECT i FROM t UNION SELECT ^v FROM t":    sqlerr.DatatypeMismatch,
		"INSERT INTO t (i) VALUES (1, ^2)":          sqlerr.SyntaxError,
		"INSERT INTO t (i, ^missing) VALUES (1, 2)": sqlerr.UndefinedColumn,
		"SELECT ^$1, $1::int":                       sqlerr.AmbiguousParameter,
		"SELECT $2::int":                            sqlerr.IndeterminateDatatype,
	} {
		_, _, err := describe(t, strings.Replace(marked, "^", "", 1))
		if got := sqlerr.From(err); got == nil || got.Code != code || got.Offset != strings.Index(marked, "^")+1 {
			t.Errorf("%s: got %#v, want %s", marked, got, code)
		}
	}
}
