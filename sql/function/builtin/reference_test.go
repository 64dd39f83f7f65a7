package builtin

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/shoaldb/shoal/sql/function"
)

var update = flag.Bool("update", false, "rewrite docs/functions.md")

const preamble = `# Functions and operators

Each behaves as the one of the same name in PostgreSQL 17; [sql.md](sql.md) lists the differences. SQL's own syntax,
such as EXTRACT, TRIM, LIKE and AT TIME ZONE, calls these. Comparisons apply to every type that has an order: see [types](types.md).

[Extensions](extensions.md) have more. Shoal adds a few calls that PostgreSQL 17 refuses:

- approx_count_distinct and last_query_id;
- min and max of any type that has an order, such as boolean, uuid, bytea and jsonb;
- jsonb_delete of an array of keys, without VARIADIC;
- trunc of an untyped argument, which is ambiguous there only because it also takes a macaddr.

This page is generated: ` + "`go test ./sql/function/builtin -update`.\n"

// section lists the overloads under each name.
func section[F function.Declared](title string, all []F, operators bool) string {
	overloads := map[string][]string{}
	for _, f := range all {
		if s := f.Declaration(); !s.Internal && s.Extension == "" && unicode.IsLetter(rune(s.Name[0])) != operators {
			overloads[s.Name] = append(overloads[s.Name], describe(s))
		}
	}
	var page strings.Builder
	fmt.Fprintf(&page, "\n## %s\n\n| Name | Arguments and result |\n| --- | --- |\n", title)
	for _, name := range slices.Sorted(maps.Keys(overloads)) {
		fmt.Fprintf(&page, "| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), strings.Join(overloads[name], "; "))
	}
	return page.String()
}

func describe(s *function.Signature) string {
	short := strings.NewReplacer(" without time zone", "", " with time zone", "tz", "double precision", "float8")
	args := make([]string, len(s.Args))
	for i, arg := range s.Args {
		args[i] = arg.String()
	}
	if s.Variadic {
		args = append(args, "...")
	}
	return short.Replace(fmt.Sprintf("(%s) → %s", strings.Join(args, ", "), s.Result))
}

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../../docs/functions.md"
	page := preamble + section("Operators", function.Scalars.All(), true) + section("Functions", function.Scalars.All(), false) +
		section("Aggregates", function.Aggregates.All(), false) + section("Set-returning functions", function.Sets.All(), false)
	if *update {
		if err := os.WriteFile(path, []byte(page), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(path); err != nil || string(written) != page {
		t.Errorf("docs/functions.md is out of date (%v): run go test ./sql/function/builtin -update", err)
	}
}
