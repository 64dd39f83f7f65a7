package sql_test

import (
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) {
	run := askPostgres
	if *postgres == "" {
		clusters := rig.Start(t, rig.Matrix)
		run = func(t *testing.T, s script) { runMatrix(t, clusters, s) }
	}
	for _, s := range readScripts(t) {
		t.Run(s.name(), func(t *testing.T) {
			t.Parallel()
			run(t, s)
		})
	}
}

// runMatrix stops at the first variant that fails, since the rest would mostly repeat it.
func runMatrix(t *testing.T, clusters rig.Clusters, s script) {
	for _, variant := range rig.Matrix {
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
