package sql_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	run := func(t *testing.T, _ int, s script) { askPostgres(t, s) }
	if *postgres == "" {
		clusters := rig.Start(t, rig.Matrix)
		run = func(t *testing.T, turn int, s script) { runMatrix(t, clusters, variantsFor(turn), s) }
	}
	for turn, s := range readScripts(t) {
		t.Run(s.name(), func(t *testing.T) {
			// In PostgreSQL, another session's new schema has prepared statements parsed again.
			if *postgres == "" {
				t.Parallel()
			}
			run(t, turn, s)
		})
	}
}

// variantsFor keeps a plain run short: beside the two that differ most, scripts take turns at the variants. One that -run names has them all.
func variantsFor(turn int) (chosen []rig.Variant) {
	const oneIn = 3
	named := strings.Contains(flag.Lookup("test.run").Value.String(), "/")
	for i, variant := range rig.Matrix {
		if named || variant.Name == "defaults" || variant.Name == "cluster-spill" || (turn+i)%oneIn == 0 {
			chosen = append(chosen, variant)
		}
	}
	return chosen
}

// runMatrix stops at the first variant that fails, since the rest would mostly repeat it.
func runMatrix(t *testing.T, clusters rig.Clusters, variants []rig.Variant, s script) {
	for _, variant := range variants {
		passed := t.Run(variant.Name, func(t *testing.T) {
			session := clusters.Connect(t, variant)
			for _, step := range s.steps[:len(s.steps)-1] {
				s.check(t, session, step)
			}
		})
		if !passed {
			return
		}
	}
}
