package parse

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func wantUsersError(t *testing.T, sql string, err error) {
	t.Helper()
	if failure := sqlerr.From(err); failure != nil && (failure.Code == sqlerr.InternalError || failure.Offset > len(sql)+1) {
		t.Fatalf("%s at offset %d of %d: %v", failure.Code, failure.Offset, len(sql), failure)
	}
}

// Lifting only blanks: every other byte stays in its place.
func FuzzClauses(f *testing.F) {
	for _, seed := range []string{
		"CREATE TABLE t (a int) DISTRIBUTED BY HASH (a) BUCKETS 4 PROPERTIES ('x' = 'y'); SELECT 1",
		`CREATE TEMP TABLE "é" PARTITION BY LIST (a, b) DISTRIBUTED RANDOMLY AS SELECT rank() OVER (PARTITION BY a)`,
		`;EXPLAIN INSERT INTO s.partition AS p PARTITION (p1, s."P2") /* c */ (a) VALUES ($$;$$)`,
		"COPY t (a) FROM STDIN (strict, FORMAT json)", "copy t to format json",
		"create table t distributed by (", "insert into t partition", "create table t properties ('a' in ('b'))",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		statements, err := Split(sql)
		wantUsersError(t, sql, err)
		if err != nil {
			return
		}
		lifted, _ := liftClauses(sql)
		for i := range len(sql) {
			if c := lifted.blanked[i]; c != sql[i] && c != ' ' {
				t.Fatalf("%q became %q", sql, lifted.blanked)
			}
		}
		for _, statement := range statements {
			if _, err := statement.Tokens(); err != nil || statement.Tree == nil {
				t.Fatalf("%q was parsed, and does not scan: %v", statement.Text, err)
			}
		}
	})
}

// Whatever is repeated, the guard refuses it or the grammar survives it. A miss ends the process.
func FuzzDepth(f *testing.F) {
	f.Add("SELECT 1", "+1", "", "")
	f.Add("SELECT ", "(", "1", ")")
	f.Add("SELECT FROM t", " JOIN t ON a AND b", "", "")
	f.Add("SELECT 1 AS case", " UNION SELECT 1 end", "", "")
	f.Add("SELECT a", " BETWEEN b AND c IS NULL", "", "")
	f.Add("SELECT ", "CASE WHEN a THEN ", "1", " END")
	f.Add("SELECT a", "[1].b COLLATE c AT LOCAL", "", "")
	f.Fuzz(func(t *testing.T, start, opening, middle, closing string) {
		const links = 25_000 // enough to overflow the C stack
		if len(opening)+len(closing) > 32 {
			t.Skip()
		}
		// Most inputs are not SQL, which two links show.
		if _, err := Split(start + opening + opening + middle + closing + closing); err != nil {
			return
		}
		sql := start + strings.Repeat(opening, links) + middle + strings.Repeat(closing, links)
		_, err := Split(sql)
		wantUsersError(t, sql, err)
	})
}
