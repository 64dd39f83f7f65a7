package random_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shoaldb/shoal/tests/rig"
)

const (
	unsupported = "0A000"
	timedOut    = "57014"
)

// trial is one test's run: a generator, the sessions that must agree, and the tally.
// Results agree in their rows, column names and types, command tags and SQLSTATEs.
type trial struct {
	*generator
	t         *testing.T
	reference *rig.Session
	others    []*rig.Session
	// undefined tells the results, on either side, that SQL does not promise. By default there are none.
	undefined func(rig.Result) bool
	// excused tells the pairs of differing results that may both be right. By default there are none.
	excused func(got, want rig.Result) bool
	// sameRows is slices.Equal of the rows by default.
	sameRows func(got, want rig.Result) bool
	// sameColumn is == by default.
	sameColumn func(got, want rig.Column) bool

	setup []string
	tally [verdicts]int
}

// verdict is how one statement came out.
type verdict int

const (
	agreed     verdict = iota
	passedOver         // there was no right answer to compare with
	refused            // Shoal said 0A000
	disagreed
	verdicts
)

func newTrial(t *testing.T) *trial {
	var chosen []rig.Variant
	for _, variant := range rig.Matrix {
		if *variants == "" || slices.Contains(strings.Split(*variants, ","), variant.Name) {
			chosen = append(chosen, variant)
		}
	}
	return newTrialOf(t, chosen)
}

func newTrialOf(t *testing.T, chosen []rig.Variant) *trial {
	clusters := rig.Start(t, chosen)
	var sessions []*rig.Session
	if *postgres != "" {
		sessions = append(sessions, rig.ConnectPostgres(t, *postgres))
		sessions[0].Must(t, "SET jit = off")
	}
	for _, variant := range chosen {
		session := clusters.Connect(t, variant)
		session.Must(t, "SET statement_timeout = '30s'")
		sessions = append(sessions, session)
	}
	tr := &trial{
		generator:  &generator{Rand: rand.New(rand.NewPCG(*seed, 0))},
		t:          t,
		reference:  sessions[0],
		others:     sessions[1:],
		undefined:  func(rig.Result) bool { return false },
		sameRows:   func(got, want rig.Result) bool { return slices.Equal(got.Rows, want.Rows) },
		sameColumn: func(got, want rig.Column) bool { return got == want },
		excused:    func(_, _ rig.Result) bool { return false },
	}
	tr.limitReference(*patience)
	t.Cleanup(tr.report)
	return tr
}

func (tr *trial) limitReference(timeout time.Duration) {
	tr.reference.Must(tr.t, fmt.Sprint("SET statement_timeout = ", timeout.Milliseconds()))
}

// setUp runs statements that must succeed on every session.
func (tr *trial) setUp(statements ...string) {
	tr.t.Helper()
	tr.setup = append(tr.setup, statements...)
	tr.limitReference(0)
	defer tr.limitReference(*patience)
	for _, session := range append([]*rig.Session{tr.reference}, tr.others...) {
		for _, statement := range statements {
			session.Must(tr.t, statement)
		}
	}
}

func (tr *trial) statements() (count int) {
	for _, n := range tr.tally {
		count += n
	}
	return count
}

// more reports whether the test should generate another statement.
func (tr *trial) more() bool { return tr.statements() < *queries && tr.tally[disagreed] < *reports }

func (tr *trial) report() {
	tr.t.Logf("seed %d: %d statements: %d agreed, %d refused with 0A000, %d passed over, %d disagreed",
		*seed, tr.statements(), tr.tally[agreed], tr.tally[refused], tr.tally[passedOver], tr.tally[disagreed])
	if tr.tally[disagreed] > 0 {
		tr.t.Logf("the set-up:\n%s;", strings.Join(tr.setup, ";\n"))
	} else if tr.tally[agreed] < tr.statements()/2 {
		tr.t.Error("too few statements were compared")
	}
}

func isCrash(r rig.Result) bool { return r.Code == "lost" || strings.HasPrefix(r.Code, "XX") }

// judge compares one session's result with the reference's. Nothing excuses a crash.
func (tr *trial) judge(got, want rig.Result) verdict {
	switch {
	case isCrash(got):
		return disagreed
	case want.Code == timedOut || want.Code == unsupported || tr.undefined(want) || tr.undefined(got):
		return passedOver
	case strings.HasPrefix(want.Code, "XX"): // a fault of PostgreSQL's own, as when jsonb_set_lax reads freed memory
		return passedOver
	case got.Code == unsupported:
		return refused
	case got.Code == want.Code && got.Tag == want.Tag && slices.EqualFunc(got.Columns, want.Columns, tr.sameColumn) && tr.sameRows(got, want):
		return agreed
	case tr.excused(got, want):
		return passedOver
	}
	return disagreed
}

// compare runs a statement that changes nothing, and reports the first session that disagrees, with the statement shrunk.
func (tr *trial) compare(query *piece) {
	want, worst := tr.reference.Run(query.String(), ""), agreed
	if want.Code == timedOut {
		tr.tally[passedOver]++
		return
	}
	for _, other := range tr.others {
		got := other.Run(query.String(), "")
		worst = max(worst, tr.judge(got, want))
		if worst == disagreed {
			got, want = tr.shrink(query, other, got, want)
			tr.complain(query.String(), other, got, want)
			break
		}
	}
	tr.tally[worst]++
}

// shrink simplifies a query for as long as other disagrees in the same way, and returns the last such results.
func (tr *trial) shrink(query *piece, other *rig.Session, got, want rig.Result) (rig.Result, rig.Result) {
	stillFails := func() bool {
		expected := tr.reference.Run(query.String(), "")
		if expected.Code != want.Code {
			return false
		}
		actual := other.Run(query.String(), "")
		if actual.Code != got.Code || tr.judge(actual, expected) != disagreed {
			return false
		}
		got, want = actual, expected
		return true
	}
	for changed := got.Code != timedOut; changed && !other.Lost(); {
		changed = query.shrink(stillFails)
	}
	return got, want
}

func (tr *trial) complain(statement string, other *rig.Session, got, want rig.Result) {
	tr.t.Errorf("\n%s;\n%s%s", statement, describe(other, got, want), describe(tr.reference, want, got))
	if other.Lost() {
		tr.t.FailNow()
	}
}

// describe shows a few rows of r, from where it departs from other.
func describe(session *rig.Session, r, other rig.Result) string {
	const shown = 4
	count, from := len(r.Rows), 0
	for from < min(count, len(other.Rows)) && r.Rows[from] == other.Rows[from] {
		from++
	}
	r.Rows = r.Rows[from:min(from+shown, count)]
	return fmt.Sprintf("%s: %q, %d rows of %v\n%v", session.Name(), r.Tag, count, r.Columns, r)
}
