package random_test

import (
	"strings"
	"testing"

	"github.com/shoaldb/shoal/sql/optimize"
	"github.com/shoaldb/shoal/tests/rig"
)

// TestEachRuleDisabled keeps a wrong rewrite from agreeing with itself, as it would under every variant.
func TestEachRuleDisabled(t *testing.T) {
	chosen := []rig.Variant{{Name: "every rule", Nodes: 1}}
	for _, rules := range append(optimize.Rules(), strings.Join(optimize.Rules(), ",")) {
		chosen = append(chosen, rig.Variant{Name: "without " + rules, Nodes: 1, Settings: "disabled_optimizer_rules=" + rules})
	}
	trial := newTrialOf(t, chosen)
	trial.undefined = func(r rig.Result) bool { return r.Code == "22003" }
	// The sessions share one node, so they can share one copy of the tables.
	all := trial.others
	trial.others = all[:1]
	trial.setUp(trial.createTables(*rows)...)
	trial.others = all
	for _, session := range all[1:] {
		session.Must(t, "SET search_path = "+all[0].Must(t, "SHOW search_path").Rows[0])
	}
	// Each statement runs some forty times, so there are fewer than in other tests.
	for trial.more() && trial.statements() < *queries/2 {
		trial.compare(pick(trial.generator, trial.statement, trial.statement, trial.shape)())
	}
}
