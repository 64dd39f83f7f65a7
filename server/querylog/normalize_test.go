package querylog

import "testing"

func TestNormalize(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT 1": "SELECT $1",
		"select a1, 'it''s', E'\\'', 1.5e-3 FROM t2 /* 7 */ -- 8":              "select a1, $1, $2, $3 FROM t2 /* 7 */ -- 8",
		`SELECT "1", $x$'$x$, n-1 FROM t WHERE a = -5 AND b = $2`:              `SELECT "1", $3, n-$4 FROM t WHERE a = $5 AND b = $2`,
		"SELECT a, f(b, 2) FROM t GROUP BY 1, 2 ORDER BY g(a, 3), 2 LIMIT 9":   "SELECT a, f(b, $1) FROM t GROUP BY 1, 2 ORDER BY g(a, $2), 2 LIMIT $3",
		"SELECT rank() OVER (ORDER BY a), 4 WHERE b IS NOT TRUE AND c = false": "SELECT rank() OVER (ORDER BY a), $1 WHERE b IS NOT TRUE AND c = $2",
		"CREATE TABLE t (s varchar(10) DEFAULT 'x')":                           "CREATE TABLE t (s varchar(10) DEFAULT 'x')",
		"INSERT INTO t VALUES (1, 'cut sho":                                    "INSERT INTO t VALUES ($1, $2",
	} {
		if got := Normalize(text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestFingerprint(t *testing.T) {
	const text = "SELECT a FROM t WHERE b = 1 ORDER BY 1"
	for other, same := range map[string]bool{
		"select A\n from T /* x */ where b='two' order by 1": true,
		"SELECT a FROM t WHERE b = -1 ORDER BY 1":            true,
		"SELECT a FROM t WHERE b = 1 ORDER BY 2":             false,
		`SELECT "A" FROM t WHERE b = 1 ORDER BY 1`:           false,
		"SELECT a FROM t WHERE b = c ORDER BY 1":             false,
	} {
		if (Fingerprint(other) == Fingerprint(text)) != same {
			t.Errorf("%s: want the same fingerprint: %v", other, same)
		}
	}
}

// These see every text that a client sends, whether or not it parses.
func FuzzAnyText(f *testing.F) {
	for _, seed := range []string{"select -", "select $", "select e'\\", "/* /*", "$a$ password '", "select -1e+", "select $$password='$$"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Fingerprint(Normalize(text))
		if at := SecretAt(text); at >= len(text) {
			t.Errorf("the secret starts at %d", at)
		}
	})
}
