package random_test

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

// forZero marks, in a query, what a divisor of zero is replaced by.
const forZero = "/* for zero */"

// TestGuardedErrors divides by values that are sometimes zero. SQL leaves open whether such a query fails, but
// every variant must come to the same outcome. If that is success the zeros cannot have mattered, so the
// reference must give the same rows whatever they are replaced by.
func TestGuardedErrors(t *testing.T) {
	trial := newTrial(t)
	trial.divides = true
	trial.undefined = func(r rig.Result) bool { return r.Code == "22003" }
	trial.setUp(trial.createTables(*rows)...)
	shoal := trial.others
	if *postgres == "" {
		shoal = append([]*rig.Session{trial.reference}, shoal...)
	}
	for trial.more() {
		query := pick(trial.generator, trial.statement, trial.statement, trial.shape)()
		if !strings.Contains(query.String(), forZero) {
			continue
		}
		outcome, _ := trial.judgeGuards(query, shoal)
		if outcome == disagreed {
			stillFails := func() bool {
				again, _ := trial.judgeGuards(query, shoal)
				return again == disagreed
			}
			for query.shrink(stillFails) {
			}
			_, complaint := trial.judgeGuards(query, shoal)
			t.Errorf("\n%v;\n%s", query, complaint)
		}
		trial.tally[outcome]++
	}
}

func isZeroError(r rig.Result) bool { return r.Code == "22012" || r.Code == "22023" }

func (tr *trial) judgeGuards(query *piece, shoal []*rig.Session) (_ verdict, complaint string) {
	run := func(session *rig.Session, divisor string) rig.Result {
		return session.Run(strings.ReplaceAll(query.String(), forZero, divisor), "")
	}
	withNull := run(tr.reference, "NULL::int")
	if withNull.Code != "" && !isCrash(withNull) {
		return passedOver, ""
	}
	first := run(shoal[0], "0")
	wanted := []rig.Result{withNull, run(tr.reference, "1")}
	if isZeroError(first) {
		wanted = nil
	}
	for _, want := range wanted {
		if outcome := tr.judge(first, want); outcome != agreed {
			return outcome, describe(shoal[0], first, want) + describe(tr.reference, want, first)
		}
	}
	for _, other := range shoal[1:] {
		got := run(other, "0")
		if outcome := tr.judge(got, first); outcome != agreed && (!isZeroError(got) || !isZeroError(first)) {
			return outcome, describe(other, got, first) + describe(shoal[0], first, got)
		}
	}
	return agreed, ""
}
