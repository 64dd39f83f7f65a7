package parse

import "testing"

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
