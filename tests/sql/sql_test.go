package sql_test

import "testing"

func TestScripts(t *testing.T) {
	for _, s := range readScripts(t) {
		t.Run(s.name(), func(t *testing.T) { askPostgres(t, s) })
	}
}
