// Package random_test runs seeded random queries under every variant of rig.Matrix,
// and expects the answer of the first variant, or of PostgreSQL if it is given one.
package random_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the tables and queries")
	queries  = flag.Int("queries", 100, "how many queries to run")
	rows     = flag.Int("rows", 30, "rows of the largest table; thousands fill several batches")
	reports  = flag.Int("reports", 5, "stop after so many disagreements")
	variants = flag.String("variants", "", "`names` of the variants to run, with commas between them (default all)")
	patience = flag.Duration("patience", 10*time.Second, "pass over a query whose right answer takes longer")
	postgres = flag.String("postgres", "", "take the right answers from the PostgreSQL at this `URL`")
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestRandomQueries(t *testing.T) {
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}
	setup := g.createTables(*rows)
	clusters := rig.Start(t)
	var sessions []*rig.Session
	for _, variant := range rig.Matrix {
		if *variants == "" || slices.Contains(strings.Split(*variants, ","), variant.Name) {
			sessions = append(sessions, clusters.Connect(t, variant))
		}
	}
	if *postgres != "" {
		sessions = slices.Insert(sessions, 0, rig.ConnectPostgres(t, *postgres))
		sessions[0].Must(t, "SET jit = off")
	}
	for _, session := range sessions {
		for _, statement := range setup {
			session.Must(t, statement)
		}
		session.Must(t, "SET statement_timeout = '30s'")
	}
	// A query that is merely large is passed over.
	sessions[0].Must(t, "SET statement_timeout = "+strconv.Itoa(int(patience.Milliseconds())))
	compared, found := 0, 0
	for n := 0; n < *queries && found < *reports; n++ {
		query := g.statement()
		want := sessions[0].Run(query.String(), "")
		if !isExcused(want) {
			compared++
			if !agree(t, query, want, sessions[0], sessions[1:]) {
				found++
			}
		}
	}
	t.Logf("seed %d: compared %d queries, of which %d disagreed", *seed, compared, found)
	if found > 0 {
		t.Logf("the tables:\n%s;", strings.Join(setup, ";\n"))
	} else if compared < *queries/2 {
		t.Error("too many queries were refused")
	}
}

// isExcused reports whether a result cannot be the reference: the query was refused, or
// met an overflow that another order of evaluation might not. A crash is no excuse.
func isExcused(r rig.Result) bool { return r.Code != "" && !isCrash(r) }

func isCrash(r rig.Result) bool { return r.Code == "lost" || strings.HasPrefix(r.Code, "XX") }

func differs(got, want rig.Result) bool {
	const overflow, unsupported = "22003", "0A000"
	return isCrash(got) || got.Code != overflow && got.Code != unsupported && !got.Equal(want)
}

// agree reports the first session that answers differently, with the query shrunk.
func agree(t *testing.T, query *piece, want rig.Result, reference *rig.Session, others []*rig.Session) bool {
	for _, other := range others {
		got := other.Run(query.String(), "")
		if !differs(got, want) {
			continue
		}
		stillFails := func() bool {
			expected := reference.Run(query.String(), "")
			if isExcused(expected) {
				return false
			}
			actual := other.Run(query.String(), "")
			if actual.Code != got.Code || !differs(actual, expected) {
				return false
			}
			got, want = actual, expected
			return true
		}
		for slow := got.Code == "57014"; !slow && !other.Lost() && query.shrink(stillFails); {
		}
		t.Errorf("\n%v;\n%s has %d rows:\n%v%s has %d rows:\n%v", query,
			other.Name(), len(got.Rows), excerpt(got, want), reference.Name(), len(want.Rows), excerpt(want, got))
		if other.Lost() {
			t.FailNow()
		}
		return false
	}
	return true
}

// excerpt keeps a few rows of r, from where it departs from other.
func excerpt(r, other rig.Result) rig.Result {
	const shown = 4
	from := 0
	for from < min(len(r.Rows), len(other.Rows)) && r.Rows[from] == other.Rows[from] {
		from++
	}
	r.Rows = r.Rows[from:min(from+shown, len(r.Rows))]
	return r
}
