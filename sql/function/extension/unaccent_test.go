package extension

import (
	"flag"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
)

var (
	postgres = flag.String("postgres", "", "URL of a PostgreSQL database in which the extension unaccent can be created")
	record   = flag.Bool("record", false, "rewrite unaccent.txt from it")
)

func TestUnaccentAgainstPostgreSQL(t *testing.T) {
	if *postgres == "" {
		t.Skip("needs -postgres")
	}
	conn, err := pgx.Connect(t.Context(), *postgres)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	results, err := conn.PgConn().Exec(t.Context(), `BEGIN; CREATE EXTENSION IF NOT EXISTS unaccent;
		SELECT string_agg(chr(n) || unaccent(chr(n)) || E'\n', '' ORDER BY n) FROM generate_series(1, 131071) n
		WHERE CASE WHEN n NOT BETWEEN 55296 AND 57343 THEN unaccent(chr(n)) <> chr(n) END; ROLLBACK`).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if rules := results[2].Rows[0][0]; *record {
		if err := os.WriteFile("unaccent.txt", rules, 0o666); err != nil {
			t.Fatal(err)
		}
	} else if string(rules) != unaccentRules {
		t.Error("unaccent.txt differs from what PostgreSQL does; -record rewrites it")
	}
}
