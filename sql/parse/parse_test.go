package parse

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/sql/sqlerr"
)

func TestSplit(t *testing.T) {
	statements, err := Split(" SELECT ';' ;; /* ; */ SELECT $$é;$$\n;SHOW all ")
	if err != nil {
		t.Fatal(err)
	}
	var texts []string
	for _, statement := range statements {
		texts = append(texts, statement.Text)
	}
	if want := []string{"SELECT ';'", "/* ; */ SELECT $$é;$$", "SHOW all"}; !slices.Equal(texts, want) {
		t.Errorf("got %q, want %q", texts, want)
	}
}

// A caret marks where the error should point.
func TestErrors(t *testing.T) {
	for marked, code := range map[string]sqlerr.Code{
		"SELECT 'éé', ^FROM":                          sqlerr.SyntaxError,
		"SELECT 1 +^":                                 sqlerr.SyntaxError,
		"SELECT 1; SELECT ^'open":                     sqlerr.SyntaxError,
		"SELECT 1::float(^54)":                        sqlerr.InvalidParameterValue,
		"SELECT '\xc3('":                              sqlerr.CharacterNotInRepertoire,
		"SELECT 1\x00; DROP TABLE t":                  sqlerr.CharacterNotInRepertoire,
		"INSERT INTO t PARTITION ^p":                  sqlerr.SyntaxError,
		"SELECT f() OVER (ROWS ^UNBOUNDED FOLLOWING)": sqlerr.WindowingError,
		`CREATE TABLE t (a int) DISTRIBUTED BY ("é") BUCKETS ^many`:   sqlerr.SyntaxError,
		`CREATE TABLE t (a int) DISTRIBUTED BY ("é", ^)`:              sqlerr.SyntaxError,
		`CREATE TABLE t (a int) DISTRIBUTED BY ("é") BUCKETS 2 ^junk`: sqlerr.SyntaxError,
		`CREATE TABLE t (a int) ^PROPERTIES ('a' < 'b')`:              sqlerr.SyntaxError,
	} {
		_, err := Split(strings.Replace(marked, "^", "", 1))
		if got := sqlerr.From(err); got == nil || got.Code != code || got.Offset != strings.Index(marked, "^")+1 {
			t.Errorf("%s: got %#v, want %s", marked, got, code)
		}
	}
}

func TestChainsAreRefused(t *testing.T) {
	const links = 25_000 // enough to overflow the C stack
	for _, chain := range [][2]string{
		{"SELECT 1", "+1"},
		{"SELECT 1", "::int"},
		{"SELECT t.and", "+t.and"},
		{"SELECT 1", " BETWEEN 1 AND 2 IS TRUE"},
		{"SELECT 1", "+CASE WHEN a THEN 1 END"},
		{"SELECT 1, 2", " UNION SELECT 1, 2"},
		{"SELECT FROM t", " JOIN t ON a AND b"},
		{"SELECT ", "("},
	} {
		if _, err := Split(chain[0] + strings.Repeat(chain[1], links)); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
			t.Errorf("%q: got %v", chain, err)
		}
	}
	nested := strings.Repeat("(", 50) + "1" + strings.Repeat(strings.Repeat("+1", 500)+")", 50)
	if _, err := Split("SELECT " + nested); !sqlerr.Is(err, sqlerr.StatementTooComplex) {
		t.Errorf("chains within chains: got %v", err)
	}
}

func TestFlatListsAreAllowed(t *testing.T) {
	for _, list := range [][3]string{
		{"SELECT 1 IN (0", ",-1", ")"},
		{"VALUES (0)", ",(1+1)", ""},
		{"SELECT a = 0", " OR a BETWEEN 1 AND 2", ""},
		{"SELECT CASE", " WHEN a THEN -1", " END"},
		{"", "SELECT 1+1;", ""},
	} {
		if _, err := Split(list[0] + strings.Repeat(list[1], 2*maxDepth) + list[2]); err != nil {
			t.Errorf("%q: %v", list, err)
		}
	}
}

func TestClausesGoToTheirStatements(t *testing.T) {
	statements, err := Split(`CREATE TABLE distributed (properties int);
		CREATE TABLE t PARTITION BY LIST (a, b) DISTRIBUTED BY HASH (a) BUCKETS 4 PROPERTIES ('x' = 'y') AS SELECT rank() OVER (PARTITION BY a);
		EXPLAIN INSERT INTO s.partition AS p PARTITION (p1, s."P2") (a) VALUES (1)`)
	if err != nil {
		t.Fatal(err)
	}
	plain, create, insert := statements[0].Clauses, statements[1].Clauses, statements[2].Clauses
	var options []string
	for _, option := range create.Options {
		options = append(options, option.GetDefElem().Defname)
	}
	if plain.Options != nil || !slices.Equal(options, []string{"distributed_by", "buckets", "x"}) ||
		len(create.PartitionBy.GetPartParams()) != 2 || len(insert.Partitions) != 2 {
		t.Errorf("got %v, %v and %v", plain, create, insert)
	}
}

func TestEqualIgnoresLocations(t *testing.T) {
	s, err := Split("SELECT f(a, 1); select  F(a,1); SELECT f(a, 2)")
	if err != nil || !Equal(s[0].Tree, s[1].Tree) || Equal(s[0].Tree, s[2].Tree) {
		t.Errorf("the first two alone should be equal (%v)", err)
	}
}

// The WebAssembly build has less stack than the limit allows for, and must survive running out.
func TestTheParserOutlivesItsDeepestStatements(t *testing.T) {
	for !Ready() { // so that every statement goes to the same instance
		time.Sleep(10 * time.Millisecond)
	}
	nested := "SELECT " + strings.Repeat("(SELECT a, b OR c AND ", 900) + "1" + strings.Repeat(")", 900)
	for _, sql := range append(slices.Repeat([]string{"SELECT 1" + strings.Repeat("+1", maxDepth-100)}, 11), nested) {
		if _, err := Split(sql); err != nil && !sqlerr.Is(err, sqlerr.StatementTooComplex) {
			t.Fatalf("%.40s: %v", sql, err)
		}
		if statements, err := Split("SELECT 1" + strings.Repeat("+1", 500)); err != nil || len(statements) != 1 {
			t.Fatalf("afterwards: %v", err)
		}
	}
}
