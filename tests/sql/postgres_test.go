package sql_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/shoaldb/shoal/tests/rig"
)

var (
	postgres = flag.String("postgres", "", "run the scripts on the PostgreSQL at this `URL`, not on Shoal")
	record   = flag.Bool("record", false, "with -postgres, write its results into the scripts")
)

func askPostgres(t *testing.T, s script) {
	session := rig.ConnectPostgres(t, *postgres)
	var rewritten strings.Builder
	for _, step := range s.steps {
		switch {
		case step.statement == "" || step.shoalOnly:
		case *record && len(step.mentions) == 0:
			step.expectation = session.Run(step.statement, step.input).String()
		default:
			s.check(t, session, step)
		}
		rewritten.WriteString(step.source + step.expectation)
	}
	if *record && !session.Lost() {
		if err := os.WriteFile(s.path, []byte(rewritten.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
