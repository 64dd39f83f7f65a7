package parse

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func TestDeparseKeepsTheMeaning(t *testing.T) {
	for written, want := range map[string]string{
		`select 'it''s', "Odd ""name" from s."T" x where a < 100 -- note`: `SELECT 'it''s', "Odd ""name" FROM s."T" x WHERE a < 100`,
		`SELECT (a + b) * c, $1::int[]`:                                   `SELECT (a + b) * c, $1::int[]`,
		`SELECT (NOT a) IS NULL`:                                          `SELECT (NOT a) IS NULL`,
		`SELECT (a OR b) IN (true), (a = b) BETWEEN c AND d`:              `SELECT (a OR b) IN (true), (a = b) BETWEEN c AND d`,
	} {
		parsed, err := Split(written)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := Deparse(parsed[0].Tree); got != want {
			t.Errorf("%s:\n got %s (%v)\nwant %s", written, got, err, want)
		}
	}
}

func TestDeparseTakesTheHighestTrees(t *testing.T) {
	for _, sql := range []string{
		"SELECT (NOT a) IS NULL, 1" + strings.Repeat(" + 1", maxDepth/2-1000),
		"SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", maxDepth/2-100),
		"SELECT " + strings.Repeat("(SELECT a, b OR c AND ", 900) + "1" + strings.Repeat(")", 900),
	} {
		parsed, err := Split(sql)
		if sqlerr.Is(err, sqlerr.StatementTooComplex) { // without cgo the limit is lower
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		if _, err := Deparse(parsed[0].Tree); err != nil {
			t.Errorf("%.40s: %v", sql, err)
		}
	}
	parsed, err := Split("SELECT 1" + strings.Repeat(" + 1", 3000))
	if err == nil {
		_, err = Deparse(parsed[0].Tree)
	}
	if !sqlerr.Is(err, sqlerr.StatementTooComplex) {
		t.Errorf("past the limit: %v", err)
	}
}
