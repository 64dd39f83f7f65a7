package server_test

import (
	"flag"

	"github.com/jackc/pgx/v5"

	"fmt"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/server"
)

var (
	sortedNames  = flag.Int("names", 10_000_000, "how many names BenchmarkCollatedSort sorts")
	sortPostgres = flag.String("sort-postgres", "", "URL of a PostgreSQL that BenchmarkCollatedSort also times")
)

func TestDatabaseHasItsOwnCollation(t *testing.T) {
	node := start(t, server.Config{})
	first := connect(t, node.URL())
	first.expect(`create database swedish locale_provider icu icu_locale 'sv-SE'`, "")
	first.expect(`create database english locale 'en_US.UTF-8'`, "")
	first.expect(`create database nowhere locale 'english'`, "42809")
	first.expect(`select string_agg(coalesce(datlocale, datcollate), ' ' order by datname) from pg_database`, "en_US.UTF-8 C.UTF-8 sv-SE")
	for database, want := range map[string]string{"shoal": "B a z ä", "english": "a ä B z", "swedish": "a B z ä"} {
		config := first.Config()
		config.Database = database
		c := client{t, must(pgx.ConnectConfig(t.Context(), config))}
		c.expect(`create table t (usual text, bytes text collate "C"); insert into t select s, s from unnest('{z,ä,B,a}'::text[]) s`, "")
		c.expect(`select string_agg(usual, ' ' order by usual) from t`, want)
		c.expect(`select string_agg(bytes, ' ' order by bytes collate "default") from t`, want)
		c.expect(`select string_agg(bytes, ' ' order by bytes || usual) from t`, "B a z ä")
		c.expect(`create table by_bytes (s text collate "C") partition by range (s)`, "")
		c.expect(`create table by_usual (s text) partition by range (s)`, map[bool]string{false: "0A000"}[database == "shoal"])
		if err := c.Close(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

// BenchmarkCollatedSort sorts names of two words, a third of which have accents, and fetches the last.
func BenchmarkCollatedSort(b *testing.B) {
	const syllables = `'{an,be,chi,do,el,fa,gu,ha,is,jo,ka,li,mü,no,or,pe,qui,ré,sa,to,ul,vi,wa,xe,ya,zo,ber,son,ton,man,ric,lin}'::text[]`
	word := func(shifts ...int) string {
		parts := make([]string, len(shifts))
		for i, shift := range shifts {
			parts[i] = fmt.Sprintf("(%s)[1 + (h >> %d & 31)::int]", syllables, shift)
		}
		return "initcap(" + strings.Join(parts, " || ") + ")"
	}
	servers := map[string]string{"shoal": start(b, server.Config{}).URL(), "postgres": *sortPostgres}
	for _, name := range []string{"shoal", "postgres"} {
		if servers[name] == "" {
			continue
		}
		c := connect(b, servers[name])
		c.expect(fmt.Sprintf(`create table sorted_names as select %s || ' ' || %s as name
			from (select n * 2654435761::bigint %% 1073741827 as h from generate_series(1, %d) n) s; analyze sorted_names`, word(0, 5, 10), word(15, 20, 25), *sortedNames), "")
		c.expect(`set work_mem = '2GB'`, "")
		for _, collation := range []string{"C", "en-US-x-icu"} {
			b.Run(name+"/"+collation, func(b *testing.B) {
				for b.Loop() {
					if last := c.ask(fmt.Sprintf(`select name from sorted_names order by name collate "%s" offset %d`, collation, *sortedNames-1)); !strings.HasPrefix(last, "Zo") {
						b.Fatalf("the last name is %q", last)
					}
				}
			})
		}
		c.expect(`drop table sorted_names`, "")
	}
}
