// Package random_test is differential testing. Each test generates seeded statements of one kind, runs them
// under every variant of rig.Matrix, and expects the answer of PostgreSQL if it is given one, or else of the first variant.
package random_test

import (
	"flag"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

var (
	seed     = flag.Uint64("seed", 1, "seed of the tables and statements")
	queries  = flag.Int("queries", 100, "how many statements each test generates")
	rows     = flag.Int("rows", 30, "rows of the largest table; thousands fill several batches")
	reports  = flag.Int("reports", 5, "stop after so many disagreements")
	variants = flag.String("variants", "", "`names` of the variants to run, with commas between them (default all)")
	patience = flag.Duration("patience", 10*time.Second, "pass over a query whose right answer takes longer")
	postgres = flag.String("postgres", "", "take the right answers from the PostgreSQL at this `URL`")
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestRandomQueries(t *testing.T) {
	trial := newTrial(t)
	// Whether an overflow is met depends on the order of evaluation, which SQL leaves open.
	trial.undefined = func(r rig.Result) bool { return r.Code == "22003" }
	trial.setUp(trial.createTables(*rows)...)
	for trial.more() {
		trial.compare(trial.statement())
	}
}
