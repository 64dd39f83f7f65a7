// Package isolation_test runs scripts of interleaved connections, each on a node of its own, at every isolation level.
// docs/testing.md describes their format.
package isolation_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// levels are the names that scripts give them, in order, and their values of default_transaction_isolation.
var levels = [][2]string{{"rc", "read committed"}, {"rr", "repeatable read"}, {"ser", "serializable"}}

// script is a file: statements that come before each of its scenarios, and those.
type script struct {
	path      string
	setup     []*step
	scenarios []*scenario
	// steps has them all, in order.
	steps []*step
}

type scenario struct {
	name  string
	steps []*step
}

// step is a statement of one session.
type step struct {
	line         int
	session, sql string
	// source is its line, and the comments and headings before that.
	source string
	// want has PostgreSQL's outcome at each level, and stricter has Shoal's where that is meant to differ.
	want, stricter map[string]string
}

// fine is the outcome of a step that has nothing to show. Scripts leave it out.
const fine = "ok"

func readScript(t *testing.T, path string) *script {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s, source := &script{path: path}, ""
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		if outcome, indented := strings.CutPrefix(line, "    "); indented {
			s.steps[len(s.steps)-1].addOutcome(outcome)
			continue
		}
		source += line + "\n"
		if name, heading := strings.CutPrefix(line, "== "); heading {
			s.scenarios = append(s.scenarios, &scenario{name: name})
			continue
		} else if line == "" || strings.HasPrefix(line, "--") {
			continue
		}
		next := &step{line: i + 1, source: source, want: map[string]string{}, stricter: map[string]string{}}
		next.session, next.sql, _ = strings.Cut(line, ": ")
		s.steps, source = append(s.steps, next), ""
		if len(s.scenarios) == 0 {
			s.setup = append(s.setup, next)
		} else {
			last := s.scenarios[len(s.scenarios)-1]
			last.steps = append(last.steps, next)
		}
	}
	return s
}

// addOutcome reads a line such as "shoal rr ser => 40001". One that names no level is for all.
func (s *step) addOutcome(line string) {
	labels, outcome, _ := strings.Cut(line, "=> ")
	labels, own := strings.CutPrefix(labels, "shoal ")
	outcomes, named := s.want, strings.Fields(labels)
	if own {
		outcomes = s.stricter
	}
	for _, level := range levels {
		if len(named) == 0 || slices.Contains(named, level[0]) {
			outcomes[level[0]] = outcome
		}
	}
}

// spell reverses addOutcome.
func spell(prefix string, outcomes map[string]string) (lines string) {
	var spelled []string
	for _, level := range levels {
		outcome, labels := outcomes[level[0]], []string{}
		if outcome == "" || slices.Contains(spelled, outcome) {
			continue
		}
		for _, other := range levels {
			if outcomes[other[0]] == outcome {
				labels = append(labels, other[0]+" ")
			}
		}
		if len(labels) == len(levels) {
			labels = nil
		}
		spelled, lines = append(spelled, outcome), lines+"    "+prefix+strings.Join(labels, "")+"=> "+outcome+"\n"
	}
	return lines
}

func (s *script) write(t *testing.T) {
	var text strings.Builder
	for _, step := range s.steps {
		maps.DeleteFunc(step.want, func(_, outcome string) bool { return outcome == fine })
		text.WriteString(step.source + spell("", step.want) + spell("shoal ", step.stricter))
	}
	if err := os.WriteFile(s.path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
}
